"""`perclib history`: how one student's mark came to be."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.facts import Attempt, Decision, Delivery, Fact, HandMark, Run
from perclib.gradebook.history import changes, marks_after_each_fact, score_text
from perclib.gradebook.marks import Mark, StudentMarks
from perclib.gradebook.opening import for_reading
from perclib.gradebook.term import Total
from perclib.report.mark_kinds import mark_kind
from perclib.students.identity import Person, each_called, label
from perclib.terminal import say, show_table

Student = TypeVar("Student", StudentMarks, Total)


def history(course: Course, assignment: str, student: str) -> None:
    with for_reading(course, assignment) as gradebook:
        found = find_student(gradebook.results(), student)
        rows = list(_events(marks_after_each_fact(gradebook.facts, gradebook.rules, found.student)))
    total = "no mark" if found.score is None else f"{found.score:g} of {found.max_score:g}"
    say(f"{label(found.student, found.name)}, {assignment}: {total} ({found.status}).")
    if found.marks:
        show_table(("in", "mark", "why"), map(_reasons, found.marks))
    if found.late_penalty:
        say(f"Late penalty: {-found.late_penalty:+g}")
    if found.adjustment:
        say(f"Adjustment, from adjustments.csv: {found.adjustment:+g}")
    for note in found.notes:
        say(note)
    if rows:
        say("Each total below follows today's source/, deadline and adjustments.")
        show_table(("recorded (UTC)", "total", "in", "mark", "why"), rows)


def _events(steps: Iterable[tuple[Fact, StudentMarks]]) -> Iterator[tuple[str, ...]]:
    old: StudentMarks | None = None
    for fact, new in steps:
        moved = changes(old, new) if old and old.marks else []
        rows = [(each.what, f"{each.before} to {each.after}", each.why) for each in moved]
        before = old.score if old else None
        if not rows and (said := _in_words(fact, new, before)):
            rows = [("", "", said)]
        when = f"{fact.at:%Y-%m-%d %H:%M}" if fact.at else "earlier"
        total = "" if new.score is None else score_text(new.score)
        if before not in (None, new.score):
            total = f"{score_text(before)} to {score_text(new.score)}"
        for number, row in enumerate(rows):
            yield *(("", "") if number else (when, total)), *row
        old = new


def _in_words(fact: Fact, marks: StudentMarks, before: float | None) -> str:
    by = f" by {fact.student}" * (fact.student != marks.student)
    match fact:
        case Attempt(state="handed-in"):
            return f"handed in{by} ({', '.join(filter(None, (fact.source, fact.time)))})"
        case Attempt(taken_back=True):
            return f"a download was taken back, with work handed in{by}"
        case Attempt():
            return f"{fact.state}, says {fact.source}"
        case Run() if before is None and marks.run is fact:
            return "first graded" if fact.notebooks else "unreadable"
        case HandMark():
            titles = {mark.path: mark.title for mark in marks.cells}
            return f"{titles.get(fact.cell, fact.cell)}: entered by {fact.by}"
        case Decision():
            return f"{'Cleared' if fact.cleared else 'Asked'} by {fact.by}: {fact.reason.text}"
        case Delivery(arrived=True) if fact.student == marks.student:
            return f"{fact.mark:g} went to {fact.lms}"
    return "the class or its groups changed" if before != marks.score else ""


def find_student(everyone: Sequence[Student], wanted: str) -> Student:
    people = [Person(each.name, {"id": each.student, **each.ids}) for each in everyone]
    found = [each for each in everyone if each.student == wanted] or [
        everyone[place] for place in each_called([wanted.strip()], people)[wanted.strip()]
    ]
    if not found:
        raise CourseError(f"Nobody is known as {wanted!r}. `perclib export` lists the class.")
    if found[1:]:
        names = ", ".join(label(each.student, each.name) for each in found)
        raise CourseError(f"{wanted!r} could be any of {names}. Give one of those ids.")
    return found[0]


def _reasons(mark: Mark) -> tuple[str, str, str]:
    why = [f"{mark_kind(mark).words}."]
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
