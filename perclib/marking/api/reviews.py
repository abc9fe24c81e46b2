"""The submissions that a person should look at: why, what was handed in, and settling them."""

from collections import Counter

from perclib.gradebook.collating import collate
from perclib.gradebook.marks import (
    FLAGGED,
    HANDED_IN_AGAIN,
    NOT_GRADED,
    TESTS_CHANGED,
    Review,
)
from perclib.gradebook.records import cell_path, read_record
from perclib.marking.api.replies import mark_json, member_json, time_json
from perclib.marking.api.request import Json, Request
from perclib.marking.assignment import Marking

FOR_THE_GRADER = (NOT_GRADED, HANDED_IN_AGAIN, TESTS_CHANGED)  # only grading again settles these


def listing(marking: Marking, request: Request) -> Json:
    """Open ones, and those that have been settled. It reads every submission, so it is slow."""
    everyone = {
        each.work: each for each in collate(marking.course, marking.gradebook, marking.name)
    }
    ids = {student: submission for submission, student in marking.store.students().items()}
    cleared = {r.student: r for r in marking.reviews.cleared() if r.kind in ("grader", "collect")}
    rows, ungraded = [], Counter[str]()
    for student, each in everyone.items():
        stale = [note for note in each.notes if note in FOR_THE_GRADER]
        ungraded.update(stale)
        reasons = [review.reason for review in each.reviews] + [FLAGGED] * (FLAGGED in each.notes)
        if not (reasons or stale) and each.status == "needs-review":
            reasons = [note for note in each.notes if note not in each.for_student] or each.notes
        if student in ids and (reasons or student in cleared or each.status == "unreadable"):
            rows.append(
                {
                    "id": ids[student],
                    "label": marking.known_as(student, ids[student], request.flag("names")),
                    "unreadable": each.status == "unreadable",
                    "reasons": reasons,
                }
            )
    return {"rows": sorted(rows, key=lambda row: row["id"]), "ungraded": ungraded}


def submission(marking: Marking, request: Request) -> Json:
    (student,) = marking.students(request.text("id"))
    record = read_record(marking.course, marking.name, student)
    with marking.store.writing() as reviews:  # which notices what the formgrader has resolved
        found = [*reviews.open(student), *reviews.cleared(student)]
    marks = [
        mark_json(group.first, group.choice)
        | {"question": question.key, "title": question.title, "max": question.max_score}
        | {"members": [member_json(group.first, marking.answers.of(student, question).work)]}
        for question in marking.questions.values()
        for group in marking.groups(question, [student])
    ]
    names = dict.fromkeys(question.place.notebook for question in marking.questions.values())
    return {
        "id": request.text("id"),
        "label": marking.known_as(student, request.text("id"), request.flag("names")),
        "reviews": [_review_json(review) for review in found],
        "flagged": FLAGGED if marking.store.is_flagged(student) else None,
        "notes": [n for n in record.notes if n not in record.review] if record else [],
        "marks": marks,
        "files": marking.rendering.files(student),
        # In place of one that could not be read, autograded/ has a blank for the formgrader.
        "notebooks": {
            name: marking.rendering.notebook(student, name)
            for name in names
            if not record or name in record.runs
        },
    }


def clear(marking: Marking, request: Request) -> Json:
    """The reviews that the marker saw, and none that was raised since."""
    (student,) = marking.students(request.text("id"))
    with marking.store.writing() as reviews:
        for review in reviews.open(student):
            if review.id in request.each("reviews", int):
                if review.kind == "asked":
                    request.require_instructor()
                reviews.clear(review.id, request.marker)
    if request.flag("flag"):
        marking.store.unflag(student)
    return {}


def _review_json(review: Review) -> Json:
    return {
        "id": review.id,
        "reason": review.reason,
        "asked": review.kind == "asked",
        "question": cell_path(review.notebook, review.cell) if review.cell else None,
        "by": review.cleared_by,
        "at": time_json(review.cleared_at),
    }
