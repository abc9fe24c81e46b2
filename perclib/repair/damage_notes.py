"""Says which of the instructor's cells were deleted, moved, copied, edited or relabelled."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from perclib.course.folder import NBGRADER_SCHEMA
from perclib.course.regions import flags
from perclib.repair.draft import Cell, Draft
from perclib.repair.findings import listed
from perclib.repair.student_notebook import CONFLICT
from perclib.repair.template import Place, lines_of

AS_IT_STANDS = "Taken from the assignment as it now stands"


def note_damage(draft: Draft) -> None:
    unmoved = {cell.place for cell in draft.unmoved()}
    damage = defaultdict(list)
    for place in draft.template.places:
        if not (copies := draft.copies(place)):
            # An answer may yet be known by where it stands.
            if not (place.is_answer and draft.beside(place)):
                # The instructor may have added it since, so nobody is blamed.
                damage[AS_IT_STANDS].append(place.label)
        elif place not in unmoved:
            damage["Moved back into order"].append(place.label)
        if len(copies) > 1:
            damage["Made one cell of what was duplicated or split"].append(place.label)
        for repair in (each for cell in copies for each in _repairs(cell, place, len(copies))):
            damage[repair].append(place.label)
    for repair, labels in damage.items():
        draft.note(f"{repair}: {listed(labels)}.")
    if any(CONFLICT.search(cell.source) for cell in draft.cells):
        draft.review("Some cells hold the conflict markers of an unfinished git merge.")


def _repairs(cell: Cell, place: Place, copies: int) -> Iterator[str]:
    given, is_current = flags(place.cell), cell.flags.get("schema_version") == NBGRADER_SCHEMA
    if cell.kind != place.kind:
        yield "Restored the cell type"
    if is_current and cell.is_as_released():
        return  # whatever differs, the instructor has changed since
    # An answer's checksum fails anyway, so its points may just as well be the instructor's change.
    compared = ("grade", "solution") if place.is_answer else ("grade", "solution", "points")
    if place.grade_id and cell.grade_id != place.grade_id:
        yield "Restored lost nbgrader metadata"
    elif place.grade_id and not is_current:
        yield "Replaced metadata of another schema version"
    elif any(cell.flags.get(flag) != given.get(flag) for flag in compared):
        yield "Replaced metadata that differs from the instructor's"
    if not place.grade_id or place.is_answer or place.is_editable:
        return
    lines = lines_of(cell.source if cell.kind == "code" else cell.unfenced)
    is_piece = copies > 1 and place.line_set.issuperset(lines)
    if lines != place.lines != lines_of(cell.source) and not is_piece:
        # Only a checksum that fails tells a student's edit from the instructor's correction.
        is_edited = "checksum" in cell.flags and not replace(cell, kind=place.kind).is_as_released()
        yield "Undid edits to locked cells" if is_edited else AS_IT_STANDS
