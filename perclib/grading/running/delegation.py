"""Read answers for signs that the work is handed to scikit-learn's linear models.

Kernels report the calls that they see. This finds what is done outside a call: a value worked
out in an answer cell, or an answer that only an instructor's own asserts try.
"""

import ast
from collections.abc import Iterable

from perclib.exercises.cells import parse

MODULE = "linear_model"


def ready_made_names(cells: Iterable[str], answers: Iterable[str]) -> set[str]:
    """The names that any of `cells` imports from the module, and that one of `answers` uses."""
    imported: set[str] = set()
    for cell in (cell for cell in cells if MODULE in cell and "sklearn" in cell):
        imported.add(MODULE)
        for node in ast.walk(parse(cell)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                home = getattr(node, "module", "")
                names = [alias for alias in node.names if MODULE in f"{home}.{alias.name}"]
                imported |= {alias.asname or alias.name for alias in names}
    if not imported:
        return set()
    nodes = [node for answer in answers for node in ast.walk(parse(answer))]
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    used |= {MODULE for node in nodes if isinstance(node, ast.Attribute) and node.attr == MODULE}
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    return imported & used - own
