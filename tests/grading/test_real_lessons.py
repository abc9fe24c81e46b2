"""The five lessons through the real grader, with right, blank and partly wrong work."""

import shutil

import pytest

from perclib.course.folder import Course
from perclib.gradebook.opening import class_marks
from perclib.grading.grade import grade
from tests.grading.classroom import Work, empty_gradebook, gradebook_rows, total
from tests.tiny import REPOSITORY, borrow_keys

# Each lesson's first exercise, an edit to its model answer, and the mistake that this makes.
SLIPS = {
    "01-perceptron": ("weighted_sum", "X @ w + b", "X @ w", "bias-left-out"),
    "02-pytorch": ("gradient_by_hand", "-np.exp", "np.exp", "sign-lost"),
    "03-minibatch": ("LinearModel.score", "X @ self.w", "X * self.w", "elementwise-product"),
    "04-convergence": ("radius", "with_ones(X)", "X", "ones-left-out"),
    "05-beyond-the-line": ("predict_multiclass", "axis=1", "axis=0", "wrong-axis"),
}


@pytest.fixture(scope="module", params=Course(REPOSITORY).assignments())
def graded(request, tmp_path_factory):
    lesson, course = request.param, Course(tmp_path_factory.mktemp("course"))
    shutil.copy(REPOSITORY / "nbgrader_config.py", course.root)
    shutil.copytree(REPOSITORY / "source" / lesson, course.path("source", lesson))
    shutil.copytree(REPOSITORY / "exercises", course.root / "exercises")
    empty_gradebook(course)
    borrow_keys(course)
    (path,) = course.notebooks(lesson)
    source, release = course.read(path), course.read(REPOSITORY / "release" / lesson / path.name)
    right = {cell.id: cell.source for cell in source.cells if cell.id.startswith("answer-")}
    _, old, new, _ = SLIPS[lesson]
    first = next(iter(right))
    slip = right | {first: right[first].replace(old, new)}
    for student, answers in {"right": right, "blank": {}, "slip": slip}.items():
        course.path("submitted", student, lesson).mkdir(parents=True)
        course.path("submitted", student, lesson, path.name).write_bytes(
            bytes(Work(release, answers))
        )
    grade(course, lesson, jobs=2)
    rows = gradebook_rows(course, lesson)
    points = {c.id: c.metadata.nbgrader.points for c in source.cells if c.id.startswith("test-")}
    return (
        lesson,
        points,
        {each.student: (total(rows[each.student]), each) for each in class_marks(course, lesson)},
    )


def test_right_work_earns_every_automatic_mark_and_needs_no_repair(graded):
    _, points, students = graded
    mark, found = students["right"]
    assert (mark, found.status, found.notes) == (sum(points.values()), "graded", [])
    assert [test.verdict.status for test in found.run.results] == ["right"] * len(points)


def test_the_blank_release_earns_nothing(graded):
    _, points, students = graded
    mark, found = students["blank"]
    assert (mark, found.status, found.notes) == (0, "graded", [])
    assert [test.verdict.status for test in found.run.results] == ["not-attempted"] * len(points)


def test_a_wrong_first_exercise_costs_only_itself_and_is_named(graded):
    lesson, points, students = graded
    name, _, _, mistake = SLIPS[lesson]
    mark, found = students["slip"]
    (failed,) = (test for test in found.run.results if test.verdict.status != "right")
    assert (failed.name, failed.verdict.mistake) == (name, mistake)
    assert failed.max_score / 4 < failed.score < failed.max_score
    assert mark == pytest.approx(sum(points.values()) - points[failed.cell] + failed.score)
    assert found.status == "graded"
