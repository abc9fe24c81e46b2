"""For the instructor: who has marked what, and the markers' links."""

from collections import defaultdict
from statistics import fmean

from perclib.gradebook.cells import GradedCell
from perclib.marking.api.replies import progress_json
from perclib.marking.api.request import Json, Request
from perclib.marking.assignment import Marking


def team(marking: Marking, request: Request) -> Json:
    request.require_instructor()
    marking.results.read_whole_class()
    rows = [_question_json(marking, question) for question in marking.questions]
    rows = [row for row in rows if row["progress"] or row["markers"]]
    return {"questions": rows, "links": marking.links.tokens}


def invite(marking: Marking, request: Request) -> Json:
    request.require_instructor()
    marking.links.invite(request.name)
    return {}


def withdraw(marking: Marking, request: Request) -> Json:
    request.require_instructor()
    marking.links.withdraw(request.name)
    marking.holds.release_all(request.name)
    return {}


def _question_json(marking: Marking, question: GradedCell) -> Json:
    scores = defaultdict(list)
    for mark in (work.cell(question.path) for work in marking.results.works.values()):
        if mark.hand and mark.by_hand is not None:
            scores[mark.hand.by].append(mark.by_hand)
    everyone = [score for each in scores.values() for score in each]
    return {
        "title": question.title,
        "max": question.max_score,
        "progress": progress_json(marking.groups(question)) if question.written else None,
        "mean": fmean(everyone) if everyone else None,
        "markers": {name: {"count": len(s), "mean": fmean(s)} for name, s in scores.items()},
    }
