"""Finds the wrong line of an answer that fails an instructor's own asserts.

The notebook runs once more, unseen, and the search of `perckit.checking` takes each test as a case.
That kernel holds hidden tests and model answers, so none of its words are passed on.
"""

import ast
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace

from nbformat import NotebookNode

from perckit.checking.expectations.key import Key, KeyCase, cell_name
from perckit.checking.judging.advice import advice
from perckit.checking.judging.attempt import unreadable
from perckit.checking.judging.verdict import Verdict, in_cell, with_sentence
from perckit.checking.reading.dependencies import needed_cells, only_shows, written
from perckit.checking.reading.statements import Statement, binds, statements
from perckit.checking.results.values import digest
from perclib.course.regions import flags
from perclib.exercises.cells import is_test
from perclib.grading.job import Job
from perclib.grading.running.exercise_run import as_repair
from perclib.grading.running.notebook_run import NotebookRun
from perclib.grading.running.observations import builtin_error
from perclib.sandbox.kernel.wire import Message
from perclib.sandbox.limits import Trouble

GROWTH = 12  # an instructor's asserts are few, and the last may be large
MOST_STAGES = 4
SYMPTOMS = {
    "AssertionError": "Your code runs, but this test does not accept its result.",
    "NotImplementedError": "This test reaches a `raise NotImplementedError()`.",
    "late": "This test was stopped, since it took too long.",
    "stopped": "This test was stopped before its end.",
}
EARLIER = with_sentence(
    Verdict("earlier answers", "wrong", cause="an earlier answer", by_asserts=True),
    "This test passes once your earlier answers are right.",
)


@dataclass(eq=False)
class Answer:
    """An answer's cell, with the tests of it."""

    cell: NotebookNode
    model: str
    stub: str
    # By grade_id: each test, after the code between the answer and it that it needs.
    tests: dict[str, str] = field(default_factory=dict)
    reads: set[str] = field(default_factory=set)  # every name that those need

    @property
    def is_blank(self) -> bool:
        return bool(self.cell.source == self.stub)

    @property
    def names(self) -> list[str]:
        """What it sets for its tests, or is meant to."""
        own = (*statements(self.model), *statements(self.cell.source))
        return sorted({name for each in own for name in written(each)} & self.reads)


def answers_tested(job: Job, code: Sequence[NotebookNode]) -> list[Answer]:
    """Give each test to the last answer above it that it needs, or else simply to the last."""
    answers: dict[int, Answer] = {}
    for place, cell in enumerate(code):
        name = flags(cell).get("grade_id", "")
        if flags(cell).get("solution"):
            answers[place] = Answer(cell, *job.originals.get(name, ("", "")))
        elif is_test(cell) and answers:
            sources = [each.source for each in code[: place + 1]]
            for start in (*reversed(answers), max(answers)):
                between, reads = needed_cells(sources[start + 1 :], [])
                if replace(answers[start], reads=reads).names:
                    break
            setup = [s for source in between for s in statements(source) if _prepares(s)]
            steps = [ast.unparse(each.node) for each in (*setup, *statements(cell.source))]
            answers[start].tests[name] = "\n".join(steps)
            answers[start].reads |= reads
    return list(answers.values())


def diagnoses(
    code: Sequence[NotebookNode],
    answers: Sequence[Answer],
    failed: Collection[str],
    run: NotebookRun,
) -> Iterator[tuple[str, Verdict]]:
    """A verdict for each `failed` test, by grade_id. A failed answer gives way to the model's."""
    waiting = [answer for answer in answers if not answer.tests.keys().isdisjoint(failed)]
    above: list[str] = []
    is_put_right = False
    for cell in code:
        if all(answer.is_blank for answer in waiting):
            return
        reply = run.run(cell)
        above.append(cell.source)
        if cell is (answer := waiting[0]).cell:
            tests = [name for name in waiting.pop(0).tests if name in failed]
            if not answer.is_blank:
                diagnosis = _Diagnosis(answer, above, run)
                spoilt = [name for name in tests if is_put_right and diagnosis.passes(name)]
                yield from dict.fromkeys(spoilt, EARLIER).items()
                own = [name for name in tests if name not in spoilt]
                yield from diagnosis.verdicts(own, reply.content).items()
            run.substitute(answer.model, sorted(binds(answer.model).intersection(answer.names)))
            above[-1], is_put_right = answer.model, True


class _Diagnosis:
    """Diagnoses one answer, just after its cell has run."""

    def __init__(self, answer: Answer, cells: list[str], run: NotebookRun) -> None:
        self._answer, self._cells, self._run = answer, cells, run
        self._source: str = answer.cell.source
        own = [s for s in statements(self._source) if not written(s).isdisjoint(answer.names)]
        self._functions = [name for s in own if s.is_definition for name in s.binds]
        # An edit to a bare number would be a guess at it.
        self._is_worked_out = any(each.uses for each in own)
        known = binds(self._source) | binds(answer.stub)  # a name of the model's is a secret
        public = sorted(known.intersection(answer.names))
        self._name = next(iter(self._functions or public), flags(answer.cell)["grade_id"])

    def passes(self, test: str) -> bool:
        """Whether the test earns all its marks here."""
        asked = {"source": self._answer.tests[test], "in_history": False, "skipped": ()}
        with self._run.scratch_copy() as copy:
            ended = self._run.ask(copy, "test", asked).content
        return ended.get("passed") is True and ended.get("credit") is None

    def verdicts(self, failed: Sequence[str], ran: Message) -> dict[str, Verdict]:
        """For those of `failed` that fail here too. `ran` tells how the answer's own cell ended."""
        traces = {name: trace for name in failed if "error" in (trace := self._trace(name))}
        behaviour = digest([str(trace.get("behaviour")) for trace in traces.values()])
        key, found = self._key(), {}
        repair = as_repair(self._search(key)) if traces else None
        for name, trace in traces.items():
            symptom = in_cell(self._symptom(trace, ran), self._source)
            verdict = unreadable(key, self._source) or symptom
            if repair and any(case.about == name for case in key.cases):
                told = in_cell(repair.told(verdict, passing="this test"), self._source)
                # A line that is not the student's could be any number that the kernel chose.
                verdict = told if told.line else verdict
            found[name] = replace(verdict, behaviour=behaviour, by_asserts=True)
        return found

    def _trace(self, test: str) -> Message:
        asked = {"test": self._answer.tests[test], "answer": self._source}
        with self._run.scratch_copy() as copy:
            reply = self._run.ask(copy, "trace", asked)
        is_late = reply.trouble in (Trouble.CELL_TIME, Trouble.STUCK_AGAIN)
        return {"error": "late" if is_late else "stopped"} if reply.trouble else reply.content

    def _symptom(self, trace: Message, ran: Message) -> Verdict:
        """What can be told without a search."""
        verdict = Verdict(self._name, "wrong")
        lines = self._source.lstrip().split("\n")
        for seen in (trace, ran):
            if type(line := seen.get("line")) is int and 0 < line <= len(lines):
                error = builtin_error(seen.get("error"))
                verdict = replace(verdict, line=line, source=lines[line - 1].strip()[:200])
                verdict = replace(verdict, finding=f"it stops with {error or 'an error'}")
                return with_sentence(verdict, advice(error, str(seen.get("message"))))
        error = str(trace["error"])
        asked = binds(self._answer.stub).intersection(self._answer.names)
        if error == "NameError" and (unset := asked - binds(self._source)):
            return with_sentence(verdict, f"Your answer does not define `{min(unset)}`.")
        otherwise = f"This test stops with {builtin_error(error) or 'an error'} on your answer."
        return with_sentence(verdict, SYMPTOMS.get(error, otherwise))

    def _key(self) -> Key:
        """Its tests as cases. One that deletes a name cannot be tried on a copy of the code."""
        answer, call = self._answer, ""
        names = sorted(answer.reads)
        if not self._functions:
            call = f"{', '.join(answer.names)} = {cell_name(self._name)}()\n"
            names = [cell_name(self._name), *sorted(answer.reads - {*answer.names})]
        cases = [
            KeyCase(name, f"{call}{stage}\nTrue", {"value": True})
            for name in answer.tests
            if not any(isinstance(s.node, ast.Delete) for s in statements(answer.tests[name]))
            for stage in _stages(answer.tests[name])
        ]
        cases.sort(key=lambda case: len(case.code))
        supplied = sorted(set().union(*map(binds, self._cells)) - binds(self._source))
        key = Key(self._name, names, [], cases, len(cases), [], [], [], 0, None)
        return replace(key, defines=answer.names, stub=answer.stub, supplied=supplied)

    def _search(self, key: Key) -> Message:
        if not (self._functions or self._is_worked_out):
            return {}
        with self._run.scratch_copy() as copy:
            if not self._functions:
                cell = {"exercise": key.name, "variables": key.defines, "cells": self._cells}
                self._run.ask(copy, "bind", cell)
                first = {"case": f"{key.names[0]}()", "names": key.names[:1], "seed": 0}
                self._run.ask(copy, "observe", first)
            # Few asserts let an edit pass by luck, so lines that the model answer has come last.
            unlike_model = replace(key, stub=f"{key.stub}\n{self._answer.model}")
            for each in (unlike_model, key):
                asked = {"key": asdict(each), "several": each is key, "growth": GROWTH}
                if found := self._run.ask(copy, "search", asked).content:
                    break
            return found


def _stages(test: str) -> list[str]:
    """A test up to each of its first asserts, then all of it: the search builds on progress."""
    steps = [each.text for each in statements(test)]
    ends = [end for end, step in enumerate(steps[:-1], start=1) if "assert" in step]
    return [*("\n".join(steps[:end]) for end in ends[:MOST_STAGES]), test]


def _prepares(statement: Statement) -> bool:
    is_test = isinstance(statement.node, ast.Expr) and "assert" in statement.meaning
    return not is_test and not only_shows(statement.node)
