"""The first step of checking: run each case on the student's code and note what happens.

A case is a few lines of Python that build their own inputs and end in an expression. Nothing
here knows what the right result is, so it can run in a kernel that is not trusted.
"""

import ast
import io
import linecache
import sys
import traceback
import warnings
from collections.abc import Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, TypedDict

from perckit.checking.plain import Plain, plain
from perckit.checking.watchdog import TookTooLong, within

SECONDS_PER_CASE = 4.0
LIBRARIES = {"np": "numpy", "torch": "torch"}


class Observation(TypedDict, total=False):
    """What one case did. It has one of value, sealed, error, missing and endless."""

    value: Plain
    printed: bool
    sealed: str  # a digest, in place of a value that would give the answer away
    outline: str
    error: str  # the exception's class
    message: str
    missing: str  # a name that the student has not defined
    endless: bool
    where: str  # the student's own function and line number, for error and endless
    line: str


def observe(
    cases: Sequence[str],
    names: Sequence[str],
    namespace: Mapping[str, Any],
    seconds: float = SECONDS_PER_CASE,
) -> list[Observation]:
    """One observation for each case. Cases see `np`, `torch` and the student's `names` only."""
    observations: list[Observation] = []
    for case in cases:
        # An endless loop is paid for once.
        if observations and "endless" in observations[-1]:
            observations.append(observations[-1])
        else:
            observations.append(_observe(case, names, namespace, seconds))
    return observations


def functions_called(
    cases: Sequence[str], names: Sequence[str], namespace: Mapping[str, Any], seconds: float
) -> set[str]:
    """The qualified name of every Python function that the cases reach."""
    called: set[str] = set()

    def note(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and _is_students(frame, namespace):
            called.add(frame.f_code.co_qualname)

    previous = sys.getprofile()
    sys.setprofile(note)
    try:
        observe(cases, names, namespace, seconds)
    finally:
        sys.setprofile(previous)
    return called


def _observe(
    case: str, names: Sequence[str], namespace: Mapping[str, Any], seconds: float
) -> Observation:
    statements, result = _compiled(case)
    used = {*statements.co_names, *result.co_names}
    scope = {alias: import_module(name) for alias, name in LIBRARIES.items() if alias in used}
    for name in names:
        if name in namespace:
            scope[name] = namespace[name]
        elif name in used:
            return {"missing": name}

    output = _Sink()
    try:
        with redirect_stdout(output), redirect_stderr(_Sink()), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            value = within(seconds, partial(_evaluate, statements, result, scope))
    except TookTooLong as error:
        return {"endless": True, **_students_line(error, namespace)}
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        message = traceback.TracebackException(type(error), error, None)
        return {
            "error": type(error).__name__,
            "message": str(message)[:300],
            **_students_line(error, namespace),
        }
    return {"value": value, "printed": True} if output.used else {"value": value}


def _evaluate(statements: CodeType, result: CodeType, scope: dict[str, Any]) -> Plain:
    exec(statements, scope)
    return plain(eval(result, scope))


@cache
def _compiled(case: str) -> tuple[CodeType, CodeType]:
    tree = ast.parse(case)
    last = tree.body.pop()
    if not isinstance(last, ast.Expr):
        raise SyntaxError(f"a case must end in an expression: {case}")
    return compile(tree, "<case>", "exec"), compile(ast.Expression(last.value), "<case>", "eval")


def _students_line(error: BaseException, namespace: Mapping[str, Any]) -> Observation:
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        # An interruption that lands on a loop's jump has no line number.
        number = number or frame.f_code.co_firstlineno
        line = linecache.getline(frame.f_code.co_filename, number).strip()
        if line and _is_students(frame, namespace):
            return {"where": f"{frame.f_code.co_qualname}, line {number}", "line": line[:200]}
    return {}


def _is_students(frame: FrameType, namespace: Mapping[str, Any]) -> bool:
    """Written in the notebook, or in a module beside it."""
    return frame.f_globals is namespace or _lies_here(frame.f_code.co_filename)


@cache
def _lies_here(filename: str) -> bool:
    return Path(filename).parent == Path.cwd()


class _Sink(io.TextIOBase):
    """Swallows prints, however many, and remembers that there were some."""

    used = False

    def write(self, text: str) -> int:
        self.used = True
        return len(text)
