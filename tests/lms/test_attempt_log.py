"""Which work counts, and what goes out, when downloads and worksheets come more than once."""

import csv
import errno
import json
import os
import shutil
from datetime import datetime

import pytest

from perclib.gradebook.book import Gradebook
from perclib.lms.collect.command import collect
from perclib.lms.export.command import export
from tests.lms.tools import (
    DAILY,
    ZONE,
    configured,
    enter,
    files_in,
    marks_of,
    notebook,
    submitted,
    unpacked,
    zipped,
)

A, B, C = map(notebook, "ABC")
AMY = "Amy Lee_501_assignsubmission_file/lesson.ipynb"
BO = {"Bo Li_502_assignsubmission_file/lesson.ipynb": C}
DUE = 'c.Deadlines.due = {"hw": "2027-03-05 17:00"}'
SUBMITTED = "Submitted for grading"


def sheet(day=5, status=SUBMITTED, clock="12:00"):
    """Amy's row says this, and Bo has handed in on 1 March."""
    when = f"{day} March 2027 {clock}" if day else "-"
    return (
        "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission)\n"
        f"Participant 501,Amy Lee,amy@example.org,{status},,10.00,{when}\n"
        f"Participant 502,Bo Li,bo@example.org,{SUBMITTED},,10.00,1 March 2027 12:00\n"
    )


@pytest.fixture
def sent(course, tmp_path):
    """The marks in a filled worksheet."""

    def run(text, *settings, so_far=False):
        template, output = unpacked(tmp_path, {"in.csv": text}) / "in.csv", tmp_path / "out.csv"
        export(configured(course, *settings), "hw", "moodle", output, template, so_far=so_far)
        return [row["Grade"] for row in csv.DictReader(output.read_text().splitlines())]

    return run


@pytest.fixture
def marked(course, hand_in):
    enter(course, *hand_in({AMY: A} | BO, sheet()), essay=4)


@pytest.mark.parametrize("name", [AMY, "amy.ipynb"])
@pytest.mark.parametrize("with_times", [True, False])
def test_a_then_b_then_a_again_is_a(course, hand_in, name, with_times):
    for day, work in ((5, A), (6, B), (7, A)):
        placed = hand_in({name: work}, sheet(day) if with_times else None)
    ((student, files),) = placed.items()
    assert files["lesson.ipynb"] == A
    if with_times and name == AMY:
        assert marks_of(course)[student].lateness.handed_in == datetime(2027, 3, 7, 12)


@pytest.mark.parametrize("with_times", [True, False])
def test_an_old_download_does_not_undo_a_newer_one(course, tmp_path, with_times):
    for day, work in ((5, A), (6, B)):
        unpacked(tmp_path, {f"{day}.zip": zipped({AMY: work}), f"{day}.csv": sheet(day)})
        os.utime(tmp_path / f"{day}.zip", (0, datetime.now().timestamp() + day))  # 6 is the later
    for day in (5, 6, 5):
        roster = tmp_path / f"{day}.csv" if with_times else None
        collect(course, "hw", tmp_path / f"{day}.zip", roster)
    assert [files["lesson.ipynb"] for files in submitted(course).values()] == [B]


@pytest.mark.usefixtures("marked")
def test_a_newer_hand_in_holds_the_old_mark_back_until_it_is_collected(
    course, hand_in, sent, tmp_path, capsys
):
    assert sent(sheet()) == ["10.00", "10.00"]
    assert sent(sheet(6), so_far=True) == ["", "10.00"]
    said = capsys.readouterr().err
    assert "collect again (1): amy" in said and "no longer holds (1): amy" in said

    collect(course, "hw", tmp_path / "download.zip", tmp_path / "in.csv")  # the old download
    assert sent(sheet(6), so_far=True) == ["", "10.00"]
    assert hand_in({AMY: B} | BO, sheet(6))["amy"]["lesson.ipynb"] == B
    assert [reason.kind for reason in marks_of(course)["amy"].held_back] == ["new-work"]


def test_work_handed_in_between_the_download_and_the_worksheet_is_waited_for(
    course, hand_in, tmp_path
):
    after = sheet().replace("5 March 2027", "5 March 2020")
    unpacked(tmp_path, {"early.zip": zipped({AMY: A}), "later.csv": after})
    os.utime(tmp_path / "early.zip", (0, datetime(2020, 3, 4).timestamp()))
    collect(course, "hw", tmp_path / "early.zip", tmp_path / "later.csv")
    assert marks_of(course)["amy"].held_back[0].kind == "not-collected"
    assert hand_in({AMY: B}, after)["amy"] == {
        "lesson.ipynb": B,
        "timestamp.txt": "2020-03-05 12:00:00",
    }


@pytest.mark.usefixtures("marked")
def test_the_same_files_handed_in_again_have_their_own_time(hand_in, sent):
    hand_in({AMY: A} | BO, sheet(7))
    assert sent(sheet(7), DAILY, ZONE, DUE) == ["8.00", "10.00"]


@pytest.mark.usefixtures("marked")
def test_withdrawn_work_has_no_mark_until_it_is_handed_in_again(course, hand_in, sent, capsys):
    withdrawn = sheet(None, "No submission")
    assert sent(withdrawn, so_far=True) == ["", "10.00"]
    assert "withdrawn in the LMS, so no mark (1): amy" in capsys.readouterr().err
    assert hand_in(BO, withdrawn).keys() == {"bo"}
    assert (marks_of(course)["amy"].status, marks_of(course)["amy"].score) == ("missing", None)
    hand_in({AMY: A} | BO, sheet(6))
    assert sent(sheet(6)) == ["10.00", "10.00"]


def test_a_worksheet_from_before_the_hand_in_withdraws_nothing(course, hand_in, tmp_path):
    unpacked(tmp_path, {"old.csv": sheet(None, "No submission")})
    hand_in({AMY: A} | BO, sheet())
    collect(course, "hw", roster=tmp_path / "old.csv")
    assert submitted(course).keys() == {"amy", "bo"}


def test_a_draft_is_not_handed_in(course, hand_in, sent):
    draft = sheet(status="Draft (not submitted)")
    enter(course, *hand_in({AMY: A} | BO), essay=4)
    assert sent(draft, so_far=True) == ["", "10.00"]
    assert len(hand_in({AMY: A} | BO, draft)) == 1
    assert len(hand_in({AMY: A} | BO, sheet(6))) == 2
    assert sent(sheet(6)) == ["10.00", "10.00"]


def test_the_instructor_can_accept_a_draft_by_collecting_its_file(hand_in):
    hand_in({AMY: A} | BO, sheet(status="Draft (not submitted)"))
    assert hand_in({"amy.ipynb": A})["amy"] == {"lesson.ipynb": A}


def test_a_file_with_no_time_keeps_the_earlier_lateness(course, hand_in, sent):
    hand_in({AMY: A} | BO, sheet(7))
    enter(course, *hand_in({"amy.ipynb": B}), essay=4)
    assert hand_in({AMY: A} | BO, sheet(7))["amy"]["lesson.ipynb"] == B
    assert sent(sheet(7), DAILY, ZONE, DUE) == ["8.00", "10.00"]
    unpacked(course.path("submitted", "amy", "hw"), {"timestamp.txt": "2027-03-05 12:00"})
    assert sent(sheet(7), DAILY, ZONE, DUE) == ["10.00", "10.00"]


@pytest.mark.parametrize(
    ("status", "mark"),
    [("1 day 6 hours late", "8.00"), ("2 mins 5 secs late", "9.00"), ("2 Tage zu spät", "7.00")],
)
def test_a_due_date_that_only_moodle_has_counts(course, hand_in, sent, status, mark):
    late = sheet(status=f"{SUBMITTED} - {status}")
    enter(course, *hand_in({AMY: A} | BO), essay=4)
    assert sent(late, DAILY, ZONE) == ["", "10.00"]
    hand_in({AMY: A} | BO, late)
    assert sent(late, DAILY, ZONE) == [mark, "10.00"]


def test_no_penalty_rests_on_a_guessed_zone(course, hand_in, sent, capsys):
    late = sheet(status=f"{SUBMITTED} - 1 hour 2 mins late")
    enter(course, *hand_in({AMY: A} | BO, late), essay=4)
    assert sent(late, DAILY) == ["", "10.00"]
    assert "Set c.Deadlines.timezone" in capsys.readouterr().err


@pytest.mark.parametrize("due", [[], ['c.Deadlines.due = {"hw": "2027-03-27 12:00"}']])
def test_lateness_is_in_real_hours_across_the_change_to_summer_time(course, hand_in, due):
    course = configured(course, DAILY, ZONE, *due)
    late = sheet(28, f"{SUBMITTED} - 23 hours 30 mins late", "12:30")
    enter(course, *hand_in({AMY: A} | BO, late), essay=4)
    amy = marks_of(course)["amy"]
    assert (round(amy.lateness.seconds / 60), amy.score) == (23 * 60 + 30, 9)


def test_unfinished_marks_go_out_only_so_far_but_our_own_formats_list_all(
    course, hand_in, sent, capsys
):
    hand_in({AMY: A} | BO, sheet())
    enter(course, "amy")
    enter(course, "bo", essay=4)
    assert sent(sheet()) == ["", "10.00"]
    assert "Held back. A written answer waits for a marker (1): amy" in capsys.readouterr().err
    assert sent(sheet(), so_far=True) == ["6.00", "10.00"]
    export(course, "hw", "json", path := course.root / "marks.json")
    assert [(s["score"], len(s["held_back"])) for s in json.loads(path.read_text())] == [
        (6, 1),
        (10, 0),
    ]
    assert "/marks.json" in (course.root / ".gitignore").read_text().splitlines()


@pytest.mark.parametrize("failing", ["copyfile", "move", "add"])
def test_a_full_disk_or_a_kill_at_any_step_loses_nothing(course, hand_in, monkeypatch, failing):
    """The same course fails one call later each time, so each run also mends the one before."""
    hand_in({AMY: A}, sheet())
    course.path("submitted", "amy", "hw", "lesson.ipynb").write_text("mended")
    owner = Gradebook if failing == "add" else shutil
    real, room, files = getattr(owner, failing), [], {AMY: B} | BO

    def limited(*arguments, **options):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()
        return real(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(owner, failing, limited)
        for calls in range(10):
            room[:] = range(calls)
            try:
                placed = hand_in(files, sheet(6))
                break
            except OSError:
                assert {A.encode(), b"mended"} <= {*files_in(course.root).values()}
    assert calls > 0
    assert {student: own["lesson.ipynb"] for student, own in placed.items()} == {"amy": B, "bo": C}
    times = [marks.lateness.handed_in.day for marks in marks_of(course).values()]
    assert times == [6, 1]
