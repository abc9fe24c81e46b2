"""Restoring on the real lessons, and on kinds of assignment that the quick course lacks."""

import random
import re
from contextlib import suppress

import pytest
from nbformat.v4 import new_markdown_cell

from perclib.course.folder import Course
from perclib.exercises.cells import exercise_cells
from perclib.grading.assignment import Assignment
from perclib.repair.choose_notebooks import recognise
from tests.grading.classroom import (
    ASSIGNMENT,
    Work,
    answer,
    cell,
    marking,
    write_course,
    write_lesson,
)
from tests.tiny import REPOSITORY

LESSONS = Course(REPOSITORY).assignments()


@pytest.fixture(scope="module", params=LESSONS)
def lesson(request):
    return Assignment(Course(REPOSITORY), request.param)


def solved(lesson):
    (source,) = lesson.notebooks
    places = lesson.templates[0].answers
    return Work(
        source.released,
        {p.cell.id: source.solved.cells[p.index].source for p in places},
    )


def restored(assignment, work):
    found = recognise({"mine.ipynb": bytes(work)}, assignment.templates, assignment.others)
    ((_, result),) = found.notebooks.values()
    return result


def sources(result):
    return [each.source for each in result.notebook.cells]


def test_every_exercise_is_looked_for_by_what_it_defines(lesson):
    names = {place.grade_id: place.names for place in lesson.templates[0].answers}
    for cells in exercise_cells(lesson.sources[0], lesson.catalogue):
        assert set(cells.exercise.variables) <= set(names[cells.answer.id])


def test_sound_work_needs_no_repair(lesson):
    result = restored(lesson, solved(lesson))
    assert result.findings.notes == result.findings.review == []
    assert list(result.answers) == [place.grade_id for place in lesson.templates[0].answers]


def test_a_blank_without_metadata_or_ids_is_still_blank(lesson):
    result = restored(lesson, Work(lesson.notebooks[0].released, {}).strip(ids=True))
    assert (result.answers, result.findings.review) == ({}, [])


def test_work_without_metadata_or_ids_is_restored_exactly(lesson):
    result = restored(lesson, solved(lesson).strip(ids=True))
    assert sources(result) == sources(restored(lesson, solved(lesson)))
    assert result.findings.review == []


def test_shuffled_work_is_restored_exactly(lesson):
    work = solved(lesson)
    random.Random(1).shuffle(work.cells)
    assert sources(restored(lesson, work)) == sources(restored(lesson, solved(lesson)))


def test_each_other_lesson_is_refused_by_its_name(lesson):
    for other in set(LESSONS) - {lesson.name}:
        (path,) = lesson.course.notebooks(other)
        files = {f"{lesson.notebooks[0].id}.ipynb": path.read_bytes()}
        found = recognise(files, lesson.templates, lesson.others)
        assert not found.notebooks
        assert other in found.findings.review[0]


HEAD = "class Box:\n    def __init__(self):\n        self.side = 3\n"
AREA = "    def area(self):\n        return self.side**2\n"
VOLUME = "    def volume(self):\n        return self.side**3\n"
NO_VOLUME = "    def volume(self):\n        raise NotImplementedError()\n"
HELPED = "    def volume(self):\n        return self.cubed()\n" + VOLUME.replace("volume", "cubed")


@pytest.mark.parametrize("after", ["answer-box", "test-area", "end"])
@pytest.mark.parametrize(
    "more",
    [
        HEAD + AREA + VOLUME,
        HEAD + HELPED,
        f"class Box(Box):\n{VOLUME}",
        "def cubed(self):\n    return self.side**3\nBox.volume = cubed",
        "setattr(Box, 'volume', lambda self: self.side**3)",
    ],
)
def test_a_class_is_completed_from_wherever_its_methods_are(box, more, after):
    work = Work.of(box.course, {"answer-box": HEAD + AREA + NO_VOLUME}).add(more, after)
    assert passing(box, work) == ["test-area", "test-volume"]


@pytest.mark.parametrize(
    ("source", "passes"),
    [
        (HEAD + AREA.replace("**2", "**2)") + VOLUME, ["test-volume"]),
        (HEAD + AREA + NO_VOLUME, ["test-area"]),
        (HEAD + AREA + VOLUME.replace("**3", "*3"), ["test-area"]),
    ],
)
def test_a_broken_blank_or_wrong_method_costs_only_itself(box, source, passes):
    assert passing(box, Work.of(box.course, {"answer-box": source})) == passes


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    region = r"        ### BEGIN SOLUTION\n\g<0>\n        ### END SOLUTION"
    source = re.sub(r" +return .*", region, HEAD + AREA + VOLUME)
    tests = [
        marking(name, "pass", 1, f"assert Box().{name}() == {value}")
        for name, value in (("area", 9), ("volume", 27))
    ]
    cells = [cell("answer-box", source, solution=True), *tests]
    return plain_assignment(tmp_path_factory.mktemp("box"), cells)


def passing(assignment, work):
    namespace, passed = {}, []
    for each in restored(assignment, work).notebook.cells:
        with suppress(Exception):
            exec(each.source, namespace)
            passed.append(each.id)
    return [name for name in passed if name.startswith("test-")]


def plain_assignment(root, cells):
    write_lesson(course := write_course(root), cells)
    return Assignment(course, ASSIGNMENT)


def test_answers_that_define_the_same_name_are_kept_apart(tmp_path):
    first, second = (answer(name, "x = ...\nx = 0", 1) for name in ("first", "second"))
    tests = [marking(name, "pass", 1, "assert x == 0") for name in ("first", "second")]
    assignment = plain_assignment(tmp_path, [first, tests[0], second, tests[1]])
    answers = {"answer-first": "x = 1", "answer-second": "x = 2"}
    result = restored(assignment, Work.of(assignment.course, answers).strip(ids=True))
    assert (result.answers, result.findings.review) == (answers, [])


def test_a_written_answer_that_may_have_joined_another_is_pointed_out(lesson):
    first, second = [place.cell.id for place in lesson.templates[0].answers if place.is_graded][:2]
    work = solved(lesson).write(first, "One answer.").write(second, "Another answer.")
    (reason,) = restored(lesson, work.move(second, first).strip(ids=True)).findings.review
    assert "Found no answer to Question 2," in reason


def test_deleting_what_does_not_apply_is_an_answer(tmp_path):
    choice = "True\nFalse\n=== BEGIN SOLUTION ===\nTrue\n=== END SOLUTION ==="
    question = cell("pick", choice, new_markdown_cell, solution=True, grade=True, points=1)
    assignment = plain_assignment(tmp_path, [question])
    result = restored(assignment, Work.of(assignment.course, {"pick": "False"}))
    assert result.answers == {"pick": "False"}


def test_code_for_a_person_to_mark_may_be_in_a_new_cell(tmp_path):
    plot = cell("plot", "print('a plot')", solution=True, grade=True, points=1)
    assignment = plain_assignment(tmp_path, [plot])
    result = restored(assignment, Work.of(assignment.course, {}).add("print('mine')", "plot"))
    assert "plot" in result.answers
    assert result.findings.review == ["plot is untouched, but has 1 new cell(s) beside it."]


def test_a_blank_that_is_not_python_holds_no_answer(tmp_path):
    source = "n = 2\n### PROMPT x = ###\n### BEGIN SOLUTION\nx = n + 1\n### END SOLUTION"
    assignment = plain_assignment(
        tmp_path, [cell("gap", source, solution=True, points=1, grade=True)]
    )
    assert restored(assignment, Work.of(assignment.course, {})).findings.review == []


def test_a_picture_in_a_written_answer_reaches_the_marker(tmp_path):
    assignment = Assignment(write_course(tmp_path), ASSIGNMENT)
    pictures = {"a.png": {"image/png": "AAAA"}, "b.svg": {"image/svg+xml": "<svg/>"}}
    work = Work.of(assignment.course).set("question-why", attachments=pictures)
    (written,) = (c for c in restored(assignment, work).notebook.cells if c.id == "question-why")
    assert written.attachments == {"a.png": {"image/png": "AAAA"}}


@pytest.mark.parametrize("name", ["shapes.ipynb", "shapes.py"])
def test_a_file_that_breaks_the_repair_goes_to_review_and_stops_nobody(box, monkeypatch, name):
    monkeypatch.setattr("perclib.repair.rebuild_notebook.match", lambda _: 1 / 0)
    content = bytes(Work.of(box.course, {})) if name.endswith("ipynb") else HEAD.encode()
    found = recognise({name: content}, box.templates, {})
    assert found.findings.review[0].startswith(f"{name} could not be restored: ZeroDivisionError")
