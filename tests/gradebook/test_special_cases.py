"""extensions.csv is read as instructors name and head it, or else the cause is named."""

import pytest

from perclib.errors import CourseError
from perclib.gradebook.due_dates import Deadline
from tests.lms.tools import make_course, unpacked


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("special") / "course")


@pytest.fixture
def extended(blank):
    """The assignments for which a file of this name and text gives an extension."""

    def run(name, text):
        unpacked(blank.root, {name: text})
        try:
            deadlines = {each: Deadline(blank, each) for each in ("hw", "hw2")}
        finally:
            (blank.root / name).unlink()
        return [each for each, d in deadlines.items() if d.extensions or d.term_extensions]

    return run


@pytest.mark.parametrize("heading", ["Lab", "Task", "HW", "Aufgabe"])
@pytest.mark.parametrize("name", ["extensions.csv", "Extensions.CSV"])
def test_a_column_of_assignments_is_never_ignored(extended, name, heading):
    assert extended(name, f"student,{heading},days\namy,hw2,2\n") == ["hw2"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("Extensions.xlsx", "PK", "is a workbook"),
        ("extensions.csv", "student,Blatt,days\namy,3,2\n", "'Blatt' names assignments"),
        ("extensions.csv", "student,Lab,days\namy,3,2\n", "no assignment '3'"),
    ],
)
def test_what_cannot_be_read_is_named(extended, name, text, cause):
    with pytest.raises(CourseError, match=cause):
        extended(name, text)
