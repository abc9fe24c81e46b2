"""Due dates and extensions, from the course and from the LMS, and a late policy."""

import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property
from zoneinfo import ZoneInfo, available_timezones

from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.utils import parse_utc
from traitlets import Dict, Float, TraitError, Unicode
from traitlets.config import Configurable

from perclib.course.folder import CONFIG_FILE, TIMESTAMP_FILE, Course
from perclib.errors import CourseError
from perclib.gradebook.extensions import Extension, read_extensions
from perclib.gradebook.special_cases import WHOLE_TERM
from perclib.students.classlist import Names
from perclib.students.ledger import Entry, Ledger, read_ledger
from perclib.students.teams import teams

DAY = timedelta(days=1).total_seconds()
MOMENT = re.compile(r"(\d{4}-\d\d-\d\d[ T]\d\d?:\d\d(?::\d\d)?)\s*(\S*)")
EXAMPLE = '"2027-03-05 17:00 Europe/Berlin"'


class Deadlines(Configurable):
    timezone = Unicode("", help="The zone of each time that names none.").tag(config=True)
    due = Dict(help="Each assignment's due date.").tag(config=True)
    extensions = Dict(
        value_trait=Dict(), help="For each assignment, or '*', single students' later due dates."
    ).tag(config=True)


class DailyPenalty(LateSubmissionPlugin):
    """A late policy: lose a share of the marks earned for each day, or part of one."""

    share = Float(0.1, min=0, max=1, help="What each day costs.").tag(config=True)

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float:
        return score * min(1.0, self.share * math.ceil(total_seconds_late / DAY))


@dataclass(frozen=True)
class Deadline:
    """One assignment's settings. Its times are in UTC and carry no zone, as nbgrader's do."""

    course: Course
    assignment: str
    zone: tzinfo | None  # of a timestamp that names none
    due: datetime | None
    extensions: list[tuple[str, Extension]]  # each for whoever goes by that id or name
    term_extensions: list[tuple[str, Extension]]

    @classmethod
    def of(cls, course: Course, assignment: str) -> "Deadline":
        try:
            if unknown := course.config.Deadlines.keys() - Deadlines.class_trait_names(config=True):
                raise ValueError(f"there is no setting {min(unknown)!r}")
            settings, assignments = Deadlines(config=course.config), course.assignments()
            if unknown := {*settings.due, *settings.extensions} - {*assignments, WHOLE_TERM}:
                raise ValueError(f"this course has no assignment {unknown.pop()!r}")
            zone = _zone(settings.timezone) if settings.timezone else None
            due = _moment(settings.due[assignment], zone) if assignment in settings.due else None
            zone = zone or (due.tzinfo if due else None)
            granted = [
                (name, str(who), until if isinstance(until, timedelta) else _moment(until, zone))
                for name in (assignment, WHOLE_TERM)
                for who, until in settings.extensions.get(name, {}).items()
            ]
            if any(name == WHOLE_TERM and isinstance(e, datetime) for name, _, e in granted):
                raise ValueError("an extension for the whole term must be a timedelta")
        except (TraitError, ValueError) as error:
            raise CourseError(f"c.Deadlines in {CONFIG_FILE}: {error}") from error
        # With no zone anywhere, the LMS's times are read as UTC too, so the two compare.
        granted += read_extensions(course, lambda text: _moment(text, zone or UTC))
        own, term = (
            [(who, until) for name, who, until in granted if name == wanted]
            for wanted in (assignment, WHOLE_TERM)
        )
        return cls(course, assignment, zone, due and _utc(due), own, term)

    def seconds_late(
        self,
        student: str,
        stamped: datetime | None,
        due: datetime | None,
        extension: timedelta | None,
    ) -> float:
        """The last three are the gradebook's. They count where nothing else is said."""
        if not (handed_in := self.handed_in(student) or stamped):
            return 0.0
        dues = [self._due(each, self.due or due, extension) for each in self._authors(student)]
        latest = max(filter(None, dues), default=handed_in)
        return max(0.0, (handed_in - latest).total_seconds())

    def unread(self, student: str) -> list[str]:
        """What the LMS says of a due date that is not understood, where the course says nothing."""
        authors = [each for each in self._authors(student) if each in self._entries]
        said = (self._entries[each].unread_due for each in authors if not self._own.get(each))
        return list(filter(None, said))

    def _due(self, student: str, due: datetime | None, extra: timedelta | None) -> datetime | None:
        entry = self._entries.get(student)
        from_lms = self._read(entry.due) if entry and entry.due else None
        start = due or from_lms
        granted = self._own.get(student) or [extra or timedelta(), *self._term.get(student, [])]
        dates = [_utc(e) if isinstance(e, datetime) else start and start + e for e in granted]
        # A date that the instructor has set here overrules the LMS's.
        overruled = any(isinstance(extension, datetime) for extension in granted)
        return max(filter(None, [*dates, None if overruled else from_lms]), default=None)

    def _authors(self, student: str) -> list[str]:
        """A group's work is in time if it is so for any member."""
        entry = self._entries.get(student)
        if not entry or not entry.group:
            return [student]
        found = teams(self.course, self.assignment, self._ledger, only=entry.group)
        return [student, *(m for team in found if team.work == student for m in team.members)]

    @cached_property
    def _ledger(self) -> Ledger:
        return read_ledger(self.course, self.assignment)

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        return {entry.student: entry for entry in self._ledger.entries}

    @cached_property
    def names(self) -> Names:
        texts = [who for who, _ in (*self.extensions, *self.term_extensions)]
        return Names(self.course, self.assignment, texts)

    @cached_property
    def _own(self) -> dict[str, list[Extension]]:
        return self.names.by_student(self.extensions)

    @cached_property
    def _term(self) -> dict[str, list[Extension]]:
        return self.names.by_student(self.term_extensions)

    def handed_in(self, student: str) -> datetime | None:
        """Of the members' equal copies of their work, the first counts."""
        entry = self._entries.get(student)
        copies = [student] if entry and entry.is_group else self._authors(student)
        return min(filter(None, map(self._stamp, copies)), default=None)

    def _stamp(self, student: str) -> datetime | None:
        path = self.course.path("submitted", student, self.assignment, TIMESTAMP_FILE)
        try:
            return self._read(path.read_text(encoding="utf-8-sig").strip())
        except (OSError, ValueError, OverflowError):
            # Grading reports a timestamp that cannot be read.
            return None

    def _read(self, text: str) -> datetime | None:
        if re.fullmatch(r"[\d-]+[ T][\d:.]+", text):
            return _utc(datetime.fromisoformat(text).replace(tzinfo=self.zone or UTC))
        return _utc(text) if text else None


def _utc(moment: datetime | str) -> datetime:
    converted: datetime = parse_utc(moment)
    return converted


def _zone(name: str) -> tzinfo:
    if re.fullmatch(r"Z|[+-]\d\d:?\d\d", name):
        return datetime.strptime(name, "%z").tzinfo or UTC
    # An abbreviation such as EST or CET is often meant for summer time too, or for another land.
    if name not in ("UTC", "GMT") and ("/" not in name or name not in available_timezones()):
        raise ValueError(f'{name!r} is not a time zone such as "Europe/Berlin" or "+01:00"')
    return ZoneInfo(name)


def _moment(value: object, zone: tzinfo | None) -> datetime:
    if isinstance(value, datetime):
        moment, zone = value, value.tzinfo or zone
    elif parts := MOMENT.fullmatch(str(value).strip()):
        moment, zone = (
            datetime.fromisoformat(re.sub(r" (?=\d:)", " 0", parts[1])),
            _zone(parts[2]) if parts[2] else zone,
        )
    else:
        raise ValueError(f"{value!r} is not a date and time in the form {EXAMPLE}")
    if zone is None:
        raise ValueError(f"{value!r} has no time zone. Write {EXAMPLE}, or set timezone")
    return moment.replace(tzinfo=zone)
