"""Groups from a roster's column: their work is marked once, and each member gets the mark."""

import shutil

import pytest

from perclib.errors import CourseError
from perclib.gradebook.opening import for_reading
from perclib.gradebook.teams import covered_by_a_team
from perclib.report.command import report
from perclib.report.history import history
from tests.lms.tools import DAILY, configured, enter, marks_of, notebook, unpacked

ROSTER = (
    "id,name,Team\namy,Amy Lee,Red\nbo,Bo Li, red\ncy,Cy Day,Red\ndi,Di Roy,-\ned,Ed Fox,Blue\n"
)
A, B, C = map(notebook, "ABC")


def standing(course):
    return {student: (marks.status, marks.score) for student, marks in marks_of(course).items()}


def test_one_members_work_counts_for_all_and_for_nobody_else(course, hand_in, capsys):
    hand_in({"bo.ipynb": A, "cy.ipynb": A, "di.ipynb": B}, ROSTER, groups="Team")
    assert "On the roster, but missing (1): ed" in capsys.readouterr().err
    with for_reading(course, "hw") as gradebook:
        assert covered_by_a_team(gradebook.facts) == {"amy", "cy"}
    enter(course, "bo", essay=4)
    enter(course, "di", essay=1)
    adjusted = "student;assignment;points\nBo Li;hw;-3,0\ncy;hw;–50\namy;hw2;1\n"
    unpacked(course.root, {"adjustments.csv": adjusted})
    assert [marks.score for marks in marks_of(course).values()] == [10, 7, 0, 7, None]


def test_different_versions_wait_until_one_is_named_after_the_group(course, hand_in, capsys):
    hand_in({"amy.ipynb": A, "bo.ipynb": B, "ed.ipynb": C}, ROSTER, groups="Team")
    assert "different versions" in capsys.readouterr().err
    enter(course, "amy", "bo", "ed")
    assert [standing(course)[s] for s in ("amy", "cy")] == [
        ("needs-review", 6),
        ("needs-review", None),
    ]
    hand_in({"red.ipynb": B})
    enter(course, "Red", test=5)
    assert {standing(course)[student] for student in ("amy", "bo", "cy")} == {("graded", 5)}
    assert "Red" not in standing(course)


@pytest.mark.parametrize(("team", "groups"), [("Red", None), ("0", "Group"), ("TBD", "group")])
def test_a_rosters_column_makes_no_team_of_strangers(course, hand_in, team, groups):
    enter(course, *hand_in({"amy.ipynb": A}, f"id,Group\namy,{team}\nbo,{team}\n", groups=groups))
    assert standing(course) == {"amy": ("graded", 6), "bo": ("missing", None)}


def test_the_first_of_equal_copies_and_any_members_extension_count(course, hand_in):
    hand_in({"amy.ipynb": A, "bo.ipynb": A}, ROSTER, groups="Team")
    enter(course, "amy", essay=4)
    for student, day in (("amy", 9), ("bo", 7)):
        unpacked(
            course.path("submitted", student, "hw"), {"timestamp.txt": f"2027-03-0{day} 12:00"}
        )
    settings = ['c.Deadlines.due = {"hw": "2027-03-05 17:00 UTC"}', DAILY]
    assert marks_of(configured(course, *settings))["cy"].score == 8
    for who in ("cy", "RED"):
        granted = f'c.Deadlines.extensions = {{"hw": {{"{who}": "2027-03-06 17:00"}}}}'
        assert marks_of(configured(course, *settings, granted))["amy"].score == 9


def from_blackboard(student, day):
    return f"Week 1_{student}_attempt_2027-03-0{day}-12-00-00_lesson.ipynb"


@pytest.mark.parametrize(("counted", "score"), [(A, 9), (B, 7), (C, 7)])
def test_work_under_the_groups_name_keeps_its_lateness(course, hand_in, counted, score):
    hand_in({from_blackboard("amy", 6): A, from_blackboard("bo", 8): B}, ROSTER, groups="Team")
    hand_in({"Red.ipynb": counted})
    enter(course, "Red", essay=4)
    course = configured(course, DAILY, 'c.Deadlines.due = {"hw": "2027-03-05 17:00 UTC"}')
    assert [marks_of(course)[student].score for student in ("amy", "bo", "cy")] == [score] * 3


@pytest.mark.parametrize("roster", [ROSTER, None])
def test_a_download_that_is_taken_back_takes_emailed_work_with_it(course, hand_in, roster):
    hand_in({from_blackboard("amy", 6): A, from_blackboard("di", 6): A}, ROSTER, groups="Team")
    for name in ("Red", "Blue"):
        hand_in({f"{name}.ipynb": B})
    enter(course, "Red", "Blue", "di", essay=4)
    for folder in (course.root / "collected" / "hw", *course.path("submitted").glob("*/hw")):
        shutil.rmtree(folder)
    hand_in({from_blackboard("bo", 1): C}, roster, groups=roster and "Team")
    enter(course, "bo", test=1, essay=1)
    assert [marks.score for marks in marks_of(course).values()] == [2, 2, 2, None, None]
    assert marks_of(course)["di"].notes == []


def test_a_members_history_says_who_handed_in_and_what_was_taken_back(course, hand_in, capsys):
    hand_in({"amy.ipynb": A, "bo.ipynb": B}, ROSTER, groups="Team")
    enter(course, "amy", essay=4)
    marks_of(course)
    for folder in (course.root / "collected" / "hw", *course.path("submitted").glob("*/hw")):
        shutil.rmtree(folder)
    hand_in({"di.ipynb": C})
    capsys.readouterr()
    history(course, "hw", "cy")
    said = " ".join(capsys.readouterr().out.split())
    assert "handed in by bo" in said
    assert "a download was taken back, with work handed in by amy" in said
    assert "essay: entered by the formgrader" in said
    assert "first graded" not in said  # amy's version was, but it never counted for cy
    assert "withdrawn" not in said


def test_a_report_leaves_no_draft_of_a_killed_one(course, hand_in):
    enter(course, *hand_in({"bo.ipynb": A}, ROSTER, groups="Team"))
    folder = course.path("feedback", "amy", "hw")
    unpacked(folder, {".lesson.html.part": "<ht"})
    report(course, "hw")
    assert [path.name for path in folder.iterdir()] == ["lesson.html"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("amy,hw,two", "not a number"),
        ("amy,,2", "needs its assignment"),
        ("amy,hw,1,5", "more cells"),
    ],
)
def test_a_wrong_adjustment_is_named(course, row, cause):
    unpacked(course.root, {"adjustments.csv": f"student,assignment,points\n{row}\n"})
    with pytest.raises(CourseError, match=f"line 2: .*{cause}"):
        marks_of(course)
