"""Blackboard's download has a file for each attempt, and its gradebook takes comments."""

import re

import pytest

from perclib.errors import CourseError
from tests.lms.tools import CANVAS, comment, enter, kept, marks_of, notebook

A, B, C = map(notebook, "ABC")
WHEN = "attempt_2027-03-05-16-59-00"
BLACKBOARD = (
    '"Last Name"\t"Username"\t"Quiz [Total Pts: 5 Score] |70"\t"hw [Total Pts: 20 Score] |71"'
    '\t"Feedback to Learner"\t"Feedback Format"\r\n'
    '"Kim"\t"akim"\t"4.50"\t"{}"\t"{}"\t"{}"\r\n'
    '"Kim"\t"akim2"\t""\t"{}"\t""\t""\r\n'
    '"Núñez"\t"jnunez"\t"3.00"\t""\t""\t""\r\n'
)


def test_blackboard_gives_attempts_times_and_usernames_with_underscores(course, hand_in):
    earlier = "Week_1_a_kim_attempt_2027-03-01-09-00-00_lesson.ipynb"
    placed = hand_in(
        {
            f"Week_1_a_kim_{WHEN}_lesson.ipynb": B,
            f"Week_1_a_kim_{WHEN}.txt": "Name: Alex Kim (a_kim)\r\nAssignment: Week_1\r\n",
            "Week_1_a_kim_attempt_2027-03-09-10-00-00.txt": "Name: Alex Kim (a_kim)\n",
            earlier: A,
            f"Week_1_b_kim_{WHEN}_lesson.ipynb": C,
        }
    )
    stamp = {"timestamp.txt": "2027-03-05 16:59:00"}
    assert placed == {"a_kim": {"lesson.ipynb": B} | stamp, "b_kim": {"lesson.ipynb": C} | stamp}
    assert marks_of(course)["a_kim"].name == "Alex Kim"
    assert kept(course, "a_kim") == {A, B}
    assert hand_in({earlier: A}) == placed


def test_blackboard_is_read_in_dutch_and_a_groups_work_goes_to_its_members(course, hand_in):
    files = {
        f"Week 1_{who}_poging_2027-03-05-16-59-00_l.ipynb": notebook(who) for who in ("Red", "cy")
    }
    placed = hand_in(files, "username,team\namy,Red\nbo,Red\ncy,\n", groups="team")
    assert placed.keys() == {"Red", "cy"}
    assert [marks.work for marks in marks_of(course).values()] == ["Red", "Red", "cy"]


def test_blackboards_own_file_is_filled_in(course, hand_in, exported):
    hand_in({f"hw_{n}_attempt_2027-03-05-16-59-00_l.ipynb": notebook(n) for n in ("akim", "akim2")})
    enter(course, "akim", essay=2.5)
    enter(course, "akim2", test=0)
    comment(course, "akim", 'Is "x < 1"?')
    blank = BLACKBOARD.format("Needs Grading", "", "", "Needs Grading")
    said = '<p>Comments on your work: <br>essay: Is ""x &lt; 1""? <br>'
    said += "In all: 8.5 of 10. That makes 17 of 20.</p>"
    filled = BLACKBOARD.format("17.00", said, "SMART_TEXT", "0.00")
    filled = re.sub(r'\t"(Quiz[^"]*|4.50|3.00)"|(?<="akim2")\t""', "", filled)
    assert exported("blackboard", blank.encode("utf-16")) == filled.encode("utf-16")
    assert b'"85.00"' in exported("blackboard", blank.replace("20 Score", "20 Percentage"))
    with pytest.raises(CourseError, match="Primary Display"):
        exported("blackboard", blank.replace("20 Score", "20 Letter"))
    with pytest.raises(CourseError, match="not from Blackboard"):
        exported("blackboard", CANVAS)
