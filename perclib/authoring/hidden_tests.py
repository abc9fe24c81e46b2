"""A step of nbgrader's generate_assignment, which spares the author the hidden test's lines."""

from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor

from perclib.course.folder import Course
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cells import CHECK_CALL, HIDDEN_CALL, completed, is_test


class AddHiddenTests(NbGraderPreprocessor):
    """Below `check("name")`, grade the exercise on its hidden cases too."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        checks = [cell for cell in nb.cells if is_test(cell) and CHECK_CALL.search(cell.source)]
        if bare := [cell for cell in checks if not HIDDEN_CALL.search(cell.source)]:
            root = Course.around(Path(self.parent.coursedir.root)).root
            catalogue = Catalogue.of(root, resources["nbgrader"]["assignment"])
            for cell in bare:
                cell.source = completed(cell.source, catalogue)
        return nb, resources
