"""The gradebook has the last word on marks, and no mark is not a zero."""

import pytest

from perclib.errors import CourseError
from perclib.gradebook.marks import HANDED_IN_AGAIN, NOT_GRADED
from perclib.gradebook.records import Record, record_path
from perclib.repair.submission import read_submission
from tests.lms.tools import enter, marks_of, notebook, unpacked


def record(course, student, status, *notes):
    graded = {"submission": read_submission(course, "hw", student).fingerprint}
    path = record_path(course, "hw", student)
    unpacked(path.parent, {path.name: Record(status, list(notes), fingerprints=graded).to_json()})


def test_missing_ungraded_unreadable_and_zero_are_told_apart(course, hand_in):
    files = {f"{student}.ipynb": notebook(student) for student in ("new", "torn", "zero")}
    hand_in(files, "id\nabsent\nnew\ntorn\nzero\n")
    enter(course, "torn", "zero", test=0)
    record(course, "torn", "unreadable", "It is cut short.")
    assert {s: (m.status, m.auto_score, m.score, m.notes) for s, m in marks_of(course).items()} == {
        "absent": ("missing", None, None, []),
        "new": ("needs-review", None, None, [NOT_GRADED]),
        "torn": ("unreadable", None, None, ["It is cut short."]),
        "zero": ("graded", 0, 0, []),
    }


def test_what_a_marker_enters_wins(course):
    enter(course, "amy", test=1, essay=2.5, extra=0.1)
    with course.gradebook() as gradebook:
        gradebook.find_grade("test", "lesson", "hw", "amy").manual_score = 5.2
        gradebook.find_comment("answer", "lesson", "hw", "amy").manual_comment = "Nearly."
        gradebook.find_comment("essay", "lesson", "hw", "amy").manual_comment = "Why?"
        gradebook.db.commit()
    amy = marks_of(course)["amy"]
    assert (amy.auto_score, amy.score, amy.max_score) == (1, 7.8, 10)
    assert [(m.name, m.written, m.score, m.comment) for m in amy.marks] == [
        ("test", False, 5.2, "Nearly."),
        ("essay", True, 2.6, "Why?"),
        ("bonus", False, 0, ""),
    ]


def test_unreadable_work_that_was_marked_by_hand_has_that_mark(course):
    enter(course, "amy", test=0, essay=3)
    record(course, "amy", "unreadable")
    assert marks_of(course)["amy"].score == 3


def test_a_resubmission_is_said_to_be_ungraded(course, hand_in):
    hand_in({"amy.ipynb": notebook("first")})
    enter(course, "amy")
    record(course, "amy", "graded")
    assert marks_of(course)["amy"].status == "graded"
    hand_in({"amy.ipynb": notebook("second")})
    amy = marks_of(course)["amy"]
    assert (amy.status, amy.score, amy.notes[0]) == ("needs-review", 6, HANDED_IN_AGAIN)


def test_so_is_one_after_plain_nbgrader_has_graded(course):
    enter(course, "amy")
    unpacked(course.path("autograded", "amy", "hw"), {"timestamp.txt": "2027-03-01 10:00:00 UTC"})
    unpacked(course.path("submitted", "amy", "hw"), {"timestamp.txt": "2027-03-02 10:00:00 UTC"})
    assert marks_of(course)["amy"].notes == [HANDED_IN_AGAIN]


def test_rows_that_a_failed_grader_left_are_no_zero(course, hand_in):
    hand_in({"amy.ipynb": notebook("A")})
    with course.gradebook() as gradebook, gradebook.db.no_autoflush:
        gradebook.add_submission("hw", "amy")
    assert (marks_of(course)["amy"].score, marks_of(course)["amy"].notes) == (None, [NOT_GRADED])


def test_an_assignment_that_was_never_built_says_so(course):
    with pytest.raises(CourseError, match="perclib build"):
        marks_of(course, "hw3")


def test_a_ledger_from_a_newer_perclib_is_not_misread(course):
    unpacked(course.root, {"collected/hw/ledger.json": '{"format": 3}'})
    with pytest.raises(CourseError, match="newer perclib"):
        marks_of(course)


def test_a_lost_file_asks_for_review_and_the_student_hears_only_their_part(course, hand_in):
    hand_in({"amy/lesson.ipynb": notebook("A"), "amy/more.zip": "torn"}, "id\nbob\n")
    enter(course, "amy")
    amy = marks_of(course)["amy"]
    assert amy.status == "needs-review"
    assert amy.notes == [*amy.for_student, "Not matched to anyone on the roster."]
    assert amy.for_student[0].startswith("more.zip was left out")
