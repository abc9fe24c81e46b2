"""Writes out a failing case for the student: the call, what came back, and what should have."""

from perckit.checking.expectations.key import Key, KeyCase
from perckit.checking.judging.verdict import Evidence
from perckit.checking.kinds import kind_of
from perckit.checking.results.spelling import display, first_difference, outline, spell
from perckit.checking.results.values import ELLIPSIS, Value
from perckit.checking.running.observe import Observation


def evidence(case: KeyCase, seen: Observation, key: Key) -> Evidence:
    expected = spell(case.expected["value"]) if "value" in case.expected else ""
    if "value" in seen:
        got, expected = _side_by_side(case, seen["value"], expected, key)
    elif "error" in seen:
        got = f"{seen['error']}: {seen.get('message', '')}".removesuffix(": ")
    elif "missing" in seen:
        got = f"nothing: {seen['missing']} is not defined"
    else:
        got = "nothing: it was stopped"
    if (rule := case.rule) and rule.kind != "in order":
        measure = f"{rule.measure_name} " if rule.measure else ""
        if case.is_bounded:
            form = expected if expected == case.expected["outline"] else ""
            expected = f"{measure}{rule.bounds}{_aside('', form)}"
        elif expected:
            expected += f"   # {'in any order' if rule.kind == 'order' else 'by any names'}"
    return Evidence(
        case.about, case.code, got, expected, seen.get("where", ""), seen.get("line", "")
    )


def _side_by_side(case: KeyCase, value: Value, expected: str, key: Key) -> tuple[str, str]:
    got, form = spell(value), outline_of(case.expected)
    if value in (None, ELLIPSIS):
        return got, expected
    if kind_of(case.expected.get("value")):
        return display(value), display(case.expected["value"])
    if form != outline(value):
        expected = expected + _aside(expected, form) if expected and not case.is_bounded else form
        return got + _aside(got, outline(value)), expected
    if case.rule and case.rule.measure:
        measured = spell(case.judged({"value": value}, None)["value"])
        return got + _aside(got, f"{case.rule.measure_name} is {measured}"), expected
    if "..." in got + expected and "value" in case.expected and not case.rule:
        got += _aside("", first_difference(value, case.expected["value"], key.tolerance))
    return got, expected


def _aside(spelt: str, remark: str) -> str:
    return "" if remark == spelt else f"   # {remark}"


def outline_of(observation: Observation) -> str:
    return observation.get("outline") or outline(observation.get("value"))
