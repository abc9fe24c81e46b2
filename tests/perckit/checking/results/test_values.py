"""What courses commonly return is compared by value, and what cannot be seen into never agrees."""

import json
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from math import factorial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from perckit.checking.results.compare import agree
from perckit.checking.results.spelling import first_difference, outline, spell
from perckit.checking.results.values import as_value, is_well_formed, opaque
from perclib.grading.running.observations import GARBLED, validated

Pair = namedtuple("Pair", "left right")
Colour = Enum("Colour", "RED BLUE")


@dataclass
class Point:
    x: float
    y: object = 0


@dataclass
class Size:
    x: float
    y: object = 0


FRAME = pd.DataFrame(
    {"n": [1, 2], "word": ["a", None], "day": pd.to_datetime(["2027-03-05", None])}
)
NOON = datetime(2027, 3, 5, 12, tzinfo=UTC)

# The expected value, another spelling of it, and values that are not it.
VALUES = {
    "dict": ({"a": 2, "b": 1}, Counter("baa"), [{}, {"a": 2}, {"a": 1, "b": 2}, [["a", 2]]]),
    "keys": ({1: 0.3, (1, 2): 0}, {(1, 2): 0, np.int64(1): 0.1 + 0.2}, [{"1": 0.3, (1, 2): 0}]),
    "nested": (
        OrderedDict(b=[{1}], a={}),
        defaultdict(list, a={}, b=({1},)),
        [{"a": {}, "b": [{2}]}, {"a": [], "b": [{1}]}],
    ),
    "set": ({0.3, "a", None}, frozenset({None, "a", 0.1 + 0.2}), [set(), {0.3, "a", 0}]),
    "frame": (
        FRAME,
        FRAME[::-1],
        [FRAME[:1], FRAME.assign(n=3), FRAME.rename(columns=str.upper)],
    ),
    "series": (
        pd.Series([1, 2], ["a", "b"]),
        pd.Series({"a": 1.0, "b": 2.0}),
        [pd.Series([1, 2], ["b", "a"]), pd.Series([1, 3], ["a", "b"]), [1, 2]],
    ),
    "list": ([1, 2], pd.Series([1, 2], [5, 6]), [deque([2, 1]), range(2), {1, 2}]),
    "complex": (np.array([1 + 2j, 3]), [1 + 2.0000001j, 3], [[1 - 2j, 3], [1, 3]]),
    "whole": (479001600, 479001600.0, [479001700, 479001601, 479001700.0, 479001600.5]),
    "big": (factorial(25), Fraction(factorial(25)), [factorial(25) + 1, float(factorial(25))]),
    "huge": (10**5000, 100**2500, [10**5000 + 1, float("inf"), 1.0]),
    "text": ("a" * 300, np.str_("a" * 300), ["a" * 299 + "b", "a" * 200]),
    "long text": ("é" * 10**5, "é" * 10**5, ["é" * (10**5 - 1) + "e"]),
    "bytes": (b"\xff" * 2000, bytearray(b"\xff" * 2000), [b"\xff" * 1999 + b"0", "\xff" * 2000]),
    "dataclass": (Point(1, {2}), Point(1.0, {2}), [Point(1, {3}), Size(1, {2})]),
    "named tuple": (Pair(1, 2), (1, 2), [Pair(2, 1)]),
    "sparse": (sparse.eye(3, format="dok"), np.eye(3), [2 * sparse.eye(3, format="csr")]),
    "large sparse": (sparse.eye(999), sparse.eye(999, format="csc"), [sparse.eye(999, k=1)]),
    "fraction": (Fraction(1, 3), 1 / 3, [Fraction(3333333, 10**7), 0.3]),
    "decimal": (Decimal("1234567.01"), 1234567.01, [Decimal("1234567.02")]),
    "date": (date(2027, 3, 5), np.datetime64("2027-03-05"), [date(2027, 5, 3), "2027-03-05"]),
    "time": (NOON, pd.Timestamp(NOON.astimezone(timezone(timedelta(hours=1)))), [NOON.date()]),
    "duration": (timedelta(1), np.timedelta64(86400 * 10**9, "ns"), [pd.Timedelta(hours=1)]),
    "enum": (Colour.RED, Colour(1), [Colour.BLUE]),
    "path": (Path("a/b"), Path("a") / "b", [Path("a/c")]),
}


def as_received(value):
    seen = validated(json.loads(json.dumps({"value": as_value(value)})), [])
    return seen["value"]


@pytest.mark.parametrize("kind", VALUES)
def test_values_are_compared_by_content(kind):
    expected, same, others = VALUES[kind]
    expected = as_received(expected)
    assert not opaque(expected)
    assert agree(as_received(same), expected, 1e-6)
    for other in map(as_received, others):
        assert not agree(other, expected, 1e-6)
        assert spell(other) != spell(expected) or first_difference(other, expected, 1e-6)


def loop():
    items = []
    items += [items, items]
    return items


@pytest.mark.parametrize(
    "value", [object(), len, iter([1]), {"a": [object()]}, np.zeros(10**5), Point(1, len), loop()]
)
def test_what_cannot_be_seen_into_never_agrees(value):
    assert opaque(as_received(value))
    assert not agree(as_value(value), as_value(value), 1e-6)


@pytest.mark.parametrize(
    "forged",
    [{"dict": [1]}, {"fraction": [1, 0]}, {"decimal": "1e999999999"}, {"start": ""}, {}, 2**99],
)
def test_only_well_formed_values_are_taken_from_a_kernel(forged):
    assert validated({"value": forged}, []) == GARBLED


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
    | st.fractions() | st.complex_numbers() | st.dates(),
    lambda inner: st.lists(inner) | st.dictionaries(st.integers() | st.text(), inner),
    max_leaves=8,
)  # fmt: skip


@settings(derandomize=True, deadline=None, max_examples=100)
@given(ANYTHING, ANYTHING)
def test_a_value_agrees_with_itself_and_any_two_can_be_shown(a, b):
    a, b = as_value(a), as_value(b)
    assert is_well_formed(a)
    assert agree(json.loads(json.dumps(a)), a, 0)
    assert all(isinstance(text, str) for text in (spell(a), outline(a), first_difference(a, b, 0)))
