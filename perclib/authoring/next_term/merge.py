"""Three-way merges: the changes from `base` to `new`, made in the instructor's version, `mine`.

Where both changed the same lines, that cell or text file stays as the instructor has it.
"""

import json
from collections.abc import Iterator
from difflib import SequenceMatcher, unified_diff
from typing import Any, NamedTuple

from perckit.start.merge import Cell, as_bytes, match_cells, read
from perclib.authoring.build.notes import MARKER
from perclib.errors import CourseError

WRITTEN_METADATA = ("nbgrader", "tags")


class Overlap(Exception):
    """Both sides changed the same thing, in different ways."""


class Conflict(NamedTuple):
    place: str
    change: str  # the one that was not made, as a diff


def merge_file(
    name: str, base: bytes | None, mine: bytes | None, new: bytes | None
) -> tuple[bytes | None, list[Conflict]]:
    """The merged file and its conflicts. None stands for a file that is not there."""
    before, own, after = (None if each is None else _text(each) for each in (base, mine, new))
    if after in (before, own):
        return mine, []
    if own == before:
        return new, []
    try:
        if before is None or own is None or after is None:
            raise Overlap
        if name.endswith(".ipynb"):
            return _merge_notebook(name, *(read(each.encode()) for each in (before, own, after)))
        if MARKER in own and MARKER in before:  # a build writes what follows it
            own = own.partition(MARKER)[0] + MARKER + before.partition(MARKER)[2]
        return _merge_lines(before, own, after).encode(errors="surrogateescape"), []
    except Overlap:
        return mine, [Conflict(name, diff(name, base, new))]
    except ValueError as error:
        raise CourseError(f"Nothing was written. {name} cannot be read: {error}.") from error


def diff(name: str, old: bytes | None, new: bytes | None) -> str:
    """What changes in a file, for a person to read. A notebook is shown as its cells' text."""

    def text(content: bytes | None) -> str:
        if content and name.endswith(".ipynb"):
            return "\n\n".join(map(_source, read(_text(content).encode())["cells"]))
        return (content or b"").decode(errors="replace")

    return _diff(text(old), text(new))


def _merge_notebook(name: str, base: Any, mine: Any, new: Any) -> tuple[bytes, list[Conflict]]:
    before, own, after = (_by_id(each["cells"], base["cells"]) for each in (base, mine, new))
    cells, conflicts = [], []
    for key in _order(list(before), list(own), list(after)):
        cell = own.get(key)
        try:
            if key not in before and key not in own and _leads_to_deleted(key, before, own, after):
                raise Overlap
            cell = _merge_cell(before.get(key), cell, after.get(key))
        except Overlap:
            old, changed = (each.get(key, {}) for each in (before, after))
            change = _diff(_source(old), _source(changed)) or _diff(_json(old), _json(changed))
            opening = _source(cell or changed or old).strip().partition("\n")[0][:60]
            conflicts.append(Conflict(f'{name}, cell {key} ("{opening}")', change))
        cells += [{"id": key} | cell] if cell else []
    added = {k: v for k, v in new["metadata"].items() if v != base["metadata"].get(k)}
    layout = {"cells": cells, "metadata": mine["metadata"] | added, "nbformat_minor": 5}
    return as_bytes(mine | layout), conflicts


def _by_id(cells: list[Cell], base: list[Cell]) -> dict[str, Cell]:
    """Cells under the ids that they had in `base`, which an editor may have lost or doubled."""
    places, named = match_cells(cells, base), {}
    for index, cell in enumerate(cells):
        key = base[places[index]]["id"] if index in places else cell.get("id", f"own-{index}")
        named[f"{key}-{index}" if key in named else key] = cell
    return named


def _order(before: list[str], own: list[str], after: list[str]) -> list[str]:
    """The new order, unless the instructor has moved cells. Others follow what they followed."""
    is_moved = [key for key in own if key in before] != [key for key in before if key in own]
    order, others = (own, after) if is_moved else (after, own)
    order, place = list(order), 0
    for key in others:
        if key not in order:
            order.insert(place, key)
        place = order.index(key) + 1
    return order


def _leads_to_deleted(key: str, *versions: dict[str, Cell]) -> bool:
    """Whether a new cell stands above one that was deleted, and so may introduce it."""
    before, own, after = versions
    below = list(after)[list(after).index(key) :]
    return any(each not in own for each in [k for k in below if k in before][:1])


def _merge_cell(base: Cell | None, mine: Cell | None, new: Cell | None) -> Cell | None:
    before, own, after = map(_written, (base, mine, new))
    merged = _merge_value(before, own, after)
    if merged == own:
        return mine
    if merged is None:
        return None
    # The outputs were those of the old code. The editor's own metadata stays.
    metadata = {
        k: v for k, v in (mine or new or {})["metadata"].items() if k not in WRITTEN_METADATA
    }
    cell = merged | {"metadata": metadata | merged["metadata"]}
    cell["source"] = merged["source"].splitlines(keepends=True)
    return dict(cell, outputs=[], execution_count=None) if cell["cell_type"] == "code" else cell


def _written(cell: Cell | None) -> Cell | None:
    """The parts of a cell that an author writes, and that running or viewing it leaves alone."""
    if cell is None:
        return None
    metadata = {k: v for k, v in cell["metadata"].items() if v and k in WRITTEN_METADATA}
    parts = {key: cell[key] for key in ("cell_type", "attachments") if cell.get(key)}
    return parts | {"source": _source(cell), "metadata": metadata}


def _merge_value(base: Any, mine: Any, new: Any) -> Any:
    if new in (base, mine):
        return mine
    if mine == base:
        return new
    if all(isinstance(each, dict) for each in (base, mine, new)):
        merged = {k: _merge_value(base.get(k), mine.get(k), new.get(k)) for k in mine | new}
        return {key: value for key, value in merged.items() if value is not None}
    if all(isinstance(each, str) for each in (base, mine, new)):
        return _merge_lines(base, mine, new)
    raise Overlap


def _merge_lines(base: str, mine: str, new: str) -> str:
    lines, merged, previous, done = base.split("\n"), list[str](), -1, 0
    for start, end, replacement in sorted({*_edits(lines, mine), *_edits(lines, new)}):
        if start < done or start == previous:
            raise Overlap
        merged += [*lines[done:start], *replacement]
        previous, done = start, end
    return "\n".join(merged + lines[done:])


def _edits(lines: list[str], text: str) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    edited = text.split("\n")
    for kind, start, end, first, last in SequenceMatcher(None, lines, edited, False).get_opcodes():
        if kind != "equal":
            yield start, end, tuple(edited[first:last])


def _diff(old: str, new: str) -> str:
    return "\n".join(list(unified_diff(old.splitlines(), new.splitlines(), lineterm=""))[2:])


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")


def _source(cell: Cell) -> str:
    return "".join(cell.get("source", ""))


def _json(cell: Cell) -> str:
    return json.dumps(cell.get("metadata"), indent=1, sort_keys=True)
