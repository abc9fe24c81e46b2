"""Every exercise that a course knows, and the keys that are computed from them."""

import runpy
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from textwrap import dedent
from typing import Any

from perckit.checking.key import Key, KeyMistake
from perckit.checking.observe import observe
from perckit.checking.sources import run_as_cell
from perckit.checking.watchdog import TookTooLong, within
from perclib.errors import CourseError
from perclib.exercises.definition import Exercise
from perclib.exercises.key_cases import key_cases, recorded
from perclib.exercises.loading import OWN_EXERCISES, of_assignment
from perclib.folder import template


def own(root: Path) -> list[Exercise]:
    """The exercises that an instructor has defined in the course's exercises/ folder."""
    found: list[Exercise] = []
    for file in sorted((root / OWN_EXERCISES).glob("*.py")):
        try:
            found += runpy.run_path(str(file))["EXERCISES"]
        except Exception as error:
            raise CourseError(
                f"{OWN_EXERCISES}/{file.name} must define a list EXERCISES, but gave {error!r}."
            ) from error
    return found


class Catalogue(Mapping[str, Exercise]):
    """Exercises by name. A later one takes the place of an earlier one with its name."""

    def __init__(self, exercises: Iterable[Exercise]) -> None:
        self._exercises = {exercise.name: exercise for exercise in exercises}

    @classmethod
    def of(cls, root: Path | None = None, assignment: str | None = None) -> "Catalogue":
        """The packaged exercises, and those of the course at `root`."""
        lessons = sorted(folder.name for folder in (template() / OWN_EXERCISES).glob("*"))
        found = [exercise for name in lessons for exercise in of_assignment(template(), name)]
        if root:
            found += [*(of_assignment(root, assignment) if assignment else []), *own(root)]
        return cls(found)

    def __getitem__(self, name: str) -> Exercise:
        return self._exercises[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._exercises)

    def __len__(self) -> int:
        return len(self._exercises)

    def needs(self, name: str) -> list[Exercise]:
        """All that an answer may rely on, directly or not, earliest first."""
        found: dict[str, Exercise] = {}
        for earlier in self[name].needs:
            if earlier not in self:
                raise CourseError(f"Exercise {name} needs {earlier}, which is not defined.")
            found |= {need.name: need for need in (*self.needs(earlier), self[earlier])}
        return list(found.values())

    def namespace(self, name: str, answer: str, seconds: float = 4.0) -> dict[str, Any]:
        """The variables of a notebook in which `answer` follows right answers to all it needs."""
        namespace: dict[str, Any] = {"__name__": "__main__"}
        for need in self.needs(name):
            exec(f"{dedent(need.setup)}\n{need.right_answers[0]}", namespace)
        exec(dedent(self[name].setup), namespace)
        for variable in self[name].variables:
            namespace.pop(variable, None)
        # As in a notebook, a cell may fail, and the check sees what it got round to defining.
        with suppress(Exception, TookTooLong):
            within(seconds, lambda: run_as_cell(dedent(answer), namespace))
        return namespace

    def key(self, name: str, *, hidden: bool = False, mistakes: bool = True) -> Key:
        """Run the reference and each known mistake on the cases. `hidden` adds the grader's."""
        exercise = self[name]
        needs = self.needs(name)
        names = list(dict.fromkeys(v for each in (exercise, *needs) for v in each.variables))
        reference = self.namespace(name, exercise.reference or exercise.right_answers[0])
        answered = partial(
            key_cases,
            name,
            run=partial(observe, names=names, namespace=reference),
            rule=getattr(exercise, "right_if", None),
            decimals=exercise.decimals,
        )
        more = answered(exercise.hidden, vary=False) if hidden else []
        key = Key(
            name=name,
            names=names,
            needs=[need.name for need in needs],
            cases=[*answered(exercise.cases), *more],
            shown=len(exercise.cases),
            steps=answered(exercise.steps, vary=False),
            mistakes=[],
            hints=list(exercise.hints),
            tolerance=exercise.tolerance,
            decimals=exercise.decimals,
            forbidden=list(exercise.forbidden),
            defines=exercise.defined,
        )
        try:
            wrong = exercise.wrong_answers if mistakes else []
        except ValueError as error:
            raise CourseError(str(error)) from error
        known = [
            KeyMistake(
                mistake.id,
                mistake.message,
                recorded(key, observe(key.code, names, self.namespace(name, answer))),
                mistake.share,
                dict(mistake.review_if_uses) if hidden else {},
            )
            for mistake, answer in wrong
        ]
        return replace(key, mistakes=known)
