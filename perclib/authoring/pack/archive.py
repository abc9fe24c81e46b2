"""Gathers the files for a zip, and writes it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from zipfile import is_zipfile

from perclib.course.folder import files_in, write_whole
from perclib.course.originals import zipped
from perclib.errors import CourseError

LITTER = ["__pycache__", ".ipynb_checkpoints", ".DS_Store"]
TEXTS = Path(__file__).parent / "files"


def tree(folder: Path, under: str, leave_out: Sequence[str] = ()) -> dict[str, bytes]:
    """The files of `folder`, by the names that they have in a zip's folder `under`."""
    files = files_in(folder, [*LITTER, *leave_out])
    return {f"{under}/{name}": content for name, content in files.items()}


def refuse_to_overwrite(path: Path) -> None:
    """Only an earlier zip may be replaced."""
    if path.exists() and not is_zipfile(path):
        raise CourseError(f"{path} exists and is not a zip. Give -o another name.")


def write_zip(path: Path, files: Mapping[str, bytes]) -> None:
    write_whole(path, zipped(files))
