"""Totals for the term: weights, drops, slip days, excuses, and who is who."""

import csv
import json
import shutil
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perclib.cli import main
from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.facts import (
    Attempt,
    ClassList,
    Decision,
    Enrolment,
    HandMark,
    NotebookResult,
    Run,
)
from perclib.gradebook.marks import StudentMarks
from perclib.gradebook.opening import class_marks, for_writing, read_term
from perclib.gradebook.term import Part, _with_drops
from tests.lms.tools import configured, make_course, unpacked

DUE = """
c.Deadlines.timezone = "UTC"
c.Deadlines.due = {"hw": "2020-03-20 12:00", "hw2": "2020-03-10 12:00", "hw3": "2020-03-30 12:00"}
c.AssignLatePenalties.plugin_class = "perclib.grading.deadlines.DailyPenalty"
"""


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("term") / "course")
    shutil.copytree(course.path("source", "hw"), course.path("source", "hw3"))
    return course


@pytest.fixture
def course(blank, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(blank.root, tmp_path / "course"))
    return configured(Course(tmp_path / "course"), DUE)


def enrol(course, assignment, *students, roster=True, **fields):
    with for_writing(course, assignment) as book:
        usual = ({"name": s.title(), "ids": {"login": s}, "student": s} for s in students)
        entries = (Enrolment(**each | {"enrolled": roster} | fields) for each in usual)
        book.add(ClassList(has_roster=roster), *entries)


def graded(course, assignment, student, test, essay=0, at="2020-03-01 12:00"):
    """Out of 6 and 4. An essay of None waits for a marker."""
    with for_writing(course, assignment) as book:
        work = {"student": student, "work": f"{student} {at}"}
        scores = {"lesson/test": (test, 6), "lesson/bonus": (0, 0)}
        book.add(
            Attempt(student=student, number=1, source="LMS", digest=work["work"], time=at),
            Run(
                **work,
                tests=book.rules.tests,
                notebooks={"lesson": NotebookResult()},
                scores=scores,
            ),
            HandMark(**work, cell="lesson/essay", answer="", by="Marker A", typed=essay),
        )


def totals(course, *lines):
    return {each.student: each for each in read_term(configured(course, DUE, *lines)).totals}


@pytest.fixture
def amy(course):
    """Has 100%, 50% and 20%."""
    for assignment, marks in {"hw": (6, 4), "hw2": (5, 0), "hw3": (2, 0)}.items():
        enrol(course, assignment, "amy", "bob")
        graded(course, assignment, "amy", *marks)


@pytest.mark.parametrize(
    ("lines", "total"),
    [
        ([], 170 / 3),
        (['c.Term.weights = {"hw": 1, "hw2": 3}'], 62.5),
        (["c.Term.drop_lowest = 1"], 75),
        (["c.Term.drop_lowest = 9"], 100),
        # Losing the 50% helps more than losing the 20%.
        (['c.Term.weights = {"hw": 5, "hw2": 10, "hw3": 1}', "c.Term.drop_lowest = 1"], 520 / 6),
        (['c.Deadlines.due["hw3"] = "2999-01-01 12:00"'], 75),
    ],
)
def test_the_total_follows_the_settings_and_missing_work_counts_0(course, amy, lines, total):
    found = totals(course, *lines)
    assert (found["amy"].total, found["bob"].total) == (pytest.approx(total), 0)
    assert all(each.may_go_out() for each in found.values())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('c.Term.weights = {"hw4": 1}', "'hw4', which is no assignment"),
        ('c.Term.weights = {"hw": -1}', "less than 0"),
        ("c.Term.drop = 1", "no setting c.Term.drop"),
        ("c.Term.slip_days = 1.5", "int"),
    ],
)
def test_a_wrong_setting_is_named(course, line, cause):
    with pytest.raises(CourseError, match=cause):
        totals(course, line)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.tuples(st.integers(1, 9), st.integers(0, 12)), min_size=1, max_size=7), st.data()
)
def test_no_other_choice_of_drops_gives_more(marks, data):
    def mean(parts):
        return sum(p.weight * p.marks.score for p in parts) / sum(p.weight for p in parts)

    parts = [
        Part(str(i), "counted", StudentMarks("", "", "graded", 0, score, 10), 10, weight)
        for i, (weight, score) in enumerate(marks)
    ]
    number = data.draw(st.integers(0, len(parts) - 1))
    kept = [part for part in _with_drops(parts, number) if part.state == "counted"]
    assert len(kept) == len(parts) - number
    assert mean(kept) == pytest.approx(max(map(mean, combinations(parts, len(kept)))))


def test_slip_days_go_in_the_order_of_due_dates_and_every_view_shows_them(course, capsys):
    graded(course, "hw", "amy", 6, 4, "2020-03-23 11:00")
    graded(course, "hw2", "amy", 6, 4, "2020-03-11 13:00")
    graded(course, "hw3", "amy", 6, 4, "2020-03-30 12:01")
    amy = totals(course, "c.Term.slip_days = 3")["amy"]
    assert (amy.slip_days, amy.total) == ({"hw2": 2, "hw": 1}, 90)
    (single,) = class_marks(Course(course.root), "hw")
    assert (single.score, single.late_penalty) == (8, 2)

    assert main(["history", "amy"]) == 0
    assert capsys.readouterr().out.splitlines()[2::2] == [
        "hw: 8 of 10, which is 80%. Late by 2 days and 23 hours; 1 slip day spent; the late "
        "penalty is 2. It makes up 33.33% of the total, and adds 26.67.",
        "Slip days: 3 of 3 spent (2 on hw2, 1 on hw).",
    ]
    (course.root / "adjustments.csv").write_text("student,assignment,points\namy,hw2,Excused\n")
    amy = totals(course, "c.Term.slip_days = 3")["amy"]
    assert (amy.slip_days, amy.total) == ({"hw": 3}, 95)


def test_no_slip_day_is_spent_on_a_late_resubmission_that_does_not_count(course):
    graded(course, "hw2", "amy", 6, 4)
    graded(course, "hw", "amy", 6, 4, "2020-03-21 11:00")
    with for_writing(course, "hw2") as book:
        late = Attempt(student="amy", number=2, source="LMS", digest="pdf", time="2020-03-11 11:00")
        book.add(late, Run(student="amy", work="pdf", tests=book.rules.tests))
        earlier_marks = book.work("amy").on_earlier_work
        book.add(Decision(student="amy", reason=earlier_marks, cleared=True, by="Marker A"))
    assert totals(course, "c.Term.slip_days = 1")["amy"].slip_days == {"hw": 1}


def test_a_corrected_time_gives_a_slip_day_back_to_the_next_assignment(course):
    course = configured(course, DUE, "c.Term.slip_days = 1")
    graded(course, "hw", "amy", 6, 4, "2020-03-21 11:00")
    for time, score in (("2020-03-11 11:00", 9), ("2020-03-10 11:00", 10)):
        unpacked(course.path("submitted", "amy", "hw2"), {"timestamp.txt": time})
        assert class_marks(course, "hw")[0].score == score


def test_a_team_shares_its_lateness_but_not_its_slip_days(course):
    graded(course, "hw2", "amy", 6, 4, "2020-03-11 11:00")
    enrol(course, "hw", "amy", "bob", group="A")
    graded(course, "hw", "amy", 6, 4, "2020-03-21 11:00")
    found = class_marks(configured(course, DUE, "c.Term.slip_days = 1"), "hw")
    assert {each.student: each.score for each in found} == {"amy": 9, "bob": 10}
    assert found[0].shared.score == 9
    assert "more slip days" in found[0].shared.for_student[-1]
    found = class_marks(configured(course, DUE, "c.Term.slip_days = 2"), "hw")
    assert [(each.score, each.shared.late_penalty) for each in found] == [(10, 0), (10, 0)]


def test_unfinished_or_uncollected_work_holds_the_total_back(course):
    graded(course, "hw", "amy", 6, None)
    graded(course, "hw2", "amy", 6, 4)
    amy = totals(course)["amy"]
    assert [(name, why.kind) for name, why in amy.held_back] == [
        ("hw", "unmarked"),
        ("hw3", "not-collected"),
    ]
    assert not amy.may_go_out(so_far=True)
    amy = totals(course, 'del c.Deadlines.due["hw3"]', "c.Term.drop_lowest = 1")["amy"]
    assert (amy.total, amy.may_go_out(), amy.may_go_out(so_far=True)) == (100, False, True)


def test_a_student_is_one_person_under_two_ids_but_never_by_name_alone(course):
    enrol(course, "hw", "amy", ids={"login": "amy", "email": "amy@example.org"})
    enrol(course, "hw2", "a-1", ids={"email": "amy@example.org", "participant": "1"})
    enrol(course, "hw3", "amy-7", roster=False, name="Amy", ids={"participant": "7"})
    for assignment, student in {"hw": "amy", "hw2": "a-1", "hw3": "amy-7"}.items():
        graded(course, assignment, student, 6, 4)
    found = totals(course)
    assert found.keys() == {"amy", "amy-7"}
    assert [part.state for part in found["amy"].parts] == ["counted", "counted", "no-mark"]
    assert not any(each.may_go_out(so_far=True) for each in found.values())


def test_a_changed_id_holds_the_total_until_a_roster_joins_the_two(course):
    for assignment, student in {"hw2": "amy", "hw": "amy-b", "hw3": "amy-b"}.items():
        enrol(course, assignment, student, name="Amy", ids={"email": f"{student}@example.org"})
        graded(course, assignment, student, 6, 4)
    assert [each.may_go_out(so_far=True) for each in totals(course).values()] == [False, False]
    enrol(course, "hw2", "amy", ids={"email": "amy-b@example.org"})
    assert [(each.total, each.may_go_out()) for each in totals(course).values()] == [(100, True)]


def test_an_adjustment_of_missing_work_is_named(course, amy, capsys):
    (course.root / "adjustments.csv").write_text("student,assignment,points\nbob,hw,5\n")
    assert main(["export"]) == 0
    assert "The adjustment for bob (Bob) is not applied" in capsys.readouterr().err


def test_students_join_late_and_leave(course, capsys):
    for assignment, students in {"hw2": "amy bob", "hw": "amy cy", "hw3": "amy cy"}.items():
        enrol(course, assignment, *students.split())
        for student in students.split():
            graded(course, assignment, student, 6, 3)
    found = totals(course)
    assert {s: (t.total, t.has_left) for s, t in found.items()} == {
        "amy": (90, False),
        "bob": (30, True),
        "cy": (60, False),
    }
    assert main(["export"]) == 0
    assert capsys.readouterr().err.splitlines()[-1] == (
        "hw2: not on its roster, which counts 0. Excuse in adjustments.csv whoever joined too "
        "late for it (1): cy (Cy)"
    )
    (course.root / "adjustments.csv").write_text("student,assignment,points\ncy,hw2,excused\n")
    assert main(["export", "--format", "json"]) == 0
    out, err = capsys.readouterr()
    cy = json.loads(out)[-1]
    assert (cy["total"], cy["assignments"]["hw2"]["state"]) == (90, "excused")
    assert "cy" not in err

    enrol(course, "hw", "di")  # a fresh roster, given with a second download of an earlier one
    assert [student for student, total in totals(course).items() if total.has_left] == ["bob"]


def test_an_lms_gets_finished_totals_and_our_own_file_has_everyone(course, amy, capsys):
    graded(course, "hw", "bob", 6, None)
    (course.root / "canvas.csv").write_text(
        "Student,ID,SIS Login ID,Term (9)\n    Points Possible,,,50\nAmy,1,amy,\nBob,2,bob,\n"
    )
    to_canvas = ["export", "--format", "canvas", "--template", "canvas.csv"]
    assert main(to_canvas) == 0
    out, err = capsys.readouterr()
    assert out.splitlines()[2:] == ["Amy,1,amy,28.33"]
    assert "Held back. hw: A written answer waits for a marker (1): bob" in err
    assert main([*to_canvas, "--so-far"]) == 0
    assert capsys.readouterr().out.splitlines()[-1] == "Bob,2,bob,10.00"
    assert main(["export"]) == 0
    rows = csv.DictReader(capsys.readouterr().out.splitlines())
    assert [(row["status"], row["hw"], row["hw2"]) for row in rows] == [
        ("graded", "100", "50"),
        ("unfinished", "60", "0"),
    ]
