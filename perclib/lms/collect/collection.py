"""Takes a download's files and a roster's rows into one assignment: places work, and adds facts."""

from collections import defaultdict
from pathlib import Path

from perclib.errors import CourseError
from perclib.gradebook.attempts import handed_in, is_taken_back
from perclib.gradebook.book import Gradebook
from perclib.gradebook.facts import Attempt
from perclib.lms.attempt_log import AttemptLog, take_in
from perclib.lms.collect.enrol import Enroller
from perclib.lms.collect.layout import attempts_in, with_name_checked
from perclib.lms.collect.listing import LISTING_FILE, left_out_of, listing, on_files, on_students
from perclib.lms.collect.named_files import named_after_students
from perclib.lms.collect.place import Placer
from perclib.lms.groups import with_groups
from perclib.lms.interface import every_lms
from perclib.lms.roster import Listed
from perclib.lms.uploads import LITTER, NO_LMS, OTHER_ASSIGNMENT, Download, File, Upload
from perclib.terminal import progress, say, warn


class Collection:
    """One run of `perclib collect`. `store` holds the contents of the download's files."""

    def __init__(self, gradebook: Gradebook, store: Path) -> None:
        self._gradebook, self.store = gradebook, store
        self._course, self._assignment = gradebook.course, gradebook.assignment
        self.enroller = Enroller(gradebook)
        self._placer = Placer(self._course, self._assignment, store)

    def recognise(
        self, files: list[File], rows: list[Listed]
    ) -> tuple[str, list[Upload], list[File]]:
        """The kind of download, the files that have an owner, and those that have none."""
        real, entries = [file for file in files if file.left_out != LITTER], self.enroller.entries
        download = Download(real, self.store, [*self.enroller.others, *entries, *rows], entries)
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
        self, source: str, uploads: list[Upload], left_out: list[File], rows: list[Listed]
    ) -> None:
        """Places the work, stores the facts, and tells the instructor."""
        gradebook, enroller, by_sender = self._gradebook, self.enroller, defaultdict(list)
        for upload in sorted(uploads, key=lambda upload: upload.sender):
            by_sender[upload.sender].append(upload)
        if rows and uploads and not self._placer.collected.exists():
            enroller.forget_downloads(but=by_sender)
        listed, authors = enroller.enrol([own[0] for own in by_sender.values()], rows)
        logs = {entry.student: AttemptLog(gradebook, entry.student) for entry in enroller.entries}
        in_download = {entry.student for entry in authors.values()}
        for student, log in logs.items():
            if uploads and not self._placer.submitted(student).exists():
                self._forget_deleted(log, log.attempts)
            elif student in in_download:
                self._forget_deleted(log, [each for each in log.attempts if each.source == source])
        work: dict[str, list[Attempt]] = defaultdict(list)
        notebooks = [path.name for path in self._course.notebooks(self._assignment)]
        for sender, entry in progress(authors.items(), "Placing", len(authors)):
            log = logs[entry.student]
            for attempt, files in attempts_in(by_sender[sender], log, source, notebooks):
                attempt.digest = self._placer.keep(attempt, files)
                work[entry.student].append(attempt)
        take_in(logs, listed, enroller.entries, work, gradebook.rules.deadline.zone)
        # Strangers whom only a wrong download brought go with it.
        strangers = (e for e in enroller.entries if not e.enrolled and e.student not in in_download)
        enroller.leave([e for e in strangers if is_taken_back(logs[e.student].attempts)])
        for student, by_name in enroller.by_name.items():
            for latest in handed_in(logs[student].attempts)[-1:]:
                if latest.source == NO_LMS:
                    logs[student].correct(latest, by_name=by_name)

        # In this order, a run that is cut short leaves in submitted/ only what is true, under ids
        # that are known, and the next run finishes it.
        gradebook.add(*enroller.new_facts())
        changed = sum(map(self._placer.place, logs.values()))
        gradebook.add(*(fact for log in logs.values() for fact in log.new_facts))

        if uploads:
            path = self._placer.write(LISTING_FILE, listing(left_out, work, gradebook))
            who = "Groups and students" if any(u.group for u in uploads) else "Students"
            say(
                f"Read as a {source} download. {who} with work in it: {len(work)}; "
                f"new or changed: {changed}.\n"
                f"{path.relative_to(self._course.root)} says what became of each file."
            )
        else:
            say(f"Read a list of {len(rows)} students, and no work.")
        for line in (*on_files(left_out), *on_students(gradebook, work)):
            warn(line)

    def _forget_deleted(self, log: AttemptLog, attempts: list[Attempt]) -> None:
        """Withdraws attempts deleted from collected/, which is how a download is undone."""
        for old in attempts:
            if old.folder and not self._placer.kept(old).exists():
                void = {"digest": "", "folder": "", "order": None, "time": None}
                log.correct(old, state="withdrawn", taken_back=True, saved="", **void)
