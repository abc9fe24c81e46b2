"""Courses with no perceptron in them. pack/test_bundle.py has the k-means example."""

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
