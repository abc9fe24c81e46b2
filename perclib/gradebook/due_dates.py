"""Reads the course's due dates, its extensions and the time zone that they are in."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from nbgrader.utils import parse_utc
from traitlets import Dict, Unicode

from perclib.course.folder import CONFIG_FILE, Course
from perclib.course.settings import Settings
from perclib.errors import CourseError
from perclib.gradebook.special_cases import WHOLE_TERM, read_extensions

MOMENT = re.compile(r"(\d{4}-\d\d-\d\d[ T]\d\d?:\d\d(?::\d\d)?)\s*(\S*)")
EXAMPLE = '"2027-03-05 17:00 Europe/Berlin"'


class Deadlines(Settings):
    timezone = Unicode("", help="The zone of each time that names none.").tag(config=True)
    due = Dict(help="Each assignment's due date.").tag(config=True)
    extensions = Dict(
        value_trait=Dict(), help="For each assignment, or '*', single students' later due dates."
    ).tag(config=True)


class Deadline:
    """One assignment's due date and extensions. A time with no zone is in UTC, as in nbgrader."""

    def __init__(self, course: Course, assignment: str) -> None:
        settings, assignments = Deadlines.of(course.config), course.assignments()
        try:
            named = settings.due.keys() | (settings.extensions.keys() - {WHOLE_TERM})
            if unknown := named - {*assignments}:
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
        except ValueError as error:
            raise CourseError(f"c.Deadlines in {CONFIG_FILE}: {error}") from error
        granted += read_extensions(course, lambda text: _moment(text, zone or UTC))
        self.zone, self.due = zone, due and in_utc(due)
        # Each is for whoever goes by that id or name.
        self.extensions = [(who, until) for name, who, until in granted if name == assignment]
        self.term_extensions = [(who, until) for name, who, until in granted if name == WHOLE_TERM]

    def extended(self, due: datetime, length: timedelta) -> datetime:
        """A due date, so much later. Two days from 17:00 is 17:00, also if the clocks go back."""
        by_the_clock = due.replace(tzinfo=UTC).astimezone(self.zone or UTC) + length
        return max(due + length, in_utc(by_the_clock))

    def read(self, text: str) -> datetime | None:
        """Read a time from an LMS or a timestamp.txt, into UTC. None if it is no time."""
        try:
            if names_no_zone(text):
                return in_utc(datetime.fromisoformat(text).replace(tzinfo=self.zone or UTC))
            return in_utc(text)
        except (ValueError, OverflowError):
            return None


def names_no_zone(text: str) -> bool:
    return bool(re.fullmatch(r"[\d-]+[ T][\d:.]+", text))


@cache  # dateutil is slow, and a class shares its due dates
def in_utc(moment: datetime | str) -> datetime:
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
