"""Recovers answers that would not run: beside a syntax error, in a text cell or a .py file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from textwrap import dedent, indent

from perckit.checking.reading.statements import (
    MOST_STATEMENTS,
    Statement,
    is_python,
    seems_to_define,
    statements,
    syntax_tree,
)
from perclib.repair.draft import Cell, Draft, code_of
from perclib.repair.findings import listed
from perclib.repair.student_notebook import MAX_CODE_CHARACTERS, clean
from perclib.repair.template import Place, Template

MOST_SCRIPTS = 10
MOST_BLOCKS_JOINED = 8  # a decorator, a bracket or a string can span several
CELL_MAGIC = re.compile(r"\A\s*%%.*")  # such as %%writefile
BLOCK_START = re.compile(r"\n(?![\s#]|(?:else|elif|except|finally)\b|$)")


@dataclass(frozen=True)
class Unrun:
    """Code of the student's that a run of the notebook would not get through."""

    origin: str
    statements: tuple[Statement, ...]
    cell: Cell | None = None
    module: str | None = None  # its name, if it can be imported


def unrun_code(draft: Draft) -> list[Unrun]:
    found = []
    for number, cell in enumerate(draft.cells, start=1):
        if _may_hide_code(cell, draft.template):
            origin = f"cell {number} of the file, which does not run as Python"
            found.append(Unrun(origin, _valid(CELL_MAGIC.sub("", cell.unfenced)), cell))
    scripts = [n for n in draft.files if n.lower().endswith(".py") and "/" not in n]
    for name in [name for name in scripts if name not in draft.template.files][:MOST_SCRIPTS]:
        code = clean(draft.files[name][:MAX_CODE_CHARACTERS].decode("utf-8-sig", errors="replace"))
        found.append(Unrun(name, _valid(code), module=name[:-3] if is_python(code) else None))
    return found


def _may_hide_code(cell: Cell, template: Template) -> bool:
    if cell.place and cell.place.is_answer and not cell.place.is_code_answer:
        return False
    text = cell.typed_text
    if cell.kind == "code":
        return bool(text) and not is_python(cell.source)  # a worksheet's blank need not be Python
    return bool(text) and any(seems_to_define(text, name) for name in template.names)


def recover_answers(draft: Draft, unrun: Sequence[Unrun]) -> None:
    """Give a cell to each answer that has no attempt in the notebook's valid code."""
    cells, template = draft.cells, draft.template
    code = [cell for cell in cells if cell.kind == "code"]
    imported = {name for cell in code for s in statements(cell.source) for name in s.modules}
    for place in template.code_answers if unrun else ():
        if any(_attempts(cell, place, template) for cell in code):
            continue
        own = draft.copies(place)
        holders = [each for each in unrun if _working(each, place, template)]
        if not holders:
            if any(not is_python(c.source) and not CELL_MAGIC.match(c.source) for c in own):
                draft.note(f"{place.subject} is not valid Python.")
            continue
        best = max(reversed(holders), key=lambda u: (u.cell in own, u.module in imported))
        working = _working(best, place, template)
        names = [name for name in place.names if any(name in s.binds for s in working)]
        if best.module in imported:
            source = f"from {best.module} import {', '.join(names)}"
            draft.note(f"Imported {listed(names)} from {best.origin}.")
        else:
            source = code_of(working)
            draft.review(f"Took {listed(names)} from {best.origin}.")
        position = cells.index(own[-1]) + 1 if own else len(cells)
        cells.insert(position, Cell("code", source, place=place))


def _attempts(cell: Cell, place: Place, template: Template) -> bool:
    """Outside its own cell, an import or a variable with a function's name does not count."""
    return any(
        cell.place is place or s.is_definition or not (s.is_import or place.asks_definition)
        for s in statements(cell.source)
        if template.is_written(s) and any(place.is_answered_by(s, name) for name in place.names)
    )


def _working(unrun: Unrun, place: Place, template: Template) -> list[Statement]:
    """The statements that define the answer, and those above them that they rely on."""
    others = set(template.names).difference(place.names)
    needed = set(place.names)
    kept: list[Statement] = []
    for statement in filter(template.is_written, reversed(unrun.statements)):
        if kept:
            is_needed = any(map(statement.touches, needed))
        else:
            is_fit = statement.is_definition or not (place.asks_definition or statement.is_import)
            is_needed = is_fit and not statement.binds.isdisjoint(needed)
        if is_needed:
            kept.insert(0, statement)
            needed |= statement.uses - others
    return kept


def _valid(source: str) -> tuple[Statement, ...]:
    return statements(source if is_python(source) else "\n".join(_valid_blocks(source)))


def _valid_blocks(source: str, *, in_class: bool = False) -> Iterator[str]:
    """The unindented blocks that parse, and of a class that does not, the methods that do."""
    blocks = BLOCK_START.split(dedent(source))[:MOST_STATEMENTS]
    while blocks:
        joins = ("\n".join(blocks[: n + 1]) for n in range(min(MOST_BLOCKS_JOINED, len(blocks))))
        count, valid = next(((n, j) for n, j in enumerate(joins, 1) if syntax_tree(j)), (1, ""))
        if not valid and not in_class and blocks[0].startswith("class "):
            header, _, body = blocks[0].partition("\n")
            methods = "\n".join(_valid_blocks(body, in_class=True))
            mended = f"{header}\n{indent(methods, '    ')}"
            valid = mended if syntax_tree(mended) else ""
        yield valid
        del blocks[:count]
