"""Turns what a download holds, and what the LMS's list says, into facts about attempts.

The two are fetched at different moments, and either may be older than what is known already.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo

from perclib.gradebook.attempts import in_order, with_files
from perclib.gradebook.due_dates import in_utc, names_no_zone
from perclib.gradebook.facts import FOLDER, Attempt, Enrolment, Facts
from perclib.lms.roster import HandIn, Listed
from perclib.lms.uploads import NO_LMS


class AttemptLog:
    """One student's or group's attempts. It stores nothing: the caller adds its `new_facts`."""

    def __init__(self, facts: Facts, student: str, zone: tzinfo | None) -> None:
        self._zone = zone
        self.student, self._stored = student, facts.of(Attempt, student)
        self.new_facts: list[Attempt] = []
        self.before = in_order(self._stored)

    @property
    def attempts(self) -> list[Attempt]:
        return in_order([*self._stored, *self.new_facts])

    def take(self, source: str, found: Sequence[Attempt], said: HandIn | None = None) -> None:
        """Add the attempts `found` in a download (latest last), and what the LMS `said`."""
        for attempt in found[:-1] if said else found:
            if attempt.order is None:
                self._follow(source, attempt, HandIn("handed-in", attempt.time, late=attempt.late))
            else:
                self._file_by_order(attempt)
        if said and found and self._came_since(said.time, found[-1]):
            self._follow(source, found[-1], replace(said, time=None, late=False))
            self._follow(source, None, said)
        elif said:
            self._follow(source, found[-1] if found else None, said)

    def correct(self, attempt: Attempt, **fields: object) -> None:
        if (corrected := replace(attempt, **fields)) != attempt:  # type: ignore[arg-type]
            self.new_facts.append(corrected)

    def _add(self, attempt: Attempt) -> None:
        number = max((each.number for each in self.attempts), default=0) + 1
        self.new_facts.append(replace(attempt, number=number))

    def _file_by_order(self, new: Attempt) -> None:
        for old in self.attempts:
            if (old.source, old.order, old.digest) == (new.source, new.order, new.digest):
                return self.correct(old, late=new.late)
        self._add(new)

    def _follow(self, source: str, new: Attempt | None, said: HandIn) -> None:
        """For a source that shows only how things stand now: with these files, or with none."""
        own = [each for each in self.attempts if each.source == source]
        known = max((each.time or "" for each in own), default="")
        if said.time and said.time < known:
            return
        if source == NO_LMS:
            own = [each for each in with_files(self.attempts) if each.source != FOLDER]
        new = None if new and _is_seen_again(new, own) else new
        told = replace(
            new or Attempt(student=self.student, number=0, source=source, digest=""),
            time=said.time if (said.time or "") > known else None,
            late=said.late,
            state=said.state if said.state == "draft" else "handed-in",
        )
        told.order = max(each.order or 0 for each in (*own, told)) or None
        last = own[-1] if own else None
        if new and not (last and last.digest == new.digest):
            self._take_files(told, last)
        elif said.state == "withdrawn":
            if last and last.state != "withdrawn" and not new and _is_newer(said, last):
                self._add(replace(told, state="withdrawn", order=None))
        elif said.state and last:
            self._take_news(told, last, said)
        elif said.state and (not self.attempts or self._came_since(said.time, self.attempts[-1])):
            self._add(told)

    def _take_files(self, new: Attempt, last: Attempt | None) -> None:
        if last and last.state != "withdrawn" and not last.digest and not new.time:
            # They are the work that the LMS had told of.
            new = replace(new, time=last.time, late=last.late, state=last.state)
            if last == self.attempts[-1]:
                return self.new_facts.append(replace(new, number=last.number))
        self._add(new)

    def _take_news(self, told: Attempt, last: Attempt, said: HandIn) -> None:
        """With no new files, the LMS speaks of the `last` attempt, or of one that we lack."""
        lacks_its_time = last.digest and not last.time
        if told.time and lacks_its_time and (told.digest or not self._came_since(told.time, last)):
            self.correct(last, time=told.time, late=told.late, state=told.state)
        elif told.time:
            self._add(told)
        elif told.source != NO_LMS and last.state != "withdrawn" and said.time == last.time:
            is_draft = told.state == "draft" and (last.state == "draft" or not last.time)
            if said.time or said.late or is_draft:
                self.correct(last, late=said.late, state="draft" if is_draft else "handed-in")

    def _came_since(self, time: str | None, attempt: Attempt) -> bool:
        """Whether `time` is after the attempt's zip was downloaded, or else it was collected."""
        zipped = attempt.saved.partition("|")[2]
        fetched = in_utc(zipped) if zipped else attempt.at
        if not (time and fetched):
            return False
        if names_no_zone(time):  # with none set, this machine's is the likeliest
            time = str(datetime.fromisoformat(time).replace(tzinfo=self._zone).astimezone(UTC))
        return fetched < in_utc(time) <= in_utc(datetime.now(UTC))


def _is_seen_again(new: Attempt, earlier: Sequence[Attempt]) -> bool:
    """Whether it comes from a download that was collected before, and is not handed in anew."""
    is_known = any(each.digest == new.digest for each in earlier)
    return is_known and "" < new.saved <= max(each.saved for each in earlier)


def _is_newer(said: HandIn, attempt: Attempt) -> bool:
    return said.saved is None or (attempt.at is not None and said.saved > attempt.at)


class AttemptLogs(dict[str, AttemptLog]):
    """The logs of a whole class, by student. Each is made when it is first asked for."""

    def __init__(self, facts: Facts, zone: tzinfo | None) -> None:
        self._facts, self._zone = facts, zone

    def __missing__(self, student: str) -> AttemptLog:
        return self.setdefault(student, AttemptLog(self._facts, student, self._zone))

    @property
    def new_facts(self) -> list[Attempt]:
        return [fact for log in self.values() for fact in log.new_facts]

    def whose(
        self, listed: Iterable[tuple[Listed, Enrolment]], entries: Iterable[Enrolment]
    ) -> dict[str, HandIn]:
        """What the LMS's list says, by the student or group whose work it speaks of."""
        groups = {entry.group: entry.student for entry in entries if entry.is_group}
        said = [(row.hand_in, row, entry) for row, entry in listed if row.hand_in]
        found = {}
        for hand_in, row, entry in sorted(said, key=lambda each: each[0].time or ""):
            if group := row.lms_group and groups.get(entry.group):
                found[group] = hand_in
            if not group or self[entry.student].attempts:
                found[entry.student] = hand_in
        return found


def take_due_dates(listed: Sequence[tuple[Listed, Enrolment]], zone: tzinfo | None) -> None:
    """Give each student the LMS's due date, which it may tell only by how late some work is."""
    said = [(row.hand_in, entry) for row, entry in listed if row.hand_in]
    implied = {
        entry.student: _earlier(hand_in.time, hand_in.late_by, zone or UTC)
        for hand_in, entry in said
        if hand_in.time and hand_in.late_by
    }
    common = min(implied.values(), default=None)
    for hand_in, entry in said:
        in_time = None if hand_in.late or not common else max(common, hand_in.time or "")
        entry.due = hand_in.due or implied.get(entry.student) or in_time
        entry.unread_due = hand_in.unread


def _earlier(time: str, seconds: float, zone: tzinfo) -> str:
    """By way of UTC, as the clocks may have changed in between."""
    moment = datetime.fromisoformat(time).replace(tzinfo=zone).astimezone(UTC)
    return str((moment - timedelta(seconds=seconds)).astimezone(zone).replace(tzinfo=None))
