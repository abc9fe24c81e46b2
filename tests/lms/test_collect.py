"""Every kind of download ends as one folder for each student."""

import shutil

import pytest

from perclib.errors import CourseError
from perclib.lms.collect.command import collect
from tests.lms.tools import (
    CANVAS,
    MOODLE,
    files_in,
    marks_of,
    notebook,
    submitted,
    unpacked,
    zipped,
)

A, B, C = map(notebook, "ABC")
WHEN = "attempt_2027-03-05-16-59-00"
DOWNLOADS = {
    "canvas": (
        {
            "kimalex_11_900_lesson-1.ipynb": A,
            "kimalex_11_901_helper-1.py": "h",
            "李雷_LATE_12_902_my_2_3_work.ipynb": B,
        },
        ("11", "12"),
    ),
    "anonymous canvas": (
        {
            "anon_aB3xY_900_lesson.ipynb": A,
            "anon_aB3xY_901_helper.py": "h",
            "LATE_anon_Ab3xY_902_lesson.ipynb": B,
        },
        ("anon-aB3xY-2", "anon-Ab3xY"),
    ),
    "moodle": (
        {
            "Alex Kim_501_assignsubmission_file_/lesson (1).ipynb": A,
            "Alex Kim_501_assignsubmission_file_/helper.py": "h",
            "Alex Kim_502_assignsubmission_file/Lesson.ipynb.json": B,
        },
        ("alex-kim-501", "alex-kim-502"),
    ),
    "flat moodle": (
        {
            "अनिल शर्मा_501_assignsubmission_file_lesson.ipynb": A,
            "अनिल शर्मा_501_assignsubmission_file_helper.py": "h",
            ". O'Neil [*]_502_assignsubmission_file_lesson.ipynb": B,
        },
        ("अनिल-शर्मा-501", "o-neil-502"),
    ),
    "folders": (
        {"007/lesson.ipynb": A, "007/helper.py": "h", "7/hw/lesson.ipynb": B},
        ("007", "7"),
    ),
    "notebooks": (
        {"amy_lesson.ipynb": A, "amy_helper.py": "h", "Bo Li (1).ipynb": B},
        ("amy", "Bo-Li"),
    ),
    "zips": (
        {
            "amy.zip": zipped({"work/lesson.ipynb": A, "work/helper.py": "h"}),
            "feedback.zip": zipped({"inner.zip": zipped({"lesson.ipynb": B})}),
        },
        ("amy", "feedback-2"),
    ),
}
PACKINGS = {
    "zipped": lambda files: files,
    "in a folder": lambda files: {f"week 1/all/{name}": data for name, data in files.items()},
    "zipped twice": lambda files: {"submissions.zip": zipped(files)},
    "on a mac": lambda files: {
        ".DS_Store": "",
        **files,
        **{f"__MACOSX/._{name}": "" for name in files},
    },
}


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("kind", DOWNLOADS)
def test_a_download_is_recognised_without_a_flag(hand_in, kind, packing):
    files, (first, second) = DOWNLOADS[kind]
    assert hand_in(PACKINGS[packing](files)) == {
        first: {"lesson.ipynb": A, "helper.py": "h"},
        second: {"lesson.ipynb": B},
    }


@pytest.mark.parametrize("kind", DOWNLOADS)
def test_collecting_again_changes_nothing_even_unpacked(course, hand_in, tmp_path, kind):
    def state():
        paths = (path for path in course.root.rglob("*") if ".perclib" not in path.parts)
        return {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in paths if p.is_file()}

    files = DOWNLOADS[kind][0]
    hand_in(files, CANVAS)
    before = state()
    hand_in(files, CANVAS)
    collect(course, "hw", unpacked(tmp_path / "unpacked", files))
    assert state() == before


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


def kept(course, student):
    folder = course.root / "collected" / "hw" / "attempts" / student
    return {path.read_text() for path in folder.rglob("*.ipynb")}


def test_the_latest_canvas_attempt_wins_in_whatever_order_they_come(course, hand_in, capsys):
    files = {
        "kim_11_99_lesson.ipynb": A,
        "kim_11_100_data.csv": "old",
        "kim_11_101_helper.py": "h",
        "kim_LATE_11_1000_lesson-1.ipynb": B,
        "kim_LATE_11_1001_data-1.csv": "new",
    }
    latest = {"11": {"lesson.ipynb": B, "data.csv": "new", "helper.py": "h"}}
    assert hand_in(files) == latest
    assert hand_in({"kim_11_50_lesson.ipynb": C}) == latest
    assert "only older work" in capsys.readouterr().err
    assert kept(course, "11") == {A, B, C}
    assert "The latest of 3 attempts counts." in marks_of(course)["11"].notes


@pytest.mark.parametrize("roster", [CANVAS, None])
def test_the_wrong_weeks_download_is_undone_by_deleting_what_was_collected(course, hand_in, roster):
    hand_in({"kimalex_11_900_next.ipynb": A}, roster)
    shutil.rmtree(course.root / "collected" / "hw")
    assert hand_in({"kimalex_11_1_lesson.ipynb": B}, roster) == {"11": {"lesson.ipynb": B}}
    assert kept(course, "11") == {A, B}


def test_work_mended_by_hand_stays_until_a_new_attempt_and_is_then_kept(course, hand_in):
    hand_in({"kim_11_1_lesson.ipynb": A})
    course.path("submitted", "11", "hw", "lesson.ipynb").write_text(C)
    assert hand_in({"kim_11_1_lesson.ipynb": A}) == {"11": {"lesson.ipynb": C}}
    assert hand_in({"kim_11_2_lesson.ipynb": B}) == {"11": {"lesson.ipynb": B}}
    assert kept(course, "11") == {A, B, C}


def test_a_run_that_is_cut_short_is_finished_by_the_next(course, hand_in, monkeypatch):
    files = DOWNLOADS["moodle"][0]
    move = shutil.move

    def interrupted(folder, place):
        if "submitted" in place.parts and submitted(course):
            raise KeyboardInterrupt
        move(folder, place)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("shutil.move", interrupted)
        hand_in(files)
    assert submitted(course) == {"alex-kim-501": {"lesson.ipynb": A, "helper.py": "h"}}
    assert hand_in(files).keys() == {"alex-kim-501", "alex-kim-502"}
    assert kept(course, "alex-kim-501") == {A}


def test_every_file_is_placed_or_listed_with_the_reason(course, hand_in):
    data = zipped({"table.csv": "1"})
    own = {
        "p/lesson.ipynb": A,
        "p/old/lesson.ipynb": B,
        "p/data/x.csv": "x",
        "p/Data": "clashes with the folder",
        "p/._lesson.ipynb": C,
        "p/timestamp.txt": "2000-01-01 00:00:00 UTC",
        "p/submission_secret.txt": "x",
        f"p/{'n' * 300}.py": "",
    }
    files = {"kim_11_1_p.zip": zipped(own), "kim_11_2_data.zip": data, "notes.txt": "?"}
    (course.root.parent / "d.zip").write_bytes(zipped(files))
    collect(course, "hw", course.root.parent / "d.zip")

    placed = files_in(course.path("submitted", "11", "hw"))
    assert placed.keys() == {
        *("lesson.ipynb", "lesson (2).ipynb", "data/x.csv", "Data (2)", "data.zip")
    }
    assert (placed["lesson.ipynb"], placed["data.zip"]) == (A.encode(), data)
    lines = (course.root / "collected/hw/files.txt").read_text().splitlines()
    fates = dict(zip(lines[::2], lines[1::2], strict=True))
    assert fates.keys() == {"notes.txt", "kim_11_2_data.zip", *(f"kim_11_1_p.zip/{n}" for n in own)}
    assert "whose it is" in fates["notes.txt"]
    assert "the grader keeps" in fates["kim_11_1_p.zip/p/timestamp.txt"]
    assert sum("placed as 11/hw/" in fate for fate in fates.values()) == len(placed)


def test_an_archive_that_is_no_zip_is_placed_and_named(course, hand_in):
    assert hand_in({"kim_11_1_work.rar": "Rar!"}) == {"11": {"work.rar": "Rar!"}}
    assert "work.rar was not unpacked: only a .zip is." in marks_of(course)["11"].for_student


def test_one_notebook_is_a_download_too(course, hand_in, tmp_path):
    hand_in({"kimalex_12_1_lesson.ipynb": A}, CANVAS)
    collect(course, "hw", unpacked(tmp_path, {"akim2.ipynb": B}) / "akim2.ipynb")
    assert submitted(course) == {"12": {"lesson.ipynb": B}}


def test_a_text_entry_is_not_missing(course, hand_in, capsys):
    hand_in({"kimalex_11_1_lesson.ipynb": A, "kimalex_LATE_12_text.html": "sorry"}, CANVAS)
    assert "No notebook in the latest attempt (1): 12" in capsys.readouterr().err
    statuses = {student: marks.status for student, marks in marks_of(course).items()}
    assert statuses == {"11": "needs-review", "12": "needs-review", "13": "missing"}


@pytest.mark.parametrize(
    ("files", "students"),
    [
        ({"amy_2027_3_x.ipynb": A, "bob_2027_3_x.ipynb": B}, {"amy_2027_3_x", "bob_2027_3_x"}),
        ({"amy/try_1_2_x.ipynb": A, "bob/try_1_2_x.ipynb": B}, {"amy", "bob"}),
        ({"Alex Kim.ipynb": A, "Alex Kim (1).ipynb": B}, {"Alex-Kim", "Alex-Kim-1"}),
        ({"amy.ipynb": A, "AMY.ipynb": B}, {"AMY", "amy-2"}),
        ({"amy/lesson.ipynb": A}, {"amy"}),
        ({"class/amy.ipynb": A, "class/bob.ipynb": B, "class/lesson.ipynb": C}, {"amy", "bob"}),
        ({"class/amy.ipynb": A, "README.txt": ""}, {"amy"}),
        ({"lesson-1001.ipynb": A, "lesson-1002.ipynb": B}, {"1001", "1002"}),
    ],
)
def test_plain_names_never_merge_students(hand_in, files, students):
    assert hand_in(files).keys() == students


def test_nbgraders_own_layout_keeps_its_time(hand_in):
    stamp = "2027-03-05 16:59:00.123456 UTC"
    files = {"amy/hw/lesson.ipynb": A, "amy/hw/timestamp.txt": stamp, "amy/hw2/lesson.ipynb": B}
    assert hand_in(files | {"bob/hw2/lesson.ipynb": C}) == {
        "amy": {"lesson.ipynb": A, "timestamp.txt": stamp}
    }


def test_names_that_a_mac_wrote_without_the_utf8_flag_are_read(course, tmp_path):
    archive = zipped({"XXXXXX.ipynb": A}).replace(b"XXXXXX", "李雷".encode())
    (tmp_path / "d.zip").write_bytes(archive)
    collect(course, "hw", tmp_path / "d.zip")
    assert submitted(course).keys() == {"李雷"}


@pytest.mark.parametrize("files", [{}, {"lesson.ipynb": A}, {"slides.pdf": ""}])
def test_a_download_with_nobodys_work_is_an_error(hand_in, files):
    with pytest.raises(CourseError, match="no work that can be placed"):
        hand_in(files)


def test_the_course_is_no_download(course):
    with pytest.raises(CourseError, match="course's own work"):
        collect(course, "hw", course.root)


USERS = 'Student,ID,SIS Login ID\n"Lee, Amy",1,alee\n"Roy, Di",15,droy\n'


@pytest.mark.parametrize(
    ("name", "beside", "roster", "owner"),
    [
        ("team_1_15_904_x.ipynb", None, None, "15"),
        ("team_1_15_904_x.ipynb", None, USERS, "15"),
        ("team_1_LATE_15_904_x.ipynb", None, None, "15"),
        ("owls_2_15_904_x.ipynb", None, USERS, "15"),
        ("owls_1_15_904_x.ipynb", "foxbo_16_905_x.ipynb", USERS, "15"),
        ("leeamy_1_15_904_x.ipynb", None, USERS, "1"),
        ("leeamy_1_904_2027_x.ipynb", "foxbo_16_905_x.ipynb", None, "1"),
        ("leeamy_4711_904_2027_x.ipynb", None, None, "4711"),
        ("owls_1_15_904_x.ipynb", "foxbo_16_70000_x.ipynb", USERS, None),
    ],
)
def test_a_number_that_ends_a_groups_name_is_no_user(hand_in, capsys, name, beside, roster, owner):
    placed = hand_in({name: A} | ({beside: B} if beside else {}), roster)
    owners = [student for student, files in placed.items() if A in files.values()]
    assert owners == ([owner] if owner else [])
    assert ("user 1's or user 15's" in capsys.readouterr().err) == (not owner)


def test_blackboard_is_read_in_dutch_and_a_groups_work_goes_to_its_members(course, hand_in):
    files = {
        f"Week 1_{who}_poging_2027-03-05-16-59-00_l.ipynb": notebook(who) for who in ("Red", "cy")
    }
    placed = hand_in(files, "username,team\namy,Red\nbo,Red\ncy,\n", groups="team")
    assert placed.keys() == {"Red", "cy"}
    assert [marks.work for marks in marks_of(course).values()] == ["Red", "Red", "cy"]


def test_the_wrong_weeks_worksheet_is_undone_too(course, hand_in):
    name = "Alex Kim_{}01_assignsubmission_file/lesson.ipynb".format
    hand_in({name(9): A}, MOODLE.replace(" 50", " 90").replace("5 March", "12 March"))
    shutil.rmtree(course.root / "collected" / "hw")
    assert hand_in({name(5): B}, MOODLE)["akim"]["lesson.ipynb"] == B
    assert marks_of(course).keys() == {"akim", "akim2", "jnunez"}
