"""Tie the rows of a roster and the senders of a download to students, old or new."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from perclib.lms.roster import LASTING
from perclib.students.identity import NEVER_TWO, Person, label, pair
from perclib.students.ledger import Entry, Ledger
from perclib.terminal import some_of, warn

MAX_ID_LENGTH = 50
# nbgrader skips a folder called feedback, and Windows allows none of the others.
UNUSABLE = re.compile(r"feedback|__pycache__|.*\.pyc|con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


class Enrolment:
    """Changes `ledger`. A student whom `others` has keeps the id that they have there."""

    def __init__(
        self, ledger: Ledger, others: list[Entry], taken: Iterable[str], groups: Mapping[str, str]
    ) -> None:
        """`groups` has the ids that groups have in other assignments, by name."""
        self._groups = dict(groups)
        self._ledger = ledger
        self._others = others
        self._taken = {student.casefold() for student in taken}

    def roster(self, rows: Sequence[Person]) -> list[Entry]:
        """Each row's student. Who is no longer listed, and has no work, leaves the class."""
        entries = self._ledger.entries
        pools = (
            [entry for entry in entries if entry.senders and not entry.is_group],
            [entry for entry in entries if not entry.senders],
            list(self._others),
        )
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
            if with_work and without:
                # An earlier roster could not tell that this work was theirs.
                entry.learn(without)
                entries.remove(without)
                self._ledger.retired.append(without.student)
            entry.learn(row)
            students.append(entry)
        listed = {entry.student for entry in students}
        if gone := [e for e in entries if not _has_work(e) and e.student not in listed]:
            names = some_of([label(entry.student, entry.name) for entry in gone])
            warn(f"No longer on the roster, or now under another id ({len(gone)}): {names}")
        entries[:] = [entry for entry in entries if _has_work(entry) or entry.student in listed]
        self._ledger.has_roster = True
        return students

    def senders(self, people: Mapping[str, Person]) -> dict[str, Entry]:
        """Each sender's student."""
        known = {sender: entry for entry in self._ledger.entries for sender in entry.senders}
        here, others = [e for e in self._ledger.entries if not e.is_group], list(self._others)
        pool = here if self._ledger.has_roster else here + others
        listed = list(people.values())
        matches, elsewhere = pair(listed, pool), pair(listed, others)
        students = {}
        for i, (sender, person) in enumerate(people.items()):
            if sender in known:
                entry = known[sender]
            elif match := matches.get(i):
                entry = pool[match.index]
                entry = entry if match.index < len(here) else self._admit(entry, person)
                entry.by_name |= match.by_name
            else:
                match = elsewhere.get(i) if self._ledger.has_roster else None
                entry = self._admit(
                    None if not match or match.by_name else others[match.index], person
                )
                entry.enrolled = False
            if sender not in known:
                entry.senders.append(sender)
            entry.learn(person)
            students[sender] = entry
        return students

    def group(self, sender: str, name: str) -> Entry:
        """Work that comes another way joins the group's own. Two ids in one LMS are two groups."""
        groups = [entry for entry in self._ledger.entries if entry.is_group]
        source = sender.split()[0]
        found = [entry for entry in groups if sender in entry.senders] or [
            entry
            for entry in groups
            if entry.group == name
            and (source == "folder" or not any(s.startswith(source) for s in entry.senders))
        ]
        if not found:
            student = self._groups.pop(name, "")
            if not student or any(entry.student == student for entry in self._ledger.entries):
                student = self._new_id(Person(ids={"id": name}))
            found = [Entry(student=student, is_group=True)]
            self._ledger.entries += found
        entry = found[0]
        entry.name = entry.group = name
        entry.senders = list(dict.fromkeys([*entry.senders, sender]))
        return entry

    def _admit(self, other: Entry | None, person: Person) -> Entry:
        if other:
            self._others = [entry for entry in self._others if entry is not other]
        entry = other or Entry(student=self._new_id(person))
        self._ledger.entries.append(entry)
        return entry

    def _new_id(self, person: Person) -> str:
        """It becomes a folder's name, and passes through nbgrader's globs and patterns."""
        kind = next((kind for kind in LASTING if kind in person.ids), None)
        if kind is None:
            number = person.ids.get("moodle") or person.ids.get("anonymous", "")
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


def _has_work(entry: Entry) -> bool:
    return bool(entry.senders or entry.attempts)
