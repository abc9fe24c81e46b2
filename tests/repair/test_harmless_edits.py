"""No sequence of harmless edits changes a mark."""

import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perclib.grading.assignment import Assignment
from perclib.grading.grade import grade
from perclib.repair.choose_notebooks import recognise
from tests.grading.classroom import (
    ANSWERS,
    ASSIGNMENT,
    FULL,
    WRONG_AREA,
    Work,
    gradebook_rows,
    hand_in,
    total,
    write_course,
)

NAMES = ["shapes.ipynb", "shapes (1).ipynb", "shapes-2.ipynb", "Untitled.ipynb", "a/b.ipynb.txt"]
SCRATCH = ["1 / 0", "SIDES = None", "print(area(4))", "def unfinished(", "x = [\n    1]", "%pwd"]
# Each student's answers, and the mark that they earn.
STUDENTS = [
    (ANSWERS, FULL),
    ({}, 0),
    ({"answer-area": WRONG_AREA, "answer-diagonal": ANSWERS["answer-diagonal"]}, 8),
    ({"answer-area": "def area(side):\n    return TIMES([side, side])"}, 1),
    ({"answer-area": "def area(side:", "answer-cube": "faces = 6\nedges = 12"}, 4),
]


def edited(released, answers, choose):
    """The files of a student whose notebook has been through up to a dozen edits."""
    work = Work(released, answers).add("TIMES = math.prod", "imports")
    precious = {"TIMES = math.prod", *answers.values()}
    for _ in range(choose.randint(1, 12)):
        name, other = (choose.choice(work.cells)["id"] for _ in range(2))
        holds_work = work[name]["source"] in precious
        lines = work[name]["source"].count("\n")
        match choose.choice(["move", "copy", "split", "delete", "scratch", "strip", "schema"]):
            case "move" if name != other:
                work.move(name, choose.choice([other, "start"]))
            case "copy":
                work.copy(name, other)
            case "split" if lines and not holds_work:
                work.split(name, choose.randint(1, lines))
            case "delete" if not holds_work:
                work.delete(name)
            case "scratch":
                work.add(choose.choice(SCRATCH), other)
            case "strip":
                work.set(name, metadata={})
            case "schema" if work[name]["metadata"].get("nbgrader"):
                work.flag(name, schema_version=choose.randint(0, 5))
    if choose.random() < 0.5:
        work.strip(ids=choose.random() < 0.7)
    beside = {"shapes.ipynb": bytes(Work(released, {}))} if choose.random() < 0.3 else {}
    return beside | {choose.choice(NAMES): bytes(work)}


def mark_in_process(notebook):
    """Run the cells in order and try each answer at its test, in a fraction of a kernel's time."""
    tests = {
        "test-area": ("area(7) == 49", 1),
        "test-volume": ("volume(5) == 125", 2),
        "test-cube": ("(faces, edges) == (6, 12)", 4),
        "test-diagonal": ("round(diagonal(5), 2) == 7.07", 8),
    }
    namespace, mark = {"print": repr}, 0
    for cell in notebook.cells:
        with suppress(Exception):
            if cell.id in tests:
                mark += tests[cell.id][1] * eval(tests[cell.id][0], namespace)
            elif cell.cell_type == "code":
                exec(cell.source, namespace)
    return mark


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    return Assignment(write_course(tmp_path_factory.mktemp("course")), ASSIGNMENT)


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.sampled_from(STUDENTS), st.integers(0, 2**32))
def test_the_restored_notebook_earns_the_same_mark(assignment, student, seed):
    answers, mark = student
    files = edited(assignment.notebooks[0].released, answers, random.Random(seed))
    found = recognise(files, assignment.templates, {})
    _, restored = found.notebooks["shapes"]
    assert mark_in_process(restored.notebook) == mark
    # A written answer that has lost both its labels and its place can only be pointed out.
    written = restored.answers.get("question-why")
    assert written == answers.get("question-why") or (
        written is None and "Question" in " ".join(restored.findings.review)
    )


def test_the_gradebook_gets_the_same_mark(assignment):
    choose = random.Random(4)
    expected = {}
    for number, (answers, mark) in enumerate(STUDENTS * 3):
        files = edited(assignment.notebooks[0].released, answers, choose)
        hand_in(assignment.course, f"s{number}", files)
        expected[f"s{number}"] = mark
    grade(assignment.course, ASSIGNMENT, jobs=2)
    assert {s: total(row) for s, row in gradebook_rows(assignment.course).items()} == expected
