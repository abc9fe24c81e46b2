"""Reads code as a graph of operations on its inputs, in which style leaves little trace.

Variables give way to what they hold, so names and temporaries vanish. An item stands for its
collection and a running total for a sum, so a loop reads like the array expression that it spells
out. Conversions of type and shape are left out.
"""

import ast
import builtins
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from perckit.checking.reading.statements import defined, parse

MOST_OPERANDS = 8
MISSPELT = 0.85  # how like its proper name a function's must be
LIBRARIES = {"np", "numpy", "torch", "F", "nn", "math", "pd", "scipy", "plt"}
CONVERSIONS = {
    *("array", "asarray", "tensor", "as_tensor", "list", "tuple", "float", "int", "double", "long"),
    *("astype", "to", "copy", "clone", "item", "tolist", "numpy", "detach", "atleast_1d"),
    *("reshape", "view", "squeeze", "unsqueeze", "ravel", "flatten", "T", "t", "transpose"),
}
SIZES = {"len", "shape", "size", "numel", "ndim"}
SYNONYMS = {
    word: words.split()[0]
    for words in (
        "MatMult dot matmul mm mv inner",
        "Mult multiply mul outer",
        "Add add",
        "Sub subtract",
        "Div divide",
        "Pow pow power",
        "join cat concatenate hstack vstack column_stack stack",
        "max maximum amax",
        "min minimum amin",
        "sum count_nonzero",
        "abs absolute fabs",
    )
    for word in words.split()
}
FILLED = {"zeros": "0", "zeros_like": "0", "ones": "1", "ones_like": "1"}
MIRRORED = {"Gt": "Lt", "GtE": "LtE"}
JUMPS = (ast.Return, ast.Break, ast.Continue)


@dataclass(frozen=True, eq=False)
class Node:
    """An input, a constant, or an operation on other nodes."""

    label: str
    operands: tuple["Node", ...] = ()
    line: int = 0
    is_data: bool = False  # it depends on what an input holds, and not only on its size


SIZE, INDEX, NOTHING, LIBRARY = Node("size"), Node("index"), Node("None"), Node("library")


@lru_cache(maxsize=256)  # a stub is read for every student
def operations(cell: str, names: tuple[str, ...], others: tuple[str, ...] = ()) -> list[Node]:
    """Each operation by which `cell` works out `names`, which are functions or variables.

    It may call functions that the `others` among the cells define.
    """
    functions = _functions(cell)
    meant = (match for name in names for match in get_close_matches(name, functions, 1, MISSPELT))
    own = [functions.pop(name) for name in dict.fromkeys([*meant])]
    reader = _Reader({n: f for other in others for n, f in _functions(other).items()} | functions)
    with suppress(RecursionError):
        for function in own:
            reader.function(function, _inputs(function.args))
        if not own and not any("." in name for name in names):
            reader.block(parse(cell).body)
    return [node for node in reader.operations.values() if node not in reader.merged]


def _functions(cell: str) -> dict[str, ast.FunctionDef]:
    return {name: n for name, n in defined(cell).items() if isinstance(n, ast.FunctionDef)}


def _inputs(parameters: ast.arguments) -> list[Node]:
    return [Node(f"#{place}", is_data=True) for place in range(len(parameters.args))]


class _Reader:
    def __init__(self, helpers: dict[str, ast.FunctionDef]) -> None:
        self.operations: dict[object, Node] = {}  # what is worked out twice is here once
        self.merged: set[Node] = set()  # sums and products that became part of longer ones
        self._helpers = helpers
        self._results: dict[str, Node] = {}  # of the helpers, each of which is read once
        self._variables: dict[str, Node] = {}
        self._returned: list[Node] = []
        self._condition: Node | None = None
        self._loops = self._calls = 0  # how many it is inside
        self._line = 0  # inside a helper, that of the call

    def function(self, function: ast.FunctionDef, arguments: Sequence[Node]) -> Node:
        outer = self._variables, self._returned
        given = zip((parameter.arg for parameter in function.args.args), arguments, strict=False)
        self._variables, self._returned = self._variables | dict(given), []
        self.block(function.body)
        result = self._returned[-1] if self._returned else NOTHING
        self._variables, self._returned = outer
        return result

    def block(self, statements: Sequence[ast.stmt], condition: Node | None = None) -> None:
        outer = self._condition
        self._condition = condition or outer
        for statement in statements:
            self._line = self._line if self._calls else statement.lineno
            self._statement(statement)
        self._condition = outer

    def _statement(self, statement: ast.stmt) -> None:
        match statement:
            case ast.FunctionDef(name):
                self._helpers[name] = statement
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                for target, node in zip(targets, self._values(values), strict=False):
                    self._assign(target, node)
            case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, ast.expr() as value):
                self._assign(target, self._value(value))
            case ast.AugAssign(target, op, value):
                self._assign(target, self._value(ast.BinOp(target, op, value)))
            case ast.Expr(ast.Call(ast.Attribute(owner, "append"), [item])):
                self._assign(owner, self._value(item))
            case ast.Return(ast.expr() as value):
                self._returned.append(self._conditional(self._value(value)))
            case ast.Expr(ast.BinOp() as value):  # as if it were kept
                self._conditional(self._value(value))
            case ast.Expr(value):
                self._value(value)
            case ast.If(test, body, rest):
                condition = self._value(test)
                self._apply("where", [condition])
                self.block(body, condition)
                self.block(rest, condition)
                self._condition = condition if isinstance(body[-1], JUMPS) else self._condition
            case ast.For(body=body) | ast.While(body=body):
                self._enter_loop(statement)
                self._loops += 1
                self.block(body)
                self._loops -= 1
            case ast.With(body=body) | ast.Try(body=body):
                self.block(body)

    def _enter_loop(self, loop: ast.For | ast.While | ast.comprehension) -> None:
        if isinstance(loop, ast.While):
            self._apply("where", [self._value(loop.test)])
        else:
            self._bind_items(loop.target, loop.iter)

    def _bind_items(self, target: ast.expr, over: ast.expr) -> None:
        match target, over:
            case ast.Tuple(targets), ast.Call(ast.Name("zip"), collections):
                for each, collection in zip(targets, collections, strict=False):
                    self._bind_items(each, collection)
            case ast.Tuple([counter, item]), ast.Call(ast.Name("enumerate"), [collection, *_]):
                self._variables[ast.unparse(counter)] = INDEX
                self._bind_items(item, collection)
            case _:
                node = self._value(over)
                names = (each.id for each in ast.walk(target) if isinstance(each, ast.Name))
                self._variables |= dict.fromkeys(names, INDEX if node.label == "range" else node)

    def _assign(self, target: ast.expr, node: Node) -> None:
        match target:
            case ast.Tuple(targets) | ast.List(targets):
                self._variables |= {ast.unparse(each): node for each in targets}
            case ast.Subscript(owner, index) if not isinstance(index, ast.Constant):
                part = self._value(target)
                if part.label == "where" and part not in node.operands:
                    node = self._apply("where", [*part.operands, node])
                self._assign(owner, node)
            case _:
                name, result = ast.unparse(target), self._conditional(node)
                old = self._variables.get(name)
                # A variable that a loop updates goes on standing for what it started as.
                if not (self._loops and old and old in node.operands):
                    self._variables[name] = result if old else node
                elif old.label in ("0", "sum") and node.label == "Add" and old.operands[1:] == ():
                    terms = [each for each in node.operands if each is not old]
                    self._variables[name] = self._total(old, terms)

    def _total(self, start: Node, terms: list[Node]) -> Node:
        """A running total. One that adds up constants counts how often its condition holds."""
        is_count = self._condition and not any(term.is_data for term in terms)
        total = self._apply("sum", [self._condition] if is_count and self._condition else terms)
        return start if start.operands else total

    def _conditional(self, node: Node) -> Node:
        return self._apply("where", [self._condition, node]) if self._condition else node

    def _values(self, expressions: Iterable[ast.AST]) -> list[Node]:
        return [self._value(each) for each in expressions if isinstance(each, ast.expr)]

    def _value(self, expression: ast.expr) -> Node:
        match expression:
            case ast.Constant(value) | ast.UnaryOp(ast.USub(), ast.Constant(value)):
                sign = "-" * isinstance(expression, ast.UnaryOp)
                return Node(sign + repr(value).removesuffix(".0"))
            case ast.Name() | ast.Attribute() | ast.Subscript() if (
                ast.unparse(expression) in self._variables
            ):
                return self._variables[ast.unparse(expression)]
            case ast.Name(name):
                return LIBRARY if name in LIBRARIES else Node(name, is_data=True)
            case ast.Attribute(owner, name) | ast.Subscript(owner, ast.Constant(str(name))):
                node = self._value(owner)
                if name in CONVERSIONS | SIZES:
                    return self._apply(name, [node])
                return node if node is LIBRARY else Node(f".{name}", is_data=node.is_data)
            case ast.Subscript(owner, index):
                node, indices = self._value(owner), self._values(getattr(index, "elts", [index]))
                keys = [key for key in indices if key.label not in ("index", "None", ":")]
                return self._apply("where", [node, *keys]) if keys and node is not SIZE else node
            case ast.Slice(None, None, None):
                return Node(":")
            case ast.BinOp(left, op, right):
                return self._apply(type(op).__name__, self._values([left, right]))
            case ast.UnaryOp(ast.USub(), operand):
                return self._apply("Mult", [Node("-1"), self._value(operand)])
            case ast.BoolOp(op, values):
                return self._apply(type(op).__name__, self._values(values))
            case ast.Compare(left, [op, *_], [right, *_]):
                return self._apply(type(op).__name__, self._values([left, right]))
            case ast.IfExp():
                return self._apply("where", self._values(ast.iter_child_nodes(expression)))
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                for loop in loops:
                    self._enter_loop(loop)
                tests = self._values(test for loop in loops for test in loop.ifs)
                node = self._value(item)
                return self._apply("where", [*tests, node]) if tests else node
            case ast.List([item]) | ast.Tuple([item]) | ast.Starred(item):
                return self._value(item)
            case ast.NamedExpr(target, value):
                self._assign(target, self._value(value))
                return self._value(target)
            case ast.Lambda(parameters, body):
                names = (parameter.arg for parameter in parameters.args)
                self._variables |= dict(zip(names, _inputs(parameters), strict=True))
                return self._value(body)
            case ast.Call():
                return self._call(expression)
        parts = self._values(ast.iter_child_nodes(expression))
        kind = "Tuple" if isinstance(expression, ast.List) else type(expression).__name__
        return self._apply(kind, parts)

    def _call(self, call: ast.Call) -> Node:
        name = getattr(call.func, "attr", None) or getattr(call.func, "id", "call")
        keywords = (each.value for each in call.keywords if each.arg != "dtype")
        arguments = self._values([*call.args, *keywords])
        if isinstance(call.func, ast.Attribute):
            owner = self._value(call.func.value)
            arguments = arguments if owner is LIBRARY else [owner, *arguments]
        elif name in self._variables:
            name = self._variables[name].label  # as of `loss = MSELoss()`
        elif name in CONVERSIONS and not hasattr(builtins, name) and name not in self._helpers:
            return self._results.get(name) or self._apply(f"{name}()", arguments)  # not a library's
        if helper := self._helpers.pop(name, None):
            self._calls += 1
            self._results[name] = self.function(helper, arguments)
            self._calls -= 1
        return self._results.get(name) or self._apply(SYNONYMS.get(name, name), arguments)

    def _apply(self, label: str, operands: list[Node]) -> Node:
        """The node for an operation, in its standard spelling."""
        match label, operands:
            case _, [first, *_] if label in CONVERSIONS:
                return first
            case _ if label in SIZES:
                return SIZE
            case _ if label in FILLED:
                return Node(FILLED[label])
            case "print" | "JoinedStr" | "FormattedValue", _:
                return NOTHING
            case "MatMult", [_, _]:
                return self._apply("sum", [self._apply("Mult", operands)])
            case "sign", [value]:
                is_positive = self._apply("Lt", [Node("0"), value])
                return self._apply("where", [is_positive, Node("1"), Node("-1")])
            case "mean", [_, *_]:
                return self._apply("Div", [self._apply("sum", operands), SIZE])
            case "Sub", [left, right]:
                return self._apply("Add", [left, self._apply("Mult", [Node("-1"), right])])
            case "Div", [left, right]:
                return self._apply("Mult", [left, self._apply("inverse", [right])])
            case "Gt" | "GtE", _:
                return self._apply(MIRRORED[label], operands[::-1])
            case "Add" | "Mult", _:
                self.merged.update(each for each in operands if each.label == label)
                inner = (each.operands if each.label == label else [each] for each in operands)
                operands = [operand for group in inner for operand in group]
        is_data = any(operand.is_data for operand in operands)
        node = Node(label, (*operands[:MOST_OPERANDS],), self._line, is_data)
        identity = label, *(each if each.operands else each.label for each in node.operands)
        return self.operations.setdefault(identity, node)
