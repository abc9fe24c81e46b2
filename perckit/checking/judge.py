"""The second step of checking: compare observations with the key, and name the mistake."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from perckit.checking.advice import advice
from perckit.checking.key import Key, KeyCase, sealed
from perckit.checking.observe import Observation
from perckit.checking.plain import ELLIPSIS, Plain, agree, digest, outline, rounded, spell

# Mistakes that can be made in any exercise.
GENERAL = {
    "never-ends": "Your code was still running after several seconds, on an input that needs "
    "a moment. Look for a loop whose condition never changes.",
    "prints-instead": "Your code prints something but hands back `None`. Printing shows a value "
    "to you; only `return` gives it to the caller.",
    "returns-none": "Your code hands back `None`, as Python does when a function ends without "
    "reaching a `return` that has a value.",
    "placeholder": "A `...` is still standing where a value should be.",
    "wrong-shape": "The form of the result is not the one asked for. Compare it with the "
    "description of the exercise, and print `.shape` along the way.",
}
ONLY_HIDDEN = (
    "Your code gives the right results on the cases that you can see, but not on other inputs. "
    "It should follow the description for any input."
)


@dataclass(frozen=True)
class Evidence:
    """One public case that went wrong."""

    about: str
    code: str
    got: str
    expected: str  # empty where it would be the answer
    where: str = ""
    line: str = ""


@dataclass(frozen=True)
class Verdict:
    """The outcome of a check. Nothing in it comes from a hidden case, so a student may see it."""

    name: str
    status: Literal["right", "wrong", "not-attempted"]
    passed: int = 0
    total: int = 0
    mistake: str | None = None
    message: str = ""
    evidence: Evidence | None = None
    behaviour: str = ""  # equal for answers that do the same on every case
    cause: str = ""  # an earlier exercise that is at fault
    diagnosis: str | None = None  # what is wrong, in words; None if there is only a failing case
    line: int | None = None  # where, counted from 1 within the answer's cell
    source: str = ""  # the text of that line
    share: float | None = None  # of the marks, if the known mistake carries one
    one_edit: bool = False  # one small change passes every case that was tried


def judge(key: Key, observations: Sequence[Observation]) -> Verdict:
    """Judge one observation for each of the key's cases."""
    seen = [
        sealed(observation, case.code, key.decimals)
        for observation, case in zip(observations, key.cases, strict=True)
    ]
    failed = [i for i, case in enumerate(key.cases) if not alike(seen[i], case.expected, key)]
    public = [i for i in failed if i < key.shown]
    verdict = Verdict(key.name, "right", key.shown - len(public), key.shown)
    if not failed:
        return verdict
    if all(map(_is_untouched, seen)):
        return replace(verdict, status="not-attempted", message=_how_to_start(seen[0]))

    mistake, message = _diagnose(key, seen, failed)
    first = public[0] if public else None
    return replace(
        verdict,
        status="wrong",
        mistake=mistake,
        message=message or ("" if public else ONLY_HIDDEN),
        evidence=None if first is None else evidence(key.cases[first], observations[first]),
        behaviour=digest([_behaviour(observation) for observation in seen]),
    )


def first_departure(key: Key, verdict: Verdict, observations: Sequence[Observation]) -> Verdict:
    """Point an unnamed mistake at the first of the key's steps that goes wrong."""
    for step, observation in zip(key.steps, observations, strict=True):
        if not alike(observation, step.expected, key):
            message = (
                "This is the first step at which your result parts from the rule's. "
                "Work that one step on paper, then follow your code through it."
            )
            return replace(verdict, message=message, evidence=evidence(step, observation))
    return verdict


def wants_steps(key: Key, verdict: Verdict) -> bool:
    """Whether `first_departure` has anything to add."""
    return bool(key.steps and verdict.evidence and not verdict.message)


def alike(seen: Observation, known: Observation, key: Key) -> bool:
    if "value" in known:
        return "value" in seen and agree(seen["value"], known["value"], key.tolerance)
    return bool(_behaviour(seen) == _behaviour(known))


def opening(message: str) -> str:
    """The start of an error message, less what varies with the input or a variable's name."""
    words = re.findall(r"[A-Za-z_]+", message)
    # Here the first five are always the same, and the types that follow tell the slips apart.
    kinds = sorted(words[5:]) if message.startswith("unsupported operand") else []
    return " ".join(words[:5] + kinds)


def evidence(case: KeyCase, seen: Observation) -> Evidence:
    if "value" in seen:
        got = spell(seen["value"])
    elif "error" in seen:
        got = f"{seen['error']}: {seen.get('message', '')}".removesuffix(": ")
    elif "missing" in seen:
        got = f"nothing: {seen['missing']} is not defined"
    else:
        got = "nothing: it was stopped"
    expected = spell(case.expected["value"]) if "value" in case.expected else ""
    has_form = seen.get("value") not in (None, ELLIPSIS)
    if has_form and (form := _outline(case.expected)) != outline(seen["value"]):
        got += _aside(got, outline(seen["value"]))
        expected += _aside(expected, form) if expected else form
    return Evidence(
        case.about, case.code, got, expected, seen.get("where", ""), seen.get("line", "")
    )


def _aside(spelt: str, form: str) -> str:
    return "" if form == spelt else f"   # {form}"


def _diagnose(key: Key, seen: list[Observation], failed: list[int]) -> tuple[str | None, str]:
    # A false diagnosis is worse than none, so a mistake must match on every case.
    for mistake in key.mistakes:
        if all(alike(a, b, key) for a, b in zip(seen, mistake.observations, strict=True)):
            return mistake.id, mistake.message
    if general := _general_mistake([(seen[i], key.cases[i].expected) for i in failed]):
        return general, GENERAL[general]
    if failed[0] >= key.shown:
        return None, ""
    first = seen[failed[0]]
    if _is_untouched(first):
        return None, _how_to_start(first)
    if "error" in first:
        return None, advice(first["error"], first.get("message", ""))
    misshapen = _outline(first) != _outline(key.cases[failed[0]].expected)
    return None, GENERAL["wrong-shape"] if misshapen and not key.steps else ""


def _general_mistake(failures: list[tuple[Observation, Observation]]) -> str | None:
    if "endless" in failures[0][0] or "endless" in failures[-1][0]:
        return "never-ends"
    if any("value" not in seen and "sealed" not in seen for seen, _ in failures):
        return None
    if all(seen.get("value", 0) is None for seen, _ in failures):
        return "prints-instead" if failures[0][0].get("printed") else "returns-none"
    if all(_holds_placeholder(seen.get("value")) for seen, _ in failures):
        return "placeholder"
    if all(_axes(seen) != _axes(expected) for seen, expected in failures):
        return "wrong-shape"
    return None


def _axes(observation: Observation) -> str:
    """The outline without its lengths, which faulty logic can change as well."""
    return re.sub(r"\d+", "", _outline(observation))


def _outline(observation: Observation) -> str:
    return observation.get("outline") or outline(observation.get("value"))


def _holds_placeholder(value: Plain) -> bool:
    return value == ELLIPSIS or (isinstance(value, list) and any(map(_holds_placeholder, value)))


def _is_untouched(seen: Observation) -> bool:
    return (
        "missing" in seen
        or seen.get("error") == "NotImplementedError"
        or seen.get("value") == ELLIPSIS
    )


def _how_to_start(seen: Observation) -> str:
    if "missing" in seen:
        return (
            f"`{seen['missing']}` is not defined yet. Write your answer in the exercise's cell, "
            "keeping that name, and run the cell."
        )
    if "error" in seen:
        place = f" ({seen['where']})" if "where" in seen else ""
        return (
            f"Put your own code in place of `raise NotImplementedError()`{place}, "
            "run that cell, then check again. If your code is there already, delete that line."
        )
    return "Put your answer in place of the `...`, run that cell, then check again."


def _behaviour(seen: Observation) -> Plain:
    if "error" in seen:
        return ["error", seen["error"], opening(seen.get("message", ""))]
    if "value" in seen:
        return ["value", rounded(seen["value"], 4)]
    return [seen.get("sealed"), seen.get("missing"), seen.get("endless")]
