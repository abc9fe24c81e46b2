"""All that can be said of a wrong answer beyond its failing case, in the order that it is said."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from perckit.checking.behaviour import Probe, behaviour, behaviour_at_step
from perckit.checking.judge import Verdict, first_departure, with_sentence
from perckit.checking.key import Key
from perckit.checking.observe import Observation
from perckit.checking.search import Repair


def is_searchable(key: Key, verdict: Verdict) -> bool:
    """An edit to a value would be a guess at it, and a mistake that earns nothing is no slip."""
    is_wrong = verdict.status == "wrong" and verdict.evidence is not None
    return is_wrong and key.decimals is None and verdict.share != 0


def diagnosed(
    key: Key,
    verdict: Verdict,
    seen: Sequence[Observation],
    repair: Repair | None,
    probe: Probe,
    steps: Callable[[], Sequence[Observation]],
) -> Verdict:
    """A known mistake's own message comes first, then the line, or else the behaviour."""
    if not verdict.evidence:
        return verdict
    is_unexplained = not verdict.message
    is_one_edit = repair and repair.is_one_edit
    if is_unexplained and not is_one_edit and (found := behaviour(key, seen, probe)):
        verdict = replace(with_sentence(verdict, found.sentence), finding=found.finding)
    if repair:
        verdict = repair.told(verdict)
    if is_unexplained and (tried := steps()):
        found = None if verdict.finding else behaviour_at_step(key, tried)
        verdict = first_departure(key, verdict, tried, found.sentence if found else "")
        verdict = replace(verdict, finding=found.finding) if found else verdict
    return verdict
