"""Small labs, as their instructors would have written them."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell


def write(path, *cells):
    """A cell is code unless it begins with "md:" or "raw:"."""
    makers = {"md": new_markdown_cell, "raw": new_raw_cell}

    def made(cell):
        kind, _, text = cell.partition(":")
        return makers[kind](text) if kind in makers else new_code_cell(cell)

    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=[made(c) if isinstance(c, str) else c for c in cells]), path)
    return path


def question(settings, answer, *tests):
    block = ["raw:# BEGIN TESTS", *tests, "raw:# END TESTS"] if tests else []
    solution = ["raw:# BEGIN SOLUTION", answer, "raw:# END SOLUTION"]
    return [f"raw:# BEGIN QUESTION\n{settings}", *solution, *block, "raw:# END QUESTION"]
