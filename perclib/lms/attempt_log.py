"""Turns what a download holds, and what the LMS's list says, into facts about attempts.

The two are fetched at different moments, and either may be older than what is known already.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo

from perclib.gradebook.attempts import in_order, with_files
from perclib.gradebook.book import Gradebook
from perclib.gradebook.due_dates import in_utc, names_no_zone
from perclib.gradebook.facts import FOLDER, Attempt, Enrolment
from perclib.lms.roster import HandIn, Listed
from perclib.lms.uploads import NO_LMS


class AttemptLog:
    """One student's or group's attempts. It stores nothing: the caller adds its `new_facts`."""

    def __init__(self, gradebook: Gradebook, student: str) -> None:
        self._zone = gradebook.rules.deadline.zone
        self.student, self._stored = student, gradebook.facts.of(Attempt, student)
        self.new_facts: list[Attempt] = []
        self.before = in_order(self._stored)

    @property
    def attempts(self) -> list[Attempt]:
        return in_order([*self._stored, *self.new_facts])

    def take(self, found: Sequence[Attempt], said: HandIn | None) -> None:
        """Adds the attempts `found` in a download (latest last), and what the LMS's list `said`."""
        if said and not (found and found[-1].source == said.source):
            self._take_state(None, said)
            said = None
        for attempt in found[:-1] if said else found:
            if attempt.order is None:
                handed_in = HandIn(attempt.source, "handed-in", attempt.time, attempt.late)
                self._take_state(attempt, handed_in)
            else:
                self._take_numbered(attempt)
        if said and self._came_since(said.time, found[-1]):  # the list has newer work than this
            self._take_state(found[-1], replace(said, time=None, late=False))
            self._take_state(None, said)
        elif said:
            self._take_state(found[-1], said)

    def is_ahead_of(self, said: HandIn) -> bool:
        """Whether a list was saved before work that is known here, and does not show it."""
        later = (a for a in self.attempts if said.time and said.time < (a.time or ""))
        return any(a.source == said.source and not _was_saved_since(said, a) for a in later)

    def correct(self, attempt: Attempt, **fields: object) -> None:
        if (corrected := replace(attempt, **fields)) != attempt:  # type: ignore[arg-type]
            self.new_facts.append(corrected)

    def _add(self, attempt: Attempt) -> None:
        number = max((each.number for each in self.attempts), default=0) + 1
        self.new_facts.append(replace(attempt, number=number))

    def _take_numbered(self, new: Attempt) -> None:
        """For a source that gives each attempt an order, by which it is known again."""
        for old in self.attempts:
            if (old.source, old.order, old.digest) == (new.source, new.order, new.digest):
                return self.correct(old, late=new.late)
        self._add(new)

    def _take_state(self, new: Attempt | None, said: HandIn) -> None:
        """Takes in how things stand now in the LMS, with the `new` files if it gave any."""
        own = [each for each in self.attempts if each.source == said.source]
        latest_time = max((each.time or "" for each in own), default="")
        if said.time and said.time < latest_time:  # an old list
            return
        if said.source == NO_LMS:
            own = [each for each in with_files(self.attempts) if each.source != FOLDER]
        new = None if new and _is_seen_again(new, own) else new
        told = replace(
            new or Attempt(student=self.student, number=0, source=said.source, digest=""),
            time=said.time if (said.time or "") > latest_time else None,
            late=said.late,
            state=said.state if said.state == "draft" else "handed-in",
        )
        told.order = max(each.order or 0 for each in (*own, told)) or None
        last = own[-1] if own else None
        if new and not (last and last.digest == new.digest):
            self._take_files(told, last)
        elif said.state == "withdrawn":
            if last and last.state != "withdrawn" and not new and _was_saved_since(said, last):
                self._add(replace(told, state="withdrawn", order=None))
        elif said.state and last:
            self._take_time_and_state(told, last, said)
        elif said.state and (not self.attempts or self._came_since(said.time, self.attempts[-1])):
            self._add(told)

    def _take_files(self, new: Attempt, last: Attempt | None) -> None:
        if last and last.state != "withdrawn" and not last.digest and not new.time:
            # They are the work that the LMS had told of.
            new = replace(new, time=last.time, late=last.late, state=last.state)
            if last == self.attempts[-1]:
                return self.new_facts.append(replace(new, number=last.number))
        self._add(new)

    def _take_time_and_state(self, told: Attempt, last: Attempt, said: HandIn) -> None:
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


def _was_saved_since(said: HandIn, attempt: Attempt) -> bool:
    return said.saved is None or (attempt.at is not None and said.saved > attempt.at)


def take_in(
    logs: Mapping[str, AttemptLog],
    listed: Sequence[tuple[Listed, Enrolment]],
    entries: Iterable[Enrolment],
    found: Mapping[str, Sequence[Attempt]],
    zone: tzinfo | None,
) -> None:
    """Gives each author's log what was `found` in a download, and what the LMS's list says."""
    groups = {entry.group: entry.student for entry in entries if entry.is_group}
    rows = [(row.hand_in, row, entry) for row, entry in listed if row.hand_in]
    said = {}
    for hand_in, row, entry in sorted(rows, key=lambda each: each[0].time or ""):
        said[entry.student] = hand_in
        if group := row.lms_group and groups.get(entry.group):
            # The LMS has only the group's work, though a download may have named a member.
            said |= {group: hand_in, entry.student: HandIn(hand_in.source, "withdrawn")}
    if not any(logs[student].is_ahead_of(hand_in) for student, hand_in in said.items()):
        _take_due_dates([(hand_in, entry) for hand_in, _, entry in rows], zone)
    for student, log in logs.items():
        log.take(found.get(student, []), said.get(student))


def _take_due_dates(said: Sequence[tuple[HandIn, Enrolment]], zone: tzinfo | None) -> None:
    """Gives each student the LMS's due date, which it may tell only by how late some work is."""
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
