"""Recognises the mistakes that can be made in any exercise, from an answer's results."""

import re
from collections.abc import Sequence

from perckit.checking.expectations.key import Key, KeyCase
from perckit.checking.judging.advice import NOT_CALLED
from perckit.checking.judging.evidence import outline_of
from perckit.checking.kinds import kind_of
from perckit.checking.results.compare import agree, agree_in_any_order
from perckit.checking.results.spelling import outline
from perckit.checking.results.values import ELLIPSIS, Value, numbers_in, opaque, parts, shape
from perckit.checking.running.observe import Observation

Failures = Sequence[tuple[Observation, KeyCase]]

GENERAL = {
    "never-ends": "Your code took too long, on an input that needs only a moment, and was stopped.",
    "prints-instead": "Your code prints something but hands back `None`. Printing shows a value "
    "to you; only `return` gives it to the caller.",
    "returns-none": "Your code hands back `None`, as Python does when a function ends without "
    "reaching a `return` that has a value.",
    "placeholder": "A `...` is still standing where a value should be.",
    "ignores-data": "The check ran your cell again with other values in the notebook's variables. "
    "Your result stayed the same, and should not have: work it out from all the data it needs.",
    "wrong-shape": "The form of the result is not the one asked for. Compare it with the "
    "description of the exercise.",
}
NUMBERS = "plain numbers"
NUMBER_IN_TEXT = re.compile(r"-?\d{1,30}(?:\.\d+)?(?:e[-+]?\d+)?")


def general_mistake(key: Key, failures: Failures, judged: Sequence[Observation]) -> str | None:
    """The one of GENERAL that explains `failures`. `judged` has the results of all the cases."""
    (first, case), (last, _) = failures[0], failures[-1]
    if "endless" in first or "endless" in last:
        return "never-ends"
    if all("value" in seen for seen, _ in failures):
        if all(seen["value"] is None for seen, _ in failures):
            return "prints-instead" if first.get("printed") else "returns-none"
        if all(ELLIPSIS in parts(seen["value"]) for seen, _ in failures):
            return "placeholder"
        has_own_words = any(map(kind_of, parts(case.expected.get("value"))))
        if not has_own_words and all(is_misshapen(*failure) for failure in failures):
            return "wrong-shape"
    return "ignores-data" if key.is_cell and _is_constant(key, judged) else None


def wrong_shape(seen: Observation) -> str:
    """What to say of a misshapen result, which may be no array or number at all."""
    value = seen.get("value")
    if re.fullmatch(r"a (builtin_function_or_)?(function|method)|a ufunc", opaque(value) or ""):
        return NOT_CALLED
    return GENERAL["wrong-shape"] + " Print `.shape` along the way." * bool(shape(value))


def is_misshapen(seen: Observation, case: KeyCase) -> bool:
    """Whether it has other axes than expected. Their lengths are left to faulty logic."""

    def axes(observation: Observation) -> str:
        form = re.sub(r"\d+", "", outline_of(observation))
        # However many things of one kind there are, they make a list.
        return "shape (,)" if re.fullmatch(r" things \((.+?)(, \1)*(, \.\.\.)?\)", form) else form

    return axes(seen) != axes(case.expected)


def _is_constant(key: Key, seen: Sequence[Observation]) -> bool:
    """Whether the public cases all got one result, though they should not have."""
    got = [each.get("value") for each in seen[: key.shown]]
    expected = [case.expected.get("value") for case in key.cases[: key.shown]]
    varies = any(not agree(each, expected[0], key.tolerance) for each in expected[1:])
    return varies and got[0] is not None and all(each == got[0] for each in got)


def is_one_number_throughout(seen: Sequence[Observation]) -> bool:
    """Whether several values were all filled in with the same number, such as zero."""
    found = [set(numbers_in(each.get("value"))) for each in seen]
    return len(found) > 1 and len(found[0]) == 1 and all(each == found[0] for each in found)


def wrong_form(failures: Failures, tolerance: float) -> str:
    """What to tell the student, if every failing case has the right numbers in another form."""
    for seen, case in failures:
        if "value" not in seen or "value" not in case.expected or case.rule:
            return ""
        got, expected = seen["value"], case.expected["value"]
        if _type(expected) != NUMBERS or (outline(got), _type(got)) == (outline(expected), NUMBERS):
            return ""
        numbers = _read_as_numbers(got)
        if not numbers or not agree_in_any_order(numbers, numbers_in(expected), tolerance):
            return ""
    if (given := _type(failures[0][0]["value"])) == NUMBERS:
        return "Your numbers are right, but their shape is not the one asked for."
    return f"Your numbers are right, but you give them as {given}, and not as {NUMBERS}."


def _type(value: Value) -> str:
    if isinstance(value, dict):
        return "an object" if {"record", "object"} & value.keys() else outline(value)
    types = {type(part) for part in parts(value)}
    return "text" if str in types else "`True` and `False`" if bool in types else NUMBERS


def _read_as_numbers(value: Value) -> list[float]:
    if isinstance(value, str):
        return [float(found) for found in NUMBER_IN_TEXT.findall(value)]
    return [float(part) for part in parts(value) if isinstance(part, int | float)]
