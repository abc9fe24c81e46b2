"""Simulated classes that releases 93a7e55 and 9551b6d collected, graded and marked.

Each student's id says what happened to them. marks.json is what that release then exported.
"""

import json
import sqlite3
import zipfile
from pathlib import Path

import pytest

from perclib.course.folder import Course
from perclib.gradebook.migration import to_facts
from perclib.gradebook.opening import class_marks
from perclib.grading.grade import grade
from perclib.report.history import history
from tests.grading.classroom import ASSIGNMENT, gradebook_rows, marks_of
from tests.tiny import snapshot


def unpacked(number, folder):
    with zipfile.ZipFile(Path(__file__).with_name(f"format_{number}.zip")) as archive:
        archive.extractall(folder)
    return Course(folder)


@pytest.fixture(params=[1, 2])
def course(request, tmp_path):
    return unpacked(request.param, tmp_path)


def then(course):
    return {
        each["student"]: (each["status"], each["score"])
        for each in json.loads((course.root / "marks.json").read_bytes())
    }


def now(course):
    return {each.student: (each.status, each.score) for each in class_marks(course, ASSIGNMENT)}


def why(marks):
    return next(mark for mark in marks.cells if mark.cell == "question-why")


def test_opening_keeps_every_mark_comment_and_review_and_a_backup(course):
    before, rows = (course.root / "gradebook.db").read_bytes(), gradebook_rows(course)
    assert now(course) == then(course)
    assert {s: {c: v[:2] for c, v in row.items()} for s, row in gradebook_rows(course).items()} == {
        s: {c: v[:2] for c, v in row.items()} for s, row in rows.items()
    }
    everyone = {each.student: each for each in class_marks(course, ASSIGNMENT)}
    for student in ("plain", "late", "rewritten", "unreadable", "pdf", "pending"):
        assert why(everyone[student]).comment == f"Well put, {student}."
    assert everyone["overruled"].cells[0].comment == "Nearly."
    assert [each.kind for each in everyone["rewritten"].reviews] == ["lapsed"]
    assert [each.kind for each in everyone["pending"].held_back] == ["new-work"]
    assert {s for s, each in everyone.items() if each.may_go_out()} >= {"plain", "late", "improved"}
    assert not any(everyone[s].may_go_out() for s in ("guessed", "unreadable", "unmarked"))

    backup = course.private / "backups" / "before-format-3" / "gradebook.db"
    (original := course.root / "original.db").write_bytes(before)
    assert [*sqlite3.connect(original).execute("SELECT * FROM grade")] == [
        *sqlite3.connect(backup).execute("SELECT * FROM grade")
    ]
    opened = snapshot(course.root)
    assert now(course) == then(course)
    assert snapshot(course.root) == opened


def test_the_next_grade_runs_the_work_again_and_keeps_what_people_entered(course, capsys):
    grade(course, ASSIGNMENT, jobs=1)
    assert "up to date" not in capsys.readouterr().out
    assert now(course) == then(course) | {"pending": ("graded", 16.5)}


def test_a_mark_that_was_set_aside_comes_back_on_the_same_work_only(tmp_path):
    course = unpacked(2, tmp_path)
    source = course.path("source", ASSIGNMENT, "shapes.ipynb")
    notebook = json.loads(source.read_bytes())
    handed_in = course.path("submitted", "plain", ASSIGNMENT, "shapes.ipynb")
    notebook["cells"].append(json.loads(handed_in.read_bytes())["cells"][-1])
    now(course)
    source.write_text(json.dumps(notebook))
    plain, rewritten = (marks_of(course, each).cells[-1] for each in ("plain", "rewritten"))
    assert (plain.cell, plain.score, plain.comment) == ("task", 1.5, "A fine cube.")
    assert (rewritten.score, rewritten.lapsed.typed) == (None, 1)


def test_format_2_keeps_its_rubric_marks_questions_and_history(tmp_path, capsys):
    course = unpacked(2, tmp_path)
    marked = why(marks_of(course, "rubric"))
    assert [item.criterion for item in marked.applied] == ["No reason."]
    assert (marked.hand.by, marked.comment) == ("Marker A", "See the notes.")
    assert [each.text for each in marks_of(course, "asked").reviews] == ["Is this enough?"]
    assert "2 versions" in marks_of(course, "cleared").cleared[0].reason.text
    for student in ("rubric", "improved"):
        history(course, ASSIGNMENT, student)
    said = " ".join(capsys.readouterr().out.split())
    assert "Question 1 to 2 marked by Marker A" in said
    assert "area 0 to 1 new work" in said


def test_a_test_that_was_mended_before_the_upgrade_holds_the_marks_back(course):
    source = course.path("source", ASSIGNMENT, "shapes.ipynb")
    source.write_text(source.read_text().replace("== 7.07", "== 7.1"))
    assert not marks_of(course, "plain").may_go_out(so_far=True)


def test_an_upgrade_that_fails_half_way_is_done_whole_by_the_next_command(course, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(to_facts.Gradebook, "write_tables", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            now(course)
    assert now(course) == then(course)


def test_a_read_only_archive_gives_its_marks_and_stays_as_it_was(course):
    paths, before = [course.root, *course.root.rglob("*")], snapshot(course.root)
    for path in paths:
        path.chmod(0o555)
    try:
        assert now(course) == then(course)
    finally:
        for path in paths:
            path.chmod(0o755)
    assert snapshot(course.root) == before
