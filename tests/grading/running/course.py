"""A tiny course, and students' versions of it."""

import sys
from copy import deepcopy
from dataclasses import replace
from textwrap import dedent

import numpy as np
import pytest
from nbformat import v4

from perclib.exercises import Case, Exercise, Mistake
from perclib.exercises.catalogue import Catalogue
from perclib.grading.job import Job
from perclib.grading.partial_credit import PartialCredit
from perclib.sandbox.limits import Limits

SECRET = 73190
LIMITS = Limits(memory_mb=200, processes=6, file_mb=2, folder_mb=5)
# Only for tests that wait out a time limit: on a slow machine, honest work could pass these.
HASTY = replace(LIMITS, cell_seconds=0.8, case_seconds=0.5, stuck_again_seconds=0.1)

MODEL = {
    "double": "def double(x):\n    model_secret = 2\n    return model_secret * x",
    "quadruple": "def quadruple(x):\n    return double(double(x))",
    "by_hand": "by_hand = 0.375",
    "result": "result = quadruple(start)",
    "classes": dedent("""
        class Line:
            def __init__(self):
                self.slope = 3
            def score(self, x):
                return self.slope * x
            def sign(self, x):
                return 1 if self.score(x) >= 0 else -1
        class Steep(Line):
            def rise(self, x):
                return self.score(x) + 1
    """),
    "half": "def half(x):\n    return x / 2",
}


def calls(name, call, answer, **more):
    return Exercise(
        name=name,
        correct=[MODEL[answer]],
        cases=[Case("A number", call, x=x) for x in (1, -3)],
        hidden=[Case("Another", call, x=SECRET)],
        **more,
    )


CATALOGUE = Catalogue(
    [
        calls(
            "double",
            "double(x)",
            "double",
            mistakes=[Mistake("triples", "Too much.", {"= 2": "= 3"})],
            steps=[Case("The first step", "double(x)", x=np.array([0, 5]))],
        ),
        calls("quadruple", "quadruple(x)", "quadruple", needs=["double"]),
        Exercise(
            name="by_hand", correct=[MODEL["by_hand"]], cases=[Case("It", "by_hand")], decimals=3
        ),
        Exercise(name="result", correct=["result = 40"], cases=[Case("It", "result")]),
        calls("Line.score", "Line().score(x)", "classes"),
        calls("Line.sign", "Line().sign(x)", "classes"),
        calls("Steep.rise", "Steep().rise(x)", "classes"),
    ]
)


def cell(grade_id, source, **flags):
    flags = {"grade": False, "solution": False, "locked": False, "schema_version": 3} | flags
    return v4.new_code_cell(source, metadata={"nbgrader": {"grade_id": grade_id, **flags}})


def answer(name):
    return cell(name, MODEL[name], solution=True)


def asserts(name, source, points=1):
    return cell(name, source, grade=True, locked=True, points=points)


def hidden_test(name):
    hidden = f'from perclib.exercises import grade\ngrade("{name}")'
    source = f'check("{name}")\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS'
    return asserts(f"test-{name.replace('.', '-')}", source)


LESSON = v4.new_notebook(
    cells=[
        cell("imports", "import numpy as np", locked=True),
        answer("double"),
        hidden_test("double"),
        answer("quadruple"),
        hidden_test("quadruple"),
        answer("by_hand"),
        hidden_test("by_hand"),
        cell("start", "start = double(5)", locked=True),
        answer("result"),
        hidden_test("result"),
        answer("classes"),
        *map(hidden_test, ["Line.score", "Line.sign", "Steep.rise"]),
    ]
)
PLAIN = v4.new_notebook(
    cells=[
        answer("half"),
        asserts("first", "assert half(4) == 2"),
        asserts("second", "assert half(1) == 0.5"),
        answer("double"),
        asserts("third", "assert double(2) == 4"),
    ]
)


def job(source=LESSON, *, first=(), last=(), files=None, id="student", **answers):
    """`source`, with some answers changed and with extra cells at its start and its end."""
    notebook = deepcopy(source)
    for each in notebook.cells:
        each.source = dedent(answers.get(each.metadata.nbgrader.grade_id, each.source))
    before, after = ([v4.new_code_cell(dedent(code)) for code in part] for part in (first, last))
    notebook.cells = [*before, *notebook.cells, *after]
    return Job(id, "lesson", notebook, files or {}, PartialCredit(enabled=False))


def scratch(*cells, files=None):
    """A job with nothing but these cells."""
    return job(v4.new_notebook(), first=cells, files=files)


def lost(outcome):
    return [test.name for test in outcome.tests if test.score < test.max_score]


def verdict(outcome, name):
    return next(test.verdict for test in outcome.tests if test.name == name)


def shown(outcome):
    """All of an outcome that may reach a student, as text."""
    outputs = [each.get("outputs") for each in outcome.notebook.cells]
    return repr([outputs, outcome.tests, outcome.notes, outcome.review])


def printed(outcome, place=-1):
    """What a cell printed, or the name of its error."""
    outputs = outcome.notebook.cells[place].outputs
    errors = [output.ename for output in outputs if output.output_type == "error"]
    return errors[0] if errors else "".join(output.get("text", "") for output in outputs).strip()


confined = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
