"""Records the replay of a failing case, and marks where its result is known to go wrong.

It goes by the public key alone. A note says what holds at a line, and never that the line is wrong.
"""

import ast
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from perckit.checking.expectations.key import Key, KeyCase
from perckit.checking.judging.judge import passes
from perckit.checking.judging.verdict import Verdict
from perckit.checking.replay.tracing import Call, Event, Tracer
from perckit.checking.results.compare import agree
from perckit.checking.results.spelling import outline, spell
from perckit.checking.results.values import Value, as_value
from perckit.checking.running.observe import Namespace, Observation, observe

FIRST_PASSES = 3
LAST_CHANGE = "gets its last value here"
CONVERSIONS = re.compile(r"(\.(copy|clone|detach|numpy|item|tolist)\(\))+$")


@dataclass(frozen=True)
class Replay:
    about: str
    code: str  # of the case
    calls: list[Event]


def shown_case(key: Key, verdict: Verdict) -> KeyCase | None:
    """The public case that a wrong answer's verdict shows."""
    if verdict.status != "wrong" or not (shown := verdict.evidence):
        return None
    cases = (*key.cases[: key.shown], *key.steps)
    return next((c for c in cases if (c.about, c.code) == (shown.about, shown.code)), None)


def record(key: Key, case: KeyCase, namespace: Namespace, seconds: float) -> Replay | None:
    """None if the case runs no line of the student's, or passes this time."""
    tracer, previous = Tracer(key, namespace), sys.gettrace()
    sys.settrace(tracer)
    try:
        (seen,) = observe([case.code], key.names, namespace, seconds)
    finally:
        sys.settrace(previous)
    if not tracer.calls or passes(seen, case, key):
        return None
    last = tracer.calls[-1]
    if "endless" in seen:
        last.start.inside.append(Event("gap", "Your code is still running, and the replay ends"))
    elif tracer.raised and type(tracer.raised[0]).__name__ == seen.get("error"):
        tracer.raised[1].note = f"It stops here, with `{seen['error']}`."
    elif "value" in seen and "value" in case.expected and not case.rule:
        _mark_result(key, case, seen, last)
    calls = [call.start for call in tracer.calls]
    calls = calls[:-1][:FIRST_PASSES] + calls[-1:]
    for call in calls:
        _fold(call)
    return Replay(case.about, case.code, calls)


def _mark_result(key: Key, case: KeyCase, seen: Observation, call: Call) -> None:
    """Follow each wrong part of the result back through the variable that held it."""
    got, expected = seen["value"], case.expected["value"]
    if not key.is_cell and as_value(call.returned) != got:
        return  # the case has done more with it
    returned = call.statement.value if isinstance(call.statement, ast.Return) else None
    nodes = returned.elts if isinstance(returned, ast.Tuple) else [returned] if returned else []
    names = key.defines if key.is_cell else [CONVERSIONS.sub("", ast.unparse(n)) for n in nodes]
    place = key.steps.index(case) if case in key.steps else 0
    before = key.steps[place - 1] if place else None
    results = (got, expected, before.expected.get("value") if before else None)
    is_marked = False
    for name, ours, right, earlier in zip(
        names, *(_parts(each, len(names)) for each in results), strict=True
    ):
        history = call.history.get(name)
        if not history or history[-1][1] != ours or right is None:
            continue
        if agree(ours, right, key.tolerance):
            continue
        event, fact = _turning_point(history, right, key.tolerance)
        # A starting value is no fault: the change that never came is.
        if event is call.start or (len(history) == 1 and call.last_pass and fact == LAST_CHANGE):
            event, fact = call.event, "still has the value that it started with"
        if before and call.last_pass and agree(ours, earlier, key.tolerance):
            event, fact = call.last_pass, f'keeps the value that was right at "{before.about}"'
        event.note = f"{event.note} `{name}` {fact}. The check expects `{spell(right)}`.".strip()
        is_marked = True
    if not is_marked and not key.is_cell:
        call.event.note = f"The check expects `{spell(expected)}`."


def _parts(value: Value, count: int) -> list[Value]:
    if count == 1:
        return [value]
    return value if isinstance(value, list) and len(value) == count else [None] * count


def _turning_point(
    history: list[tuple[Event, Value]], right: Value, tolerance: float
) -> tuple[Event, str]:
    events, values = zip(*history, strict=True)
    if held := [i for i, value in enumerate(values) if agree(value, right, tolerance)]:
        return events[held[-1] + 1], "had the expected value until here"
    if (form := outline(values[-1])) != outline(right):
        since = max((i + 1 for i, each in enumerate(values) if outline(each) != form), default=0)
        return events[since], f"has the wrong form from here on: {form}, and not {outline(right)}"
    return events[-1], LAST_CHANGE


def _fold(event: Event) -> None:
    """Keep a loop's first passes, its last and those with a note, and sum up the others."""
    for each in event.inside:
        _fold(each)
    if event.kind != "loop":
        return
    # The last look at a loop's heading only finds that the loop is over.
    passes = [each for each in event.inside if each.inside or each.note]
    event.outcome += f"{len(passes)} pass{'es' * (len(passes) != 1)}"
    event.inside = []
    for number, each in enumerate(passes, start=1):
        is_kept = number <= FIRST_PASSES or number == len(passes) or len(passes) < FIRST_PASSES + 3
        if is_kept or has_note(each):
            event.inside.append(each)
            continue
        if event.inside[-1].kind != "gap":
            first = number
            event.inside.append(Event("gap", each.text))
        else:
            event.inside[-1].text = f"Passes {first} to {number}"
        for inner in _in_scope(each):
            event.inside[-1].changes |= inner.changes


def has_note(event: Event) -> bool:
    return bool(event.note) or any(map(has_note, event.inside))


def _in_scope(event: Event) -> Iterator[Event]:
    """`event` and those within it, less other calls, which have variables of their own."""
    yield event
    for each in event.inside:
        if each.kind != "call":
            yield from _in_scope(each)
