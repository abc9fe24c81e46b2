"""The steps that perclib adds to nbgrader's generate_assignment."""

import re
from html import unescape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.utils import is_solution

from perclib.course.regions import Regions, prompted
from perclib.exercises.cells import HIDDEN_CALL, is_test, named_in
from perclib.exercises.loading import exercises_folder, load_exercises

BLANK = re.compile(r"^\w+ = \.\.\.", re.MULTILINE)
LAST_STUB = re.compile(r"\n# YOUR CODE HERE\nraise NotImplementedError\(\)\s*\Z")
PICTURE_DEFINITION = re.compile(r"^ {0,3}(\[[^]\n]+\]): *<?(?:data|attachment):.*\n?", re.MULTILINE)


class AddHiddenTests(NbGraderPreprocessor):
    """Adds `grade("name")` to a test cell that only checks one exercise and hides nothing."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        begin, end = Regions(self.config).hidden
        for cell in filter(is_test, nb.cells):
            names = named_in(cell.source)
            hides = begin.lower() in cell.source.lower() or HIDDEN_CALL.search(cell.source)
            if len(names) == 1 and not hides and names[0] in _exercise_names(resources):
                hidden = f'from perclib.exercises import grade\ngrade("{names[0]}")'
                cell.source = f"{cell.source.rstrip()}\n### {begin}\n{hidden}\n### {end}"
        return nb, resources


def _exercise_names(resources: Any) -> list[str]:
    # nbgrader runs its steps from the course's root.
    folder = exercises_folder(Path.cwd())
    return [each.name for each in load_exercises(folder, resources["nbgrader"]["assignment"])]


class KeepBlanksOnly(NbGraderPreprocessor):
    """Leaves out the usual stub below a blank or a prompt, where it would go on raising."""

    def preprocess_cell(self, cell: NotebookNode, resources: Any, _: int) -> tuple[Any, Any]:
        if is_solution(cell) and BLANK.search(cell.source):
            cell.source = LAST_STUB.sub("", cell.source)
        cell.source = prompted(cell.source) if is_solution(cell) else cell.source
        return cell, resources


class ClearTraces(NbGraderPreprocessor):
    """Drop the pictures that no text shows any more, and the saved outputs of widgets."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        nb.metadata.pop("widgets", None)
        for cell in (cell for cell in nb.cells if cell.cell_type != "code"):
            text = PICTURE_DEFINITION.sub("", cell.source).lower()
            for definition in PICTURE_DEFINITION.finditer(cell.source):
                if definition[1].lower() not in text:
                    cell.source = cell.source.replace(definition[0], "")
            for name in unshown_attachments(cell):
                del cell.attachments[name]
        return nb, resources


def unshown_attachments(cell: NotebookNode) -> list[str]:
    texts = f"{cell.source}\n{unquote(unescape(cell.source))}"
    return [
        name
        for name in cell.get("attachments", {})
        if not re.search(rf"attachment:{re.escape(name)}(?![\w.-])", texts)
    ]
