"""From a lesson's zip to its first check, by start.sh and by pip, each with empty caches.

python benchmarks/first_check.py 01-perceptron
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import nbformat

from perckit.start.folders import ORIGINALS
from perclib.authoring.pack.command import pack
from perclib.course.folder import Course
from perclib.exercises.cells import is_test

# The last step of each starts JupyterLab, which here prints its version and stops.
WAYS = {
    "start.sh": "sh start.sh --version",
    "pip": "python3 -m venv .venv && .venv/bin/python -m pip install '.[pinned]' && "
    ".venv/bin/python -m perckit.start --version",
}
RUN = ".venv/bin/jupyter execute --allow-errors --inplace"


def shell(command: str, folder: Path) -> None:
    """With this Python's own installation on PATH, and no virtual environment."""
    path = os.pathsep.join([str(Path(sys.base_prefix, "bin")), os.defpath])
    caches = {name: str(folder.parent / name) for name in ("UV_CACHE_DIR", "PIP_CACHE_DIR")}
    env = os.environ | caches | {"PATH": path, "VIRTUAL_ENV": ""}
    done = subprocess.run(command, shell=True, cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command}\n{done.stdout}{done.stderr}")


def megabytes(*folders: Path) -> float:
    files = (file for folder in folders for file in folder.rglob("*") if not file.is_symlink())
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6


def seconds_to_first_check(command: str, folder: Path, assignment: str) -> float:
    path = folder / "first-check.ipynb"
    notebook = nbformat.read(min(folder.glob(f"{ORIGINALS}/{assignment}/*/*.ipynb")), 4)
    del notebook.cells[next(i for i, cell in enumerate(notebook.cells) if is_test(cell)) + 1 :]
    nbformat.write(notebook, path)
    began = time.perf_counter()
    shell(f"{command} && {RUN} {path}", folder)
    taken = time.perf_counter() - began
    if "not attempted yet" not in path.read_text("utf-8"):
        sys.exit(f"The first check of {path} did not run.")
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignment", help="one that needs no torch: pip gets that elsewhere")
    assignment = parser.parse_args().assignment
    first = {}
    with TemporaryDirectory() as scratch:
        pack(Course(Path.cwd()), assignment, bundle := Path(scratch, "lessons.zip"))
        for way, command in WAYS.items():
            with ZipFile(bundle) as archive:
                archive.extractall(Path(scratch, way))
            (folder,) = Path(scratch, way).iterdir()
            first[way] = seconds_to_first_check(command, folder, assignment)
            again = seconds_to_first_check(command, folder, assignment)
            disk = megabytes(folder)
            print(f"{way}: {first[way]:.0f} s at first, {again:.0f} s later, {disk:.0f} MB on disk")
        shell(".venv/bin/python -m pip download --dest wheels '.[pinned]' uv", folder)
        download = megabytes(folder / "wheels")
        print(f"The zip is {bundle.stat().st_size / 1e6:.2f} MB, and the wheels {download:.0f} MB.")
    print(f"pip takes {first['pip'] / first['start.sh']:.1f} times as long.")


if __name__ == "__main__":
    main()
