"""Ties the rows of a roster and the senders of a download to students, old or new."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace

from perclib.errors import CourseError
from perclib.gradebook.book import Gradebook
from perclib.gradebook.classlist import with_lasting_ids
from perclib.gradebook.facts import Attempt, Enrolment, Fact
from perclib.lms.roster import LASTING, Listed
from perclib.lms.uploads import BY_FILE_NAME, Upload
from perclib.students.identity import NEVER_TWO, Person, label, pair, spellings, words
from perclib.terminal import some_of, warn

MAX_ID_LENGTH = 50
FORMERLY = " (formerly)"  # ends a sender whose id a roster has since given to another
# nbgrader skips a folder called feedback, and Windows allows none of the others.
UNUSABLE = re.compile(r"feedback|__pycache__|.*\.pyc|con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


class Enroller:
    """Enrols students in a copy of the class list. One whom the course knows keeps their id."""

    def __init__(self, gradebook: Gradebook) -> None:
        self._facts = facts = gradebook.facts
        self.class_list = replace(facts.class_list)
        self.entries = deepcopy(list(facts.enrolled.values()))
        elsewhere = {entry.student: entry for entry in gradebook.others()}
        left = {s: e for s, e in deepcopy(facts.latest(Enrolment)).items() if e.state == "left"}
        # The students of the course who are not on the list of this assignment.
        self.others = [replace(entry, state="listed") for entry in (left | elsewhere).values()]
        everyone = [entry for each in gradebook.enrolments().values() for entry in each.values()]
        self._taken = {entry.student.casefold() for entry in (*everyone, *self.others)}
        self._group_ids = {entry.group: entry.student for entry in everyone if entry.is_group}
        self._with_attempts = facts.latest(Attempt).keys()
        self._gone: list[Enrolment] = []
        self.by_name: dict[str, bool] = {}  # for files named after a student: if by name alone

    def new_facts(self) -> list[Fact]:
        stored = self._facts.latest(Enrolment)
        latest = {entry.student: entry for entry in (*self._gone, *self.entries)}
        changed: list[Fact] = [e for student, e in latest.items() if e != stored.get(student)]
        return changed if self.class_list == self._facts.class_list else [self.class_list, *changed]

    def forget_downloads(self, but: Collection[str]) -> None:
        """Forgets the labels and numbers of downloads that were another assignment's."""
        for entry in self.entries:
            if not any(sender in but for sender in entry.senders):
                entry.senders = []
                entry.ids = with_lasting_ids(entry).ids
            elif entry.enrolled and "download" in entry.ids:
                entry.senders = []  # the roster may now give that number to another

    def leave(self, gone: Sequence[Enrolment]) -> None:
        self._gone += [replace(entry, state="left") for entry in gone]
        students = {entry.student for entry in gone}
        self.entries[:] = [entry for entry in self.entries if entry.student not in students]

    def enrol(
        self, senders: Sequence[Upload], rows: Sequence[Listed]
    ) -> tuple[list[tuple[Listed, Enrolment]], dict[str, Enrolment]]:
        """The student of each row, and the student or group of each sender."""
        people = {upload.sender: upload.person for upload in senders if not upload.group}
        _drop_foreign_numbers(rows, [*self.entries, *people.values()], senders)
        listed = list(zip(rows, self._of_rows(rows), strict=True)) if rows else []
        groups = {u.sender: self._of_group(u.sender, u.group) for u in senders if u.group}
        self._take_groups(listed)
        return listed, self._of_senders(people) | groups

    def _of_rows(self, rows: Sequence[Listed]) -> list[Enrolment]:
        """The student of each row. One who is no longer listed, and has no work, leaves."""
        pools = (
            [entry for entry in self.entries if entry.senders and not entry.is_group],
            [entry for entry in self.entries if not (entry.senders or entry.is_group)],
            list(self.others),
        )
        for pool in pools:
            _release_download_numbers(rows, pool)
            _release_ids(rows, pool)
        matches = [pair(rows, pool) for pool in pools]
        students = []
        for i, row in enumerate(rows):
            with_work, without, other = (
                pool[found[i].index] if i in found else None
                for pool, found in zip(pools, matches, strict=True)
            )
            entry = with_work or without or self._admit(other, row)
            if with_work:
                proven = any(kind in row.ids for kind in NEVER_TWO if kind in entry.ids)
                guessed = matches[0][i].by_name and not entry.enrolled
                entry.by_name = guessed or (entry.by_name and not proven)
                self.by_name |= {entry.student: True} if guessed and row.ids else {}
                if not proven and _are_strangers(entry, row):
                    _put_in_doubt(entry, was=entry.name, now=row.name)
            if with_work and without:
                # An earlier roster could not tell that this work was theirs.
                entry.learn(without)
                self.entries.remove(without)
                self._gone.append(replace(without, state="merged"))
            entry.learn(row)
            students.append(entry)
        staying = {entry.student for entry in students} | self._with_attempts
        if gone := [e for e in self.entries if not e.senders and e.student not in staying]:
            names = some_of([label(entry.student, entry.name) for entry in gone])
            warn(f"No longer on the roster, or now under another id ({len(gone)}): {names}")
        self.leave(gone)
        self.class_list.has_roster = True
        return students

    def _of_senders(self, people: Mapping[str, Person]) -> dict[str, Enrolment]:
        """The student of each sender. One who matches nobody is added, as not on the roster."""
        known = {sender: entry for entry in self.entries for sender in entry.senders}
        here, others = [e for e in self.entries if not e.is_group], list(self.others)
        has_roster, listed = self.class_list.has_roster, list(people.values())
        pool = here if has_roster else here + others
        matches, elsewhere = pair(listed, pool), pair(listed, others)
        students = {}
        for i, (sender, person) in enumerate(people.items()):
            match = matches.get(i)
            if sender in known:
                entry = known[sender]
            elif match:
                entry = pool[match.index]
                entry = entry if match.index < len(here) else self._admit(entry, person)
                entry.by_name |= match.by_name
            else:
                other = elsewhere.get(i) if has_roster else None
                entry = self._admit(
                    others[other.index] if other and not other.by_name else None, person
                )
                entry.enrolled = False
            entry.senders = list(dict.fromkeys([*entry.senders, sender]))
            if match and sender.startswith(BY_FILE_NAME) and entry.ids:
                self.by_name[entry.student] = match.by_name or self.by_name.get(
                    entry.student, False
                )
                person = Person() if match.by_name else person  # a name is no id of theirs
            entry.learn(person)
            students[sender] = entry
        return students

    def _of_group(self, sender: str, name: str) -> Enrolment:
        """Finds or enrols a group. Two ids in one LMS are two groups, whatever their names."""
        groups = [entry for entry in self.entries if entry.is_group]
        source = sender.split()[0]
        found = [entry for entry in groups if sender in entry.senders] or [
            entry
            for entry in groups
            if entry.group == name
            and (source == BY_FILE_NAME or not any(s.startswith(source) for s in entry.senders))
        ]
        if not found:
            student = self._group_ids.pop(name, "")
            if not student or any(entry.student == student for entry in self.entries):
                student = self._new_id(Person(ids={"id": name}))
            found = [Enrolment(student=student, is_group=True)]
            self.entries += found
        entry = found[0]
        entry.name = entry.group = name
        entry.senders = list(dict.fromkeys([*entry.senders, sender]))
        return entry

    def _take_groups(self, listed: Sequence[tuple[Listed, Enrolment]]) -> None:
        """Sets each student's group. No roster overrules the LMS's own groups."""
        grouped = [(row, entry) for row, entry in listed if row.group is not None]
        from_lms = any(row.lms_group for row, _ in grouped)
        if listed and not grouped and self._facts.groups and not self.class_list.lms_groups:
            warn("The groups stay as they were. To take them from this roster, give --groups.")
        if not grouped or (self.class_list.lms_groups and not from_lms):
            return
        self.class_list.lms_groups = from_lms
        was = {entry.student: replace(entry) for _, entry in grouped}
        before = _members(self._facts.enrolled.values())
        for row, entry in grouped:
            entry.group = row.group or ""
        after = _members(self.entries)
        for _, entry in grouped:
            earlier = was[entry.student]
            old, new = before[earlier.group], after[entry.group]
            has_moved = earlier.group not in ("", entry.group) and old != new
            is_back = entry.formerly == entry.membership
            if is_back or (has_moved and (old | new) & self._with_attempts):
                _put_in_doubt(entry, was=earlier.membership, now=entry.membership)

    def _admit(self, other: Enrolment | None, person: Person) -> Enrolment:
        """Adds one of the `others` to the list, or else a new student for `person`."""
        if other:
            self.others = [entry for entry in self.others if entry is not other]
        entry = other or Enrolment(student=self._new_id(person))
        self.entries.append(entry)
        return entry

    def _new_id(self, person: Person) -> str:
        """An unused id that is safe as a folder's name, and in nbgrader's globs and patterns."""
        kind = next((kind for kind in LASTING if kind in person.ids), None)
        if kind is None:
            number = person.ids.get("participant") or person.ids.get("anonymous", "")
            name = person.name.lower()[: MAX_ID_LENGTH - 10] or "anon"
            wish = f"{name}-{number}"
        else:
            wish = person.ids[kind].partition("@")[0] if kind == "email" else person.ids[kind]
        safe = "".join(
            c if unicodedata.category(c)[0] in "LMN" or c in "._@" else " " for c in wish
        )
        base = "-".join(safe.split())[:MAX_ID_LENGTH].strip(".@-") or "student"
        for student in itertools.chain([base], (f"{base}-{n}" for n in itertools.count(2))):
            if student.casefold() not in self._taken and not UNUSABLE.fullmatch(student):
                break
        self._taken.add(student.casefold())
        return student


def _members(entries: Collection[Enrolment]) -> dict[str, set[str]]:
    members = defaultdict(set)
    for entry in entries:
        if entry.group:
            members[entry.group].add(entry.student)
    return members


def _put_in_doubt(entry: Enrolment, was: str, now: str) -> None:
    """Sends the work for review, unless the roster has gone back to what it said at first."""
    entry.formerly = "" if entry.formerly == now else entry.formerly or was


def _are_strangers(entry: Person, row: Person) -> bool:
    """Whether two rosters agree on one id, and on nothing else."""
    ours, theirs = ({*words(each.name)} for each in (entry, row))
    shared = {*entry.ids.values()} & {*row.ids.values()}
    return entry.enrolled and bool(ours and theirs) and not ours & theirs and len(shared) < 2


def _release_ids(rows: Sequence[Listed], entries: Sequence[Enrolment]) -> None:
    """Takes from a student any id that a new roster gives to another. Their work stays."""
    by_name = defaultdict(list)
    for row in rows:
        by_name[min(spellings(row), default="")].append(row)
    by_id = {(kind, text): row for row in rows for kind, text in row.ids.items()}
    for entry in (entry for entry in entries if entry.enrolled and entry.name):
        holders = {
            kind: by_id[kind, text] for kind, text in entry.ids.items() if (kind, text) in by_id
        }
        namesakes = by_name.get(min(spellings(entry), default=""), [])
        own = [
            row for kind, row in holders.items() if kind != "id" and row in namesakes
        ] or namesakes
        if not own or holders.keys() & NEVER_TWO:
            continue
        for kind, row in holders.items():
            if not any(row is each for each in own):
                sender = f"{BY_FILE_NAME} {entry.ids.pop(kind)}"
                if sender in entry.senders:
                    entry.senders[entry.senders.index(sender)] += FORMERLY
                    entry.formerly = f"the holder of the id {row.ids[kind]}, which named the file"
        for text in () if namesakes[1:] else own[0].ids.values():  # an id that has come back
            if (sender := f"{BY_FILE_NAME} {text}") + FORMERLY in entry.senders:
                entry.senders[entry.senders.index(sender + FORMERLY)], entry.formerly = sender, ""


def _release_download_numbers(rows: Sequence[Listed], entries: Sequence[Enrolment]) -> None:
    """Lets a roster correct such a number, which is typed by hand, unless work came under it."""
    numbered = [entry for entry in entries if entry.enrolled and "download" in entry.ids]
    people = [replace(e, ids={k: v for k, v in e.ids.items() if k != "download"}) for e in numbered]
    given = {row.ids.get("download") for row in rows}
    for i, match in pair(people, rows).items():
        entry, new = numbered[i], rows[match.index].ids.get("download")
        if (old := entry.ids["download"]) == new or not (new or old in given):
            continue
        if any(sender.endswith(f" {old}") for sender in entry.senders):
            raise CourseError(
                f"{label(entry.student, entry.name)} has the work that came under the number "
                f"{old}, which this roster no longer gives them. To move it, delete this "
                "assignment's folders in collected/ and, for each student whose number changes, "
                "in submitted/. Then collect the download again with this roster."
            )
        del entry.ids["download"]


def _drop_foreign_numbers(
    rows: Sequence[Listed], people: Sequence[Person], senders: Sequence[Upload]
) -> None:
    """Drops the numbers and times of a roster that is another assignment's worksheet."""
    listed, known = (
        {p.ids["participant"] for p in each if "participant" in p.ids} for each in (rows, people)
    )
    a_group_fits = {upload.group for upload in senders if upload.group} & {r.group for r in rows}
    if listed and known and not listed & known and not a_group_fits:
        warn("The roster is the worksheet of another assignment, so its numbers are not used.")
        for row in rows:
            del row.ids["participant"]
            row.hand_in, row.group = None, None if row.lms_group else row.group
