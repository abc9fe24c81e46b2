"""Adding, changing and removing a rubric's items while marking."""

from perclib.errors import CourseError
from perclib.gradebook.facts import RubricVersion
from perclib.gradebook.marks import by_work
from perclib.marking.api.request import Json, Request
from perclib.marking.assignment import Marking
from perclib.marking.live_results import marked_by_rubric

MOST_ITEMS = 50
LONGEST_ITEM = 1_000  # characters


def change_item(marking: Marking, request: Request) -> Json:
    """Replaces the item `old` by `new`. With no `old` it adds, and with no `new` it removes."""
    gradebook, cell = marking.gradebook, marking.question(request.question)
    old, new = request.old, request.new
    if new and abs(new.points) > cell.max_score:
        raise CourseError(f"No item can be worth more than the question's {cell.max_score:g}.")
    if new and not (new.criterion.strip() or new.sentence.strip()):
        raise CourseError("An item needs words, for the marker or for the student.")
    if new and max(len(new.criterion), len(new.sentence)) > LONGEST_ITEM:
        raise CourseError(f"An item's text can have {LONGEST_ITEM:,} characters at most.")
    with gradebook.changing(students := marked_by_rubric(gradebook, cell)):
        rubric = marking.rubric(cell)
        if new and not old:
            if len(rubric.items) >= MOST_ITEMS:
                raise CourseError(f"A rubric can have {MOST_ITEMS} items at most.")
            rubric = rubric.adding(new)
        elif old and old in rubric.items:
            works = () if new else by_work(gradebook.results(students)).values()
            if used := sum(old in work.cell(cell.path).applied for work in works if work.cells):
                raise CourseError(f"This item cannot go while marks use it (now: {used}).")
            rubric = rubric.replacing(old, new)
        else:
            raise CourseError("Somebody else has just changed this item. Close this, and look.")
        gradebook.add(RubricVersion(cell=cell.path, rubric=rubric, by=request.marker))
    return {}
