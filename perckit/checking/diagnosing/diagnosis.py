"""Adds to a verdict the faulty line, what the results show and the first wrong step."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from perckit.checking.diagnosing.behaviour import Probe, behaviour, behaviour_at_step
from perckit.checking.editing.search import Repair
from perckit.checking.expectations.key import Key
from perckit.checking.judging.evidence import evidence
from perckit.checking.judging.judge import is_known, is_usual_form, passes
from perckit.checking.judging.verdict import Verdict, with_sentence
from perckit.checking.running.observe import Observation

ONCE_IT_RUNS = "Once it runs, there may be more to mend."


def is_searchable(key: Key, verdict: Verdict) -> bool:
    """Whether to look for a repair. An edit to a value worked out by hand would be a guess."""
    is_wrong = verdict.status == "wrong" and verdict.evidence is not None
    return is_wrong and key.decimals is None and verdict.share != 0


def may_have_several_slips(verdict: Verdict) -> bool:
    """A known mistake mostly accounts for all that is wrong, unless its error hides the rest."""
    return not is_known(verdict) or _stops(verdict)


def diagnosed(
    key: Key,
    verdict: Verdict,
    seen: Sequence[Observation],
    repair: Repair | None,
    probe: Probe,
    steps: Callable[[], Sequence[Observation]],
) -> Verdict:
    """`verdict`, with the place of `repair` and, if it has no message yet, what the results show.

    `seen` are the observations of the key's cases, and `steps` makes those of its steps.
    """
    if not (first := verdict.evidence):
        return verdict
    is_unexplained = not verdict.message
    public = zip(key.cases[: key.shown], seen, strict=False)
    # The first failing case is shown, unless it takes a later one to show what is said.
    later = [case for case, result in public if not passes(result, case, key)][1:]
    shown = key.cases[repair.case % key.shown] if repair and is_unexplained else None
    if is_unexplained and not (repair and repair.is_one_edit):
        found = behaviour(key, seen, probe)
        if found and not (key.steps and found.case in later):
            verdict = with_sentence(verdict, found.sentence, finding=found.finding)
            shown = found.case or shown
    if repair and not repair.is_one_edit and first.got.startswith("NameError"):
        # Such edits mostly work around the unknown name, so their number says nothing of slips.
        verdict = with_sentence(verdict, ONCE_IT_RUNS, edits=len(repair.numbers))
    elif repair:
        verdict = repair.told(verdict)
    elif _stops(verdict) and is_searchable(key, verdict):
        verdict = with_sentence(verdict, ONCE_IT_RUNS)
    elif is_searchable(key, verdict) and may_hide_more(key, verdict, seen):
        verdict = with_sentence(verdict, "Once that is mended, there may be more.")
    if shown and shown in later:
        return replace(verdict, evidence=evidence(shown, seen[key.cases.index(shown)], key))
    for number, result in enumerate(steps() if is_unexplained else ()):
        if "value" in result and not passes(result, key.steps[number], key):
            return _with_wrong_step(key, verdict, number, result)
    return verdict


def may_hide_more(key: Key, verdict: Verdict, seen: Sequence[Observation]) -> bool:
    """Whether the mistake that is named leaves room for another."""
    if is_known(verdict):
        return not is_usual_form(key, verdict, seen)
    return (
        verdict.mistake in ("prints-instead", "returns-none", "wrong-shape") and not verdict.edits
    )


def _stops(verdict: Verdict) -> bool:
    """Whether the case that is shown ends in an error, other than that of a gap still to fill."""
    shown = verdict.evidence
    return bool(shown and shown.where and not shown.got.startswith(("NotImplemented", "nothing")))


def _with_wrong_step(key: Key, verdict: Verdict, number: int, seen: Observation) -> Verdict:
    """Showing the step with that `number`, which is the first of the key's to go wrong."""
    step, earlier = key.steps[number], key.steps[:number]
    if earlier:
        is_first_tie = step.has_tie and number > 1 and not any(each.has_tie for each in earlier)
        sentence = (
            f'Your result is still right at "{earlier[-1].about}", and the fault first shows '
            f'at "{step.about}"{", which has the first tie" * is_first_tie}.'
        )
        advice = (
            "Its cause may lie earlier, so work this case on paper from the starting values, and "
            "follow your code through it."
        )
    else:
        sentence = f'Your result is already wrong at "{step.about}", the shortest run tried.'
        advice = "Look at the values that you start from, then at what happens first."
    finding = verdict.finding or f'it first goes wrong at "{step.about}"'
    if not verdict.message:
        found = behaviour_at_step(key, step, seen)
        sentence += f" {found.sentence if found else advice}"
        finding = found.finding if found else finding
    return with_sentence(verdict, sentence, finding=finding, evidence=evidence(step, seen, key))
