"""A review stays until a person clears it, and every change of a mark is accounted for."""

import errno
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from nbformat.v4 import new_markdown_cell
from sqlalchemy import Engine, event

from perclib.cli import main
from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.opening import class_marks, read_term
from perclib.grading.grade import grade
from perclib.lms.collect.command import collect
from perclib.report.history import history
from tests.grading.classroom import (
    ASSIGNMENT,
    FULL,
    WRONG_AREA,
    Work,
    cell,
    empty_gradebook,
    entered_by_hand,
    hand_in,
    lesson,
    mark_by_hand,
    marking,
    marks_of,
    write_course,
    write_lesson,
)
from tests.tiny import nbgrader_gradebook, run, snapshot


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
    with nbgrader_gradebook(course) as gradebook:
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


def test_marks_that_a_groups_file_changes_are_listed(course, tmp_path, capsys):
    (roster := tmp_path / "roster.csv").write_text("id,team\nada,\nbob,Red\ncy,Red\n")
    collect(course, ASSIGNMENT, roster=roster, groups="team")
    (work := tmp_path / "Red.ipynb").write_bytes(bytes(Work.of(course)))
    collect(course, ASSIGNMENT, work)
    grade(course, ASSIGNMENT)
    said = " ".join(capsys.readouterr().out.split())
    assert f"bob {FULL - 1} to {FULL}" in said and f"cy {FULL - 1} to {FULL}" in said
    assert "Marks changed for 2 students: 2 up, 0 down." in said


def test_a_setting_keeps_a_regrade_from_lowering_unchanged_work_only(course, capsys):
    with (course.root / "nbgrader_config.py").open("a") as settings:
        settings.write("\nc.Regrade.never_lower = True")
    loosen(course := Course(course.root))
    hand_in(course, "ada", Work.of(course).write("answer-diagonal", "diagonal = None"))
    grade(course, ASSIGNMENT)
    assert [marks_of(course, each).auto_score for each in ("ada", "bob")] == [FULL - 8, FULL - 1]
    assert "diagonal 8 to 0 new work" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize("content", [None, b"", b"SQLite format 3\0" + b"x" * 9000, "no marks"])
def test_a_lost_gradebook_stops_grading_and_its_copy_restores_it(course, content):
    file = course.root / "gradebook.db"
    if content == "no marks":
        empty_gradebook(course)
    else:
        file.unlink() if content is None else file.write_bytes(content)
    with pytest.raises(CourseError, match=r"gradebook\.db") as refusal:
        grade(course, ASSIGNMENT)
    (command,) = [line for line in str(refusal.value).splitlines() if line.startswith("  cp ")]
    subprocess.run(command, shell=True, check=True)
    grade(course, ASSIGNMENT)
    assert entered_by_hand(course, "ada") == (3, "Well put.")


def test_a_dry_run_gives_up_on_a_gradebook_that_stays_locked(course, monkeypatch):
    monkeypatch.setattr("perclib.gradebook.backups.PATIENCE", 0)
    with closing(sqlite3.connect(course.root / "gradebook.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(CourseError, match="Close the program that is writing"):
            grade(course, ASSIGNMENT, dry_run=True)


@pytest.mark.parametrize("name", ["why not?", "term%202"])
def test_a_course_keeps_its_gradebook_whatever_its_path(graded, tmp_path, name):
    course = Course(shutil.copytree(graded.root, tmp_path / name))
    grade(course, ASSIGNMENT)
    assert marks_of(course, "ada").score == FULL + 3
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_mended_test_holds_every_mark_back_until_the_work_is_graded_again(course):
    loosen(course)
    assert not marks_of(course, "ada").may_go_out(so_far=True)
    write_lesson(course, lesson())
    assert marks_of(course, "ada").may_go_out()


def test_a_new_grader_changes_no_mark_by_itself_and_runs_the_work_again(
    course, monkeypatch, capsys
):
    before = class_marks(course, ASSIGNMENT)
    monkeypatch.setattr("perclib.grading.assignment.grader_release", lambda: "the next one")
    assert class_marks(course, ASSIGNMENT) == before
    grade(course, ASSIGNMENT)
    out = capsys.readouterr().out
    assert "No mark changed." in out
    assert "up to date" not in out


def test_a_restore_says_what_it_loses_and_lets_no_old_mark_out(course, capsys):
    older = (course.root / "gradebook.db").read_bytes()
    mark_by_hand(course, "bob", 1)
    hand_in(course, "ada", Work.of(course).write("answer-area", WRONG_AREA))
    grade(course, ASSIGNMENT)
    (course.root / "gradebook.db").write_bytes(older)
    capsys.readouterr()
    assert not marks_of(course, "ada").may_go_out(so_far=True)
    said = capsys.readouterr().err
    assert "marks or comments entered by hand, for bob" in said
    assert "automatic marks (grade again), for ada" in said
    assert any((course.private / "backups").glob("before-restore-*"))


def test_the_history_has_the_adjustment(course, capsys):
    (course.root / "adjustments.csv").write_text(f"student,assignment,points\nada,{ASSIGNMENT},-2")
    history(course, ASSIGNMENT, "ada")
    said = capsys.readouterr().out
    assert f"{FULL + 1} of {FULL + 3}" in said
    assert "Adjustment, from adjustments.csv: -2" in said


@contextmanager
def full_disk(monkeypatch, *, database):
    """No file can be written. With `database`, not even the gradebook can grow."""

    def no_room(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def cannot_grow(connection, _):
        if database and connection.execute("PRAGMA database_list").fetchone()[2]:
            connection.execute("PRAGMA max_page_count = 1")

    event.listen(Engine, "connect", cannot_grow)
    with monkeypatch.context() as full:
        full.setattr("perclib.gradebook.backups.copy_database", no_room)
        full.setattr(Path, "write_bytes", no_room)
        try:
            yield
        finally:
            event.remove(Engine, "connect", cannot_grow)


@pytest.mark.parametrize("database", [False, True])
def test_a_full_disk_stops_no_reading_and_loses_nothing(course, monkeypatch, capsys, database):
    hand_in(course, "ada", Work.of(course).add("A note to self.", "end", "markdown"))
    mark_by_hand(course, "bob", 1, "Long. " * 5000)
    monkeypatch.chdir(course.root)
    with full_disk(monkeypatch, database=database):
        assert marks_of(course, "bob").score == FULL
        assert read_term(course).results[ASSIGNMENT][1].score == FULL
        assert "could not be backed up" in capsys.readouterr().err
        assert main(["grade", ASSIGNMENT]) == 1
        assert ("Make room" if database else "No space left") in capsys.readouterr().err
    grade(course, ASSIGNMENT)
    assert [each.score for each in class_marks(course, ASSIGNMENT)] == [FULL + 3, FULL]
    assert all(each.may_go_out() for each in class_marks(course, ASSIGNMENT))
