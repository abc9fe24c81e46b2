"""Results as plain data: what is compared, stored and shown in place of a student's objects.

Arrays, tensors, tuples and lists all become nested lists, so that style does not matter and
shape does. Nothing is broadcast, and no `__eq__` of a student's is ever called.
"""

import hashlib
import json
import math
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

Plain: TypeAlias = Any

MOST_NUMBERS = 50_000
DEEPEST = 6
LONGEST_TEXT = 200
ELLIPSIS = {"object": "..."}


def plain(value: object) -> Plain:
    """`value` as None, bool, number, text, a list of these, or {"object": a description}."""
    room = MOST_NUMBERS

    def convert(item: Any, depth: int) -> Plain:
        nonlocal room
        if hasattr(item, "tolist") and hasattr(item, "shape") and not isinstance(item, type):
            if math.prod(item.shape) > room:
                return {"object": f"an array of shape {tuple(item.shape)}"}
            item = item.tolist()
        room -= 1
        if item is None or isinstance(item, bool):
            return item
        if isinstance(item, int):
            return int(item) if item.bit_length() < 64 else {"object": "a huge number"}
        if isinstance(item, Real | Decimal):
            return float(item)
        if isinstance(item, str):
            return str(item)[:LONGEST_TEXT]
        if isinstance(item, list | tuple) and depth < DEEPEST and len(item) <= room:
            return [convert(entry, depth + 1) for entry in item]
        return ELLIPSIS if item is ... else {"object": f"a {type(item).__name__}"}

    return convert(value, 0)


def agree(got: Plain, expected: Plain, tolerance: float) -> bool:
    """The same shape, and numbers within `tolerance`, relative or absolute."""
    if isinstance(expected, list):
        return (
            isinstance(got, list)
            and len(got) == len(expected)
            and all(agree(a, b, tolerance) for a, b in zip(got, expected, strict=True))
        )
    if _is_number(got) and _is_number(expected):
        both_nan = math.isnan(got) and math.isnan(expected)
        return both_nan or math.isclose(got, expected, rel_tol=tolerance, abs_tol=tolerance)
    # 1 will do for True, but True is not the label +1.
    return bool(got == expected) and not (isinstance(got, bool) and _is_number(expected))


def _is_number(value: Plain) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def rounded(value: Plain, decimals: int) -> Plain:
    if isinstance(value, list):
        return [rounded(entry, decimals) for entry in value]
    # Adding zero turns -0.0 into 0.0.
    return round(float(value), decimals) + 0.0 if _is_number(value) else value


def digest(value: Plain) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def shape(value: Plain) -> tuple[int, ...] | None:
    """The shape that NumPy would give `value`, or None if it is no block of numbers."""
    if not isinstance(value, list):
        return () if isinstance(value, int | float) else None
    inner = {shape(entry) for entry in value} or {()}
    only = inner.pop()
    return None if inner or only is None else (len(value), *only)


def outline(value: Plain) -> str:
    """The form of `value` in words, with none of its numbers."""
    if (found := shape(value)) is not None:
        return f"shape {found}" if found else "a single number"
    if isinstance(value, list):
        parts = ", ".join(outline(entry) for entry in value[:4])
        return f"{len(value)} things ({parts}{', ...' if len(value) > 4 else ''})"
    return "text" if isinstance(value, str) else spell(value)


def spell(value: Plain) -> str:
    """`value` as a student would type it, cut short if it is long."""
    if isinstance(value, list):
        entries = [spell(entry) for entry in value[:12]] + ["..."] * (len(value) > 12)
        ragged = shape(value) is None and any(isinstance(entry, list) for entry in value)
        text = ", ".join(entries)
        text = text if len(text) <= 2 * LONGEST_TEXT else text[: 2 * LONGEST_TEXT] + " ..."
        return f"({text})" if ragged else f"[{text}]"
    if isinstance(value, dict):
        return str(value.get("object"))
    return f"{rounded(value, 12):.8g}" if isinstance(value, float) else repr(value)
