"""`perclib history`: how one student's mark came to be."""

from itertools import pairwise

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.changes import changes
from perclib.gradebook.collating import collate
from perclib.gradebook.database import for_reading
from perclib.gradebook.history import History, Snapshot
from perclib.gradebook.marks import Mark, StudentMarks
from perclib.gradebook.records import cell_path
from perclib.gradebook.reviews import Reviews
from perclib.report.standings import standing
from perclib.students.identity import Person, called, label
from perclib.terminal import say, show_table


def history(course: Course, assignment: str, student: str) -> None:
    with for_reading(course) as gradebook:
        found = _find(collate(course, gradebook, assignment), student)
        states = History(gradebook, assignment).of(found.work)
        cleared = Reviews(gradebook, assignment).cleared(found.work)
    total = "no mark" if found.score is None else f"{found.score:g} of {found.max_score:g}"
    say(f"{label(found.student, found.name)}, {assignment}: {total} ({found.status}).")
    if found.marks:
        show_table(("in", "mark", "why"), map(_reasons, found.marks))
    for note in (*found.notes, *(f"Cleared by {r.cleared_by}: {r.reason}" for r in cleared)):
        say(note)
    if not states:
        return
    titles = {cell_path(mark.notebook, mark.cell): mark.title for mark in found.marks}
    rows = [(_when(states[0]), f"{states[0].total:g}", "", "", "first graded")]
    for old, new in pairwise(states):
        for number, change in enumerate(changes(old, new, titles)):
            first = ("", "") if number else (_when(new), f"{old.total:g} to {new.total:g}")
            rows.append((*first, change.what, f"{change.before} to {change.after}", change.why))
    show_table(("recorded (UTC)", "total", "in", "mark", "why"), rows)


def _find(everyone: list[StudentMarks], wanted: str) -> StudentMarks:
    people = [Person(each.name, {"id": each.student, **each.ids}) for each in everyone]
    found = [each for each in everyone if each.student == wanted] or [
        everyone[place] for place in called(wanted.strip(), people)
    ]
    if not found:
        raise CourseError(f"Nobody is known as {wanted!r}. `perclib export` lists the class.")
    if found[1:]:
        names = ", ".join(label(each.student, each.name) for each in found)
        raise CourseError(f"{wanted!r} could be any of {names}. Give one of those ids.")
    return found[0]


def _reasons(mark: Mark) -> tuple[str, str, str]:
    why = [f"{standing(mark).words}."]
    if mark.verdict and mark.verdict.status == "wrong":
        shown = mark.verdict.evidence
        why.append(mark.verdict.message or (f"It fails on: {shown.about}." if shown else ""))
    if mark.overruled:
        why.append(f"The tests gave {mark.auto_score or 0:g}.")
    elif mark.kept_over is not None:
        why.append(f"The tests now give {mark.kept_over:g}, and the earlier mark stands.")
    else:
        why.append(mark.credit)
    why += [f"({item.points:+g}) {item.sentence or item.criterion}" for item in mark.applied]
    why += [f"Extra credit: {mark.extra_credit:g}."] * bool(mark.extra_credit)
    why += [f"The marker wrote: {mark.comment}"] * bool(mark.comment)
    score = "–" if mark.score is None else f"{mark.score:g}"
    return mark.title, f"{score} of {mark.max_score:g}", " ".join(filter(None, why))


def _when(state: Snapshot) -> str:
    return f"{state.at:%Y-%m-%d %H:%M}" if state.at else "before any history"
