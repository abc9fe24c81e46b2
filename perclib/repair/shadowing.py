"""Gives back names that a student's cell overwrites: `np = 3`, `radius = radius(X)`."""

import builtins
import re
from collections.abc import Sequence
from textwrap import indent

from perckit.checking.reading.statements import statements
from perclib.repair.findings import Findings, listed
from perclib.repair.reading import Cell
from perclib.repair.template import Template

GIVEN_BACK = "# Added by the grader, because the cell above reuses a name that is still needed.\n"
RESET = re.compile(r"^(?=%reset\b|get_ipython\(\)\.\w+\(.reset\b)", re.MULTILINE)
BUILT_IN = {name: f"from builtins import {name}" for name in dir(builtins) if name[0] != "_"}


def unshadow(arranged: Sequence[Cell], template: Template, findings: Findings) -> list[Cell]:
    """After such a cell comes one that defines the name again, unless it is still a function."""
    code = [cell for cell in arranged if cell.kind == "code"]
    students = [
        cell for cell in code if cell.place is None or template.places[cell.place].is_answer
    ]
    origins = dict(BUILT_IN)
    reused: list[str] = []
    result = []
    for cell in arranged:
        result.append(cell)
        if cell.kind != "code":
            continue
        is_students = cell in students
        if is_students and RESET.search(cell.source):
            cell.source = RESET.sub("# ", cell.source)
            findings.notes.append("Did not run %reset, which would have removed the imports.")
        taken: set[str] = set()
        for statement in statements(cell.source):
            taken = (taken | statement.binds) - statement.declares
            for name in statement.declares:
                if not is_students or name in template.names:
                    origins[name] = statement.meaning
                else:
                    origins.pop(name, None)
        lost = []
        for name in sorted(taken & origins.keys()):
            users = students if origins[name] == BUILT_IN.get(name) else code
            if not is_students or name in template.values:
                del origins[name]
            elif any(re.search(rf"(?<![\w.]){name}[(.]", user.source) for user in users):
                lost.append(name)
        if lost:
            guards = (
                f"if not callable(globals().get({name!r})):\n{indent(origins[name], '    ')}"
                for name in lost
            )
            result.append(Cell("code", GIVEN_BACK + "\n".join(guards)))
            reused += lost
    if reused:
        findings.notes.append(f"Defined {listed(reused)} again, after a cell reused the name.")
    return result
