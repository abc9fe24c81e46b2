"""Finding an answer to mark, and saving its mark."""

from collections import Counter
from contextlib import suppress

from perclib.errors import CourseError
from perclib.gradebook.hand_marks import Choice, Save
from perclib.marking.api.replies import mark_json, member_json, progress_json, rubric_json
from perclib.marking.api.request import Json, Request
from perclib.marking.assignment import Marking
from perclib.marking.groups import Group
from perclib.marking.links import INSTRUCTOR
from perclib.marking.questions import Question

MOST_COMMENTS = 30
EXCERPT = 300  # characters
LONGEST_ID = 64


def overview(marking: Marking, request: Request) -> Json:
    def described(question: Question) -> Json:
        progress = None if question.kind == "test" else progress_json(marking.groups(question))
        return {"key": question.key, "title": question.title, "progress": progress}

    _follow_source(marking)
    return {
        "assignment": marking.name,
        "marker": request.marker,
        "instructor": request.marker == INSTRUCTOR,
        "questions": [described(question) for question in marking.questions.values()],
        "reviews": len({review.student for review in marking.reviews.open()}),
    }


def question(marking: Marking, request: Request) -> Json:
    asked = marking.question(request.text("question"))
    about = {"key": asked.key, "title": asked.title, "kind": asked.kind}
    return about | marking.rendering.question(asked)


def next_answer(marking: Marking, request: Request) -> Json:
    """One that nobody else holds and this tab has not passed over, as like the `last` as may be."""
    asked, tab = marking.question(request.text("question")), request.text("tab")
    groups, held = marking.groups(asked), marking.holds.others(tab, asked.key)
    passed = set(request.each("passed", str))
    unmarked = [group for group in groups if group.state in ("waiting", "wrong")]
    taken = [group for group in groups if not held.keys().isdisjoint(group.marks)] if held else []
    free = [
        group
        for group in unmarked
        if held.keys().isdisjoint(group.marks) and group.first.submission not in passed
    ]
    if not free:
        marking.holds.release(tab)
        return {"done": True}
    if asked.kind == "test":
        chosen = max(free, key=lambda group: (group.state == "waiting", len(group.marks)))
    else:
        likeness, texts = marking.likeness[asked.key], [group.text for group in free]
        if last := _group_of(groups, request.text("last")):
            marks = {g.text: g.choice[:2] for g in groups if g.state == "marked"}
            chosen = free[likeness.after(last.text, texts, marks)]
        else:
            model = " ".join(cell["source"] for cell in asked.model)
            chosen = free[likeness.first(model, texts, [group.text for group in taken])]
    return _opened(marking, request, asked, groups, chosen, next(iter(chosen.marks)))


def answer(marking: Marking, request: Request) -> Json:
    """One student's, with those that are marked as one with it, or `alone`."""
    asked = marking.question(request.text("question"))
    groups, (student,) = marking.groups(asked), marking.students(request.text("id"))
    if not (group := _group_of(groups, request.text("id"))):
        raise CourseError(f"This submission has no mark for {asked.title}. Run `perclib grade`.")
    if request.flag("alone"):
        (group,) = marking.groups(asked, [student])
    return _opened(marking, request, asked, groups, group, student)


def work(marking: Marking, request: Request) -> Json:
    asked = marking.question(request.text("question"))
    (student,) = marking.students(request.text("id"))
    return {"html": marking.rendering.notebook(student, asked.place.notebook, asked)}


def hold(marking: Marking, request: Request) -> Json:
    """An open tab says now and then what it has on its screen. With no members, it lets go."""
    tab, members = request.text("tab"), request.each("members", str)
    if not members:
        marking.holds.release(tab)
        return {}
    _follow_source(marking)
    asked = marking.question(request.text("question"))
    marking.holds.take(tab, request.marker, asked.key, marking.students(*members))
    return {"rubric": rubric_json(marking.store.rubric(asked.place))}


def save(marking: Marking, request: Request) -> Json:
    asked, members = marking.question(request.text("question")), request.parts("members")
    students = marking.students(*(member.text("id") for member in members))
    seen = {
        student: (member.text("version"), member.text("work", LONGEST_ID))
        for student, member in zip(students, members, strict=True)
    }
    given = request.part("choice")
    choice = Choice(
        tuple(sorted(set(given.each("items", int)))),
        given.number("typed") if given.has("typed") else None,
        given.text("comment").strip(),
        given.text("query").strip(),
        given.flag("again"),
    )
    edit = Save(request.marker, request.text("tab", LONGEST_ID), int(request.number("step")))
    # Handed in again while it was on the marker's screen.
    changed = [s for s in seen if marking.answers.of(s, asked).work != seen[s][1]]
    marking.store.save(asked.place, seen, choice, edit, changed)
    return {"changed": bool(changed)}


def listing(marking: Marking, request: Request) -> Json:
    """Every answer to a question, and the near-identical ones whose marks differ."""

    def row(group: Group, length: int | None = EXCERPT) -> Json:
        student = next(iter(group.marks))
        return mark_json(group.first, group.choice) | {
            "label": marking.known_as(student, group.first.submission, request.flag("names")),
            "size": len(group.marks),
            "state": group.state,
            "text": group.text[:length],
            "heldBy": next((held[student] for student in group.marks if student in held), None),
        }

    asked = marking.question(request.text("question"))
    groups, held = marking.groups(asked), marking.holds.others(request.text("tab"), asked.key)
    marked = [g for g in groups if g.state == "marked" and g.first.score is not None and g.text]
    scored = [(group.text, group.first.score or 0.0) for group in marked]
    pairs = marking.likeness[asked.key].disagreements(scored)
    return {
        "progress": progress_json(groups),
        "rubric": rubric_json(marking.store.rubric(asked.place)),
        "rows": [row(group) for group in groups],
        "pairs": [[row(marked[i], None), row(marked[j], None)] for i, j in pairs],
    }


def _follow_source(marking: Marking) -> None:
    # A notebook that is half saved is no reason to stop anybody's marking.
    with suppress(CourseError, OSError, ValueError):
        marking.follow_source()


def _group_of(groups: list[Group], submission: str) -> Group | None:
    return next((g for g in groups for m in g.marks.values() if m.submission == submission), None)


def _opened(
    marking: Marking,
    request: Request,
    asked: Question,
    groups: list[Group],
    group: Group,
    student: str,
) -> Json:
    tab, mark = request.text("tab"), group.marks[student]
    held = marking.holds.others(tab, asked.key)
    marking.holds.take(tab, request.marker, asked.key, group.marks)
    comments = Counter(each.choice.comment for each in groups if each.choice.comment)
    members = [member_json(m, marking.answers.of(s, asked).work) for s, m in group.marks.items()]
    return mark_json(mark, group.choice) | {
        "question": asked.key,
        "label": marking.known_as(student, mark.submission, request.flag("names")),
        "members": members,
        "html": marking.rendering.answer(student, asked),
        "heldBy": next((held[each] for each in group.marks if each in held), None),
        "reasons": [
            review.reason
            for review in marking.reviews.open(student)
            if review.kind != "asked" and review.cell in ("", asked.place.cell)
        ],
        "rubric": rubric_json(marking.store.rubric(asked.place)),
        "progress": progress_json(groups),
        "comments": [comment for comment, _ in comments.most_common(MOST_COMMENTS)],
    }
