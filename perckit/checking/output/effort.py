"""Counts a student's attempts and hints at each exercise, so an instructor sees which are hard.

The counts lie in the metadata of the outputs of `check` and `hint`. A student can edit or clear
them, so they never bear on a mark.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from perckit.checking.expectations.key import Key
from perckit.checking.reading.answer_text import cells_run, code_lines
from perckit.checking.results.values import digest
from perckit.open_notebook import cells, someone_is_watching

EFFORT = "perckit_effort"  # its key in the metadata
MOST_COUNTED = 99


@dataclass
class Effort:
    """What a student has put into one exercise."""

    tried: set[str] = field(default_factory=set)  # a digest of each version that was checked
    hints: int = 0


_efforts: dict[str, Effort] = {}


def counted(
    key: Key, namespace: Mapping[str, Any], *, is_attempt: bool = False, hints: int = 0
) -> dict[str, Any]:
    """The metadata for an output, with this attempt or so many hints counted in.

    Checking the same code again is no new attempt, not even after the kernel has been restarted.
    """
    if key.name not in _efforts:
        saved = cells(namespace) if someone_is_watching() else []
        outputs = (output for cell in saved for output in cell.outputs)
        _efforts[key.name] = efforts_in(outputs).get(key.name, Effort())
    effort = _efforts[key.name]
    effort.hints = max(effort.hints, hints)
    if is_attempt and len(effort.tried) < MOST_COUNTED:
        effort.tried.add(digest(code_lines(key.answer_in(cells_run(namespace)) or ""))[:6])
    return {EFFORT: {"exercise": key.name, "tried": sorted(effort.tried), "hints": effort.hints}}


def efforts_in(outputs: Iterable[Any]) -> dict[str, Effort]:
    """Each exercise's effort, from saved outputs. A damaged one counts for nothing."""
    found: dict[str, Effort] = {}
    for output in outputs:
        with suppress(LookupError, TypeError, ValueError, OverflowError):
            saved = output["metadata"][EFFORT]
            tried, hints = set(map(str, saved["tried"][:MOST_COUNTED])), int(saved["hints"])
            effort = found.setdefault(str(saved["exercise"]), Effort())
            effort.tried |= tried
            effort.hints = min(max(effort.hints, hints), MOST_COUNTED)
    return found
