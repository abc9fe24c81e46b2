"""Gives back names that a student's cell overwrites: `np = 3`, `radius = radius(X)`."""

import builtins
import re
from textwrap import indent

from perckit.checking.reading.statements import statements
from perclib.repair.draft import Cell, Draft
from perclib.repair.findings import listed

GIVEN_BACK = "# Added by the grader, because the cell above reuses a name that is still needed.\n"
RESET = re.compile(r"^(?=%reset\b|get_ipython\(\)\.\w+\(.reset\b)", re.MULTILINE)
BUILT_IN = {name: f"from builtins import {name}" for name in dir(builtins) if name[0] != "_"}


def unshadow(draft: Draft) -> None:
    """After such a cell comes one that defines the name again, unless it is still a function."""
    code = [cell for cell in draft.cells if cell.kind == "code"]
    students = [cell for cell in code if cell.is_students]
    origins = dict(BUILT_IN)  # the statement that defines each name
    reused: list[str] = []
    for cell in code:
        if cell.is_students and RESET.search(cell.source):
            cell.source = RESET.sub("# ", cell.source)
            draft.note("Did not run %reset, which would have removed the imports.")
        taken: set[str] = set()
        for statement in statements(cell.source):
            taken = (taken | statement.binds) - statement.declares
            for name in statement.declares:
                if not cell.is_students or name in draft.template.names:
                    origins[name] = statement.meaning
                else:
                    origins.pop(name, None)
        lost = []
        for name in sorted(taken & origins.keys()):
            users = students if origins[name] == BUILT_IN.get(name) else code
            if not cell.is_students or name in draft.template.values:
                del origins[name]
            elif any(re.search(rf"(?<![\w.]){name}[(.]", user.source) for user in users):
                lost.append(name)
        if lost:
            guards = (
                f"if not callable(globals().get({name!r})):\n{indent(origins[name], '    ')}"
                for name in lost
            )
            position = draft.cells.index(cell) + 1
            draft.cells.insert(position, Cell("code", GIVEN_BACK + "\n".join(guards)))
            reused += lost
    if reused:
        draft.note(f"Defined {listed(reused)} again, after a cell reused the name.")
