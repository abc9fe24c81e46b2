"""Locked cells that only show something, and that are drawn once for all whose answers are right.

The pictures come from the model answers' run, so nothing of one student's reaches another.
"""

import re
from collections.abc import Sequence

from nbformat import NotebookNode

from perckit.checking.reading.statements import binds, reads, statements
from perclib.course.regions import flags
from perclib.grading.running.plan import Plan, is_students

TAG = "display-only"
UNKNOWN = ""  # stands for work of the student's that no exercise judges


def is_display(cell: NotebookNode) -> bool:
    is_locked = flags(cell).get("locked") and not flags(cell).get("grade")
    return bool(is_locked and TAG in cell.metadata.get("tags", []))


def shareable(cells: Sequence[NotebookNode], plan: Plan) -> dict[str, set[str]]:
    """By grade_id, the exercises that each such cell of this student's notebook depends on.

    A cell is left out if the student's own code can reach into it, or needs what it leaves behind.
    """
    exercises = plan.exercises_in(cells)
    # A result that a rule accepts may differ from the model answer's.
    exact = {
        e.key.name: e.key
        for e in exercises
        if not e.key.is_cell and not any(c.rule for c in e.key.cases)
    }
    judged: dict[str, set[str]] = {}
    for key in exact.values():
        for variable in (name.partition(".")[0] for name in key.defines):
            judged.setdefault(variable, set()).update([key.name, *key.needs])
    depends: dict[str, set[str]] = {}
    found = {}
    for place, cell in enumerate(cells):
        if plan.exercise_tested_by(cell):
            continue
        asked = {name for name in re.findall(r"""["']([\w.]+)["']""", cell.source) if name in exact}
        needed = asked.union(*(depends.get(name, ()) for name in reads(cell.source)))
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
    left = binds(cell.source) - binds(declarations(cell))
    read = (*(s.uses for s in kept), *(reads(other.source) for other in below))
    return any(not left.isdisjoint(names) for names in read)
