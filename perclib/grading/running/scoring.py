"""Runs one job and works out its marks.

The notebook runs once as the student has it, and only those outputs are kept. If an exercise fails
after an earlier one has, the notebook runs again, unseen, with model answers substituted. If it
still fails, in no known way, it gets a last run with the model answers to all before it.
An answer that is not valid Python earns credit for how it does, unseen, with its typos mended.
"""

from collections.abc import Collection
from copy import deepcopy
from dataclasses import replace
from functools import cached_property

from nbformat import NotebookNode

from perckit.checking.judging.attempt import with_attempt, with_possible_mistakes
from perckit.checking.judging.verdict import Verdict, in_cell, with_sentence
from perckit.checking.output.render import headline, verdict_bundle
from perckit.checking.running.forbidden import not_allowed
from perclib.course.answer_modules import text_of
from perclib.course.regions import flags
from perclib.credit.overlap import Overlap, overlap
from perclib.credit.typos import mended
from perclib.exercises.cells import is_test
from perclib.gradebook.facts import TestResult
from perclib.grading.job import Job, Outcome
from perclib.grading.running.assert_cells import AssertCells
from perclib.grading.running.display_cells import declarations, is_display, shareable
from perclib.grading.running.exercise_run import ExerciseRun, Runs
from perclib.grading.running.follow_through import (
    follow_through,
    may_rely_on,
    replace_with_failing_stub,
)
from perclib.grading.running.notebook_run import NotebookRun
from perclib.grading.running.plan import Plan, PlannedExercise
from perclib.grading.running.review_reasons import forbidden_names, mistake_reviews
from perclib.grading.running.run_log import RunLog
from perclib.sandbox.launch import Launcher
from perclib.sandbox.limits import Trouble
from perclib.sandbox.outputs import Outputs, error_output, output


def failure(job: Job, reason: str) -> Outcome:
    """The outcome of a job that could not be run, through no known fault of the student's."""
    notebook = _cleared(job.notebook)
    tests = [job.result(cell, 0.0) for cell in notebook.cells if is_test(cell)]
    review = [f"{job.notebook_id} was not run: {reason}"]
    return Outcome(job.id, notebook, tests, review=review, try_again=True)


class Scoring:
    """The runs of one job. `outcome` makes them, once."""

    def __init__(self, job: Job, plan: Plan, launcher: Launcher) -> None:
        self._job, self._launcher = job, launcher
        self._notebook = _cleared(job.notebook)
        self._code = [c for c in self._notebook.cells if c.cell_type == "code" and c.source.strip()]
        self._overlaps = {name: self._overlap(name, plan) for name in plan.exercises}
        exercises = {name: self._adapted(each) for name, each in plan.exercises.items()}
        self._plan = replace(plan, exercises=exercises)
        self._outputs = Outputs(launcher.limits)
        self._files = job.files
        self._assumed_right: set[str] = set()  # exercises on which a shared picture depends
        self._timed_out: set[str] = set()
        self._log = RunLog(job, launcher.limits)
        self._asserts = AssertCells(job, plan, self._code, self._log)

    def outcome(self) -> Outcome:
        notes = self._log.notes
        self._run_earlier_notebooks()
        first = self._run_as_handed_in()
        failed = {name: run for name, run in first.items() if run.verdict.status != "right"}
        if self._assumed_right & failed.keys():
            # It passed its check and failed a hidden case, so the shared picture may not be its.
            job = replace(self._job, files=self._files, earlier=(), displays={})
            return Scoring(job, self._plan, self._launcher).outcome()
        results = self._asserts.results(self._new_run)
        second = self._examine_again(failed, to_substitute=failed, diagnose=True)
        for name in (name for name, run in second.items() if run.verdict.status == "right"):
            notes.append(f"{name} is right once the earlier exercises are put right.")
        final = first | second
        # An earlier answer can pass its own test and still differ: a list for an array, say.
        vague = {name: failed[name] for name in failed if _is_vague(final[name].verdict)}
        for name, run in self._examine_again(vague, to_substitute=first, diagnose=False).items():
            if run.verdict.status == "right":
                final[name] = run
                notes.append(f"{name} is right with the model answers to earlier exercises.")
        for name, run in final.items():
            if run.trouble and run.verdict.status != "right":
                self._log.trouble(name, run.trouble, graded=True)
        for cell in self._code:
            if exercise := self._plan.exercise_tested_by(cell):
                runs = first[exercise.key.name], final[exercise.key.name]
                results[flags(cell)["grade_id"]] = self._result(cell, exercise, *runs)
        review = list(dict.fromkeys(self._log.review))
        return Outcome(self._job.id, self._notebook, list(results.values()), notes, review)

    def _answer(self, exercise: PlannedExercise) -> str:
        module = text_of(self._job.files.get(exercise.answer_cell, b""))
        return "".join(cell.source for cell in self._answer_cells(exercise)) or module

    def _answer_cells(self, exercise: PlannedExercise) -> list[NotebookNode]:
        return [cell for cell in self._code if flags(cell).get("grade_id") == exercise.answer_cell]

    def _overlap(self, name: str, plan: Plan) -> Overlap | None:
        exercise = plan.exercises[name]
        if (key := exercise.key).decimals is not None or key.is_quiz:
            return None  # a value that is worked out by hand, or chosen
        added = [cell.source for cell in self._code if not flags(cell) and "def " in cell.source]
        earlier = [plan.exercises[need].model for need in key.needs if need in plan.exercises]
        return overlap(key, self._answer(exercise), exercise.right_answers, added, earlier)

    def _adapted(self, exercise: PlannedExercise) -> PlannedExercise:
        """The exercise, with what this student's code tells before it is run."""
        is_settled = self._job.partial_credit.is_settled(self._overlaps[exercise.key.name])
        key = with_possible_mistakes(exercise.key, self._answer(exercise))
        return replace(exercise, key=key, is_mark_settled=is_settled)

    @cached_property
    def _with_typos_mended(self) -> dict[str, Verdict | None]:
        notebook = deepcopy(self._job.notebook)
        answers = {exercise.answer_cell for exercise in self._plan.exercises.values()}
        for cell in (cell for cell in notebook.cells if flags(cell).get("grade_id") in answers):
            cell.source = mended(cell.source)
        modules = {n: mended(text_of(self._files[n])).encode() for n in answers & {*self._files}}
        job = replace(self._job, notebook=notebook, files={**self._files, **modules}, earlier=())
        outcome = Scoring(job, self._plan, self._launcher).outcome()
        self._log.review += outcome.review  # marks rest on that run too
        return {test.name: test.verdict for test in outcome.tests}

    def _credit(self, verdict: Verdict, answer: str, points: float) -> tuple[float, str]:
        credit, found = self._job.partial_credit, self._overlaps[verdict.name]
        could_earn = credit.enabled and not credit.one_edit_only and verdict.status == "wrong"
        has_typo = could_earn and mended(answer) != answer
        if found and has_typo and (then := self._with_typos_mended[verdict.name]):
            edits = then.edits + 1 if then.edits or then.status == "right" else 0
            verdict = replace(verdict, edits=edits, share=then.share)
        return credit.award(verdict, found, points)

    def _new_run(self) -> NotebookRun:
        return NotebookRun(self._launcher, self._files, self._timed_out)

    def _run_earlier_notebooks(self) -> None:
        for notebook in self._job.earlier:
            with self._new_run() as notebook_run:
                for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
                    notebook_run.run(cell)
                self._files = notebook_run.written_files()

    def _examine_again(self, failed: Runs, to_substitute: Collection[str], diagnose: bool) -> Runs:
        job, plan = self._job, self._plan
        return follow_through(job, plan, failed, to_substitute, self._new_run(), diagnose)

    def _run_as_handed_in(self) -> Runs:
        runs: Runs = {}
        shared = shareable(self._code, self._plan) if any(map(is_display, self._code)) else {}
        files = {name: data for name, data in self._files.items() if name not in self._job.held_out}
        with NotebookRun(self._launcher, files, self._timed_out) as notebook_run:
            for count, cell in enumerate(self._code, start=1):
                cell.execution_count, name = count, flags(cell).get("grade_id", "")
                if exercise := self._plan.exercise_tested_by(cell):
                    notebook_run.skip(self._plan.visible(cell))
                    run = runs[exercise.key.name] = ExerciseRun(exercise, notebook_run)
                    if not run.can_wait:
                        run.finish(diagnose=True)
                    below = self._code[count:]
                    if run.hangs_or_crashes and not any(map(self._plan.holds_asserts, below)):
                        replace_with_failing_stub(exercise, notebook_run)
                elif (
                    name in shared
                    and name in self._job.displays
                    and all(each in runs and runs[each].passes_check for each in shared[name])
                ):
                    notebook_run.skip(cell)
                    notebook_run.define(declarations(cell))
                    cell.outputs = deepcopy(self._job.displays[name])
                    self._assumed_right |= shared[name]
                else:
                    self._run_cell(cell, notebook_run)
            # From here on nothing reaches the notebook, so no hidden case can.
            notebook_run.end_kernel()
            if notebook_run.is_over:
                self._log.out_of_time()
            failed: list[PlannedExercise] = []
            for name, run in runs.items():
                exercise = self._plan.exercises[name]
                # One that will be examined again is diagnosed then.
                run.finish(diagnose=not any(may_rely_on(exercise, e, self._job) for e in failed))
                failed += [exercise] * (run.verdict.status != "right")
        return runs

    def _run_cell(self, cell: NotebookNode, notebook_run: NotebookRun) -> None:
        self._outputs.begin(cell)
        reply = notebook_run.run(self._plan.visible(cell), self._outputs.add)
        name = self._log.title(cell)
        if self._outputs.overflowed:
            text = f"\n{self._log.trouble(name, Trouble.OUTPUT)}\n"
            cell.outputs.append(output("stream", name="stdout", text=text))
        if reply.trouble:
            text = self._log.trouble(name, reply.trouble, graded=is_test(cell))
            cell.outputs = [out for out in cell.outputs if out.get("ename") != "TookTooLong"]
            cell.outputs.append(error_output("Stopped", text))
        if reply.resumed:
            text = f"{name} raised an error. What it defines below that was still run."
            self._log.notes.append(text)
        if is_test(cell):
            self._asserts.replies[flags(cell)["grade_id"]] = reply

    def _result(
        self, cell: NotebookNode, exercise: PlannedExercise, first: ExerciseRun, run: ExerciseRun
    ) -> TestResult:
        """Mark an exercise by `run`, and show the verdict in its test cell."""
        key, cells, answer = exercise.key, self._answer_cells(exercise), self._answer(exercise)
        verdict = in_cell(run.verdict, answer)
        if cells or answer:
            errors = ((o.ename, o.evalue) for each in cells for o in each.outputs if "ename" in o)
            verdict = with_attempt(key, verdict, answer, next(errors, None))
        review = self._log.review
        review += mistake_reviews(key, verdict, answer)
        if run.is_right_on_own_data_only:
            review.append(f"{key.name} is right on the notebook's data, and not on others.")
        if verdict.mistake == "never-ends" and run.failed_only_by_time and not verdict.one_edit:
            self._log.stopped(key.name, answer, passed_some=verdict.passed > 0)
        sources = [cell.source for cell in self._code]
        if used := run.forbidden or forbidden_names(key.forbidden, answer, sources):
            review.append(f"{key.name} may hand the work to {', '.join(used)}.")
        if run.forbidden and self._job.partial_credit.enabled:
            verdict = Verdict(key.name, "wrong", verdict.passed, verdict.total, "forbidden-call")
            verdict = replace(with_sentence(verdict, not_allowed(used)), share=0.0)
        # In the graded notebook, and not the gradebook, since only feedback reads it.
        replay = {"replay": first.replay, "followed_through": run is not first}
        metadata = replay if first.replay and run.verdict.evidence else {}
        data = verdict_bundle(verdict, offer_hint=False)
        cell.outputs = [output("display_data", data=data, metadata=metadata)]
        if verdict.status != "right":
            cell.outputs.append(error_output("NotYet", headline(verdict)))
        score, credit = self._credit(verdict, answer, points := float(flags(cell)["points"]))
        at_best = replace(verdict, edits=1, one_edit=True)
        if run.is_search_cut and score < self._credit(at_best, answer, points)[0]:
            review.append(f"{key.name} may earn more: a limit cut short the search for its slip.")
        result = self._job.result(cell, score)
        return replace(result, name=key.name, verdict=verdict, answer=answer, credit=credit)


def _is_vague(verdict: Verdict) -> bool:
    """Whether no mistake in the exercise itself is known to give these results."""
    return verdict.status == "wrong" and verdict.mistake in (None, "wrong-shape")


def _cleared(notebook: NotebookNode) -> NotebookNode:
    notebook = deepcopy(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return notebook
