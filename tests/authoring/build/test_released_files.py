"""A file goes to students because the released notebook needs it, or because it is listed."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from perclib.authoring.build.command import build
from perclib.course.folder import files_in, write_files
from perclib.gradebook.opening import class_marks
from perclib.grading.grade import grade
from tests import tiny
from tests.tiny import ASSIGNMENT

GIVEN = """
import os
from pathlib import Path
from helpers import load
TEST_FILE = Path("data") / "final.csv"
train = load("train")
Path("predictions.csv").write_text("")
if os.path.getsize("unseen.h5") == 0:
    raise ValueError
"""
TEST = """
assert distance(np.ones(1), np.ones(1), 0) == 1
### BEGIN HIDDEN TESTS
assert open(os.path.join("data", "test.csv")).read() == TEST_FILE.read_text() == load("extra")
### END HIDDEN TESTS
"""
PROSE = "Read notes.pdf and see ![](a%20plot.png). We mark on data/test.csv and data/final.csv."
NEEDED = ["a plot.png", "data/train.csv", "helpers.py", "notes.pdf", "slides/1.pdf", "unseen.h5"]
HELD_BACK = ["data/test.csv", "data/final.csv", "data/extra.csv", "predictions.csv", "todo.txt"]


def notebook_of(code):
    return nbformat.writes(new_notebook(cells=[new_code_cell(code)])).encode()


@pytest.fixture
def course(tmp_path):
    more = [new_markdown_cell(PROSE)]
    course = tiny.write_course(tmp_path / "Teaching", test=TEST, more=more)
    path = course.path("source", tiny.NOTEBOOK)
    notebook = course.read(path)
    notebook.cells[0].source += GIVEN
    nbformat.write(notebook, path)
    files = dict.fromkeys([*NEEDED, *HELD_BACK, ".ipynb_checkpoints/old.csv"], b"1")
    files["helpers.py"] = b"def load(split):\n    return open(f'data/{split}.csv').read()"
    files["answers.ipynb"] = notebook_of("distance = lambda x, w, b: 1")
    files["release.txt"] = "\ufeff.\\Slides\\\r\n\r\n".encode()
    write_files(path.parent, files)
    return course


def test_held_out_data_and_a_notebook_of_answers_stay_back_yet_grading_works(course, capsys):
    course = type(course)(course.root.rename(course.root.with_name("Teaching [2027] *?")))
    build(course)
    for step in ("release", "solution"):
        assert sorted(files_in(course.path(step, ASSIGNMENT))) == sorted(
            [*NEEDED, "distance.ipynb"]
        )
    assert "answers.ipynb, data/extra.csv" in capsys.readouterr().out
    work = course.path("solution", tiny.NOTEBOOK).read_bytes()
    write_files(course.path("submitted", "ada"), {tiny.NOTEBOOK: work})
    grade(course, ASSIGNMENT)
    assert [mark.score for mark in class_marks(course, ASSIGNMENT)[0].marks] == [2]


def test_nbgraders_own_command_releases_the_same(course):
    with course.path("source", ASSIGNMENT, "helpers.py").open("a") as module:
        module.write("\ndef mine():\n    ### BEGIN SOLUTION\n    return 42\n    ### END SOLUTION")
    assert tiny.run("nbgrader", "generate_assignment", ASSIGNMENT, cwd=course.root).returncode == 0
    assert "42" not in course.path("release", ASSIGNMENT, "helpers.py").read_text()
    assert sorted(files_in(course.path("release", ASSIGNMENT))) == sorted(
        [*NEEDED, "distance.ipynb"]
    )


@pytest.mark.parametrize(
    ("use", "listed", "counts"),
    [
        (new_code_cell("%run ./set-up.ipynb"), "", True),
        (new_markdown_cell("See [this](set-up.ipynb)."), "", True),
        (new_markdown_cell("Later we will post set-up.ipynb."), "", False),
        (new_markdown_cell(""), "set-*", True),
    ],
)
def test_an_ungraded_notebook_counts_only_if_it_is_used_or_listed(tmp_path, use, listed, counts):
    course = tiny.write_course(tmp_path, more=[use])
    files = {"set-up.ipynb": notebook_of("1"), "release.txt": listed.encode()}
    write_files(course.path("source", ASSIGNMENT), files)
    assert len(course.notebooks(ASSIGNMENT)) == 1 + counts
