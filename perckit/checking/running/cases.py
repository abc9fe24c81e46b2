"""Compiles a case: a few lines of Python that build their inputs and end in an expression."""

import ast
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from types import CodeType
from typing import Any

LIBRARIES = {
    "np": "numpy",
    "pd": "pandas",
    "torch": "torch",
    "plots": "perckit.checking.kinds.plots",
}


@dataclass(frozen=True)
class CompiledCase:
    """A case in the three parts that are run in turn."""

    inputs: CodeType  # the opening statements, which use nothing of the student's
    statements: CodeType
    result: CodeType
    used: frozenset[str]  # every name in it

    def libraries(self) -> dict[str, Any]:
        return {alias: import_module(LIBRARIES[alias]) for alias in self.used & LIBRARIES.keys()}


@lru_cache(maxsize=4096)
def compiled(case: str) -> CompiledCase:
    opening, rest, result = _split(case)
    nodes = [node for part in (*opening, *rest, result) for node in ast.walk(part)]
    return CompiledCase(
        compile(ast.Module(opening, []), "<case>", "exec"),
        compile(ast.Module(rest, []), "<case>", "exec"),
        compile(ast.Expression(result), "<case>", "eval"),
        frozenset(node.id for node in nodes if isinstance(node, ast.Name)),
    )


def inputs(case: str) -> dict[str, Any]:
    """Fresh copies of the case's inputs, by name."""
    found: dict[str, Any] = {}
    exec(compiled(case).inputs, compiled(case).libraries(), found)
    return found


def input_values(case: str) -> dict[str, Any]:
    """The inputs, to be looked at only. Tensors come as arrays, since torch is slow to load."""
    opening = _split(case)[0]
    for statement in opening:
        match statement:
            case ast.Assign(_, ast.Call(ast.Attribute(ast.Name("torch"), "tensor"), [data])):
                statement.value = ast.parse(f"np.array({ast.unparse(data)})", mode="eval").body
    plain = "\n".join([*map(ast.unparse, opening), "None"])
    names = (n for each in opening for n in ast.walk(each) if isinstance(n, ast.Name))
    # An input that is worked out from a tensor needs a real one.
    is_plain = all(name.id == "np" or isinstance(name.ctx, ast.Store) for name in names)
    return inputs(plain if is_plain else case)


def arguments(case: str) -> dict[str, Any]:
    """The inputs' values, and the numbers that the case passes by keyword."""
    given = {k.arg: ast.literal_eval(k.value) for k in _keywords(ast.parse(case)) if k.arg}
    return input_values(case) | given


def variations(case: str, name: str) -> list[str]:
    """The case with other values for one of its `arguments`, if that is made of numbers."""
    value = arguments(case).get(name)
    if type(value) is int:
        changes = [f"{name} + 1"]
    elif type(value) is float:
        changes = [f"2 * {name} + 0.5", f"-{name} - 9"]
    else:
        # Code that is blind to the sign may still heed the size.
        changes = [f"-{name}", f"0 * {name}", f"3 * {name} + 1"] * bool(getattr(value, "ndim", 0))
    return [_varied(case, name, value, change) for change in changes]


def _varied(case: str, name: str, value: object, change: str) -> str:
    opening, rest, result = _split(case)
    tree = ast.Module([*opening, *rest, ast.Expr(result)], [])
    if keywords := [keyword for keyword in _keywords(tree) if keyword.arg == name]:
        for keyword in keywords:
            keyword.value = ast.Constant(eval(change, {name: value}))
    else:
        tree.body.insert(len(opening), ast.parse(f"{name} = {change}").body[0])
    return ast.unparse(tree)


def _keywords(tree: ast.AST) -> list[ast.keyword]:
    return [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.keyword) and isinstance(node.value, ast.Constant)
        if type(node.value.value) in (int, float)
    ]


def _split(case: str) -> tuple[list[ast.stmt], list[ast.stmt], ast.expr]:
    *body, last = ast.parse(case).body
    if not isinstance(last, ast.Expr):
        raise SyntaxError(f"a case must end in an expression: {case}")
    known = set(LIBRARIES)
    opening: list[ast.stmt] = []
    for statement in body:
        match statement:
            case ast.Assign([ast.Name(name)], value) if known.issuperset(
                node.id for node in ast.walk(value) if isinstance(node, ast.Name)
            ):
                opening.append(statement)
                known.add(name)
            case _:
                break
    return opening, body[len(opening) :], last.value
