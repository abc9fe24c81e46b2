"""Does what the page asks. Actions run in turn, so no two markers are given one answer."""

from collections.abc import Callable

from sqlalchemy.exc import DatabaseError

from perclib.errors import CourseError
from perclib.marking.api import answers, reviews, rubric, saving, team
from perclib.marking.api.request import Json, Refusal, Request
from perclib.marking.assignment import Marking

ACTIONS: dict[str, Callable[[Marking, Request], Json]] = {
    "overview": answers.overview,
    "question": answers.question,
    "next": answers.next_answer,
    "answer": answers.answer,
    "answers": answers.listing,
    "work": answers.work,
    "read": answers.read_more,
    "hold": answers.hold,
    "save": saving.save_mark,
    "item": rubric.change_item,
    "reviews": reviews.listing,
    "submission": reviews.submission,
    "clear": reviews.clear,
    "team": team.team,
    "invite": team.invite,
    "withdraw": team.withdraw,
}
FOLLOW_THE_SOURCE = {"overview", "hold"}  # an open tab sends one every few seconds


def act(marking: Marking, name: str, marker: str, body: bytes) -> tuple[int, Json]:
    """Does one action, and returns the HTTP status and the reply."""
    if name not in ACTIONS:
        return 404, {"error": "There is no such action."}
    try:
        request = Request.parse(marker, body)
        try:
            if name in FOLLOW_THE_SOURCE:
                marking.results.follow_source()
            marking.results.update()
        except CourseError as error:  # no fault of the request's, so the page will try again
            return 503, {"error": str(error)}
        return 200, ACTIONS[name](marking, request)
    except Refusal as refusal:
        return refusal.status, {"error": str(refusal), **refusal.more}
    except CourseError as error:
        return 400, {"error": str(error)}
    except (DatabaseError, OSError) as error:
        cause = getattr(error, "orig", error)
        return 503, {"error": f"The gradebook cannot be used just now: {cause}."}
    finally:
        marking.gradebook.db.rollback()
