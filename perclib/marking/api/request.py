"""Who is asking, and the fields that they sent."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from perclib.errors import CourseError
from perclib.marking.links import INSTRUCTOR

Json = dict[str, Any]
Value = TypeVar("Value", str, int, bool)

LONGEST_TEXT = 10_000  # characters
LARGEST_NUMBER = 10**9


class Forbidden(CourseError):
    """The link is good, but not for this."""


@dataclass(frozen=True)
class Request:
    marker: str
    fields: Mapping[str, object]

    @classmethod
    def parse(cls, marker: str, body: bytes) -> "Request":
        try:
            fields = json.loads(body)
        except (ValueError, RecursionError) as error:
            raise CourseError("The request is not JSON.") from error
        return cls(marker, {"request": fields}).part("request")

    def require_instructor(self) -> None:
        if self.marker != INSTRUCTOR:
            raise Forbidden("Only the instructor can do this.")

    def has(self, name: str) -> bool:
        return self.fields.get(name) is not None

    def text(self, name: str, longest: int = LONGEST_TEXT) -> str:
        text = self._one(name, str, self.fields.get(name, ""))
        if len(text) > longest:
            raise CourseError(f"The {name} is longer than {longest:,} characters.")
        return text.encode(errors="replace").decode()

    def flag(self, name: str) -> bool:
        return self._one(name, bool, self.fields.get(name, False))

    def number(self, name: str) -> float:
        value = self.fields.get(name)
        if isinstance(value, bool) or not (
            isinstance(value, int | float) and abs(value) < LARGEST_NUMBER
        ):
            raise _malformed(name)
        return round(value, 6) + 0.0

    def each(self, name: str, kind: type[Value]) -> list[Value]:
        return [self._one(name, kind, value) for value in self._list(name)]

    def part(self, name: str) -> "Request":
        if not isinstance(fields := self.fields.get(name), dict):
            raise _malformed(name)
        return Request(self.marker, fields)

    def parts(self, name: str) -> list["Request"]:
        return [Request(self.marker, {name: fields}).part(name) for fields in self._list(name)]

    def _list(self, name: str) -> list[object]:
        if not isinstance(values := self.fields.get(name, []), list):
            raise _malformed(name)
        return values

    def _one(self, name: str, kind: type[Value], value: object) -> Value:
        if not isinstance(value, kind):
            raise _malformed(name)
        return value


def _malformed(name: str) -> CourseError:
    return CourseError(f"The field {name!r} is missing, or is not of the right kind.")
