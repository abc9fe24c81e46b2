"""`perclib new`: a small assignment that builds, to start from."""

import os
import re
import shlex
from pathlib import Path

from perclib.course.folder import Course, write_files
from perclib.errors import CourseError
from perclib.exercises.loading import OWN_EXERCISES
from perclib.terminal import say

STARTER = Path(__file__).with_name("starter")
# nbgrader puts the name into glob patterns and into file names that it splits at "+".
NAME = re.compile(r"\w(?:[\w. -]{0,78}\w)?")


def new_folders(course: Course, name: str) -> tuple[Path, Path]:
    """Where a new assignment's notebooks and exercises go, if its name is free and can serve."""
    if not NAME.fullmatch(name):
        raise CourseError(
            f"{name!r} cannot name an assignment. Use at most 80 letters, digits, "
            "hyphens and underscores, as in 06-kmeans."
        )
    folders = course.path("source", name), course.root / OWN_EXERCISES / name
    for other in (other for folder in folders for other in folder.parent.glob("*")):
        # On macOS and Windows, these would be one folder.
        if other.name.casefold() == name.casefold():
            taken = os.path.relpath(other, course.root)
            raise CourseError(f"{taken} exists already. Choose another name.")
    return folders


def new(course: Course, assignment: str) -> None:
    folders = new_folders(course, name := assignment.rstrip("/"))
    topic = re.sub(r"^\d+[-_. ]+(?=\w)", "", name)
    title = re.sub(r"[-_]+", " ", topic[0].upper() + topic[1:])
    notebook = (STARTER / "assignment.ipynb").read_text("utf-8").replace("TITLE", title)
    paths = [
        os.path.relpath(path, course.root)
        for path in (folders[0] / f"{topic}.ipynb", folders[1] / "definitions.py")
    ]
    contents = [notebook.encode(), (STARTER / "definitions.py.txt").read_bytes()]
    write_files(course.root, dict(zip(paths, contents, strict=True)))
    say(f"Wrote {' and '.join(paths)}. Edit them, then run `perclib build {shlex.quote(name)}`.")
