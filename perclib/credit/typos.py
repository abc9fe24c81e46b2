"""Mends the typing errors in a cell that Python cannot read, so that the rest can earn credit."""

import re
from collections.abc import Iterator
from functools import lru_cache

from perckit.checking.reading.answer_text import syntax_error

MOST_TYPOS = 10
LONGEST_CELL = 10_000  # characters
SYMBOLS = {"×": "*", "·": "*", "÷": "/", "−": "-", "²": "**2", "≤": "<=", "≥": ">=", "≠": "!="}
MISTYPED = [
    (r"=([<>!])", r"\1="),
    (r"(?<![=<>!])=(?!=)", "=="),
    (r"\belse if\b", "elif"),
    (r"&&", " and "),
    (r"\|\|", " or "),
    (r"\b(\d+)([a-z(])", r"\1 * \2"),
    (r"[])]", ""),
    (r"\)", "]"),
    (r"\]", ")"),
    (r"(\w\[(?::, *)?[\w:-]+)", r"\1]"),
    (r"(?=[]),])|(?= [-+*/@<>=])", ")"),
    (r"(?=[),])|(?= [-+*/@<>=])", "]"),
    (r"(?<=[\w)\]]) (?=[\w(\[])", ", "),
]


@lru_cache(maxsize=64)
def mended(cell: str) -> str:
    """The cell as valid Python if it can be made so, and otherwise as it is.

    Each line stays in its place, but one that is past mending is given up.
    """
    if len(cell) > LONGEST_CELL or not syntax_error(cell):
        return cell
    lines = cell.expandtabs(4).split("\n")
    for _ in range(MOST_TYPOS):
        if (fault := _faulty_line(lines)) >= len(lines):
            break
        written = [place for place in range(fault) if lines[place].partition("#")[0].strip()]
        for respell in (_respelt, _given_up):
            tries = (
                [*lines[:place], line, *lines[place + 1 :]]
                for place in (fault, *written[-1:])
                for line in respell(lines[place])
            )
            if _faulty_line(best := max(tries, key=_faulty_line)) > fault:
                lines = best
                break
        else:
            break
    return cell if syntax_error("\n".join(lines)) else "\n".join(lines)


def _faulty_line(lines: list[str]) -> int:
    """Counted from 0. Past the end, if there is none."""
    fault = syntax_error("\n".join(lines))
    return min(fault.lineno or 1, len(lines)) - 1 if fault else len(lines)


def _respelt(line: str) -> Iterator[str]:
    code = line.partition("#")[0].rstrip()
    for ending in (":", ")", "]", "}", "))", "):", '"', "'"):
        yield code + ending
    yield code.removesuffix(":") + "):"
    margin = len(code) - len(code.lstrip())
    for shift in (4, -4, 1, -1, 2, -2, 3, -3):
        yield " " * (margin + shift) + code.lstrip()
    for pattern, meant in MISTYPED:
        for found in reversed([*re.finditer(pattern, code)][:20]):
            yield code[: found.start()] + found.expand(meant) + code[found.end() :]
    # As on paper, where a product needs no sign.
    yield (code := code.translate(str.maketrans(SYMBOLS)))
    if product := re.fullmatch(r"( *(?:return|\w+ [-+]?=) )([\w ]+)", code):
        yield product[1] + " * ".join(product[2].split())


def _given_up(line: str) -> Iterator[str]:
    margin = line.removesuffix(line.lstrip())
    yield from (f"{line} ...", f"{margin}pass", f"{margin}if ...:", "")
