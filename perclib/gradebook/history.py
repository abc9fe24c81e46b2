"""Every state that each student's marks have been in, with what they were made from."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from nbgrader import api
from sqlalchemy import delete, func, insert, select, update

from perclib.gradebook.tables import BASIS, HISTORY


class CellMarks(NamedTuple):
    auto: float | None = None
    by_hand: float | None = None
    extra: float | None = None
    points: float = 0.0

    @property
    def score(self) -> float | None:
        earned = self.auto if self.by_hand is None else self.by_hand
        return None if earned is None else earned + (self.extra or 0.0)


@dataclass(frozen=True)
class Basis:
    """Fingerprints of what the automatic marks were made from. Cells go by their `cell_path`."""

    submission: str = ""  # all that was handed in
    code: str = ""  # the part of it that runs
    assignment: str = ""
    work: dict[str, str] = field(default_factory=dict)  # the answer that each cell marks
    tests: dict[str, str] = field(default_factory=dict)
    points: dict[str, float] = field(default_factory=dict)

    def has_the_code_of(self, other: "Basis") -> bool:
        return self.submission == other.submission or self.code == other.code != ""


@dataclass(frozen=True)
class Snapshot:
    cells: dict[str, CellMarks]
    basis: Basis
    penalty: float
    handed_in: str
    seconds_late: float
    at: datetime | None = field(default=None, compare=False)
    announced: bool = field(default=True, compare=False)  # `perclib grade` has nothing to add

    @property
    def total(self) -> float:
        return round(sum(cell.score or 0.0 for cell in self.cells.values()) - self.penalty, 6)


class History:
    """That of one assignment. Nothing here commits."""

    def __init__(self, gradebook: api.Gradebook, assignment: str) -> None:
        self._db, self._assignment = gradebook.db, assignment

    def of(self, student: str) -> list[Snapshot]:
        """The oldest first."""
        rows = self._db.execute(select(HISTORY).where(*self._of(student)).order_by(HISTORY.c.id))
        return [_snapshot(row) for row in rows]

    def latest(self, only: str | None = None, *, announced: bool = False) -> dict[str, Snapshot]:
        which = (*self._of(only), *([HISTORY.c.announced] if announced else []))
        last = select(func.max(HISTORY.c.id)).where(*which).group_by(HISTORY.c.student)
        rows = self._db.execute(select(HISTORY).where(HISTORY.c.id.in_(last)))
        return {row.student: _snapshot(row) for row in rows}

    def add(self, student: str, snapshot: Snapshot) -> None:
        marks = vars(snapshot) | {"basis": vars(snapshot.basis)}
        row = {"at": marks.pop("at"), "announced": marks.pop("announced"), "marks": marks}
        self._db.execute(insert(HISTORY), self._key(student) | row)

    def announce(self) -> None:
        untold = update(HISTORY).where(*self._of(None), ~HISTORY.c.announced)
        self._db.execute(untold.values(announced=True))

    def bases(self, only: str | None = None) -> dict[str, Basis]:
        rows = select(BASIS.c.student, BASIS.c.fingerprints).where(*self._of(only, BASIS))
        return {student: Basis(**fields) for student, fields in self._db.execute(rows)}

    def set_basis(self, student: str, basis: Basis) -> None:
        self._db.execute(delete(BASIS).filter_by(**self._key(student)))
        self._db.execute(insert(BASIS), self._key(student) | {"fingerprints": vars(basis)})

    def _key(self, student: str) -> dict[str, Any]:
        return {"assignment": self._assignment, "student": student}

    def _of(self, student: str | None, table: Any = HISTORY) -> list[Any]:
        theirs = [table.c.student == student] if student else []
        return [table.c.assignment == self._assignment, *theirs]


def _snapshot(row: Any) -> Snapshot:
    cells = {path: CellMarks(*values) for path, values in row.marks["cells"].items()}
    parts = row.marks | {"cells": cells, "basis": Basis(**row.marks["basis"])}
    return Snapshot(**parts, at=row.at, announced=row.announced)
