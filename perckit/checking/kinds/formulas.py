"""SymPy expressions, known by their values at fixed points.

So equal expressions are equal however they are written, the judge needs no SymPy, and a key
does not spell out the formula.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import Any

# How every symbol's value is drawn, at each point.
POINTS = 6 * ["positive"] + 4 * ["whole"] + 8 * ["any"]
FEWEST_POINTS = 3


def observe(item: Any) -> list[Any] | None:
    """Its symbols, and its value at each point as [real, imaginary], or None if it has none."""
    sympy = sys.modules.get("sympy")
    if not sympy or not isinstance(item, sympy.Expr) or hasattr(item, "shape") or item.is_number:
        return None

    def stand_in(call: Any) -> Any:
        """For an unknown function, such as f(x): a smooth one that depends on its name."""
        chance = Random(str(call.func))
        return 2 + sympy.sin(sum(chance.uniform(0.5, 1.5) * each for each in (1, *call.args)))

    unknown = sympy.core.function.AppliedUndef
    formula = item.replace(lambda part: isinstance(part, unknown), stand_in).doit()
    values = [_value(formula, point) for point in range(len(POINTS))]
    if not any(values):
        raise ValueError("this formula cannot be worked out as a number, so it cannot be compared")
    return [sorted(map(str, item.free_symbols)), values]


def _value(formula: Any, point: int) -> list[float] | None:
    sympy = sys.modules["sympy"]
    numbers = {}
    for symbol in formula.free_symbols:
        chance = Random(f"{symbol} {point}")
        size = sympy.Float(chance.uniform(0.1, 1.0) * (1 if point % 2 else 3))
        numbers[symbol] = {
            "positive": size,
            "whole": sympy.Integer(chance.randint(2, 7)),
            "any": chance.choice([-1, 1]) * size,
        }[POINTS[point]]
        for quality in ("nonnegative", "nonpositive", "integer"):
            if getattr(symbol, f"is_{quality}") and not getattr(numbers[symbol], f"is_{quality}"):
                return None
    with suppress(TypeError, ValueError, ArithmeticError):
        if (value := formula.subs(numbers).evalf()).is_finite:
            return [complex(value).real, complex(value).imag]
    return None


def describe(content: Any) -> str:
    return f"a formula in {', '.join(content[0][:12])}"


def difference(got: Any, expected: Any, same: Callable[[Any, Any], bool]) -> str:
    """Compares values where both are real, so log(x * y) is log(x) + log(y); else everywhere."""
    both = [(a, b) for a, b in zip(got[1], expected[1], strict=True) if a and b]
    real = [(a, b) for a, b in both if not a[1] and not b[1]]
    pairs = [(complex(*a), complex(*b)) for a, b in (both, real)[len(real) >= FEWEST_POINTS]]

    def holds(relation: Callable[[complex], complex]) -> bool:
        related = ((a, relation(b)) for a, b in pairs)
        return all(same([a.real, a.imag], [b.real, b.imag]) for a, b in related)

    if len(pairs) < FEWEST_POINTS:
        return "The formula has no value where it should have one."
    if holds(lambda value: value):
        return ""
    if missing := [name for name in expected[0] if name not in got[0]]:
        return f"The formula should depend on `{'`, `'.join(missing)}`, and does not."
    if len(got[0]) > len(expected[0]):
        return f"The formula should depend only on `{'`, `'.join(expected[0])}`."
    ours, theirs = max(pairs, key=lambda pair: abs(pair[1]))
    if holds(lambda value: -value):
        return "The formula is right but for its sign."
    if theirs and holds(lambda value: value * ours / theirs):
        return "The formula is right but for a constant factor."
    if holds(lambda value: value + ours - theirs):
        return "The formula is right but for a constant that is added."
    return "The formula is not equal to the one asked for. Test it on numbers that you choose."
