"""The exercises of an assignment, and the keys that are computed from them."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import chdir, contextmanager, suppress
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import dedent
from typing import Any

from nbformat import from_dict
from traitlets.config import Config

from perckit.checking.expectations.key import Key, KeyCase, KeyMistake, cell_name
from perckit.checking.judging.judge import passes
from perckit.checking.reading.answer_text import parameters_used
from perckit.checking.reading.statements import statements
from perckit.checking.rerun.answer_cell import AnswerCell
from perckit.checking.results.values import digest
from perckit.checking.running.observe import Observation, observe, silence
from perckit.checking.running.sources import run_as_cell
from perckit.checking.running.watchdog import TookTooLong, within
from perclib.course.answer_modules import answer_modules, module_cell
from perclib.course.folder import Course, write_files
from perclib.course.regions import Regions
from perclib.errors import CourseError
from perclib.exercises.cell_answers import with_cells
from perclib.exercises.cell_cases import with_cases
from perclib.exercises.definition import Exercise
from perclib.exercises.key_cases import key_cases, mistake_results
from perclib.exercises.loading import exercises_folder, explained, load_exercises
from perclib.exercises.model_answers import with_answer
from perclib.exercises.ties import other_tie_rules


class Catalogue(dict[str, Exercise]):
    """Exercises by name. A later one takes the place of an earlier one with its name."""

    regions = Regions(Config())  # as its course marks them

    def __init__(self, exercises: Iterable[Exercise], files: Mapping[str, bytes] = {}) -> None:
        super().__init__({exercise.name: exercise for exercise in exercises})
        self._files = files  # the data and modules that the model answers may use
        self._observed: dict[tuple[str, ...], list[Observation]] = {}

    @classmethod
    def of(cls, root: Path, assignment: str) -> "Catalogue":
        """The exercises of one assignment of the course at `root`."""
        course = Course(root)
        notebooks = {path.stem: course.read(path) for path in course.notebooks(assignment)}
        loaded = with_cells(load_exercises(exercises_folder(root), assignment), notebooks)
        regions, files = Regions(course.config), course.files_beside(assignment) if loaded else {}
        modules = [from_dict(module_cell(*m)) for m in answer_modules(files, regions).items()]
        filled = [with_answer(each, loaded, notebooks, modules, regions) for each in loaded]
        found = cls(filled, files if any(each.model is not None for each in loaded) else {})
        found.regions = regions
        return found

    def fingerprint(self, name: str) -> str:
        """Changes whenever the results of exercise `name` may."""
        files = [(file, sha256(content).hexdigest()) for file, content in self._files.items()]
        return digest([files, [each.fingerprint for each in (self[name], *self.needs(name))]])

    @contextmanager
    def beside_notebook(self) -> Iterator[None]:
        """Work among copies of the data and modules that the model answers may use."""
        if not self._files:
            yield
            return
        with TemporaryDirectory(prefix="perclib-") as scratch, chdir(scratch):
            write_files(Path(scratch), self._files)
            sys.path.insert(0, scratch)
            try:
                yield
            finally:
                sys.path.remove(scratch)
                for name, module in list(sys.modules.items()):
                    if str(getattr(module, "__dict__", {}).get("__file__")).startswith(scratch):
                        del sys.modules[name]

    def needs(self, name: str, *needed_by: str) -> list[Exercise]:
        """All that an answer may rely on, directly or not, earliest first."""
        if name in needed_by:
            raise CourseError(f"Exercises need each other: {' needs '.join([*needed_by, name])}.")
        found: dict[str, Exercise] = {}
        for earlier in self[name].needs:
            if earlier not in self:
                raise CourseError(f"Exercise {name} needs {earlier}, which is not defined.")
            needs = (*self.needs(earlier, *needed_by, name), self[earlier])
            found |= {need.name: need for need in needs}
        return list(found.values())

    def namespace(self, name: str, answer: str, seconds: float = 4.0) -> dict[str, Any]:
        """The variables of a notebook in which `answer` follows right answers to all it needs."""
        namespace: dict[str, Any] = {"__name__": "__main__"}
        if (exercise := self[name]).is_cell:
            cells = [*(exercise.above or ()), dedent(answer)]
            namespace[cell_name(name)] = AnswerCell(name, exercise.defined, cells, namespace)
            return namespace
        above = [f"{dedent(need.setup)}\n{need.right_answers[0]}" for need in self.needs(name)]
        try:
            with silence():
                for code in (*above, dedent(self[name].setup)):
                    exec(code, namespace)
        except Exception as error:
            raise CourseError(
                f"{name}, in the code above its answer: {explained(error)}"
            ) from error
        for variable in self[name].variables:
            namespace.pop(variable, None)
        # As in a notebook, a cell may fail, and the check sees what it got round to defining.
        with silence(), suppress(Exception, TookTooLong):
            within(seconds, lambda: run_as_cell(dedent(answer), namespace))
        return namespace

    def observed(self, key: Key, answer: str) -> list[Observation]:
        """What `answer` does on the key's cases. The audit asks again, so it is remembered."""
        if (run := (key.name, answer, *key.code)) not in self._observed:
            self._observed[run] = observe(key.code, key.names, self.namespace(key.name, answer))
        return self._observed[run]

    def key(self, name: str, *, hidden: bool = False, mistakes: bool = True) -> Key:
        """Run the model answer and each known mistake on the cases. `hidden` adds the grader's."""
        with self.beside_notebook():
            key = self._model_key(name, hidden)
            return self._with_mistakes(key, hidden) if mistakes else key

    def _model_key(self, name: str, hidden: bool) -> Key:
        exercise, needs = self[name], self.needs(name)
        names = list(dict.fromkeys(v for each in (exercise, *needs) for v in each.variables))
        names = [cell_name(name)] if exercise.is_cell else names
        model = self.namespace(name, exercise.right_answers[0])
        run = partial(observe, names=names, namespace=model)
        exercise = with_cases(exercise, model, run)
        more = key_cases(exercise, exercise.hidden, run) if hidden else []
        return Key(
            name=name,
            names=names,
            needs=[need.name for need in needs],
            cases=[*key_cases(exercise, exercise.cases, run, vary=True), *more],
            shown=len(exercise.cases),
            steps=key_cases(exercise, exercise.steps, run),
            mistakes=[],
            hints=list(exercise.hints),
            tolerance=exercise.tolerance,
            decimals=exercise.decimals,
            forbidden=list(exercise.forbidden),
            defines=exercise.defined,
            parts=list(exercise.parts),
            stub=exercise.stub,
            supplied=[n for s in statements(exercise.setup) if s.is_definition for n in s.binds],
        )

    def _with_mistakes(self, key: Key, hidden: bool) -> Key:
        exercise = self[key.name]
        if key.decimals is None and not key.is_cell:
            key = self._with_ties(key)
        used = parameters_used(exercise.right_answers[0], key.defines)
        known = [
            KeyMistake(
                mistake.id,
                mistake.message,
                mistake_results(key, self.observed(key, answer)),
                mistake.share,
                dict(mistake.review_if_uses) if hidden else {},
                sorted(used - parameters_used(answer, key.defines)),
            )
            for mistake, answer in exercise.wrong_answers
        ]
        return replace(key, mistakes=known)

    def _with_ties(self, key: Key) -> Key:
        """Mark the public cases on which it matters whether a right answer says < or <=."""
        answers = [each.right_answers[0] for each in (*self.needs(key.name), self[key.name])]
        others = [self.namespace(key.name, code) for code in other_tie_rules("\n".join(answers))]

        def marked(case: KeyCase) -> KeyCase:
            seen = (observe([case.code], key.names, other)[0] for other in others)
            return replace(
                case, has_tie=any("value" in s and not passes(s, case, key) for s in seen)
            )

        cases = [*map(marked, key.cases[: key.shown]), *key.cases[key.shown :]]
        return replace(key, cases=cases, steps=[*map(marked, key.steps)])
