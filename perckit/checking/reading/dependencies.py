"""Finds an answer's cell among those that were run, and the cells above that it depends on."""

import ast
import re
from collections.abc import Iterator, Sequence

from perckit.checking.reading.statements import Statement, is_python, statements

# By the names in a call. A statement that only shows or saves something is not run again.
DRAWS = re.compile(r"^(plt|sns|ax|axes|fig)\.|plot(\b|_)|(\b|_)(hist|scatter|imshow)(_\w+)?$")
SHOWS = re.compile(
    r"\b(print|display|show\w*|head|tail|info|describe|summary|interact|check|hint)$"
)
SAVES = re.compile(r"\b(to_\w+|save\w*|write\w*|dump|tofile|download\w*|unlink)$")
# These change what they are given, even where their result is kept.
CHANGES = re.compile(r"\b(\w*fit\w*|train\w*|step|pop)$|^(rng|gen|random_state)\w*\.")
TIMED = re.compile(r"^([ \t]*)%time +", re.MULTILINE)


def as_last_checked(exercise: str, cells: Sequence[str]) -> Sequence[str]:
    """The cells up to its latest check, since later ones may use its variables for other things."""
    cells = [TIMED.sub(r"\1", cell) for cell in cells]
    checks = [place for place, cell in enumerate(cells) if _check(exercise, cell)]
    # What follows a check in its own cell is a test, and no part of an answer.
    return [
        cell[: call.end()] + ")" if (call := _check(exercise, cell)) else cell
        for cell in (cells[: checks[-1] + 1] if checks else cells)
    ]


def answer_place(exercise: str, variables: Sequence[str], cells: Sequence[str]) -> int | None:
    """The last cell that sets one of `variables` or, if there are none, that draws."""
    last = max((place for place, cell in enumerate(cells) if sets(cell, variables)), default=None)
    # An answer that is still blank sets nothing, and a cell above may have used the same name.
    for place in () if last is None else range(last + 1, len(cells)):
        if _check(exercise, cells[place]):
            break
        if any(each.is_raise for each in statements(cells[place])):
            return place
    return last


def sets(cell: str, variables: Sequence[str]) -> bool:
    if not variables:
        return any(map(DRAWS.search, re.findall(r"([\w.]+)\(", re.sub("#.*", "", cell))))
    if is_python(cell):
        return any(not written(each).isdisjoint(variables) for each in statements(cell))
    assignment = rf"^\s*(\w+ *, *)*({'|'.join(variables)})\b[^=\n]*=(?!=)"
    return bool(re.search(assignment, cell, re.MULTILINE))


def needed_cells(cells: Sequence[str], variables: Sequence[str]) -> tuple[list[str], set[str]]:
    """The cells above that the last one depends on, and every name that they or it read."""
    everything = [each for cell in cells for each in statements(cell)]
    imported = {name for each in everything if each.is_import for name in each.binds}
    read_by_calling: dict[str, set[str]] = {}
    for each in (s for s in everything if s.is_definition or "lambda" in s.text):
        for name in each.binds:
            read_by_calling.setdefault(name, set()).update(each.uses - each.uses_now)

    wanted, read = set(variables), set()
    needed: list[str] = []
    for cell in reversed(cells):
        # What an answer draws or prints may need more than what it sets.
        working = [each for each in statements(cell) if not (needed and only_shows(each.node))]
        changed = {name for each in working for name in (*written(each), *_handed_over(each))}
        if needed and wanted.isdisjoint(changed - imported):
            continue
        needed.append(cell)
        for each in reversed(working):
            if isinstance(each.node, ast.Assign) or each.is_definition:
                wanted -= each.binds
            uses = set(each.uses_now)
            while more := set().union(*(read_by_calling.get(name, ()) for name in uses)) - uses:
                uses |= more
            wanted |= uses
            read |= uses
    return needed[:0:-1], read


def written(statement: Statement) -> frozenset[str]:
    """The variables that it sets or changes."""
    if statement.is_import or only_shows(statement.node):
        return frozenset()
    return statement.binds | statement.changes


def only_shows(node: ast.stmt) -> bool:
    if not isinstance(node, ast.Expr) or not isinstance(node.value, ast.Call):
        return isinstance(node, ast.Assert | ast.Expr)
    return any(kind.search(_callee(node.value)) for kind in (DRAWS, SHOWS, SAVES))


class WithoutSaving(ast.NodeTransformer):
    """Takes out code that saves, so that a run on other data overwrites no file."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        is_saving = isinstance(node.value, ast.Call) and SAVES.search(_callee(node.value))
        return ast.copy_location(ast.Pass(), node) if is_saving else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        modes = [*node.args[1:2], *(each.value for each in node.keywords if each.arg == "mode")]
        if (
            _callee(node) == "open"
            and node.args
            and re.search("[wax]", "".join(map(ast.unparse, modes)))
        ):
            nowhere = ast.parse("__import__('os').devnull", mode="eval").body
            for part in ast.walk(nowhere):
                ast.copy_location(part, node)
            node.args[0] = nowhere
        return self.generic_visit(node)


def _handed_over(statement: Statement) -> Iterator[str]:
    """Variables that a call may change, as in `shuffle(rows)` or `losses = train(model)`."""
    for node in () if statement.is_definition else ast.walk(statement.node):
        is_bare = isinstance(node, ast.Expr) and not only_shows(node)
        call = node.value if isinstance(node, ast.Expr) else node
        if isinstance(call, ast.Call) and (is_bare or CHANGES.search(_callee(call))):
            is_method = isinstance(call.func, ast.Attribute) and call.func.attr != "shuffle"
            parts = [call.func] if is_method else call.args
            yield from (n.id for part in parts for n in ast.walk(part) if isinstance(n, ast.Name))


def _callee(call: ast.Call) -> str:
    """Its dotted name, less any arguments on the way: "df.groupby.mean"."""
    names: list[str] = []
    node: ast.AST | None = call.func
    while node:
        names += [node.attr] if isinstance(node, ast.Attribute) else []
        names += [node.id] if isinstance(node, ast.Name) else []
        inner = getattr(node, "func", None) or getattr(node, "value", None)
        node = inner if isinstance(inner, ast.AST) else None
    return ".".join(reversed(names))


def _check(exercise: str, cell: str) -> re.Match[str] | None:
    return re.search(rf"""^[^#\n]*\b(check|grade)\(\s*["']{re.escape(exercise)}["']""", cell, re.M)
