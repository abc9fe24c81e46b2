"""From our students and marks to the LMS's own list of the class, and its own maximum."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from perclib.errors import CourseError
from perclib.gradebook.marks import StudentMarks
from perclib.lms.collect.groups import groups_among
from perclib.lms.roster import Listed
from perclib.students.identity import Person, pair


def matched(students: Sequence[StudentMarks], listed: Sequence[Listed]) -> dict[str, Listed]:
    """By id alone. A name is a guess: `collect --roster` makes such matches, and shows them."""
    people = [Person(s.name, {"id": s.student, **s.ids}) for s in students]
    # Collected without its worksheet, a Moodle group's work still passes for a participant's.
    groups = groups_among([Person(s.name, s.ids) for s in students], listed)
    return {
        students[i].student: listed[match.index]
        for i, match in pair(people, listed).items()
        if not match.by_name and (students[i].group or i not in groups)
    }


def scaled(student: StudentMarks, maximum: Decimal) -> Decimal:
    if not student.max_score:
        raise CourseError("This assignment is worth no points, so its marks cannot be scaled.")
    mark = Decimal(str(student.score)) * maximum / Decimal(str(student.max_score))
    return mark.quantize(Decimal("0.01"), ROUND_HALF_UP)
