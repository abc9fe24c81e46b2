"""A review stays until a person clears it, and every change of a mark is accounted for."""

import shutil
import subprocess

import pytest
from nbformat.v4 import new_markdown_cell

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.opening import class_marks
from perclib.grading.grade import grade
from perclib.report.history import history
from tests.grading.classroom import (
    ASSIGNMENT,
    FULL,
    WRONG_AREA,
    Work,
    cell,
    entered_by_hand,
    hand_in,
    lesson,
    mark_by_hand,
    marking,
    marks_of,
    write_course,
    write_lesson,
)
from tests.tiny import run, snapshot


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("course"))
    hand_in(course, "ada", Work.of(course))
    hand_in(course, "bob", Work.of(course).write("answer-area", WRONG_AREA))
    grade(course, ASSIGNMENT)
    mark_by_hand(course, "ada", 3)
    class_marks(course, ASSIGNMENT)
    return course


@pytest.fixture
def course(graded, tmp_path):
    return Course(shutil.copytree(graded.root, tmp_path / "course"))


def edited(name, change):
    cells = lesson()
    change(next(each for each in cells if each.id == name))
    return cells


def loosen(course):
    """The test of `area` becomes a plain assert, so `volume` no longer gets a second chance."""
    write_lesson(course, edited("test-area", lambda c: c.update(source="assert area(3) == 9")))


def resolve(course, student):
    """As the formgrader's Resolve button does."""
    with course.gradebook() as gradebook:
        for row in gradebook.find_submission_notebook("shapes", ASSIGNMENT, student).grades:
            row.needs_manual_grade = False
        gradebook.db.commit()


def test_a_mark_by_hand_above_lowered_points_stays_and_needs_review(course):
    write_lesson(course, edited("question-why", lambda c: c.metadata.nbgrader.update(points=1)))
    grade(course, ASSIGNMENT)
    ada = marks_of(course, "ada")
    assert (ada.status, entered_by_hand(course, "ada")[0]) == ("needs-review", 3)
    assert "Question was marked 3 of 3 by hand, and is now out of 1." in ada.notes


@pytest.mark.parametrize("by_nbgrader", [False, True])
def test_a_review_outlasts_regrades_until_it_is_resolved_and_then_stays_cleared(
    course, by_nbgrader
):
    hand_in(course, "ada", Work.of(course).write("question-why", "It doubles."))
    if by_nbgrader:
        result = run(
            "nbgrader", "autograde", ASSIGNMENT, "--force", "--student=ada", cwd=course.root
        )
        assert result.returncode == 0, result.stderr
    else:
        grade(course, ASSIGNMENT)
    for status in ("needs-review", "graded"):
        write_lesson(course, [*lesson(), cell("erratum", status, new_markdown_cell)])
        grade(course, ASSIGNMENT)
        assert marks_of(course, "ada").status == status
        resolve(course, "ada")
    ada = marks_of(course, "ada").cells[3]
    assert (ada.score, ada.lapsed.typed, ada.lapsed.comment) == (None, 3, "Well put.")


def test_a_changed_assignment_blames_no_student(course):
    cells = edited("test-area", lambda c: c.metadata.nbgrader.update(points=5))
    cells[6].source = "assert volume(1) == 1\n" + cells[6].source
    write_lesson(course, [*cells, marking("new", "pass", 1, "assert area(1) == 1")])
    grade(course, ASSIGNMENT)
    assert marks_of(course, "ada").for_student == [
        "Taken from the assignment as it now stands: test-new."
    ]


def test_a_regrade_says_whose_marks_changed_and_a_dry_run_changes_nothing(course, capsys):
    loosen(course)
    before = snapshot(course.root)
    for dry_run in (True, False):
        capsys.readouterr()
        grade(course, ASSIGNMENT, dry_run=dry_run)
        said = " ".join(capsys.readouterr().out.split())
        assert f"bob {FULL - 1} to {FULL - 3} volume 2 to 0 a changed test, of test-area" in said
        assert "ada" not in said.split()
        assert (snapshot(course.root) == before) == dry_run
    history(course, ASSIGNMENT, "BOB")
    said = " ".join(capsys.readouterr().out.split())
    assert f"{FULL - 1} first graded" in said
    assert "volume 2 to 0 a changed test" in said


def test_a_setting_keeps_a_regrade_from_lowering_unchanged_work_only(course, capsys):
    with (course.root / "nbgrader_config.py").open("a") as settings:
        settings.write("\nc.Regrade.never_lower = True")
    loosen(course := Course(course.root))
    hand_in(course, "ada", Work.of(course).write("answer-diagonal", "diagonal = None"))
    grade(course, ASSIGNMENT)
    assert [marks_of(course, each).auto_score for each in ("ada", "bob")] == [FULL - 8, FULL - 1]
    assert "diagonal 8 to 0 new work" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize("content", [None, b"", b"SQLite format 3\0" + b"x" * 9000])
def test_a_lost_gradebook_stops_grading_and_its_copy_restores_it(course, content):
    file = course.root / "gradebook.db"
    file.unlink() if content is None else file.write_bytes(content)
    with pytest.raises(CourseError, match=r"gradebook\.db") as refusal:
        grade(course, ASSIGNMENT)
    (command,) = [line for line in str(refusal.value).splitlines() if line.startswith("  cp ")]
    subprocess.run(command, shell=True, check=True)
    grade(course, ASSIGNMENT)
    assert entered_by_hand(course, "ada") == (3, "Well put.")


@pytest.mark.parametrize("name", ["why not?", "term%202"])
def test_a_course_keeps_its_gradebook_whatever_its_path(graded, tmp_path, name):
    course = Course(shutil.copytree(graded.root, tmp_path / name))
    grade(course, ASSIGNMENT)
    assert marks_of(course, "ada").score == FULL + 3
    assert [path.name for path in tmp_path.iterdir()] == [name]
