"""Gathers the files for a zip."""

from collections.abc import Sequence
from pathlib import Path

from perclib.course.folder import files_in

LITTER = ["__pycache__", ".ipynb_checkpoints", ".DS_Store"]
TEXTS = Path(__file__).parent / "files"


def files_under(folder: Path, under: str, leave_out: Sequence[str] = ()) -> dict[str, bytes]:
    """The files of `folder`, by the names that they have in a zip's folder `under`."""
    files = files_in(folder, [*LITTER, *leave_out])
    return {f"{under}/{name}": content for name, content in files.items()}
