"""Which cells of an instructor's notebook belong to which exercise."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from perckit.checking.statements import defined, parse
from perclib.errors import CourseError

if TYPE_CHECKING:
    from nbformat import NotebookNode

    from perclib.exercises.catalogue import Catalogue
    from perclib.exercises.definition import Exercise

HIDDEN_CALL = re.compile(
    r"""^from perclib\.exercises import grade\s+grade\(["']([^"']+)["']\)""", re.MULTILINE
)
CHECK_CALL = re.compile(r"""^(?:perckit\.)?check\(\s*["']([^"']+)["']\s*\)""", re.MULTILINE)
RUN = re.compile(r"""^%run +(?:-\w+ +)*["']?(?:\./)?(.+?)\.ipynb""", re.MULTILINE)
HIDDEN_REGION = re.compile(
    r"^[^\n]*BEGIN HIDDEN TESTS.*?END HIDDEN TESTS[^\n]*\n?", re.MULTILINE | re.DOTALL
)


@dataclass(frozen=True)
class ExerciseCells:
    """The methods of one class are separate exercises that share an answer cell."""

    exercise: Exercise
    answer: NotebookNode
    test: NotebookNode


def exercise_cells(notebook: NotebookNode, catalogue: Catalogue) -> list[ExerciseCells]:
    """In the order of their test cells. Any other test cell is an ordinary nbgrader test."""
    found = []
    answers: list[NotebookNode] = []
    for cell in notebook.cells:
        flags = cell.metadata.get("nbgrader", {})
        if cell.cell_type != "code":
            continue
        if flags.get("solution"):
            answers.append(cell)
        elif flags.get("grade") and (call := HIDDEN_CALL.search(completed(cell.source, catalogue))):
            place = f"Cell {flags.get('grade_id')} grades {call[1]!r}"
            if call[1] not in catalogue:
                raise CourseError(f"{place}, but no exercise has that name.")
            wanted = catalogue[call[1]].defined
            holders = [answer for answer in answers if set(wanted) <= set(defined(answer.source))]
            if not holders:
                raise CourseError(f"{place}, but no answer cell above defines {', '.join(wanted)}.")
            found.append(ExerciseCells(catalogue[call[1]], holders[-1], cell))
    return found


def is_test(cell: NotebookNode) -> bool:
    flags = cell.metadata.get("nbgrader", {})
    return bool(cell.cell_type == "code" and flags.get("grade") and not flags.get("solution"))


def is_value(exercise: Exercise, answer: str) -> bool:
    """Whether the answer is a result to work out, as against something to call."""
    code = ast.FunctionDef | ast.ClassDef | ast.Lambda
    statements = [defined(answer)[name] for name in exercise.defined]
    is_code = any(isinstance(node, code) for each in statements for node in ast.walk(each))
    nodes = (node for case in exercise.cases for node in ast.walk(parse(case.code)))
    called = {ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)}
    return not is_code and called.isdisjoint(exercise.variables)


def named_in(source: str) -> list[str]:
    """The exercises that a cell grades or checks."""
    return list(dict.fromkeys([*HIDDEN_CALL.findall(source), *CHECK_CALL.findall(source)]))


def completed(test: str, catalogue: Catalogue) -> str:
    """A test cell that checks one exercise and hides nothing, with its hidden test added."""
    begin, end = catalogue.hidden_region
    names = named_in(test)
    if len(names) != 1 or names[0] not in catalogue.completed:
        return test
    if begin.lower() in test.lower() or HIDDEN_CALL.search(test):
        return test
    hidden = [f"### {begin}", "from perclib.exercises import grade", f'grade("{names[0]}")']
    return "\n".join([test.rstrip(), *hidden, f"### {end}"])


def without_hidden_tests(source: str) -> str:
    return HIDDEN_REGION.sub("", source).rstrip()
