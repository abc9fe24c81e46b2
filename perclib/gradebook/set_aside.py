"""Marks and comments entered by hand for cells that have left source/, until the cells return."""

import json
from typing import Any

from nbgrader import api
from sqlalchemy import or_, select, update

from perclib.course.folder import Course
from perclib.terminal import warn

FORMAT = 1
BY_HAND = {api.Grade: ("manual_score", "extra_credit"), api.Comment: ("manual_comment",)}


class SetAside:
    """A file of {"notebook/cell/table": {student: {column: value}}}."""

    def __init__(self, course: Course, assignment: str, db: Any) -> None:
        self._db = db
        self._path = course.private / f"set-aside-{assignment}.json"
        self._cells: dict[str, dict[str, dict[str, object]]] = {}
        self._changed = False
        if self._path.exists():
            self._cells = json.loads(self._path.read_bytes())["cells"]

    def keep(self, row: Any, cell: api.BaseCell) -> None:
        columns = [getattr(row, name) for name in BY_HAND[row]]
        entered = self._rows(row, cell, *columns).where(or_(*(c.is_not(None) for c in columns)))
        kept = {
            student: dict(zip(BY_HAND[row], values, strict=True))
            for student, *values in self._db.execute(entered)
        }
        # Even if empty, this replaces an older entry, which a marker may since have withdrawn.
        if kept or _key(row, cell) in self._cells:
            self._cells[_key(row, cell)] = kept
            self._changed = True
        if kept:
            warn(
                f"Cell {cell.name} is gone, and {len(kept)} hand-entered {row.__tablename__}(s) "
                f"with it. They are kept in {self._path}, and come back if the cell does."
            )

    def give_back(self, row: Any, cell: api.BaseCell) -> None:
        kept = self._cells.get(_key(row, cell), {})
        for student, row_id in self._db.execute(self._rows(row, cell, row.id)).all():
            if values := kept.get(student):
                if values.get("manual_score") is not None:
                    values = values | {"needs_manual_grade": False}
                self._db.execute(update(row.__table__).filter_by(id=row_id).values(values))

    def save(self) -> None:
        if self._changed:
            draft = self._path.with_suffix(".new")
            draft.write_text(json.dumps({"format": FORMAT, "cells": self._cells}, indent=1))
            draft.replace(self._path)

    @staticmethod
    def _rows(row: Any, cell: api.BaseCell, *columns: Any) -> Any:
        return select(api.SubmittedAssignment.student_id, *columns).where(
            row.cell_id == cell.id,
            row.notebook_id == api.SubmittedNotebook.id,
            api.SubmittedNotebook.assignment_id == api.SubmittedAssignment.id,
        )


def _key(row: Any, cell: api.BaseCell) -> str:
    return f"{cell.notebook.name}/{cell.name}/{row.__tablename__}"
