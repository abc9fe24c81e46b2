"""Courses with no perceptron in them: those of examples/, and what `perclib new` starts."""

import re
import shutil

import nbformat
import pytest

from perclib.authoring.audit.command import audit
from perclib.authoring.build.command import build
from perclib.authoring.init import init
from perclib.authoring.new import new
from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.opening import class_marks
from perclib.grading.grade import grade
from tests.tiny import REPOSITORY


def hand_in(course, student, assignment, *edits):
    (path,) = course.path("solution", assignment).glob("*.ipynb")
    notebook = course.read(path)
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        for old, new_text in edits:
            cell.source = cell.source.replace(old, new_text)
    course.path("submitted", student, assignment).mkdir(parents=True)
    nbformat.write(notebook, course.path("submitted", student, assignment, path.name))


def test_k_means_is_built_audited_and_graded_beside_another_predict(tmp_path, capsys):
    course = Course(shutil.copytree(REPOSITORY / "examples/kmeans", tmp_path / "course"))
    build(course)
    audit(course)
    assert "3 exercises pass" in capsys.readouterr().out
    hand_in(course, "right", "kmeans")
    hand_in(course, "wrong", "kmeans", (".mean(axis=0)", ".sum(axis=0)"))
    grade(course, "kmeans")
    right, wrong = (
        {mark.name: mark for mark in student.marks if mark.verdict}
        for student in class_marks(course, "kmeans")
    )
    assert [mark.score == mark.max_score for mark in right.values()] == [True] * 3
    assert [name for name, mark in wrong.items() if mark.score < mark.max_score] == ["move_centres"]
    assert wrong["move_centres"].verdict.mistake == "sum"
    released = "".join(file.read_text() for file in course.path("release").glob("*/*"))
    assert not re.search("perceptron|argmin|Six centres", released, re.IGNORECASE)


def test_the_pendulum_has_every_kind_of_answer_and_each_slip_costs_once(tmp_path, capsys):
    course = Course(shutil.copytree(REPOSITORY / "examples/pendulum", tmp_path / "course"))
    build(course)
    audit(course)
    assert "8 exercises pass" in capsys.readouterr().out
    slips = [
        ('"] / timings["swings"]', '"] * timings["swings"]'),
        ('plt.xlabel("length (m)")', ""),
        ("sympy.diff(4", "sympy.diff(-4"),
        ('late_watch = "b"', 'late_watch = "a"'),
    ]
    hand_in(course, "wrong", "pendulum", *slips)
    module = course.path("submitted", "wrong", "pendulum", "physics.py")
    module.write_text("from math import pi\n\ndef gravity(slope):\n    return 4 * pi**2 * slope\n")
    grade(course, "pendulum")
    (student,) = class_marks(course, "pendulum")
    wrong = {m.name: m.verdict for m in student.marks if m.verdict and m.score < m.max_score}
    assert list(wrong) == ["period", "gravity", "fit_plot", "sensitivity", "late_watch"]
    assert ("`period`" in wrong["period"].message, wrong["period"].line) == (True, 2)
    assert "needs a label on the x-axis" in wrong["fit_plot"].message
    assert "its sign" in wrong["sensitivity"].message
    assert [m.score for m in student.marks if m.name == "late_watch"] == [0]


def test_a_new_assignment_in_an_empty_course_builds_and_passes_with_advice(tmp_path, capsys):
    course = init(tmp_path / "course", empty=True)
    new(course, "01-spread")
    build(course)
    audit(course)
    assert "Advice for spread: it needs correct answers in 3 styles" in capsys.readouterr().out
    assert course.assignments() == ["01-spread"]
    assert len((course.root / "exercises/01-spread/definitions.py").read_text().splitlines()) < 15


@pytest.mark.parametrize("name", ["../out", "a+b", "", "TAKEN"])
def test_a_name_that_cannot_serve_is_refused(tmp_path, name):
    new(course := init(tmp_path / "course", empty=True), "taken")
    with pytest.raises(CourseError):
        new(course, name)
    assert course.assignments() == ["taken"]
