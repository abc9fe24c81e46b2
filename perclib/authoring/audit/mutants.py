"""Mechanical mutants of a model answer: one small change each.

The mutation libraries rewrite a package's files and run its test suite for every mutant. An
answer is a few lines of a notebook cell, checked in milliseconds, so they do not fit.
"""

import ast
from collections.abc import Container, Iterator
from copy import deepcopy
from dataclasses import dataclass
from difflib import ndiff

OPERATORS: dict[type[ast.AST], tuple[type[ast.AST], ...]] = {
    ast.Add: (ast.Sub, ast.Mult, ast.Div),
    ast.Sub: (ast.Add, ast.Mult, ast.Div),
    ast.Mult: (ast.Add, ast.Sub, ast.Pow),
    ast.Div: (ast.Mult, ast.Sub, ast.FloorDiv),
    ast.FloorDiv: (ast.Mult, ast.Mod),
    ast.Mod: (ast.Mult, ast.FloorDiv),
    ast.Pow: (ast.Mult, ast.Add),
    ast.MatMult: (ast.Mult, ast.Add),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt, ast.GtE, ast.Eq),
    ast.LtE: (ast.Lt, ast.Gt, ast.GtE, ast.Eq),
    ast.Gt: (ast.GtE, ast.Lt, ast.LtE, ast.Eq),
    ast.GtE: (ast.Gt, ast.Lt, ast.LtE, ast.Eq),
    ast.Eq: (ast.NotEq, ast.Lt, ast.Gt),
    ast.NotEq: (ast.Eq, ast.Lt, ast.Gt),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
PAIRS = [("min", "max"), ("argmin", "argmax"), ("sum", "mean"), ("any", "all"), ("zeros", "ones")]
OPPOSITES = dict(PAIRS) | {b: a for a, b in PAIRS}
DROPPABLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.If, ast.For, ast.While, ast.Break)


@dataclass(frozen=True)
class Mutant:
    change: str  # the changed line, or "without" the dropped one
    source: str


def mutants(source: str, lines: Container[int]) -> list[Mutant]:
    """Every distinct program that differs from `source` by one change on `lines`."""
    tree = ast.parse(source)
    original = ast.unparse(tree)
    found: dict[str, Mutant] = {}
    for index, node in enumerate(ast.walk(tree)):
        if getattr(node, "lineno", 0) in lines:
            for variant in _variants(node):
                copy = deepcopy(tree)
                swapped = _Swap(list(ast.walk(copy))[index], variant).visit(copy)
                text = ast.unparse(ast.fix_missing_locations(swapped))
                if text != original:
                    found.setdefault(text, Mutant(_change(original, text), text))
    return list(found.values())


def _variants(node: ast.AST) -> Iterator[ast.AST]:
    def with_(**fields: object) -> ast.AST:
        return type(node)(**dict(ast.iter_fields(node)) | fields)

    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield from (with_(op=other()) for other in OPERATORS.get(type(op), ()))
        case ast.Compare(ops=[first, *rest]):
            yield from (with_(ops=[other(), *rest]) for other in OPERATORS[type(first)])
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield from (ast.parse(repr(value + step), mode="eval").body for step in (1, -1))
        case ast.Attribute(attr=name) if name in OPPOSITES:
            yield with_(attr=OPPOSITES[name])
        case ast.Name(id=name) if name in OPPOSITES:
            yield with_(id=OPPOSITES[name])
    match node:
        case ast.BinOp(left=left, right=right):
            yield from (left, right)
        case ast.AugAssign(target=target, value=amount):
            yield ast.Assign([target], amount)
        case ast.Expr(value=ast.Constant()):
            return  # a docstring
    if isinstance(node, DROPPABLE):
        yield ast.Pass()


class _Swap(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self.old, self.new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self.new if node is self.old else self.generic_visit(node)


def _change(original: str, mutated: str) -> str:
    difference = list(ndiff(original.splitlines(), mutated.splitlines()))
    old, new = ([line[1:].strip() for line in difference if line[0] == sign] for sign in "-+")
    return f"without {old[0]}" if new == ["pass"] else new[0]
