"""Say what became of every file of a download, and whom the instructor should look at."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from perclib.lms.collect.archives import File
from perclib.lms.collect.attempts import NO_LOSS, Handed
from perclib.lms.collect.names import is_notebook
from perclib.lms.roster.listing import Listed
from perclib.students.identity import label, spellings
from perclib.students.ledger import Entry, Ledger
from perclib.terminal import some_of

ACCOUNT_FILE = "files.txt"


def account(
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
    ledger: Ledger, work: Mapping[str, Sequence[Handed]], roster: Sequence[tuple[Listed, Entry]]
) -> Iterator[str]:
    """`work` has this download's attempts, by student."""
    latest = [(entry, entry.attempts[-1]) for entry in ledger.entries if entry.attempts]
    strangers = [entry for entry, _ in latest if not entry.enrolled]
    unclaimed = {spelling for entry in strangers for spelling in spellings(entry)}
    without = [entry for entry in ledger.entries if not entry.attempts]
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
            entry for row, entry in roster if row.draft and entry.attempts
        ],
        "Handed in, says the worksheet, but not in the download; download the work again": [
            entry for row, entry in roster if row.time and not (row.draft or entry.attempts)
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
