"""Finds the folder that holds a student's work, when zips were unpacked in several places."""

import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path

# A zip keeps each file of FOLDER as originals/FOLDER/TIME/FILE, where no other zip overwrites it.
ORIGINALS = "originals"
POINTER = "YOUR WORK IS IN ANOTHER FOLDER.txt"


def other_folders(folder: Path) -> list[Path]:
    """Where this person unpacked other zips of the same course: beside, inside or around it."""
    if not (course := _course(folder)):
        return []
    near = [folder.parent, *_folders_in(folder.parent), *_folders_in(folder)]
    if _is_in_folder_named_after_zip(folder):
        uncles = _folders_in(folder.parent.parent)
        near += [*uncles, *(cousin for uncle in uncles for cousin in _folders_in(uncle))]
    same = {each for each in near if each != folder and _course(each) == course}
    return sorted(each for each in same if each.stat().st_uid == folder.stat().st_uid)


def home_folder(folder: Path, others: list[Path]) -> Path:
    """Where to work: `folder` if it has work, else the one last used for its lessons."""
    if _notebooks(folder):
        return folder
    notebooks = [notebook for other in others for notebook in _notebooks(other)]
    same_lessons = [each for each in notebooks if (folder / ORIGINALS / each.parent.name).is_dir()]
    latest = last_saved(same_lessons or notebooks)
    return latest.parents[1] if latest else folder


def last_saved(files: list[Path]) -> Path | None:
    return max(filter(Path.is_file, files), key=lambda file: file.stat().st_mtime, default=None)


def gather_originals(home: Path, folders: list[Path]) -> None:
    """Copy into `home` the releases that only these other folders have."""
    for folder in folders:
        for file in filter(Path.is_file, (folder / ORIGINALS).rglob("*")):
            if not (copy := home / file.relative_to(folder)).exists():
                write_whole(copy, file.read_bytes())


def write_if_changed(path: Path, content: bytes) -> None:
    if not path.exists() or path.read_bytes() != content:
        write_whole(path, content)


def write_whole(path: Path, content: bytes) -> None:
    """Write all at once, so that an interruption leaves the old file and never half the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _notebooks(folder: Path) -> list[Path]:
    return list(folder.glob("[!.]*/*.ipynb"))


def _folders_in(folder: Path) -> list[Path]:
    with suppress(OSError):
        return [each for each in folder.iterdir() if each.is_dir()]
    return []


def _course(folder: Path) -> str:
    """A text that all bundles of one course share. Empty if `folder` is no bundle."""
    with suppress(OSError, ValueError, LookupError):
        project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]
        return str(project["description"]) if (folder / "start.sh").is_file() else ""
    return ""


def _is_in_folder_named_after_zip(folder: Path) -> bool:
    """Windows unpacks lesson-1.zip into lesson-1/, and the next download into lesson-1 (1)/."""
    with suppress(OSError, ValueError):
        named = re.search(r"`([^`]+)\.zip`", (folder / "README.md").read_text("utf-8"))
        return bool(named and re.fullmatch(rf"{re.escape(named[1])}[\d ()_-]*", folder.parent.name))
    return False
