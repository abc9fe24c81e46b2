"""The names in Canvas's download, and the zip for Re-Upload Submissions."""

import io

import nbformat
import pytest

from perclib.lms.collect.layout import TWO_VERSIONS
from perclib.lms.export.command import export
from tests.lms.tools import CANVAS, enter, kept, marks_of, notebook, unzipped, zipped

A, B, C = map(notebook, "ABC")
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


@pytest.mark.parametrize(("second", "reviews"), [(A, []), (B, [TWO_VERSIONS])])
def test_different_notebooks_of_one_name_wait_for_a_review(course, hand_in, second, reviews):
    hand_in({"kim_11_99_lesson.ipynb": A, "kim_11_100_lesson-1.ipynb": second})
    assert [reason.text for reason in marks_of(course)["11"].reviews] == reviews


def test_a_text_entry_is_not_missing(course, hand_in, capsys):
    hand_in({"kimalex_11_1_lesson.ipynb": A, "kimalex_LATE_12_text.html": "sorry"}, CANVAS)
    assert "No notebook in the latest attempt (1): 12" in capsys.readouterr().err
    statuses = {student: marks.status for student, marks in marks_of(course).items()}
    assert statuses == {"11": "needs-review", "12": "needs-review", "13": "missing"}


def test_canvass_zip_holds_what_opens_under_the_students_own_file_name(course, hand_in, tmp_path):
    work = {
        "team_1_15_904_l.ipynb": notebook(1),
        "lee_16_905_w.zip": zipped({"l.ipynb": notebook(2)}),
    }
    hand_in(work | {"roy_17_text.html": "Sorry"})
    enter(course, "15", essay=1)
    enter(course, "16", "17", essay=2)
    export(course, "hw", output=tmp_path / "marks.csv", feedback=tmp_path / "pages.zip")
    files = unzipped(tmp_path / "pages.zip")
    assert files.keys() == {"feedback_15_904_feedback.ipynb", "feedback_16_905_feedback.zip"}
    opened = nbformat.reads(files["feedback_15_904_feedback.ipynb"].decode(), 4)
    assert "<strong>7</strong>" in opened.cells[0].outputs[0].data["text/html"]
    inner = unzipped(io.BytesIO(files["feedback_16_905_feedback.zip"]))
    assert b"<strong>8</strong>" in inner["lesson.html"]


def test_anonymous_ids_that_differ_in_case_get_their_own_pages(course, hand_in, tmp_path):
    hand_in({"anon_aB3xY_900_l.ipynb": notebook(1), "anon_Ab3xY_901_l.ipynb": notebook(2)})
    enter(course, "anon-aB3xY-2", essay=1)
    enter(course, "anon-Ab3xY", essay=2)
    export(course, "hw", feedback=tmp_path / "pages.zip")
    files = unzipped(tmp_path / "pages.zip")
    assert b"<strong>7</strong>" in files["anon_aB3xY_900_feedback.ipynb"]
    assert b"<strong>8</strong>" in files["anon_Ab3xY_901_feedback.ipynb"]


def test_canvas_shows_a_groups_file_to_all_so_it_is_no_members_page(course, hand_in, tmp_path):
    hand_in({"team_1_13_904_l.ipynb": notebook(1)}, CANVAS)
    enter(course, "13", essay=4)
    (course.root / "adjustments.csv").write_text("student,assignment,points\njnunez,hw,-3\n")
    export(course, "hw", feedback=tmp_path / "pages.zip")
    (page,) = (page.decode() for page in unzipped(tmp_path / "pages.zip").values())
    assert "<strong>10</strong>" in page and "Núñez" not in page
