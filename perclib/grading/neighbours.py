"""What a notebook needs of the others beside it: to run them, or to read what they write."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from nbformat import NotebookNode, from_dict

from perclib.course.regions import flags
from perclib.course.source_notebooks import SourceNotebook
from perclib.grading.graded_folders import notebook_bytes

# Errs towards yes, which costs only time.
MAY_WRITE = re.compile(
    r"open\(|save|write|dump|export|\.to_|tofile|mkdir|makedirs|shutil|connect|shelve|subprocess"
    r"|system\(|^\s*(!|%%|%run|%store)",
    re.MULTILINE,
)


def without_hidden_tests(notebook: NotebookNode, source: SourceNotebook) -> NotebookNode:
    """The code of a restored notebook, as it would stand in the student's own folder."""
    released = {flags(cell).get("grade_id"): cell.source for cell in source.released.cells}
    cells = []
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        is_ours = flags(cell) and not flags(cell).get("solution")
        text = released.get(flags(cell).get("grade_id"), "") if is_ours else cell.source
        cells.append({**cell, "source": text, "outputs": [], "execution_count": None})
    stripped: NotebookNode = from_dict({**notebook, "cells": cells})
    return stripped


def may_write(notebook: NotebookNode, files: Mapping[str, bytes]) -> bool:
    modules = [
        data.decode(errors="replace") for name, data in files.items() if name.endswith(".py")
    ]
    return any(map(MAY_WRITE.search, [*(cell.source for cell in notebook.cells), *modules]))


def notebooks_named(
    notebook: NotebookNode, others: Mapping[str, NotebookNode | bytes]
) -> dict[str, bytes]:
    """The files of those `others` that its code names, or that theirs does."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    found: dict[str, bytes] = {}
    while named := [n for n in others if n not in found and PurePosixPath(n).name in code]:
        for name in named:
            other = others[name]
            found[name] = other if isinstance(other, bytes) else notebook_bytes(other)
            code += found[name].decode(errors="replace")
    return found
