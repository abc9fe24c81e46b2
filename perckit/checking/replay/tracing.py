"""Follows a student's code as it runs, and notes what each line does to their variables."""

import ast
import linecache
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from textwrap import dedent
from types import FrameType
from typing import Any, Literal

from perckit.checking.expectations.key import Key
from perckit.checking.reading.answer_text import is_supplied
from perckit.checking.reading.statements import parse
from perckit.checking.replay.variables import CUT, brief, named
from perckit.checking.results.values import Value, as_value
from perckit.checking.running.observe import Namespace, is_students
from perckit.checking.running.watchdog import TookTooLong

MOST_RECORDED = 250  # lines; after these, only the end of the run is noted
MOST_RUN = 20_000
MOST_VARIABLES = 20
DEEPEST_CALL = 5


@dataclass(eq=False)
class Event:
    """A line that ran, or a call, a loop or one pass of a loop with the events `inside` it."""

    kind: Literal["line", "call", "loop", "pass", "gap"]
    text: str
    line: int = 0
    changes: dict[str, str] = field(default_factory=dict)  # the new values of variables
    outcome: str = ""  # of a condition, a return or a loop
    note: str = ""  # what is known to be wrong here
    inside: list["Event"] = field(default_factory=list)


class Tracer:
    """For `sys.settrace`. It enters the answer and the student's own helpers, and nothing else."""

    def __init__(self, key: Key, namespace: Namespace) -> None:
        self.key, self._namespace = key, namespace
        self.calls: list[Call] = []  # that the case made itself
        self.stack: list[Call] = []
        self.lines = 0
        self.raised: tuple[BaseException, Event] | None = None

    def __call__(self, frame: FrameType, *_: object) -> Any:
        if len(self.stack) >= DEEPEST_CALL or not self._enters(frame):
            return None
        call = Call(self, frame)
        if self.stack:
            self.stack[-1].event.inside.append(call.start)
        else:
            self.calls.append(call)
        self.stack.append(call)
        return call.trace

    def _enters(self, frame: FrameType) -> bool:
        code, key = frame.f_code, self.key
        if self.lines > MOST_RECORDED or not is_students(frame, self._namespace):
            return False
        names = {code.co_qualname, code.co_qualname.partition(".")[0]}
        if not linecache.getlines(code.co_filename):
            return False
        if code is getattr(self._namespace.get(key.names[0]), "__code__", None):
            return True
        if code.co_name.startswith("<"):
            return False
        if not names.isdisjoint([*key.defines, "your cell"]):
            return True
        if not self.stack or frame.f_globals is not self.stack[-1].home:
            return False
        lines = (linecache.getline(code.co_filename, n) for *_, n in code.co_lines() if n)
        is_given = all(is_supplied(line, key.stub) for line in lines)
        return not is_given and names.isdisjoint([*key.supplied, *key.needs])


class Call:
    """One call of a function of the student's, or one run of their cell."""

    def __init__(self, tracer: Tracer, frame: FrameType) -> None:
        code = frame.f_code
        self.home = frame.f_globals
        self.start = self.event = Event("call", code.co_qualname)
        self.statement: Any = None  # that `event` stands for
        self.history: dict[str, list[tuple[Event, Value]]] = {}  # of the small variables
        self.last_pass: Event | None = None
        self.returned: object = None
        self._tracer = tracer
        self._is_cell = frame.f_locals is frame.f_globals
        self._statements = _statements("".join(linecache.getlines(code.co_filename)))
        self._loops: list[tuple[Any, Event]] = []
        self._shown: dict[str, str] = {}
        self._is_failing = False
        self._note_changes(frame)

    def trace(self, frame: FrameType, what: str, argument: Any) -> Any:
        tracer = self._tracer
        if what == "line":
            tracer.lines += 1
            if tracer.lines > MOST_RUN:
                raise TookTooLong
            if tracer.lines <= MOST_RECORDED:
                self._reach(frame)
            elif self.event.kind != "gap":
                self._note_changes(frame)
                self.event, self.statement = Event("gap", "More lines run, too many to show"), None
                self.start.inside.append(self.event)
                for _, loop in self._loops:
                    loop.outcome = "at least "
                self._loops, self.last_pass = [], None
            return self.trace
        if what == "exception":
            self._is_failing = True
            if not tracer.raised or tracer.raised[0] is not argument[1]:
                tracer.raised = argument[1], self.event
        else:
            self._leave(frame, argument)
        return self.trace

    def _reach(self, frame: FrameType) -> None:
        node, text = self._statements.get(frame.f_lineno, (None, ""))
        last = self.statement
        # Python comes back to a `with` line on leaving its block.
        if not node or node is last or (isinstance(node, ast.With) and last and _holds(node, last)):
            return
        self._note_changes(frame)
        if isinstance(last, ast.If) and _has_block(last):
            self.event.outcome = f"is {_holds(last, node)}"
        while self._loops and not _holds(self._loops[-1][0], node):
            self._loops.pop()
        self.statement, self._is_failing = node, False
        is_loop = isinstance(node, ast.For | ast.While) and _has_block(node)
        if not (self._loops and self._loops[-1][0] is node):
            self.event = Event("loop" if is_loop else "line", text, node.lineno)
            parent = self._loops[-1][1].inside[-1] if self._loops else self.start
            parent.inside.append(self.event)
            self.last_pass = parent if self._loops else self.last_pass
            self._loops += [(node, self.event)] * is_loop
        if is_loop:
            passes = self._loops[-1][1].inside
            self.event = Event("pass", f"Pass {len(passes) + 1}")
            passes.append(self.event)

    def _leave(self, frame: FrameType, returned: object) -> None:
        tracer, has_failed = self._tracer, self._is_failing and returned is None
        if (gap := self.event).kind == "gap":
            self._reach(frame)
            if tracer.raised and tracer.raised[1] is gap:
                tracer.raised = tracer.raised[0], self.event
        self._note_changes(frame)
        tracer.stack.pop()
        self.returned = returned
        if has_failed or self._is_cell:
            return
        if returned is None and not isinstance(self.statement, ast.Return):
            self.event = Event("gap", "The function ends")
            self.start.inside.append(self.event)
        self.event.outcome = f"returns {brief(returned)}"

    def _note_changes(self, frame: FrameType) -> None:
        variables = frame.f_locals
        if self._is_cell:
            variables = {
                name: variables[name] for name in frame.f_code.co_names if name in variables
            }
        for name, value in islice(named(variables), MOST_VARIABLES):
            if (text := brief(value)) != self._shown.get(name):
                self._shown[name] = self.event.changes[name] = text
                kept = as_value(value) if CUT not in text and "<" not in text else {"object": ""}
                self.history.setdefault(name, []).append((self.event, kept))


@lru_cache(maxsize=32)
def _statements(source: str) -> dict[int, tuple[Any, str]]:
    """For each line, its statement and the text of that, without the block below it."""
    lines = source.split("\n")
    found: dict[int, tuple[Any, str]] = {}
    for each in ast.walk(parse(source)):
        if isinstance(each, ast.stmt | ast.ExceptHandler):
            node: Any = each
            last = node.body[0].lineno - 1 if _has_block(node) else node.end_lineno
            last = node.lineno if isinstance(each, ast.Match) else last
            own = [line for line in lines[node.lineno - 1 : last] if line.strip()[:1] not in "#"]
            entry = node, dedent("\n".join(own))[:300]
            for number in range(node.lineno, last + 1):
                found.setdefault(number, entry)
    return found


def _has_block(node: Any) -> bool:
    return hasattr(node, "body") and node.body[0].lineno > node.lineno


def _holds(outer: Any, inner: Any) -> bool:
    return bool(outer.lineno <= inner.lineno <= outer.body[-1].end_lineno)
