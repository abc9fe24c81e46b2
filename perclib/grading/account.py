"""What `perclib grade` has to say after a run: whose marks changed, and who needs a look."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from perclib.gradebook.changes import changes
from perclib.gradebook.marks import FLAGGED
from perclib.gradebook.scores import submissions
from perclib.grading.recorder import Recorder
from perclib.grading.tally import Tally
from perclib.terminal import say, show_table


def show_changes(recorder: Recorder, dry_run: bool) -> None:
    """All that has changed since the last account, also under `export` or the formgrader."""
    history, titles = recorder.history, {cell.path: cell.title for cell in recorder.cells}
    told, rows, moves = history.latest(announced=True), [], []
    for student, new in sorted(history.latest().items()):
        old = told.get(student, new)
        for number, change in enumerate(changes(old, new, titles)):
            first = (student, f"{old.total:g} to {new.total:g}") if number == 0 else ("", "")
            rows.append((*first, change.what, f"{change.before} to {change.after}", change.why))
            moves += [new.total - old.total] * (number == 0)
    if rows:
        show_table(("student", "total", "in", "mark", "why"), rows)
        say(
            f"Marks {'would change' if dry_run else 'changed'} for {_students(len(moves))}: "
            f"{sum(m > 0 for m in moves)} up, {sum(m < 0 for m in moves)} down."
        )
    elif dry_run or recorder.regraded:
        say("No mark would change." if dry_run else "No mark changed.")
    kept = [
        (student, titles[path], f"{mark:g}", f"{lower:g}")
        for student in sorted(recorder.regraded)
        for path, (mark, lower) in recorder.briefs[student].kept.items()
    ]
    if kept:
        show_table(("student", "in", "mark that stands", "the tests now give"), kept)
        whose = _students(len({row[0] for row in kept}))
        say(f"c.Regrade.never_lower keeps the earlier mark for {whose}.")


def tally(recorder: Recorder, assignment: str, students: Sequence[str]) -> Tally:
    graded, reasons = submissions(recorder.gradebook, assignment), defaultdict(list)
    for review in recorder.reviews.open():
        reasons[review.student].append(review.reason)
    counts: Counter[str] = Counter()
    rows = []
    for student in students:
        why = reasons[student] + [FLAGGED] * graded[student].flagged
        status = "needs-review" if why else "graded"
        status = "unreadable" if recorder.briefs[student].unreadable else status
        counts[status] += 1
        if why:
            rows.append([student, status, "\n".join(why)])
    waiting = sum(g.score is None for student in students for g in graded[student].grades.values())
    return Tally(assignment, rows, dict(counts), waiting)


def _students(number: int) -> str:
    return f"{number} student{'s' * (number != 1)}"
