"""The submissions that a person should look at: why, what was handed in, and clearing them."""

from collections import Counter
from dataclasses import asdict

from perclib.gradebook.facts import Decision
from perclib.gradebook.marks import by_work
from perclib.gradebook.reasons import FLAGGED, NOTES, REVIEWS, UNMARKED
from perclib.marking.api.replies import mark_json, member_json, signed_json
from perclib.marking.api.request import Json, Request
from perclib.marking.assignment import Marking


def listing(marking: Marking, request: Request) -> Json:
    """Lists open and cleared reviews. What no marker can settle is only counted."""
    marking.results.read_whole_class()
    handed_in = by_work(each for each in marking.results.students.values() if each.attempt)
    held_back = (each for work in handed_in.values() for each in work.held_back)
    others = Counter(r.text for r in held_back if r.kind not in (*REVIEWS, "unmarked", "no-mark"))
    rows = [
        {
            "id": alias,
            "label": marking.label(alias, request.names),
            "unreadable": work.status == "unreadable",
            "reasons": [r.text for r in work.reasons if r.kind in (*REVIEWS, "no-mark")],
        }
        for alias, work in marking.results.works.items()
        if work.reviews or work.cleared or work.status == "unreadable"
    ]
    return {"rows": rows, "others": others}


def submission(marking: Marking, request: Request) -> Json:
    work, marks = marking.work(request.id), []
    for question in marking.questions:
        answer = marking.answer(question, request.id)
        about = {"question": question.path, "title": question.title, "max": question.max_score}
        marks.append(mark_json(answer) | about | {"members": [member_json(answer)]})
    read = dict.fromkeys(mark.notebook for mark in work.cells if not mark.unread)
    return {
        "id": request.id,
        "label": marking.label(request.id, request.names),
        "reviews": [asdict(reason) for reason in work.reviews],
        "cleared": [signed_json(each) | {"text": each.reason.text} for each in work.cleared],
        "lacking": [r.text for r in work.held_back if r.kind not in REVIEWS and r != UNMARKED],
        "notes": [reason.text for reason in work.reasons if reason.kind in NOTES],
        "marks": marks,
        "total": {
            "score": work.score,
            "max": work.max_score,
            "penalty": work.late_penalty,
            "adjustment": work.adjustment,
        },
        "files": marking.rendering.files(work),
        "notebooks": {name: marking.rendering.notebook(work, name) for name in read},
    }


def clear(marking: Marking, request: Request) -> Json:
    """Clears the reviews that the marker saw, and none that was raised since."""
    work, gradebook = marking.work(request.id), marking.gradebook
    with gradebook.changing([work.student]):
        for reason in (each for each in work.reviews if each in request.reviews):
            if reason.kind == "asked":
                request.require_instructor()
            if reason == FLAGGED:
                gradebook.unflag(work.student)
            else:
                by = request.marker
                gradebook.add(Decision(student=work.student, reason=reason, cleared=True, by=by))
    return {}
