"""Lets nbgrader's formgrader and its `generate_feedback` show perclib's pages."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from markupsafe import escape
from nbconvert.exporters import Exporter
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode
from nbformat.v4 import new_notebook

from perclib.course.folder import Course
from perclib.course.regions import flags, is_written
from perclib.errors import CourseError
from perclib.gradebook.cell_marks import Rubrics
from perclib.gradebook.cells import cell_path
from perclib.gradebook.mark_scheme import scheme_of
from perclib.gradebook.marks import Mark, StudentMarks, by_work
from perclib.gradebook.opening import class_marks, open_gradebook
from perclib.gradebook.rubrics import Rubric
from perclib.report.feedback import Feedback
from perclib.report.instructor_notebook import InstructorNotebook
from perclib.report.outputs import outputs_html
from perclib.report.prose import displayable

Resources = dict[str, Any]

# nbgrader's templates write these into the page as they are.
STUDENTS_WORDS = ("student", "first_name", "last_name", "notebook_path")


class FeedbackExporter(Exporter):
    """Makes `nbgrader generate_feedback` write the page that `perclib report` writes."""

    file_extension = ".html"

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
        assignment, name = resources["assignment_id"], resources["notebook_id"]
        marked: dict[str, tuple[Rubric, Mark]] = {}
        try:
            # From above the student's folder, where a file of theirs could pass for the settings.
            course = Course.around(folder.parents[1])
            source, config = course.path("source"), course.config
        except CourseError:
            source, config = folder.parents[2] / "source", self.config
        else:
            with suppress(CourseError):  # the formgrader can do without
                marked = _rubrics_and_marks(course, assignment, resources["student"])
        original = InstructorNotebook(source / assignment / f"{name}.ipynb", config)

        def shown(cell: NotebookNode) -> dict[str, Any]:
            grade_id, guide = flags(cell).get("grade_id", ""), None
            if is_written(asked := original.cells.get(grade_id, {})):
                scheme = scheme_of(asked, float(flags(asked).get("points", 0)), original.regions)
                rubric, mark = marked.get(cell_path(name, grade_id), (scheme.rubric, None))
                words = {"cell_type": "markdown", "source": _guide(scheme.advice, rubric, mark)}
                guide = original.own_html(asked | {"source": scheme.model}, words)
            return {
                "metadata": {"nbgrader": flags(cell) | {"grade_id": escape(grade_id)}},
                "kind": "code" if cell.cell_type == "code" else "prose",
                "source": original.html(cell, folder),
                "outputs": outputs_html(cell.get("outputs", [])),
                "scheme": guide,
            }

        resources["cells"] = [shown(cell) for cell in nb.cells]
        for name in STUDENTS_WORDS:
            resources[name] = str(escape(displayable(resources[name] or "")))
        # The template gets nothing else of the notebook: no raw output, widget state or metadata.
        return new_notebook(), resources


def _rubrics_and_marks(
    course: Course, assignment: str, student: str
) -> dict[str, tuple[Rubric, Mark]]:
    """Today's rubrics and marks by cell, once the formgrader's rows for the student follow them."""
    if not course.private.is_dir():
        return {}  # perclib has never been used in this course
    with open_gradebook(course, assignment) as gradebook, gradebook.changing([student]):
        work = by_work(gradebook.results([student])).get(student)
        pairs = zip(gradebook.rules.cells, work.cells if work else [], strict=False)
        return {cell.path: (Rubrics(gradebook.facts, cell).current, mark) for cell, mark in pairs}


def _guide(advice: str, rubric: Rubric, mark: Mark | None) -> str:
    """The advice, the rubric and any doubts about the mark, in Markdown for the marker."""
    chosen = {item.id: " **(chosen)**" for item in mark.applied} if mark else {}
    items = [
        f"- ({item.points:g}) {item.criterion or item.sentence}{chosen.get(item.id, '')}"
        for item in rubric.items
    ]
    doubts = [f"**{reason.text}**" for reason in mark.reviews] if mark else []
    return "\n\n".join([advice, "\n".join(items), *doubts])
