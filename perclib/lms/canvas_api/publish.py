"""`perclib publish`: show what would change in Canvas, ask, and send it."""

import shutil
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path

from filelock import FileLock, Timeout

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.attempts import collected_from
from perclib.gradebook.book import Gradebook
from perclib.gradebook.cautions import unapplied
from perclib.gradebook.facts import Delivery
from perclib.gradebook.marks import StudentMarks
from perclib.gradebook.opening import for_writing, open_gradebook
from perclib.lms.canvas import NAME
from perclib.lms.canvas_api.endpoints import CanvasAssignment, CanvasSubmission
from perclib.lms.canvas_api.fetch import class_rows
from perclib.lms.canvas_api.parcels import Parcel, before_our_penalty, objections, write_feedback
from perclib.lms.canvas_api.sending import Sender
from perclib.lms.outgoing import HELD, Outgoing, in_lines, matched, select
from perclib.report.feedback import Feedback
from perclib.students.identity import label
from perclib.terminal import progress, say, show_table, warn

NOT_IN_CANVAS = "Not set this assignment in Canvas, or not matched by an id"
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
    so_far: bool = False,
) -> None:
    course.private.mkdir(exist_ok=True)
    pages = course.private / "publishing" / assignment
    try:
        with FileLock(course.private / f"publish-{assignment}.lock", blocking=False):
            shutil.rmtree(pages, ignore_errors=True)  # what a run that was killed has left
            try:
                with for_writing(course, assignment) as gradebook:
                    publication = Publication(gradebook, canvas, overwrite, so_far, pages)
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
        self, gradebook: Gradebook, address: str | None, overwrite: bool, so_far: bool, pages: Path
    ) -> None:
        self._course, self._assignment = gradebook.course, gradebook.assignment
        self._canvas = canvas = CanvasAssignment(address, gradebook.facts)
        self._maximum = _maximum(canvas)
        students = gradebook.results()
        if all(student.score is None for student in students):
            raise CourseError(f"Nothing is graded. Run `perclib grade {self._assignment}` first.")
        submissions = {each.key: each for each in canvas.submissions()}
        if not (rows := matched(students, class_rows(canvas, list(submissions.values())))):
            raise CourseError(
                f"Nobody in Canvas's {canvas.name!r} can be matched to a student here. "
                "If the address is right, run `perclib collect` with it as --canvas."
            )
        selection = select(gradebook, NAME, rows, so_far)
        self._named, self._cautions = selection.named, [*unapplied(gradebook.rules, students)]
        self._deducts = canvas.deducts_for_lateness()
        self._feedback = Feedback(self._course, self._assignment)
        self._parcels: dict[str, Parcel] = {}
        for marks in progress(selection.going, "Writing feedback", len(selection.going)):
            if row := rows.get(marks.student):
                key = row.ids.get("anonymous") or row.ids["lms_user"]
                self._parcels[key] = self._parcel(gradebook, marks, submissions[key], pages)
            else:
                self._name(HELD + NOT_IN_CANVAS, marks)

        self._sender = Sender(canvas, self._parcels, overwrite)
        self._groups: list[list[CanvasSubmission]] = []
        for keys in canvas.marked_together(list(submissions.values())):
            group = [submissions[key] for key in keys]
            self._hold(objections(group, self._parcels, overwrite).items())
            if any(_is_a_change(self._parcels[key]) for key in keys if key in self._parcels):
                self._groups.append(group)
        self.changes = [parcel for parcel in self._parcels.values() if _is_a_change(parcel)]

    def _parcel(
        self, gradebook: Gradebook, marks: StudentMarks, submission: CanvasSubmission, pages: Path
    ) -> Parcel:
        if self._deducts and submission.fields.get("late"):
            if not any(each.kind in ("late", "late-flag") for each in marks.reasons):
                self._name(NOT_LATE_HERE, marks)
            elif marks.late_penalty:
                self._name("Sent without our late penalty, as Canvas has its own", marks)
            marks = before_our_penalty(marks)
        folder, mark = pages / marks.student, float(Outgoing.of(marks).scaled(self._maximum))
        comment = write_feedback(
            marks, bool(submission.group), self._maximum, self._feedback, folder
        )
        author = marks.work if submission.group else marks.student
        collected = collected_from(NAME, gradebook.facts, author)
        path = self._canvas.address.partition("/courses/")[2]
        earlier = [
            each
            for each in gradebook.facts.of(Delivery, marks.student)
            if each.address.partition("/courses/")[2] == path
        ]
        return Parcel(marks, submission, mark, comment, folder, collected, earlier)

    def _name(self, heading: str, marks: StudentMarks) -> None:
        self._named[heading].append(label(marks.student, marks.name))

    def _hold(self, reasons: Iterable[tuple[str, str]]) -> None:
        for key, reason in reasons:
            self._name(HELD + reason, self._parcels.pop(key).marks)

    def _note(self, parcels: Sequence[Parcel], arrived: bool) -> None:
        """Records deliveries: before sending and again on arrival, so a kill loses nothing."""
        deliveries = (
            Delivery(
                student=each.marks.student,
                lms=NAME,
                mark=each.mark,
                score=each.marks.score,
                address=self._canvas.address,
                key=each.submission.key,
                arrived=arrived,
            )
            for each in parcels
        )
        with open_gradebook(self._course, self._assignment) as gradebook:
            last = gradebook.facts.latest(Delivery)
            gradebook.add(*(each for each in deliveries if each != last.get(each.student)))

    def show(self) -> bool:
        """Prints what would change, and returns whether there is anything to send."""
        if self.changes:
            show_table(
                ("student", "in Canvas", "new mark", "comment and page"), map(_row, self.changes)
            )
        for caution in self._cautions:
            warn(caution)
        self._tell()
        say(
            f"{self._canvas.name!r}, out of {float(self._maximum):g}, at {self._canvas.address}: "
            f"{len(self.changes)} to send, {len(self._parcels) - len(self.changes)} up to date."
        )
        return bool(self.changes)

    def send(self) -> None:
        sender = self._sender
        changing = {parcel.submission.key for parcel in self.changes}
        self._note(self.changes, arrived=False)
        try:
            sender.send(self._groups)
        finally:
            say(f"Sent to {len(sender.sent & changing)} of {len(changing)} students.")
            self._hold(sender.held.items())
            there = [
                p for key, p in self._parcels.items() if key in sender.sent or key not in changing
            ]
            self._note(there, arrived=True)
            for key, error in sender.failed.items():
                self._name(f"Failed, as {error}", self._parcels[key].marks)
            self._tell()
        if changing - sender.sent - sender.held.keys():
            raise CourseError("Not all was sent. Run this again: nothing is sent twice.")
        if self._canvas.settings.get("post_manually"):
            say("Students see it once you choose Post grades in Canvas's gradebook.")

    def _tell(self) -> None:
        for line in in_lines(self._named):
            warn(line)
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


def _is_a_change(parcel: Parcel) -> bool:
    return parcel.lacks_mark(parcel.submission) or parcel.lacks_comment(parcel.submission)


def _row(parcel: Parcel) -> tuple[str, str, str, str]:
    now = parcel.submission
    there = "excused" if now.fields.get("excused") else "" if now.mark is None else f"{now.mark:g}"
    who = label(parcel.marks.student, parcel.marks.name)
    return who, there, f"{parcel.mark:g}", "new" * parcel.lacks_comment(now)


def _agreed() -> bool:
    try:
        return input("Send this to Canvas? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        raise CourseError("Nobody is there to ask. Give --yes to send, or --dry-run.") from None
