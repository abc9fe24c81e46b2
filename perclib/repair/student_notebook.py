"""Reads a notebook that was handed in, within limits, or says why it cannot be read."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from perckit.checking.output.receipt import PassedCheck, passed_checks
from perckit.saved_cell import as_dict, as_dicts, as_text
from perckit.start.merge import unchanged_cells, without_note
from perclib.repair.draft import Cell
from perclib.repair.template import lines_of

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


@dataclass
class Work:
    """A notebook as it was handed in."""

    cells: list[Cell]
    kernel: str = ""

    @cached_property
    def lines(self) -> set[str]:
        return {line for cell in self.cells for line in lines_of(cell.source)}

    @property
    def code(self) -> str:
        return "\n".join(cell.source for cell in self.cells if cell.kind == "code")

    @property
    def passed_checks(self) -> dict[str, PassedCheck]:
        code = [cell for cell in self.cells if cell.kind == "code"]
        cells = [{"cell_type": "code", "source": c.source, "outputs": c.outputs} for c in code]
        return passed_checks({"cells": cells})


def read_work(content: bytes) -> Work:
    try:
        notebook = as_dict(json.loads(content, strict=False))
    except RecursionError:
        raise Unreadable("is nested more deeply than the limit of about 1,000 levels") from None
    except ValueError as error:
        raise Unreadable(_cause(content, error)) from None
    sheets = as_dicts(notebook.get("worksheets")) or [notebook]  # nbformat 3 had worksheets
    found = [cell for sheet in sheets for cell in as_dicts(sheet.get("cells"))]
    if not found:
        raise Unreadable("has no cells")
    if len(found) > MAX_CELLS:
        raise Unreadable(f"has {len(found):,} cells, and the limit is {MAX_CELLS:,}")
    cells = [Cell.of(cell) for cell in found]
    with suppress(LookupError, TypeError, AttributeError, ValueError, RecursionError):
        for cell, is_unchanged in zip(cells, unchanged_cells(notebook), strict=True):
            cell.is_as_packed = is_unchanged
    for cell in cells:
        cell.source = without_note(clean(cell.source))
        # What the checks have noted lies there. The rest can be large, and is never used.
        cell.outputs = [{"metadata": output.get("metadata")} for output in cell.outputs]
        cell.attachments = {
            as_text(name): pictures
            for name, bundle in cell.attachments.items()
            if (pictures := {m: as_text(bundle[m]) for m in PICTURES if m in as_dict(bundle)})
        }
    if sum(len(cell.source) for cell in cells if cell.kind == "code") > MAX_CODE_CHARACTERS:
        raise Unreadable(f"has more code than the limit of {MAX_CODE_CHARACTERS:,} characters")
    if sum(cell.source.count("\n") for cell in cells) > MAX_LINES:
        raise Unreadable(f"has more lines in its cells than the limit of {MAX_LINES:,}")
    kernel = as_dict(as_dict(notebook.get("metadata")).get("kernelspec")).get("name")
    return Work(cells, as_text(kernel))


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
