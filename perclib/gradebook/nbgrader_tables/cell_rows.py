"""Keeps nbgrader's notebooks and cells in step with source/, submissions or not."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from nbformat import NotebookNode
from nbgrader import api, utils
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from perclib.course.source_notebooks import SourceNotebook
from perclib.gradebook.nbgrader_tables.rows import COMMENT, GRADE, SUBMITTED, add_missing_rows


def sync_notebooks(
    db: Session, course_id: str, name: str, notebooks: Sequence[SourceNotebook]
) -> None:
    """Add, change and delete rows. What was entered for a deleted cell stays among the facts."""
    if not (assignment := db.scalar(select(api.Assignment).filter_by(name=name))):
        db.add(assignment := api.Assignment(name, course_id=course_id))
    old = {notebook.name: notebook for notebook in assignment.notebooks}
    has_grown = not old.keys() >= {source.id for source in notebooks}
    for source in notebooks:
        notebook = old.pop(source.id, None) or api.Notebook(name=source.id, assignment=assignment)
        db.add(notebook)
        notebook.kernelspec = json.dumps(source.blank.metadata.get("kernelspec", {}))
        has_grown |= _sync_cells(db, notebook, source.blank.cells)
    for notebook in old.values():
        _sync_cells(db, notebook, [])
        db.execute(delete(SUBMITTED).filter_by(notebook_id=notebook.id))
        db.delete(notebook)
    db.flush()
    if has_grown:
        add_missing_rows(db, name, None)


def _sync_cells(db: Session, notebook: api.Notebook, cells: Sequence[NotebookNode]) -> bool:
    """Returns whether any cell is new."""
    stored = [*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells]
    old = {(type(entry), entry.name): entry for entry in (*stored, *notebook.source_cells)}
    wanted = {
        (kind, cell.metadata.nbgrader.grade_id): columns
        for cell in cells
        for kind, columns in _entries(cell)
    }
    for kind, name in old.keys() - wanted.keys():
        for table in (GRADE, COMMENT):
            db.execute(delete(table).filter_by(cell_id=old[kind, name].id))
        db.delete(old[kind, name])
    for (kind, name), columns in wanted.items():
        if entry := old.get((kind, name)):
            for column, value in columns.items():
                # Under nbgrader 0.9.5, setting a column that is not loaded yet always writes.
                if getattr(entry, column) != value:
                    setattr(entry, column, value)
        else:
            db.add(kind(name=name, notebook=notebook, **columns))
    return not old.keys() >= wanted.keys()


def _entries(cell: NotebookNode) -> Iterator[tuple[Any, dict[str, object]]]:
    flags = cell.metadata.get("nbgrader", {})
    graded = {"max_score": float(flags.get("points", 0)), "cell_type": cell.cell_type}
    if utils.is_grade(cell):
        yield api.GradeCell, graded
    if utils.is_solution(cell):
        yield api.SolutionCell, {}
    if utils.is_task(cell):
        yield api.TaskCell, graded
    if any(flags.get(flag) for flag in ("grade", "solution", "locked", "task")):
        source = {"source": cell.source, "checksum": flags.get("checksum")}
        yield (
            api.SourceCell,
            source | {"cell_type": cell.cell_type, "locked": utils.is_locked(cell)},
        )
