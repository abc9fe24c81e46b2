"""Comments out the stub's `raise` where it stops an answer that was written around it."""

import ast
from collections.abc import Iterator, Sequence

from perckit.checking.reading.statements import syntax_tree
from perclib.repair.findings import Findings
from perclib.repair.matching import copies
from perclib.repair.reading import Cell
from perclib.repair.template import Place, Template


def disable_leftover_raises(cells: Sequence[Cell], template: Template, findings: Findings) -> None:
    for place in template.code_answers:
        (main,) = copies(cells, place)
        may_have_one = "raise " in main.source and main.source != place.released
        tree = syntax_tree(main.source) if may_have_one else None
        lines = main.source.split("\n")
        for leftover in list(_leftovers(tree, lines, place)) if tree else ():
            lines[leftover.lineno - 1] = lines[leftover.lineno - 1].replace("raise", "# raise", 1)
            # Inside a function it made the student's own check fail, so they may not have finished.
            (findings.review if leftover.col_offset else findings.notes).append(
                f"{place.subject} still had the stub's raise, and was marked without it."
            )
        main.source = "\n".join(lines)


def _leftovers(tree: ast.Module, lines: list[str], place: Place) -> Iterator[ast.Raise]:
    given = [*place.released.split("\n"), "raise NotImplementedError()"]
    for node in ast.walk(tree):
        block = getattr(node, "body", None)
        if not isinstance(block, list):
            continue
        text = "\n".join(line for s in block for line in lines[s.lineno - 1 : s.end_lineno])
        if place.is_untouched("\n".join(s for s in text.split("\n") if s.strip()[:1] != "#")):
            continue
        # At the end of a function or a cell, or below a return, it stops nothing.
        for statement in block[:-1] if isinstance(node, ast.FunctionDef | ast.Module) else block:
            if isinstance(statement, ast.Return):
                break
            if isinstance(statement, ast.Raise) and lines[statement.lineno - 1] in given:
                yield statement
