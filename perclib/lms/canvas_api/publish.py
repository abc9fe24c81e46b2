"""`perclib publish`: show what would change in Canvas, ask, and send it."""

from collections.abc import Iterable
from pathlib import Path

from filelock import FileLock, Timeout

from perclib.course.folder import Course, scratch_folder, write_files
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
from perclib.lms.canvas_api.sending import send_updates
from perclib.lms.canvas_api.updates import Update, before_our_penalty, comment_on, free_to_go
from perclib.lms.outgoing import HELD, Outgoing, in_lines, matched, record_deliveries, select
from perclib.report.command import pages_of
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
    lock = FileLock(course.private / f"publish-{assignment}.lock", blocking=False)
    try:
        with lock, scratch_folder(course.private / "publishing" / assignment) as pages:
            with for_writing(course, assignment, dry_run) as gradebook:
                publication = Publication(gradebook, canvas, overwrite, so_far, pages)
            publication.show()
            if publication.changes and not dry_run and (yes or _agreed()):
                publication.send()
            elif publication.changes:
                say("Nothing was sent.")
    except Timeout:
        raise CourseError(f"Another perclib is publishing {assignment}.") from None


class Publication:
    """An update for each student whose mark may go. The gradebook is open only to plan them."""

    def __init__(
        self, gradebook: Gradebook, address: str | None, overwrite: bool, so_far: bool, pages: Path
    ) -> None:
        self._course, self._assignment = gradebook.course, gradebook.assignment
        self._canvas = canvas = CanvasAssignment(address, gradebook.facts)
        self._maximum, self._overwrite, students = canvas.maximum(), overwrite, gradebook.results()
        if all(student.score is None for student in students):
            raise CourseError(f"Nothing is graded. Run `perclib grade {self._assignment}` first.")
        if not (rows := matched(students, class_rows(canvas))):
            raise CourseError(
                f"Nobody in Canvas's {canvas.name!r} can be matched to a student here. "
                "If the address is right, run `perclib collect` with it as --canvas."
            )
        going, self._named = select(gradebook, NAME, rows, so_far)
        self._cautions = [*unapplied(gradebook.rules, students)]
        self._feedback = Feedback(self._course, self._assignment)
        self._updates: dict[str, Update] = {}
        submissions = {each.key: each for each in canvas.submissions}
        for marks in progress(going, "Writing feedback", len(going)):
            if row := rows.get(marks.student):
                key = row.ids.get("anonymous") or row.ids["lms_user"]
                self._updates[key] = self._update(gradebook, marks, submissions[key], pages)
            else:
                self._name(HELD + NOT_IN_CANVAS, marks)
        for together in canvas.marked_together:
            for update in free_to_go(together, self._updates, overwrite):
                update.has_arrived = not (update.lacks_mark or update.lacks_comment)
        self._drop_held_back()
        self.changes = [update for update in self._updates.values() if not update.has_arrived]

    def _update(
        self, gradebook: Gradebook, marks: StudentMarks, submission: CanvasSubmission, folder: Path
    ) -> Update:
        if submission.late and self._canvas.deducts_for_lateness:
            if not any(each.kind in ("late", "late-flag") for each in marks.reasons):
                self._name(NOT_LATE_HERE, marks)
            elif marks.late_penalty:
                self._name("Sent without our late penalty, as Canvas has its own", marks)
            marks = before_our_penalty(marks)
        # An older Canvas shows one member's comment to another, so a group's has nothing personal.
        shown = marks.shared if submission.group_id and marks.shared else marks
        write_files(folder / marks.student, pages := pages_of(shown, self._feedback))
        deliveries = gradebook.facts.of(Delivery, marks.student)
        return Update(
            marks,
            submission,
            mark=float(Outgoing.of(marks).scaled(self._maximum)),
            comment=comment_on(shown, pages, self._maximum, of_the_group=shown is not marks),
            pages=folder / marks.student,
            collected=collected_from(NAME, gradebook.facts, shown.student),
            earlier=[each for each in deliveries if each.address.endswith(self._canvas.path)],
        )

    def show(self) -> None:
        if self.changes:
            headings = "student", "in Canvas", "new mark", "comment and page"
            show_table(headings, map(_row, self.changes))
        self._warn(self._cautions)
        say(
            f"{self._canvas.name!r}, out of {float(self._maximum):g}, at {self._canvas.address}: "
            f"{len(self.changes)} to send, {len(self._updates) - len(self.changes)} up to date."
        )

    def send(self) -> None:
        self._record(self.changes)  # also before sending, so that a kill loses nothing
        try:
            send_updates(self._canvas, self._updates, self._overwrite)
        finally:
            sent = sum(update.has_arrived for update in self.changes)
            say(f"Sent to {sent} of {len(self.changes)} students.")
            self._drop_held_back()
            self._record(update for update in self._updates.values() if update.has_arrived)
            unsent = [update for update in self._updates.values() if not update.has_arrived]
            for update in unsent:
                if update.failure:
                    self._name(f"Failed, as {update.failure}", update.marks)
            self._warn([])
        if unsent:
            raise CourseError("Not all was sent. Run this again: nothing is sent twice.")
        if self._canvas.settings.get("post_manually"):
            say("Students see it once you choose Post grades in Canvas's gradebook.")

    def _record(self, updates: Iterable[Update]) -> None:
        deliveries = (
            Delivery(
                student=each.marks.student,
                lms=NAME,
                mark=each.mark,
                score=each.marks.score,
                address=self._canvas.address,
                key=each.submission.key,
                arrived=each.has_arrived,
            )
            for each in updates
        )
        with open_gradebook(self._course, self._assignment) as gradebook:
            record_deliveries(gradebook, deliveries)

    def _drop_held_back(self) -> None:
        for key, update in list(self._updates.items()):
            if update.held_back:
                self._name(HELD + update.held_back, self._updates.pop(key).marks)

    def _name(self, heading: str, marks: StudentMarks) -> None:
        self._named[heading].append(label(marks.student, marks.name))

    def _warn(self, cautions: Iterable[str]) -> None:
        for line in (*cautions, *in_lines(self._named)):
            warn(line)
        self._named.clear()


def _row(update: Update) -> tuple[str, str, str, str]:
    now = update.submission
    there = "excused" if now.excused else "" if now.mark is None else f"{now.mark:g}"
    who = label(update.marks.student, update.marks.name)
    return who, there, f"{update.mark:g}", "new" if update.lacks_comment else ""


def _agreed() -> bool:
    try:
        return input("Send this to Canvas? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        raise CourseError("Nobody is there to ask. Give --yes to send, or --dry-run.") from None
