"""nbgrader_config.py reaches the grader."""

import math

import pytest

from perclib.errors import CourseError
from perclib.grading.assignment import Assignment
from perclib.grading.course_limits import course_limits
from perclib.grading.partial_credit import PartialCredit
from perclib.sandbox.limits import Limits
from tests.grading.classroom import ASSIGNMENT, hand_in, write_course


@pytest.mark.parametrize(
    ("setting", "limits"),
    [
        ("c.Limits.memory_mb = 2000", Limits(memory_mb=2000)),
        ("c.Execute.timeout = 900", Limits(cell_seconds=900, notebook_seconds=1800)),
        ("c.ExecutePreprocessor.timeout = None", Limits(cell_seconds=math.inf)),
    ],
)
def test_limits_can_be_set(tmp_path, setting, limits):
    assert course_limits(write_course(tmp_path, setting)) == limits


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("c.Limits.memory = 5", "The settings are: cell_seconds"),
        ("c.Limits.memory_mb = 'lots'", "memory_mb .* cannot be 'lots'. .* integer"),
        ("c.Limits.case_seconds = 0", "greater than 0"),
        ("c.Sandbox.require_confinment = True", "The settings are: require_confinement"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, setting, cause):
    with pytest.raises(CourseError, match=cause):
        course_limits(write_course(tmp_path, setting))


@pytest.mark.parametrize("setting", ["one_edit = 1", "enabled = 'no'", "on_edit = 0.5"])
def test_so_is_one_of_partial_credit(tmp_path, setting):
    with pytest.raises(CourseError, match=f"c.PartialCredit.{setting.split()[0]} .* cannot be"):
        PartialCredit.of(write_course(tmp_path, f"c.PartialCredit.{setting}").config)


def test_the_instructors_files_win_unless_left_to_students(tmp_path):
    course = write_course(tmp_path, "c.Autograde.exclude_overwriting = {'shapes': ['mine.py']}")
    for name in ("data.csv", "mine.py"):
        course.path("source", ASSIGNMENT, name).write_bytes(b"given")
    handed_in = {"data.csv": b"changed", "mine.py": b"changed"}
    files = Assignment(course, ASSIGNMENT).files_for("shapes.ipynb", handed_in)
    assert files == {"data.csv": b"given", "mine.py": b"changed"}


def test_excluded_students_are_left_out(tmp_path):
    course = write_course(tmp_path, "c.CourseDirectory.student_id_exclude = 'bob'")
    for student in ("ada", "bob"):
        hand_in(course, student, b"")
    assert Assignment(course, ASSIGNMENT).students() == ["ada"]
