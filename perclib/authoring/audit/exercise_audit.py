"""Tries right, wrong and mutated answers on one exercise, as its check and as the grader."""

import ast
import io
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from perckit.checking.expectations.key import KeyCase
from perckit.checking.judging.judge import judge, passes
from perckit.checking.judging.verdict import Verdict
from perckit.checking.reading.dependencies import only_shows
from perckit.checking.reading.statements import defined, line_numbers, parse
from perckit.checking.running.observe import SECONDS_PER_CASE, observe
from perclib.authoring.audit.memorising import memorised
from perclib.authoring.audit.mutants import mutants
from perclib.course.regions import lines_inside
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cells import ExerciseCells, is_value
from perclib.grading.running.review_reasons import forbidden_names
from perclib.grading.running.stored_keys import hidden_key

FEWEST_STYLES = 3
# Many mutants never end, and the cases need milliseconds.
SECONDS_PER_MUTANT = 1.0


class ExerciseAudit:
    """`imports` are those that the notebook has run before the test cell.

    A `strict` audit requires what it would otherwise advise.
    """

    def __init__(
        self, cells: ExerciseCells, imports: str, catalogue: Catalogue, strict: bool
    ) -> None:
        self.cells, self.imports, self.catalogue, self.strict = cells, imports, catalogue, strict
        self.exercise, self.name = cells.exercise, cells.exercise.name
        self.named: dict[str, bool] = {}  # for each mistake, whether it is taken for itself
        self.accepted: list[bool] = []  # for each style of right answer
        self.killed: list[bool] = []  # for each mutant
        self.agrees = True  # the grader passes whatever the check does
        self.equivalent: dict[str, str] = {}  # the mutants that survive for a reason
        self.shortfalls: list[str] = []
        self.advice: list[str] = []

    def run(self, keys: Path) -> None:
        self.key = hidden_key(self.catalogue, self.name, keys)
        self.public_key = self.key.public()
        with self.catalogue.beside_notebook():
            self._try_mistakes()
            self._try_styles()
            # Much of a plot is style, which is rightly left free.
            if not self.exercise.quiz and not self.exercise.plot:
                self._try_mutants()
            self._try_unearned_marks()
        if not self.exercise.mistakes:
            self.advice.append(
                "it needs a known mistake, to tell students what is wrong in your words"
            )
        if not self.exercise.hints:
            self.advice.append("it needs a hint")
        if self.strict:
            self.shortfalls, self.advice = self.shortfalls + self.advice, []

    def _try_mistakes(self) -> None:
        for mistake in self.exercise.mistakes:
            if mistake.id in self.named:
                self.shortfalls.append(f"two mistakes share an id: {mistake.id}")
            self.named[mistake.id] = True
        for mistake, answer in self.exercise.wrong_answers:
            for who, verdict in self._verdicts(answer, f"mistake {mistake.id}").items():
                if verdict.mistake != mistake.id:
                    self.named[mistake.id] = False
                    called = verdict.mistake or verdict.status
                    self.shortfalls.append(f"the {who} takes mistake {mistake.id} for: {called}")

    def _try_styles(self) -> None:
        answers = {ast.dump(parse(answer)): answer for answer in self.exercise.right_answers}
        for number, answer in enumerate(answers.values(), start=1):
            self.accepted.append(self._accepts(answer, f"correct answer {number}"))
        self._accepts(self.cells.answer.source, "the notebook's model answer")
        if (styles := len(answers)) < FEWEST_STYLES and not self.exercise.quiz:
            self.advice.append(f"it needs correct answers in {FEWEST_STYLES} styles, not {styles}")

    def _try_mutants(self) -> None:
        shown, hidden = self.public_key.cases, self.key.cases[self.key.shown :]
        for source, change in mutants(self.cells.answer.source, self._answer_lines()).items():
            namespace = self.catalogue.namespace(self.name, source, SECONDS_PER_MUTANT)
            passes_check = self._passes(shown, namespace, SECONDS_PER_MUTANT)
            # With the usual time, or a busy machine would make the two seem to disagree.
            survives = passes_check and self._passes(hidden, namespace, SECONDS_PER_CASE)
            self.killed.append(not survives)
            if survives and self.exercise.equivalent.get(change):
                self.equivalent[change] = self.exercise.equivalent[change]
            elif survives:
                # Without cases, a cell has been tried on the notebook's data and on others.
                findings = self.shortfalls if self.exercise.cases else self.advice
                findings.append(
                    f"mutant `{change}` survives: add a case, or list it in `equivalent`"
                )
            elif passes_check:
                self._disagree(f"mutant `{change}`")
        if not self.killed:
            self.advice.append("the model answer has no plain Python to mutate")
        elif sum(self.killed) < len(self.killed) / 2:
            self.shortfalls.append(
                "most of its mutants survive, so the cases try too little of the answer"
            )

    def _answer_lines(self) -> set[int]:
        """What the student writes: the solution regions of this exercise's own definitions."""
        source = self.cells.answer.source
        nodes = [node for name, node in defined(source).items() if name in self.exercise.defined]
        if self.exercise.is_cell:
            nodes = [node for node in parse(source).body if not only_shows(node)]
        own = {line for node in nodes for line in line_numbers(node)}
        return own & lines_inside(source, self.catalogue.regions.solution) or own

    def _try_unearned_marks(self) -> None:
        """Partial credit must not go to memorised results or to a forbidden call."""
        key, source = self.key, self.cells.answer.source
        if self.exercise.is_cell or is_value(self.exercise, source):
            return
        right = self.catalogue.namespace(key.name, self.exercise.right_answers[0])
        if any(each.status == "right" or each.share for each in memorised(key, right)):
            self.advice.append("it needs hidden cases on which memorised results earn nothing")
        for answer in (source, *self.exercise.right_answers):
            for name in forbidden_names(key.forbidden, answer, [self.imports, answer]):
                self.shortfalls.append(f"a right answer uses {name}, which the exercise forbids")

    def _verdicts(self, answer: str, what: str) -> dict[str, Verdict]:
        """By who gives them. A quiz's check gives none."""
        seen = self.catalogue.observed(self.key, answer)
        grader = judge(self.key, seen)
        if self.exercise.quiz:
            return {"grader": grader}
        check = judge(self.public_key, seen[: self.key.shown])
        if check.status == "right" and grader.status != "right":
            self._disagree(what)
        return {"check": check, "grader": grader}

    def _accepts(self, answer: str, what: str) -> bool:
        grader = self._verdicts(answer, what)["grader"]
        if grader.status != "right":
            case = grader.evidence.about if grader.evidence else "a hidden case"
            self.shortfalls.append(f"{what} is marked wrong on: {case}")
            return False
        if self.exercise.is_cell:
            return True
        namespace = self.catalogue.namespace(self.name, f"{self.imports}\n{answer}")
        asserts = parse(self.catalogue.regions.public(self.cells.test))
        try:
            with redirect_stdout(io.StringIO()):
                namespace["check"] = lambda name: None  # it has just passed
                exec(compile(asserts, "<test cell>", "exec"), namespace)
        except Exception as error:
            self.shortfalls.append(
                f"{what} fails the test cell, run with only the imports above: {error!r}"
            )
            return False
        return True

    def _passes(self, cases: list[KeyCase], namespace: dict[str, Any], seconds: float) -> bool:
        seen = (observe([case.code], self.key.names, namespace, seconds)[0] for case in cases)
        return all(passes(each, case, self.key) for each, case in zip(seen, cases, strict=True))

    def _disagree(self, what: str) -> None:
        self.agrees = False
        self.shortfalls.append(
            f"{what} passes the student's check but not the grader: add a visible case"
        )
