"""The worksheets in samples/, and the downloads that its .txt files list, are Moodle 4.4's own.

The class in them is simulated. Two students are called Alex Kim: akim2 has an extension. José has
an override of one day, and all work came 30 hours after the due date.
"""

import csv
import io
import os
import re
import unicodedata
from pathlib import Path

import pytest

from perclib.errors import CourseError
from perclib.lms.collect.command import collect
from perclib.lms.export.command import export
from perclib.lms.interface import read_roster
from perclib.report.command import report
from tests.lms.tools import (
    DAILY,
    MOODLE,
    ZONE,
    comment,
    configured,
    enter,
    marks_of,
    notebook,
    unzipped,
)

FILES = Path(__file__).parent / "samples"
LANGUAGES = ("en", "de", "fr", "ja")
DUE = 'c.Deadlines.due = {"hw": "2026-12-26 06:00 Europe/Berlin"}'


def download(name):
    paths = (FILES / f"{name}.txt").read_text("utf-8").splitlines()
    return {path: notebook(path) for path in paths}


def worksheet(name):
    return (FILES / f"{name}.csv").read_text("utf-8")


def scores(course):
    return {student: marks.score for student, marks in marks_of(course).items()}


@pytest.fixture
def returned(course, tmp_path):
    """The filled worksheet's rows, and the zip's pages."""

    def run(text, *settings):
        template, output, pages = (tmp_path / name for name in ("in.csv", "out.csv", "pages.zip"))
        template.write_text(text, "utf-8")
        export(configured(course, *settings), "hw", "moodle", output, template, None, pages, True)
        rows = list(csv.reader(io.StringIO(output.read_text("utf-8-sig"))))[1:]
        return rows, {name: page.decode() for name, page in unzipped(pages).items()}

    return run


@pytest.mark.parametrize("language", LANGUAGES)
def test_extensions_and_overrides_count_in_any_language(course, hand_in, returned, language):
    placed = hand_in(download(f"solo-{language}"), sheet := worksheet(f"solo-{language}"))
    enter(course, *placed, essay=4)
    expected = {"akim": 8, "akim2": 10, "jnunez": 9, "bli": 8, "moneil": 8}
    for settings in ([DAILY, ZONE], [DAILY, DUE]):
        assert scores(configured(course, *settings)) == expected | {"zoe": None, "ines": None}

    comment(course, "akim2", "Is w < 0?\nSay why.")
    rows, pages = returned(sheet, DAILY, ZONE)
    assert [row[7].replace(",", ".") for row in rows[:3]] == ["40.00", "50.00", "45.00"]
    assert "Late penalty: 2" in rows[0][-1]
    assert "Is w &lt; 0? <br>Say why." in rows[1][-1]
    owners = {name.split("_")[1]: page for name, page in pages.items()}
    assert owners.keys() == {"6", "4", "3", "2", "7"}
    assert [number for number, page in owners.items() if "Say why." in page] == ["4"]
    assert {name.split("/")[0] for name in pages} == {
        name.split("/")[0] for name in download(f"solo-{language}")
    }


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("worksheet_comes_later", [False, True])
def test_each_member_gets_the_groups_mark(course, hand_in, language, worksheet_comes_later):
    files = download(f"team-{language}")
    if worksheet_comes_later:
        hand_in(files)
    placed = hand_in(files, worksheet(f"team-{language}"))
    assert len(placed) == 3
    for student, work in placed.items():
        text = work["lesson.ipynb"]
        enter(course, student, essay=4 if "Team A" in text else 2 if "Team B" in text else 0)
    assert hand_in(files) == placed
    # akim2's extension covers the work of their group.
    assert scores(configured(course, DAILY, DUE)) == {
        "akim": 8,
        "jnunez": 8,
        "akim2": 8,
        "bli": 8,
        "moneil": 4.8,
        "zoe": 4.8,
        "ines": None,
    }
    assert [m.late_penalty for m in marks_of(configured(course, DAILY, DUE)).values()][:3] == [
        2,
        0,
        0,
    ]


def test_a_groups_folder_gets_the_groups_page_and_no_members(course, hand_in, returned, capsys):
    hand_in(download("team-en"), sheet := worksheet("team-en"))
    enter(course, "Team-A", "Default-group", essay=4)
    enter(course, "Team_B-2-3", essay=1)
    (course.root / "adjustments.csv").write_text(
        "email,assignment,points\njnunez@example.org,hw,-2.5"
    )
    rows, pages = returned(sheet)
    assert [row[5] for row in rows] == ["50.00", "35.00", "37.50", "35.00", "50.00", "50.00", ""]
    assert [bool(row[-1]) for row in rows[:3]] == [False, False, True]
    team_a, team_b = pages.values()
    assert list(pages) == [
        "Team A_1_assignsubmission_file/lesson.html",
        "Team B 23_2_assignsubmission_file/lesson.html",
    ]
    assert "<strong>10</strong>" in team_a and "<strong>7</strong>" in team_b
    assert "Kim" not in team_a and "Núñez" not in team_a
    assert "`perclib report` writes (2): moneil" in capsys.readouterr().err

    report(course, "hw")
    page = course.path("feedback", "jnunez", "hw", "lesson.html").read_text("utf-8")
    assert "<strong>7.5</strong>" in page and "José Núñez" in page


@pytest.mark.parametrize("language", LANGUAGES)
def test_anonymous_work_goes_back_by_its_numbers(course, hand_in, returned, language):
    placed = hand_in(download(f"blind-{language}"), sheet := worksheet(f"blind-{language}"))
    for student in placed:
        enter(course, student, test=int(student[-2:]) - 17, essay=4)
    rows, pages = returned(sheet, DAILY, DUE)
    assert [row[2].replace(",", ".") for row in rows[:3]] == ["16.00", "30.00", "20.00"]
    assert len(pages) == 3  # the other two are drafts
    assert all(f"-{name.split('_')[1]}</bdi>" in page for name, page in pages.items())


RETYPED = {
    "long dashes": lambda text: re.sub("(?<=[ ,])-(?=[ ,])", "–", text),
    "separate accents": lambda text: unicodedata.normalize("NFD", text),
    "a total below": lambda text: f"{text}Total,,,,,350\n",
}


@pytest.mark.parametrize("change", RETYPED)
def test_a_worksheet_that_was_retyped_says_the_same(tmp_path, change):
    def read(text):
        (path := tmp_path / "worksheet.csv").write_text(text, "utf-8")
        os.utime(path, (0, 0))
        return [(s.name, s.ids, s.group, s.hand_in) for s in read_roster(path)[1]]

    for name in ("solo-en", "team-fr", "blind-de", "solo-ja"):
        assert read(RETYPED[change](worksheet(name))) == read(worksheet(name))


TEAM_A = {"Team A_503_assignsubmission_file/lesson.ipynb": notebook("A")}
WITH_GROUPS = (
    "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade\n"
    "Participant 501,Alex Kim,akim@example.org,Submitted for grading,Team A,,10.00\n"
    "Participant 503,José Núñez,jnunez@example.org,No submission,Team B,,10.00\n"
)


@pytest.mark.parametrize(("sheet", "members"), [(WITH_GROUPS, ["akim"]), (MOODLE, ["Team-A"])])
def test_a_groups_id_is_never_taken_for_a_participants(course, hand_in, sheet, members):
    assert hand_in(TEAM_A, sheet).keys() == {"Team-A"}
    enter(course, "Team-A")
    assert [student for student, score in scores(course).items() if score] == members


@pytest.mark.parametrize("sheet", [WITH_GROUPS, MOODLE])
def test_nor_is_it_when_the_worksheet_is_first_seen_at_export(course, hand_in, returned, sheet):
    enter(course, *hand_in(TEAM_A))
    with pytest.raises(CourseError, match="--roster"):
        returned(sheet)


def test_groups_whose_folders_look_alike_get_no_work(course, hand_in):
    sheet = WITH_GROUPS.replace("Team A", "Team/A").replace("Team B", "Team:A")
    enter(course, *hand_in({"TeamA_1_assignsubmission_file/l.ipynb": notebook(1)}, sheet))
    assert [scores(course)[student] for student in ("akim", "jnunez")] == [None, None]


def test_an_extension_that_cannot_be_read_is_never_dropped_in_silence(course, hand_in, capsys):
    sheet = worksheet("solo-en").replace("Tuesday, 29 December 2026", "01/02/2027")
    enter(course, *hand_in(download("solo-en"), sheet))
    assert "cannot be read; set it in c.Deadlines (1): akim2" in capsys.readouterr().err
    assert marks_of(configured(course, DAILY, DUE))["akim2"].status == "needs-review"
    granted = 'c.Deadlines.extensions = {"hw": {"akim2": "2027-01-02 06:00"}}'
    assert marks_of(configured(course, DAILY, DUE, granted))["akim2"].status == "graded"


def test_an_extension_that_only_the_template_knows_holds_the_mark_back(
    course, hand_in, returned, capsys
):
    sheet = worksheet("solo-en")
    earlier = sheet.replace("Extension granted until: Tuesday, 29 December 2026, 6:00 AM", "late")
    enter(course, *hand_in(download("solo-en"), earlier))
    returned(sheet, DAILY, ZONE)
    assert "Collect again (1): akim2" in capsys.readouterr().err


def test_an_old_worksheet_does_not_take_back_an_extension(course, hand_in, tmp_path):
    sheet = worksheet("solo-en")
    enter(course, *hand_in(download("solo-en"), sheet), essay=4)
    old = sheet.replace("Extension granted until: Tuesday, 29 December 2026, 6:00 AM", "late")
    (path := tmp_path / "old.csv").write_text(old.replace("12:22 PM", "12:10 PM", 1), "utf-8")
    os.utime(path, (0, 0))
    collect(course, "hw", roster=path)
    assert scores(configured(course, DAILY, ZONE))["akim2"] == 10
    hand_in(download("solo-en"), old)  # saved just now, so the extension has been revoked
    assert scores(configured(course, DAILY, ZONE))["akim2"] == 8


def test_the_members_of_a_group_with_a_draft_are_not_called_missing(hand_in, capsys):
    sheet = worksheet("team-en")
    draft = 'Draft (not submitted)","Team A'
    hand_in(download("team-en"), re.sub('Submitted[^"]*","Team A', draft, sheet))
    assert "has not been handed in (2): akim (Alex Kim), jnunez" in capsys.readouterr().err


def test_an_export_names_who_pays_for_lateness_and_who_is_excused(
    course, hand_in, returned, capsys
):
    enter(course, *hand_in(download("solo-en"), sheet := worksheet("solo-en")), essay=4)
    (course.root / "adjustments.csv").write_text(
        "student,assignment,points\nzoe,hw,excused\nbli,hw,excused\nakim2,hw,20"
    )
    returned(sheet)
    said = capsys.readouterr().err
    assert "late penalty" not in said
    assert "Excuse them in the LMS too (1): bli" in said
    assert "akim2 (Alex Kim) makes their mark 30 of 10" in said
    returned(sheet, DAILY, ZONE)
    said = capsys.readouterr().err
    assert "Moodle's file cannot show whether it takes one too" in said
    assert "before you upload (4): akim (Alex Kim), bli" in said
    assert "Excused, so no mark (1): zoe" in said
    assert "Handed in nothing, so no mark (1): ines" in said


def test_a_comment_typed_in_moodle_stays_and_ours_is_replaced(course, hand_in, returned):
    enter(course, *hand_in(download("solo-en"), worksheet("solo-en")))
    comment(course, "akim", "Second thoughts.")
    stripped = "Is a<b? Comments on your work:essay: First."
    stripped += "In all: 5.5 of 10. That makes 27.5 of 50.except that"
    rows, _ = returned(worksheet("solo-en").replace(",-,\n", f",-,{stripped}\n", 2))
    ours = "<p>Comments on your work: <br>essay: Second thoughts. <br>In all: 6 of 10. {}</p>"
    assert [row[-1] for row in rows[:2]] == [
        f"Is a&lt;b? {new}except that" for new in (ours.format("That makes 30 of 50."), "")
    ]
