"""What a simulated copier does to an answer before handing it in."""

import ast
from collections.abc import Callable
from contextlib import suppress
from random import Random

NAMES = "acc answer item value total tmp thing entry current output res elem counter data".split()  # noqa: SIM905
REMARKS = ["check the value", "go through them all", "work it out", "keep track", "finish up"]
FILLERS = ["really", "also", "then", "just", "basically", "so"]

Disguise = Callable[[str, Random], str]


def renamed(code: str, chance: Random) -> str:
    tree = ast.parse(code)
    variables = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    local = sorted({node.id for node in variables if isinstance(node.ctx, ast.Store)})
    inside = {n.id for top in tree.body if hasattr(top, "body") for n in _names(top)}
    given = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    new = {old: f"{chance.choice(NAMES)}{n}" for n, old in enumerate(local)}
    for node in variables:
        if node.id in inside - given:
            node.id = new.get(node.id, node.id)
    return ast.unparse(tree)


def reformatted(code: str, chance: Random) -> str:
    lines = ast.unparse(ast.parse(code)).replace("    ", "  ").replace(", ", ",").split("\n")
    return "\n".join(line + "\n" * (chance.random() < 0.3) for line in lines)


def recommented(code: str, chance: Random) -> str:
    lines = ast.unparse(ast.parse(code)).split("\n")
    return "\n".join(
        f"{line}  # {chance.choice(REMARKS)}" if chance.random() < 0.3 else line for line in lines
    )


def reordered(code: str, chance: Random) -> str:
    """Swap neighbouring statements that do not touch what the other sets."""
    tree = ast.parse(code)
    for node in ast.walk(tree):
        block = getattr(node, "body", None)
        for at in range(len(block) - 1) if isinstance(block, list) else ():
            assert isinstance(block, list)
            if _independent(block[at], block[at + 1]):
                block[at], block[at + 1] = block[at + 1], block[at]
    return ast.unparse(tree)


def reworded(prose: str, chance: Random) -> str:
    """One word in eight is dropped, or gains another beside it."""
    words = []
    for word in prose.split():
        is_changed = chance.random() < 1 / 8
        words += chance.choice([[], [chance.choice(FILLERS), word]]) if is_changed else [word]
    return " ".join(words)


def disguised(code: str, disguises: list[Disguise], chance: Random) -> str:
    with suppress(SyntaxError):  # code that does not parse is copied as it is
        for disguise in disguises:
            code = disguise(code, chance)
    return code


def _names(node: ast.AST) -> list[ast.Name]:
    return [each for each in ast.walk(node) if isinstance(each, ast.Name)]


def _independent(first: ast.stmt, second: ast.stmt) -> bool:
    if isinstance(first, ast.FunctionDef) and isinstance(second, ast.FunctionDef):
        return True
    if not all(isinstance(each, ast.Assign | ast.AugAssign) for each in (first, second)):
        return False
    return not any(
        isinstance(one.ctx, ast.Store) or isinstance(other.ctx, ast.Store)
        for one in _names(first)
        for other in _names(second)
        if one.id == other.id
    )
