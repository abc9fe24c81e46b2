"""Keeps the search from running an edit that could do harm, never end, or pass by luck."""

import ast
from collections.abc import Iterable, Set
from copy import deepcopy
from typing import Any

from perckit.checking.editing.edits import Tree
from perckit.checking.editing.metering import LARGEST, Runaway

# An edit to code that uses one of these could do harm, or could not be stopped.
UNSAFE = {
    *("open", "input", "os", "sys", "shutil", "subprocess", "socket", "requests", "Path", "sleep"),
    *("save", "savez", "savetxt", "savefig", "to_csv", "write", "write_text", "unlink"),
    *("itertools", "cycle", "islice", "exec", "eval", "Thread", "Pool", "ThreadPool", "Parallel"),
    *("Queue", "SimpleQueue", "LifoQueue", "PriorityQueue", "acquire", "wait"),
}
DIVISIONS = (ast.Div, ast.FloorDiv, ast.Mod)
EXPONENT_GUARD, DIVISOR_GUARD = "__check_exponent__", "__check_divisor__"


def check_exponent(value: Any) -> Any:
    """Nothing can interrupt the working out of a vast power."""
    if isinstance(value, int) and abs(value) > LARGEST["int"]:
        raise Runaway
    return value


def check_divisor(value: Any) -> Any:
    """Makes arrays and tensors refuse to divide by zero, as Python's own numbers do."""
    is_zero = value == 0
    if is_zero.any() if hasattr(is_zero, "any") else is_zero:
        raise ZeroDivisionError
    return value


GUARDS = {EXPONENT_GUARD: check_exponent, DIVISOR_GUARD: check_divisor}


def is_safe_to_edit(functions: Iterable[ast.AST], names_used: Set[str]) -> bool:
    loops = (n for function in functions for n in ast.walk(function) if isinstance(n, ast.While))
    swallows_a_stop = any(
        isinstance(node, ast.ExceptHandler)
        and (node.type is None or "BaseException" in ast.unparse(node.type))
        for loop in loops
        for node in ast.walk(loop)
    )
    return names_used.isdisjoint(UNSAFE) and not swallows_a_stop


def with_exponents_checked(tree: Tree) -> Tree:
    for node in list(ast.walk(tree.root)):
        match node:
            case (
                ast.BinOp(op=ast.Pow() | ast.LShift(), right=size)
                | ast.AugAssign(op=ast.Pow() | ast.LShift(), value=size)
                | ast.Call(
                    ast.Name("pow" | "factorial") | ast.Attribute(attr="factorial"), [*_, size]
                )
            ) if not isinstance(size, ast.Constant | ast.Starred):
                tree.put(size, ast.Call(ast.Name(EXPONENT_GUARD, ast.Load()), [size], []))
    return Tree(tree.root)


def with_divisors_checked(original: Tree) -> Tree:
    tree = Tree(deepcopy(original.root))
    for node in list(ast.walk(tree.root)):
        match node:
            case ast.BinOp(_, op, by) | ast.AugAssign(_, op, by) if type(op) in DIVISIONS:
                tree.put(by, ast.Call(ast.Name(DIVISOR_GUARD, ast.Load()), [by], []))
    return tree
