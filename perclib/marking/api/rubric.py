"""Adding, changing and removing a rubric's items while marking."""

from perclib.errors import CourseError
from perclib.gradebook.rubrics import Rubric
from perclib.marking.api.request import Json, Request
from perclib.marking.assignment import Marking
from perclib.marking.saving import change_rubric

MOST_ITEMS = 50
LONGEST_ITEM = 1_000  # characters


def change_item(marking: Marking, request: Request) -> Json:
    """Replaces the item `old` by `new`. With no `old` it adds, and with no `new` it removes."""
    asked, old, new = marking.question(request.question), request.old, request.new

    def change(rubric: Rubric) -> Rubric:
        if new and abs(new.points) > rubric.max_score:
            raise CourseError(
                f"No item can be worth more than the question's {rubric.max_score:g}."
            )
        if new and not (new.criterion.strip() or new.sentence.strip()):
            raise CourseError("An item needs words, for the marker or for the student.")
        if new and max(len(new.criterion), len(new.sentence)) > LONGEST_ITEM:
            raise CourseError(f"An item's text can have {LONGEST_ITEM:,} characters at most.")
        if new and not old:
            if len(rubric.items) >= MOST_ITEMS:
                raise CourseError(f"A rubric can have {MOST_ITEMS} items at most.")
            return rubric.adding(new)
        if old is None or old not in rubric.items:
            raise CourseError("Somebody else has just changed this item. Close this, and look.")
        return rubric.replacing(old, new)

    change_rubric(marking.gradebook, asked.cell, change, request.marker)
    return {}
