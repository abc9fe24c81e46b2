"""Makes an answer one cell of code again, where it was split or turned into text."""

import re
from collections.abc import Iterator

from perckit.checking.reading.statements import is_python
from perclib.repair.draft import Cell, Draft
from perclib.repair.template import Place

MOST_PIECES = 12
DEFINES = re.compile(r"^(def|class) ", re.MULTILINE)
METHOD = re.compile(r"\s*[ \t]def \w+\(self\b")
CONTINUES = re.compile(r"([ \t]*(#.*)?\n)*+[ \t]+[^\s#]")


def restore_code_type(draft: Draft) -> None:
    """An answer cell that became text is code again, unless it is a note beside the real one."""
    for place in draft.template.code_answers:
        found = draft.copies(place)
        has_code = any(c.kind == "code" and not place.is_untouched(c.source) for c in found)
        for cell in found:
            if cell.kind != "code" and has_code and not CONTINUES.match(cell.source):
                cell.place = None
            elif cell.kind != "code":
                cell.kind, cell.source = "code", cell.unfenced


def rejoin(draft: Draft) -> None:
    """Put together each answer that was split in the middle of a statement."""
    for head in list(draft.cells):
        if head.place and head.place.is_code_answer and head in draft.cells:
            _join(draft, head, head.place)


def _join(draft: Draft, head: Cell, place: Place) -> None:
    joined, taken = head.source, []
    for piece in list(_possible_pieces(draft, head))[:MOST_PIECES]:
        whole = is_python(joined)
        if whole and not _continues(piece, head):
            if piece.place:
                break
            continue
        joined += "\n" + piece.source
        taken.append(piece)
        fits = whole or _continues(piece, head) or not is_python(piece.source)
        if (fits and is_python(joined)) or METHOD.match(piece.source):
            head.source = joined
            draft.remove(taken)
            draft.note(f"Joined the pieces of {place.label}.")
    if any(piece in draft.cells and _continues(piece, head) for piece in taken):
        draft.review(f"{place.subject} seems to go on in a cell that cannot be joined to it.")


def _possible_pieces(draft: Draft, head: Cell) -> Iterator[Cell]:
    """Below the start of another answer or definition, only a cell with its label is one."""
    is_open, below = True, draft.cells[draft.cells.index(head) + 1 :]
    for cell in (cell for cell in below if cell.kind == "code"):
        if cell.place is head.place or (not cell.place and is_open):
            yield cell
        if cell.place:
            is_open &= cell.place is head.place or not cell.place.is_code_answer
        else:
            is_open &= bool(CONTINUES.match(cell.source) or not DEFINES.search(cell.source))


def _continues(piece: Cell, head: Cell) -> bool:
    """IPython runs an indented cell by itself, so indentation alone does not show a split."""
    inside = piece.place is head.place or re.search(r"\b(return|self)\b", piece.source)
    return bool(CONTINUES.match(piece.source) and (inside or not is_python(piece.source)))
