"""Brightspace knows students by name alone, and its download has a file for each attempt."""

import shutil

import pytest

from perclib.errors import CourseError
from perclib.gradebook.cautions import why_no_mark
from perclib.lms.export.command import export
from tests.lms.tools import CANVAS, DAILY, configured, enter, marks_of, notebook, unzipped

A, B, C = map(notebook, "ABC")
GRADES = (
    "OrgDefinedId,Username,Last Name,First Name,Quiz Points Grade <Numeric MaxPoints:5>,"
    "hw Points Grade <Numeric MaxPoints:20 Weight:10 Category:Labs>,End-of-Line Indicator\r\n"
    "#0071,#akim,Kim,Alex,4,,#\r\n#0072,#akim2,Kim,Alex,,,#\r\n#0073,#jnunez,Núñez,José,3,7,#\r\n"
)
JOSE = "903-55 - José Núñez - Mar 6, 2027 905 AM"
KIMS = {
    "901-55 - Alex Kim - Mar 5, 2027 1205 PM - a.ipynb": A,
    "902-55 - Alex Kim - Mar 5, 2027 1206 PM - b.ipynb": B,
}


@pytest.mark.parametrize("gap", [" - ", "/"])
def test_the_latest_attempt_is_marked_and_goes_back(course, hand_in, tmp_path, gap):
    earlier = f"903-55 - José Núñez - Feb 28, 2027 1159 PM{gap}try - 1.ipynb"
    placed = hand_in({f"{JOSE}{gap}final.ipynb": B, earlier: A, "index.html": ""}, GRADES)
    assert placed == {"jnunez": {"lesson.ipynb": B, "timestamp.txt": "2027-03-06 09:05:00"}}
    enter(course, "jnunez", essay=4)
    course = configured(course, DAILY, 'c.Deadlines.due = {"hw": "2027-03-05 17:00 UTC"}')
    output, pages = tmp_path / "out.csv", tmp_path / "pages.zip"
    export(course, "hw", "brightspace", output, tmp_path / "roster.csv", feedback=pages)
    assert output.read_text().splitlines() == [
        "OrgDefinedId,Username,hw Points Grade <Numeric MaxPoints:20 Weight:10 Category:Labs>,"
        "End-of-Line Indicator",
        "#0073,#jnunez,18.00,#",
    ]
    assert unzipped(pages).keys() == {f"{JOSE}{gap}lesson.html"}


@pytest.mark.parametrize("count", [1, 2])
def test_namesakes_get_no_work_until_the_roster_has_their_number(course, hand_in, count):
    files = dict(list(KIMS.items())[:count])
    enter(course, *hand_in(files, GRADES), essay=4)
    assert [marks_of(course)[student].score for student in ("akim", "akim2")] == [None, None]
    assert "Brightspace ID" in why_no_mark(marks_of(course)["akim"])
    numbered = GRADES.replace("Indicator", "Indicator,Brightspace ID").replace("4,,#", "4,,#,902")
    hand_in(files, numbered.replace("Alex,,,#", "Alex,,,#,901"))
    scores = {marks.ids["login"]: marks.score for marks in marks_of(course).values()}
    assert scores == {"akim2": 10, "akim": 10 if count == 2 else None, "jnunez": None}


def test_swapped_numbers_are_corrected_without_crossing_two_students(course, hand_in):
    roster = "login,name,Brightspace ID\nakim,Alex Kim,{}\nakim2,Alex Kim,{}\n".format
    for assignment in ("hw", "hw2"):
        hand_in(KIMS, roster(902, 901), assignment)
    with pytest.raises(CourseError, match=r"akim .* under the number 902"):
        hand_in(KIMS, roster(901, 902))
    for folder in (course.root / "collected" / "hw", *course.path("submitted").glob("*/hw")):
        shutil.rmtree(folder)
    placed = hand_in(KIMS, roster(901, 902))
    assert {s: files["lesson.ipynb"] for s, files in placed.items()} == {"akim": A, "akim2": B}
    assert [(s, m.ids["login"]) for s, m in marks_of(course).items()] == [
        (s, s) for s in sorted(placed)
    ]


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("Mar 5, 2027 1205 AM", "2027-03-05 00:05:00"),
        ("5 March, 2027 459\u202fPM", "2027-03-05 16:59:00"),
        ("05 March 2027 1659", "2027-03-05 16:59:00"),
        ("2027-03-05 16_59", "2027-03-05 16:59:00"),
        ("05-03-2027 1659", None),
        ("5 maart 2027 1659", None),
    ],
)
def test_a_time_is_read_or_else_the_file_is_named(hand_in, capsys, written, time):
    placed = hand_in({f"{JOSE} - l.ipynb": A, f"7-55 - Bo Li - {written} - l.ipynb": B})
    assert placed["7"].get("timestamp.txt") == time
    assert ("set to English" in capsys.readouterr().err) == (not time)


@pytest.mark.parametrize("order", [1, -1])
def test_a_student_stays_one_person_when_the_course_also_uses_canvas(course, hand_in, order):
    downloads = [({f"{JOSE} - a.ipynb": A}, GRADES), ({"nunezjose_13_1_a.ipynb": B}, CANVAS)]
    for assignment, download in zip(("hw", "hw2"), downloads[::order], strict=True):
        hand_in(*download, assignment)
    (folder,) = course.path("submitted").iterdir()
    assert sorted(each.name for each in folder.iterdir()) == ["hw", "hw2"]


def test_a_groups_work_goes_to_the_members_that_the_roster_names(course, hand_in):
    roster = "id,name,Team\namy,Amy Lee,Red\nbo,Bo Li,Red\ncy,Cy Day,Blue\n"
    files = {"70-55 - Red - Bo Li - Mar 5, 2027 1205 PM - l.ipynb": C}
    enter(course, *hand_in(files, roster, groups="Team"), essay=4)
    assert [marks.score for marks in marks_of(course).values()] == [10, 10, None]
