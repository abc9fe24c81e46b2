"""Old courses' exercises are written into them. test_format_1.py grades such a course."""

import os
import shutil
import zipfile
from itertools import count
from pathlib import Path

import nbformat
import pytest

from perckit.checking.expectations.key import loads
from perclib.course.folder import CONFIG_FILE, Course, files_in
from perclib.course.source_notebooks import read_source_notebooks
from perclib.errors import CourseError
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cells import exercise_cells
from perclib.exercises.migration.steps import BACKUP, migrate
from perclib.grading.partial_credit import PartialCredit
from tests import tiny

OLD_CONFIG = "from perclib.config import configure\nc = get_config()\nconfigure(c)"


@pytest.fixture
def format_1(tmp_path):
    with zipfile.ZipFile(
        tiny.REPOSITORY / "tests/exercises/migration/format_1_course.zip"
    ) as archive:
        archive.extractall(tmp_path / "course")
    return Course(tmp_path / "course")


def old_course(root, loose=None, **changes):
    tiny.write_course(root, **changes)
    (root / CONFIG_FILE).write_text(OLD_CONFIG)
    if loose:
        (root / tiny.DEFINITION_FILE).rename(root / "exercises" / loose)
        (root / tiny.DEFINITION_FILE).parent.rmdir()
    return Course(root)


def contents(course):
    return files_in(course.root, [".perclib"])


def test_borrowed_overridden_and_loose_exercises_are_written_in_once(format_1):
    before = contents(format_1)
    assert "exercises" in migrate(format_1)
    catalogue = Catalogue.of(format_1.root, "week-1")
    assert set(catalogue) == {"weighted_sum", "predict", "distance"}
    assert catalogue["predict"].hints == ["A hint of our own."]
    keys = loads(format_1.path("release", "week-1", "checks.json").read_bytes())
    assert {key.name for key in keys} == set(catalogue)

    after = contents(format_1)
    changed = {name: old for name, old in before.items() if after[name] != old}
    assert files_in(format_1.private / BACKUP) == changed
    assert migrate(Course(format_1.root)) == ""
    assert contents(format_1) == after


def test_a_migration_that_is_stopped_anywhere_is_finished_by_the_next(format_1, monkeypatch):
    monkeypatch.setattr("perclib.exercises.migration.steps.dumps", lambda _: '{"format": 2}')
    whole = Course(shutil.copytree(format_1.root, format_1.root.with_name("whole")))
    migrate(whole)
    for allowed in count():
        course = Course(shutil.copytree(format_1.root, format_1.root.with_name(str(allowed))))
        left = iter(range(4 * allowed))

        def stopping(path, target, left=left):
            if next(left, None) is None:
                raise KeyboardInterrupt
            os.replace(path, target)  # noqa: PTH105
            return target

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", stopping)
            patch.setattr(Path, "rename", stopping)
            try:
                migrate(course)
                break
            except KeyboardInterrupt:
                pass
        migrate(Course(course.root))
        assert contents(course) == contents(whole), allowed
    assert allowed > 3


def test_a_read_only_course_is_served_from_a_copy(format_1, monkeypatch):
    before = files_in(format_1.root)
    monkeypatch.setattr(os, "access", lambda *_: False)
    migrate(format_1)
    assert Catalogue.of(format_1.root, "week-1")["predict"].hints == ["A hint of our own."]
    assert not PartialCredit.of(format_1.config).enabled
    assert files_in(format_1.root) == before


@pytest.mark.parametrize(
    ("released", "setting", "rule"),
    [
        (True, "", PartialCredit(enabled=False)),
        (True, "\nc.PartialCredit.enabled = True", PartialCredit(True, 0.5, one_edit_only=True)),
        (False, "", PartialCredit()),
    ],
)
def test_a_course_in_use_keeps_its_rule_for_partial_credit(tmp_path, released, setting, rule):
    course = old_course(tmp_path)
    (tmp_path / CONFIG_FILE).write_text(OLD_CONFIG + setting)
    if released:
        (tmp_path / "release").mkdir()
    migrate(course)
    course.path("release").mkdir(exist_ok=True)
    migrate(later := Course(tmp_path))
    assert [PartialCredit.of(each.config) for each in (course, later)] == [rule] * 2


@pytest.mark.parametrize("file", ["distance.py", f"{tiny.ASSIGNMENT}.py", "my.own.py"])
def test_a_loose_file_serves_whatever_it_is_called(tmp_path, file):
    migrate(old_course(tmp_path, loose=file))
    assert list(Catalogue.of(tmp_path, tiny.ASSIGNMENT)) == ["distance"]


def test_a_loose_file_still_overrides_a_folder(tmp_path):
    course = old_course(tmp_path)
    own = tiny.DEFINITION.replace("hints=[", "reference='from math import dist',\nhints=['Own.', ")
    (tmp_path / "exercises" / "mine.py").write_text(own)
    migrate(course)
    assert Catalogue.of(tmp_path, tiny.ASSIGNMENT)["distance"].hints[0] == "Own."


@pytest.mark.parametrize(
    ("definition", "graded"), [(tiny.DEFINITION, 0), (tiny.SHORT_DEFINITION, 1)], ids=["1", "2"]
)
def test_a_test_that_was_ordinary_stays_so(tmp_path, definition, graded):
    course = old_course(tmp_path, loose="distance.py", definition=definition, test=tiny.CHECK)
    migrate(course)
    (source,) = read_source_notebooks(course, tiny.ASSIGNMENT)
    assert len(exercise_cells(source.solved, Catalogue.of(tmp_path, tiny.ASSIGNMENT))) == graded
    assert source.released.cells[2].source == tiny.CHECK


def test_a_lesson_gets_its_own_folder_and_its_keys(tmp_path):
    lesson = "01-perceptron"
    course = old_course(tmp_path)
    notebook = nbformat.read(tiny.REPOSITORY / "source" / lesson / "perceptron.ipynb", 4)
    course.path("source", lesson).mkdir()
    nbformat.write(notebook, course.path("source", lesson, "perceptron.ipynb"))
    migrate(course)
    keys = loads(course.path("source", lesson, "checks.json").read_bytes())
    assert [key.name for key in keys] == list(Catalogue.of(tmp_path, lesson))


def test_an_ungraded_notebook_that_was_released_stays_in_the_assignment(tmp_path):
    course = old_course(tmp_path)
    course.path("release", tiny.ASSIGNMENT).mkdir(parents=True)
    for step, name in (("source", "intro"), ("release", "intro"), ("source", "answers")):
        path = course.path(step, tiny.ASSIGNMENT, f"{name}.ipynb")
        nbformat.write(nbformat.v4.new_notebook(), path)
    migrate(course)
    assert [path.stem for path in course.notebooks(tiny.ASSIGNMENT)] == ["distance", "intro"]


def test_a_course_of_a_later_release_is_refused(tmp_path):
    (tmp_path / CONFIG_FILE).write_text("c.Course.format = 99")
    with pytest.raises(CourseError, match="Upgrade perclib"):
        migrate(Course(tmp_path))


def test_a_new_assignment_without_exercises_bears_one_whose_exercises_have_no_cases(tmp_path):
    course = tiny.write_course(tmp_path)
    source = course.path("source", tiny.ASSIGNMENT)
    shutil.copytree(source, source.with_name("draft"))
    quiz = "from perclib.exercises import Exercise\nPICK = Exercise(name='pick', quiz=True)"
    (tmp_path / tiny.DEFINITION_FILE).with_name("quiz.py").write_text(quiz)
    migrate(course)
    assert list(Catalogue.of(tmp_path, "draft")) == ["distance"]
