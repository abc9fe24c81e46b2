"""What an ordinary nbgrader course may hold builds and is graded, in a folder of any name."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from perclib.authoring.build.command import build
from perclib.grading.grade import grade
from tests.grading.classroom import (
    ASSIGNMENT,
    Work,
    answer,
    cell,
    gradebook_rows,
    hand_in,
    marking,
    marks_of,
    total,
    write_course,
    write_lesson,
)

LOAD = "def load():\n    return open('data/sides.csv').read()"
INTERACT = """from ipywidgets import interact

@interact(n=(1, 5))
def repeat(n=2):
    print("side" * n)"""
# `build` proves these in nbclient's kernel, as nbgrader would run them.
HISTORY = """assert "bash" in In[-2] and _i.startswith("%%bash")
assert "Out[2]" in In[-3] and "len(In)" in In[-1] and len(In) == 7"""
ANSWERS = {"answer-load": LOAD, "answer-shell": "%%bash\necho 3 > three.txt"}
PEEKS = "import glob\nprint(sorted(glob.glob('**', recursive=True, include_hidden=True)))"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("course") / "Teaching [2027]")
    write_lesson(
        course,
        [
            new_code_cell(INTERACT, id="slider"),
            cell("six", "2 * 3", locked=True),
            answer("load", LOAD, 1),
            marking("load", "assert _ == Out[2] == 6", 1, "assert load() == '1,2'"),
            answer("shell", ANSWERS["answer-shell"], 1),
            marking("history", HISTORY, 2, "assert open('three.txt').read() == '3\\n'"),
        ],
    )
    source = course.path("source", ASSIGNMENT)
    for name in ("data/sides.csv", ".ipynb_checkpoints/old.txt"):
        (source / name).parent.mkdir()
        (source / name).write_text("1,2")
    (source / "release.txt").write_text("data")
    (course.root / "exercises" / ASSIGNMENT / "shapes.py").unlink()
    build(course)

    def loading(path):
        return Work.of(course, ANSWERS | {"answer-load": LOAD.replace("'data/sides.csv'", path)})

    for student, work in {
        "right": Work.of(course, ANSWERS).add(PEEKS, "end"),
        "helper-below": loading("path()").add("def path(): return 'data/sides.csv'", "end"),
        "windows": loading(r"r'C:\Users\ada\Desktop\sides.csv'"),
        "capitals": loading("'Data/Sides.CSV'"),
        "joined": loading("'data' + '/sides.csv'"),
        "pieced": loading("'/Users/ada/' + 'sides.csv'"),
    }.items():
        hand_in(course, student, work)
    grade(course, ASSIGNMENT, jobs=2)
    return course


@pytest.mark.parametrize(
    ("student", "marks", "notes"),
    [
        ("right", 3, []),
        ("helper-below", 3, ["Copied path above the cell for load, which needs it."]),
        (
            "windows",
            3,
            [r"Used data/sides.csv where the notebook names C:\Users\ada\Desktop\sides.csv."],
        ),
        ("capitals", 3, ["Used data/sides.csv where the notebook names Data/Sides.CSV."]),
        ("joined", 3, []),
        ("pieced", 2, ["The notebook looks for data/sides.csv where the grader does not have it."]),
    ],
)
def test_right_work_earns_its_marks_or_is_reviewed(course, student, marks, notes):
    found = marks_of(course, student)
    assert (total(gradebook_rows(course)[student]), found.notes) == (marks, notes)
    assert found.status == ("graded" if marks == 3 else "needs-review")


def test_no_model_answer_lies_beside_a_students_notebook(course):
    notebook = nbformat.read(course.path("autograded", "right", ASSIGNMENT, "shapes.ipynb"), 4)
    assert notebook.cells[-1].outputs[0].text == "['data', 'data/sides.csv', 'three.txt']\n"
