"""A step of nbgrader's generate_assignment, for what an answer leaves behind once it is cut out."""

import re
from html import unescape
from typing import Any
from urllib.parse import unquote

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor

PICTURE_DEFINITION = re.compile(r"^ {0,3}(\[[^]\n]+\]): *<?(?:data|attachment):.*\n?", re.MULTILINE)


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
