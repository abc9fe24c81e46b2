"""Take a download's files and a roster's rows into one assignment's ledger, and place the work."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from nbgrader import api

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.student_rows import enter_students
from perclib.lms.blackboard import download as blackboard
from perclib.lms.canvas import download as canvas
from perclib.lms.collect.attempts import add, attempts, screened
from perclib.lms.collect.enrol import Enrolment
from perclib.lms.collect.groups import forget_tutorial_groups, take_groups, tell_groups
from perclib.lms.collect.listing import LISTING_FILE, left_out_of, listing, on_files, on_students
from perclib.lms.collect.place import Placer
from perclib.lms.collect.plain import OTHER_ASSIGNMENT, plain
from perclib.lms.file_names import LITTER
from perclib.lms.moodle import download as moodle
from perclib.lms.roster import Listed
from perclib.lms.uploads import File, Upload
from perclib.students.classlist import known_elsewhere, with_a_folder
from perclib.students.identity import Person
from perclib.students.ledger import LEDGER_FILE, Entry, Ledger, read_ledgers
from perclib.students.teams import teams
from perclib.terminal import say, warn


class Collection:
    def __init__(
        self, course: Course, assignment: str, gradebook: api.Gradebook, store: Path
    ) -> None:
        self._course, self._assignment, self._gradebook = course, assignment, gradebook
        self._ledgers = read_ledgers(course)
        self.ledger = self._ledgers.setdefault(assignment, Ledger())
        self.store = store

    def sort_out(
        self, files: list[File], rows: list[Listed]
    ) -> tuple[str, list[Upload], list[File]]:
        """The kind of download, the files that have an owner, and those that have none."""
        real = [file for file in files if file.left_out != LITTER]
        senders = [sender for entry in self.ledger.entries for sender in entry.senders]
        known = [entry for ledger in self._ledgers.values() for entry in ledger.entries]
        from_lms = {
            "Moodle": moodle.uploads(real),
            "Blackboard": blackboard.uploads(real, self.store, senders),
            "Canvas": canvas.uploads(real, [*known, *rows]),
        }
        source = max(from_lms, key=lambda name: len(from_lms[name]))
        if not (uploads := from_lms[source]):
            source, uploads = "plain", plain(real, self.store, self._course, self._assignment)
        uploads = tell_groups([screened(upload) for upload in uploads], rows, self.ledger)
        left_out = left_out_of(files, uploads)
        if all(upload.file.left_out for upload in uploads):
            reasons = "".join(f"\n{line}" for line in on_files(left_out))
            raise CourseError(
                "The download holds no work that can be placed. It should be Canvas's, Moodle's or "
                f"Blackboard's, or have a notebook or a folder named after each student.{reasons}"
            )
        owned = [u for u in uploads if u.sender and u.file.left_out != OTHER_ASSIGNMENT]
        return source, owned, left_out

    def take(
        self, source: str, uploads: list[Upload], left_out: list[File], rows: list[Listed]
    ) -> None:
        course, assignment, ledger = self._course, self._assignment, self.ledger
        by_sender = defaultdict(list)
        for upload in sorted(uploads, key=lambda upload: upload.sender):
            by_sender[upload.sender].append(upload)
        listed, senders = self.enrol([own[0] for own in by_sender.values()], rows)

        notebooks = [path.name for path in course.notebooks(assignment)]
        work = []
        for sender, entry in senders.items():
            seen = {name for attempt in entry.attempts for name in attempt.files}
            work.append((entry, attempts(by_sender[sender], source, notebooks, seen)))
            for handed in work[-1][1]:
                add(entry.attempts, handed.attempt)
        _take_times(ledger, listed)

        placer = Placer(course, assignment, self.store)
        changed = placer.place(ledger, {h.attempt.digest: h.files for _, own in work for h in own})
        if forget_tutorial_groups(course, assignment, ledger):
            placer.write(LEDGER_FILE, ledger.to_json())
        enter_students(self._gradebook, ledger.entries)
        path = placer.write(LISTING_FILE, listing(left_out, work, assignment))
        who = "Groups and students" if any(u.group for u in uploads) else "Students"
        say(
            f"Read as a {source} download. {who} with work in it: {len(senders)}; "
            f"new or changed: {len(changed)}.\n"
            f"{path.relative_to(course.root)} says what became of each file."
        )
        by_student = {entry.student: own for entry, own in work}
        groups = teams(course, assignment, ledger)
        for line in (*on_files(left_out), *on_students(ledger, by_student, listed, groups)):
            warn(line)

    def enrol(
        self, senders: list[Upload], rows: list[Listed]
    ) -> tuple[list[tuple[Listed, Entry]], dict[str, Entry]]:
        """The student of each row, and the student or group of each sender."""
        course, assignment, ledger = self._course, self._assignment, self.ledger
        everyone = [entry for each in self._ledgers.values() for entry in each.entries]
        enrolment = Enrolment(
            ledger,
            others=known_elsewhere(course, self._gradebook, self._ledgers, assignment),
            taken={entry.student for entry in everyone}
            | {student.id for student in self._gradebook.students}
            | with_a_folder(course, assignment),
            groups={entry.group: entry.student for entry in everyone if entry.is_group},
        )
        students = {upload.sender: upload.person for upload in senders if not upload.group}
        _forget_foreign_numbers(rows, [*ledger.entries, *students.values()], senders)
        listed = list(zip(rows, enrolment.roster(rows), strict=True)) if rows else []
        take_groups(ledger, listed)
        groups = {u.sender: enrolment.group(u.sender, u.group) for u in senders if u.group}
        return listed, enrolment.senders(students) | groups


def _forget_foreign_numbers(
    rows: Sequence[Listed], people: Sequence[Person], senders: Sequence[Upload]
) -> None:
    """Another assignment's worksheet lists the class, but its numbers and times do not apply."""
    listed, known = (
        {p.ids["moodle"] for p in each if "moodle" in p.ids} for each in (rows, people)
    )
    a_group_fits = any(
        upload.group in {row.group for row in rows} for upload in senders if upload.group
    )
    if listed and known and not listed & known and not a_group_fits:
        warn("The roster is the worksheet of another assignment, so its numbers are not used.")
        for row in rows:
            del row.ids["moodle"]
            row.hand_in = row.group = None


def _take_times(ledger: Ledger, roster: Sequence[tuple[Listed, Entry]]) -> None:
    """Moodle's download has no times, but its worksheet has that of each latest attempt."""
    groups = {entry.group: entry for entry in ledger.entries if entry.is_group}
    for row, entry in roster:
        if not row.hand_in:
            continue
        entry.due, entry.unread_due = row.hand_in.due, row.hand_in.unread
        for latest in groups.get(entry.group, entry).attempts[-1:]:
            if latest.source == "Moodle":
                latest.time, latest.late = row.hand_in.time or latest.time, row.hand_in.late
