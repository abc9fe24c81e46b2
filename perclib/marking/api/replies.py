"""Marks, rubrics and progress as the page receives them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime
from functools import lru_cache

from perclib.gradebook.hand_marks import Choice, HandMark
from perclib.gradebook.rubrics import Rubric
from perclib.marking.api.request import Json
from perclib.marking.groups import Group
from perclib.report.prose import student_html

_item_html = lru_cache(maxsize=1024)(student_html)


def mark_json(mark: HandMark, choice: Choice | None = None) -> Json:
    return {
        "id": mark.submission,
        "choice": (choice or mark.choice)._asdict(),
        "score": mark.score,
        "auto": mark.auto_score,
        "by": mark.edit.marker,
        "at": time_json(mark.at),
    }


def member_json(mark: HandMark, work: str) -> Json:
    """The page sends this back with a mark, to say what its marker had seen."""
    return {"id": mark.submission, "version": mark.version, "work": work}


def rubric_json(rubric: Rubric) -> Json:
    items = [
        asdict(item)
        | {"rivals": rubric.rivals(item)}
        | {"html": [_item_html(item.criterion), _item_html(item.sentence)]}
        for item in rubric.items
    ]
    return {"max": rubric.max_score, "fromFull": rubric.from_full, "items": items}


def progress_json(groups: Iterable[Group]) -> Json:
    """How many students' answers are in each state."""
    counts = Counter(dict.fromkeys(("waiting", "asked", "marked", "wrong", "automatic"), 0))
    for group in groups:
        counts[group.state] += len(group.marks)
    return {**counts, "total": counts.total()}


def time_json(at: datetime | None) -> str | None:
    return f"{at.isoformat(timespec='seconds')}Z" if at else None
