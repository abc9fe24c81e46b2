"""Say what became of every file of a download, and whom the instructor should look at."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from perclib.lms.collect.attempts import NO_LOSS, Handed
from perclib.lms.file_names import is_notebook
from perclib.lms.moodle.download import GROUP
from perclib.lms.roster import Listed
from perclib.lms.uploads import File, Upload
from perclib.students.identity import label, spellings
from perclib.students.ledger import Entry, Ledger
from perclib.students.teams import Team
from perclib.terminal import some_of

LISTING_FILE = "files.txt"


def left_out_of(files: Iterable[File], uploads: Sequence[Upload]) -> list[File]:
    owned = {upload.file.parts for upload in uploads}
    nobodys = [
        replace(file, left_out=file.left_out or "its name does not say whose it is")
        for file in files
        if file.parts not in owned
    ]
    return nobodys + [upload.file for upload in uploads if upload.file.left_out]


def listing(
    left_out: Iterable[File], work: Iterable[tuple[Entry, Sequence[Handed]]], assignment: str
) -> str:
    """A line for each file."""
    fates = {file: f"left out: {file.left_out}" for file in left_out}
    for entry, attempts in work:
        for handed in attempts:
            if handed.attempt.digest == entry.attempts[-1].digest:
                fate = f"placed as {entry.student}/{assignment}"
            else:
                fate = (
                    f"an earlier attempt, kept as attempts/{entry.student}/{handed.attempt.digest}"
                )
            fates |= {file: f"{fate}/{name}" for name, file in handed.files.items()}
    return "".join(sorted(f"{'/'.join(file.parts)}\n    {fate}\n" for file, fate in fates.items()))


def on_files(left_out: Iterable[File]) -> Iterator[str]:
    by_reason = defaultdict(list)
    for file in left_out:
        by_reason[file.left_out].append("/".join(file.parts))
    for reason, names in by_reason.items():
        shown = some_of(names, 3 if reason in NO_LOSS else 50)
        yield f"Left out ({len(names)}): {shown}\n    Why: {reason}."


def on_students(
    ledger: Ledger,
    work: Mapping[str, Sequence[Handed]],
    roster: Sequence[tuple[Listed, Entry]],
    teams: Sequence[Team],
) -> Iterator[str]:
    """`work` has this download's attempts, by student."""
    latest = [(entry, entry.attempts[-1]) for entry in ledger.entries if entry.attempts]
    strangers = [entry for entry, _ in latest if not (entry.enrolled or entry.is_group)]
    unclaimed = {spelling for entry in strangers for spelling in spellings(entry)}
    in_a_group = {member: team for team in teams if team.versions for member in team.members}
    without = [e for e in ledger.entries if not e.attempts and e.student not in in_a_group]
    lacking = {entry.student for entry in without}
    hand_ins = [(row.hand_in, entry) for row, entry in roster if row.hand_in]
    named = {team.name for team in teams}
    by_group = {entry.student for entry in ledger.entries if entry.is_group}
    default_groups = {entry.group for entry in ledger.entries if GROUP in entry.senders}
    groups = {
        "Several attempts, of which the latest counts": [e for e, _ in latest if e.attempts[1:]],
        "This download holds only older work than was collected before, which stays": [
            entry
            for entry, last in latest
            if entry.student in work and work[entry.student][-1].attempt.digest != last.digest
        ],
        "No notebook in the latest attempt": [
            entry for entry, last in latest if not any(map(is_notebook, last.files))
        ],
        "Flagged late by the LMS, which gives no time": [
            entry for entry, last in latest if last.late and not last.time
        ],
        "A draft, says the worksheet, but collected all the same": [
            entry for said, entry in hand_ins if said.draft and entry.student not in lacking
        ],
        "Handed in, says the LMS, but not in the download; download the work again": [
            e for said, e in hand_ins if said.time and not said.draft and e.student in lacking
        ],
        "A due date or extension in the worksheet cannot be read; set it in c.Deadlines": [
            entry for said, entry in hand_ins if said.unread
        ],
        "A group's work, but its members are not known; give this assignment's worksheet as "
        "--roster, with Group as the heading of their column": [
            entry for entry, _ in latest if entry.is_group and entry.group not in named
        ],
        "Handed in alone, but the group's work counts; to replace that, name the notebook after "
        "the group": [
            entry
            for entry, _ in latest
            if entry.student in in_a_group and in_a_group[entry.student].work in by_group
        ],
        "In no group, so Moodle has them share the default group's work": [
            entry
            for entry in ledger.entries
            if entry.student in in_a_group and entry.group in default_groups
        ],
        "Matched to the roster by name alone": [entry for entry, _ in latest if entry.by_name],
        "Not matched to anyone on the roster": strangers if ledger.has_roster else [],
        "Given no work, as several share their name; the LMS's own file as --roster settles it": [
            entry for entry in without if spellings(entry) & unclaimed
        ],
        "On the roster, but missing": [e for e in without if not spellings(e) & unclaimed],
    }
    for heading, entries in groups.items():
        if entries:
            listed = some_of([label(entry.student, entry.name) for entry in entries])
            yield f"{heading} ({len(entries)}): {listed}"
    if split := [team.name for team in teams if team.versions[1:]]:
        yield (
            "Groups that handed in different versions; collect the one that counts, named after "
            f"the group ({len(split)}): {some_of(split)}"
        )
