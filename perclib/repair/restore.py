"""Rebuilds a notebook from the instructor's cells, and the student's answers and own cells."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace

from nbformat import NotebookNode, from_dict

from perckit.checking.reading.statements import Statement, statements
from perclib.repair.answers import CodeAnswers
from perclib.repair.dependencies import report_missing_modules, supply_dependencies
from perclib.repair.findings import Findings, listed
from perclib.repair.leftovers import disable_leftover_raises
from perclib.repair.matching import added_text, copies, is_as_released, match
from perclib.repair.mending import in_order, rejoin, report_damage, restore_code_type
from perclib.repair.methods import complete_classes
from perclib.repair.paths import mend_paths
from perclib.repair.reading import Cell, Work
from perclib.repair.recovering import recover, unrun_code
from perclib.repair.shadowing import unshadow
from perclib.repair.template import Place, Template
from perclib.repair.written import adopt_code, gather_written, new_prose

ADDED = "added-"  # begins the id of each cell that the student added


@dataclass(frozen=True)
class Restored:
    notebook: NotebookNode
    answers: dict[str, str] = field(default_factory=dict)  # by grade_id; only those attempted
    own_cells: list[str] = field(default_factory=list)
    findings: Findings = field(default_factory=Findings)
    passed_checks: dict[str, dict[str, str]] = field(default_factory=dict)  # as in `Work`


def restore(work: Work, template: Template, files: Mapping[str, bytes]) -> Restored:
    """`files` are the student's others, as they stand beside the notebook."""
    findings = Findings()
    cells = [replace(cell) for cell in work.cells]
    match(cells, template)
    _drop_withdrawn(cells, findings)
    report_damage(cells, template, findings)
    restore_code_type(cells, template)
    rejoin(cells, template, findings)
    unrun = unrun_code(cells, template, files)
    recover(cells, unrun, template, findings)
    typed = [statement for donor in _donors(cells, template) for statement in donor]
    CodeAnswers(cells, template, findings).put_in_place()
    complete_classes(cells, typed, template, findings)
    disable_leftover_raises(cells, template, findings)
    gather_written(cells, template, findings)
    adopt_code(cells, template, findings)
    if work.kernel not in (
        "",
        template.source.blank.metadata.get("kernelspec", {}).get("name"),
    ):
        findings.notes.append(f"Used the course's kernel in place of {work.kernel[:60]!r}.")
    donors = [*_donors(cells, template), *template.imports, *(list(u.statements) for u in unrun)]
    arranged = supply_dependencies(_arrange(cells, template), donors, template, findings)
    arranged = unshadow(arranged, template, findings)
    report_missing_modules(arranged, files, template, findings)
    mend_paths(arranged, files, template, findings)
    answers = {
        place.grade_id: cell.source
        for place in template.answers
        for cell in copies(arranged, place)
        if cell.source != place.cell.source
    }
    findings = Findings(list(dict.fromkeys(findings.notes)), list(dict.fromkeys(findings.review)))
    own = [cell.source for cell in arranged if cell.place is None]
    return Restored(_notebook(arranged, template), answers, own, findings, work.passed_checks)


def blank(template: Template) -> Restored:
    """What stands for a notebook that was not handed in."""
    return Restored(_notebook(_arrange([], template), template))


def untouched(template: Template) -> Work:
    """The notebook as it was released."""
    cells = template.source.released.cells
    flags = [cell.metadata.get("nbgrader", {}) for cell in cells]
    return Work(
        [Cell(c.cell_type, c.source, flags=f) for c, f in zip(cells, flags, strict=True)], ""
    )


def _drop_withdrawn(cells: list[Cell], findings: Findings) -> None:
    unknown = [cell for cell in cells if cell.place is None and not cell.flags.get("solution")]
    if gone := [cell for cell in unknown if is_as_released(cell)]:
        labels = listed((cell.grade_id or cell.id)[:60] for cell in gone)
        findings.notes.append(f"Left out what is no longer in the assignment: {labels}.")
        cells[:] = [cell for cell in cells if cell not in gone]


def _arrange(cells: Sequence[Cell], template: Template) -> list[Cell]:
    """A student's own cell goes above the next of the instructor's that is still in order."""
    anchors = in_order(cells)
    above: dict[int | None, list[Cell]] = defaultdict(list)
    anchor = None
    for cell in reversed(cells):
        if cell in anchors:
            anchor = cell.place
        elif cell.place is None and cell.source.strip():
            above[anchor].insert(0, cell)
    arranged = []
    for place in template.places:
        arranged += [*above[place.index], *_fill(place, copies(cells, place))]
    return arranged + above[None]


def _fill(place: Place, found: Sequence[Cell]) -> list[Cell]:
    given = Cell(place.kind, place.cell.source, place=place.index)
    if place.is_answer:
        # Rearranging a stub's lines can be an answer; emptying the cell or respacing it is none.
        return [next((c for c in found if c.attachments or _is_answered(c, place)), given)]
    if place.is_editable_code and any(added_text(cell, place) for cell in found):
        return [replace(given, source="\n".join(dict.fromkeys(cell.source for cell in found)))]
    if all(cell.source == place.released for cell in found):
        return [given]
    # What the student typed into the instructor's cell is not run, but the marker sees it.
    typed = added_text if place.kind == "code" else new_prose
    texts = dict.fromkeys(typed(cell, place) for cell in found)
    kind = "raw" if place.kind == "code" else place.kind
    return [given, *(Cell(kind, text) for text in texts if text)]


def _is_answered(cell: Cell, place: Place) -> bool:
    if place.kind != "code":
        return cell.source != place.released
    code = statements(cell.source)
    given = [statement.meaning for statement in statements(place.released)]
    is_edited = bool(code) and [statement.meaning for statement in code] != given
    return is_edited or not place.is_untouched(cell.source)


def _donors(cells: Sequence[Cell], template: Template) -> list[list[Statement]]:
    """All that the student wrote, cell by cell, wherever it stands."""
    donors = []
    for cell in cells:
        place = None if cell.place is None else template.places[cell.place]
        if cell.kind == "code" and (place is None or place.is_answer):
            donors.append(list(statements(cell.source)))
        elif cell.kind == "code" and place and added_text(cell, place):
            donors.append([s for s in statements(cell.source) if not place.gave(s)])
    return donors


def _notebook(arranged: Sequence[Cell], template: Template) -> NotebookNode:
    nodes = []
    for number, cell in enumerate(arranged):
        if cell.place is None:
            node = NotebookNode(cell_type=cell.kind, metadata=NotebookNode())
            if cell.kind == "code":
                node.update(outputs=[], execution_count=None)
        else:
            node = from_dict(template.places[cell.place].cell)  # a copy
        node.setdefault("id", f"{ADDED if cell.place is None else 'given-'}{number}")
        node.source = cell.source
        if cell.attachments and cell.kind == "markdown":
            node.attachments = {**node.get("attachments", {}), **cell.attachments}
        nodes.append(node)
    metadata = deepcopy(template.source.blank.metadata)
    return NotebookNode(nbformat=4, nbformat_minor=5, metadata=metadata, cells=nodes)
