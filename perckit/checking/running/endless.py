"""Tells an endless `while` loop from a slow one, without waiting for the time limit.

A loop that comes back to its condition with everything just as it was will do so for ever. Where
not everything can be seen, as with an iterator or a random draw, nothing is concluded.
"""

import ast
import inspect
import linecache
import pickle
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from perckit.checking.reading.statements import line_numbers, parse
from perckit.checking.running.watchdog import TookTooLong

MOST_WATCHED = 20_000  # lines and calls, after which the code runs at full speed
PASSES_COMPARED = range(50, 100)
LARGEST = 10_000  # items
PLAIN = (bool, int, float, complex, str, bytes, range, type(None))
OUTSIDE = re.compile(r"rand|time|load|file|^(open|input|eval|exec|globals|vars|id|os|sys|__.*)$")


class _Unseen(Exception):
    """The loop may depend on something that cannot be compared."""


def has_while_loop(answer: object) -> bool:
    """Whether there is one in the cell of a function, or of a class's methods."""
    members = (answer, *(vars(answer).values() if isinstance(answer, type) else ()))
    files = {each.__code__.co_filename for each in members if isinstance(each, FunctionType)}
    return any(map(_while_loops, ("".join(linecache.getlines(file)) for file in files)))


@contextmanager
def stopping_repeats(is_students: Callable[[FrameType], bool]) -> Iterator[None]:
    """Raises TookTooLong in a loop of the student's that is known never to end."""
    if sys.gettrace():
        yield
        return
    steps = 0

    def on_call(frame: FrameType, *_: object) -> Any:
        count_step()
        if frame.f_code.co_flags & inspect.CO_GENERATOR or not is_students(frame):
            return None
        loops = _while_loops("".join(linecache.getlines(frame.f_code.co_filename)))
        states: dict[int, list[object]] = {}  # at each pass so far, by the loop's first line

        def on_line(frame: FrameType, event: str, _: object) -> Any:
            count_step()
            for left in [line for line in states if frame.f_lineno not in loops[line]]:
                del states[left]
            if event == "line" and frame.f_lineno in loops:
                earlier = states.setdefault(frame.f_lineno, [])
                state = _state(frame) if len(earlier) in PASSES_COMPARED else None
                if state and state in earlier:
                    raise TookTooLong(frame)
                earlier.append(state)
            return on_line

        return on_line if loops else None

    def count_step() -> None:
        nonlocal steps
        if (steps := steps + 1) > MOST_WATCHED:
            sys.settrace(None)

    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(None)


@lru_cache(maxsize=64)
def _while_loops(cell: str) -> dict[int, set[int]]:
    """The lines of each, by its first. That line must hold no other loop."""
    return {
        node.lineno: line_numbers(node)
        for node in ast.walk(parse(cell))
        if isinstance(node, ast.While) and node.body[0].lineno > node.lineno
        if not any(isinstance(part, ast.comprehension) for part in ast.walk(node.test))
    }


def _state(frame: FrameType) -> bytes | None:
    """All that the call's future depends on, if that can be seen."""
    with suppress(_Unseen, RecursionError):
        home = frame.f_globals
        own = [] if frame.f_locals is home else [*frame.f_locals.items()]
        values = [own, _globals_used(frame.f_code, home)]
        return pickle.dumps([frame.f_lasti, _contents(values, home)])
    return None


def _globals_used(code: CodeType, home: Mapping[str, Any]) -> list[object]:
    if any(map(OUTSIDE.search, set(code.co_names) - {"range"})):
        raise _Unseen
    inner = [_globals_used(each, home) for each in code.co_consts if isinstance(each, CodeType)]
    return [inner, [(name, home[name]) for name in code.co_names if name in home]]


def _contents(value: Any, home: Mapping[str, Any]) -> object:
    kind = type(value)
    if kind in PLAIN:
        return value
    if kind in (list, tuple, set, dict) and len(value) < LARGEST:
        return [_contents(each, home) for each in (value.items() if kind is dict else value)]
    if kind.__module__ == "numpy" and getattr(value, "size", LARGEST) < LARGEST:
        if not value.dtype.hasobject:
            return value.shape, value.dtype.str, value.tobytes()
    elif kind is ModuleType and value.__name__ in ("numpy", "math"):
        return value.__name__
    elif kind is FunctionType and value.__globals__ is home and not value.__closure__:
        kept = [value.__defaults__, value.__kwdefaults__, vars(value)]
        return id(value), _contents([kept, _globals_used(value.__code__, home)], home)
    raise _Unseen
