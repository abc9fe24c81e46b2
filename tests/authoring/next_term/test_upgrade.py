"""Courses that were made by formats 1 and 2, edited, and upgraded to today's lessons."""

import json
import re

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell

from perclib.authoring.init import init
from perclib.authoring.next_term import upgrade as upgrading
from perclib.authoring.next_term.upgrade import CONFLICTS, EDITED_SINCE, upgrade
from perclib.cli import main
from perclib.course.folder import CONFIG_FILE, Course, files_in, write_files
from perclib.course.originals import installed_files, unzipped
from perclib.errors import CourseError
from perclib.exercises.migration.steps import migrate
from tests.tiny import REPOSITORY

LESSON = "source/01-perceptron/perceptron.ipynb"


def write_old_course(root, number):
    write_files(root, unzipped(REPOSITORY / "upgrades" / f"format-{number}.zip"))
    (root / CONFIG_FILE).write_text("c = get_config()")


def old_course(root, number):
    write_old_course(root, number)
    migrate(Course(root))
    return Course(root)


def contents(course):
    return files_in(course.root, [".perclib", "checks.json", "__pycache__"])


def edit(course, change):
    notebook = nbformat.read(course.root / LESSON, 4)
    change(notebook.cells)
    nbformat.write(notebook, course.root / LESSON)


def cells(content):
    return {cell["id"]: "".join(cell["source"]) for cell in json.loads(content)["cells"]}


@pytest.fixture
def course(tmp_path):
    return old_course(tmp_path, 1)


@pytest.mark.parametrize("number", [1, 2])
def test_an_old_course_gets_todays_lessons_once_and_can_go_back(tmp_path, number):
    course = old_course(tmp_path, number)
    before = contents(course)
    upgrade(course, dry_run=True)
    assert contents(course) == before
    upgrade(course)
    after = contents(course)
    assert {name: after.get(name) for name in installed_files()} == installed_files()
    upgrade(course)
    assert contents(course) == after
    upgrade(course, undo=True)
    assert contents(course) == before
    with pytest.raises(CourseError, match="no upgrade to undo"):
        upgrade(course, undo=True)


def test_edits_from_before_and_after_outlast_an_upgrade_and_its_undoing(course):
    edit(course, lambda cells: cells.insert(1, new_markdown_cell("Room 4.", id="room")))
    before = cells(contents(course)[LESSON])
    upgrade(course)
    assert cells(contents(course)[LESSON]) == cells(installed_files()[LESSON]) | {"room": "Room 4."}
    edit(course, lambda cells: cells.insert(0, new_markdown_cell("Noon.", id="time")))
    upgrade(course, undo=True)
    assert cells(contents(course)[LESSON]) == before | {"time": "Noon."}


def test_a_conflict_is_left_for_a_person_until_they_delete_its_file(course):
    edit(course, lambda cells: cells[0].update(source="# Our own title"))
    for _ in range(2):
        with pytest.raises(CourseError, match=CONFLICTS):
            upgrade(course)
    assert cells(contents(course)[LESSON])["title"] == "# Our own title"
    assert (course.root / CONFLICTS).read_text().count(f"=== {LESSON}, cell title") == 1
    (course.root / CONFLICTS).unlink()
    upgrade(course)


def test_an_undo_keeps_a_copy_of_an_edit_that_it_cannot_merge(course):
    before = contents(course)
    upgrade(course)
    edit(course, lambda cells: cells[0].update(source="# Our own title"))
    upgrade(course, undo=True)
    assert contents(course) == before
    assert "Our own title" in (course.private / EDITED_SINCE / LESSON).read_text()


def test_a_deleted_lesson_stays_deleted(course):
    (course.root / LESSON).parent.rename(course.root / "elsewhere")
    upgrade(course)
    assert "01-perceptron" not in course.assignments()


def test_a_lesson_that_is_handed_in_waits_if_its_points_have_changed(tmp_path, monkeypatch):
    course = init(tmp_path)
    newer = installed_files()
    newer[LESSON] = newer[LESSON].replace(b'"points": ', b'"points": 1')
    newer["exercises/shared/new.py"] = b""
    monkeypatch.setattr(upgrading, "installed_files", lambda: newer)
    (work := course.path("submitted", "simulated", "01-perceptron")).mkdir(parents=True)
    upgrade(course)
    assert contents(course)[LESSON] == installed_files()[LESSON]
    assert "exercises/shared/new.py" in contents(course)
    work.rmdir()
    upgrade(course)
    assert contents(course)[LESSON] == newer[LESSON]


def test_an_upgrade_that_was_cut_short_is_finished_and_can_be_undone(course, monkeypatch):
    before, write = contents(course), upgrading._write
    with monkeypatch.context() as patch:
        patch.setattr(upgrading, "_write", lambda c, files: write(c, dict([*files.items()][:7])))
        upgrade(course)
    upgrade(course)
    assert contents(course)[LESSON] == installed_files()[LESSON]
    upgrade(course, undo=True)
    assert contents(course) == before


def test_a_damaged_notebook_is_named_and_nothing_is_written(course):
    (course.root / LESSON).write_text('{"cells": [')
    before = contents(course)
    with pytest.raises(CourseError, match=f"{LESSON} cannot be read"):
        upgrade(course)
    assert contents(course) == before


@pytest.mark.parametrize("number", [1, 2])
def test_a_dry_run_does_not_even_migrate_and_yet_shows_the_real_changes(
    tmp_path, number, monkeypatch, capsys
):
    def files_listed():
        return re.findall(r"^(?:add|change|delete) +\S+$", capsys.readouterr().out, re.MULTILINE)

    write_old_course(tmp_path, number)
    before = files_in(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert main(["upgrade", "--dry-run"]) == 0
    shown = files_listed()
    assert files_in(tmp_path) == before
    assert main(["upgrade", "--yes"]) == 0
    assert files_listed() == shown != []
