"""Finds the answers in a notebook: between its own markers, or by comparing it with a worksheet."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from textwrap import shorten

from nbformat import NotebookNode

from perckit.checking.reading.statements import statements
from perclib.authoring.importing.cells import Gap, flagged, with_regions, written_answer
from perclib.errors import CourseError

# As in "# *****START OF YOUR CODE*****", "### START CODE HERE ###" and "# BEGIN SOLUTION".
MARKER = re.compile(r"\s*#[\W_]*(BEGIN|START|END)( OF)?( YOUR)? (CODE|SOLUTION|ANSWER)\b", re.I)
ANSWER_LABEL = re.compile(r"^.{0,30}\b(your )?(answer|solution)\W{0,3}:[^\w\s]*", re.I | re.M)
PLACEHOLDER = re.compile(r"\W*$|.{0,30}\b(answer|response|to ?do|fill|here)\b.{0,60}$", re.I)
BLANK = re.compile(r"\.\.\.|NotImplemented|\bpass\b|= *None|___|# *(TODO|YOUR)", re.IGNORECASE)
ASKS = re.compile(r"\A\s*\n|\?|\b(answer|solution|response|explain|question)\b", re.IGNORECASE)
SHOWS = re.compile(r"print\(|\w[\w.]*$")
LEAST_ALIKE = 0.3

Pair = tuple[NotebookNode | None, NotebookNode | None]


def from_markers(cell: NotebookNode) -> NotebookNode:
    """A cell of a notebook that marks its answers in a way of its own."""
    if cell.cell_type == "code":
        return _code(cell, marked(cell.source))
    if label := ANSWER_LABEL.search(cell.source):
        return written_answer(cell, cell.source[: label.end()], cell.source[label.end() :].strip())
    return cell


def marked(code: str) -> str:
    """With solution regions in place of its own markers."""
    parts: list[str | Gap] = []
    gap = None
    for line in code.split("\n"):
        if marker := MARKER.match(line):
            is_end = marker[1].upper() == "END"
            given = takewhile(lambda part: isinstance(part, str), reversed(parts))
            if is_end and any(_is_code(str(each)) for each in given):
                raise CourseError(f"`{line.strip()}` has no `# BEGIN SOLUTION`, in:\n{code:.600}")
            gap = None if is_end else Gap()
            parts += [gap] if gap else []
        else:
            (gap.answer if gap else parts).append(line)
    return with_regions(parts)


def compared(blank: str, solved: str) -> str:
    """`blank`, with a solution region wherever the code of `solved` differs from it."""
    doing = [
        [s.meaning for s in statements(c) if not SHOWS.match(s.meaning)] for c in (blank, solved)
    ]
    if doing[0] == doing[1] != [] and not BLANK.search(blank):
        return blank
    # Markers of its own would be taken for ours.
    old, new = (
        [line for line in c.rstrip().split("\n") if not MARKER.match(line)] for c in (blank, solved)
    )
    parts: list[str | Gap] = []
    matcher = SequenceMatcher(None, [*map(str.rstrip, old)], [*map(str.rstrip, new)], False)
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        gap = Gap(new[new_start:new_end], old[start:end])
        is_code = any(map(_is_code, gap.answer + gap.prompt))
        parts += [gap] if change != "equal" and is_code else gap.prompt
    return with_regions(parts)


def _is_code(line: str) -> bool:
    return bool(line.partition("#")[0].strip())


def from_worksheet(
    worksheet: Sequence[NotebookNode], answers: Sequence[NotebookNode], notes: list[str]
) -> Iterator[NotebookNode]:
    code = [[c.source for c in cells if c.cell_type == "code"] for cells in (worksheet, answers)]
    if len(BLANK.findall(str(code[0]))) < len(BLANK.findall(str(code[1]))):
        raise CourseError("The answers have more blanks than the worksheet. Are the two swapped?")
    question = ""
    for blank, solved in _pairs(worksheet, answers):
        old, new = (cell.source if cell else "" for cell in (blank, solved))
        question = old if blank else question
        if not (cell := blank or solved) or not (blank or new.strip()):
            continue
        if not new.strip() or old.split() == new.split():
            yield _code(cell, old) if cell.cell_type == "code" and solved and old.strip() else cell
        elif cell.cell_type == "code":
            yield _code(cell, compared(old, new))
        elif ASKS.search(f"{question}\n{new}") and (is_answered := _answer_in(old, new)):
            if solved and "attachments" in solved:
                cell.attachments = solved.attachments
            yield written_answer(cell, *is_answered)
        else:
            notes.append(f"Other text in the answers: {shorten(new, 70)}")
            yield from [blank] if blank else []


def _code(cell: NotebookNode, source: str) -> NotebookNode:
    cell.source = source
    is_answer = "### BEGIN SOLUTION" in source
    return flagged(cell, "answer" * is_answer, solution=is_answer, locked=not is_answer)


def _answer_in(blank: str, solved: str) -> tuple[str, str] | None:
    """The question and its answer, if the text has gained more than a change of wording."""
    old, new = ([line.strip() for line in text.strip().split("\n")] for text in (blank, solved))
    added = [line for line in solved.strip().split("\n") if line.strip() not in old]
    if added and all(PLACEHOLDER.match(line) for line in old if line not in new):
        question = [line for line in blank.split("\n") if line.strip() in new]
        return "\n".join(question), "\n".join(added)
    if solved.startswith(blank.rstrip()) and len(solved.split()) > len(blank.split()):
        return blank, solved.removeprefix(blank.rstrip()).strip()
    return None


def _pairs(worksheet: Sequence[NotebookNode], answers: Sequence[NotebookNode]) -> Iterator[Pair]:
    """The cells of both in order, each with its counterpart if it has one."""
    old, new = ([(c.cell_type, *c.source.split()) for c in cells] for cells in (worksheet, answers))
    words = [{word for cell in cells for word in cell[1:]} for cells in (old, new)]
    if len(words[0] & words[1]) < LEAST_ALIKE * len(words[0]):
        raise CourseError("The answers are not a copy of this worksheet: they share too little.")
    for change, a, b, c, d in SequenceMatcher(None, old, new, False).get_opcodes():
        cells = worksheet[a:b], answers[c:d]
        yield from zip(*cells, strict=True) if change == "equal" else _aligned(*cells)


def _aligned(old: Sequence[NotebookNode], new: Sequence[NotebookNode]) -> Iterator[Pair]:
    """Pairs the two cells that are most alike, then does the same above them and below them."""
    likeness = {
        (i, j): (SequenceMatcher(None, a.source.split(), b.source.split()).ratio(), -i - j)
        for i, a in enumerate(old)
        for j, b in enumerate(new)
        if a.cell_type == b.cell_type
    }
    if not likeness:
        yield from [*((cell, None) for cell in old), *((None, cell) for cell in new)]
        return
    i, j = max(likeness, key=likeness.__getitem__)
    yield from _aligned(old[:i], new[:j])
    yield old[i], new[j]
    yield from _aligned(old[i + 1 :], new[j + 1 :])
