"""Marks, rubrics and progress as the page receives them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from functools import lru_cache
from typing import get_args

from perclib.gradebook.facts import Decision, HandMark
from perclib.gradebook.rubrics import Rubric
from perclib.marking.api.request import Json
from perclib.marking.groups import Group, MarkedAnswer, State
from perclib.report.prose import student_html

_item_html = lru_cache(maxsize=1024)(student_html)


def mark_json(answer: MarkedAnswer) -> Json:
    mark, earlier = answer.mark, answer.mark.lapsed
    return signed_json(mark.hand) | {
        "id": answer.alias,
        "choice": vars(answer.choice),
        "score": mark.by_hand,
        "auto": None if mark.unread else mark.auto_score,
        "extra": mark.extra_credit,
        "earlier": earlier and {"items": earlier.items, "typed": earlier.typed},
    }


def member_json(answer: MarkedAnswer) -> Json:
    """Which answer and which mark a marker has seen. The page sends it back on saving."""
    run, hand = answer.work.run, answer.mark.hand
    return {"id": answer.alias, "version": hand.id if hand else 0, "work": run and run.work}


def signed_json(fact: HandMark | Decision | None) -> Json:
    at = fact and fact.at and f"{fact.at.isoformat(timespec='seconds')}Z"
    return {"by": fact.by if fact else "", "at": at}


def rubric_json(rubric: Rubric) -> Json:
    items = [
        asdict(item)
        | {"rivals": rubric.rivals(item)}
        | {"html": [_item_html(item.criterion), _item_html(item.sentence)]}
        for item in rubric.items
    ]
    return {"max": rubric.max_score, "fromFull": rubric.from_full, "items": items}


def progress_json(groups: Iterable[Group]) -> Json:
    """How many submissions' answers are in each state."""
    counts = Counter(dict.fromkeys(get_args(State), 0))
    for group in groups:
        counts[group[0].state] += len(group)
    return {**counts, "total": counts.total()}
