"""Dates each release, and lays it out so that it overwrites neither work nor another release."""

import hashlib
import json
import sys
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from perckit.start import merge
from perckit.start.folders import ORIGINALS
from perclib.authoring.build.products import Products, notebook_bytes
from perclib.authoring.pack.archive import files_under
from perclib.course.answer_modules import stubs
from perclib.course.folder import Course, write_files, write_whole
from perclib.course.regions import Regions
from perclib.course.source_notebooks import read_source_notebooks
from perclib.errors import CourseError

TIME = "%Y-%m-%d-%H%M%S"


def checked_release(course: Course, assignment: str) -> dict[str, bytes]:
    """The files of release/. An edited release is refused: it may hold the instructor's answers."""
    folder = course.path("release", assignment)
    expected = Products(course.directory.ignore)
    for source in read_source_notebooks(course, assignment):
        expected.files[folder / f"{source.id}.ipynb"] = notebook_bytes(source.released)
    for name, stub in stubs(course.files_beside(assignment), Regions(course.config)).items():
        expected.files |= {folder / name: stub} if (folder / name).exists() else {}
    if expected.stale() or set(folder.glob("*.ipynb")) - set(expected.files):
        raise CourseError(
            f"The release of {assignment} is missing, or is not what source/ makes. "
            "Run `perclib build` first."
        )
    return files_under(folder, assignment, course.directory.ignore)


def as_originals(files: Mapping[str, bytes], memory: Path) -> dict[str, bytes]:
    """Each FOLDER/FILE as originals/FOLDER/TIME/FILE, with the time in each notebook too."""
    packed, originals = _time_of(files, memory), {}
    for name, content in files.items():
        folder, _, file = name.partition("/")
        if file.endswith(".ipynb"):
            content = merge.as_bytes(merge.stamped(merge.read(content), packed))
        originals[f"{ORIGINALS}/{folder}/{packed}/{file}"] = content
    return originals


def _time_of(files: Mapping[str, bytes], memory: Path) -> str:
    """A release's time: that in the file `memory` if nothing has changed, or else a later one."""
    digest = hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()
    time = datetime.now(UTC).replace(tzinfo=None)
    with suppress(OSError, ValueError):
        last_digest, last_time = json.loads(memory.read_bytes())
        if last_digest == digest:
            return str(last_time)
        time = max(time, datetime.strptime(last_time, TIME) + timedelta(seconds=1))
    write_whole(memory, json.dumps([digest, f"{time:{TIME}}"]).encode())
    return f"{time:{TIME}}"


def release_for_practice(course: Course, folder: Path) -> None:
    """Put every lesson into `folder` as a zip would, for `perckit.start` to take from there."""
    files: dict[str, bytes] = {}
    for name in course.assignments():
        files |= files_under(course.path("release", name), name, course.directory.ignore)
    write_files(folder, as_originals(files, folder / ORIGINALS / ".last.json"))


if __name__ == "__main__":
    release_for_practice(Course(Path.cwd()), Path(sys.argv[1]))
