"""Works out a student's marks after each fact in turn, and what changed between two."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from perclib.gradebook.facts import Attempt, Enrolment, Fact, Facts, RubricVersion, Run
from perclib.gradebook.marks import Mark, StudentMarks
from perclib.gradebook.results import results
from perclib.gradebook.rules import Rules


class Change(NamedTuple):
    what: str  # a cell's title, or the late penalty
    before: str
    after: str
    why: str


def marks_after_each_fact(
    facts: Facts, rules: Rules, student: str
) -> Iterator[tuple[Fact, StudentMarks]]:
    """The student's marks after each fact that bears on them, under today's rules."""
    groups = {entry.group for entry in facts.of(Enrolment, student) if entry.group}
    teammates = {f.student for f in facts.all if isinstance(f, Enrolment) and f.group in groups}
    so_far = Facts()
    for fact in facts.all:
        so_far.extend([fact])
        if fact.student in (student, *teammates) or isinstance(fact, RubricVersion):
            found = results(so_far, rules, [student])
            yield from ((fact, marks) for marks in found if marks.student == student)


def last_marks(facts: Facts, rules: Rules, now: Sequence[StudentMarks]) -> list[StudentMarks]:
    """The marks `now`. A member whose group's file is not graded yet has their earlier one."""
    waiting = {each.student for each in now if each.shared and not each.run}
    if not waiting:
        return list(now)
    last_run = max((i for i, each in enumerate(facts.entries) if each.kind is Run), default=-1)
    then = Facts(e for i, e in enumerate(facts.entries) if i < last_run or e.kind is not Attempt)
    earlier = {m.student: m for m in results(then, rules, waiting) if m.student in waiting}
    return [earlier.get(each.student, each) for each in now]


def changes(old: StudentMarks, new: StudentMarks) -> list[Change]:
    """What differs between two results under the same rules, and why. `old` has a score."""
    if new.score is None or not old.run or not new.run:
        return [Change("all", score_text(old.score), "no mark", "unreadable work")] * bool(new.run)
    found = [
        Change(now.title, score_text(was.score), score_text(now.score), _why(was, now, old, new))
        for was, now in zip(old.cells, new.cells, strict=True)
        if was.score != now.score
    ]
    if old.late_penalty != new.late_penalty:
        why = "follows the marks"
        if old.lateness.handed_in != new.lateness.handed_in:
            why = "a new time of handing in"
        elif old.lateness.due != new.lateness.due:
            why = "a new due date in the LMS"
        found.append(Change("late penalty", f"{old.late_penalty:g}", f"{new.late_penalty:g}", why))
    return found


def score_text(score: float | None) -> str:
    return "no mark" if score is None else f"{score:g}"


def _why(before: Mark, after: Mark, old: StudentMarks, new: StudentMarks) -> str:
    then, now, path = old.run, new.run, after.path
    assert then and now
    if then.id == now.id:
        if before.hand is after.hand or not after.hand:
            return "a changed rubric"
        if before.by_hand == after.by_hand:
            return f"extra credit, from {after.hand.by}"
        return f"{'cleared' if after.by_hand is None else 'marked'} by {after.hand.by}"
    if path not in then.answers:
        return "new in the assignment"
    causes = []
    if then.work != now.work:
        is_same = then.answers[path].digest == now.answers.get(path, then.answers[path]).digest
        causes.append("new work, in another answer" if is_same else "new work")
    changed = [m for m in new.cells if then.versions.get(m.path) != now.versions.get(m.path)]
    if then.versions and after in changed:
        causes.append("a changed test")
    elif then.versions and changed and not causes:
        causes.append(f"a changed test, of {', '.join(mark.title for mark in changed)}")
    elif then.tests != now.tests and not causes:
        causes.append("a change to the assignment's cells, files or settings")
    return "; ".join(causes) or "the same work and tests, graded again"
