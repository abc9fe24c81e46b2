"""`perclib collect`: an LMS's download into submitted/, with every file accounted for."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nbgrader import api

from perclib.errors import CourseError
from perclib.folder import Course
from perclib.gradebook.database import sole_writer
from perclib.gradebook.student_rows import enter_students
from perclib.lms.collect import formats
from perclib.lms.collect.account import ACCOUNT_FILE, account, on_files, on_students
from perclib.lms.collect.archives import File, unpack
from perclib.lms.collect.attempts import add, attempts, screened
from perclib.lms.collect.enrol import Enrolment
from perclib.lms.collect.formats import Upload
from perclib.lms.collect.names import LITTER
from perclib.lms.collect.place import Placer
from perclib.lms.collect.plain import OTHER_ASSIGNMENT, plain
from perclib.lms.roster.listing import Listed, read_roster
from perclib.students.classlist import known_elsewhere, with_a_folder
from perclib.students.identity import Person
from perclib.students.ledger import Entry, Ledger, collected, read_ledgers
from perclib.terminal import say, warn


def collect(course: Course, assignment: str, download: Path, roster: Path | None = None) -> None:
    if not download.exists():
        raise CourseError(f"There is no zip, folder or notebook {download}.")
    for own in (course.path("submitted"), collected(course), course.private):
        if own.resolve().is_relative_to(download.resolve()):
            raise CourseError(f"{download} holds the course's own work. Name the download itself.")
    rows = read_roster(roster).students if roster else []
    store = course.private / "collecting"
    with sole_writer(course) as gradebook:
        # Also what a run that was killed has left.
        shutil.rmtree(store, ignore_errors=True)
        store.mkdir()
        try:
            _collect(course, assignment, unpack(download, store), rows, store, gradebook)
        finally:
            shutil.rmtree(store, ignore_errors=True)


def _collect(
    course: Course,
    assignment: str,
    files: list[File],
    rows: list[Listed],
    store: Path,
    gradebook: api.Gradebook,
) -> None:
    ledgers = read_ledgers(course)
    ledger = ledgers.setdefault(assignment, Ledger())
    source, uploads, left_out = _sorted_out(files, store, course, assignment, ledger)
    if all(upload.file.left_out for upload in uploads):
        reasons = "".join(f"\n{line}" for line in on_files(left_out))
        raise CourseError(
            "The download holds no work that can be placed. It should be Canvas's, Moodle's or "
            f"Blackboard's, or have a notebook or a folder named after each student.{reasons}"
        )

    others = known_elsewhere(course, gradebook, ledgers, assignment)
    taken = {entry.student for each in ledgers.values() for entry in each.entries}
    taken |= {student.id for student in gradebook.students} | with_a_folder(course, assignment)
    enrolment = Enrolment(ledger, others, taken)
    _forget_foreign_numbers(rows, [*ledger.entries, *(upload.person for upload in uploads)])
    listed = list(zip(rows, enrolment.roster(rows), strict=True)) if rows else []
    by_sender = defaultdict(list)
    for upload in sorted(uploads, key=lambda upload: upload.sender):
        by_sender[upload.sender].append(upload)
    students = enrolment.senders({sender: own[0].person for sender, own in by_sender.items()})

    notebooks = [path.name for path in course.notebooks(assignment)]
    work = []
    for sender, entry in students.items():
        seen = {name for attempt in entry.attempts for name in attempt.files}
        work.append((entry, attempts(by_sender[sender], source, notebooks, seen)))
        for handed in work[-1][1]:
            add(entry.attempts, handed.attempt)
    _take_times(listed)

    placer = Placer(course, assignment, store)
    changed = placer.place(ledger, {h.attempt.digest: h.files for _, own in work for h in own})
    enter_students(gradebook, ledger.entries)
    path = placer.write(ACCOUNT_FILE, account(left_out, work, assignment))
    say(
        f"Read as a {source} download. Students with work in it: {len(students)}; "
        f"new or changed: {len(changed)}.\n"
        f"{path.relative_to(course.root)} says what became of each file."
    )
    by_student = {entry.student: own for entry, own in work}
    for line in (*on_files(left_out), *on_students(ledger, by_student, listed)):
        warn(line)


def _sorted_out(
    files: list[File], store: Path, course: Course, assignment: str, ledger: Ledger
) -> tuple[str, list[Upload], list[File]]:
    """The kind of download, the files that have an owner, and all that are left out."""
    real = [file for file in files if file.left_out != LITTER]
    senders = [sender for entry in ledger.entries for sender in entry.senders]
    from_lms = {
        "Moodle": formats.moodle(real),
        "Blackboard": formats.blackboard(real, store, senders),
        "Canvas": formats.canvas(real),
    }
    source = max(from_lms, key=lambda name: len(from_lms[name]))
    if not (uploads := from_lms[source]):
        source, uploads = "plain", plain(real, store, course, assignment)
    uploads = [screened(upload) for upload in uploads]
    owned = {upload.file.parts for upload in uploads}
    left_out = [
        replace(file, left_out=file.left_out or "its name does not say whose it is")
        for file in files
        if file.parts not in owned
    ]
    left_out += [upload.file for upload in uploads if upload.file.left_out]
    return source, [each for each in uploads if each.file.left_out != OTHER_ASSIGNMENT], left_out


def _forget_foreign_numbers(rows: Sequence[Listed], people: Sequence[Person]) -> None:
    """Another assignment's worksheet lists the class, but its numbers and times do not apply."""
    listed, known = (
        {p.ids["moodle"] for p in each if "moodle" in p.ids} for each in (rows, people)
    )
    if listed and known and not listed & known:
        warn("The roster is the worksheet of another assignment, so its numbers are not used.")
        for row in rows:
            del row.ids["moodle"]
            row.time, row.draft = None, False


def _take_times(roster: Sequence[tuple[Listed, Entry]]) -> None:
    """Moodle's download has no times, but its worksheet has that of each latest attempt."""
    for row, entry in roster:
        if "moodle" in row.ids and entry.attempts and entry.attempts[-1].source == "Moodle":
            latest = entry.attempts[-1]
            latest.time, latest.late = row.time or latest.time, row.late
