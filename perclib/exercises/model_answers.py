"""Takes an exercise's model answer, and all that it relies on, from the instructor's notebook."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from textwrap import dedent

from nbformat import NotebookNode

from perckit.checking.reading.answer_text import code_lines
from perckit.checking.reading.statements import Statement, reads, statements
from perclib.course.regions import Regions, stubbed
from perclib.exercises.cells import above_test, code_cells, holds, is_answer, is_value
from perclib.exercises.definition import DECIMALS_OF_A_VALUE, Exercise

MARKER = re.compile(r"\s*#.*(BEGIN|END) SOLUTION")


@dataclass(frozen=True)
class ModelStatement:
    """A statement of the instructor's notebook, with the cell that it stands in."""

    code: Statement
    cell: NotebookNode

    @property
    def writes(self) -> frozenset[str]:
        return self.code.binds | self.code.changes

    @property
    def text(self) -> str:
        """As the author spelt it, so that edits match; less its docstring and nbgrader's marks."""
        node, numbers = self.code.node, {line + 1 for line in self.code.lines}
        for inner in ast.walk(node):
            if isinstance(inner, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(inner):
                docstring, *rest = inner.body
                numbers -= set(range(docstring.lineno, rest[0].lineno)) if rest else set()
        lines = enumerate(dedent(self.cell.source).split("\n"), start=1)
        text = "\n".join(line for n, line in lines if n in numbers and not MARKER.match(line))
        # A semicolon lets statements share a line.
        is_faithful = [each.meaning for each in statements(text)] == [self.code.meaning]
        return text if is_faithful else ast.unparse(node)


def with_answer(
    exercise: Exercise,
    others: Sequence[Exercise],
    notebooks: Mapping[str, NotebookNode],
    modules: Sequence[NotebookNode],
    regions: Regions,
) -> Exercise:
    """With all that can be read from the answer cell, or else the module, that defines it."""
    places = [above_test(code_cells(name, notebooks), exercise.name) for name in notebooks]
    for cells in (*places, *([module] for module in modules if not exercise.is_cell)):
        if answers := [cell for cell in cells if _defines(cell, exercise)]:
            break
    else:
        return exercise
    answer = answers[-1]
    stub = stubbed(public := regions.public(answer), regions.solution)
    # A key must not hold a value that is the answer. A digest cannot keep a tolerance, though.
    has_digest = exercise.model is not None or exercise.tolerance == Exercise.tolerance
    if exercise.decimals is None and has_digest and is_value(exercise, answer.source):
        exercise = replace(exercise, decimals=DECIMALS_OF_A_VALUE)
    exercise = replace(
        exercise,
        stub="" if stub == public else "\n".join(code_lines(stub)),  # with no region, all is answer
        module=answer if answer in modules else None,
    )
    if exercise.model is None or exercise.is_cell:
        return exercise
    earlier = [
        other
        for other in others
        if not other.is_cell and set(other.variables).isdisjoint(exercise.variables)
        if any(_defines(cell, other) for cell in cells)
    ]
    return _with_model(exercise, cells[: cells.index(answer) + 1], earlier)


def _with_model(exercise: Exercise, cells: list[NotebookNode], earlier: list[Exercise]) -> Exercise:
    everything = [ModelStatement(code, cell) for cell in cells for code in statements(cell.source)]
    provided = {variable for other in earlier for variable in other.variables}
    candidates = [
        statement
        for statement in everything
        if statement.code.uses.isdisjoint({"get_ipython", "check", "hint", "solved"})
        and not (is_answer(statement.cell) and statement.writes & provided)
    ]
    used, wanted = _relied_on(candidates, set(exercise.variables), provided)
    model = [statement for statement in used if statement.cell is cells[-1]]
    # The other answers may use any import of the notebook.
    words = set(re.findall(r"\w+|\*", repr([exercise.correct, exercise.mistakes]))) | {"*"}
    setup = [
        statement
        for statement in candidates
        if (statement in used and statement not in model)
        or (statement.code.is_import and statement.writes & words)
    ]
    wanted |= {name for case in (*exercise.cases, *exercise.hidden) for name in reads(case.code)}
    needs = [other.name for other in earlier if wanted & set(other.variables)]
    return replace(
        exercise,
        model="\n".join(statement.text for statement in model),
        setup="\n".join([*(ast.unparse(each.code.node) for each in setup), dedent(exercise.setup)]),
        needs=list(dict.fromkeys([*exercise.needs, *needs])),
    )


def _relied_on(
    candidates: list[ModelStatement], wanted: set[str], provided: set[str]
) -> tuple[list[ModelStatement], set[str]]:
    """The statements that the `wanted` variables depend on, and every name that those read."""
    while True:
        used = [each for each in candidates if each.writes & (wanted - provided)]
        more = wanted.union(*(statement.code.uses for statement in used))
        if more == wanted:
            return used, wanted
        wanted = more


def _defines(cell: NotebookNode, exercise: Exercise) -> bool:
    return is_answer(cell) and holds(cell.source, exercise.defined)
