"""Lets `nbgrader autograde` run perclib's grader. See `perclib.config.configure`."""

import weakref
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters.base import NbGraderException

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.database import sole_writer
from perclib.gradebook.opening import open_gradebook
from perclib.grading.assignment import Assignment
from perclib.grading.control import ControlRun
from perclib.grading.graded_folders import GradedFolders
from perclib.grading.pending import Pending
from perclib.grading.running.runner import Runner


def expect_notebooks(assignment: str, student: str, notebooks: list[str]) -> None:
    """Have nbgrader ask for the assignment's notebooks, whatever the student's files are called."""
    folder = Path(notebooks[0]).parent
    # nbgrader runs its hooks from the course's root.
    notebooks[:] = [str(folder / path.name) for path in Course(Path.cwd()).notebooks(folder.name)]


class Grader(NotebookExporter):
    """nbgrader asks for each notebook twice. The first request grades the whole submission."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._loaded: dict[str, tuple[Assignment, Runner, ControlRun]] = {}
        # Before nbgrader deletes a folder of autograded/, or writes into a gradebook that was lost.
        folders = [Path(folder) for folder in self._converter.assignments]
        try:
            for name in {folder.name for folder in folders}:
                self._load(name)
                with sole_writer(self._course), open_gradebook(self._course, name) as gradebook:
                    gradebook.catch_up({f.parent.name for f in folders if f.name == name})
        except CourseError as error:
            self.log.error("%s", error)
            raise NbGraderException(str(error)) from error

    def from_filename(  # type: ignore[override]  # like its base, it returns text
        self, filename: str, resources: dict[str, Any] | None = None, **options: Any
    ) -> tuple[str, dict[str, Any]]:
        resources = {**(resources or {}), "output_extension": ".ipynb"}
        ids = resources["nbgrader"]
        if filename == self._converter.notebooks[0]:
            self._grade(ids["assignment"], ids["student"])
            if str(Path(filename).parent) == max(self._converter.assignments):
                self._open.close()
        folder = self._course.path("autograded", ids["student"], ids["assignment"])
        return (folder / f"{ids['notebook']}.ipynb").read_text(encoding="utf-8"), resources

    def _load(self, name: str) -> None:
        """Refuses if students' code cannot be confined here."""
        assignment = Assignment(self._course, name)
        runner = Runner(
            assignment.sources,
            assignment.catalogue,
            private=(self._course.root,),
            limits=assignment.limits,
            keys=self._course.key_store,
        )
        self._loaded[name] = assignment, self._open.enter_context(runner), ControlRun(assignment)

    def _grade(self, name: str, student: str) -> None:
        assignment, runner, control = self._loaded[name]
        with sole_writer(self._course), open_gradebook(self._course, name) as gradebook:
            gradebook.follow_source(assignment.notebooks, [student])
            pending = Pending(assignment, gradebook, GradedFolders(self._course, name), student)
            for outcome in control.outcomes([*pending.jobs.values()], partial(map, runner.run)):
                pending.finish(outcome)
            pending.record()
            marks, *_ = gradebook.results([student])
        for note in marks.notes:
            self.log.warning("%s (%s): %s", student, marks.status, note)

    @property
    def _converter(self) -> Any:
        return self.parent

    @cached_property
    def _course(self) -> Course:
        course = Course(Path(self._converter.coursedir.root).resolve())
        # nbgrader's command line and its other configuration files may have had their say.
        vars(course).update(config=self.config, directory=self._converter.coursedir)
        return course

    @cached_property
    def _open(self) -> ExitStack:
        """One warm runner serves the class. nbgrader gives no signal if it ends early."""
        stack = ExitStack()
        weakref.finalize(self, stack.close)
        return stack
