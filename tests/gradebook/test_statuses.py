"""The gradebook has the last word on marks, and no mark is not a zero."""

import sqlite3
from contextlib import closing

import pytest

from perclib.errors import CourseError
from perclib.gradebook.facts import Decision, NotebookResult, Run
from perclib.gradebook.opening import for_writing
from perclib.gradebook.reasons import NEW_WORK, NOT_GRADED
from tests.lms.tools import enter, marks_of, notebook, unpacked
from tests.tiny import nbgrader_gradebook


def found_unreadable(course, student, *review):
    with for_writing(course, "hw") as book:
        work = book.work(student).handed_in[-1].digest
        book.add(Run(student=student, work=work, tests=book.rules.tests, review=[*review]))


def test_missing_ungraded_unreadable_and_zero_are_told_apart(course, hand_in):
    files = {f"{student}.ipynb": notebook(student) for student in ("new", "torn", "zero")}
    hand_in(files, "id\nabsent\nnew\ntorn\nzero\n")
    enter(course, "zero", test=0)
    found_unreadable(course, "torn", "It is cut short.")
    assert {s: (m.status, m.auto_score, m.score, m.notes) for s, m in marks_of(course).items()} == {
        "absent": ("missing", None, None, []),
        "new": ("needs-review", None, None, [NOT_GRADED.text]),
        "torn": ("unreadable", None, None, ["It is cut short."]),
        "zero": ("graded", 0, 0, []),
    }


def test_what_a_marker_enters_wins(course):
    enter(course, "amy", test=1, essay=2.5, extra=0.1)
    with nbgrader_gradebook(course) as gradebook:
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
    found_unreadable(course, "amy")
    assert marks_of(course)["amy"].score == 3


def test_a_mended_test_asks_again_whether_earlier_marks_stand(course, hand_in):
    def let_them_stand():
        with for_writing(course, "hw") as book:
            (review,) = book.results()[0].reviews
            book.add(Decision(student="amy", reason=review, cleared=True, by="Marker A"))
        amy = marks_of(course)["amy"]
        return amy.score, amy.may_go_out()

    hand_in({"amy.ipynb": notebook("first")})
    with for_writing(course, "hw") as book:
        work, read = (
            book.work("amy").handed_in[-1].digest,
            {"lesson": NotebookResult("", "", [], [])},
        )
        scores = {cell.path: (1, cell.max_score) for cell in book.rules.cells}
        book.add(Run(student="amy", work=work, tests="before", notebooks=read, scores=scores))
    hand_in({"amy.ipynb": notebook("torn")})
    with for_writing(course, "hw") as book:
        book.add(Run(student="amy", work=book.work("amy").handed_in[-1].digest, tests="before"))
    assert let_them_stand() == (3, False)
    found_unreadable(course, "amy")  # graded again, under today's tests
    assert "The tests have changed since those" in marks_of(course)["amy"].reviews[0].text
    assert let_them_stand() == (3, True)


def test_a_resubmission_is_said_to_be_ungraded(course, hand_in):
    hand_in({"amy.ipynb": notebook("first")})
    enter(course, "amy")
    assert marks_of(course)["amy"].status == "graded"
    hand_in({"amy.ipynb": notebook("second")})
    amy = marks_of(course)["amy"]
    assert (amy.status, amy.score, amy.notes[0]) == ("needs-review", 6, NEW_WORK.text)


def test_so_is_one_after_plain_nbgrader_has_graded(course):
    enter(course, "amy")
    graded = {"timestamp.txt": "2027-03-01 10:00:00 UTC", "lesson.ipynb": notebook("A")}
    unpacked(course.path("autograded", "amy", "hw"), graded)
    unpacked(course.path("submitted", "amy", "hw"), {"timestamp.txt": "2027-03-02 10:00:00 UTC"})
    assert marks_of(course)["amy"].notes == [NEW_WORK.text]


def test_rows_that_a_failed_grader_left_are_no_zero(course, hand_in):
    hand_in({"amy.ipynb": notebook("A")})
    with nbgrader_gradebook(course) as gradebook, gradebook.db.no_autoflush:
        gradebook.add_submission("hw", "amy")
    assert (marks_of(course)["amy"].score, marks_of(course)["amy"].notes) == (
        None,
        [NOT_GRADED.text],
    )


def test_a_gradebook_from_a_newer_perclib_is_not_misread(course):
    with closing(sqlite3.connect(course.root / "gradebook.db")) as db, db:
        db.execute("UPDATE perclib_format SET format = format + 1")
    with pytest.raises(CourseError, match="newer perclib"):
        marks_of(course)


def test_a_lost_file_asks_for_review_and_the_student_hears_only_their_part(course, hand_in):
    hand_in({"amy/lesson.ipynb": notebook("A"), "amy/more.zip": "torn"}, "id\nbob\n")
    enter(course, "amy")
    amy = marks_of(course)["amy"]
    assert amy.status == "needs-review"
    assert amy.notes == [*amy.for_student, "Not matched to anyone on the roster."]
    assert amy.for_student[0].startswith("more.zip was left out")
