"""`perclib publish`: show what would change in Canvas, ask, and send it."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path

from filelock import FileLock, Timeout

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.cautions import unapplied
from perclib.gradebook.marks import LATE_BY, ONLY_A_FLAG, StudentMarks
from perclib.gradebook.opening import class_marks
from perclib.lms.canvas.deliveries import (
    NOT_IN_CANVAS,
    Delivery,
    before_our_penalty,
    objections,
    prepare,
    waits_for,
)
from perclib.lms.canvas.endpoints import CanvasAssignment, CanvasSubmission
from perclib.lms.canvas.journal import JOURNAL_FILE, Journal
from perclib.lms.canvas.sending import Sender
from perclib.lms.matching import matched
from perclib.report.feedback import Feedback
from perclib.students.identity import label
from perclib.students.ledger import collected, read_ledger
from perclib.terminal import progress, say, show_table, some_of, warn

HELD = "Held back. "
NOT_LATE_HERE = (
    "Canvas will deduct for lateness, though they are in time by this course's deadlines; "
    "give the extension in Canvas too"
)


def publish(
    course: Course,
    assignment: str,
    canvas: str | None = None,
    dry_run: bool = False,
    yes: bool = False,
    overwrite: bool = False,
) -> None:
    course.private.mkdir(exist_ok=True)
    pages = course.private / "publishing" / assignment
    try:
        with FileLock(course.private / f"publish-{assignment}.lock", blocking=False):
            shutil.rmtree(pages, ignore_errors=True)  # what a run that was killed has left
            try:
                publication = Publication(course, assignment, canvas, overwrite, pages)
                if publication.show() and not dry_run and (yes or _agreed()):
                    publication.send()
                elif publication.changes:
                    say("Nothing was sent.")
            finally:
                shutil.rmtree(pages, ignore_errors=True)
    except Timeout:
        raise CourseError(f"Another perclib is publishing {assignment}.") from None


class Publication:
    def __init__(
        self, course: Course, assignment: str, address: str | None, overwrite: bool, pages: Path
    ) -> None:
        self._ledger = read_ledger(course, assignment)
        self._canvas = CanvasAssignment(address, self._ledger)
        self._maximum = _maximum(self._canvas)
        students = class_marks(course, assignment)
        if all(student.score is None for student in students):
            raise CourseError(f"Nothing has been graded. Run `perclib grade {assignment}` first.")
        submissions = {each.key: each for each in self._canvas.submissions()}
        self._cautions = list(unapplied(course, assignment, students))
        self._named: dict[str, list[str]] = defaultdict(list)
        self._deliveries: dict[str, Delivery] = {}
        self._prepare(students, list(submissions.values()), Feedback(course, assignment), pages)

        collected(course, assignment).mkdir(parents=True, exist_ok=True)
        journal = Journal(collected(course, assignment, JOURNAL_FILE), self._canvas.address)
        self._sender = Sender(self._canvas, self._deliveries, journal, overwrite)
        self._groups, self.changes, self._unchanged = [], [], 0
        for keys in self._canvas.marked_together(list(submissions.values())):
            group = [submissions[key] for key in keys]
            held = objections(group, self._deliveries, journal, overwrite)
            self._hold(held.items())
            going = [self._deliveries[key] for key in keys if key in self._deliveries]
            changes = [d for d in going if _is_a_change(d)]
            self._unchanged += len(going) - len(changes)
            self.changes += changes
            self._groups += [group] if changes else []

    def _prepare(
        self,
        students: Sequence[StudentMarks],
        submissions: Sequence[CanvasSubmission],
        feedback: Feedback,
        pages: Path,
    ) -> None:
        listed = [self._canvas.listed(each) for each in submissions]
        if not (rows := matched(students, listed)):
            raise CourseError(
                f"Nobody in Canvas's {self._canvas.name!r} can be matched to a student here. "
                "If the address is right, run `perclib collect` with it as --canvas."
            )
        by_key = {each.key: each for each in submissions}
        entries = {entry.student: entry for entry in self._ledger.entries}
        deducts = self._canvas.deducts_for_lateness()
        handed_in = [student for student in students if student.status != "missing"]
        for student in progress(handed_in, "Writing feedback", len(handed_in)):
            who = label(student.student, student.name)
            if reason := waits_for(student) if student.student in rows else NOT_IN_CANVAS:
                self._named[HELD + reason].append(who)
                continue
            ids = rows[student.student].ids
            submission = by_key[ids.get("anonymous") or ids["canvas"]]
            if deducts and submission.fields.get("late"):
                if not any(n == ONLY_A_FLAG or n.startswith(LATE_BY) for n in student.notes):
                    self._named[NOT_LATE_HERE].append(who)
                elif student.late_penalty:
                    self._named["Sent without our late penalty, as Canvas has its own"].append(who)
                student = before_our_penalty(student)
            work, folder = entries.get(student.work), pages / student.student
            self._deliveries[submission.key] = prepare(
                student, submission, work, self._maximum, feedback, folder
            )
        missing = (student for student in students if student.status == "missing")
        for student in missing:
            self._named["Handed in nothing, so no mark"].append(
                label(student.student, student.name)
            )

    def _hold(self, reasons: Iterable[tuple[str, str]]) -> None:
        for key, reason in reasons:
            self._named[HELD + reason].append(self._deliveries.pop(key).who)

    def show(self) -> bool:
        """Whether there is anything to send."""
        if self.changes:
            show_table(
                ("student", "in Canvas", "new mark", "comment and page"), map(_row, self.changes)
            )
        for caution in self._cautions:
            warn(caution)
        self._tell()
        say(
            f"{self._canvas.name!r}, out of {float(self._maximum):g}, at {self._canvas.address}: "
            f"{len(self.changes)} to send, {self._unchanged} up to date."
        )
        return bool(self.changes)

    def send(self) -> None:
        sender = self._sender
        changing = {delivery.submission.key for delivery in self.changes}
        try:
            sender.send(self._groups)
        finally:
            say(f"Sent to {len(sender.sent & changing)} of {len(changing)} students.")
            self._hold(sender.held.items())
            for key, error in sender.failed.items():
                self._named[f"Failed, as {error}"].append(self._deliveries[key].who)
            self._tell()
        if changing - sender.sent - sender.held.keys():
            raise CourseError("Not all was sent. Run this again: nothing is sent twice.")
        if self._canvas.settings.get("post_manually"):
            say("Students see it once you choose Post grades in Canvas's gradebook.")

    def _tell(self) -> None:
        for what, names in self._named.items():
            warn(f"{what} ({len(names)}): {some_of(names)}")
        self._named.clear()


def _maximum(canvas: CanvasAssignment) -> Decimal:
    settings = canvas.settings
    if settings.get("moderated_grading") and not settings.get("grades_published"):
        raise CourseError(f"{canvas.name!r} is moderated, so Canvas takes no final marks yet.")
    points = settings.get("points_possible")
    if not points or settings.get("grading_type") in ("pass_fail", "not_graded"):
        raise CourseError(
            f"{canvas.name!r} takes no points. In Canvas, give it points to grade by."
        )
    return Decimal(str(points))


def _is_a_change(delivery: Delivery) -> bool:
    return delivery.lacks_mark(delivery.submission) or delivery.lacks_comment(delivery.submission)


def _row(delivery: Delivery) -> tuple[str, str, str, str]:
    now = delivery.submission
    there = "excused" if now.fields.get("excused") else "" if now.mark is None else f"{now.mark:g}"
    return delivery.who, there, f"{delivery.mark:g}", "new" * delivery.lacks_comment(now)


def _agreed() -> bool:
    try:
        return input("Send this to Canvas? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        raise CourseError("Nobody is there to ask. Give --yes to send, or --dry-run.") from None
