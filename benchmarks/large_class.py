"""A large graded class, made quickly by copying the grading of a few simulated students."""

import json
import os
import shutil
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from random import Random

from perclib.authoring.build.command import build
from perclib.authoring.init import init
from perclib.authoring.simulated import hand_in
from perclib.authoring.simulated_prose import Prose
from perclib.course.folder import Course
from perclib.course.regions import flags, is_written, read_cells
from perclib.gradebook.answers import answers_in
from perclib.gradebook.cells import GradedCell
from perclib.gradebook.facts import Fact, Run
from perclib.gradebook.opening import for_writing, sync_assignment
from perclib.grading.grade import grade
from perclib.grading.graded_folders import notebook_digest


def graded_samples(folder: Path, assignments: list[str], size: int) -> Course:
    if folder.exists():
        return Course(folder)
    course = init(folder)
    for assignment in assignments:
        build(course, assignment)
        hand_in(course, assignment, size)
        grade(course, assignment)
    return course


def large_class(samples: Course, folder: Path, assignments: list[str], size: int) -> Course:
    """Each student has a sample's code and marks, and written answers of their own."""
    if folder.exists():
        return Course(folder)
    graded = shutil.ignore_patterns("submitted", "autograded", "gradebook.db", "backups")
    course = Course(shutil.copytree(samples.root, folder, ignore=graded))
    for assignment in assignments:
        with for_writing(samples, assignment) as gradebook:
            originals = [(s.attempt, s.run) for s in gradebook.results() if s.attempt and s.run]
        sync_assignment(course, assignment)
        with for_writing(course, assignment) as gradebook:
            writer = _Writer(samples, course, assignment, gradebook.rules.cells)
            facts: list[Fact] = []
            for number, (attempt, run) in zip(range(size), cycle(originals)):
                student = f"student-{number:04}"
                sample = samples.path("submitted", run.student, assignment)
                handed_in = course.path("submitted", student, assignment)
                shutil.copytree(sample, handed_in, copy_function=os.link)
                own = writer.with_own_answers(student, run)
                facts += replace(attempt, student=student), replace(own, student=student)
            gradebook.add(*facts)
    return course


class _Writer:
    def __init__(self, samples: Course, course: Course, name: str, cells: list[GradedCell]) -> None:
        self._samples, self._course, self._name, self._cells = samples, course, name, cells
        (self._source,) = course.notebooks(name)
        self._models = {flags(c)["grade_id"]: c for c in read_cells(self._source) if is_written(c)}
        self._prose, self._chance = Prose(course, name), Random(0)

    def with_own_answers(self, student: str, run: Run) -> Run:
        file, skill = (self._name, self._source.name), self._chance.uniform(0.5, 1)
        notebook = json.loads(self._samples.path("autograded", run.student, *file).read_bytes())
        for cell in filter(is_written, notebook["cells"]):
            model = self._models[flags(cell)["grade_id"]]
            cell["source"] = self._prose.answer(model, skill, self._chance)
        path, content = (
            self._course.path("autograded", student, *file),
            json.dumps(notebook).encode(),
        )
        path.parent.mkdir(parents=True)
        path.write_bytes(content)
        written = {cell.path for cell in self._cells if cell.written}
        return replace(
            run,
            notebooks={
                n: replace(r, digest=notebook_digest(content)) for n, r in run.notebooks.items()
            },
            answers=answers_in(notebook["cells"], self._cells, set(), run.work),
            scores={path: score for path, score in run.scores.items() if path not in written},
        )
