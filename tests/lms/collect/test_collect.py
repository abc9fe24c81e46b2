"""Every kind of download ends as one folder for each student."""

import shutil

import pytest

from perclib.errors import CourseError
from perclib.lms.collect.command import collect
from tests.lms.tools import (
    CANVAS,
    MOODLE,
    files_in,
    kept,
    marks_of,
    notebook,
    submitted,
    unpacked,
    zipped,
)

A, B, C = map(notebook, "ABC")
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


def test_the_wrong_weeks_worksheet_is_undone_too(course, hand_in):
    name = "Alex Kim_{}01_assignsubmission_file/lesson.ipynb".format
    hand_in({name(9): A}, MOODLE.replace(" 50", " 90").replace("5 March", "12 March"))
    shutil.rmtree(course.root / "collected" / "hw")
    assert hand_in({name(5): B}, MOODLE)["akim"]["lesson.ipynb"] == B
    assert marks_of(course).keys() == {"akim", "akim2", "jnunez"}
