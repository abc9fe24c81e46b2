"""What `perclib grade` says after a run: whose marks changed, and who needs a look."""

from collections import Counter
from collections.abc import Collection, Sequence

from perclib.gradebook.history import changes
from perclib.gradebook.marks import StudentMarks, by_work
from perclib.gradebook.reasons import NO_MARK, UNMARKED
from perclib.terminal import say, show_table


def show_changes(
    before: Sequence[StudentMarks], after: Sequence[StudentMarks], dry_run: bool
) -> None:
    """List the marks that changed, among those who had one before and were graded again."""
    earlier = {each.student: each for each in before if each.score is not None}
    regraded = [
        (old, new) for new in after if (old := earlier.get(new.student)) and old.run is not new.run
    ]
    rows, moves = [], []
    for old, new in regraded:
        for number, change in enumerate(changes(old, new)):
            total = f"{old.score:g} to {'no mark' if new.score is None else f'{new.score:g}'}"
            first = ("", "") if number else (new.student, total)
            rows.append((*first, change.what, f"{change.before} to {change.after}", change.why))
            moves += [] if number else [(new.score or 0) - (old.score or 0)]
    if rows:
        show_table(("student", "total", "in", "mark", "why"), rows)
        say(
            f"Marks {'would change' if dry_run else 'changed'} for {_students(len(moves))}: "
            f"{sum(m > 0 for m in moves)} up, {sum(m < 0 for m in moves)} down."
        )
    elif dry_run or regraded:
        say("No mark would change." if dry_run else "No mark changed.")
    kept = [
        (new.student, mark.title, f"{mark.auto_score:g}", f"{mark.kept_over:g}")
        for _, new in regraded
        for mark in new.marks
        if mark.kept_over is not None
    ]
    if kept:
        show_table(("student", "in", "mark that stands", "the tests now give"), kept)
        whose = _students(len({row[0] for row in kept}))
        say(f"c.Regrade.never_lower keeps the earlier mark for {whose}.")


def show_statuses(
    assignment: str, students: Sequence[StudentMarks], up_to_date: Collection[str]
) -> None:
    """List the work that needs a look, and count all of it. A team's counts once."""
    works = [each for each in by_work(students).values() if each.status != "missing"]
    doubts = {
        w.student: [r.text for r in w.held_back if r not in (UNMARKED, NO_MARK)] for w in works
    }
    rows = [(w.student, w.status, "\n".join(doubts[w.student])) for w in works if doubts[w.student]]
    if rows:
        show_table(("student", "status", "why"), rows)
    counts = Counter(work.status for work in works)
    say(
        f"{assignment}: {counts['graded']} graded, {counts['needs-review']} needing review, "
        f"{counts['unreadable']} unreadable."
        + (f" {len(up_to_date)} already up to date." if up_to_date else "")
    )
    if waiting := sum(mark.score is None for work in works for mark in work.marks):
        say(f"Answers that wait for a marker: {waiting}. Run `perclib mark {assignment}`.")


def _students(number: int) -> str:
    return f"{number} student{'s' * (number != 1)}"
