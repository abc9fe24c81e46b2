"""Due dates, extensions and the late policy count as nbgrader_config.py has them now."""

import re
from datetime import datetime
from pathlib import Path

import pytest

import perclib
from perclib.errors import CourseError
from perclib.gradebook.lateness import ONLY_A_FLAG
from perclib.gradebook.reasons import NO_TIME
from tests.lms.tools import CANVAS, DAILY, MOODLE, configured, enter, marks_of, notebook, unpacked
from tests.tiny import nbgrader_gradebook

DUE = 'c.Deadlines.due = {"hw": "2027-03-05 17:00 Europe/Berlin"}'
ZERO = 'c.LateSubmissionPlugin.penalty_method = "zero"'


def amy(course, stamp, *settings):
    unpacked(course.path("submitted", "amy", "hw"), {"timestamp.txt": stamp})
    return marks_of(configured(course, *settings))["amy"]


@pytest.mark.parametrize(
    ("stamp", "score"),
    [
        ("2027-03-05 16:00:00 UTC", 10),
        ("2027-03-05 16:00:01 UTC", 9),
        ("2027-03-05 17:00:00", 10),
        ("2027-03-05 17:00:01", 9),
        ("2027-03-05T11:00:00-05:00", 10),
        ("2027-03-06 16:00:01 UTC", 8),
        ("2027-06-01 00:00:00 UTC", 0),
    ],
)
def test_lateness_is_reckoned_across_time_zones(course, stamp, score):
    enter(course, "amy", essay=4)
    assert amy(course, stamp, DUE, DAILY).score == score


def test_each_change_after_grading_counts_at_once(course):
    enter(course, "amy", essay=4)
    late = "2027-03-07 12:00:00"
    extension = 'c.Deadlines.extensions = {{"hw": {{"amy": {}}}}}'.format
    one_day = "from datetime import timedelta", extension("timedelta(days=1)")
    assert amy(course, late, DUE).notes == ["Late by 1 day and 19 hours; no late penalty."]
    assert amy(course, late, DUE, ZERO).score == 0
    assert amy(course, late, DUE, DAILY, "c.DailyPenalty.share = 0.25").score == 5
    assert amy(course, late, DUE, DAILY, extension('"2027-03-07 12:00"')).score == 10
    assert amy(course, late, DUE, DAILY, *one_day).score == 9
    with nbgrader_gradebook(course) as gradebook:
        assert gradebook.find_submission("hw", "amy").late_submission_penalty == 1
    assert amy(course, late, DAILY).score == 10


def test_ungraded_work_is_not_said_to_have_no_penalty(course):
    assert amy(course, "2027-03-05 18:00:00", DUE, DAILY).notes[-1] == "Late by 1 hour."


def test_the_gradebooks_own_due_date_and_extension_count_too(course):
    enter(course, "amy", essay=4)
    with nbgrader_gradebook(course) as gradebook:
        gradebook.update_or_create_assignment("hw", duedate=datetime(2027, 3, 1, 12))
        gradebook.grant_extension("hw", "amy", days=2)
    assert amy(course, "2027-03-04 11:00:00 UTC", DAILY).score == 9


def test_a_late_flag_is_reported_and_no_time_is_invented(course, hand_in):
    placed = hand_in({"a_LATE_1_1_lesson.ipynb": notebook(1), "b_2_2_lesson.ipynb": notebook(2)})
    enter(course, "1", "2")
    marks = marks_of(configured(course, DUE, ZERO))
    assert placed["1"].keys() == {"lesson.ipynb"}
    assert [(m.score, m.notes) for m in marks.values()] == [(6, [ONLY_A_FLAG]), (6, [])]


def test_moodles_times_come_from_its_worksheet(course, hand_in):
    files = {f"Alex Kim_{n}_assignsubmission_file/lesson.ipynb": notebook(n) for n in (501, 502)}
    hand_in(files)
    enter(course, "alex-kim-501", "alex-kim-502")
    course = configured(course, DUE, ZERO)
    assert marks_of(course)["alex-kim-502"].notes == [NO_TIME.text]
    hand_in(files, MOODLE)
    assert [marks.score for marks in marks_of(course).values()] == [6, 0, None]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ('due = {"hw": "2027-03-05 17:00"}', "has no time zone"),
        ('due = {"hw": "05/03/2027 17:00 UTC"}', "not a date and time"),
        ('due = {"hw": "2027-02-30 17:00 UTC"}', "day"),
        ('due = {"hw": "2027-03-05 17:00 EST"}', "not a time zone"),
        ('due = {"hw1": "2027-03-05 17:00 UTC"}', "no assignment 'hw1'"),
        ('due = {"*": "2027-03-05 17:00 UTC"}', r"no assignment '\*'"),
        ('due = "2027-03-05 17:00 UTC"', "dict"),
        ('extension = {"hw": {}}', "no setting c.Deadlines.extension"),
        ('extensions = {"hw": {"amy": 2}}', "not a date and time"),
    ],
)
def test_a_wrong_setting_is_named(course, setting, cause):
    with pytest.raises(CourseError, match=cause):
        marks_of(configured(course, f"c.Deadlines.{setting}"))


def test_the_example_in_the_config_file_works(course):
    config = (Path(perclib.__file__).parent.parent / "nbgrader_config.py").read_text()
    example = config.replace("01-perceptron", "hw").replace("s1234567", "amy")
    settings = re.findall(r"^# (c\.(?:Deadlines|AssignLate|Daily).*)", example, re.MULTILINE)
    enter(course, "amy", essay=4)
    assert amy(course, "2027-03-08 17:01:00", *settings).score == 9


@pytest.mark.parametrize(
    ("table", "score"),
    [
        ("student,assignment,until\nAKIM2,hw,2027-03-08 9:00\n", 10),
        ("Extensions\n\nE-Mail;Student;Lesson;Days\n;72;HW;1,5\n", 9),
        ("student,assignment,extension\n00072,,1 day\n", 9),
        ("student,assignment,days\nakim2,*,5\nakim2,hw,1\n", 9),
        ("student,assignment,days\n", 8),
        ("student,assignment,days\nakim2,hw,1.00E+00\n", 9),
        ("student,assignment,until\nakim2,hw,06.03.2027 17:00\n", 9),
        ("student,assignment,until\nakim2,hw,6 Mar 2027 5:00 PM\n", 9),
        ("student,assignment,until\nakim2,hw,2027/03/06 17:00\n", 9),
        ("student,assignment,until\nakim2,hw,3/18/2027 17:00\n", 10),
        ("login,days,hours\nakim2,1,19\n", 10),
        ("student,assignment,days\nakim2,hw2,5\nakim,hw,5\nAlex Kim,hw,5\n", 8),
    ],
)
def test_extensions_come_from_a_table_under_any_id(course, hand_in, table, score):
    hand_in({"kimalex_12_1_lesson.ipynb": notebook(1)}, CANVAS)
    enter(course, "12", essay=4)
    files = {"extensions.csv": table, "submitted/12/hw/timestamp.txt": "2027-03-07 12:00:00"}
    unpacked(course.root, files)
    assert marks_of(configured(course, DUE, DAILY))["12"].score == score


def test_an_extension_in_days_keeps_its_hour_when_the_clocks_go_back(course):
    enter(course, "amy", essay=4)
    unpacked(course.root, {"extensions.csv": "student,days\namy,3\n"})
    due = DUE.replace("2027-03-05", "2027-10-29")
    assert amy(course, "2027-11-01 17:00:00", due, DAILY).score == 10
    assert amy(course, "2027-11-01 17:00:01", due, DAILY).score == 9


def test_a_mistyped_extension_never_makes_work_late_and_no_penalty_rests_on_it(course):
    enter(course, "amy", essay=4)
    unpacked(course.root, {"extensions.csv": "student,assignment,until\namy,hw,2027-02-08 17:00"})
    on_time = amy(course, "2027-03-05 12:00:00", DUE, DAILY)
    assert (on_time.score, on_time.may_go_out()) == (10, True)
    late = amy(course, "2027-03-06 12:00:00", DUE, DAILY)
    assert (late.score, late.may_go_out()) == (9, False)
    assert "until 2027-02-08 17:00 ends before the due date" in late.reviews[0].text


def test_an_extension_may_hold_for_the_whole_term(course):
    enter(course, "amy", essay=4)
    term = "from datetime import timedelta", 'c.Deadlines.extensions = {"*": {"amy": timedelta(1)}}'
    assert amy(course, "2027-03-07 12:00:00", DUE, DAILY, *term).score == 9


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("student,assignment,until\namy,hw,05/03/2027 17:00\n", "line 2: .* not a date and time"),
        ("student,assignment,until\namy,,2027-03-08 17:00\n", "needs its assignment"),
        ("student,assignment,days\namy,hw3,1\n", "no assignment 'hw3'"),
        ("student,assignment,days\namy,hw,soon\n", "not a length of time"),
        ("student,assignment,days\n,hw,1\n", "names no student"),
        ("student,reason\namy,ill\n", "needs the headings"),
    ],
)
def test_a_wrong_row_of_extensions_is_named(course, table, cause):
    unpacked(course.root, {"extensions.csv": table})
    with pytest.raises(CourseError, match=cause):
        marks_of(configured(course, DUE))
