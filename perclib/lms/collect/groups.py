"""Tell a group's work from a student's, so that it goes to the members and to nobody else."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from perclib.course.folder import Course
from perclib.lms.moodle.download import GROUP, as_folder, misnumbered
from perclib.lms.roster import Listed
from perclib.lms.uploads import Upload
from perclib.students.identity import Person, each_called
from perclib.students.ledger import Entry, Ledger
from perclib.students.teams import teams
from perclib.terminal import warn

LARGEST_TEAM = 10
NOT_THEIRS = "This was taken for the student's work, but it is that of the group {}."


def groups_among(senders: Sequence[Person], listed: Sequence[Listed | Entry]) -> dict[int, str]:
    """The name of each sender that is a group: as the list spells it, if the list has it."""
    names = defaultdict(set)
    for person in listed:
        if person.group:
            names[as_folder(person.group).casefold()].add(person.group)
    by_label = [sender.ids["id"] for sender in senders if "id" in sender.ids and names]
    students = each_called(by_label, listed)
    found = {i: senders[i].name for i in misnumbered(senders, listed)}
    for i, sender in enumerate(senders):
        meant = names.get(as_folder(sender.name).casefold(), set())
        if meant and "canvas" not in sender.ids and not students.get(sender.ids.get("id", "")):
            # Moodle gives "A/B" and "AB" one name. Such work goes to nobody.
            found[i] = min(meant) if len(meant) == 1 else f"{sender.name} (one of several)"
    return found


def tell_groups(uploads: list[Upload], rows: Sequence[Listed], ledger: Ledger) -> list[Upload]:
    """`uploads` with their groups. Work in `ledger` that proves to be a group's becomes so."""
    enrolled = [entry for entry in ledger.entries if entry.enrolled]
    listed: Sequence[Listed | Entry] = rows if rows else enrolled
    strangers = [e for e in ledger.entries if e.senders and not (e.enrolled or e.is_group)]
    for i, name in groups_among(strangers, listed).items():
        entry = strangers[i]
        entry.senders = [_as_a_groups(sender) for sender in entry.senders]
        entry.is_group, entry.group, entry.name, entry.ids = True, name, name, {}

    holders = {sender: entry for entry in ledger.entries for sender in entry.senders}
    groups = groups_among([upload.person for upload in uploads], listed)
    told = []
    for i, upload in enumerate(uploads):
        sender = _as_a_groups(upload.sender)
        known = holders.get(sender)
        name = groups.get(i) or (known.group if known and known.is_group else "")
        told.append(replace(upload, sender=sender, group=name) if name else upload)

    # A ledger of format 1 may have a group's work under the participant of the same number.
    students = {upload.sender for upload in told}
    for old, new in zip(uploads, told, strict=True):
        if old.sender not in students and (holder := holders.pop(old.sender, None)):
            holder.senders.remove(old.sender)
            holder.attempts[-1].notes.append(NOT_THEIRS.format(new.group))
    return told


def _as_a_groups(sender: str) -> str:
    source, _, number = sender.partition(" ")
    return GROUP + number if source == "Moodle" and number.isdecimal() else sender


def take_groups(ledger: Ledger, roster: Sequence[tuple[Listed, Entry]]) -> None:
    """Where the LMS itself takes one submission a group, no other list changes the groups."""
    grouped = [(row, entry) for row, entry in roster if row.group is not None]
    from_lms = any(row.hand_in for row, _ in grouped)
    if from_lms or not ledger.lms_groups:
        ledger.lms_groups = from_lms
        for row, entry in grouped:
            entry.group = row.group or ""


def forget_tutorial_groups(course: Course, assignment: str, ledger: Ledger) -> bool:
    """A roster's groups may meet together and still work alone. Whether that is so here."""
    if ledger.lms_groups or any(entry.is_group for entry in ledger.entries):
        return False
    found = teams(course, assignment, ledger)
    working = [team for team in found if team.versions and team.members[1:]]
    split = [team for team in working if team.versions[1:]]
    if any(len(team.members) > LARGEST_TEAM for team in found):
        reason = f"some have more than {LARGEST_TEAM} members"
    elif 2 * len(split) > len(working) and sum(len(team.versions) for team in split) > 3:
        reason = "the members of most have handed in different work"
    else:
        return False
    warn(f"The roster's groups are not taken to work together, as {reason}. Each is marked alone.")
    for entry in ledger.entries:
        entry.group = ""
    return True
