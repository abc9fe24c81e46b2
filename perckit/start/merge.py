"""Merges a corrected release of a notebook into a student's copy, cell by cell.

A packed notebook lists in its metadata a checksum of each line as released. The student's copy
inherits the list, so it tells what the student typed from what the instructor has since changed.
"""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Callable
from difflib import SequenceMatcher
from textwrap import indent, shorten
from typing import Any
from uuid import uuid4

from perckit.saved_cell import SavedCell

Notebook = dict[str, Any]
Cell = dict[str, Any]

SAME_LESSON = 0.5  # the resemblance above which a notebook is a copy of a release
NEW_STUB = "**Corrected.** Your answer below is as you left it. Its starting point now reads:"
YOUR_CODE = "# Your version of the next cell, from before it was corrected."
YOUR_TEXT = "*From your copy of the cell above, before it was corrected:*"


def read(content: bytes) -> Notebook:
    """Parse a notebook. Raises ValueError unless every cell of it can be carried over."""
    try:
        notebook: Notebook = json.loads(content)
        for cell in notebook["cells"]:
            cell["cell_type"], "".join(cell["source"]), cell["metadata"].keys()
        released_lines(notebook)
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("it is not laid out as a notebook") from error
    return notebook


def as_bytes(notebook: Notebook) -> bytes:
    text = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode(errors="backslashreplace")


def stamped(release: Notebook, packed: str) -> Notebook:
    """The notebook as a bundle holds it. `packed` is a time that sorts as text."""
    cells = _with_ids(release["cells"], lambda cell: f"cell-{_checksum(cell.source)}")
    lines = [" ".join([cell.id, *_checksums(cell)]) for cell in map(SavedCell.of, cells)]
    ours = release["metadata"].get("perclib", {}) | {"release": {"packed": packed, "cells": lines}}
    metadata = release["metadata"] | {"perclib": ours}
    return release | {"cells": cells, "metadata": metadata, "nbformat_minor": 5}


def packed_at(notebook: Notebook) -> str:
    """When its release was packed. Empty if the notebook does not say."""
    return str(_record(notebook).get("packed", ""))


def released_lines(notebook: Notebook) -> dict[str, list[str]]:
    """The checksums of each cell's lines as it was released, by cell id."""
    return {name: lines for name, *lines in map(str.split, _record(notebook).get("cells", []))}


def unchanged_cells(notebook: Notebook) -> list[bool]:
    """For each cell, whether it reads as it did in the zip that it came from."""
    released = released_lines(notebook)
    return [released.get(c.id) == _checksums(c) for c in map(SavedCell.of, notebook["cells"])]


def is_corrected_by(work: Notebook, release: Notebook) -> bool:
    is_newer = packed_at(release) > packed_at(work)
    return is_newer and _record(release)["cells"] != _record(work).get("cells")


def resemblance(work: Notebook, release: Notebook) -> float:
    """The share of the release's cells that the student's notebook has, in any version."""
    return len(match_cells(work["cells"], release["cells"])) / max(len(release["cells"]), 1)


def merge(work: Notebook, release: Notebook) -> tuple[Notebook, list[str]]:
    """The release with the student's answers and own cells in it, and what changed, in words."""
    before, places = released_lines(work), match_cells(work["cells"], release["cells"])
    wanted = [*map(SavedCell.of, release["cells"])]
    copies = {place: work["cells"][index] for index, place in places.items()}
    lost_answers = {
        place
        for place, cell in enumerate(wanted)
        if place not in copies and cell.is_answer and (cell.id in before or not before)
    }
    own: dict[int, list[Cell]] = defaultdict(list)  # by the place that they follow
    changes, place = [], -1
    for index, cell in enumerate(map(SavedCell.of, work["cells"])):
        if index in places:
            place = places[index]
        elif _is_untouched(cell, before.get(cell.id)):
            changes.append(f"Removed: {_title(cell)}")
        else:
            # It may be the answer, typed afresh, which a blank one further down would override.
            while place + 1 in lost_answers:
                place += 1
            own[place].append(work["cells"][index])
            if cell.is_answer and cell.id in before:
                changes.append(f"No longer asked, but your answer is kept: {_title(cell)}")

    cells = own[-1]
    for place, (new, new_json) in enumerate(zip(wanted, release["cells"], strict=True)):
        mine = SavedCell.of(copies.get(place, {}))
        if place not in copies:
            cells.append(new_json)
            changes.append(f"{'Put back' if new.id in before else 'New'}: {_title(new)}")
        elif _is_changed(mine, new, lines := before.get(mine.id, before.get(new.id))):
            # A cell that was dropped and has come back has no record: all that differs is kept.
            lines = _checksums(new) if lines is None and packed_at(work) else lines
            cells += _corrected(copies[place], new_json, lines)
            changes.append(f"Corrected: {_title(new)}")
        else:
            cells.append(_relabelled(copies[place], new_json))
        cells += own[place]
    metadata = release["metadata"] | work["metadata"] | {"perclib": release["metadata"]["perclib"]}
    cells = _with_ids(cells, lambda _: str(uuid4()))
    return release | {"cells": cells, "metadata": metadata}, changes


def match_cells(mine: list[Cell], wanted: list[Cell]) -> dict[int, int]:
    """For each of the student's cells that stands for one of the release's, that one's place."""
    likenesses: list[Callable[[SavedCell, SavedCell], object]] = [
        lambda a, b: a.id == b.id != "",
        lambda a, b: a.grade_id == b.grade_id != "",
        # Blank answers all read alike, so their text cannot tell them apart.
        lambda a, b: not b.is_answer and a.source == b.source,
        lambda a, b: not (a.id or a.flags or b.is_answer) and _reads_like(a, b),
    ]
    unmatched, free = (dict(enumerate(map(SavedCell.of, cells))) for cells in (mine, wanted))
    places = {}
    for is_like in likenesses:
        for index, cell in list(unmatched.items()):
            if found := [place for place in free if is_like(cell, free[place])]:
                places[index] = found[0]
                del unmatched[index], free[found[0]]
    return places


def _reads_like(a: SavedCell, b: SavedCell) -> bool:
    words = SequenceMatcher(None, a.source.split(), b.source.split())
    return a.kind == b.kind and words.ratio() > 0.7


def _is_changed(mine: SavedCell, new: SavedCell, released: list[str] | None) -> bool:
    """Whether the instructor has changed this cell since the student got it."""
    if released is not None:
        return released != _checksums(new)
    if "checksum" in mine.flags:
        return bool(mine.flags["checksum"] != new.flags.get("checksum"))
    return not new.is_answer and _checksums(mine) != _checksums(new)


def _is_untouched(cell: SavedCell, released: list[str] | None) -> bool:
    return cell.is_as_released() if released is None else released == _checksums(cell)


def _corrected(mine: Cell, new: Cell, released: list[str] | None) -> list[Cell]:
    """What takes the place of a cell that the instructor has changed."""
    theirs, corrected = SavedCell.of(mine), SavedCell.of(new)
    if _is_untouched(theirs, released):
        return [new]
    if corrected.is_answer:
        note = _markdown(f"{NEW_STUB}\n\n{indent(corrected.source, '    ')}")
        return [note, _relabelled(mine, new)]
    if not (typed := _typed_lines(theirs, corrected, released)):
        return [new]
    if theirs.kind == "code":
        # Theirs runs first, so that its helpers still exist and the correction still wins.
        return [mine | {"id": "", "metadata": {}, "source": f"{YOUR_CODE}\n{theirs.source}"}, new]
    note = _markdown("\n\n".join([YOUR_TEXT, *typed]))
    return [new, note | {key: mine[key] for key in mine.keys() & {"attachments"}}]


def without_note(source: str) -> str:
    """A cell's text, less the note that a merge puts above an answer: that is not the student's."""
    return re.sub(rf"\A{re.escape(NEW_STUB)}(\n(    .*|[ \t]*$))*", "", source, flags=re.MULTILINE)


def _typed_lines(mine: SavedCell, new: SavedCell, released: list[str] | None) -> list[str]:
    lines = _lines(mine)
    if released is not None:
        return [line for line in lines if _checksum(line) not in released]
    # With no record, a line that the new text has nothing in place of is taken as the student's.
    edits = SequenceMatcher(None, lines, _lines(new)).get_opcodes()
    return [
        line for _, start, end, first, last in edits for line in lines[start:end][last - first :]
    ]


def _relabelled(mine: Cell, new: Cell) -> Cell:
    return mine | {"id": new["id"], "metadata": mine["metadata"] | new["metadata"]}


def _with_ids(cells: list[Cell], invent: Callable[[SavedCell], str]) -> list[Cell]:
    named: dict[str, Cell] = {}
    for cell in cells:
        name = (saved := SavedCell.of(cell)).id or invent(saved)
        name = f"{name[:55]}-{len(named)}" if name in named else name
        named[name] = cell | {"id": name}
    return list(named.values())


def _checksums(cell: SavedCell) -> list[str]:
    pictures = [json.dumps(cell.attachments, sort_keys=True)] if cell.attachments else []
    return [_checksum(line) for line in (*_lines(cell), *pictures)]


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def _title(cell: SavedCell) -> str:
    kind = "exercise" if cell.is_answer else "code" if cell.kind == "code" else "text"
    opening = shorten("".join(_lines(cell)[:1]).lstrip("# "), 60, placeholder=" ...")
    return f'the {kind} that begins "{opening}"'


def _markdown(text: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": text}


def _record(notebook: Notebook) -> Any:
    return notebook["metadata"].get("perclib", {}).get("release", {})


def _lines(cell: SavedCell) -> list[str]:
    return [line.rstrip() for line in cell.source.splitlines() if line.strip()]
