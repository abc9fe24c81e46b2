"""All that marking needs of a course, as plain data that can travel to another machine."""

import ast
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from perckit.checking.key import Key
from perclib.errors import CourseError
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cells import HIDDEN_CALL, defined, exercise_cells, parse
from perclib.grading.running.delegation import ready_made_names
from perclib.grading.running.stored_keys import hidden_key


@dataclass(frozen=True)
class Question:
    """One of our exercises, as it stands in an instructor's notebook."""

    key: Key
    answer_cell: str  # its grade_id
    defines: list[str]
    model: str  # the instructor's answer cell, less the answers to other exercises
    is_code: bool  # functions and classes, as against values


@dataclass(frozen=True)
class Plan:
    questions: dict[str, Question]
    ready_made_allowed: bool  # the instructor's own answers use scikit-learn's linear models

    @classmethod
    def of(cls, sources: Sequence[NotebookNode], catalogue: Catalogue, keys: Path | None) -> "Plan":
        questions = {}
        for source in sources:
            language = source.metadata.get("kernelspec", {}).get("language") or "python"
            if not language.lower().startswith("python"):
                raise CourseError(
                    f"perclib grades Python only, and this assignment is in {language}."
                )
            found = exercise_cells(source, catalogue)
            everything = {name for cells in found for name in cells.exercise.defined}
            for cells in found:
                name, defines = cells.exercise.name, cells.exercise.defined
                statements = defined(cells.answer.source)
                questions[name] = Question(
                    hidden_key(catalogue, name, keys),
                    flags(cells.answer)["grade_id"],
                    defines,
                    _without(cells.answer.source, everything - set(defines), defines),
                    all(isinstance(statements[n], ast.FunctionDef | ast.ClassDef) for n in defines),
                )
        allowed = any(ready_made_names_in_answers(source) for source in sources)
        return cls(questions, allowed)

    def question(self, cell: NotebookNode) -> Question | None:
        """The exercise that `cell` tests, if it is the test cell of one."""
        call = HIDDEN_CALL.search(cell.source) if is_test(cell) else None
        return self.questions.get(call[1]) if call else None


def flags(cell: NotebookNode) -> NotebookNode:
    found: NotebookNode = cell.metadata.get("nbgrader", {})
    return found


def is_test(cell: NotebookNode) -> bool:
    graded = flags(cell).get("grade") and not flags(cell).get("solution")
    return bool(graded and cell.cell_type == "code")


def is_students(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and bool(flags(cell).get("solution") or not flags(cell))


def ready_made_names_in_answers(notebook: NotebookNode) -> set[str]:
    """The names from scikit-learn's linear models that the notebook's answer cells use."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    answers = [cell.source for cell in code if flags(cell).get("solution")]
    return ready_made_names([cell.source for cell in code], answers)


def libraries(sources: Iterable[NotebookNode]) -> list[str]:
    """What the instructor's notebooks import. Some are names in a module, and not modules."""
    found: list[str] = []
    for cell in (cell for source in sources for cell in source.cells if cell.cell_type == "code"):
        for node in ast.walk(parse(cell.source)):
            if isinstance(node, ast.Import):
                found += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                found += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return [name for name in dict.fromkeys(found) if name.partition(".")[0] != "perclib"]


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
