"""Notebooks that use one another, and assignments that resemble one another."""

import json
import shutil

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from perclib.authoring.build.command import build
from perclib.grading.grade import grade
from tests.grading.classroom import (
    AREA,
    ASSIGNMENT,
    FULL,
    Work,
    answer,
    cell,
    gradebook_rows,
    hand_in,
    lesson,
    marking,
    marks_of,
    reviews_of,
    total,
    write_course,
    write_lesson,
)

HALF = "def half(x):\n    return x / 2"
QUARTER = "def quarter(x):\n    return half(half(x))"
SAVE = "from pathlib import Path\nPath('halved.txt').write_text(str(half(9)))"


def totals(course):
    return {student: total(row) for student, row in gradebook_rows(course).items()}


def test_a_notebook_can_run_the_one_beside_it_and_read_what_it_wrote(tmp_path):
    course = write_course(tmp_path)
    course.path("source", ASSIGNMENT, "shapes.ipynb").unlink()
    first = [answer("half", HALF, 1), marking("half", "assert half(2) == 1", 1, "secret = 8147")]
    write_lesson(course, [*first, cell("save", SAVE, locked=True)], "lib")
    second = [
        cell("load", "%run lib.ipynb", locked=True),
        answer("quarter", QUARTER, 1),
        marking("quarter", "assert quarter(8) == 2", 2, "assert quarter(4) == 1"),
    ]
    write_lesson(course, second, "main")
    read = marking("read", "assert open('halved.txt').read() == '4.5'", 4, "pass")
    write_lesson(course, [read], "part-2")
    build(course)
    peek = "print(open('lib.ipynb').read())"
    for student, half in {"right": HALF, "wrong": HALF.replace("/", "//")}.items():
        files = {
            "lib (1).ipynb": Work.of(course, {"answer-half": half}, 0),
            "main.ipynb": Work.of(course, {"answer-quarter": QUARTER}, 1).add(peek, "end"),
            "part-2.ipynb": Work.of(course, {}, 2),
        }
        hand_in(course, student, files)
    grade(course, ASSIGNMENT)
    assert totals(course) == {"right": 7, "wrong": 3}
    graded = course.path("autograded", "right", ASSIGNMENT, "main.ipynb").read_text()
    assert "return x / 2" in graded
    assert "8147" not in graded


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("course"))
    shutil.copytree(course.path("source", ASSIGNMENT), course.path("source", "shapes_resit"))
    renamed = lesson()
    renamed[0].source = "# Shapes, for the late group"
    write_lesson(course, renamed, assignment="shapes_late")
    helper = json.dumps(new_notebook(cells=[new_code_cell(AREA)])).encode()
    runs = Work.of(course).write("answer-area", "%run helper.ipynb")
    hand_in(course, "right", Work.of(course))
    hand_in(course, "helped", {"shapes.ipynb": runs, "helper.ipynb": helper})
    hand_in(course, "forgetful", runs)
    hand_in(course, "late", Work.of(course).write("title", renamed[0].source))
    grade(course, ASSIGNMENT)
    return course


@pytest.mark.parametrize("student", ["right", "helped"])
def test_an_identical_resit_and_a_helper_notebook_cost_nothing(course, student):
    assert (totals(course)[student], marks_of(course, student).status) == (FULL, "graded")


def test_a_helper_that_was_not_handed_in_is_named(course):
    assert "helper.ipynb is run, but was not handed in." in reviews_of(course, "forgetful")


def test_the_notebook_of_a_near_twin_is_marked_and_pointed_out(course):
    assert totals(course)["late"] == FULL
    assert "very similar shapes_late" in reviews_of(course, "late")[0]
