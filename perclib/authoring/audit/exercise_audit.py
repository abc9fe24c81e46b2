"""Try right, wrong and mutated answers on one exercise, as a student and as the grader."""

import ast
import io
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from typing import Any

from perckit.checking.expectations.key import KeyCase
from perckit.checking.judging.judge import judge, passes
from perckit.checking.judging.verdict import Verdict
from perckit.checking.reading.dependencies import only_shows
from perckit.checking.reading.statements import defined, line_numbers, parse
from perckit.checking.running.observe import observe
from perclib.authoring.audit.memorising import memorised
from perclib.authoring.audit.mutants import mutants
from perclib.course.regions import Regions, lines_inside
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cells import ExerciseCells, is_value
from perclib.grading.running.review_reasons import forbidden_names

FEWEST_STYLES = 3
# Many mutants never end, and the cases need milliseconds.
SECONDS_PER_MUTANT = 1.0


@dataclass
class AuditResult:
    name: str
    mistakes: int = 0
    named: int = 0
    styles: int = 0
    accepted: int = 0
    mutants: int = 0
    survivors: list[tuple[str, str]] = field(default_factory=list)  # each change, and the reason
    disagreements: int = 0
    shortfalls: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)

    @property
    def killed(self) -> int:
        return self.mutants - len(self.survivors)


class ExerciseAudit:
    """`imports` are those that the notebook has run before the test cell.

    A `strict` audit requires what it would otherwise advise.
    """

    def __init__(
        self,
        cells: ExerciseCells,
        imports: str,
        catalogue: Catalogue,
        regions: Regions,
        strict: bool,
    ) -> None:
        self.regions, self.strict = regions, strict
        self.cells, self.imports, self.catalogue = cells, imports, catalogue
        self.exercise = cells.exercise
        self.hidden = catalogue.key(self.exercise.name, hidden=True)
        self.visible = self.hidden.public()
        self.found = AuditResult(self.exercise.name)

    def run(self) -> AuditResult:
        with self.catalogue.beside_notebook():
            self._try_mistakes()
            self._try_styles()
            # Much of a plot is style, which is rightly left free.
            if not self.exercise.quiz and not self.exercise.plot:
                self._try_mutants()
            self._try_unearned_marks()
        if not self.exercise.mistakes:
            self._advise("it needs a known mistake, to tell students what is wrong in your words")
        if not self.exercise.hints:
            self._advise("it needs a hint")
        return self.found

    def _try_mistakes(self) -> None:
        missed: set[str] = set()
        for mistake, answer in self.exercise.wrong_answers:
            verdicts = self._verdicts(answer, f"mistake {mistake.id}")
            for judged_by, verdict in zip(("check", "grader"), verdicts, strict=True):
                if verdict.mistake != mistake.id and not (
                    self.exercise.quiz and judged_by == "check"
                ):
                    missed.add(mistake.id)
                    called = verdict.mistake or verdict.status
                    self._short(f"the {judged_by} takes mistake {mistake.id} for: {called}")
        ids = [mistake.id for mistake in self.exercise.mistakes]
        if repeated := {name for name in ids if ids.count(name) > 1}:
            self._short(f"two mistakes share an id: {', '.join(sorted(repeated))}")
        self.found.mistakes, self.found.named = len(set(ids)), len(set(ids) - missed)

    def _try_styles(self) -> None:
        answers = {ast.dump(parse(answer)): answer for answer in self.exercise.right_answers}
        self.found.styles = len(answers)
        self.found.accepted = sum(
            self._accepts(answer, f"correct answer {number}")
            for number, answer in enumerate(answers.values(), start=1)
        )
        self._accepts(self.cells.answer.source, "the notebook's model answer")
        if len(answers) < FEWEST_STYLES and not self.exercise.quiz:
            self._advise(f"it needs correct answers in {FEWEST_STYLES} styles, not {len(answers)}")

    def _try_mutants(self) -> None:
        source = self.cells.answer.source
        try:
            tried = mutants(source, self._answer_lines())
        except SyntaxError:
            tried = []
        self.found.mutants = len(tried)
        shown, rest = self.visible.cases, self.hidden.cases[self.hidden.shown :]
        for mutant in tried:
            namespace = self.catalogue.namespace(self.found.name, mutant.source, SECONDS_PER_MUTANT)
            if not self._survives(shown, namespace):
                continue
            if not self._survives(rest, namespace):
                self._disagree(f"mutant `{mutant.change}`")
                continue
            reason = self.exercise.equivalent.get(mutant.change, "")
            self.found.survivors.append((mutant.change, reason))
            if not reason:
                self._short(
                    f"mutant `{mutant.change}` survives: add a case, or say why it is equivalent"
                )
        if not tried:
            self._advise("the model answer has no plain Python to mutate")
        elif self.found.killed < len(self.found.survivors):
            self._short("most of its mutants survive, so the cases try too little of the answer")

    def _answer_lines(self) -> set[int]:
        """What the student writes: the solution regions of this exercise's own definitions."""
        source = self.cells.answer.source
        nodes = [node for name, node in defined(source).items() if name in self.exercise.defined]
        if self.exercise.is_cell:
            nodes = [node for node in parse(source).body if not only_shows(node)]
        own = {line for node in nodes for line in line_numbers(node)}
        return own & lines_inside(source, self.regions.solution) or own

    def _try_unearned_marks(self) -> None:
        """Partial credit must not go to memorised results or to a forbidden call."""
        key, source = self.hidden, self.cells.answer.source
        if self.exercise.is_cell or is_value(self.exercise, source):
            return
        right = self.catalogue.namespace(key.name, self.exercise.right_answers[0])
        if any(each.status == "right" or each.share for each in memorised(key, right)):
            self._advise("it needs hidden cases on which memorised results earn nothing")
        for answer in (source, *self.exercise.right_answers):
            for name in forbidden_names(key.forbidden, answer, [self.imports, answer]):
                self._short(f"a right answer uses {name}, which the exercise forbids")

    def _verdicts(self, answer: str, what: str) -> tuple[Verdict, Verdict]:
        seen = self.catalogue.observed(self.hidden, answer)
        check, grader = judge(self.visible, seen[: self.hidden.shown]), judge(self.hidden, seen)
        if check.status == "right" and grader.status != "right" and not self.exercise.quiz:
            self._disagree(what)
        return check, grader

    def _accepts(self, answer: str, what: str) -> bool:
        _, grader = self._verdicts(answer, what)
        if grader.status != "right":
            case = grader.evidence.about if grader.evidence else "a hidden case"
            self._short(f"{what} is marked wrong on: {case}")
            return False
        if self.exercise.is_cell:
            return True
        namespace = self.catalogue.namespace(self.found.name, f"{self.imports}\n{answer}")
        asserts = parse(self.regions.public(self.cells.test))
        try:
            with redirect_stdout(io.StringIO()):
                namespace["check"] = lambda name: None  # it has just passed
                exec(compile(asserts, "<test cell>", "exec"), namespace)
        except Exception as error:
            self._short(f"{what} fails the test cell, run with only the imports above: {error!r}")
            return False
        return True

    def _survives(self, cases: list[KeyCase], namespace: dict[str, Any]) -> bool:
        key = self.hidden
        seen = (observe([case.code], key.names, namespace, SECONDS_PER_MUTANT)[0] for case in cases)
        return all(passes(each, case, key) for each, case in zip(seen, cases, strict=True))

    def _disagree(self, what: str) -> None:
        self.found.disagreements += 1
        self._short(f"{what} passes the student's check but not the grader: add a visible case")

    def _advise(self, advice: str) -> None:
        if self.strict:
            self._short(advice)
        elif advice not in self.found.advice:
            self.found.advice.append(advice)

    def _short(self, shortfall: str) -> None:
        if shortfall not in self.found.shortfalls:
            self.found.shortfalls.append(shortfall)
