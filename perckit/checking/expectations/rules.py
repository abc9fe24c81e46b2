"""Rules for exercises that have more than one right result. A rule is stored in the key."""

import ast
import inspect
import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from textwrap import dedent
from typing import Any, Literal

from perckit.checking.expectations import quizzes
from perckit.checking.kinds import tables
from perckit.checking.results.values import Value, as_value, number, order, rounded, shape
from perckit.checking.running.cases import inputs

Measure = str | Callable[..., object]


@dataclass(frozen=True)
class Rule:
    """What counts as right, where that is not simply the model answer's result."""

    kind: Literal["groups", "order", "in order", "bounds", "given", "choice", "choices"]
    low: float | None = None
    high: float | None = None
    measure: str = ""  # an expression, or the definition of a function; for a quiz, its choices

    @property
    def needs_expected(self) -> bool:
        """Whether the key must hold the model answer's result."""
        return self.kind != "bounds" or bool(re.search(r"\bexpected\b", self.measure))

    def essence(self, result: Value, expected: Value, case: str) -> Value:
        """The part of `result` that matters. For bounds, None if it cannot be measured."""
        if self.kind == "order":
            return _sorted(result)
        if self.kind == "in order":
            return tables.with_order_counted(result)
        result = tables.without_labels(result)
        if self.kind == "given":
            return quizzes.is_given(result, ast.literal_eval(self.measure))
        if self.kind in ("choice", "choices"):
            return quizzes.chosen(result, in_any_order=self.kind == "choices")
        if self.kind == "groups":
            return _numbered(result) if isinstance(result, list) else result
        try:
            return self.measured(result, expected, case)
        except Exception:
            return None

    def measured(self, result: Value, expected: Value, case: str) -> Value:
        if not self.measure:
            return result
        scope = inputs(case) | {"result": _usable(result), "expected": _usable(expected)}
        scope["np"] = np = import_module("numpy")
        statement = ast.parse(self.measure).body[0]
        with np.errstate(all="ignore"):
            if not isinstance(statement, ast.FunctionDef):
                return as_value(eval(self.measure, scope))
            home: dict[str, Any] = {"np": np}
            exec(f"from __future__ import annotations\n{self.measure}", home)
            function = home[statement.name]
            wanted = inspect.signature(function).parameters
            return as_value(function(**{name: scope[name] for name in wanted if name in scope}))

    def holds(self, value: Value) -> bool:
        """Whether every number in `value` is within the bounds."""
        if isinstance(value, list):
            return bool(value) and all(map(self.holds, value))
        found = value if isinstance(value, bool) and self.measure else number(value)
        low = -math.inf if self.low is None else self.low
        high = math.inf if self.high is None else self.high
        return found is not None and not isinstance(found, complex) and low <= found <= high

    @property
    def bounds(self) -> str:
        if self.low is None or self.high is None:
            return f"at most {self.high:g}" if self.low is None else f"at least {self.low:g}"
        return f"from {self.low:g} to {self.high:g}"

    @property
    def measure_name(self) -> str:
        function = re.match(r"def (\w+)", self.measure)
        return function[1] if function else self.measure


def same_groups() -> Rule:
    """Labels are right if they group the items alike, whatever each group is called."""
    return Rule("groups")


def any_order() -> Rule:
    """The right items, or the right rows, in any order."""
    return Rule("order")


def in_order() -> Rule:
    """A table's rows and columns must come in the model answer's order."""
    return Rule("in order")


def at_least(low: float, *, of: Measure = "") -> Rule:
    """A result, or a measure of it, of `low` or more. See `between`."""
    return Rule("bounds", float(low), None, _source(of))


def at_most(high: float, *, of: Measure = "") -> Rule:
    """A result, or a measure of it, of `high` or less. See `between`."""
    return Rule("bounds", None, float(high), _source(of))


def between(low: float, high: float, *, of: Measure = "") -> Rule:
    """Every number in the result, or a measure of the result, lies within bounds.

    Parameters
    ----------
    low, high : float
    of : str or function, optional
        An expression in `np`, the case's inputs, `result` and `expected` (the model answer's
        result), or a function whose parameters have those names and that uses only `np`.
        The judge works it out, outside the student's code. Students can read it.
    """
    return Rule("bounds", float(low), float(high), _source(of))


def _source(measure: Measure) -> str:
    if isinstance(measure, str):
        return measure.strip()
    if measure.__name__ == "<lambda>":
        raise ValueError("write a measure with def, or as an expression in quotes")
    return ast.unparse(ast.parse(dedent(inspect.getsource(measure))))


def _sorted(value: Value) -> Value:
    match value:
        case list(items) | {"set": items}:
            return sorted(items, key=lambda item: order(rounded(item, 6)))
    return tables.with_index_ignored(value)


def _numbered(labels: list[Value]) -> list[Value]:
    """Groups numbered as they first appear. What is not a label stays, to be found wrong."""
    numbers: dict[str, int] = {}
    return [
        numbers.setdefault(json.dumps(rounded(label, 9)), len(numbers))
        if isinstance(label, int | float | str) and label == label
        else label
        for label in labels
    ]


def _usable(value: Value) -> Any:
    """Blocks of numbers as arrays, and the rest as lists, dicts and sets."""
    match value:
        case list():
            items = [_usable(entry) for entry in value]
            return import_module("numpy").array(items) if shape(value) is not None else items
        case {"dict": pairs}:
            return {_hashable(key): _usable(item) for key, item in pairs}
        case {"set": items}:
            return set(map(_hashable, items))
        case {"record": [_, fields]}:
            return _usable(fields)
        case _ if table := tables.table_in(value):
            return _usable(table.rows)
    return value if number(value) is None else number(value)


def _hashable(value: Value) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list) else _usable(value)
