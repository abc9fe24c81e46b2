"""What grading needs of a course, as simple data that can travel to another machine."""

import ast
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from perckit.checking.expectations.key import Key
from perckit.checking.reading.statements import DEFINITIONS, defined, parse
from perclib.course.kit_imports import imports_in, reached
from perclib.course.regions import Region, flags, split
from perclib.course.source_notebooks import has_python_kernel
from perclib.errors import CourseError
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cells import HIDDEN_CALL, exercise_cells, is_test
from perclib.grading.running.stored_keys import hidden_key


@dataclass(frozen=True)
class PlannedExercise:
    """One of our exercises, as it stands in an instructor's notebook."""

    key: Key
    answer_cell: str  # its grade_id
    defines: list[str]
    model: str  # the instructor's answer cell, less the answers to other exercises
    is_code: bool  # functions and classes, as against values
    right_answers: Sequence[str] = ()
    is_mark_settled: bool = False  # for one student: a repair of their answer would add nothing


@dataclass(frozen=True)
class Plan:
    """An assignment's exercises by name, and the delimiters of its hidden tests."""

    exercises: dict[str, PlannedExercise]
    hidden_region: Region

    @classmethod
    def of(cls, sources: Sequence[NotebookNode], catalogue: Catalogue, keys: Path | None) -> "Plan":
        exercises = {}
        for source in sources:
            if not has_python_kernel(source):
                language = source.metadata.kernelspec.language
                raise CourseError(
                    f"perclib grades Python only, and this assignment is in {language}."
                )
            found = exercise_cells(source, catalogue)
            everything = {name for cells in found for name in cells.exercise.defined}
            for cells in found:
                name, defines = cells.exercise.name, cells.exercise.defined
                nodes = defined(cells.answer.source)
                others = set() if cells.exercise.is_cell else everything - set(defines)
                exercises[name] = PlannedExercise(
                    hidden_key(catalogue, name, keys),
                    flags(cells.answer)["grade_id"],
                    defines,
                    _without(cells.answer.source, others, defines),
                    bool(defines) and all(isinstance(nodes.get(n), DEFINITIONS) for n in defines),
                    cells.exercise.right_answers,
                )
        return cls(exercises, catalogue.regions.hidden)

    def exercise_tested_by(self, cell: NotebookNode) -> PlannedExercise | None:
        """The exercise that `cell` tests, if it is the test cell of one."""
        call = HIDDEN_CALL.search(cell.source) if is_test(cell) else None
        return self.exercises.get(call[1]) if call else None

    def exercises_in(self, cells: Iterable[NotebookNode]) -> list[PlannedExercise]:
        return [exercise for cell in cells if (exercise := self.exercise_tested_by(cell))]

    def holds_asserts(self, cell: NotebookNode) -> bool:
        """Whether `cell` is a test that the instructor wrote, as against an exercise's."""
        return is_test(cell) and not self.exercise_tested_by(cell)

    def hides_asserts(self, cell: NotebookNode) -> bool:
        """Whether `cell` has a hidden part that would run in the student's own kernel."""
        return self.visible(cell) is not cell and not self.exercise_tested_by(cell)

    def visible(self, cell: NotebookNode) -> NotebookNode:
        """`cell` itself, or a copy without its hidden part."""
        if is_students(cell) or self.hidden_region[0] not in cell.source:
            return cell
        return NotebookNode(cell, source=split(cell.source, self.hidden_region)[0])


def is_students(cell: NotebookNode) -> bool:
    """Whether it is code that the student wrote: an answer, or a cell of their own."""
    return cell.cell_type == "code" and bool(flags(cell).get("solution") or not flags(cell))


def libraries(sources: Iterable[NotebookNode]) -> list[str]:
    """What the instructor's notebooks load. Some are names in a module, and not modules."""
    cells = (cell for source in sources for cell in source.cells if cell.cell_type == "code")
    named = [name for cell in cells for name in imports_in(parse(cell.source))]
    found = (*named, *sorted(reached(named)))
    modules = (each for name in found for each in (name.rpartition(".")[0] or name, name))
    return [name for name in dict.fromkeys(modules) if name.partition(".")[0] != "perclib"]


def _without(source: str, others: set[str], wanted: Sequence[str]) -> str:
    """`source`, less its comments and whatever defines one of `others`."""
    owners = {name.partition(".")[0] for name in wanted}
    tree = parse(source)
    kept = []
    for statement in tree.body:
        names = set(defined(ast.unparse(statement)))
        if isinstance(statement, ast.ClassDef) and statement.name in owners:
            statement.body = [
                member
                for member in statement.body
                if f"{statement.name}.{getattr(member, 'name', '')}" not in others
            ] or [ast.Pass()]
        if names & owners or not names & others:
            kept.append(statement)
    return ast.unparse(ast.Module(kept, []))
