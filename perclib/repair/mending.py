"""Rejoins split answers, restores their cell type, and lists the damage to the other cells."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from perckit.checking.reading.statements import is_python
from perclib.course.folder import NBGRADER_SCHEMA
from perclib.repair.findings import Findings, listed
from perclib.repair.matching import beside, copies, is_as_released, unfenced
from perclib.repair.reading import CONFLICT, Cell
from perclib.repair.template import Place, Template, lines_of

MOST_PIECES = 12
AS_IT_STANDS = "Taken from the assignment as it now stands"
DEFINES = re.compile(r"^(def|class) ", re.MULTILINE)
METHOD = re.compile(r"\s*[ \t]def \w+\(self\b")
CONTINUES = re.compile(r"([ \t]*(#.*)?\n)*+[ \t]+[^\s#]")


def restore_code_type(cells: Sequence[Cell], template: Template) -> None:
    """An answer cell that became text is code again, unless it is a draft beside the real one."""
    for place in template.code_answers:
        found = copies(cells, place)
        has_code = any(c.kind == "code" and not place.is_untouched(c.source) for c in found)
        for cell in found:
            if cell.kind != "code" and has_code and not CONTINUES.match(cell.source):
                cell.place = None
            elif cell.kind != "code":
                cell.kind, cell.source = "code", unfenced(cell.source)


def rejoin(cells: list[Cell], template: Template, findings: Findings) -> None:
    """Put together an answer that was split in the middle of a statement."""
    answers = {place.index: place for place in template.code_answers}
    for head in [cell for cell in cells if cell.place in answers]:
        if head not in cells or head.place is None:
            continue
        pieces = _possible_pieces(head, cells[cells.index(head) + 1 :], answers)
        place, joined, taken = answers[head.place], head.source, []
        for piece in pieces[:MOST_PIECES]:
            whole = is_python(joined)
            if whole and not _continues(piece, head):
                if piece.place is None:
                    continue
                break
            joined += "\n" + piece.source
            taken.append(piece)
            fits = whole or _continues(piece, head) or not is_python(piece.source)
            if (fits and is_python(joined)) or METHOD.match(piece.source):
                head.source = joined
                cells[:] = [cell for cell in cells if cell not in taken]
                findings.notes.append(f"Joined the pieces of {place.label}.")
        if any(piece in cells and _continues(piece, head) for piece in taken):
            findings.review.append(
                f"{place.subject} seems to go on in a cell that cannot be joined to it."
            )


def _possible_pieces(head: Cell, below: Sequence[Cell], answers: Container[int]) -> list[Cell]:
    """Below the start of another answer or definition, only a cell with its label is one."""
    pieces, is_open = [], True
    for cell in (cell for cell in below if cell.kind == "code"):
        if cell.place == head.place or (cell.place is None and is_open):
            pieces.append(cell)
        if cell.place is None:
            is_open &= bool(CONTINUES.match(cell.source) or not DEFINES.search(cell.source))
        else:
            is_open &= cell.place == head.place or cell.place not in answers
    return pieces


def _continues(piece: Cell, head: Cell) -> bool:
    """IPython runs an indented cell by itself, so indentation alone does not show a split."""
    inside = piece.place == head.place or re.search(r"\b(return|self)\b", piece.source)
    return bool(CONTINUES.match(piece.source) and (inside or not is_python(piece.source)))


def in_order(cells: Sequence[Cell]) -> set[Cell]:
    """The most cells that stand in the instructor's order. The other matched ones were moved."""
    ends: list[int] = []
    tails: list[Cell] = []
    before: dict[Cell, Cell | None] = {}
    for cell in cells:
        if cell.place is not None:
            length = bisect_right(ends, cell.place)
            before[cell] = tails[length - 1] if length else None
            ends[length : length + 1], tails[length : length + 1] = [cell.place], [cell]
    kept = set()
    link = tails[-1] if tails else None
    while link:
        kept.add(link)
        link = before[link]
    return kept


def report_damage(cells: Sequence[Cell], template: Template, findings: Findings) -> None:
    counts = Counter(cell.place for cell in cells)
    unmoved = {cell.place for cell in in_order(cells)}
    damage = defaultdict(list)
    for place in template.places:
        if not counts[place.index]:
            # An answer may yet be known by where it stands.
            if not (place.is_answer and beside(cells, place)):
                # The instructor may have added it since, so nobody is blamed.
                damage[AS_IT_STANDS].append(place.label)
        elif place.index not in unmoved:
            damage["Moved back into order"].append(place.label)
        if counts[place.index] > 1:
            damage["Made one cell of what was duplicated or split"].append(place.label)
    for cell in cells:
        if cell.place is not None:
            place = template.places[cell.place]
            for repair in _repairs(cell, place, copies(cells, place)):
                damage[repair].append(place.label)
    findings.notes += [f"{repair}: {listed(labels)}." for repair, labels in damage.items()]
    if any(CONFLICT.search(cell.source) for cell in cells):
        findings.review.append("Some cells hold the conflict markers of an unfinished git merge.")


def _repairs(cell: Cell, place: Place, pieces: Sequence[Cell]) -> Iterator[str]:
    given = place.cell.metadata.get("nbgrader", {})
    if cell.kind != place.kind:
        yield "Restored the cell type"
    if is_as_released(cell) and cell.flags.get("schema_version") == NBGRADER_SCHEMA:
        return  # whatever differs, the instructor has changed since
    if place.grade_id and cell.grade_id != place.grade_id:
        yield "Restored lost nbgrader metadata"
    elif place.grade_id and cell.flags.get("schema_version") != NBGRADER_SCHEMA:
        yield "Replaced metadata of another schema version"
    elif any(cell.flags.get(flag) != given.get(flag) for flag in ("grade", "solution", "points")):
        yield "Replaced metadata that differs from the instructor's"
    is_locked = place.grade_id and not place.is_answer and not place.is_editable_code
    lines = lines_of(cell.source if cell.kind == "code" else unfenced(cell.source))
    is_piece = len(pieces) > 1 and place.line_set.issuperset(lines)
    if is_locked and lines != place.lines != lines_of(cell.source) and not is_piece:
        # Only a checksum that fails tells a student's edit from the instructor's correction.
        is_edited = "checksum" in cell.flags and not is_as_released(replace(cell, kind=place.kind))
        yield "Undid edits to locked cells" if is_edited else AS_IT_STANDS
