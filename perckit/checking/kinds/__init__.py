"""Kinds of answer that are more than numbers, text and containers. A new kind goes here.

A kind is a module with the functions of `Kind`, and an entry in `KINDS`. Its value is
{its name: content}. It imports no library that the student has not loaded already.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

from perckit.checking.kinds import formulas, plots, tables

# The content comes from a student's kernel, so it may have any form.
MALFORMED = (TypeError, ValueError, LookupError, ArithmeticError)


class Kind(Protocol):
    def observe(self, item: Any) -> Any:
        """What matters about `item`, as lists of numbers and text. None if it is another kind."""

    def describe(self, content: Any) -> str:
        """Its form in a few words, which give no answer away."""

    def difference(self, got: Any, expected: Any, same: Callable[[Any, Any], bool]) -> str:
        """The first thing that is wrong, for the student; empty if nothing is.

        `same` compares plain values. It quotes no text of `got`, which may have seen model answers.
        """


KINDS: dict[str, Kind] = {"table": tables, "plot": plots, "formula": formulas}


def kind_of(value: Any) -> str | None:
    return next((name for name in value if name in KINDS), None) if type(value) is dict else None


def is_readable(value: dict[str, Any]) -> bool:
    with suppress(*MALFORMED):
        return bool(describe(value)) and not difference(value, value, lambda *_: True)
    return False


def describe(value: dict[str, Any]) -> str:
    ((name, content),) = value.items()
    return KINDS[name].describe(content)


def difference(got: Any, expected: dict[str, Any], same: Callable[[Any, Any], bool]) -> str:
    """What is wrong with the value `got`, where `expected` is of one of the kinds."""
    ((name, content),) = expected.items()
    with suppress(*MALFORMED):
        if kind_of(got) == name:
            return KINDS[name].difference(got[name], content, same)
        if tables.stands_for_series(got, expected, same):
            return ""
    return f"The result should be {describe(expected)}."
