"""docs/adapting.md, followed on the real lessons."""

import re

import nbformat
import pytest
from perckit.data import ToyData

from perclib.authoring.adapting.refresh import refresh
from perclib.authoring.build.command import build
from perclib.authoring.init import init
from perclib.errors import CourseError
from perclib.reference.online import train
from tests.tiny import REPOSITORY, code_blocks

PAGE = (REPOSITORY / "docs" / "adapting.md").read_text("utf-8")
LESSON = "01-perceptron"


@pytest.fixture
def course(tmp_path):
    return init(tmp_path / "my-course")


def edit(course, assignment=LESSON, points=(), drop=()):
    (path,) = course.notebooks(assignment)
    notebook = course.read(path)
    cells = {cell.id: cell for cell in notebook.cells}
    for name, value in dict(points).items():
        cells[name].metadata.nbgrader.points = value
    for name in drop:
        notebook.cells.remove(cells[name])
    nbformat.write(notebook, path)


def replace(file, old, new):
    text = file.read_text("utf-8")
    assert old in text
    file.write_text(text.replace(old, new), "utf-8")


def text_of(course, edition, assignment=LESSON):
    (path,) = course.path(edition, assignment).glob("*.ipynb")
    return "\n".join(cell.source for cell in course.read(path).cells)


def test_the_four_changes_take_one_edit_each(course):
    cell, points = re.search(r"the cell `(\S+)` to `(\d+)`", PAGE).groups()
    edit(course, points={cell: int(points)}, drop=re.findall(r"`(\w+-train_by_hand)`", PAGE))
    for change in code_blocks("docs/adapting.md", "diff"):
        file, old, new = change.splitlines()
        replace(course.root / file.removeprefix("--- "), old[1:], new[1:])
    build(course, LESSON)

    release, solution = text_of(course, "release"), text_of(course, "solution")
    assert "Exercise 3: `train` (7 marks)" in release
    assert "five exercises (14 marks)" in release
    assert not re.search("train_by_hand|<span|COMPUTED|<!--", release)
    assert "Tuesday's lecture" in course.path("release", LESSON, "checks.json").read_text("utf-8")
    X, _, y, _ = ToyData(seed=52).split()
    w, _ = train(X, y, [0.0, 0.0], 0.0, n_epochs=5)
    notes = (course.root / "docs" / "teaching" / f"{LESSON}.md").read_text("utf-8")
    for text in (release, solution, notes):
        assert f"{w[0]:.8f}".rstrip("0") in text
        assert "0.78555827" not in text
    assert ">`train` (7)<" in notes
    assert "between 0.238 and 0.362" not in solution


def test_what_depends_on_a_dropped_exercise_is_named(course):
    edit(course, drop=["task-evaluate", "answer-evaluate", "test-evaluate"])
    with pytest.raises(CourseError) as refusal:
        build(course, LESSON)
    assert re.search(r"^    (01-perceptron/.*)", PAGE, re.MULTILINE)[1] in str(refusal.value)
    assert "(ask-overlap): it speaks of the cell show-curves" in str(refusal.value)
    assert not course.path("release").exists()


def test_a_claim_that_new_data_makes_false_is_quoted(course):
    replace(course.root / "exercises/shared/term.py", "seed=12,", "seed=2027,")
    doubts = "\n".join(refresh(course, [LESSON]))
    assert 'now false: "This training set is not quite separable' in doubts


@pytest.mark.parametrize(
    ("assignment", "old", "new", "gone"),
    [
        ("03-minibatch", "CLOUDS_SEED = 123456", "CLOUDS_SEED = 2", "2.0429"),
        ("05-beyond-the-line", "DIGITS_SEED = 90051", "DIGITS_SEED = 1", "1, -11, 1, 2, 11"),
    ],
)
def test_the_other_seeds_reach_their_lessons(course, assignment, old, new, gone):
    assert gone in text_of(course, "source", assignment)
    replace(course.root / "exercises/shared/term.py", old, new)
    assert refresh(course, [assignment]) == []
    assert gone not in text_of(course, "source", assignment)


def test_a_questions_mark_scheme_is_scaled_with_its_points(course):
    edit(course, "02-pytorch", points={"question-differences": 4})
    refresh(course, ["02-pytorch"])
    text = text_of(course, "source", "02-pytorch")
    assert "Question 1 (4 marks)" in text
    assert "(-1) Misses the curvature" in text
