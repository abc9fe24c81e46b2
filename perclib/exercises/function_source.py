"""Turns an author's function or class into source text that stands alone, as a cell's does."""

import ast
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import cache
from textwrap import dedent
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from perckit.checking.reading.statements import statements

Definition = ast.FunctionDef | ast.ClassDef


class Part(str):
    """The text of one method, or of one of an answer's several functions."""

    name = ""  # of what it replaces


def text_of(function: Callable[..., object], defined: Sequence[str]) -> str:
    """`function` under the answer's name, below the imports, constants and helpers it uses."""
    definition = deepcopy(_definition(function))
    old = definition.name
    names = [name for name in defined if len(defined) == 1 or name.split(".")[-1] == old]
    if not names:
        raise ValueError(f"`{old}` must be called one of {', '.join(defined)}")
    owner, _, method = names[0].rpartition(".")
    definition.name = owner if owner and isinstance(definition, ast.ClassDef) else method
    above = dict.fromkeys(_surroundings(function, {old, definition.name}))
    if old in _used(function):  # it calls itself
        for node in ast.walk(definition):
            if isinstance(node, ast.Name) and node.id == old:
                node.id = definition.name
    text = "\n".join([*above, ast.unparse(definition)])
    if len(defined) == 1 and definition.name == (owner or method):
        return text
    part = Part(text)
    part.name = names[0]
    return part


def grafted(answer: object, whole: str) -> str:
    """The text of `answer`. A part takes its place in the right answer `whole`."""
    if not isinstance(answer, Part):
        return dedent(str(answer)).strip()
    *above, new = ast.parse(answer).body
    tree = ast.parse(dedent(whole))
    owner, _, name = answer.name.rpartition(".")
    bodies = [n.body for n in tree.body if isinstance(n, ast.ClassDef) and n.name == owner]
    for body in bodies or [tree.body]:
        body[:] = [new if getattr(node, "name", "") == name else node for node in body]
    return ast.unparse(ast.Module([*above, *tree.body], []))


def _used(function: Callable[..., object]) -> frozenset[str]:
    return statements(ast.unparse(_definition(function)))[0].uses


def _surroundings(function: Callable[..., object], known: set[str]) -> Iterator[str]:
    inner = inspect.unwrap(function)
    scope = vars(sys.modules[inner.__module__]) if inspect.isclass(inner) else inner.__globals__
    if isinstance(inner, FunctionType):
        scope = scope | dict(inspect.getclosurevars(inner).nonlocals)
    # A name that the file lacks is left to the notebook: an earlier exercise, say.
    for name in sorted(_used(function) & scope.keys()):
        if name not in known:
            known.add(name)
            yield from _bound(name, scope[name], inner.__module__, known)


def _bound(name: str, value: Any, home: str, known: set[str]) -> Iterator[str]:
    """Statements that give `name` its `value`."""
    if isinstance(value, ModuleType):
        yield f"import {value.__name__}" + f" as {name}" * (name != value.__name__)
    elif callable(value):
        module = getattr(value, "__module__", None) or "numpy"
        if module.partition(".")[0] == home.partition(".")[0]:
            yield from _surroundings(value, known)
            definition = deepcopy(_definition(value))
            definition.name = name
            yield ast.unparse(definition)
        else:
            yield f"from {module} import {value.__name__} as {name}"
    elif isinstance(value, np.ndarray | np.generic):
        yield "import numpy"
        yield f"{name} = numpy.array({value.tolist()!r}, dtype={value.dtype.name!r})[()]"
    else:
        try:
            ast.literal_eval(repr(value))
        except (ValueError, SyntaxError):
            kind = type(value).__name__
            raise ValueError(f"`{name}` is a {kind}: make it inside the function") from None
        yield f"{name} = {value!r}"


@cache
def _definition(function: Callable[..., object]) -> Definition:
    inner = inspect.unwrap(function)
    try:
        lines, start = inspect.findsource(inner)
    except (OSError, TypeError):
        raise ValueError(f"the source of {function!r} cannot be read: give it as text") from None
    nodes = list(ast.walk(ast.parse("".join(lines))))
    if inner.__name__ == "<lambda>":
        node = _lambda([node for node in nodes if isinstance(node, ast.Lambda)], inner.__code__)
        text = f"def _({ast.unparse(node.args)}): return ({ast.unparse(node.body)})"
        nodes, start = [*ast.parse(text).body], 0
    found = [n for n in nodes if isinstance(n, Definition) and n.lineno > start]
    definition = min(found, key=lambda node: node.lineno)
    if isinstance(inner, FunctionType):
        # A default such as `k=k` was evaluated where the function was made.
        defaults = zip(definition.args.defaults, inner.__defaults__ or (), strict=True)  # type: ignore[union-attr]
        definition.args.defaults = [  # type: ignore[union-attr]
            ast.Constant(value) if isinstance(value, int | float | str) else node
            for node, value in defaults
        ]
    return definition


def _lambda(candidates: list[ast.Lambda], code: CodeType) -> ast.Lambda:
    """Several may share a line, so take the smallest whose body holds all of `code`."""
    places = [(line, column) for line, _, column, end in code.co_positions() if line and end]
    holding = [
        node
        for node in candidates
        if node.lineno == code.co_firstlineno
        and all(
            (node.lineno, node.col_offset) <= place <= (node.end_lineno, node.end_col_offset)
            for place in places
        )
    ]
    return holding[-1]
