"""Picks the statements still worth running from a cell that did not run to its end."""

import ast
import re

from perckit.checking.reading.statements import DEFINITIONS, parse

DEFINE_NOTHING = (ast.Expr, ast.Assert, ast.Raise, ast.Delete, ast.Pass)
ARRAYS = ("np.array", "np.asarray", "torch.tensor")


def definitions(source: str) -> list[str]:
    """For a cell that passed a limit: the statements that define something at next to no cost."""
    return [ast.unparse(statement) for statement in parse(source).body if _is_cheap(statement)]


def below_error(source: str, line: int, is_answer: bool) -> list[str]:
    """For a cell that raised at `line`: the statements below it that are still worth running."""
    # IPython numbers lines from the first that is not blank.
    statements = parse(re.sub(r"\A\s*\n", "", source)).body
    below = [statement for statement in statements if statement.lineno > line]
    reached = statements[: len(statements) - len(below)]
    # A cell that ends itself, as a blank answer does, is meant to stop there.
    if not reached or isinstance(reached[-1], ast.Raise):
        return []
    return [
        ast.unparse(statement)
        for statement in below
        if _is_cheap(statement) or (is_answer and not isinstance(statement, DEFINE_NOTHING))
    ]


def _is_cheap(statement: ast.stmt) -> bool:
    """A definition, or the assignment of a literal, an array of literals, or a lambda."""
    if not isinstance(statement, ast.Assign | ast.AnnAssign) or not statement.value:
        return isinstance(statement, DEFINITIONS | ast.Import | ast.ImportFrom)
    value = statement.value
    if isinstance(value, ast.Call) and value.args and ast.unparse(value.func) in ARRAYS:
        value = value.args[0]
    costly = (ast.Call, ast.comprehension, ast.Mult, ast.Pow)
    return isinstance(value, ast.Lambda) or not any(isinstance(n, costly) for n in ast.walk(value))
