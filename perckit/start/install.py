"""Installs the lessons' libraries into .venv with uv, and names the cause when that fails."""

import os
import re
import subprocess
import sys
from pathlib import Path

from perckit.start.folders import write_if_changed

VISUAL_CPP = (
    "PyTorch cannot load without Microsoft's Visual C++ runtime. Install it from "
    "https://aka.ms/vc14/vc_redist.x64.exe, then start again."
)
# What uv prints, and what that means. The first match counts.
CAUSES = {
    r"no space left|not enough space|quota exceeded": "The disk is full. Free about 2 GB.",
    r"being used by another process": "A file is in use. Shut down JupyterLab first.",
    r"permission denied|access is denied|read-only file system|operation not permitted": (
        "This folder cannot be written to. Move it into your home folder."
    ),
    r"name too long|extension is too long": "This folder's path is too long. Move it higher up.",
    r"certificate": (
        "A secure connection was refused, as happens behind a campus proxy, a Wi-Fi login page "
        "or an antivirus program, or when the computer's date is wrong. Try another network."
    ),
    r"dns error|error sending request|timed out|connection re|network.* disabled|failed to fetch": (
        "A download failed. Check your internet connection."
    ),
    r"no solution found|failed to build|doesn't have a source distribution or wheel": (
        "A library that the lessons need is not available for this computer. Use Colab, as "
        "README.md says, and show your instructor the lines above."
    ),
}


class InstallError(Exception):
    """The message says why, and what to do."""


def install(home: Path) -> Path:
    """Fill .venv, and return its Python. It needs the network only when requirements change."""
    environment = home / ".venv"
    python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not _is_this_version(python):
        _uv("venv", "--clear", "--no-project", "--python", sys.executable, environment)
    # A bundle may ask for itself with "-e .", which the .pth file below takes care of.
    wanted = "".join(file.read_text("utf-8") for file in sorted(home.glob("requirements/*.txt")))
    wanted = wanted.replace("-e .\n", "")
    installed = environment / "installed.txt"
    if not installed.exists() or installed.read_text("utf-8") != wanted:
        print("Installing the lessons' libraries. The first time, this takes a few minutes.")
        try:
            _install_libraries(python, wanted)
            installed.write_text(wanted, "utf-8")
        except InstallError as error:
            if not installed.exists():
                raise
            print(f"{error}\nFor now, you go on with the libraries that you already have.")
    for packages in environment.glob("Lib/site-*" if os.name == "nt" else "lib/*/site-packages"):
        # For editors that start their own kernel. It is relative, so the folder can be moved.
        write_if_changed(packages / "lessons.pth", os.path.relpath(home, packages).encode())
    return python


def cause(output: str) -> str:
    found = (told for sign, told in CAUSES.items() if re.search(sign, output, re.IGNORECASE))
    return next(found, "Show your instructor the lines above, which say why.")


def _install_libraries(python: Path, requirements: str) -> None:
    command = ["pip", "install", "--upgrade", "--python", python, "--requirements", "-"]
    try:
        # Few students have a compiler, so an older wheel is better than newer source code.
        _uv(*command, "--only-binary", ":all:", given=requirements)
    except InstallError as error:
        if "usable wheels" not in str(error):
            raise
        _uv(*command, given=requirements)
    if sys.platform == "win32" and re.search(r"^torch\b", requirements, re.MULTILINE):
        loading = subprocess.run([python, "-c", "import torch"], capture_output=True)
        if loading.returncode and b"dll" in (loading.stdout + loading.stderr).lower():
            raise InstallError(VISUAL_CPP)


def _is_this_version(python: Path) -> bool:
    test = f"import sys; sys.exit(sys.version_info[:2] != {sys.version_info[:2]})"
    try:
        return subprocess.run([python, "-c", test], capture_output=True).returncode == 0
    except OSError:
        return False


def _uv(*arguments: object, given: str = "") -> None:
    # PyPI's torch for Linux brings gigabytes of CUDA.
    defaults = {"UV_TORCH_BACKEND": "cpu"} if sys.platform == "linux" else {}
    done = subprocess.run(
        ["uv", *map(str, arguments)],
        input=given,
        env=defaults | os.environ,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise InstallError(f"{done.stderr}\nThe installation failed. {cause(done.stderr)}")
