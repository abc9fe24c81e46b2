"""What a student may have meant by an expression or statement, such as `argmax` by `max`."""

import ast
import builtins
from collections.abc import Collection, Iterator
from itertools import pairwise

from perckit.checking.editing.edits import Replacement, altered

ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.MatMult, ast.FloorDiv)
MIXED_UP = [
    {"append", "extend", "add"},
    {"remove", "pop"},
    {"sum", "mean", "max", "min", "prod", "len", "median"},
    {"max", "maximum", "argmax"},
    {"min", "minimum", "argmin"},
    {"maximum", "minimum"},
    {"zeros_like", "ones_like"},
    {"empty", "zeros", "ones"},
    {"dot", "outer", "multiply"},
    {"hstack", "vstack", "column_stack"},
    {"exp", "log", "sqrt", "abs", "square"},
    {"tanh", "relu", "sigmoid", "sign"},
    {"rand", "randn"},
    {"float", "double", "int"},
    {"float32", "float64"},
    {"floor", "ceil", "round"},
    {"keys", "values", "items"},
    {"lower", "upper"},
    {"list", "set", "sorted", "tuple"},
]
REDUCTIONS = {"sum", "mean", "max", "min", "argmax", "argmin", "norm", "any", "all", "std", "var"}


def mix_ups(node: ast.AST) -> Iterator[Replacement]:
    """What may have been meant by `node`, beyond its mutations."""
    match node:
        case ast.BinOp(left, ast.BitXor(), ast.Constant() as right):
            yield ast.BinOp(left, ast.Pow(), right)
        case ast.BinOp(left, op, right):
            others = (ast.Div, ast.MatMult) if not isinstance(op, ast.Div) else ()
            yield from (altered(node, op=other()) for other in others if not isinstance(op, other))
            yield altered(node, left=right, right=left) if not is_power(node) else node.left
            if isinstance(op, ast.Mult) and isinstance(right, ast.Constant):
                yield ast.BinOp(left, ast.Pow(), right)
            # Brackets that are missing, or misplaced.
            if isinstance(left, ast.BinOp) and isinstance(left.op, ARITHMETIC):
                yield ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right))
            if isinstance(right, ast.BinOp) and isinstance(op, ARITHMETIC):
                yield ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right)
        case ast.BoolOp(values=values):
            yield from values
        case ast.Compare(left, [ast.Eq()], [other]):
            yield ast.Compare(left, [ast.In()], [other])
            if isinstance(other, ast.List | ast.Tuple) and not other.elts:
                yield ast.UnaryOp(ast.Not(), left)
        case ast.Compare(left, [ast.In() | ast.NotIn() as op], [other]):
            yield ast.Compare(left, [ast.Eq() if isinstance(op, ast.In) else ast.NotEq()], [other])
        case ast.Constant(int(value) | float(value)) if not isinstance(value, bool):
            numbers = {0, 1, -1, -value, 2 * value, value / 2} - {value, value + 1, value - 1}
            yield from map(ast.Constant, sorted(numbers))
        case ast.List(elts=[]) | ast.Tuple(elts=[]):
            yield from map(expression, ("[]", "()", "0"))
        case ast.List(items, ast.Load()) | ast.Tuple(items, ast.Load()):
            yield from items if len(items) == 1 else ()
            yield from (altered(node, elts=order) for order in _swaps(items))
        case ast.Subscript(value, index, ast.Load()):
            yield from (value, index) if isinstance(index, ast.Name) else (value,)
        case ast.Slice():
            yield from (altered(node, **{end: None}) for end in ("lower", "upper", "step"))
        case ast.IfExp(test, body, orelse):
            yield ast.IfExp(test, orelse, body)
        case ast.Attribute(value, name, ast.Load()):
            yield from (value, ast.Call(node, [], []))
            yield from (altered(node, attr=other) for other in _mixed_up_with(name))
        case ast.Name(name, ast.Load()):
            yield from (altered(node, id=o) for o in _mixed_up_with(name) if hasattr(builtins, o))
        case ast.Call():
            yield from _calls(node)
        case ast.Assign([target], value) if is_worked_out(value):
            if isinstance(target, ast.Name | ast.Attribute | ast.Subscript):
                yield from (ast.AugAssign(target, op(), value) for op in (ast.Add, ast.Sub))
        case ast.AugAssign(target, op, value):
            yield ast.Assign([target], ast.BinOp(expression(ast.unparse(target)), op, value))
        case ast.Expr(ast.Compare(ast.Name(name), [ast.Eq()], [value])):
            yield ast.Assign([ast.Name(name, ast.Store())], value)
        case ast.Expr(
            ast.Call(ast.Attribute(ast.Name(name)))
            | ast.Call(args=[ast.Name(name), *_])
            | ast.BinOp(ast.Name(name)) as value
        ):
            yield ast.Assign([ast.Name(name, ast.Store())], value)
        case ast.If(test, body, []):
            yield from (ast.While(test, body, []), body)
        case ast.If(test, body, rest):
            yield [altered(node, orelse=[]), *rest]
        case ast.While(test, body, []):
            yield ast.If(test, body, [])
        case ast.Break() | ast.Continue():
            yield ast.Continue() if isinstance(node, ast.Break) else ast.Break()
    if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call):
        yield ast.Expr(node.value)


def _calls(call: ast.Call) -> Iterator[ast.AST]:
    arguments, keywords, name = call.args, call.keywords, called(call)
    yield from (argument for argument in arguments[:1] if not isinstance(argument, ast.Starred))
    if isinstance(call.func, ast.Attribute):
        yield call.func.value if arguments or keywords else call.func
        yield call.func.value
    if len(arguments) == 1 and not keywords:
        yield ast.Subscript(call.func, arguments[0], ast.Load())
    yield from (altered(call, args=order) for order in _swaps(arguments))
    yield from (altered(call, args=_without(arguments, each)) for each in arguments)
    yield from (altered(call, keywords=_without(keywords, each)) for each in keywords)
    extras = ["reverse=True"] if name in ("sort", "sorted") else []
    extras += ["axis=0", "axis=1", "keepdims=True"] if name in REDUCTIONS else []
    for extra in (extra.split("=") for extra in extras):
        keyword = ast.keyword(extra[0], expression(extra[1]))
        yield altered(call, keywords=[*keywords, keyword])
    if name == "range" and len(arguments) == 1:
        yield altered(call, args=[ast.Constant(1), *arguments])


def _swaps(items: list[ast.expr]) -> Iterator[list[ast.expr]]:
    for place, (a, b) in enumerate(pairwise(items[:6])):
        yield [*items[:place], b, a, *items[place + 2 :]]


def _without(items: Collection[ast.AST], unwanted: ast.AST) -> list[ast.AST]:
    return [item for item in items if item is not unwanted]


def _mixed_up_with(name: str) -> list[str]:
    return sorted({other for group in MIXED_UP if name in group for other in group} - {name})


def expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def called(node: ast.AST) -> str | None:
    callee = getattr(node, "func", None)
    return getattr(callee, "id", None) or getattr(callee, "attr", None)


def is_power(node: ast.AST) -> bool:
    return isinstance(getattr(node, "op", None), ast.Pow)


def is_worked_out(value: ast.expr) -> bool:
    return not isinstance(value, ast.Constant) or isinstance(value.value, int | float)
