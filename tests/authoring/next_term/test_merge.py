import json

import pytest

from perclib.authoring.build.notes import MARKER
from perclib.authoring.next_term.merge import merge_file


def notebook(text, **cell):
    """ "a=1/2 b=3" has two cells, a and b. The first has two lines."""
    parts = (each.split("=") for each in text.split())
    cell = {"cell_type": "code", "metadata": {}} | cell
    cells = [cell | {"id": name, "source": lines.replace("/", "\n")} for name, lines in parts]
    return json.dumps({"cells": cells, "metadata": {}}).encode()


@pytest.mark.parametrize(
    ("mine", "new", "expected", "conflicts"),
    [
        ("a=M/2/3 b=4 c=5", "a=1/2/N b=4 c=N", "a=M/2/N b=4 c=N", 0),
        ("a=M/2/3 b=4 c=5", "a=N/2/N b=4 c=N", "a=M/2/3 b=4 c=N", 1),
        ("a=X/2/M b=4 c=5", "a=X/2/3 b=N c=5", "a=X/2/M b=N c=5", 0),
        ("a=1/2/3 m=M b=4 c=5", "a=1/2/3 b=4 n=N c=5", "a=1/2/3 m=M b=4 n=N c=5", 0),
        ("a=1/2/3 c=5", "a=1/2/3 b=4", "a=1/2/3", 0),
        ("a=1/2/3 c=5", "a=1/2/3 b=N c=N", "a=1/2/3 c=N", 1),
        ("a=1/2/3 b=M c=5", "a=1/2/3 c=5", "a=1/2/3 b=M c=5", 1),
        ("a=1/2/3 c=5", "a=1/2/3 n=N b=4 c=5", "a=1/2/3 c=5", 1),
        ("c=5 a=1/2/3 b=4", "a=1/2/3 n=N b=4 c=N", "c=N a=1/2/3 n=N b=4", 0),
        ("a=1/2/3 b=4 m=M c=5", "b=4 a=1/2/3 c=5", "b=4 m=M a=1/2/3 c=5", 0),
        ("x=1/2/3 y=4 z=5", "a=1/2/3 b=N c=5", "x=1/2/3 b=N z=5", 0),
    ],
)
def test_notebooks_merge_cell_by_cell(mine, new, expected, conflicts):
    merged, found = merge_file("x.ipynb", *map(notebook, ("a=1/2/3 b=4 c=5", mine, new)))
    cells = [(cell["id"], "".join(cell["source"])) for cell in json.loads(merged)["cells"]]
    assert " ".join(map("=".join, cells)).replace("\n", "/") == expected
    assert len(found) == conflicts


def test_points_are_an_edit_and_outputs_are_not():
    base, new = (notebook(text, metadata={"nbgrader": {"points": 1}}) for text in ("a=1", "a=N"))
    mine = notebook("a=1", metadata={"nbgrader": {"points": 5}}, outputs=[{}], execution_count=3)
    merged, conflicts = merge_file("x.ipynb", base, mine, new)
    [cell] = json.loads(merged)["cells"]
    assert (cell["source"], cell["outputs"], conflicts) == (["N"], [], [])
    assert cell["metadata"] == {"nbgrader": {"points": 5}}


def test_windows_line_ends_and_what_a_build_wrote_are_no_edits():
    base, mine, new = (
        f"{first}\n\n{second}\n{MARKER}\n{built}".encode()
        for first, second, built in ("12a", "M2b", "1Nc")
    )
    merged = f"M\n\nN\n{MARKER}\nc".encode()
    assert merge_file("notes.md", base, mine.replace(b"\n", b"\r\n"), new) == (merged, [])
