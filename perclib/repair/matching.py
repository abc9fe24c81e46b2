"""Matches each of a student's cells to one of the instructor's, by metadata, id or content.

The merge of a correction only pairs cells, and must never guess. This has to undo damage, so
several cells may share a place, and an answer is also known by what it defines.
"""

from collections import Counter
from collections.abc import Collection
from functools import partial
from itertools import pairwise

from rapidfuzz import fuzz

from perckit.checking.reading.statements import binds, is_python, seems_to_define
from perclib.repair.draft import Cell, Draft
from perclib.repair.template import Place, lines_of

COMPARED_CHARACTERS = 3_000


def match(draft: Draft) -> None:
    """Set each cell's `place`. A cell of the student's own gets none."""
    _by_label(draft)
    _by_equal_content(draft)
    for place in draft.template.code_answers:
        if not draft.copies(place):
            _by_what_it_defines(draft, place)
    _by_similar_content(draft)


def _by_label(draft: Draft) -> None:
    places, ids = draft.template.places, Counter[str | None](cell.id for cell in draft.cells)
    by_grade_id = {place.grade_id: place for place in places if place.grade_id}
    by_id = {place.cell.id: place for place in places if ids[place.cell.get("id")] == 1}
    for cell in draft.cells:
        place = by_grade_id.get(cell.grade_id) or by_id.get(cell.id)
        # A pasted copy keeps its metadata even when something else is then written over it.
        if place and (place.is_answer or _resembles(cell, place) or cell.is_as_released()):
            cell.place = place


def _resembles(cell: Cell, place: Place) -> bool:
    lines = lines_of(cell.source)
    return not lines or not place.line_set.isdisjoint(lines) or _likeness(cell, place) > 60


def _likeness(cell: Cell, place: Place) -> float:
    return fuzz.ratio(cell.source[:COMPARED_CHARACTERS], place.released[:COMPARED_CHARACTERS])


def _by_equal_content(draft: Draft) -> None:
    latest = -1
    for cell in draft.cells:
        if not cell.place and (lines := lines_of(cell.source)):
            equal = [place for place in draft.template.places if place.lines == lines]
            # Stubs are often alike, so take the next one in order.
            cell.place = min(equal, key=lambda place: place.index <= latest, default=None)
        latest = cell.place.index if cell.place else latest


def _by_what_it_defines(draft: Draft, place: Place) -> None:
    near, names = draft.beside(place), draft.template.names
    # A name that several answers define says nothing of which this is.
    telling = [name for name in place.names if names.count(name) == 1]
    found = [c for c in draft.copies(None) if _defines(c, place.names if c in near else telling)]
    others = set(names).difference(place.names)
    if found := found or [c for c in near if c.kind == "code" and not _defines(c, others)]:
        best = max(found, key=lambda c: (c.kind == "code", c in near, _likeness(c, place)))
        best.place = place


def _defines(cell: Cell, names: Collection[str]) -> bool:
    if cell.kind == "code" and not is_python(cell.source):
        return any(seems_to_define(cell.source, name) for name in names)
    return not binds(cell.source if cell.kind == "code" else cell.unfenced).isdisjoint(names)


def _by_similar_content(draft: Draft) -> None:
    for known, piece in (*pairwise(draft.cells), *pairwise(reversed(draft.cells))):
        is_free = not piece.place and piece.source.strip()
        place = known.place
        if is_free and place and piece.kind == place.kind and place.is_untouched(piece.source):
            piece.place = place  # the cell was split
    present = {cell.place for cell in draft.cells}
    for cell in draft.copies(None):
        if not (lines := lines_of(cell.source)):
            continue
        shares = {
            place: sum(len(line) for line in lines if line in place.line_set) / len("".join(lines))
            for place in draft.template.places
            if place.kind == cell.kind and not place.is_answer
        }
        for place in sorted(shares, key=shares.__getitem__, reverse=True):
            is_prose_piece = shares[place] == 1 and cell.kind != "code"
            if is_prose_piece or (shares[place] >= 0.5 and place not in present):
                cell.place = place
                break
        else:  # the instructor may have reworded it since
            absent = [place for place in shares if place not in present]
            best = max(absent, key=partial(_likeness, cell), default=None)
            cell.place = best if best and _likeness(cell, best) > 85 else None
