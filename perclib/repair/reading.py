"""Reads a student's notebook as simple cells, trusting nothing in it to have the right type."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from perckit.checking.output.receipt import passed_checks
from perckit.start.merge import unchanged_cells, without_note

MAX_CELLS = 2_000
MAX_LINES = 50_000
MAX_CODE_CHARACTERS = 1_000_000
CONFLICT = re.compile(r"^(<{7}|>{7}) ", re.MULTILINE)
PICTURES = ("image/png", "image/jpeg", "image/gif")
OTHER_FORMATS = {
    rb"%PDF": "a PDF",
    rb"(?i)<(!doctype|html|head|body|meta|\?xml|!--)": "an HTML page",
    rb"PK\x03\x04": "a zip archive or an Office document",
    rb"\{\\rtf": "a rich text document",
    rb"\x89PNG|\xff\xd8\xff": "a picture",
    rb"version https://git-lfs": "a Git LFS pointer",
}


class Unreadable(Exception):
    """The message is what follows the file's name: "is empty"."""


@dataclass(eq=False)
class Cell:
    kind: str
    source: str
    id: str = ""
    flags: dict[str, Any] = field(default_factory=dict)  # nbgrader's metadata, as claimed
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)
    is_as_packed: bool = False  # by the notebook's record of its release, which may be an old one
    place: int | None = None  # the instructor's cell that it stands for, once matched

    @property
    def grade_id(self) -> str:
        return _text(self.flags.get("grade_id"))


@dataclass(frozen=True)
class Work:
    """A notebook as it was handed in."""

    cells: list[Cell]
    kernel: str
    # The exercises whose check passed on this very code, with the versions that it ran under.
    passed_checks: dict[str, dict[str, str]] = field(default_factory=dict)


def read_work(content: bytes) -> Work:
    try:
        notebook = _mapping(json.loads(content, strict=False))
    except RecursionError:
        raise Unreadable("is nested more deeply than the limit of about 1,000 levels") from None
    except ValueError as error:
        raise Unreadable(_cause(content, error)) from None
    sheets = _mappings(notebook.get("worksheets")) or [notebook]  # nbformat 3 had worksheets
    found = [cell for sheet in sheets for cell in _mappings(sheet.get("cells"))]
    if not found:
        raise Unreadable("has no cells")
    if len(found) > MAX_CELLS:
        raise Unreadable(f"has {len(found):,} cells, and the limit is {MAX_CELLS:,}")
    cells = [_cell(cell) for cell in found]
    for cell in cells:
        cell.source = without_note(cell.source)
    with suppress(LookupError, TypeError, AttributeError, ValueError, RecursionError):
        for cell, is_unchanged in zip(cells, unchanged_cells(notebook), strict=True):
            cell.is_as_packed = is_unchanged
    if sum(len(cell.source) for cell in cells if cell.kind == "code") > MAX_CODE_CHARACTERS:
        raise Unreadable(f"has more code than the limit of {MAX_CODE_CHARACTERS:,} characters")
    if sum(cell.source.count("\n") for cell in cells) > MAX_LINES:
        raise Unreadable(f"has more lines in its cells than the limit of {MAX_LINES:,}")
    kernel = _mapping(_mapping(notebook.get("metadata")).get("kernelspec")).get("name")
    saved = [
        {"cell_type": cell.kind, "source": cell.source, "outputs": _mappings(raw.get("outputs"))}
        for cell, raw in zip(cells, found, strict=True)
    ]
    return Work(cells, _text(kernel), passed_checks({"cells": saved}))


def clean(source: str) -> str:
    """With one kind of line end, and without the unseen characters that Python refuses."""
    return re.sub(r"\r\n?", "\n", source).replace("\0", "").replace("\ufeff", "")


def _cause(content: bytes, error: ValueError) -> str:
    start = content[:1024].removeprefix(b"\xef\xbb\xbf").lstrip()
    if not content.strip(b"\xef\xbb\xbf\0 \t\r\n"):
        return "is empty"
    for signature, what in OTHER_FORMATS.items():
        if re.match(signature, start):
            return f"is {what}, not a notebook"
    if re.search(CONFLICT.pattern.encode(), content, re.MULTILINE):
        return "holds the conflict markers of an unfinished git merge"
    if not start.startswith(b"{"):
        return "is not a notebook: it is not JSON"
    if not isinstance(error, json.JSONDecodeError):
        cut = isinstance(error, UnicodeDecodeError) and error.end == len(error.object)
        return "is truncated" if cut else f"is damaged: {error}"
    if error.msg.startswith("Unterminated") or "\n" not in error.doc[error.pos :].rstrip():
        return f"is truncated: it breaks off at line {error.lineno}"
    return f"is damaged: it stops being JSON at line {error.lineno}"


def _cell(cell: dict[str, Any]) -> Cell:
    metadata = _mapping(cell.get("metadata"))
    kind = cell.get("cell_type", "code")
    attachments = {
        _text(name): {mime: _text(bundle[mime]) for mime in PICTURES if mime in _mapping(bundle)}
        for name, bundle in _mapping(cell.get("attachments")).items()
    }
    return Cell(
        kind=kind if kind in ("code", "raw") else "markdown",
        source=clean(_text(cell.get("source", cell.get("input")))),
        id=_text(cell.get("id")) or _text(metadata.get("id")),  # Colab's is in the metadata
        flags=_mapping(metadata.get("nbgrader")),
        attachments={name: bundle for name, bundle in attachments.items() if bundle},
    )


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _mappings(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _text(value: object) -> str:
    pieces = value if isinstance(value, list) else [value]
    text = "".join(piece for piece in pieces if isinstance(piece, str))
    return text.encode(errors="replace").decode()  # JSON allows lone surrogates; UTF-8 does not
