"""Reads one cell of a notebook's JSON, trusting nothing in it to have the right type."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import md5
from typing import Any, Self

STUB = "YOUR ANSWER HERE"
# Less a closing remark in brackets, such as "(2 marks)".
HEADING = re.compile(r"^#{1,6} +(.{1,80}?)(?: \([^()]*\))? *$", re.MULTILINE)
FENCED = re.compile(r"^(```|~~~).*?^\1", re.MULTILINE | re.DOTALL)


@dataclass(eq=False)
class SavedCell:
    """A cell as the closing cell, the merge of a correction and the grader all read it."""

    kind: str  # "code", "markdown" or "raw"
    source: str
    id: str = ""
    flags: dict[str, Any] = field(default_factory=dict)  # nbgrader's metadata, as claimed
    outputs: list[dict[str, Any]] = field(default_factory=list)
    attachments: dict[str, Any] = field(default_factory=dict)
    run_number: int = 0  # its execution count, if it was run

    @classmethod
    def of(cls, cell: Mapping[str, Any]) -> Self:
        metadata, kind = as_dict(cell.get("metadata")), cell.get("cell_type", "code")
        return cls(
            kind=kind if kind in ("code", "raw") else "markdown",
            source=as_text(cell.get("source", cell.get("input"))),  # nbformat 3 had "input"
            id=as_text(cell.get("id")) or as_text(metadata.get("id")),  # Colab's is in the metadata
            flags=as_dict(metadata.get("nbgrader")),
            outputs=as_dicts(cell.get("outputs")),
            attachments=as_dict(cell.get("attachments")),
            run_number=count if isinstance(count := cell.get("execution_count"), int) else 0,
        )

    @property
    def grade_id(self) -> str:
        return as_text(self.flags.get("grade_id"))

    @property
    def is_answer(self) -> bool:
        return bool(self.flags.get("solution"))

    def is_as_released(self) -> bool:
        """By the checksum that nbgrader stores in each cell that it grades or locks."""
        grade = bool(self.flags.get("grade"))
        locked = not self.is_answer and (grade or bool(self.flags.get("locked")))
        fields = [self.source, self.kind, grade, self.is_answer, locked, self.grade_id]
        with suppress(LookupError, TypeError, ValueError, OverflowError):
            fields += [float(self.flags["points"])] if grade else []
            checksum = md5("".join(map(str, fields)).encode(), usedforsecurity=False)
            return bool(checksum.hexdigest() == self.flags["checksum"])
        return False


def with_stub_whole(text: str) -> str:
    """With STUB in place of each line that is over half of it, and has only lost letters."""

    def is_remnant(line: str) -> bool:
        letters = iter(STUB)
        return len(line) > len(STUB) / 2 and all(letter in letters for letter in line)

    return "\n".join(STUB if is_remnant(line.strip()) else line for line in text.split("\n"))


def last_heading(markdown: str, otherwise: str) -> str:
    """The last heading of a text. A comment in a block of code is none."""
    return str([otherwise, *HEADING.findall(FENCED.sub("", markdown))][-1])


def as_dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_dicts(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_text(value: object) -> str:
    """A notebook holds a text either whole or as a list of lines."""
    pieces = value if isinstance(value, list) else [value]
    text = "".join(piece for piece in pieces if isinstance(piece, str))
    return text.encode(errors="replace").decode()  # JSON allows lone surrogates; UTF-8 does not
