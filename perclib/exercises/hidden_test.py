"""The hidden test of an exercise, as plain nbgrader runs it: in the notebook's own kernel."""

import sys
from pathlib import Path

from perckit.checking.judging.judge import judge
from perckit.checking.reading.answer_text import cells_run
from perckit.checking.rerun.answer_cell import bind_cell
from perckit.checking.running.observe import observe
from perckit.checking.tutor import NotYet
from perclib.course.folder import CONFIG_FILE, Course
from perclib.errors import CourseError
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.migration.steps import migrate


def grade(name: str) -> None:
    """Fail unless the notebook's answer to exercise `name` is right on the hidden cases too."""
    course, assignment = _assignment_around(Path.cwd())
    migrate(course)
    key = Catalogue.of(course.root, assignment).key(name, hidden=True, mistakes=False)
    namespace = sys._getframe(1).f_globals
    bind_cell(key, namespace, cells_run(namespace))
    verdict = judge(key, observe(key.code, key.names, namespace))
    if verdict.status != "right":
        raise NotYet(f"{name}: not right on all of the grader's cases. {verdict.message}")


def _assignment_around(folder: Path) -> tuple[Course, str]:
    """nbgrader runs a notebook in a folder of the course that is named for its assignment."""
    # Only above the notebook, since a student can hand in a file of any name.
    roots = [root for root in folder.parents if (root / CONFIG_FILE).is_file()]
    for course in map(Course, roots[:1] or folder.parents):
        for part in reversed(folder.relative_to(course.root).parts):
            if part in course.assignments():
                return course, part
    raise CourseError(f"{folder} is not the folder of an assignment in a course.")
