"""Turns what was entered in the formgrader, or graded by plain nbgrader, into facts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from perclib.course.folder import TIMESTAMP_FILE
from perclib.course.regions import CellJson, read_cells
from perclib.gradebook.answers import answers_in, module_cells, with_added
from perclib.gradebook.cell_marks import Rubrics
from perclib.gradebook.cells import cell_path, comments_kept_at
from perclib.gradebook.facts import FORMGRADER, Decision, Fact, Facts, HandMark, NotebookResult, Run
from perclib.gradebook.reasons import Reason
from perclib.gradebook.rules import Rules
from perclib.gradebook.work import WorkFacts


def entered(
    facts: Facts, rules: Rules, work: WorkFacts, grades: Sequence[Any], comments: Sequence[Any]
) -> Iterator[Fact]:
    """The marks, comments and cleared reviews in the edited rows of one piece of graded work."""
    run = work.run
    assert run
    cells = {cell.path: cell for cell in rules.cells}
    changed: dict[str, HandMark] = {}

    def change(path: str, **fields: Any) -> None:
        blank = HandMark(cell=path, work="", answer="", by="")
        mark = changed.get(path) or work.hand_mark(path) or blank
        mark = replace(mark, student=work.student, work=run.work, answer=run.answer_digest(path))
        changed[path] = replace(mark, by=FORMGRADER, tab="", step=0, **fields)

    for row in grades:
        path = cell_path(row.notebook, row.cell)
        is_marked = row.manual_score != row.was_manual_score
        is_credited = (row.extra_credit or 0) != (row.was_extra_credit or 0)
        if is_marked and is_credited and row.was_manual_score is not None:
            # The formgrader saves both fields at once, so a stale tab brings an old mark back.
            rubrics = Rubrics(facts, cells[path]) if path in cells else None
            earlier = (rubrics.score(m) if rubrics else m.typed for m in work.entered(path))
            is_marked = row.manual_score not in (None, *earlier)
        if is_marked:
            points = cells[path].max_score if path in cells else None
            change(path, items=(), typed=row.manual_score, points=points, auto=row.auto_score)
        if is_credited:
            change(path, extra=row.extra_credit)
        elif not row.needs_manual_grade:
            # Resolve clears all that the row was flagged for; a new mark, only its own doubts.
            for reason in (Reason(**fields) for fields in row.was_reviews or ()):
                if not is_marked or reason.cell == path:
                    yield Decision(student=work.student, reason=reason, cleared=True, by=FORMGRADER)

    kept_at = comments_kept_at(rules.cells)
    for row in comments:
        if (row.manual_comment or "") != (row.was_manual_comment or ""):
            path = cell_path(row.notebook, row.cell)
            change(kept_at.get(path, path), comment=row.manual_comment or "")
    yield from changed.values()


def run_in_tables(rules: Rules, work: WorkFacts, grades: Sequence[Any]) -> Run | None:
    """The run that all the `grades` of one student amount to. None if it has not ended.

    nbgrader does not say what it graded. As it does itself, we go by the timestamp that it copied.
    """
    graded, submitted = (
        rules.course.path(step, work.student, rules.assignment)
        for step in ("autograded", "submitted")
    )
    scores = {cell_path(row.notebook, row.cell): row.auto_score for row in grades}
    has_marks = any((row.auto_score, row.manual_score) != (None, None) for row in grades)
    if not (has_marks or all(cell.written for cell in rules.cells)):
        return None
    if graded.is_dir() and not any(graded.glob("*.ipynb")):
        return None
    stamps = [folder / TIMESTAMP_FILE for folder in (graded, submitted)]
    is_old = all(s.is_file() for s in stamps) and stamps[0].read_bytes() != stamps[1].read_bytes()
    run = Run(student=work.student, work="", tests=rules.tests)
    if not is_old:
        run.work = next((each.digest for each in reversed(work.attempts) if each.digest), "")
    for name in dict.fromkeys(cell.notebook for cell in rules.cells):
        cells = [cell for cell in rules.cells if cell.notebook == name]
        notebook: list[CellJson] = []
        with suppress(OSError, ValueError, KeyError, TypeError):
            notebook = read_cells(graded / f"{name}.ipynb")
            notebook[:0] = module_cells(cells, lambda file: (graded / file).read_bytes())
        notebook = with_added(notebook, rules.sources[name], rules.course.config)
        blank = {cell.path for cell in cells if cell.written and scores.get(cell.path) == 0}
        run.answers |= answers_in(notebook, cells, blank, run.work)
        run.notebooks[name] = NotebookResult()
        for cell in cells:
            if (score := scores.get(cell.path)) is not None:
                run.scores[cell.path] = score, cell.max_score
    if unscored := [c.title for c in rules.cells if not c.written and c.path not in run.scores]:
        run.review = [f"No mark yet for {', '.join(unscored)}."]
    return run
