"""Rebuilds a notebook from the instructor's cells, and the student's answers and own cells."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace

from nbformat import NotebookNode, from_dict

from perckit.checking.reading.statements import Statement, statements
from perclib.repair.class_methods import complete_classes
from perclib.repair.code_answers import CodeAnswers
from perclib.repair.damage_notes import note_damage
from perclib.repair.data_paths import mend_paths
from perclib.repair.dependencies import report_missing_modules, supply_dependencies
from perclib.repair.draft import Cell, Draft
from perclib.repair.findings import Findings, listed
from perclib.repair.matching import match
from perclib.repair.shadowing import unshadow
from perclib.repair.split_answers import rejoin, restore_code_type
from perclib.repair.stub_raises import disable_stub_raises
from perclib.repair.student_notebook import Work
from perclib.repair.template import Place, Template
from perclib.repair.unrun_code import recover_answers, unrun_code
from perclib.repair.written_answers import gather_written, new_prose, point_to_code_beside

ADDED = "added-"  # begins the id of each cell that the student added


@dataclass(frozen=True)
class Restored:
    """A notebook that is ready to run, and what was found on the way."""

    notebook: NotebookNode
    answers: dict[str, str]  # by grade_id; only those attempted
    own_cells: list[str]
    findings: Findings
    work: Work  # as it was handed in


def restore(work: Work, template: Template, files: Mapping[str, bytes]) -> Restored:
    """`files` are the student's others, as they stand beside the notebook."""
    draft = Draft([replace(cell) for cell in work.cells], template, files)
    match(draft)
    _drop_withdrawn(draft)
    note_damage(draft)

    restore_code_type(draft)
    rejoin(draft)
    unrun = unrun_code(draft)
    recover_answers(draft, unrun)
    typed = [statement for code in _students_code(draft) for statement in code]
    CodeAnswers(draft).put_in_place()
    complete_classes(draft, typed)
    disable_stub_raises(draft)
    gather_written(draft)
    point_to_code_beside(draft)
    if work.kernel not in ("", template.source.blank.metadata.get("kernelspec", {}).get("name")):
        draft.note(f"Used the course's kernel in place of {work.kernel[:60]!r}.")

    imports = [[s for s in place.code if s.is_import] for place in template.places]
    donors = [*_students_code(draft), *imports, *(each.statements for each in unrun)]
    _arrange(draft)
    supply_dependencies(draft, donors)
    unshadow(draft)
    report_missing_modules(draft)
    mend_paths(draft)
    answers = {
        place.grade_id: cell.source
        for place in template.answers
        for cell in draft.copies(place)
        if cell.source != place.cell.source
    }
    own = [cell.source for cell in draft.copies(None)]
    return Restored(_notebook(draft), answers, own, draft.findings, work)


def blank(template: Template) -> NotebookNode:
    """What stands for a notebook that was not handed in."""
    _arrange(draft := Draft([], template, {}))
    return _notebook(draft)


def _drop_withdrawn(draft: Draft) -> None:
    if gone := [c for c in draft.copies(None) if not c.is_answer and c.is_as_released()]:
        labels = listed((cell.grade_id or cell.id)[:60] for cell in gone)
        draft.note(f"Left out what is no longer in the assignment: {labels}.")
        draft.remove(gone)


def _arrange(draft: Draft) -> None:
    """Put the instructor's cells in order. A student's own stays above the next unmoved one."""
    unmoved = draft.unmoved()
    above: dict[Place | None, list[Cell]] = defaultdict(list)
    anchor = None
    for cell in reversed(draft.cells):
        if cell in unmoved:
            anchor = cell.place
        elif not cell.place and cell.source.strip():
            above[anchor].insert(0, cell)
    arranged = []
    for place in draft.template.places:
        arranged += [*above[place], *_fill(place, draft.copies(place))]
    draft.cells = arranged + above[None]


def _fill(place: Place, found: Sequence[Cell]) -> list[Cell]:
    """The cell for one place, and below it anything that the student typed there in vain."""
    given = Cell(place.kind, place.cell.source, place=place)
    if place.is_answer:
        return [next((c for c in found if c.attachments or _is_answered(c, place)), given)]
    if place.is_editable and any(cell.typed_text for cell in found):
        return [replace(given, source="\n".join(dict.fromkeys(cell.source for cell in found)))]
    # What the student typed into the instructor's cell is not run, but the marker sees it.
    texts = (c.typed_text if place.kind == "code" else new_prose(c, place) for c in found)
    kind = "raw" if place.kind == "code" else place.kind
    return [given, *(Cell(kind, text) for text in dict.fromkeys(texts) if text)]


def _is_answered(cell: Cell, place: Place) -> bool:
    """Rearranging a stub's lines can be an answer; emptying the cell or respacing it is none."""
    if place.kind != "code":
        return cell.source != place.released
    code = [statement.meaning for statement in statements(cell.source)]
    is_edited = bool(code) and code != [statement.meaning for statement in place.code]
    return is_edited or not place.is_untouched(cell.source)


def _students_code(draft: Draft) -> list[Sequence[Statement]]:
    """Their answers and own cells whole, and what they typed into the others, cell by cell."""
    code = [cell for cell in draft.cells if cell.kind == "code"]
    return [statements(cell.source) if cell.is_students else cell.typed_code for cell in code]


def _notebook(draft: Draft) -> NotebookNode:
    nodes = []
    for number, cell in enumerate(draft.cells):
        if cell.place:
            node = from_dict(cell.place.cell)  # a copy
        else:
            node = NotebookNode(cell_type=cell.kind, metadata=NotebookNode())
            if cell.kind == "code":
                node.update(outputs=[], execution_count=None)
        node.setdefault("id", f"{'given-' if cell.place else ADDED}{number}")
        node.source = cell.source
        if cell.attachments and cell.kind == "markdown":
            node.attachments = {**node.get("attachments", {}), **cell.attachments}
        nodes.append(node)
    metadata = deepcopy(draft.template.source.blank.metadata)
    return NotebookNode(nbformat=4, nbformat_minor=5, metadata=metadata, cells=nodes)
