"""A course that release 93a7e55 built and graded, with the marks that it exported.

It has no copy of the lessons' exercises. It borrows two, overrides one, and defines a third.
"""

import json
import shutil
import zipfile

import pytest

from perclib.authoring.build.command import build
from perclib.course.folder import Course
from perclib.exercises.migration.steps import migrate
from perclib.grading.grade import grade
from perclib.lms.export.command import export
from perclib.report.command import report
from tests.tiny import REPOSITORY, run

ASSIGNMENT = "week-1"


@pytest.fixture
def course(tmp_path):
    with zipfile.ZipFile(REPOSITORY / "tests/exercises/migration/format_1_course.zip") as archive:
        archive.extractall(tmp_path / "course")
    return Course(tmp_path / "course")


def holds(now, then):
    """Whether `now` has all of `then`. The export only gains keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def assert_same_marks(course):
    migrate(course)
    export(course, ASSIGNMENT, "json", now := course.root.parent / "now.json")
    now, then = (json.loads(path.read_bytes()) for path in (now, course.root / "marks.json"))
    assert [student["score"] for student in then] == [5.4, 8.5, 2]
    assert holds(now, then), now


def test_it_opens_whole_then_builds_and_grades_to_the_same_marks(course):
    assert_same_marks(course)
    assert (
        "Well put."
        in next(report(course, ASSIGNMENT).parents[1].glob("feedback/*right/*/*.html")).read_text()
    )
    build(course)
    assert "A hint of our own." in course.path("release", ASSIGNMENT, "checks.json").read_text()
    shutil.rmtree(course.path("autograded", "simulated-right"))
    grade(course, ASSIGNMENT)
    assert_same_marks(course)
    listed = run("nbgrader", "db", "student", "list", cwd=course.root)
    assert listed.stdout.count("simulated-") == 3, listed.stderr


def test_a_read_only_archive_of_it_exports_and_stays_as_it_was(course):
    paths = [course.root, *course.root.rglob("*")]
    before = {path: path.read_bytes() for path in paths if path.is_file()}
    for path in paths:
        path.chmod(0o555)
    try:
        assert_same_marks(course)
    finally:
        for path in paths:
            path.chmod(0o755)
    assert {path: path.read_bytes() for path in course.root.rglob("*") if path.is_file()} == before


def test_a_students_notebook_still_finds_its_checks(course, monkeypatch):
    migrate(course)
    monkeypatch.chdir(course.path("release", ASSIGNMENT))
    cells = course.read(course.path("submitted", "simulated-right", ASSIGNMENT, "week.ipynb")).cells
    exec("\n".join(cell.source for cell in cells if cell.cell_type == "code"), variables := {})
    with pytest.raises(AssertionError, match="predict: not yet"):
        exec("def predict(X, w, b): return np.sign(X @ w + b)\ncheck('predict')", variables)
