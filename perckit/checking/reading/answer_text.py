"""Reads an answer's text: which cell holds it, whether it is Python, and what the student wrote."""

import ast
import re
import warnings
from collections.abc import Mapping, Sequence
from functools import lru_cache
from textwrap import dedent
from typing import Any

from perckit.checking.reading.statements import (
    DEFINITIONS,
    MAGIC,
    UNPARSED,
    defined,
    parse,
    statements,
    syntax_tree,
)

CHECK_CALL = re.compile(r"""^(?:perckit\.)?check\(\s*["']([^"']+)["']\s*\)""", re.MULTILINE)
FILLER = re.compile(r"""pass$|raise NotImplementedError|(\w+ = |return ?)?(\.\.\.)?$|['"]""")


def cells_run(namespace: Mapping[str, Any]) -> list[str]:
    """The text of each cell that this kernel has been given, oldest first."""
    shell = namespace["get_ipython"]() if "get_ipython" in namespace else None
    return list(shell.history_manager.input_hist_raw) if shell else []


def defining_cell(name: str, cells: Sequence[str]) -> str | None:
    """The last of `cells` that defines the variable `name`, or for "Class.method" the class.

    It goes by the text, so that code which Python cannot read is found too.
    """
    word = re.escape(name.partition(".")[0])
    assignment = rf"(?:\w+ *, *)*{word}(?: *, *\w+)* *(?::[^=\n]+)?=(?!=)"
    definition = re.compile(rf"^(?:(?:def|class) +{word}\b|{assignment})", re.MULTILINE)
    found = (c for c in reversed(cells) if definition.search(c) or definition.match(c.lstrip()))
    return next(found, None)


def code_lines(cell: str) -> list[str]:
    """The lines of a cell, less blank ones, comments and magics."""
    lines = (line.rstrip() for line in cell.splitlines())
    return [line for line in lines if line and not line.lstrip().startswith(("#", "%", "!"))]


def syntax_error(cell: str) -> SyntaxError | None:
    """Why Python cannot run any of `cell`, if that is so."""
    code = syntax_tree(cell) or MAGIC.sub(r"\1pass", dedent(cell))
    try:
        # Only compiling finds a `return` outside a function.
        with warnings.catch_warnings(action="ignore"):
            compile(code, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except UNPARSED as error:
        return error if isinstance(error, SyntaxError) else SyntaxError("it cannot be parsed")
    return None


def heading(statement: ast.stmt) -> str:
    """A statement without the blocks below it, spelt in one standard way."""
    return ast.unparse(statement).partition("\n")[0]


@lru_cache(maxsize=256)
def supplied(stub: str) -> frozenset[str]:
    """The heading of each statement that students were given."""
    return frozenset(heading(n) for n in ast.walk(parse(stub)) if isinstance(n, ast.stmt))


def is_supplied(line: str, stub: str) -> bool:
    """Whether a line of the answer's cell stands just as students were given it."""
    return line.rstrip() in stub.splitlines()


def _nodes_and_parameters(cell: str, names: Sequence[str]) -> tuple[list[ast.AST], set[str]]:
    functions = (node for name, node in defined(cell).items() if name in names)
    nodes = [node for function in functions for node in ast.walk(function)]
    return nodes, {node.arg for node in nodes if isinstance(node, ast.arg)} - {"self"}


def has_parameters(cell: str, names: Sequence[str]) -> bool:
    return bool(_nodes_and_parameters(cell, names)[1])


def parameters_used(cell: str, names: Sequence[str]) -> set[str]:
    """The parameters that the functions `names` read, with those that are kept in `self`."""
    nodes, parameters = _nodes_and_parameters(cell, names)
    read = (n for n in nodes if isinstance(getattr(n, "ctx", None), ast.Load))
    texts = (ast.unparse(node) for node in read if isinstance(node, ast.Name | ast.Attribute))
    return {text for text in texts if text in parameters or text in _kept(cell)}


@lru_cache(maxsize=256)
def _kept(cell: str) -> set[str]:
    """The attributes in which a class keeps its parameters, as in `self.rate = rate`."""
    return {f"self.{name}" for name in re.findall(r"self\.(\w+) = \1\b", cell)}


def is_begun(cell: str, names: Sequence[str], stub: str) -> bool:
    """Whether the definitions of `names` hold any statement of the student's own."""
    # An answer under a misspelt name has been begun too.
    own = [each.node for each in statements(cell) if not each.binds.isdisjoint(names)]
    own += [node for name, node in defined(cell).items() if name in names]
    nodes = (node for each in own or parse(cell).body for node in ast.walk(each))
    found = (n for n in nodes if isinstance(n, ast.stmt) and not isinstance(n, DEFINITIONS))
    return any(not FILLER.match(text) for text in {*map(heading, found)} - supplied(stub))
