"""Who may open the page. A marker's link holds a secret, and lasts until it is withdrawn."""

import hashlib
import secrets
from pathlib import Path

from pydantic import BaseModel, ValidationError

from perclib.course.folder import write_whole
from perclib.errors import CourseError
from perclib.gradebook.facts import FORMGRADER

INSTRUCTOR = "Instructor"
LONGEST_NAME = 60


class _LinksFile(BaseModel):
    port: int
    tokens: dict[str, str]


class Links:
    """The markers' secrets. They are kept with the port, so that open tabs outlast a restart."""

    def __init__(self, path: Path) -> None:
        self._path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.parent.chmod(0o700)  # for the instructor's account alone
        self.port = 0
        self.tokens = {INSTRUCTOR: secrets.token_hex(16)}
        if path.exists():
            try:
                kept = _LinksFile.model_validate_json(path.read_bytes())
            except ValidationError as error:
                raise CourseError(f"{path} is damaged. Delete it to get new links.") from error
            self.port, self.tokens = kept.port, self.tokens | kept.tokens

    def marker(self, token: str) -> str | None:
        given = token.encode(errors="replace")
        found = (n for n, t in self.tokens.items() if secrets.compare_digest(t.encode(), given))
        return next(found, None)

    def alias(self, student: str) -> str:
        """What the page calls a submission. No marker can work out whose it is."""
        return hashlib.sha256(f"{self.tokens[INSTRUCTOR]} {student}".encode()).hexdigest()[:16]

    def invite(self, name: str) -> None:
        """Makes a link for a marker, unless they have one."""
        name = " ".join(name.split())
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            raise CourseError(f"A marker needs a name of 1 to {LONGEST_NAME} characters.")
        if name.casefold() in (INSTRUCTOR.casefold(), FORMGRADER):
            raise CourseError(f"The name {name!r} is taken. Choose another for this marker.")
        if name.casefold() not in map(str.casefold, self.tokens):
            self.tokens[name] = secrets.token_hex(16)
            self.save()

    def withdraw(self, name: str) -> None:
        if name == INSTRUCTOR:
            raise CourseError("The instructor's own link cannot be withdrawn.")
        self.tokens.pop(name, None)
        self.save()

    def save(self) -> None:
        kept = _LinksFile(port=self.port, tokens=self.tokens)
        write_whole(self._path, kept.model_dump_json(indent=1).encode())
