"""The parts of an instructor's cell that students may not see, as the course marks them."""

import json
import re
from pathlib import Path
from textwrap import indent
from typing import Any

from traitlets.config import Config

CellJson = dict[str, Any]
Region = tuple[str, str]  # the words that begin it, and those that end it

SOLUTION = "BEGIN SOLUTION", "END SOLUTION"
HIDDEN = "BEGIN HIDDEN TESTS", "END HIDDEN TESTS"
SCHEME = "BEGIN MARK SCHEME", "END MARK SCHEME"
STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
# Lines that begin so, just above a solution region, are what students see in place of the stub.
PROMPT = "### PROMPT"
PROMPTS = re.compile(rf"(?m)^((?:[ \t]*{PROMPT}.*\n)+).*# YOUR CODE HERE\n.*NotImplementedError.*")


class Regions:
    """The words that begin and end each kind of region in one course."""

    def __init__(self, config: Config) -> None:
        def region(section: str, option: str, usual: Region) -> Region:
            return (
                config[section].get(f"begin_{option}_delimeter", usual[0]),
                config[section].get(f"end_{option}_delimeter", usual[1]),
            )

        self.hidden = region("ClearHiddenTests", "test", HIDDEN)
        self.scheme = region("ClearMarkScheme", "mark_scheme", SCHEME)
        self.solution = region("ClearSolutions", "solution", SOLUTION)

    def public(self, cell: CellJson) -> str:
        """The source of a cell, graded or original, less all that a student may not see."""
        source = split(split(joined(cell["source"]), self.hidden)[0], self.scheme)[0]
        # In an answer cell, whatever stands in a solution region is the student's own.
        return source if flags(cell).get("solution") else split(source, self.solution)[0]


def read_cells(path: Path) -> list[CellJson]:
    """A notebook's cells. nbformat would validate them too, which takes longer than using them."""
    cells: list[CellJson] = json.loads(path.read_bytes())["cells"]
    return [cell | {"source": joined(cell["source"])} for cell in cells]


def lines_inside(source: str, region: Region) -> set[int]:
    """The numbers, from 1, of the lines between a region's markers."""
    found, inside = set(), False
    for number, line in enumerate(source.split("\n"), start=1):
        if region[0] in line or region[1] in line:
            inside = region[0] in line
        elif inside:
            found.add(number)
    return found


def stubbed(source: str, region: Region) -> str:
    """The code with nbgrader's stub, suitably indented, in place of each region."""
    begin, end = map(re.escape, region)
    regions = re.compile(rf"^([ \t]*).*{begin}(?s:.*?)(?:{end}.*|\Z)", re.MULTILINE)
    return prompted(regions.sub(lambda found: indent(STUB, found[1]), source))


def prompted(code: str) -> str:
    """The code with the author's prompts in place of the stubs that follow them."""
    return PROMPTS.sub(lambda found: re.sub(f"{PROMPT} ?", "", found[1]).rstrip(), code)


def joined(text: str | list[str]) -> str:
    return text if isinstance(text, str) else "".join(text)


def flags(cell: CellJson) -> dict[str, Any]:
    """The cell's nbgrader metadata."""
    return dict(cell.get("metadata", {}).get("nbgrader", {}))


def is_written(cell: CellJson) -> bool:
    """Whether a person marks it."""
    kind = flags(cell)
    return bool(kind.get("task") or (kind.get("solution") and kind.get("grade")))


def split(source: str, region: Region) -> tuple[str, str]:
    """What lies outside the regions, and what lies inside. One that never ends takes the rest."""
    begin, end = region
    if begin not in source:
        return source.strip("\n"), ""
    outside: list[str] = []
    inside: list[str] = []
    lines = outside
    for line in source.split("\n"):
        if begin in line or end in line:
            lines = inside if begin in line else outside
        else:
            lines.append(line)
    return "\n".join(outside).strip("\n"), "\n".join(inside)
