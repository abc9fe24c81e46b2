"""Run an instructor's own test cell, out of reach of the hooks that IPython offers a notebook."""

import ast
import inspect
import numbers
import sys
import traceback
from contextlib import suppress
from types import FunctionType
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

from perckit.checking.results.values import as_value, digest, rounded
from perclib.sandbox.kernel.wire import Message

GUARD = "__compared_honestly__"
# Taken now, before a notebook can replace them.
_compile, _eval = compile, eval


def run_test(shell: Any, source: str) -> Message:
    """Whether the cell ran to its end, and the number that it ended in, if any."""
    sys.settrace(None)
    # Magics hand their bodies back to the shell.
    shell.input_transformer_manager = TransformerManager()
    shell.input_transformers_post, shell.ast_transformers = [], []
    shell.user_ns[GUARD] = _honest
    try:
        value = _evaluate(shell, shell.transform_cell(source))
        if value is not None:
            shell.displayhook(value)
        return {"passed": True, "credit": _number(value)}
    except BaseException as error:
        shell.showtraceback(tb_offset=3)
        return failure(shell, error)
    finally:
        shell.events.trigger("post_execute")


def failure(shell: Any, error: BaseException) -> Message:
    """The reply for a cell that raised, with the line at which it stopped if it began to run."""
    steps = traceback.walk_tb(error.__traceback__)
    line = next((line for frame, line in steps if frame.f_globals is shell.user_ns), None)
    return {"error": type(error).__name__, "message": str(error)[:300], "line": line}


def trace_test(test: str, answer: str, namespace: dict[str, Any]) -> Message:
    """Run all of a test, past any failure. The reply has its first error, with the line of `answer`
    that raised it, and a digest of all that it compared, which is equal for equal mistakes.
    """
    compared: list[object] = []

    def recorded(value: object) -> object:
        compared.append(rounded(as_value(value), 4))
        return _honest(value)

    namespace[GUARD] = recorded
    lines = dict(enumerate(map(str.strip, answer.lstrip().split("\n")), start=1))
    first: Message = {}
    for statement in _guarded_tree(test, "<test>").body:
        try:
            exec(compile(ast.Module([statement], []), "<test>", "exec"), namespace)
            compared += ["passed"] * isinstance(statement, ast.Assert)
        except Exception as error:
            compared.append(type(error).__name__)
            frames = reversed(traceback.extract_tb(error.__traceback__))
            line = next(
                (f.lineno for f in frames if f.line and lines.get(f.lineno or 0) == f.line), None
            )
            first = first or {
                "error": type(error).__name__,
                "message": str(error)[:300],
                "line": line,
            }
    return first | {"behaviour": digest(compared)}


def _guarded_tree(source: str, filename: str) -> ast.Module:
    tree = ast.parse(source, filename)
    # An instructor may compare with unittest.mock.ANY on purpose.
    return tree if "ANY" in source else ast.fix_missing_locations(_GuardComparisons().visit(tree))


def _evaluate(shell: Any, source: str) -> object:
    filename = shell.compile.cache(source)
    tree = _guarded_tree(source, filename)
    last = tree.body[-1] if tree.body else None
    if not isinstance(last, ast.Expr) or shell.displayhook.semicolon_at_end_of_expression(source):
        return _run(shell, tree, filename, "exec")
    _run(shell, ast.Module(tree.body[:-1], []), filename, "exec")
    return _run(shell, ast.Expression(last.value), filename, "eval")


def _run(shell: Any, tree: Any, filename: str, mode: str) -> object:
    code = _compile(tree, filename, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, optimize=0)
    value = _eval(code, shell.user_ns)
    return shell.loop_runner(value) if code.co_flags & inspect.CO_COROUTINE else value


def _number(value: Any) -> float | None:
    if getattr(value, "shape", None) == ():
        value = value.item()
    return float(value) if isinstance(value, numbers.Real) and not isinstance(value, bool) else None


class _GuardComparisons(ast.NodeTransformer):
    """Pass the sides of each comparison, and the arguments of assert_equal and kin, by GUARD."""

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if not all(isinstance(operator, ast.Is | ast.IsNot) for operator in node.ops):
            node.left, *node.comparators = map(_guarded, [node.left, *node.comparators])
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if any(word in ast.unparse(node.func).lower() for word in ("assert", "eq", "close")):
            node.args = [a if isinstance(a, ast.Starred) else _guarded(a) for a in node.args]
        return node


def _guarded(node: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(GUARD, ast.Load()), [node], []), node)


def _honest(value: object) -> object:
    if _equals_anything(value, depth=3):
        raise AssertionError("The result claims to be equal to anything at all.")
    return value


def _equals_anything(value: Any, depth: int) -> bool:
    if type(value) in (list, tuple, dict):
        parts = value.values() if isinstance(value, dict) else value
        return depth > 0 and any(_equals_anything(part, depth - 1) for part in parts)
    if isinstance(type(value).__eq__, FunctionType):
        with suppress(Exception):
            return (value == object()) is True
    return False
