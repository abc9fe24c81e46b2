"""Mechanical mutants of a model answer: one small change each.

The mutation libraries rewrite a package's files and run its test suite for every mutant. An
answer is a few lines of a notebook cell, checked in milliseconds, so they do not fit.
"""

import ast
from collections.abc import Container
from difflib import ndiff

from perckit.checking.editing.edits import Tree, mutations
from perckit.checking.reading.statements import parse


def mutants(source: str, lines: Container[int]) -> dict[str, str]:
    """Every program that differs from `source` by one change on `lines`, with that change."""
    tree = Tree(parse(source))
    original = ast.unparse(tree.root)
    found: dict[str, str] = {}
    for node in list(ast.walk(tree.root)):
        for variant in mutations(node) if getattr(node, "lineno", 0) in lines else ():
            with tree.swapped(node, variant):
                text = ast.unparse(tree.root)
            if text != original:
                found.setdefault(text, _change(original, text))
    return found


def _change(original: str, mutated: str) -> str:
    """The changed line, or "without" the dropped one."""
    difference = list(ndiff(original.splitlines(), mutated.splitlines()))
    old, new = ([line[1:].strip() for line in difference if line[0] == sign] for sign in "-+")
    return f"without {old[0]}" if new == ["pass"] else new[0]
