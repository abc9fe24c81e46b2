"""One assignment in Canvas: what we ask of it, and what its answers mean."""

import html
import re
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from functools import cached_property
from pathlib import Path

from perclib.errors import CourseError
from perclib.gradebook.facts import Attempt, Facts
from perclib.lms.canvas_api.client import Api, Json, NotFound, RequestFailed
from perclib.lms.roster import Listed
from perclib.students.identity import Kind

ADDRESS = re.compile(
    r"(?P<origin>https://[a-z0-9.-]+|http://(?:localhost|127\.0\.0\.1))(?P<port>:\d+)?"
    r"(?:/api/v1)?/(?P<course>courses/[\d~]+)/"
    r"(?:assignments/|gradebook/speed_grader\?assignment_id=)(?P<id>[\d~]+)(?:[/?#&].*)?"
)
EXAMPLE = "https://canvas.example.edu/courses/12/assignments/34"
USER_IDS: dict[Kind, str] = {
    "lms_user": "id",
    "login": "login_id",
    "sis": "sis_user_id",
    "email": "email",
}
IN_FULL: Json = {"include[]": ["group", "submission_comments"]}


class CanvasSubmission:
    """Canvas's record for one student who was set the work, handed in or not."""

    def __init__(self, student: Listed, fields: Json) -> None:
        self.student, self.is_anonymous = student, "anonymous" in student.ids
        self.key = student.ids["anonymous" if self.is_anonymous else "lms_user"]
        self.group: Json = fields.get("group") or {}
        self.group_id: int | None = self.group.get("id")
        self.attempt: int | None = fields.get("attempt")
        self.attachments: list[Json] = fields.get("attachments") or []
        self.text: str = fields.get("body") or fields.get("url") or ""
        self.work = {file["id"] for file in self.attachments} or self.text
        self.time, self.late = _in_utc(fields.get("submitted_at")), bool(fields.get("late"))
        self.due = _in_utc(fields.get("cached_due_date"))
        if self.time and fields.get("late_policy_status") in ("none", "extended"):
            self.due = max(self.due or "", self.time)  # a teacher has forgiven any lateness
        # The mark as it was entered, before Canvas's own late policy takes any off.
        self.mark: float | None = fields.get("entered_score", fields.get("score"))
        self.excused = bool(fields.get("excused"))
        # Work has come since the mark. Posting any mark, even the same, ends that.
        self.needs_grading = fields.get("grade_matches_current_submission") is False
        # Canvas's policy for missing work gave the mark, and the work came later.
        self.marked_as_missing = self.needs_grading and not fields.get("grader_id")
        comments = sorted(fields.get("submission_comments") or [], key=lambda each: each["id"])
        self.comments: list[str] = [each.get("comment") or "" for each in comments]

    def has_mark(self, mark: float | None) -> bool:
        if mark is None or self.mark is None:
            return mark == self.mark
        return abs(mark - self.mark) < 0.005

    def still_is(self, collected: Attempt) -> bool:
        """Whether no work has come since, and none was withdrawn. A download has no times."""
        if not self.time:
            return False
        if collected.time:
            return self.time <= collected.time
        return not collected.order or all(f["id"] <= collected.order for f in self.attachments)


class CanvasAssignment:
    def __init__(self, address: str | None, facts: Facts) -> None:
        known = facts.class_list.address
        if not (address := address or known):
            raise CourseError(f"Give the assignment's address in Canvas: --canvas {EXAMPLE}")
        if not (parts := ADDRESS.fullmatch(address.strip().lower())):
            raise CourseError(f"--canvas takes an assignment's https address, such as {EXAMPLE}")
        origin = parts["origin"] + (parts["port"] or "").removesuffix(":443")
        self._course, self.path = parts["course"], f"{parts['course']}/assignments/{parts['id']}"
        self.address = f"{origin}/{self.path}"
        if known and not known.endswith(self.path):
            raise CourseError(f"This work is that of another assignment in Canvas: {known}")
        self.api = Api(origin)
        try:
            self.settings = self.api.call("GET", self.path)
        except RequestFailed as error:
            raise CourseError(f"{self.address} cannot be read: {error}.") from error
        self.name: str = self.settings.get("name", "")
        if self.settings.get("published") is False:
            raise CourseError(f"{self.name!r} is not published in Canvas. Publish it there first.")
        # Work that was collected under one kind of id goes back under it, whatever is set since.
        kinds = {kind for entry in facts.enrolled.values() if entry.senders for kind in entry.ids}
        hidden = self.settings.get("anonymize_students", self.settings.get("anonymous_grading"))
        self._anonymous = "anonymous" in kinds or (bool(hidden) and not kinds)

    def maximum(self) -> Decimal:
        """The points that it is out of. An error if Canvas would take no marks."""
        if self.settings.get("moderated_grading") and not self.settings.get("grades_published"):
            raise CourseError(f"{self.name!r} is moderated, so Canvas takes no final marks yet.")
        points = self.settings.get("points_possible")
        if not points or self.settings.get("grading_type") in ("pass_fail", "not_graded"):
            raise CourseError(f"{self.name!r} takes no points. In Canvas, give it some.")
        return Decimal(str(points))

    @cached_property
    def _students(self) -> dict[str, Listed]:
        """Those of the course, by id. Canvas's test student is not among them."""
        asked = {"enrollment_type[]": "student", "include[]": "email"}
        return {
            str(user["id"]): Listed(
                user.get("sortable_name") or user.get("name") or "",
                {kind: str(user[field]) for kind, field in USER_IDS.items() if user.get(field)},
                enrolled=True,
            )
            for user in self.api.each(f"{self._course}/users", asked)
        }

    @cached_property
    def submissions(self) -> list[CanvasSubmission]:
        asked = IN_FULL | ({"anonymize_user_id": "true"} if self._anonymous else {})
        found = []
        for fields in self.api.each(f"{self.path}/submissions", asked):
            if self._anonymous and fields.get("anonymous_id"):
                unnamed = Listed("", {"anonymous": fields["anonymous_id"]}, enrolled=True)
                found.append(CanvasSubmission(unnamed, fields))
            elif student := self._students.get(str(fields["user_id"])):
                found.append(CanvasSubmission(student, fields))
        # A page may repeat a student, if the class changes while it is read.
        return list({each.key: each for each in found}.values())

    def afresh(self, submission: CanvasSubmission) -> CanvasSubmission:
        return self._call("GET", submission, IN_FULL)

    @cached_property
    def deducts_for_lateness(self) -> bool:
        with suppress(NotFound):
            policy = self.api.call("GET", f"{self._course}/late_policy")["late_policy"]
            return bool(policy.get("late_submission_deduction_enabled"))
        return False

    @cached_property
    def marked_together(self) -> list[list[CanvasSubmission]]:
        """In groups that share a mark: Canvas gives it to all who are members today."""
        category = self.settings.get("group_category_id")
        if not category or self.settings.get("grade_group_students_individually"):
            return [[submission] for submission in self.submissions]
        today: dict[str, int] = {}
        with suppress(NotFound):
            for group in self.api.each(f"{self._course}/groups", {"include[]": "users"}):
                if group.get("group_category_id") == category:
                    today |= {str(user["id"]): group["id"] for user in group.get("users", [])}
        together = defaultdict(list)
        for each in self.submissions:
            together[today.get(each.key) or each.group_id or each.key].append(each)
        return list(together.values())

    def attach(self, submission: CanvasSubmission, page: Path) -> int:
        """Uploads a file for a comment, and returns its id."""
        # The file belongs to the assignment. The user is only checked to be a student.
        user = min(self._students) if submission.is_anonymous else submission.key
        return self.api.upload(f"{self.path}/submissions/{user}/comments/files", page)

    def post(
        self, submission: CanvasSubmission, mark: str | None, comment: str | None, files: list[int]
    ) -> CanvasSubmission:
        """Posts a mark, a comment with its files, or both. Returns what Canvas then has."""
        fields: Json = {}
        if mark:
            fields |= {"submission[posted_grade]": mark, "prefer_points_over_scheme": "true"}
        if comment:
            fields["comment[text_comment]"] = html.escape(comment, quote=False)
            fields |= {"comment[file_ids][]": files, "comment[attempt]": submission.attempt}
        after = self._call("PUT", submission, fields)
        if comment and submission.group_id and len(after.comments) <= len(submission.comments):
            # An older Canvas has put it on the first member's work. This reaches every member.
            return self._call("PUT", submission, fields | {"comment[group_comment]": "true"})
        return after

    def _call(self, method: str, submission: CanvasSubmission, fields: Json) -> CanvasSubmission:
        kind = "anonymous_submissions" if submission.is_anonymous else "submissions"
        answer = self.api.call(method, f"{self.path}/{kind}/{submission.key}", fields)
        return CanvasSubmission(submission.student, answer)


def _in_utc(time: str | None) -> str | None:
    return time and f"{datetime.fromisoformat(time).astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
