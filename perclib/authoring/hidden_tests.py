"""A step of nbgrader's generate_assignment, which spares the author the hidden test's lines."""

from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor

from perclib.course.regions import Regions
from perclib.exercises.cells import HIDDEN_CALL, is_test, named_in
from perclib.exercises.loading import exercises_folder, load_exercises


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
