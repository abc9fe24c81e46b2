"""The hidden test of an exercise, as plain nbgrader runs it: in the notebook's own kernel."""

import sys
from pathlib import Path

from perckit.checking.judge import judge
from perckit.checking.observe import observe
from perckit.checking.tutor import NotYet
from perclib.course.folder import CONFIG_FILE, Course
from perclib.exercises.catalogue import Catalogue


def grade(name: str) -> None:
    """Fail unless the notebook's answer to exercise `name` is right on the hidden cases too."""
    here = Path.cwd()
    # Only above the notebook, since a student can hand in a file of any name.
    courses = [folder for folder in here.parents if (folder / CONFIG_FILE).is_file()]
    root = courses[0] if courses else None
    key = Catalogue.of(root, _assignment(root, here)).key(name, hidden=True, mistakes=False)
    verdict = judge(key, observe(key.code, key.names, sys._getframe(1).f_globals))
    if verdict.status != "right":
        raise NotYet(f"{name}: not right on all of the grader's cases. {verdict.message}")


def _assignment(root: Path | None, folder: Path) -> str | None:
    """nbgrader runs a notebook in a folder that is named for its assignment."""
    known = Course(root).assignments() if root else []
    parts = folder.relative_to(root).parts if root else ()
    return next((part for part in reversed(parts) if part in known), None)
