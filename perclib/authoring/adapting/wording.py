"""Formats numbers for prose. Every figure and claim may call these functions."""

from collections.abc import Iterable

SMALL = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def words(number: int) -> str:
    """A small count in words."""
    return SMALL[number] if 0 <= number < len(SMALL) else str(number)


def counted(number: int, noun: str) -> str:
    """Such as "one row" or "12 rows"."""
    return f"{words(number)} {plural(number, noun)}"


def plural(number: float, noun: str) -> str:
    return noun if number == 1 else f"{noun}s"


def figure(value: float, decimals: int = 2) -> str:
    """Rounded, with no trailing zeros and no sign on zero."""
    return f"{round(float(value), decimals) + 0.0:.15g}"


def figures(values: Iterable[float], decimals: int = 2) -> str:
    return ", ".join(figure(value, decimals) for value in values)


def point(values: Iterable[float], decimals: int = 2) -> str:
    """A vector, as a formula. The braces keep a minus from being spaced as a subtraction."""
    entries = (figure(value, decimals) for value in values)
    return "$(" + r",\ ".join(f"{{{e}}}" if e.startswith("-") else e for e in entries) + ")$"
