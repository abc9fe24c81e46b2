"""Reads a lab as its instructor wrote it, into cells that nbgrader knows and files beside them."""

from collections.abc import Sequence
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

from perclib.authoring.importing import worksheet
from perclib.authoring.importing.cells import flagged
from perclib.authoring.importing.files import files_used
from perclib.authoring.importing.otter import Config, from_otter, is_otter
from perclib.course.answer_modules import text_of
from perclib.course.folder import RELEASE_LIST, read_notebook
from perclib.course.regions import SOLUTION, flags
from perclib.course.source_notebooks import has_python_kernel
from perclib.errors import CourseError

NEW_CELL = {"code": new_code_cell, "markdown": new_markdown_cell, "raw": new_raw_cell}


class Lab:
    """`answers` is a worksheet's filled-in copy, and `ignore` has nbgrader's patterns."""

    def __init__(self, file: Path, answers: Path | None, ignore: Sequence[str]) -> None:
        self.name = file.name.partition(".ipynb")[0]
        self.notes: list[str] = []  # what was not carried over
        cells, config = self._read(file), Config()
        if answers:
            cells = list(worksheet.from_worksheet(cells, self._read(answers), self.notes))
        elif is_otter(cells):
            cells, config = from_otter(cells)
            if config.model_extra:
                self.notes.append(f"otter's settings: {', '.join(config.model_extra)}.")
        elif not any(map(flags, cells)):
            cells = [*map(worksheet.from_markers, cells)]
        for cell in (cell for cell in cells if cell.cell_type == "code"):
            cell.outputs, cell.execution_count = [], None
        self.cells = cells

        texts, listed = [cell.source for cell in cells], config.files + config.autograder_files
        given = files_used(file.parent, texts, listed, ignore, self.notes)
        solved = files_used(answers.parent, texts, [], ignore, self.notes) if answers else {}
        self.files = solved | given
        self.notes += [f"{n} was not found." for n in listed if not (file.parent / n).exists()]
        self.modules: dict[str, str] = {}  # the .py files that have answers
        for name in (name for name in self.files if name.endswith(".py")):
            old, new = text_of(self.files[name]), text_of(solved.get(name, self.files[name]))
            if old != new and not (worksheet.BLANK.search(old) or worksheet.MARKER.search(old)):
                self.notes.append(f"The answers' own {name}, since the worksheet's has no blank.")
                continue
            text = worksheet.marked(new) if old == new else worksheet.compared(old, new)
            if SOLUTION[0] in text:
                self.modules[name] = text
        if config.files:
            self.files[RELEASE_LIST] = "".join(f"{name}\n" for name in config.files).encode()
        if not self.modules and not any(flags(cell).get("solution") for cell in cells):
            raise CourseError(
                f"{file.name} and its answers do not differ in any answer."
                if answers
                else f"No answer is marked in {file.name}. If it is a worksheet, name its copy "
                "with answers after --answers. Of otter's formats, that with raw cells is read."
            )

    def _read(self, file: Path) -> list[NotebookNode]:
        """Its cells, less what only another editor or an older nbgrader understands."""
        if not file.is_file():
            raise CourseError(f"There is no file {file}.")
        if not has_python_kernel(notebook := read_notebook(file, file.name)):
            raise CourseError(f"{file.name} is not in Python.")
        cells = []
        for old in notebook.get("cells", []):
            metadata = old.get("metadata", {})
            is_whole = isinstance(old.get("source"), str) and old.get("cell_type") in NEW_CELL
            if not is_whole or not isinstance(metadata.get("nbgrader", {}), dict):
                raise CourseError(f"{file.name} has a damaged cell: {old!r:.80}")
            if "from perckit import check" in old.source:
                raise CourseError(f"{file.name} has checks already. Copy it, with its exercises/.")
            if old.cell_type == "code" and "google.colab" in old.source and "mount(" in old.source:
                self.notes.append("The cell that mounts Google Drive.")
                continue
            cell = NEW_CELL[old.cell_type](old.source.replace("\r\n", "\n"))
            cell.update({key: old[key] for key in ("outputs", "attachments") if key in old})
            cell.metadata.update({"tags": metadata["tags"]} if metadata.get("tags") else {})
            cells.append(_with_flags(cell, metadata.get("nbgrader", {})))
        return cells


def _with_flags(cell: NotebookNode, old: NotebookNode) -> NotebookNode:
    """With the nbgrader metadata `old`, of whatever age, in today's form."""
    kinds = {kind: True for kind in ("solution", "locked", "task") if old.get(kind)}
    if not old.get("grade") and not old.get("task"):
        return flagged(cell, old.get("grade_id", ""), **kinds) if kinds else cell
    try:
        points = float(old.get("points") or 0)
    except (TypeError, ValueError) as error:
        raise CourseError(f"The points of cell {old.get('grade_id')} are no number.") from error
    return flagged(
        cell, old.get("grade_id", ""), **kinds, grade=bool(old.get("grade")), points=points
    )
