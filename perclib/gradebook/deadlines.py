"""Due dates and extensions, as nbgrader_config.py sets them, and a late policy to go with them."""

import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.utils import parse_utc
from traitlets import Dict, Float, TraitError, Unicode
from traitlets.config import Configurable

from perclib.errors import CourseError
from perclib.folder import CONFIG_FILE, TIMESTAMP_FILE, Course

DAY = timedelta(days=1).total_seconds()
MOMENT = re.compile(r"(\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::\d\d)?)\s*(\S*)")
EXAMPLE = '"2027-03-05 17:00 Europe/Berlin"'


class Deadlines(Configurable):
    timezone = Unicode("", help="The zone of each time that names none.").tag(config=True)
    due = Dict(help="Each assignment's due date.").tag(config=True)
    extensions = Dict(
        value_trait=Dict(), help="For each assignment, single students' later due dates."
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
    extensions: dict[str, datetime | timedelta]

    @classmethod
    def of(cls, course: Course, assignment: str) -> "Deadline":
        try:
            if unknown := course.config.Deadlines.keys() - Deadlines.class_trait_names(config=True):
                raise ValueError(f"there is no setting {min(unknown)!r}")
            settings = Deadlines(config=course.config)
            if unknown := {*settings.due, *settings.extensions} - {*course.assignments()}:
                raise ValueError(f"this course has no assignment {unknown.pop()!r}")
            zone = _zone(settings.timezone) if settings.timezone else None
            due = _moment(settings.due[assignment], zone) if assignment in settings.due else None
            zone = zone or (due.tzinfo if due else None)
            extensions = {
                str(student): until if isinstance(until, timedelta) else _utc(_moment(until, zone))
                for student, until in settings.extensions.get(assignment, {}).items()
            }
        except (TraitError, ValueError) as error:
            raise CourseError(f"c.Deadlines in {CONFIG_FILE}: {error}") from error
        return cls(course, assignment, zone, due and _utc(due), extensions)

    def seconds_late(
        self,
        student: str,
        stamped: datetime | None,
        due: datetime | None,
        extension: timedelta | None,
    ) -> float:
        """The last three are the gradebook's. They count where nothing else is said."""
        handed_in, due = self.handed_in(student) or stamped, self.due or due
        granted = self.extensions.get(student, extension or timedelta())
        due = granted if isinstance(granted, datetime) else due and due + granted
        return max(0.0, (handed_in - due).total_seconds()) if handed_in and due else 0.0

    def handed_in(self, student: str) -> datetime | None:
        path = self.course.path("submitted", student, self.assignment, TIMESTAMP_FILE)
        try:
            text = path.read_text(encoding="utf-8-sig").strip()
            if re.fullmatch(r"[\d-]+[ T][\d:.]+", text):
                return _utc(datetime.fromisoformat(text).replace(tzinfo=self.zone or UTC))
            return _utc(text) if text else None
        except (OSError, ValueError, OverflowError):
            # Grading reports a timestamp that cannot be read.
            return None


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
        moment, zone = datetime.fromisoformat(parts[1]), _zone(parts[2]) if parts[2] else zone
    else:
        raise ValueError(f"{value!r} is not a date and time in the form {EXAMPLE}")
    if zone is None:
        raise ValueError(f"{value!r} has no time zone. Write {EXAMPLE}, or set timezone")
    return moment.replace(tzinfo=zone)
