"""Compares a result with the expected one. Nothing is broadcast."""

import cmath
from fractions import Fraction
from functools import partial

from perckit.checking import kinds
from perckit.checking.kinds.tables import without_labels
from perckit.checking.results.values import Value, number, order


def agree(got: Value, expected: Value, tolerance: float) -> bool:
    """The same form and content. Two values that cannot be seen into never agree."""
    if isinstance(expected, list):
        got = without_labels(got)
        return (
            isinstance(got, list)
            and len(got) == len(expected)
            and all(agree(a, b, tolerance) for a, b in zip(got, expected, strict=True))
        )
    if isinstance(expected, bool):
        # 1 will do for True, but True is not the label +1.
        return bool(got == expected)
    if number(expected) is not None:
        return number(got) is not None and _close(got, expected, tolerance)
    if not isinstance(expected, dict):
        return bool(got == expected)
    if kinds.kind_of(expected):
        return not kind_difference(got, expected, tolerance)

    ((kind, content),) = expected.items()
    if kind == "object" or not isinstance(got, dict) or kind not in got:
        return False
    compare = agree_in_any_order if kind in ("dict", "set") else agree
    return compare(got[kind], content, tolerance)


def kind_difference(got: Value, expected: Value, tolerance: float) -> str:
    """What is wrong with the first table, plot or formula of a result that is wrong, if any is."""
    if kinds.kind_of(expected):
        return kinds.difference(got, expected, partial(agree, tolerance=tolerance))
    pairs = zip(got, expected, strict=False) if type(got) is type(expected) is list else ()
    return next(filter(None, (kind_difference(*pair, tolerance) for pair in pairs)), "")


def agree_in_any_order(got: list[Value], expected: list[Value], tolerance: float) -> bool:
    """Whether each item has a partner of its own."""
    if len(got) != len(expected):
        return False
    # Sorted, a partner is nearly always the first that is left.
    left = sorted(got, key=order, reverse=True)
    for item in sorted(expected, key=order):
        places = (i for i in reversed(range(len(left))) if agree(left[i], item, tolerance))
        if (place := next(places, None)) is None:
            return False
        del left[place]
    return True


def _close(got: Value, expected: Value, tolerance: float) -> bool:
    """Whole numbers and fractions are exact, and their size buys no slack for a float."""
    a, b = number(got), number(expected)
    if a == b:
        return True
    try:
        if isinstance(b, float | complex) or isinstance(a, complex):
            both_nan = cmath.isnan(a) and cmath.isnan(b)
            return both_nan or cmath.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance)
        is_rounded = isinstance(a, float) or any(_is_decimal(each) for each in (got, expected))
        is_whole = a == int(a) and b == int(b)
        return is_rounded and not is_whole and bool(abs(Fraction(a) - b) <= tolerance)
    except (OverflowError, ValueError):
        return False


def _is_decimal(value: Value) -> bool:
    return isinstance(value, dict) and "decimal" in value
