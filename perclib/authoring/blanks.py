"""A step of nbgrader's generate_assignment, for answers that are worked out by hand."""

import re
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.utils import is_solution

BLANK = re.compile(r"^\w+ = \.\.\.", re.MULTILINE)
LAST_STUB = re.compile(r"\n# YOUR CODE HERE\nraise NotImplementedError\(\)\s*\Z")


class KeepBlanksOnly(NbGraderPreprocessor):
    """Below `x = ...`, the usual stub would go on raising after the blank has been filled in."""

    def preprocess_cell(self, cell: NotebookNode, resources: Any, _: int) -> tuple[Any, Any]:
        if is_solution(cell) and BLANK.search(cell.source):
            cell.source = LAST_STUB.sub("", cell.source)
        return cell, resources
