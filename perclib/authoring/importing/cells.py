"""Writes answers, tests and solution regions as nbgrader and perclib mark them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode

from perclib.course.folder import NBGRADER_SCHEMA
from perclib.course.regions import PROMPT

SAYS_NOTHING = re.compile(r"\s*(\.\.\.|pass|raise NotImplementedError.*)?\s*(#.*)?")


@dataclass
class Gap:
    """Lines of a model answer, and those that students see in their place."""

    answer: list[str] = field(default_factory=list)
    prompt: list[str] = field(default_factory=list)


def with_regions(parts: Iterable[str | Gap]) -> str:
    """Code from its given lines and its gaps. Gaps that touch become one solution region."""
    merged: list[str | Gap] = []
    for part in parts:
        if isinstance(part, Gap) and merged and isinstance(last := merged[-1], Gap):
            merged[-1] = Gap(last.answer + part.answer, last.prompt + part.prompt)
        else:
            merged.append(part)
    has_prompt = any(isinstance(part, Gap) and part.prompt for part in merged)
    lines = ([part] if isinstance(part, str) else _region(part, has_prompt) for part in merged)
    return "\n".join(line for each in lines for line in each)


def _region(gap: Gap, cell_has_prompt: bool) -> Iterator[str]:
    margin = _margin(next((line for line in gap.answer + gap.prompt if line.strip()), ""))
    if not all(map(SAYS_NOTHING.fullmatch, gap.prompt)):
        yield from (f"{_margin(line)}{PROMPT} {line.strip()}".rstrip() for line in gap.prompt)
    elif cell_has_prompt and not gap.prompt:
        yield margin + PROMPT  # these lines go without a trace
    else:
        yield from (line for line in gap.prompt if line.lstrip().startswith("#"))
    yield from (f"{margin}### BEGIN SOLUTION", *gap.answer, f"{margin}### END SOLUTION")


def _margin(line: str) -> str:
    return line.removesuffix(line.lstrip())


def flagged(cell: NotebookNode, grade_id: str = "", **flags: Any) -> NotebookNode:
    """`cell`, with nbgrader's metadata. One that has `points` is graded."""
    usual = {"grade": "points" in flags, "solution": False, "locked": False, "task": False}
    name = re.sub(r"[^\w-]", "-", grade_id, flags=re.ASCII)
    cell.metadata.nbgrader = usual | flags | {"grade_id": name, "schema_version": NBGRADER_SCHEMA}
    return cell


def written_answer(
    cell: NotebookNode, given: str, model: str, grade_id: str = "", points: float = 1
) -> NotebookNode:
    """`cell`, as a question that a person marks."""
    cell.source = f"{given}\n\n=== BEGIN SOLUTION ===\n{model}\n=== END SOLUTION ===".lstrip()
    return flagged(cell, grade_id, solution=True, points=points)
