"""What can be saved of a cell that passed a limit or ended its kernel."""

import ast

from perclib.exercises.cells import parse

DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
ARRAYS = ("np.array", "np.asarray", "torch.tensor")


def definitions(source: str) -> list[str]:
    """The statements that define something at next to no cost."""
    return [
        ast.unparse(statement)
        for statement in parse(source).body
        if isinstance(statement, DEFINITIONS) or _is_plain_assignment(statement)
    ]


def _is_plain_assignment(statement: ast.stmt) -> bool:
    """Of a literal, an array of literals, or a lambda."""
    if not isinstance(statement, ast.Assign | ast.AnnAssign) or not statement.value:
        return False
    value = statement.value
    if isinstance(value, ast.Call) and value.args and ast.unparse(value.func) in ARRAYS:
        value = value.args[0]
    costly = (ast.Call, ast.comprehension, ast.Mult, ast.Pow)
    return isinstance(value, ast.Lambda) or not any(isinstance(n, costly) for n in ast.walk(value))
