"""Takes a download's files and a roster's rows into one assignment: places work, and adds facts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from perclib.errors import CourseError
from perclib.gradebook.attempts import handed_in
from perclib.gradebook.book import Gradebook
from perclib.gradebook.facts import Enrolment, Fact
from perclib.lms.attempt_log import AttemptLogs, take_due_dates
from perclib.lms.collect.enrol import Enroller
from perclib.lms.collect.layout import Received, attempts_in, with_name_checked
from perclib.lms.collect.listing import LISTING_FILE, left_out_of, listing, on_files, on_students
from perclib.lms.collect.named_files import OTHER_ASSIGNMENT, named_after_students
from perclib.lms.collect.place import Placer
from perclib.lms.file_names import LITTER
from perclib.lms.groups import with_groups
from perclib.lms.interface import every_lms
from perclib.lms.roster import Listed
from perclib.lms.uploads import NO_LMS, Download, File, Upload
from perclib.terminal import progress, say, warn


class Collection:
    def __init__(self, gradebook: Gradebook, store: Path) -> None:
        self._gradebook, self.store = gradebook, store
        self._course, self._assignment = gradebook.course, gradebook.assignment
        self._logs = AttemptLogs(gradebook.facts, gradebook.rules.deadline.zone)
        self.enroller = Enroller(gradebook)
        self._placer = Placer(self._course, self._assignment, store)

    def recognise(
        self, files: list[File], rows: list[Listed]
    ) -> tuple[str, list[Upload], list[File]]:
        """The kind of download, the files that have an owner, and those that have none."""
        real, entries = [file for file in files if file.left_out != LITTER], self.enroller.entries
        senders = [sender for entry in entries for sender in entry.senders]
        download = Download(real, self.store, [*self.enroller.others, *entries, *rows], senders)
        from_lms = {lms.NAME: lms.uploads(download) for lms in every_lms().values()}
        source = max(from_lms, key=lambda name: len(from_lms[name]))
        if not (uploads := from_lms[source]):
            source, uploads = NO_LMS, named_after_students(download, self._course, self._assignment)
        uploads = with_groups([with_name_checked(upload) for upload in uploads], rows, entries)
        left_out = left_out_of(files, uploads)
        if all(upload.file.left_out for upload in uploads):
            reasons = "".join(f"\n{line}" for line in on_files(left_out))
            raise CourseError(
                f"The download holds no work that can be placed. It should come from an LMS "
                f"({', '.join(from_lms)}), or have a notebook or a folder named after each "
                f"student.{reasons}"
            )
        owned = [u for u in uploads if u.sender and u.file.left_out != OTHER_ASSIGNMENT]
        return source, owned, left_out

    def take(
        self, source: str, uploads: list[Upload], left_out: list[File], rows: list[Listed], lms: str
    ) -> None:
        """Places the work and stores the facts. `lms` is the one that wrote the `rows`."""
        enroller, logs = self.enroller, self._logs
        by_sender = defaultdict(list)
        for upload in sorted(uploads, key=lambda upload: upload.sender):
            by_sender[upload.sender].append(upload)
        if rows and uploads and not self._placer.collected.exists():
            enroller.forget_downloads(but=by_sender)
        listed, authors = enroller.enrol([own[0] for own in by_sender.values()], rows)
        take_due_dates(listed, self._gradebook.rules.deadline.zone)
        self._forget_deleted(source, {entry.student for entry in authors.values()})
        work = self._received(source, by_sender, authors)

        said = logs.whose(listed, enroller.entries)
        for student in said.keys() - (work.keys() if lms == source else set()):
            logs[student].take(lms, [], said[student])
        for student, own in work.items():
            found = [each.attempt for each in own]
            logs[student].take(source, found, said.get(student) if lms == source else None)
        for student, by_name in enroller.by_name.items():
            for latest in handed_in(logs[student].attempts)[-1:]:
                if latest.source == NO_LMS:
                    logs[student].correct(latest, by_name=by_name)

        # In this order, a run that is cut short leaves in submitted/ only what is true, under ids
        # that are known, and the next run finishes it.
        moves = self._placer.prepare([logs[entry.student] for entry in enroller.entries])
        self._add_facts(enroller.new_facts())
        changed = self._placer.place(moves)
        self._add_facts(logs.new_facts)

        if uploads:
            path = self._placer.write(LISTING_FILE, listing(left_out, work, self._gradebook))
            who = "Groups and students" if any(u.group for u in uploads) else "Students"
            say(
                f"Read as a {source} download. {who} with work in it: {len(work)}; "
                f"new or changed: {changed}.\n"
                f"{path.relative_to(self._course.root)} says what became of each file."
            )
        else:
            say(f"Read a list of {len(rows)} students, and no work.")
        for line in (*on_files(left_out), *on_students(self._gradebook, work)):
            warn(line)

    def _add_facts(self, facts: Sequence[Fact]) -> None:
        if facts:
            self._gradebook.add(*facts)

    def _received(
        self, source: str, uploads: Mapping[str, list[Upload]], authors: Mapping[str, Enrolment]
    ) -> dict[str, list[Received]]:
        """Each author's attempts in the download, with their files kept in collected/."""
        notebooks = [path.name for path in self._course.notebooks(self._assignment)]
        work: dict[str, list[Received]] = {}
        for sender, entry in progress(authors.items(), "Placing", len(authors)):
            seen = {name for old in self._logs[entry.student].attempts for name in old.files}
            for each in attempts_in(uploads[sender], entry.student, source, notebooks, seen):
                each.attempt.digest = self._placer.keep(each)
                work.setdefault(entry.student, []).append(each)
        return work

    def _forget_deleted(self, source: str, authors: set[str]) -> None:
        """Withdraws attempts deleted from collected/, which is how a download is undone."""
        for student in (entry.student for entry in self.enroller.entries):
            if student in authors or not self._placer.submitted(student).exists():
                log = self._logs[student]
                for old in log.attempts:
                    if old.source == source and old.folder and not self._placer.kept(old).exists():
                        void = {"digest": "", "folder": "", "order": None, "time": None}
                        log.correct(old, state="withdrawn", saved="", **void)
