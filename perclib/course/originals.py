"""Our lessons as a course received them, from which `perclib upgrade` tells who changed what."""

import io
from collections.abc import Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from perclib.course.folder import files_in, template
from perclib.errors import CourseError

ORIGINALS = ".originals/lessons.zip"  # it belongs in git, with the course
LESSON_FOLDERS = ("source", "exercises", "docs/teaching")


def installed_files() -> dict[str, bytes]:
    """This release's lessons, by their paths in a course, less the keys that a build makes."""
    files = {".gitignore": (template() / ".gitignore").read_bytes()}
    for folder in LESSON_FOLDERS:
        found = files_in(template() / folder, [".*", "__pycache__", "checks.json"])
        files |= {f"{folder}/{name}": content for name, content in found.items()}
    return files


def zipped(files: Mapping[str, bytes]) -> bytes:
    """A zip of these files. The same files always give the same bytes."""
    with ZipFile(content := io.BytesIO(), "w") as archive:
        for name in sorted(files):
            entry = ZipInfo(name)
            entry.create_system = 3  # Unix, so that a script stays executable
            entry.external_attr = (0o100755 if files[name].startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, files[name], ZIP_DEFLATED)
    return content.getvalue()


def unzipped(path: Path) -> dict[str, bytes]:
    try:
        with ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist() if name[-1] != "/"}
    except BadZipFile as error:
        raise CourseError(f"{path} is damaged ({error}). Restore it from a copy.") from error
