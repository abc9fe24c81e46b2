"""Which cells of an instructor's notebook belong to which exercise."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from perckit.checking.reading.answer_text import CHECK_CALL
from perckit.checking.reading.dependencies import only_shows
from perckit.checking.reading.statements import defined, parse, statements
from perclib.course.regions import flags
from perclib.errors import CourseError
from perclib.exercises.definition import Exercise

if TYPE_CHECKING:
    from nbformat import NotebookNode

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
        if cell.cell_type == "code" and flags(cell).get("solution"):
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


def is_test(cell: NotebookNode) -> bool:
    kind = flags(cell)
    return bool(cell.cell_type == "code" and kind.get("grade") and not kind.get("solution"))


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
