"""Finds an answer among the texts of cells. It reads text, so that broken code is found too."""

import re
from collections.abc import Sequence

NO_CODE = ("#", "%", "!", "get_ipython()")  # the last is a magic as the kernel stores it


def defining_cell(name: str, cells: Sequence[str]) -> str | None:
    """The last of `cells` that defines the variable `name`, or for "Class.method" the class."""
    word = re.escape(name.partition(".")[0])
    definition = (
        rf"^ *(?:def|class) +{word}\b|^(?:\w+ *, *)*{word}(?: *, *\w+)* *(?::[^=\n]+)?=(?!=)"
    )
    return next((cell for cell in reversed(cells) if re.search(definition, cell, re.M)), None)


def code_lines(cell: str) -> list[str]:
    """The lines of a cell, less blank ones, comments and magics."""
    lines = (line.rstrip() for line in cell.splitlines())
    return [line for line in lines if line and not line.lstrip().startswith(NO_CODE)]
