"""Locked cells that only show something, and that are drawn once for all whose answers are right.

The pictures come from the model answers' run, so nothing of one student's reaches another.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from nbformat import NotebookNode

from perclib.course.regions import flags
from perclib.exercises.cells import parse
from perclib.grading.running.plan import Plan, is_students
from perclib.repair.statements import statements

TAG = "display-only"
UNKNOWN = ""  # stands for work of the student's that no exercise judges


def is_display(cell: NotebookNode) -> bool:
    is_locked = flags(cell).get("locked") and not flags(cell).get("grade")
    return bool(is_locked and TAG in cell.metadata.get("tags", []))


def shareable(cells: Sequence[NotebookNode], plan: Plan) -> dict[str, set[str]]:
    """By grade_id, the exercises that each such cell of this student's notebook depends on.

    A cell is left out if the student's own code can reach into it, or needs what it leaves behind.
    """
    questions = [question for cell in cells if (question := plan.question(cell))]
    # A result that a rule accepts may differ from the model answer's.
    exact = {q.key.name: q.key for q in questions if not any(case.rule for case in q.key.cases)}
    judged: dict[str, set[str]] = {}
    for key in exact.values():
        for variable in (name.partition(".")[0] for name in key.defines):
            judged.setdefault(variable, set()).update([key.name, *key.needs])
    depends: dict[str, set[str]] = {}
    found = {}
    for place, cell in enumerate(cells):
        if plan.question(cell):
            continue
        asked = {name for name in re.findall(r"""["']([\w.]+)["']""", cell.source) if name in exact}
        needed = asked.union(*(depends.get(name, ()) for name in _read_first(cell.source)))
        for statement in statements(cell.source):
            if is_students(cell) and not statement.is_import:
                touched = statement.binds | statement.changes
                is_answer = bool(flags(cell))
                depends |= {
                    n: judged[n] if is_answer and n in judged else {UNKNOWN} for n in touched
                }
            elif not is_students(cell):
                depends |= dict.fromkeys(statement.binds, set() if statement.is_import else needed)
                for name in statement.changes & depends.keys():
                    depends[name] = depends[name] | needed
        if is_display(cell) and needed <= exact.keys() and not _is_needed(cell, cells[place + 1 :]):
            found[flags(cell)["grade_id"]] = needed
    return found


def declarations(cell: NotebookNode) -> str:
    """The part of it that is run for everybody: its functions, classes and imports."""
    return "\n".join(s.text for s in statements(cell.source) if s.is_definition or s.is_import)


def _is_needed(cell: NotebookNode, below: Sequence[NotebookNode]) -> bool:
    """Whether its own functions, or later cells, read a variable that skipping it would lose."""
    kept = statements(declarations(cell))
    left = {name for s in statements(cell.source) for name in s.binds}
    left -= {name for s in kept for name in s.binds}
    read = (*(s.uses for s in kept), *(_read_first(other.source) for other in below))
    return any(not left.isdisjoint(names) for names in read)


@lru_cache(maxsize=512)
def _read_first(source: str) -> frozenset[str]:
    """The notebook's variables that a cell reads before it has bound them itself."""
    bound: set[str] = set()
    read = set()
    for node in _in_order(parse(source)):
        if isinstance(node.ctx, ast.Store):
            bound.add(node.id)
        elif node.id not in bound:
            read.add(node.id)
    used = {name for statement in statements(source) for name in statement.uses}
    later = {name for s in statements(source) if s.is_definition for name in s.uses - bound}
    return frozenset(read & used | later)


def _in_order(node: ast.AST) -> Iterator[ast.Name]:
    if isinstance(node, ast.Name):
        yield node
    elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        yield ast.Name(node.target.id, ast.Load())
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):
        first = [getattr(node, field, None) for field in ("value", "iter")]
        for child in sorted(ast.iter_child_nodes(node), key=lambda child: child not in first):
            yield from _in_order(child)
