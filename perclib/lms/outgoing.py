"""Which marks go to an LMS, to which of its rows, and who is held back and why."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal

from perclib.errors import CourseError
from perclib.gradebook.book import Gradebook
from perclib.gradebook.cautions import why_held_back, why_no_mark
from perclib.gradebook.facts import Delivery, Facts
from perclib.gradebook.marks import Mark, StudentMarks
from perclib.gradebook.reasons import EXCUSED
from perclib.gradebook.results import results
from perclib.lms.attempt_log import AttemptLog, take_in
from perclib.lms.groups import groups_among
from perclib.lms.roster import Listed
from perclib.students.identity import Kind, Person, label, pair

HELD = "Held back. "
IN_ALL = "In all:"
GOES_EXCUSED = "Excused, but has a mark, which goes out. Excuse them in the LMS too"
OTHER_TERMS = "The LMS now has another time, due date or group for them. Collect again"


@dataclass(frozen=True)
class Outgoing:
    """One student's mark for one column of an LMS: an assignment's, or the term's."""

    student: str
    name: str
    ids: dict[Kind, str]
    score: float
    out_of: float
    remarks: Sequence[str] = ()  # the lines of their comment

    @classmethod
    def of(cls, marks: StudentMarks) -> "Outgoing":
        lines = comments_on_answers(marks)
        if marks.late_penalty:
            lines.append(f"Late penalty: {marks.late_penalty:g}")
        if marks.adjustment:
            lines.append(f"Adjustment for you alone: {marks.adjustment:+g}")
        return cls(marks.student, marks.name, marks.ids, marks.score or 0, marks.max_score, lines)

    def scaled(self, maximum: Decimal) -> Decimal:
        if not self.out_of:
            raise CourseError("This assignment is worth no points, so its marks cannot be scaled.")
        mark = Decimal(str(self.score)) * maximum / Decimal(str(self.out_of))
        return mark.quantize(Decimal("0.01"), ROUND_HALF_UP)

    def closing_line(self, mark: Decimal, maximum: Decimal) -> str:
        """A comment's last line, with the total. `mark` and `maximum` are the LMS's."""
        own = f"{IN_ALL} {self.score:g} of {self.out_of:g}."
        rescaled = f" That makes {float(mark):g} of {float(maximum):g}."
        return own if float(maximum) == self.out_of else own + rescaled


Students = Sequence[StudentMarks | Outgoing]


def matched(students: Students, listed: Sequence[Listed]) -> dict[str, Listed]:
    """Each student's row in an LMS's list, by id alone: only `collect` guesses from a name."""
    people = [Person(student.name, student.ids) for student in students]
    # Collected without the LMS's list, a group's work still passes for a participant's.
    groups = groups_among(people, listed)
    return {
        students[i].student: listed[match.index]
        for i, match in pair(people, listed).items()
        if not match.by_name and not (i in groups and students[i].ids.keys() <= {"participant"})
    }


def select(
    gradebook: Gradebook, lms: str, rows: Mapping[str, Listed], so_far: bool
) -> tuple[list[StudentMarks], dict[str, list[str]]]:
    """The marks to send, and under headings whom the instructor should hear of.

    A mark goes if it may, unless the LMS's `rows` tell of something that would change it.
    """
    going, named, facts = [], defaultdict(list), gradebook.facts
    as_the_lms_has_it = {each.student: each for each in _if_collected(gradebook, rows)}
    for marks in gradebook.results():
        told, row = as_the_lms_has_it.get(marks.student, marks), rows.get(marks.student)
        has_moved = (
            row and row.lms_group and facts.class_list.lms_groups and row.group != marks.group
        )
        if told.status == "missing":
            causes = [why_no_mark(told), *why_held_back(told)]
        elif blocked := [each for each in (told, marks) if not each.may_go_out(so_far)]:
            causes = [HELD + cause for cause in why_held_back(blocked[0]) or [OTHER_TERMS]]
        elif told.score != marks.score or has_moved:
            causes = [HELD + OTHER_TERMS]
        else:
            going.append(marks)
            causes = [f"Goes out unfinished. {cause}" for cause in why_held_back(marks)]
            causes += [GOES_EXCUSED] * (EXCUSED in marks.reasons)
        if marks not in going[-1:] and any(
            each.lms == lms and each.arrived for each in facts.of(Delivery, marks.student)
        ):
            causes.append("The LMS may still show an earlier mark, which no longer holds")
        for cause in causes:
            named[cause].append(label(marks.student, marks.name))
    return going, named


def _if_collected(gradebook: Gradebook, rows: Mapping[str, Listed]) -> list[StudentMarks]:
    """The results as they would be if the rows were collected. Nothing is stored."""
    enrolled = gradebook.facts.enrolled
    listed = [(r, replace(enrolled[s])) for s, r in rows.items() if r.hand_in and s in enrolled]
    if not listed:
        return []
    logs = {each: AttemptLog(gradebook, each) for each in enrolled}
    take_in(logs, listed, enrolled.values(), {}, gradebook.rules.deadline.zone)
    news = [*(entry for _, entry in listed), *(f for log in logs.values() for f in log.new_facts)]
    return results(Facts([*gradebook.facts.all, *news]), gradebook.rules)


def record_deliveries(gradebook: Gradebook, deliveries: Iterable[Delivery]) -> None:
    last = gradebook.facts.latest(Delivery)
    gradebook.add(*(each for each in deliveries if each != last.get(each.student)))


def markers_words(mark: Mark) -> str:
    """The sentences of the rubric's items that were applied, then the marker's own."""
    return "\n".join(filter(None, [*(item.sentence for item in mark.applied), mark.comment]))


def comments_on_answers(student: StudentMarks) -> list[str]:
    return [f"{m.title or m.name}: {said}" for m in student.marks if (said := markers_words(m))]


def in_lines(named: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """A line for each heading. It names everyone, however many, since nothing else does."""
    return (f"{heading} ({len(names)}): {', '.join(names)}" for heading, names in named.items())
