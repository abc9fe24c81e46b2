"""`check`, `hint` and `solved`: what a student calls."""

import os
import re
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from perckit.checking.diagnosing.diagnosis import (
    diagnosed,
    is_searchable,
    may_have_several_slips,
    may_hide_more,
)
from perckit.checking.editing.search import STEPS, find_repair
from perckit.checking.expectations.key import Key
from perckit.checking.expectations.key_files import NO_KEYS, public_keys
from perckit.checking.judging.attempt import unreadable, with_attempt, with_possible_mistakes
from perckit.checking.judging.judge import judge, passes
from perckit.checking.judging.verdict import Verdict, with_sentence
from perckit.checking.output.effort import counted
from perckit.checking.output.receipt import receipt
from perckit.checking.output.render import headline, note_bundle, show, verdict_bundle
from perckit.checking.reading.answer_text import cells_run, code_lines
from perckit.checking.replay.recording import record, shown_case
from perckit.checking.replay.render import replay_html
from perckit.checking.rerun.answer_cell import bind_cell
from perckit.checking.running.forbidden import forbidden_calls, not_allowed
from perckit.checking.running.observe import (
    SECONDS_PER_CASE,
    Namespace,
    Observation,
    functions_called,
    observe,
)
from perckit.checking.running.own_modules import as_saved
from perckit.open_notebook import cells_saved_since_start

# After one endless loop, the search for its cause gets little time: the student is waiting.
SECONDS_TO_TRACE = 1.0
SECONDS_TO_SEARCH = 1.4  # of processor time. No mark rests on it: the grader counts steps.
SECONDS_TO_REPLAY = 0.25

_hints_given: Counter[str] = Counter()


class NotYet(AssertionError):
    """Fails the cell, as nbgrader and nbval need, in one line and with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def check(name: str) -> None:
    """Try your answer to an exercise, and say what to look at again if it is not right.

    Parameters
    ----------
    name : str
        The exercise, such as "predict".
    """
    namespace = sys._getframe(1).f_globals
    keys = public_keys(namespace)
    key = _find(name, keys, namespace)
    _warn_of_old_code(key, keys, namespace)
    verdict = examine(key, keys, answer := as_saved(key.names, namespace))
    effort = counted(key, namespace, is_attempt=verdict.status != "not-attempted")
    if verdict.status != "right":
        case = shown_case(key, verdict)
        replay = record(key, case, answer, SECONDS_TO_REPLAY) if case else None
        page = replay_html(replay) if replay else ""
        show(verdict_bundle(verdict, offer_hint=bool(key.hints), replay=page), effort)
        raise NotYet(headline(verdict))
    variables = key.defines if key.is_cell else key.names
    passed = {} if key.is_quiz else receipt(name, variables, namespace)
    show(verdict_bundle(verdict), effort | passed)


def hint(name: str) -> None:
    """Show a hint for an exercise. Each call adds the next one.

    Parameters
    ----------
    name : str
        The exercise, such as "predict".
    """
    namespace = sys._getframe(1).f_globals
    key = _find(name, public_keys(namespace), namespace)
    hints = key.hints
    given = _hints_given[name] = min(_hints_given[name] + 1, len(hints))
    numbered = [f"{number}. {text}" for number, text in enumerate(hints[:given], start=1)]
    more = ["Run this again for the next one."] if given < len(hints) else []
    note = note_bundle(f"{name}: hint {given} of {len(hints)}", *numbered, *more)
    show(note, counted(key, namespace, hints=given))


def solved(*names: str) -> bool:
    """Whether these exercises pass their checks. If not, say which one the cell waits for."""
    namespace = sys._getframe(1).f_globals
    keys = public_keys(namespace)
    for name in names:
        key = _find(name, keys, namespace)
        if not passes_check(key, namespace, cells_run(namespace)):
            if os.environ.get("NBGRADER_EXECUTION") == "autograde":  # it will be read in feedback
                text = f"This cell was skipped: it needs `{name}`, which did not pass its check."
            else:
                text = f"This cell waits for `{name}`. Run it again once that check passes."
            show(note_bundle(text))
            return False
    return True


def assess(
    key: Key,
    keys: Mapping[str, Key],
    namespace: Namespace,
    cells: Sequence[str],
    seen: Sequence[Observation] = (),
) -> Verdict:
    """The verdict on an answer, without the search for its fault. `cells` are those above it."""
    if not seen:
        bind_cell(key, namespace, cells)
        seen = observe(key.code, key.names, namespace)
    cell = key.answer_in(cells)
    # The kernel may still hold an older definition, which is not what will be handed in.
    if cell and (broken := unreadable(key, cell)):
        return broken
    verdict = judge(with_possible_mistakes(key, cell or ""), seen)
    has_run = "value" in seen[0]
    if has_run and (used := forbidden_calls(key.names, key.forbidden, key.code[0], namespace)):
        return Verdict(key.name, "wrong", verdict.passed, key.shown, message=not_allowed(used))
    verdict = with_attempt(key, verdict, cell) if cell else verdict
    if verdict.status == "right" or (cell and verdict.status == "not-attempted"):
        return verdict
    if stale := _stale_subclass(key, namespace):
        return replace(verdict, mistake=None, message=stale, evidence=None)
    if earlier := _faulty_callee(key, keys, namespace, cells, seen):
        message = (
            f"`{key.name}` {'uses' if key.is_cell else 'calls'} `{earlier}`, "
            "which does not pass its own check yet. "
            f"Finish `{earlier}` first, run the cells from there to here, then check again."
        )
        return Verdict(key.name, "wrong", verdict.passed, key.shown, message=message, cause=earlier)
    return verdict


def examine(
    key: Key, keys: Mapping[str, Key], namespace: Namespace, seconds: float = SECONDS_PER_CASE
) -> Verdict:
    """The verdict on an answer, with all that can be found out about its fault."""
    bind_cell(key, namespace, cells_run(namespace))
    seen = observe(key.code, key.names, namespace, seconds)
    verdict = assess(key, keys, namespace, cells_run(namespace), seen)
    patience = min(seconds, SECONDS_TO_TRACE)
    repair = None
    if is_searchable(key, verdict):
        several = may_have_several_slips(verdict) or may_hide_more(key, verdict, seen)
        repair = find_repair(key, namespace, 3 * STEPS, SECONDS_TO_SEARCH, several=several)
    verdict = diagnosed(
        key,
        verdict,
        seen,
        repair,
        lambda case, seed: observe([case], key.names, namespace, patience, seed)[0],
        lambda: observe([step.code for step in key.steps], key.names, namespace, seconds),
    )
    is_wrong_cell = key.is_cell and verdict.status == "wrong"
    return with_sentence(verdict, namespace[key.names[0]].caveat() if is_wrong_cell else "")


def _warn_of_old_code(key: Key, keys: Mapping[str, Key], namespace: Namespace) -> None:
    """Say which answers were edited and saved, but not run. A cell keeps its last run's number."""
    saved, run = cells_saved_since_start(namespace), cells_run(namespace)
    numbers = {source: number for number, source in enumerate(run)}
    for name in filter(keys.get, (*key.needs, key.name)) if saved else ():
        old = keys[name].answer_in(run)
        # Cells that have not run since a restart have numbers too, so the number alone won't do.
        new = old and keys[name].answer_in(
            [c.source for c in saved if c.run_number == numbers[old]]
        )
        if old and new and code_lines(new) != code_lines(old):
            title = f"You have edited `{name}` since you ran its cell"
            show(note_bundle(title, "This check tries the old code. Run that cell, then this one."))


def _faulty_callee(
    key: Key,
    keys: Mapping[str, Key],
    namespace: Namespace,
    cells: Sequence[str],
    seen: Sequence[Observation],
) -> str | None:
    """The earliest exercise that this answer calls, and that is wrong or not defined."""
    if not key.needs:
        return None
    called = functions_called(key.code[:2], key.names, namespace, SECONDS_TO_TRACE)
    errors = " ".join(each.get("message", "") for each in seen)
    called |= {*re.findall(r"name '(\w+)' is not defined", errors)}
    called |= {each.get("missing", "") for each in seen}
    callees = (keys[name] for name in key.needs if name in called or key.is_cell)
    seconds = SECONDS_PER_CASE if key.is_cell else SECONDS_TO_TRACE
    return next((c.name for c in callees if not passes_check(c, namespace, cells, seconds)), None)


def _stale_subclass(key: Key, namespace: Namespace) -> str | None:
    """What to say if a class inherits from an old version of one whose cell was run again."""
    for name in key.names:
        for base in getattr(namespace.get(name), "__bases__", ()):
            parent = base.__name__
            if parent in key.names and parent != name and namespace.get(parent) is not base:
                return (
                    f"`{name}` still inherits from an earlier version of `{parent}`, whose cell "
                    f"you have run since. Run the cell that defines `{name}` again, then check."
                )
    return None


def passes_check(
    key: Key, namespace: Namespace, cells: Sequence[str], seconds: float = SECONDS_PER_CASE
) -> bool:
    bind_cell(key, namespace, cells)
    tried = ((observe([case.code], key.names, namespace, seconds)[0], case) for case in key.cases)
    return all(passes(seen, case, key) for seen, case in tried)


def _find(name: str, keys: Mapping[str, Key], namespace: Namespace) -> Key:
    if not keys:
        raise NotYet(NO_KEYS)
    if not isinstance(name, str) or name not in keys:
        met = [key.name for key in keys.values() if set(key.names) <= set(namespace)]
        known = ", ".join(f'"{known}"' for known in met or keys)
        raise NotYet(f"Give the name of an exercise, in quotes, such as {known}.")
    return keys[name]
