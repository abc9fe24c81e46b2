"""Turns a student's objects into JSON values, which can be compared, stored and shown.

Arrays, tensors, tuples and lists all become nested lists, so that style does not matter and
shape does. Whatever JSON has no form for becomes {kind: content}. A value that cannot be seen
into is {"object": a description}. No `__eq__` of a student's is ever called.
"""

import dataclasses
import hashlib
import json
import math
import sys
from collections import deque
from collections.abc import Iterator, Mapping, MappingView, Set
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from numbers import Complex, Real
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any, TypeAlias

from perckit.checking import kinds
from perckit.checking.kinds import tables

Value: TypeAlias = Any

MOST_ITEMS = 50_000
DEEPEST = 64
LONGEST_TEXT = 1000  # beyond this, a digest stands for the rest
CHARACTERS_AN_ITEM = 10
ELLIPSIS = {"object": "..."}


def as_value(value: object) -> Value:
    """`value` as None, a bool, a number, text, a list of these, or {kind: content}."""
    return _Conversion().of(value, 0)


class _Conversion:
    def __init__(self) -> None:
        self.room = MOST_ITEMS

    def of(self, item: Any, depth: int) -> Value:
        self.room -= 1
        if item is None or type(item) in (bool, float):
            return item
        if item is ...:
            return ELLIPSIS
        if depth > DEEPEST:
            return {"object": "something nested too deeply"}
        if self.room < 0:
            return {"object": "more than can be compared"}
        if isinstance(item, int):
            self.room -= item.bit_length() // (4 * CHARACTERS_AN_ITEM)
            return _whole(int(item)) if self.room >= 0 else {"object": "a huge number"}
        if isinstance(item, str):
            self.room -= min(len(item), LONGEST_TEXT) // CHARACTERS_AN_ITEM
            return _text(str.__str__(item))
        if type(item) in (list, tuple, range, deque):
            return self._each(item, depth)
        has_shape = isinstance(getattr(item, "shape", None), tuple) and not isinstance(item, type)
        if not has_shape or math.prod(item.shape) <= self.room:
            for name, kind in kinds.KINDS.items():
                if (content := kind.observe(item)) is not None:
                    return self._parts(name, content, depth)
        if isinstance(item, list | tuple | deque):
            return self._each(item, depth)
        if has_shape:
            return self._array(item, depth)
        if isinstance(item, Mapping):
            pairs = self._each(item.items(), depth)
            if isinstance(pairs, list) and all(isinstance(pair, list) for pair in pairs):
                return {"dict": sorted(pairs, key=order)}
            return {"object": "a dict that is too large or too deep"}
        if isinstance(item, Set | MappingView):
            items = self._each(item, depth)
            is_set = isinstance(items, list) and not isinstance(item, MappingView)
            return {"set": sorted(items, key=order)} if is_set else items
        if isinstance(item, bytes | bytearray):
            return {"bytes": self.of(item.decode("latin-1"), depth)}
        if (fields := _fields(item)) is not None:
            return {"record": [type(item).__name__, self.of(fields, depth)]}
        return _single(item)

    def _each(self, items: Any, depth: int) -> Value:
        if len(items) > self.room:
            return {"object": f"a collection of {len(items):,} items"}
        return [self.of(entry, depth + 1) for entry in items]

    def _array(self, item: Any, depth: int) -> Value:
        size = math.prod(item.shape)
        if _is_a(item, "scipy.sparse", "spmatrix", "sparray"):
            return self.of(item.toarray(), depth) if size <= self.room else self._sparse(item)
        if size > self.room:
            return {"object": f"an array of shape {tuple(item.shape)}"}
        if _is_a(item, "numpy", "ndarray", "generic") and item.dtype.kind in "mM":
            # In any finer unit, `tolist` gives bare numbers.
            unit = sys.modules["numpy"].datetime_data(item.dtype)[0]
            item = item.astype(f"{item.dtype.kind}8[us]") if unit in ("ns", "ps") else item
        if getattr(item, "is_sparse", False) is True:
            item = item.to_dense()
        content = item.tolist() if hasattr(item, "tolist") else item
        return _single(item) if type(content) is type(item) else self.of(content, depth)

    def _sparse(self, matrix: Any) -> Value:
        entries = matrix.tocoo(copy=True)
        entries.sum_duplicates()
        entries.eliminate_zeros()
        return self._parts("sparse", [matrix.shape, entries.row, entries.col, entries.data], 0)

    def _parts(self, kind: str, parts: list[Any], depth: int) -> Value:
        content = [self.of(part, depth + 1) for part in parts]
        return {kind: content} if is_well_formed({kind: content}) else {"object": f"a large {kind}"}


def _single(item: Any) -> Value:
    if _is_a(item, "pandas.api.typing", "NAType", "NaTType"):
        return math.nan
    if isinstance(item, Fraction):
        top, bottom = _whole(item.numerator), _whole(item.denominator)
        return top if bottom == 1 else {"fraction": [top, bottom]}
    if isinstance(item, Decimal):
        is_ordinary = item.is_finite() and abs(item.adjusted()) < LONGEST_TEXT
        return {"decimal": f"{item:f}"[: 2 * LONGEST_TEXT]} if is_ordinary else float(item)
    if isinstance(item, Real):
        return float(item)
    if _is_a(item, "sympy", "Expr"):
        return _single(float(item) if item.is_real else complex(item))
    if isinstance(item, Complex):
        return {"complex": [float(item.real), float(item.imag)]}
    if isinstance(item, datetime):
        return {"time": (item.astimezone(UTC) if item.tzinfo else item).isoformat(" ")}
    if isinstance(item, date | time):
        return {"time": item.isoformat()}
    if isinstance(item, timedelta):
        return {"time": str(timedelta(item.days, item.seconds, item.microseconds))}
    if isinstance(item, Enum):
        return {"named": f"{type(item).__name__}.{item.name}"}
    if isinstance(item, PurePath):
        return {"named": f"Path({item.as_posix()!r})"}
    if _is_a(item, "uuid", "UUID") or _is_a(item, "pandas", "Period", "Interval"):
        return {"named": f"{type(item).__name__}({item})"}
    return {"object": f"a {type(item).__name__}"}


def _is_a(item: object, module: str, *classes: str) -> bool:
    """Without importing anything: there is no instance of a library that is not loaded."""
    found = (getattr(sys.modules.get(module), name, None) for name in classes)
    return isinstance(item, tuple(filter(None, found)))


def _fields(item: object) -> dict[str, object] | None:
    if dataclasses.is_dataclass(item) and not isinstance(item, type):
        return {f.name: getattr(item, f.name) for f in dataclasses.fields(item) if f.compare}
    return vars(item) if isinstance(item, SimpleNamespace) else None


def _whole(number: int) -> Value:
    # Python refuses to read or write very long numbers in decimal.
    return number if number.bit_length() < 64 else {"integer": hex(number)}


def _text(text: str) -> Value:
    whole, text = text, text[:LONGEST_TEXT].encode(errors="backslashreplace").decode()
    return text if len(whole) <= LONGEST_TEXT else {"text": [text, len(whole), digest(whole)]}


def is_well_formed(value: object, depth: int = 3 * DEEPEST) -> bool:
    """Whether `as_value` could have given this, so that comparing and showing it are safe."""
    match value:
        case None | float():
            return True
        case int():
            return value.bit_length() <= 64
        case str():
            return value == value.encode(errors="replace").decode()
        case list():
            return depth > 0 and all(is_well_formed(entry, depth - 1) for entry in value)
        case dict() if len(value) == 1:
            return depth > 0 and is_well_formed([*value.values()], depth) and _has_its_form(value)
    return False


def _has_its_form(value: dict[str, Value]) -> bool:
    match value:
        case {"object": str()} | {"time": str()} | {"named": str()} | {"set": list()}:
            return True
        case {"text": [str(), int(), str()]} | {"bytes": str() | {"text": _}}:
            return True
        case {"record": [str(), {"dict": _} | {"object": _}]}:
            return True
        case {"sparse": [list(), list(), list(), list()]}:
            return True
        case _ if kinds.kind_of(value):
            return kinds.is_readable(value)
        case {"dict": list(pairs)}:
            return all(isinstance(pair, list) and len(pair) == 2 for pair in pairs)
    try:
        return number(value) is not None
    except (ValueError, TypeError, ArithmeticError):
        return False


def number(value: Value) -> Any:
    """The int, float, Fraction or complex number that `value` stands for, or else None."""
    if not isinstance(value, dict):
        return value if type(value) in (int, float) else None
    match value:
        case {"integer": str(digits)}:
            return int(digits, 16)
        case {"fraction": [top, bottom]}:
            return Fraction(number(top), number(bottom) or 0)
        case {"decimal": str(digits)} if "e" not in digits.lower():
            return Fraction(digits)
        case {"complex": [float(real), float(imaginary)]}:
            return complex(real, imaginary)
    return None


def order(value: Value) -> tuple[Any, ...]:
    """A sort key that puts any two values in order."""
    if isinstance(value, list):
        return 3, [order(entry) for entry in value]
    if isinstance(value, str):
        return 2, value
    found = value if isinstance(value, bool) else number(value)
    if isinstance(found, Real) and found == found:
        return 1, found
    if isinstance(value, dict):
        return 4, *value, order(*value.values())
    return 0, str(value)


def parts(value: Value) -> Iterator[Value]:
    """`value` and everything within it."""
    yield value
    if isinstance(value, list | dict):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from parts(entry)


def numbers_in(value: Value) -> list[float]:
    return [float(part) for part in parts(value) if type(part) in (int, float)]


def opaque(value: Value) -> str | None:
    """The description of a part of `value` that cannot be seen into, if there is one."""
    return next((p["object"] for p in parts(value) if isinstance(p, dict) and "object" in p), None)


def rounded(value: Value, decimals: int) -> Value:
    if isinstance(value, list):
        return [rounded(entry, decimals) for entry in value]
    found = number(value)
    if isinstance(found, Real) and not abs(found) > 2**53:  # type: ignore[operator]
        # Adding zero turns -0.0 into 0.0.
        return round(float(found), decimals) + 0.0
    if isinstance(value, dict) and value.keys() & {"dict", "set", "record", "complex"}:
        return {kind: rounded(content, decimals) for kind, content in value.items()}
    return tables.standardised(value, lambda rows: rounded(rows, decimals))


def digest(value: Value) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def shape(value: Value) -> tuple[int, ...] | None:
    """The shape that NumPy would give `value`, or None if it is no block of numbers."""
    if not isinstance(value, list):
        return () if isinstance(value, bool) or number(value) is not None else None
    inner = {shape(entry) for entry in value} or {()}
    only = inner.pop()
    return None if inner or only is None else (len(value), *only)
