"""The slips that programmers make in any subject, each as the edit that would undo it."""

import ast
import builtins
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum
from itertools import product

from perckit.checking.editing.copies import AnswerCopy
from perckit.checking.editing.edits import Replacement, Tree, altered, mutations
from perckit.checking.editing.guards import EXPONENT_GUARD
from perckit.checking.editing.mix_ups import called, expression, is_power, is_worked_out, mix_ups
from perckit.checking.editing.moves import JUMPS, is_docstring, moved_out, rearranged

ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)


class Aspect(Enum):
    """What a student is told to look at. Each is too broad to give the edit away."""

    COMPARISON = "the comparison"
    CONDITION = "the condition"
    ARITHMETIC = "the arithmetic"
    NUMBERS = "the values written there"
    NAMES = "the names that it uses"
    CALL = "what is called, and with what"
    VALUE = "what each part of it works out to"
    KEPT = "where its result is kept"
    RETURN = "what is returned, and when"
    PRINTED = "whether the result is printed or returned"
    JUMP = "what it cuts short"
    SKIPPED = "the lines below it, which it keeps from ever running"
    PLACE = "where it stands, and how far it is indented"
    STATEMENT = "what that statement does"
    LOOP = "what the loop runs over, and when it stops"
    MISSING = "what has to happen just before or after it"
    EDGE = "what happens on the smallest input"


@dataclass(frozen=True)
class Edit:
    """One change to a syntax tree, with the line and the aspect that the student is told of."""

    old: ast.AST
    new: Replacement
    aspect: Aspect
    line: int


def is_stub(function: ast.FunctionDef) -> bool:
    """Whether it has a gap left, or works nothing out. Mending it would be writing the answer."""
    nodes = [node for statement in function.body for node in ast.walk(statement)]
    for node in nodes:
        match node:
            case ast.Name("NotImplementedError"):
                return True
            case ast.Expr(ast.Constant(gap)) | ast.Assign(value=ast.Constant(gap)) if gap is ...:
                return True
    work = (ast.BinOp, ast.Compare, ast.AugAssign, ast.Subscript, ast.comprehension, ast.Call)
    return not any(isinstance(node, work) and called(node) != "print" for node in nodes)


class Slips:
    """Each of RANKS yields one kind of edit to a function of the `answer`."""

    def __init__(self, tree: Tree, function: ast.FunctionDef, answer: AnswerCopy) -> None:
        self.tree, self.function, self.libraries = tree, function, answer.libraries
        roots = [*function.body, *function.args.defaults]
        found = [node for root in roots for node in ast.walk(root) if hasattr(node, "lineno")]
        found = [n for n in found if EXPONENT_GUARD not in (called(n), getattr(n, "id", None))]
        self.nodes = sorted(found, key=_line)
        self.parameters = [node.arg for node in ast.walk(function) if isinstance(node, ast.arg)]
        self.names = [node for node in self.nodes if isinstance(node, ast.Name)]
        stored = [node.id for node in self.names if isinstance(node.ctx, ast.Store)]
        self.own = [name for name in dict.fromkeys(self.parameters + stored) if name != "self"]
        self.defined = {*self.parameters, *self.own, *answer.variables, *dir(builtins)}
        self.strangers = [node for node in self.names if node.id not in self.defined]
        attributes = [
            ast.unparse(node)
            for node in self.nodes
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self"
            if not self._is_callee(node)
        ]
        self.variables = list(dict.fromkeys(self.own + attributes))
        self.inputs = [a.arg for a in function.args.args if a.arg != "self"]
        self.values = [node for node in self.nodes if self._is_value(node)]

    def stray_jumps(self) -> Iterator[Edit]:
        """A jump that should go. It is tried first, so that the lines it skips are not blamed."""
        for node in self.nodes:
            if isinstance(node, JUMPS):
                parent = self.tree.parent(node)
                ends = (getattr(parent, field, [])[-1:] for field in ("body", "orelse"))
                yield _edit(node, ast.Pass(), Aspect.JUMP if [node] in ends else Aspect.SKIPPED)

    def operators(self) -> Iterator[Edit]:
        for node in self.nodes:
            if isinstance(node, ast.Compare):
                for place, op in enumerate(node.ops):
                    for other in ORDERINGS if isinstance(op, (*ORDERINGS, ast.Is)) else ():
                        if not isinstance(op, other):
                            ops = [*node.ops[:place], other(), *node.ops[place + 1 :]]
                            yield _edit(node, altered(node, ops=ops), Aspect.COMPARISON)
        for node in self.nodes:
            aspect = _aspect(node)
            for new in mutations(node):
                is_done = isinstance(node, ast.Compare) and isinstance(node.ops[0], ORDERINGS)
                # A power of anything but a constant can be too large to work out.
                if not is_done and not is_power(new):
                    yield _edit(node, new, Aspect.STATEMENT if type(new) is ast.Pass else aspect)
            yield from (_edit(node, new, aspect) for new in mix_ups(node))

    def wrong_starts(self) -> Iterator[Edit]:
        """A variable that starts from the wrong value, or a loop that runs over the wrong range."""
        firsts = [f"{name}[0]" for name in self.inputs]
        sizes = [f"len({name})" for name in self.inputs]
        for node in self.nodes:
            match node:
                case ast.Assign([ast.Name()], value):
                    for text in ("[]", "0", "()", *firsts, *sizes):
                        yield _edit(value, expression(text), Aspect.VALUE)
                case ast.For(iter=over):
                    for text in (*self.own, *(f"range({size})" for size in sizes)):
                        yield _edit(over, expression(text), Aspect.LOOP)
                case ast.Compare(left, [_], [right]):
                    for form in ("_[0]", "_[1]", "len(_)", "abs(_)"):
                        a, b = (_filled(form, side) for side in (left, right))
                        yield _edit(node, altered(node, left=a, comparators=[b]), Aspect.COMPARISON)
                case ast.Call(ast.Attribute(owner), [item]) if called(node) in ("extend", "add"):
                    for inner in getattr(item, "args", [])[:1]:
                        new = ast.Call(ast.Attribute(owner, "append", ast.Load()), [inner], [])
                        yield _edit(node, new, Aspect.CALL)

    def misnamed(self) -> Iterator[Edit]:
        """One name for another, throughout a statement or the rest of the function."""
        simple = (n for n in self.nodes if isinstance(n, ast.stmt) and not hasattr(n, "body"))
        for holder in (self.function, *simple):
            inner = holder.body if holder is self.function else [holder]
            names = [n for each in inner for n in ast.walk(each) if isinstance(n, ast.Name)]
            for old, times in Counter(name.id for name in names).items():
                is_suspect = old not in self.defined if holder is self.function else old in self.own
                if times > 1 and is_suspect:
                    line = min(_line(name) for name in names if name.id == old)
                    for other in (other for other in self.own if other != old):
                        yield Edit(holder, _renamed(holder, old, other), Aspect.NAMES, line)

    def returns(self) -> Iterator[Edit]:
        results = [
            *self.variables,
            *(f"len({name})" for name in self.own),
            *("True", "False", "0", "1", "-1"),
        ]
        for node in self.nodes:
            match node:
                case ast.Return(ast.Call(ast.Attribute(owner)) as call):
                    yield _edit(node, [ast.Expr(call), ast.Return(owner)], Aspect.RETURN)
                case ast.Expr(ast.Call(ast.Name("print"), [*_, shown])):
                    yield _edit(node, ast.Return(shown), Aspect.PRINTED)
            if isinstance(node, ast.Return | ast.Break):
                for result in results:
                    yield _edit(node, ast.Return(expression(result)), Aspect.RETURN)
        last = self.function.body[-1]
        if not isinstance(last, ast.Return):
            for result in results:
                new = [last, ast.Return(expression(result))]
                yield Edit(last, new, Aspect.RETURN, _last_line(last))
        for node in self.nodes:
            match node:
                case ast.Expr(value) | ast.Assign(value=value) if is_worked_out(value):
                    yield _edit(node, ast.Return(value), Aspect.RETURN)

    def moves(self) -> Iterator[Edit]:
        for parent, field in product((self.function, *self.nodes), ("body", "orelse")):
            block = getattr(parent, field, None)
            if not isinstance(block, list):
                continue
            for place, statement in enumerate(block):
                for lines, line in moved_out(statement):
                    yield Edit(statement, lines, Aspect.PLACE, line)
                for lines, line in rearranged(statement, block[place + 1 :]):
                    new = altered(parent, **{field: [*block[:place], *lines]})
                    yield Edit(parent, new, Aspect.PLACE, line)

    def variables_mixed_up(self) -> Iterator[Edit]:
        read, strangers = {node.id for node in self.names}, self.strangers
        for stranger in strangers:
            for name in get_close_matches(stranger.id, sorted(self.defined), 3, 0.6):
                yield _edit(stranger, altered(stranger, id=name), Aspect.NAMES)
        # A parameter or a variable that has one name where it is set, and another where it is read.
        orphans = [node.id for node in self.names if node.id not in (*self.parameters, *self.own)]
        for name in dict.fromkeys(orphans) if strangers else ():
            for parameter in (a for a in self.function.args.args if a.arg not in read):
                yield _edit(parameter, altered(parameter, arg=name), Aspect.NAMES)
        for node in self.nodes:
            is_variable = isinstance(node, ast.Name | ast.Attribute) and not self._is_callee(node)
            text = ast.unparse(node) if is_variable else ""
            is_number = isinstance(node, ast.Constant) and type(node.value) in (int, float)
            is_outer = isinstance(node, ast.Name) and node in self.values
            if is_number or is_outer or node in strangers or text in self.variables:
                for name in (name for name in self.variables if name != text):
                    new = expression(name)
                    vars(new)["ctx"] = getattr(node, "ctx", ast.Load())
                    yield _edit(node, new, Aspect.NUMBERS if is_number else Aspect.NAMES)

    def unknown_names(self) -> Iterator[Edit]:
        """A name that lacks its library's, or under which a result should have been kept."""
        for stranger, (alias, library) in product(self.strangers, self.libraries.items()):
            if stranger.id in vars(library):
                yield _edit(stranger, expression(f"{alias}.{stranger.id}"), Aspect.NAMES)
            if isinstance(self.tree.parent(stranger), ast.Attribute):
                yield _edit(stranger, expression(alias), Aspect.NAMES)
        unset = dict.fromkeys(node.id for node in self.strangers if not self._is_callee(node))
        for name, node in product(unset, self.nodes):
            match node:
                case (
                    ast.Expr(ast.Call(ast.Name("print"), [*_, value]))
                    | ast.Expr(value)
                    | ast.Assign([ast.Name()], value)
                ) if is_worked_out(value):
                    yield _edit(node, ast.Assign([ast.Name(name, ast.Store())], value), Aspect.KEPT)

    def statements_missing(self) -> Iterator[Edit]:
        first = next(s for s in self.function.body if not is_docstring(s))
        for name in self.inputs:
            for result in ("0", name, "[]", "False", "True", "None"):
                guard = _statement(f"if len({name}) == 0: return {result}")
                yield _edit(first, [guard, first], Aspect.EDGE)
        for name in (name for name in self.own if name not in self.parameters):
            for start in ("0", "[]", "-1"):
                yield _edit(first, [_statement(f"{name} = {start}"), first], Aspect.MISSING)
        for node in self.nodes:
            if isinstance(node, ast.For | ast.While) and self.tree.parent(node) is self.function:
                for result in (*self.own, *(f"len({name})" for name in self.inputs)):
                    yield _after(node, _statement(f"return {result}"))
            if isinstance(node, ast.If):
                for exit_ in (ast.Break(), ast.Continue()):
                    yield _after(node.body[-1], exit_)
            if isinstance(node, ast.While):
                tested = {n.id for n in ast.walk(node.test) if isinstance(n, ast.Name)}
                for name in (name for name in self.own if name in tested):
                    yield from (_after(node.body[-1], _statement(f"{name} {op}= 1")) for op in "+-")

    def parts_missing(self) -> Iterator[Edit]:
        for node in self.values:
            forms = ["_ + 1", "_ - 1", "-_", "len(_)", "_[0]", "_[1]", "_[-1]", "_.copy()", "_.T"]
            parent = self.tree.parent(node)
            if isinstance(parent, ast.For | ast.comprehension):
                forms = ["range(len(_))", "range(_)", "enumerate(_)", "list(_)", "_[::-1]", "_[1:]"]
                yield from (_wrapped(node, form, Aspect.LOOP) for form in [*forms, "_[:-1]"])
            elif getattr(parent, "test", None) is node or isinstance(node, ast.Compare):
                yield _wrapped(node, "not _", Aspect.CONDITION)
            else:
                if isinstance(parent, ast.Return | ast.Assign | ast.AugAssign | ast.BinOp):
                    forms += ["[_]", "(_,)", "list(_)", "_[::-1]", "abs(_)", "2 * _", "_ / 2"]
                    forms += ["_ ** 2", "_ ** 0.5", "_.sum()", "_.mean()", "_[:, None]"]
                yield from (_wrapped(node, form, Aspect.VALUE) for form in forms)

    def terms_missing(self) -> Iterator[Edit]:
        wholes = (ast.Return, ast.Assign, ast.AugAssign, ast.Compare, ast.Tuple)
        subscripts = [ast.unparse(n.slice) for n in self.nodes if isinstance(n, ast.Subscript)]
        items = [ast.unparse(n) for n in self.values if isinstance(n, ast.Subscript)]
        terms = list(dict.fromkeys([*self.variables, *items]))
        for node in self.values:
            if isinstance(self.tree.parent(node), wholes) and not isinstance(node, ast.Tuple):
                forms = [f"_ {op} {term}" for term in terms for op in "*+-/"]
                forms += [f"_ {op} len({name})" for name in self.inputs for op in "/*"]
                yield from (_wrapped(node, form, Aspect.ARITHMETIC) for form in forms)
        for node in (node for node in self.values if isinstance(node, ast.Name)):
            forms = [f"_[{name}]" for name in self.own if name in subscripts]
            forms += [f"{name}[_]" for name in self.inputs] + [f"len({n})" for n in self.inputs]
            yield from (_wrapped(node, form, Aspect.VALUE) for form in forms)

    def _is_callee(self, node: ast.AST) -> bool:
        return getattr(self.tree.parent(node), "func", None) is node

    def _is_value(self, node: ast.AST) -> bool:
        """An expression that is read, as against a function, a module or a constant."""
        kinds = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.BinOp, ast.Compare)
        if not isinstance(node, (*kinds, ast.BoolOp, ast.ListComp, ast.UnaryOp)):
            return False
        parent = self.tree.parent(node)
        if isinstance(node, ast.Name) and isinstance(parent, ast.Attribute):
            return node.id in self.own
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        return is_read and not self._is_callee(node) and not isinstance(parent, ast.Expr)


# The kinds of edit, likeliest first.
RANKS = (
    Slips.stray_jumps,
    Slips.operators,
    Slips.moves,
    Slips.variables_mixed_up,
    Slips.unknown_names,
    Slips.returns,
    Slips.terms_missing,
    Slips.parts_missing,
    Slips.statements_missing,
    Slips.wrong_starts,
    Slips.misnamed,
)


def _aspect(node: ast.AST) -> Aspect:
    match node:
        case ast.Compare():
            return Aspect.COMPARISON
        case ast.BoolOp() | ast.UnaryOp(ast.Not()) | ast.IfExp():
            return Aspect.CONDITION
        case ast.BinOp() | ast.UnaryOp() | ast.AugAssign():
            return Aspect.ARITHMETIC
        case ast.Constant() | ast.List() | ast.Tuple():
            return Aspect.NUMBERS
        case ast.Call() | ast.Name():
            return Aspect.CALL
    return Aspect.STATEMENT if isinstance(node, ast.stmt) else Aspect.VALUE


def _edit(old: ast.AST, new: Replacement, aspect: Aspect) -> Edit:
    return Edit(old, new, aspect, _line(old))


def _after(statement: ast.stmt, added: ast.stmt) -> Edit:
    return Edit(statement, [statement, added], Aspect.MISSING, _last_line(statement))


def _wrapped(node: ast.AST, form: str, aspect: Aspect) -> Edit:
    return _edit(node, _filled(form, node), aspect)


def _filled(form: str, node: ast.AST) -> ast.expr:
    """`form`, with `node` in the place of its blank."""
    holder = ast.Expr(expression(form))
    for blank in [each for each in ast.walk(holder) if getattr(each, "id", "") == "_"][:1]:
        Tree(holder).put(blank, node)
    return holder.value


def _renamed(node: ast.AST, old: str, new: str) -> ast.AST:
    twin = deepcopy(node)
    for name in ast.walk(twin):
        if isinstance(name, ast.Name) and name.id == old:
            name.id = new
    return twin


def _statement(text: str) -> ast.stmt:
    return ast.parse(text).body[0]


def _line(node: ast.AST) -> int:
    return int(getattr(node, "lineno", 0))


def _last_line(statement: ast.stmt) -> int:
    return max(_line(node) for node in ast.walk(statement) if isinstance(node, ast.stmt))
