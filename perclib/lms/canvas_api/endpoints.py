"""One assignment in Canvas: what we ask of it, and what its answers mean."""

import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from perclib.errors import CourseError
from perclib.gradebook.facts import Facts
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


@dataclass(frozen=True)
class CanvasSubmission:
    """Canvas's record for one student who was set the work, handed in or not."""

    fields: Json
    kind: Kind  # of the id by which the student goes
    key: str

    @property
    def mark(self) -> float | None:
        """The mark as it was entered, before Canvas's own late policy takes any off."""
        mark: float | None = self.fields.get("entered_score", self.fields.get("score"))
        return mark

    @property
    def marked_as_missing(self) -> bool:
        """Whether Canvas's policy for missing work gave the mark, and the work came later."""
        return self.needs_grading and not self.fields.get("grader_id")

    @property
    def needs_grading(self) -> bool:
        """Whether work has come since the mark. Posting any mark, even the same, ends that."""
        return self.fields.get("grade_matches_current_submission") is False

    @property
    def attachments(self) -> list[Json]:
        return self.fields.get("attachments") or []

    @property
    def time(self) -> str | None:
        return _in_utc(self.fields.get("submitted_at"))

    @property
    def due(self) -> str | None:
        """The student's due date, moved if a teacher has set the status to None or Extended."""
        due = _in_utc(self.fields.get("cached_due_date"))
        forgiven = self.fields.get("late_policy_status") in ("none", "extended")
        return max(due or "", self.time) if forgiven and self.time else due

    @property
    def group(self) -> tuple[int, str] | None:
        group = self.fields.get("group") or {}
        return (group["id"], group.get("name") or str(group["id"])) if group.get("id") else None

    @property
    def comments(self) -> list[str]:
        """The text of each comment, the earliest first."""
        comments = sorted(self.fields.get("submission_comments") or [], key=lambda c: c["id"])
        return [comment.get("comment") or "" for comment in comments]


class CanvasAssignment:
    def __init__(self, address: str | None, facts: Facts) -> None:
        known = facts.class_list.address
        if not (address := address or known):
            raise CourseError(f"Give the assignment's address in Canvas: --canvas {EXAMPLE}")
        if not (parts := ADDRESS.fullmatch(address.strip().lower())):
            raise CourseError(f"--canvas takes an assignment's https address, such as {EXAMPLE}")
        origin = parts["origin"] + (parts["port"] or "").removesuffix(":443")
        self._course, self._path = parts["course"], f"{parts['course']}/assignments/{parts['id']}"
        self.address = f"{origin}/{self._path}"
        if known and not known.endswith(f"/{self._path}"):
            raise CourseError(f"This work is that of another assignment in Canvas: {known}")
        self.api = Api(origin)
        try:
            self.settings = self.api.call("GET", self._path)
        except RequestFailed as error:
            raise CourseError(f"{self.address} cannot be read: {error}.") from error
        self.name: str = self.settings.get("name", "")
        if self.settings.get("published") is False:
            raise CourseError(f"{self.name!r} is not published in Canvas. Publish it there first.")
        # Work that was collected under one kind of id goes back under it, whatever is set since.
        kinds = {kind for entry in facts.enrolled.values() if entry.senders for kind in entry.ids}
        hidden = self.settings.get("anonymize_students", self.settings.get("anonymous_grading"))
        self._anonymous = "anonymous" in kinds or (bool(hidden) and not kinds)

    @cached_property
    def users(self) -> dict[str, Listed]:
        """The course's students, by id. Canvas's test student is none."""
        asked = {"enrollment_type[]": "student", "include[]": "email"}
        return {
            str(user["id"]): Listed(
                user.get("sortable_name") or user.get("name") or "",
                {kind: str(user[field]) for kind, field in USER_IDS.items() if user.get(field)},
                enrolled=True,
            )
            for user in self.api.each(f"{self._course}/users", asked)
        }

    def listed(self, submission: CanvasSubmission) -> Listed:
        if submission.kind == "anonymous":
            return Listed("", {"anonymous": submission.key}, enrolled=True)
        return self.users[submission.key]

    def submissions(self) -> list[CanvasSubmission]:
        asked: Json = {"include[]": ["group", "submission_comments"]}
        asked |= {"anonymize_user_id": "true"} if self._anonymous else {}
        found = map(self._submission, self.api.each(f"{self._path}/submissions", asked))
        # A page may repeat a student, if the class changes while it is read.
        once = {
            each.key: each for each in found if each.kind == "anonymous" or each.key in self.users
        }
        return list(once.values())

    def _submission(self, fields: Json) -> CanvasSubmission:
        if self._anonymous and fields.get("anonymous_id"):
            return CanvasSubmission(fields, "anonymous", fields["anonymous_id"])
        return CanvasSubmission(fields, "lms_user", str(fields["user_id"]))

    def afresh(self, submission: CanvasSubmission) -> CanvasSubmission:
        fields = self.api.call("GET", self._of(submission), {"include[]": "submission_comments"})
        return CanvasSubmission(fields, submission.kind, submission.key)

    def deducts_for_lateness(self) -> bool:
        try:
            policy = self.api.call("GET", f"{self._course}/late_policy")["late_policy"]
        except NotFound:
            return False
        return bool(policy.get("late_submission_deduction_enabled"))

    def marked_together(self, submissions: Sequence[CanvasSubmission]) -> list[list[str]]:
        """The keys, in groups that share a mark: Canvas gives it to all who are members today."""
        category = self.settings.get("group_category_id")
        if not category or self.settings.get("grade_group_students_individually"):
            return [[submission.key] for submission in submissions]
        try:
            groups = self.api.each(f"{self._course}/groups", {"include[]": "users"})
            today = {
                str(user["id"]): group["id"]
                for group in groups
                if group.get("group_category_id") == category
                for user in group.get("users", [])
            }
        except NotFound:
            today = {}
        together: dict[Any, list[str]] = {}
        for each in submissions:
            group = today.get(each.key) or (each.group[0] if each.group else each.key)
            together.setdefault(group, []).append(each.key)
        return list(together.values())

    def attach(self, submission: CanvasSubmission, pages: Mapping[str, bytes]) -> list[int]:
        # The file belongs to the assignment. The user is only checked to be a student.
        user = submission.key if submission.kind == "lms_user" else min(self.users)
        path = f"{self._path}/submissions/{user}/comments/files"
        return [self.api.upload(path, name, page) for name, page in pages.items()]

    def update(
        self, submission: CanvasSubmission, mark: str | None, comment: str | None, files: list[int]
    ) -> CanvasSubmission:
        fields: Json = {}
        if mark is not None:
            fields |= {"submission[posted_grade]": mark, "prefer_points_over_scheme": "true"}
        if comment is not None:
            fields |= {
                "comment[text_comment]": html.escape(comment, quote=False),
                "comment[file_ids][]": files,
            }
            fields |= {"comment[attempt]": submission.fields.get("attempt")}
        answer = self.api.call("PUT", self._of(submission), fields)
        said = answer.get("submission_comments")
        if (
            comment
            and submission.group
            and said is not None
            and len(said) <= len(submission.comments)
        ):
            # An older Canvas has put it on the first member's work. This reaches every member.
            fields["comment[group_comment]"] = "true"
            answer = self.api.call("PUT", self._of(submission), fields)
        return CanvasSubmission(answer, submission.kind, submission.key)

    def _of(self, submission: CanvasSubmission) -> str:
        anonymous = "anonymous_" * (submission.kind == "anonymous")
        return f"{self._path}/{anonymous}submissions/{submission.key}"


def _in_utc(time: str | None) -> str | None:
    return time and f"{datetime.fromisoformat(time).astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
