"""All that can be said of a wrong answer beyond its failing case, in the order that it is said."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from perckit.checking.behaviour import Probe, behaviour, behaviour_at_step
from perckit.checking.judge import (
    Verdict,
    evidence,
    first_departure,
    is_known,
    passes,
    with_sentence,
)
from perckit.checking.key import Key
from perckit.checking.observe import Observation
from perckit.checking.search import Repair


def is_searchable(key: Key, verdict: Verdict) -> bool:
    """An edit to a value would be a guess at it, and a mistake that earns nothing is no slip."""
    is_wrong = verdict.status == "wrong" and verdict.evidence is not None
    return is_wrong and key.decimals is None and verdict.share != 0


def may_have_several_slips(verdict: Verdict) -> bool:
    """A known mistake accounts for all that is wrong, unless its error hides the rest."""
    return not is_known(verdict) or _stops(verdict)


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
    is_unexplained, shown = not verdict.message, None
    if repair and not repair.is_one_edit and is_unexplained and 0 <= repair.case < key.shown:
        shown = key.cases[repair.case]
    if (
        is_unexplained
        and not (repair and repair.is_one_edit)
        and (found := behaviour(key, seen, probe))
    ):
        verdict = replace(with_sentence(verdict, found.sentence), finding=found.finding)
        shown = found.case or shown
    if repair:
        verdict = repair.told(verdict)
    elif _stops(verdict) and is_searchable(key, verdict):
        verdict = with_sentence(verdict, "Once it runs, there may be more to mend.")
    failing = [
        c for c, s in zip(key.cases[: key.shown], seen, strict=False) if not passes(s, c, key)
    ]
    if shown and shown in failing[1:]:  # the first failing case is another fault's
        return replace(verdict, evidence=evidence(shown, seen[key.cases.index(shown)], key))
    if is_unexplained and (tried := steps()):
        found = None if verdict.finding else behaviour_at_step(key, tried)
        verdict = first_departure(key, verdict, tried, found.sentence if found else "")
        verdict = replace(verdict, finding=found.finding) if found else verdict
    return verdict


def _stops(verdict: Verdict) -> bool:
    """Whether the case that is shown ends in an error, other than that of a gap still to fill."""
    shown = verdict.evidence
    return bool(shown and shown.where and not shown.got.startswith(("NotImplemented", "nothing")))
