"""Which cells of an instructor's notebook belong to which exercise."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from nbformat import NotebookNode

from perckit.checking.reading.answer_text import CHECK_CALL
from perckit.checking.reading.dependencies import only_shows
from perckit.checking.reading.statements import defined, parse, statements
from perclib.course.regions import flags
from perclib.errors import CourseError
from perclib.exercises.definition import Exercise

HIDDEN_CALL = re.compile(
    r"""^from perclib\.exercises import grade\s+grade\(["']([^"']+)["']\)""", re.MULTILINE
)
RUN = re.compile(r"""^%run +(?:-\w+ +)*["']?(?:\./)?(.+?)\.ipynb""", re.MULTILINE)
ASKED = re.compile(r"""\b(?:check|hint|solved)\(\s*["']([^"']+)["']""")


@dataclass(frozen=True)
class ExerciseCells:
    """An exercise with its answer cell and its test cell. Exercises may share an answer cell."""

    exercise: Exercise
    answer: NotebookNode
    test: NotebookNode


def exercise_cells(
    notebook: NotebookNode, catalogue: Mapping[str, Exercise]
) -> list[ExerciseCells]:
    """The cells of each exercise with a hidden test. Any other test cell is an ordinary test."""
    found = []
    answers: list[NotebookNode] = []
    for cell in notebook.cells:
        if cell.cell_type == "code" and is_answer(cell):
            answers.append(cell)
        elif is_test(cell) and (call := HIDDEN_CALL.search(cell.source)):
            place = f"Cell {flags(cell).get('grade_id')} grades {call[1]!r}"
            if call[1] not in catalogue:
                raise CourseError(
                    f"{place}, but no exercise has that name in the assignment's exercises/."
                )
            wanted = catalogue[call[1]].defined
            holders = [answer for answer in answers if holds(answer.source, wanted)]
            holders = holders or [*filter(None, [catalogue[call[1]].module])]
            if not holders:
                raise CourseError(f"{place}, but no answer cell above defines {', '.join(wanted)}.")
            found.append(ExerciseCells(catalogue[call[1]], holders[-1], cell))
    return found


def holds(cell: str, names: Sequence[str]) -> bool:
    """Whether a cell defines all of `names`, or changes them as `table["total"] = ...` does."""
    changed = (name for s in statements(cell) if not only_shows(s.node) for name in s.changes)
    return {*names} <= {*defined(cell), *changed}


def code_cells(name: str, notebooks: Mapping[str, NotebookNode]) -> list[NotebookNode]:
    """The code cells of notebook `name`, with those of any notebook that it runs."""
    others = {other: notebooks[other] for other in notebooks if other != name}
    found = []
    for cell in (cell for cell in notebooks[name].cells if cell.cell_type == "code"):
        ran = [other for other in RUN.findall(cell.source) if other in others]
        found += [*(each for other in ran for each in code_cells(other, others)), cell]
    return found


def above_test(cells: list[NotebookNode], name: str) -> list[NotebookNode]:
    """The cells above the first test of exercise `name`, or all if it has none."""
    return [*takewhile(lambda cell: not (is_test(cell) and name in named_in(cell.source)), cells)]


def is_answer(cell: NotebookNode) -> bool:
    return bool(flags(cell).get("solution"))


def is_test(cell: NotebookNode) -> bool:
    return bool(cell.cell_type == "code" and flags(cell).get("grade") and not is_answer(cell))


def is_value(exercise: Exercise, answer: str) -> bool:
    """Whether the answer is a result to work out, as against something to call."""
    code = ast.FunctionDef | ast.ClassDef | ast.Lambda
    own = [node for name, node in defined(answer).items() if name in exercise.defined]
    is_code = any(isinstance(node, code) for each in own for node in ast.walk(each))
    nodes = (node for case in exercise.cases for node in ast.walk(parse(case.code)))
    called = {ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)}
    return not is_code and not exercise.is_cell and called.isdisjoint(exercise.variables)


def named_in(source: str) -> list[str]:
    """The exercises that a cell grades or checks."""
    return list(dict.fromkeys([*HIDDEN_CALL.findall(source), *CHECK_CALL.findall(source)]))
