"""Gather files, and write them as a zip that is the same every time."""

from collections.abc import Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo, is_zipfile

from perclib.course.folder import paths_in
from perclib.errors import CourseError

LITTER = ["__pycache__", ".ipynb_checkpoints", ".DS_Store"]
TEXTS = Path(__file__).parent / "files"


def tree(folder: Path, under: str, leave_out: list[str] | None = None) -> dict[str, bytes]:
    """The files of `folder`, by the names that they have in a zip's folder `under`."""
    files = paths_in(folder, [*LITTER, *(leave_out or [])])
    return {f"{under}/{file.relative_to(folder).as_posix()}": file.read_bytes() for file in files}


def refuse_to_overwrite(path: Path) -> None:
    """Only an earlier zip may be replaced."""
    if path.exists() and not is_zipfile(path):
        raise CourseError(f"{path} exists and is not a zip. Give -o another name.")


def write_zip(path: Path, files: Mapping[str, bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.part")
    with ZipFile(unfinished, "w") as archive:
        for name, content in sorted(files.items()):
            entry = ZipInfo(name)
            entry.create_system = 3  # Unix, so that a script stays executable
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, ZIP_DEFLATED)
    unfinished.replace(path)
