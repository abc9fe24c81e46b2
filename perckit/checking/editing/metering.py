"""Runs cases on edited code, and counts steps in place of time, so that load changes nothing."""

import math
import sys
import time
from collections.abc import Sequence
from types import FrameType
from typing import Any

from perckit.checking.results.values import as_value
from perckit.checking.running.cases import compiled
from perckit.checking.running.observe import NOTEBOOK, Observation
from perckit.checking.running.watchdog import TookTooLong

COST_OF_A_CASE = 50  # in steps, each a line of the student's
COST_OF_A_CALL = 4  # a library's lines are not counted
LINES_BETWEEN_LOOKS = 4
# An edit can make a value double in every round of a loop. In bytes, by the name of its type:
LARGEST = {"int": 10**4, "list": 10**6, "tuple": 10**6, "str": 10**6, "ndarray": 10**7}


class Spent(BaseException):
    """The whole budget is used up."""


class Runaway(BaseException):
    """One run has gone on too long, or made too large a value."""


class Meter:
    """A budget of steps, from which each run is paid."""

    def __init__(self, steps: float, seconds: float = math.inf) -> None:
        self.left = steps
        self.lines = 0  # of the last run
        self.visited: set[tuple[str, int]] = set()  # by the last run: each file and line
        self._deadline = time.thread_time() + seconds

    def charge(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0 or time.thread_time() > self._deadline:
            raise Spent

    def run(
        self, case: str, names: Sequence[str], variables: dict[str, Any], most_lines: float
    ) -> Observation:
        """Try one case on a copy's `variables`. A run of more than `most_lines` is endless."""
        code = compiled(case)
        scope = code.libraries() | {name: variables[name] for name in names if name in variables}
        lines = calls = 0
        left = self.left
        visited: set[tuple[str, int]] = set()

        def on_call(frame: FrameType, event: str, _: object) -> Any:
            nonlocal calls
            calls += COST_OF_A_CALL
            if calls + lines > left:
                raise Runaway
            return on_line if frame.f_globals.get(NOTEBOOK, frame.f_globals) is variables else None

        def on_line(frame: FrameType, event: str, returned: object) -> Any:
            nonlocal lines
            lines += 1
            visited.add((frame.f_code.co_filename, frame.f_lineno))
            if lines % LINES_BETWEEN_LOOKS == 0 or returned is not None:
                if lines > most_lines or calls + lines > left:
                    raise Runaway
                for value in (returned, *frame.f_locals.values()):
                    largest = LARGEST.get(type(value).__name__)
                    if largest and value.__sizeof__() > largest:
                        raise Runaway
            return on_line

        previous = sys.gettrace()
        seen: Observation
        try:
            exec(code.inputs, scope)
            sys.settrace(on_call)
            try:
                exec(code.statements, scope)
                result = eval(code.result, scope)
            finally:
                sys.settrace(previous)
            seen = {"value": as_value(result)}
        except Runaway:
            seen = {"endless": True}
        except (TookTooLong, KeyboardInterrupt):
            raise
        except BaseException as error:
            seen = {"error": type(error).__name__}
        self.lines, self.visited = lines, visited
        self.charge(lines + calls + COST_OF_A_CASE)
        return seen
