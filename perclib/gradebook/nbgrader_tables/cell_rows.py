"""Keeps nbgrader's notebooks and cells in step with source/, submissions or not."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from nbformat import NotebookNode
from nbgrader import api, utils
from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from perclib.course.source_notebooks import SourceNotebook

# The rows that each submission has for a cell of each kind.
ROWS = {
    api.GradeCell: (api.Grade,),
    api.SolutionCell: (api.Comment,),
    api.TaskCell: (api.Grade, api.Comment),
    api.SourceCell: (),
}


def sync_notebooks(
    db: Session, course_id: str, name: str, notebooks: Sequence[SourceNotebook]
) -> None:
    """The caller commits. What was entered for a cell that has gone stays among the facts."""
    if not (assignment := db.scalar(select(api.Assignment).filter_by(name=name))):
        db.add(assignment := api.Assignment(name, course_id=course_id))
    old = {notebook.name: notebook for notebook in assignment.notebooks}
    for source in notebooks:
        notebook = old.pop(source.id, None) or _add_notebook(db, assignment, source.id)
        notebook.kernelspec = json.dumps(source.blank.metadata.get("kernelspec", {}))
        _sync_cells(db, notebook, source.blank.cells)
    for notebook in old.values():
        _sync_cells(db, notebook, [])
        submitted = api.SubmittedNotebook.__table__
        db.execute(delete(submitted).where(submitted.c.notebook_id == notebook.id))
        db.delete(notebook)
    db.flush()


def _add_notebook(db: Session, assignment: api.Assignment, name: str) -> api.Notebook:
    db.add(notebook := api.Notebook(name=name, assignment=assignment))
    db.flush()
    submissions = select(api.SubmittedAssignment.id).filter_by(assignment_id=assignment.id)
    if rows := [{"assignment_id": s, "notebook_id": notebook.id} for s in db.scalars(submissions)]:
        db.execute(insert(api.SubmittedNotebook.__table__), rows)
    return notebook


def _sync_cells(db: Session, notebook: api.Notebook, cells: Sequence[NotebookNode]) -> None:
    stored = [*notebook.grade_cells, *notebook.solution_cells, *notebook.task_cells]
    old = {(type(entry), entry.name): entry for entry in (*stored, *notebook.source_cells)}
    wanted = {
        (kind, cell.metadata.nbgrader.grade_id): columns
        for cell in cells
        for kind, columns in _entries(cell)
    }
    for kind, name in old.keys() - wanted.keys():
        entry = old[kind, name]
        for row in ROWS[kind]:
            db.execute(delete(row.__table__).where(row.__table__.c.cell_id == entry.id))
        db.delete(entry)
    for (kind, name), columns in wanted.items():
        if entry := old.get((kind, name)):
            for column, value in columns.items():
                # Under nbgrader 0.9.5, setting a column that is not loaded yet always writes.
                if getattr(entry, column) != value:
                    setattr(entry, column, value)
        else:
            db.add(entry := kind(name=name, notebook=notebook, **columns))
            db.flush()
            _add_rows(db, entry)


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


def _add_rows(db: Session, entry: Any) -> None:
    submitted = select(api.SubmittedNotebook.id).filter_by(notebook_id=entry.notebook_id)
    for row in ROWS[type(entry)]:
        if rows := [{"cell_id": entry.id, "notebook_id": s} for s in db.scalars(submitted)]:
            db.execute(insert(row.__table__), rows)
