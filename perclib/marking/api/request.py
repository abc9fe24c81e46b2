"""Who is asking, and the fields that they sent."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, ValidationError

from perclib.errors import CourseError
from perclib.gradebook.reasons import Reason
from perclib.gradebook.rubrics import Item
from perclib.marking.groups import Choice
from perclib.marking.links import INSTRUCTOR

Json = dict[str, Any]
Id = Annotated[str, Field(max_length=64)]


class Refusal(CourseError):
    """An error with an HTTP status of its own, and perhaps `more` fields for the page."""

    def __init__(self, status: int, reason: str, **more: object) -> None:
        super().__init__(reason)
        self.status, self.more = status, more


class Member(BaseModel):
    """One of the answers that a mark is for, as `member_json` gave it."""

    id: Id
    work: str  # as in `Run.work`
    version: int  # the id of its HandMark, or 0


class Request(BaseModel, allow_inf_nan=False):
    """What the page has sent. Each action reads the fields that it needs."""

    marker: str = ""
    tab: Id = ""
    names: bool = False  # whether students' names are shown
    question: str = ""
    id: Id = ""  # a submission's alias, as are `last` and `passed`
    alone: bool = False  # without the rest of its group
    last: Id = ""
    passed: set[Id] = set()
    members: list[Member] = []
    choice: Choice = Choice()
    step: int = 0  # a tab numbers its saves, so that none clashes with its own last
    old: Item | None = None
    new: Item | None = None
    reviews: list[Reason] = []
    name: str = ""  # of a marker

    @classmethod
    def parse(cls, marker: str, body: bytes) -> Self:
        try:
            return cls.model_validate_json(body, strict=True).model_copy(update={"marker": marker})
        except ValidationError as error:
            first = error.errors()[0]
            field = " ".join(map(str, first["loc"])) or "request"
            raise CourseError(f"The {field} is not valid: {first['msg']}.") from error

    def require_instructor(self) -> None:
        if self.marker != INSTRUCTOR:
            raise Refusal(403, "Only the instructor can do this.")
