"""One small change to a syntax tree. The audit makes slips with these; the check undoes slips."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any, TypeVar

Node = TypeVar("Node", bound=ast.AST)
Replacement = ast.AST | list[ast.stmt]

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


def mutations(node: ast.AST) -> Iterator[ast.AST]:
    """`node` with another operator or constant, with a part left out, or dropped."""
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield from (altered(node, op=other()) for other in OPERATORS.get(type(op), ()))
        case ast.Compare(ops=[first, *rest]):
            yield from (altered(node, ops=[other(), *rest]) for other in OPERATORS[type(first)])
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield from (ast.parse(repr(value + step), mode="eval").body for step in (1, -1))
        case ast.Attribute(attr=name) if name in OPPOSITES:
            yield altered(node, attr=OPPOSITES[name])
        case ast.Name(id=name) if name in OPPOSITES:
            yield altered(node, id=OPPOSITES[name])
    match node:
        case ast.BinOp(left=left, right=right):
            yield from (left, right)
        case ast.AugAssign(target=target, value=amount):
            yield ast.Assign([target], amount)
        case ast.Expr(value=ast.Constant()):
            return  # a docstring
    if isinstance(node, DROPPABLE):
        yield ast.Pass()


def altered(node: Node, **fields: object) -> Node:
    """A node like this one, which shares all that `fields` does not replace."""
    twin = copy(node)
    vars(twin).update(fields)
    return twin


class Tree:
    """A syntax tree in which one node at a time can be exchanged, at no cost in copying."""

    def __init__(self, root: ast.AST) -> None:
        self.root = root
        self._places: dict[ast.AST, tuple[ast.AST, str]] = {}
        for parent in ast.walk(root):
            for field, value in ast.iter_fields(parent):
                for child in value if isinstance(value, list) else [value]:
                    if isinstance(child, ast.AST):
                        self._places[child] = parent, field

    def parent(self, node: ast.AST) -> ast.AST:
        return self._places[node][0]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._places:
            node = self.parent(node)
            yield node

    def put(self, old: ast.AST, new: Replacement) -> None:
        parent, field = self._places[old]
        nodes: list[Any] = new if isinstance(new, list) else [new]
        for node in nodes:
            _locate(node, old)
        held = getattr(parent, field)
        if isinstance(held, list):
            place = held.index(old)
            setattr(parent, field, [*held[:place], *nodes, *held[place + 1 :]])
        else:
            setattr(parent, field, new)

    @contextmanager
    def swapped(self, old: ast.AST, new: Replacement) -> Iterator[None]:
        parent, field = self._places[old]
        held = getattr(parent, field)
        self.put(old, new)
        try:
            yield
        finally:
            setattr(parent, field, held)


def _locate(node: ast.AST, like: ast.AST) -> None:
    """Give new nodes a position, without which they cannot be compiled."""
    if "lineno" in node._attributes and not hasattr(node, "lineno"):
        ast.copy_location(node, like)
    for child in ast.iter_child_nodes(node):
        if not hasattr(child, "lineno"):
            _locate(child, like)
