"""New virtual environments that borrow this one's heavy libraries, but not its perclib."""

import os
import subprocess
import sysconfig
import venv
from pathlib import Path

from tests.tiny import PATIENCE

# As on a machine where nothing has been activated.
BARE = {"PATH": os.defpath}
OURS = ("perclib", "perckit", "editable")


def new_environment(folder, without=OURS):
    """The path of its Python."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/python3*/site-packages")
    borrowed = folder / "borrowed"
    borrowed.mkdir()
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if not entry.name.lstrip("_").startswith(without):
            (borrowed / entry.name).symlink_to(entry)
    (packages / "borrowed.pth").write_text(f"import site; site.addsitedir({str(borrowed)!r})\n")
    (folder / "bin" / "alembic").symlink_to(Path(sysconfig.get_path("scripts"), "alembic"))
    return folder / "bin" / "python"


def pip_install(python, requirement):
    """Fails if it would need a library that is not here already."""
    options = ["--no-index", "--no-build-isolation", "--no-compile"]
    command = [python, "-m", "pip", "install", *options, requirement]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert result.returncode == 0, result.stdout + result.stderr
