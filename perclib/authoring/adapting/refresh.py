"""The first step of a build: write today's marks and figures into source/ and the notes."""

import os
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from perclib.authoring.adapting.dropped import dependents, dropped, mentions
from perclib.authoring.adapting.marks import mend_headings, names_of_marks, points
from perclib.authoring.build.notes import MARKER, read_notes
from perclib.authoring.build.products import notebook_bytes
from perclib.course.folder import Course, write_whole
from perclib.course.markup import Names, claims, filled, render
from perclib.course.source_notebooks import cell_place
from perclib.errors import refuse
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.loading import exercises_folder, load_module
from perclib.gradebook.mark_scheme import scaled_rubric
from perclib.terminal import say

FIGURES = "figures.py"
REWORD = "Reword these before you release the lesson:"


def refresh(course: Course, assignments: Iterable[str], check: bool = False) -> list[str]:
    """Updates the marks and figures, and returns the sentences that a person must reword.

    Those do not stop a build, since rewording needs the new pictures.
    With `check` nothing is written, and anything to write or to reword is an error.
    """
    revision = Revision()
    for assignment in assignments:
        revision.add(course, assignment)
    refuse(revision.problems)
    if check:
        stale = [f"  {os.path.relpath(path, course.root)}" for path in revision.files]
        refuse(stale, "Stale marks or figures. Run `perclib build`.")
        refuse(revision.doubts, REWORD)
    for path, content in revision.files.items():
        write_whole(path, content)
    # Each one is named, so that a figure that was changed by hand is not put back in silence.
    for change in revision.changes:
        say(change)
    return revision.doubts


@dataclass
class Revision:
    """Assignments that are brought up to date in memory."""

    files: dict[Path, bytes] = field(default_factory=dict)  # only those that change
    changes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # sentences that may have become untrue
    problems: list[str] = field(default_factory=list)  # these stop the build

    def add(self, course: Course, assignment: str) -> None:
        found = {path: course.read(path) for path in course.notebooks(assignment)}
        notebooks = deepcopy(found)
        catalogue = Catalogue.of(course.root, assignment)
        gone = dropped(notebooks.values(), catalogue)
        folder, module = exercises_folder(course.root), f"{assignment}/{FIGURES}"
        figures = vars(load_module(folder, module)) if (folder / module).is_file() else {}

        for path, notebook in notebooks.items():
            name = f"{assignment}/{path.name}"
            for index, problem in sorted(dependents(notebook, gone, catalogue)):
                self.problems.append(f"{cell_place(name, notebook.cells[index], index)}: {problem}")
            self._revise_notebook(name, notebook, figures, gone)
            if notebook != found[path]:
                self.files[path] = notebook_bytes(notebook)

        notes, text = read_notes(course, assignment)
        written, *generated = text.partition(MARKER)
        names = names_of_marks(*notebooks.values()) | figures
        revised = self._revised(notes.relative_to(course.root).as_posix(), written, names, gone)
        if revised != written:
            self.files[notes] = "".join([revised, *generated]).encode()

    def _revise_notebook(
        self, name: str, notebook: NotebookNode, figures: Names, gone: set[str]
    ) -> None:
        before = [cell.source for cell in notebook.cells]
        mend_headings(notebook)
        names = names_of_marks(notebook) | figures
        for index, cell in enumerate(notebook.cells):
            place = cell_place(name, cell, index)
            # Scaled to nothing, a rubric could never be scaled back.
            if "nbgrader" in cell.metadata and points(cell):
                cell.source = scaled_rubric(cell.source, points(cell))
            lines = zip(before[index].splitlines(), cell.source.splitlines(), strict=True)
            self.changes += [f"{place}: {new}" for old, new in lines if new != old][:1]
            in_prose = gone if cell.cell_type == "markdown" else set()
            cell.source = self._revised(place, cell.source, names, in_prose)

    def _revised(self, place: str, text: str, names: Names, gone: set[str]) -> str:
        def worked_out(work: Any, code: str, otherwise: Any) -> Any:
            try:
                return work(code, names)
            except Exception as error:
                self.problems.append(f"{place}: {code} cannot be worked out: {error!r}.")
                return otherwise

        def fill(template: str, present: str) -> str:
            if (new := str(worked_out(render, template, present))) != present:
                self.changes.append(f'{place}: "{present}" is now "{new}".')
            return new

        text = filled(text, fill)
        for claim, sentence in claims(text):
            if not worked_out(lambda code, names: bool(eval(code, names)), claim, True):
                self.doubts.append(f'{place}: this claim is now false: "{sentence}" ({claim})')
        for name in mentions(text, gone):
            self.doubts.append(f"{place}: it mentions `{name}`, which has been dropped.")
        return text
