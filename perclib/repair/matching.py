"""Matches each of a student's cells to one of the instructor's, by metadata, id or content."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import pairwise, takewhile

from nbformat import NotebookNode
from nbgrader.utils import compute_checksum
from rapidfuzz import fuzz

from perckit.checking.reading.statements import is_python, seems_to_define, statements
from perclib.repair.reading import Cell
from perclib.repair.template import Place, Template, lines_of

FENCE = re.compile(r"^[ \t]*```\w*[ \t]*$", re.MULTILINE)
COMPARED_CHARACTERS = 3_000


def match(cells: Sequence[Cell], template: Template) -> None:
    """Set each cell's `place`. Several may share one; a cell of the student's own gets none."""
    _by_label(cells, template)
    _by_equal_content(cells, template)
    for place in template.code_answers:
        if not copies(cells, place):
            _by_what_it_defines(cells, place, template)
    _by_similar_content(cells, template)


def copies(cells: Sequence[Cell], place: Place) -> list[Cell]:
    return [cell for cell in cells if cell.place == place.index]


def beside(cells: Sequence[Cell], place: Place) -> list[Cell]:
    """The student's own cells that stand where this place should, or next to it."""
    found: set[Cell] = set()
    for position, cell in enumerate(cells):
        if cell.place in (place.index - 1, place.index):
            found.update(takewhile(lambda other: other.place is None, cells[position + 1 :]))
        if cell.place in (place.index, place.index + 1):
            found.update(takewhile(lambda other: other.place is None, reversed(cells[:position])))
    return [cell for cell in cells if cell in found and cell.source.strip()]


def added_text(cell: Cell, place: Place) -> str:
    """What the student typed into one of the instructor's cells."""
    if cell.source == place.released or is_as_released(cell):
        return ""
    lines = [line for line in cell.source.split("\n") if not place.is_untouched(line)]
    return "\n".join(lines)


def is_as_released(cell: Cell) -> bool:
    """Whether its own checksum holds: then it differs from today's only by being older."""
    try:
        metadata = NotebookNode(nbgrader=NotebookNode(cell.flags))
        node = NotebookNode(cell_type=cell.kind, source=cell.source, metadata=metadata)
        return cell.is_as_packed or bool(cell.flags["checksum"] == compute_checksum(node))
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        return False


def unfenced(text: str) -> str:
    return FENCE.sub("", text).strip("\n")


def _by_label(cells: Sequence[Cell], template: Template) -> None:
    by_grade_id = {place.grade_id: place for place in template.places if place.grade_id}
    unique = {name for name, count in Counter(cell.id for cell in cells).items() if count == 1}
    by_id = {place.cell.id: place for place in template.places if place.cell.get("id") in unique}
    for cell in cells:
        place = by_grade_id.get(cell.grade_id) or by_id.get(cell.id)
        # A pasted copy keeps its metadata even when something else is then written over it.
        if place and (place.is_answer or _resembles(cell, place) or is_as_released(cell)):
            cell.place = place.index


def _resembles(cell: Cell, place: Place) -> bool:
    if cell.source == place.released:
        return True
    lines = lines_of(cell.source)
    return not lines or not place.line_set.isdisjoint(lines) or _likeness(cell, place) > 60


def _likeness(cell: Cell, place: Place) -> float:
    return fuzz.ratio(cell.source[:COMPARED_CHARACTERS], place.released[:COMPARED_CHARACTERS])


def _by_equal_content(cells: Sequence[Cell], template: Template) -> None:
    latest = -1
    for cell in cells:
        if cell.place is None and (lines := lines_of(cell.source)):
            equal = [place.index for place in template.places if place.lines == lines]
            # Stubs are often alike, so take the next one in order.
            cell.place = min(equal, key=lambda index: (index <= latest, index), default=None)
        latest = latest if cell.place is None else cell.place


def _by_what_it_defines(cells: Sequence[Cell], place: Place, template: Template) -> None:
    near = beside(cells, place)
    own = [cell for cell in cells if cell.place is None]
    # A name that several answers define says nothing of which this is.
    telling = [name for name in place.names if template.names.count(name) == 1]
    found = [cell for cell in own if _defines(cell, place.names if cell in near else telling)]
    others = set(template.names).difference(place.names)
    found = found or [c for c in near if c.kind == "code" and not _defines(c, sorted(others))]
    if found:
        best = max(found, key=lambda c: (c.kind == "code", c in near, _likeness(c, place)))
        best.place = place.index


def _defines(cell: Cell, names: Sequence[str]) -> bool:
    code = cell.source if cell.kind == "code" else unfenced(cell.source)
    if cell.kind == "code" and not is_python(code):
        return any(seems_to_define(code, name) for name in names)
    return any(not statement.binds.isdisjoint(names) for statement in statements(code))


def _by_similar_content(cells: Sequence[Cell], template: Template) -> None:
    for pair in (*pairwise(cells), *pairwise(reversed(cells))):  # the pieces of a split cell
        known, piece = pair
        if known.place is not None and piece.place is None and piece.source.strip():
            place = template.places[known.place]
            if piece.kind == place.kind and place.is_untouched(piece.source):
                piece.place = place.index
    present = {cell.place for cell in cells}
    for cell in cells:
        if cell.place is not None or not (lines := lines_of(cell.source)):
            continue
        shares = {
            place: sum(len(line) for line in lines if line in place.line_set) / len("".join(lines))
            for place in template.places
            if place.kind == cell.kind and not place.is_answer
        }
        for place in sorted(shares, key=shares.__getitem__, reverse=True):
            is_prose_piece = shares[place] == 1 and cell.kind != "code"
            if is_prose_piece or (shares[place] >= 0.5 and place.index not in present):
                cell.place = place.index
                break
        else:  # the instructor may have reworded it since
            absent = [place for place in shares if place.index not in present]
            best = max(absent, key=partial(_likeness, cell), default=None)
            cell.place = best.index if best and _likeness(cell, best) > 85 else None
