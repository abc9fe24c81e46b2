"""Runs each case on the student's code, and notes what happens.

Nothing here knows what the right result is, so it can run in a kernel that is not trusted.
"""

import ast
import io
import linecache
import math
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout, suppress
from functools import cache, partial
from pathlib import Path
from types import FrameType
from typing import Any, TypedDict

from perckit.checking.results.values import Value, as_value, digest
from perckit.checking.running.cases import CompiledCase, compiled
from perckit.checking.running.endless import has_while_loop, stopping_repeats
from perckit.checking.running.seeding import borrowed_generators
from perckit.checking.running.stand_ins import stand_ins
from perckit.checking.running.watchdog import TookTooLong, within

SECONDS_PER_CASE = 4.0

NOTEBOOK = "__notebook__"  # in a scratch scope: the variables of the notebook that it stands for

Namespace = Mapping[str, Any]


class NotSet(Exception):
    """An answer's cell has not set a variable. With no name, it has drawn nothing."""


class Observation(TypedDict, total=False):
    """What one case did. It has one of value, sealed, error, missing and endless."""

    value: Value
    printed: bool
    changed: list[str]  # inputs that were altered, and not handed back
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
    namespace: Namespace,
    seconds: float = SECONDS_PER_CASE,
    seed: int = 0,
) -> list[Observation]:
    """One observation for each case. Cases see a few libraries, and the student's `names`."""
    for case in cases:
        compiled(case).libraries()  # first, so that they are seeded
    observations: list[Observation] = []
    with borrowed_generators() as reseed:
        for case in cases:
            # An endless loop is paid for once.
            if observations and "endless" in observations[-1]:
                observations.append(observations[-1])
            else:
                reseed(seed)
                observations.append(_observe(case, names, namespace, seconds))
    return observations


def functions_called(
    cases: Sequence[str], names: Sequence[str], namespace: Namespace, seconds: float
) -> set[str]:
    """The qualified name of every function of the student's that the cases reach."""
    called: set[str] = set()

    def note(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and is_students(frame, namespace):
            called.add(frame.f_code.co_qualname)

    with profiled(note):
        observe(cases, names, namespace, seconds)
    return called


@contextmanager
def profiled(note: Callable[[FrameType, str, Any], None]) -> Iterator[None]:
    previous = sys.getprofile()
    sys.setprofile(note)
    try:
        yield
    finally:
        sys.setprofile(previous)


@contextmanager
def silence() -> Iterator["_Sink"]:
    """Drops prints and warnings."""
    output = _Sink()
    with redirect_stdout(output), redirect_stderr(_Sink()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield output


def _observe(case: str, names: Sequence[str], namespace: Namespace, seconds: float) -> Observation:
    code = compiled(case)
    scope = code.libraries()
    for name in names:
        if name in namespace:
            scope[name] = namespace[name]
        elif name in code.used:
            return {"missing": name}

    # With no limit here, the grader keeps the time, and notes what it had to stop.
    is_watched = seconds < math.inf and any(has_while_loop(scope.get(name)) for name in names)
    watch = stopping_repeats(lambda f: is_students(f, namespace)) if is_watched else nullcontext()
    try:
        with silence() as output, stand_ins(namespace, seconds), watch:
            seen = within(seconds, partial(_evaluate, code, scope))
    except TookTooLong as error:
        return {"endless": True, **_endless_loop(error, namespace)}
    except NotSet as error:
        return {"missing": str(error)}
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        message = traceback.TracebackException(type(error), error, None)
        calls = _students_calls(error, namespace)
        place = _place(*calls[-1]) if calls else {}
        return {"error": type(error).__name__, "message": str(message)[:300], **place}
    return {**seen, "printed": True} if output.used else seen


def _evaluate(code: CompiledCase, scope: dict[str, Any]) -> Observation:
    known = set(scope)
    exec(code.inputs, scope)
    given = {name: scope[name] for name in scope if name not in known and name != "__builtins__"}
    before = {name: digest(as_value(value)) for name, value in given.items()}
    exec(code.statements, scope)
    result = eval(code.result, scope)
    # An input that is updated in place and returned is a matter of style, unless the case looks.
    is_read = {*code.result.co_names} <= given.keys()
    returned = [] if is_read else [result, *(result if type(result) in (tuple, list) else ())]
    changed = [
        name
        for name, value in given.items()
        if digest(as_value(value)) != before[name] and not any(value is each for each in returned)
    ]
    return (
        {"value": as_value(result), "changed": changed} if changed else {"value": as_value(result)}
    )


def _students_calls(error: BaseException, namespace: Namespace) -> list[tuple[FrameType, int]]:
    """Outermost first, each with its line."""
    return [
        # An interruption that lands on a loop's jump has no line number.
        (frame, number or frame.f_code.co_firstlineno)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if is_students(frame, namespace) and linecache.getlines(frame.f_code.co_filename)
    ]


def _endless_loop(error: TookTooLong, namespace: Namespace) -> Observation:
    """Where the loop is: in the innermost call that has lasted, not in what that was calling."""
    calls = [
        call for call in _students_calls(error, namespace) if "<" not in call[0].f_code.co_name
    ]
    if not calls:
        return {}
    frame, number = [calls[0], *(call for call in calls if call[0] in error.args)][-1]
    with suppress(SyntaxError):
        tree = ast.parse("".join(linecache.getlines(frame.f_code.co_filename)))
        loops = [
            (isinstance(node, ast.While), node.lineno)
            for node in ast.walk(tree)
            if isinstance(node, ast.While | ast.For)
            if frame.f_code.co_firstlineno <= node.lineno <= number <= (node.end_lineno or 0)
        ]
        number = max(loops, default=(False, number))[1]
    return _place(frame, number)


def _place(frame: FrameType, number: int) -> Observation:
    line = linecache.getline(frame.f_code.co_filename, number).strip()
    return {"where": f"{frame.f_code.co_qualname}, line {number}", "line": line[:200]}


def is_students(frame: FrameType, namespace: Namespace) -> bool:
    """Written in the notebook, or in a module beside it."""
    home = frame.f_globals.get(NOTEBOOK, frame.f_globals)
    return home is namespace or _lies_here(frame.f_code.co_filename)


@cache
def _lies_here(filename: str) -> bool:
    return Path(filename).parent == Path.cwd()


class _Sink(io.TextIOBase):
    """Swallows prints, however many, and remembers that there were some."""

    used = False

    def write(self, text: str) -> int:
        self.used = True
        return len(text)
