"""Tells a group's work from a student's, so that it goes to the members and to nobody else."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from perclib.gradebook.facts import Enrolment
from perclib.lms.file_names import as_file_name
from perclib.lms.roster import Listed
from perclib.lms.uploads import Upload
from perclib.students.identity import LMS_NUMBERS, Person, each_called, words

ANONYMOUS = ("participant", "teilnehmerin", "participante", "partecipante", "deelnemer")


def groups_among(senders: Sequence[Person], listed: Sequence[Listed | Enrolment]) -> dict[int, str]:
    """The name of each sender that is a group: as the list spells it, if the list has it."""
    names = defaultdict(set)
    for person in listed:
        if person.group:
            names[as_file_name(person.group).casefold()].add(person.group)
    labels = [sender.ids.get("id") or sender.ids.get("login", "") for sender in senders]
    students = each_called(filter(None, labels if names else []), listed)
    found = {i: senders[i].name for i in _misnumbered(senders, listed)}
    for i, sender in enumerate(senders):
        meant = names.get(as_file_name(sender.name or labels[i]).casefold(), set())
        if meant and sender.ids.keys().isdisjoint(LMS_NUMBERS) and not students.get(labels[i]):
            # In a file's name, "A/B" and "AB" are one. Such work goes to nobody.
            found[i] = min(meant) if len(meant) == 1 else f"{sender.name} (one of several)"
    return found


def _misnumbered(people: Sequence[Person], listed: Sequence[Person]) -> set[int]:
    """Which of `people` bear the number of a participant by another name, as a group may."""
    names, numbered = (
        {person.ids["participant"]: person.name for person in each if "participant" in person.ids}
        for each in (listed, people)
    )
    uses = Counter(numbered.values())

    def differs(person: Person) -> bool:
        ours, theirs = words(person.name), words(names.get(person.ids.get("participant", ""), ""))
        anonymous = "".join(ours) in ANONYMOUS or uses[person.name] == len(numbered) > 1
        return bool(ours and theirs) and not anonymous and not {*ours} & {*theirs}

    return {i for i, person in enumerate(people) if differs(person)}


def with_groups(
    uploads: Sequence[Upload], rows: Sequence[Listed], entries: Sequence[Enrolment]
) -> list[Upload]:
    """`uploads`, each with its group. One of `entries` that proves to be a group becomes so."""
    listed: Sequence[Listed | Enrolment] = rows or [entry for entry in entries if entry.enrolled]
    strangers = [e for e in entries if e.senders and not (e.enrolled or e.is_group)]
    for i, name in groups_among(strangers, listed).items():
        entry = strangers[i]
        entry.senders = [_as_a_groups(sender, entry) for sender in entry.senders]
        entry.is_group, entry.group, entry.name, entry.ids = True, name, name, {}

    known = {sender: entry.group for entry in entries if entry.is_group for sender in entry.senders}
    groups = groups_among([upload.person for upload in uploads], listed)
    found = []
    for i, upload in enumerate(uploads):
        sender = _as_a_groups(upload.sender, upload.person)
        name = groups.get(i) or known.get(sender, "")
        found.append(replace(upload, sender=sender, group=name) if name else upload)
    return found


def _as_a_groups(sender: str, person: Person) -> str:
    """The sender's label as a group's, since a participant may have the same number."""
    source, _, number = sender.partition(" ")
    return f"{source} group {number}" if number == person.ids.get("participant") else sender
