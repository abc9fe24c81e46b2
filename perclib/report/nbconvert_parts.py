"""The two classes that `perclib.report.formgrader.configure` names in nbgrader's configuration."""

from pathlib import Path
from typing import Any

from markupsafe import escape
from nbconvert.exporters import Exporter
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode
from nbformat.v4 import new_notebook
from traitlets import default

from perclib.course.folder import Course
from perclib.course.regions import flags
from perclib.errors import CourseError
from perclib.gradebook.marks import StudentMarks
from perclib.gradebook.opening import class_marks
from perclib.report.cells import Sources, outputs_html
from perclib.report.feedback import Feedback
from perclib.report.original import Original
from perclib.report.prose import plain

Resources = dict[str, Any]

# nbgrader's templates write these into the page as they are.
STUDENTS_WORDS = ("student", "first_name", "last_name", "notebook_path")


class FeedbackExporter(Exporter):
    """Makes `nbgrader generate_feedback` write the page that `perclib report` writes."""

    @default("file_extension")
    def _html(self) -> str:
        return ".html"

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._course = Course(Path(options["parent"].coursedir.root))
        self._assignments: dict[str, tuple[Feedback, dict[str, StudentMarks]]] = {}

    def from_filename(
        self, filename: str, resources: Resources | None = None, **_: Any
    ) -> tuple[Any, Resources]:
        resources = self._init_resources(resources)
        which = resources["nbgrader"]
        assignment = which["assignment"]
        if assignment not in self._assignments:
            students = class_marks(self._course, assignment)
            groups = [each.shared for each in students if each.shared]
            marks = {each.student: each for each in (*groups, *students)}
            self._assignments[assignment] = Feedback(self._course, assignment), marks
        feedback, marks = self._assignments[assignment]
        return feedback.page(marks[which["student"]], which["notebook"]), resources


class MarkersView(Preprocessor):
    """Hands the formgrader's template inert cells, each written answer with its mark scheme.

    The nbgrader_config.json that installs with perclib names it for every HTML exporter of
    nbgrader's. It leaves all but the formgrader's alone.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        exporter = options["parent"]
        self._in_formgrader = exporter.template_name == "formgrade"
        if self._in_formgrader:
            exporter.extra_template_paths = [str(Path(__file__).with_name("templates"))]
            exporter.template_file = "formgrade.html.j2"
            # Otherwise a notebook is validated again after each of a dozen idle preprocessors.
            exporter.optimistic_validation = True

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        if not self._in_formgrader:
            return nb, resources
        folder = Path(resources["metadata"]["path"])
        source = resources["assignment_id"], f"{resources['notebook_id']}.ipynb"
        try:
            # From above the student's folder, where a file of theirs could pass for the settings.
            course = Course.around(folder.parents[1])
            original = Original(course.path("source", *source), course.config)
        except CourseError:
            original = Original(folder.parents[2].joinpath("source", *source), self.config)
        sources = Sources(original)

        def shown(cell: NotebookNode) -> dict[str, Any]:
            scheme = original.mark_scheme(cell)
            grade_id = escape(flags(cell).get("grade_id", ""))
            return {
                "metadata": {"nbgrader": flags(cell) | {"grade_id": grade_id}},
                "kind": "code" if cell.cell_type == "code" else "prose",
                "source": sources.of(cell, cell.source, folder),
                "outputs": outputs_html(cell.get("outputs", [])),
                "scheme": scheme and sources.instructors(scheme),
            }

        resources["cells"] = [shown(cell) for cell in nb.cells]
        for name in STUDENTS_WORDS:
            resources[name] = str(escape(plain(resources[name] or "")))
        # The template gets nothing else of the notebook: no raw output, widget state or metadata.
        return new_notebook(), resources
