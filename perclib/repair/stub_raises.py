"""Comments out the stub's `raise` where it stops an answer that was written around it."""

import ast
from collections.abc import Iterator

from perckit.checking.reading.statements import parse
from perclib.repair.draft import Draft
from perclib.repair.template import Place


def disable_stub_raises(draft: Draft) -> None:
    for place in draft.template.code_answers:
        (answer,) = draft.copies(place)
        if "raise " not in answer.source or answer.source == place.released:
            continue
        lines = answer.source.split("\n")
        for node in _in_the_way(answer.source, place):
            lines[node.lineno - 1] = lines[node.lineno - 1].replace("raise", "# raise", 1)
            # Inside a function it made the student's own check fail, so they may not have finished.
            tell = draft.review if node.col_offset else draft.note
            tell(f"{place.subject} still had the stub's raise, and was marked without it.")
        answer.source = "\n".join(lines)


def _in_the_way(source: str, place: Place) -> Iterator[ast.Raise]:
    lines, given = source.split("\n"), [*place.released.split("\n"), "raise NotImplementedError()"]
    for node in ast.walk(parse(source)):
        if not isinstance(block := getattr(node, "body", None), list):
            continue
        text = (line for s in block for line in lines[s.lineno - 1 : s.end_lineno])
        if all(place.is_untouched(line) or line.strip().startswith("#") for line in text):
            continue
        # At the end of a function or a cell, or below a return, it stops nothing.
        for statement in block[:-1] if isinstance(node, ast.FunctionDef | ast.Module) else block:
            if isinstance(statement, ast.Return):
                break
            if isinstance(statement, ast.Raise) and lines[statement.lineno - 1] in given:
                yield statement
