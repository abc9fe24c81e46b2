"""Recognises a result that has the right numbers in the wrong shape or type."""

import re
from collections.abc import Sequence

from perckit.checking.expectations.key import KeyCase
from perckit.checking.results.compare import agree_in_any_order
from perckit.checking.results.spelling import outline
from perckit.checking.results.values import Value, parts
from perckit.checking.running.observe import Observation

NUMBERS = "plain numbers"
WRITTEN = re.compile(r"-?\d{1,30}(?:\.\d+)?(?:e[-+]?\d+)?")


def wrong_form(failures: Sequence[tuple[Observation, KeyCase]], tolerance: float) -> str:
    """What to tell the student, if form is all that is wrong in every failing case."""
    for seen, case in failures:
        if "value" not in seen or "value" not in case.expected or case.rule:
            return ""
        got, expected = seen["value"], case.expected["value"]
        if _form(got) == _form(expected) or _type(expected) != NUMBERS:
            return ""
        if not (numbers := _numbers(got)) or not agree_in_any_order(
            numbers, _numbers(expected), tolerance
        ):
            return ""
    if (given := _type(failures[0][0]["value"])) == NUMBERS:
        return "Your numbers are right, but their shape is not the one asked for."
    return f"Your numbers are right, but you give them as {given}, and not as {NUMBERS}."


def _form(value: Value) -> tuple[str, str]:
    return outline(value), _type(value)


def _type(value: Value) -> str:
    if isinstance(value, dict):
        return "an object" if {"record", "object"} & value.keys() else outline(value)
    kinds = {type(part) for part in parts(value)}
    return "text" if str in kinds else "`True` and `False`" if bool in kinds else NUMBERS


def _numbers(value: Value) -> list[Value]:
    if isinstance(value, str):
        return [float(found) for found in WRITTEN.findall(value)]
    return [float(part) for part in parts(value) if isinstance(part, int | float)]
