"""Updates quoted marks as nbgrader makes a release. Figures are left to `perclib build`."""

from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor

from perclib.authoring.adapting.marks import mend_headings, names_of_marks, points
from perclib.course.markup import filled, render, without_markup
from perclib.gradebook.mark_scheme import scaled_rubric


class FillInMarks(NbGraderPreprocessor):
    """Bring the marks up to date, and take out the markup that says where figures come from."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        mend_headings(nb)
        names = names_of_marks(nb)

        def fill(template: str, present: str) -> str:
            try:
                return render(template, names)
            except NameError:  # a figure of the data, which `perclib build` has filled in
                return present

        for cell in nb.cells:
            if "nbgrader" in cell.metadata:
                cell.source = scaled_rubric(cell.source, points(cell))
            cell.source = without_markup(filled(cell.source, fill))
        return nb, resources
