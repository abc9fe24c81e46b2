"""Mark one job.

The notebook runs once with the student's code alone, and those outputs are kept. If an exercise
fails after an earlier one has, the notebook runs again, unseen, with model answers substituted.
If it still fails, in no known way, it gets a last run with the model answers to all before it.
"""

from collections.abc import Collection
from copy import deepcopy
from dataclasses import replace

from nbformat import NotebookNode

from perckit.checking.judge import Verdict, in_cell
from perckit.checking.render import headline, verdict_bundle
from perclib.gradebook.records import TestResult
from perclib.grading.job import Job, Outcome
from perclib.grading.running.exercise_run import ExerciseRun
from perclib.grading.running.follow_through import disarm, follow_through
from perclib.grading.running.notebook_run import NotebookRun
from perclib.grading.running.plan import Plan, flags, is_test, ready_made_names_in_answers
from perclib.grading.running.versions import version_doubts
from perclib.sandbox.kernel_client import Reply
from perclib.sandbox.launch import Launcher
from perclib.sandbox.limits import Trouble
from perclib.sandbox.outputs import Outputs, error_output, output

READY_MADE = "may hand the work to sklearn.linear_model"


def failure(job: Job, reason: str) -> Outcome:
    """The outcome of a job that could not be run, through no known fault of the student's."""
    notebook = _cleared(job.notebook)
    tests = [_result(job, cell, 0.0) for cell in notebook.cells if is_test(cell)]
    return Outcome(job.id, notebook, tests, review=[f"{job.notebook_id} was not run: {reason}"])


class Scoring:
    def __init__(self, job: Job, plan: Plan, launcher: Launcher) -> None:
        self._job, self._plan, self._launcher = job, plan, launcher
        self._notebook = _cleared(job.notebook)
        self._code = [c for c in self._notebook.cells if c.cell_type == "code" and c.source.strip()]
        self._outputs = Outputs(launcher.limits)
        self._suspects: set[str] = set()
        self._scores: dict[str, float] = {}
        self._notes: list[str] = []
        self._review: list[str] = []

    def outcome(self) -> Outcome:
        first = self._run_as_handed_in()
        verdicts = {name: examination.verdict() for name, examination in first.items()}
        failed = [name for name, verdict in verdicts.items() if verdict.status != "right"]
        second = self._examine_again(failed, to_substitute=failed)
        for name, examination in second.items():
            verdicts[name] = examination.verdict_after(first[name])
            if verdicts[name].status == "right":
                self._notes.append(f"{name} is right once the earlier exercises are put right.")
        # An earlier answer can pass its own test and still differ: a list for an array, say.
        unexplained = [
            n for n in failed if verdicts[n].status == "wrong" and _is_vague(verdicts[n])
        ]
        for name, examination in self._examine_again(unexplained, to_substitute=first).items():
            if (verdict := examination.verdict_after(first[name])).status == "right":
                verdicts[name], second[name] = verdict, examination
                self._notes.append(f"{name} is right with the model answers to earlier exercises.")
        for name, examination in (first | second).items():
            if examination.trouble and verdicts[name].status != "right":
                self._report(name, examination.trouble, graded=True)
        if not self._plan.ready_made_allowed:
            users = [name for name, exam in (*first.items(), *second.items()) if exam.ready_made]
            if users or ready_made_names_in_answers(self._notebook):
                self._review.append(
                    f"{', '.join(dict.fromkeys(users)) or 'An answer'} {READY_MADE}."
                )
        tests = [self._test_result(c, verdicts) for c in self._notebook.cells if is_test(c)]
        self._review += [doubt for test in tests for doubt in version_doubts(test)]
        return Outcome(self._job.id, self._notebook, tests, self._notes, self._review)

    def _examine_again(
        self, failed: list[str], to_substitute: Collection[str]
    ) -> dict[str, ExerciseRun]:
        notebook_run = NotebookRun(self._launcher, self._job.files, self._suspects)
        return follow_through(self._job, self._plan, failed, to_substitute, notebook_run)

    def _run_as_handed_in(self) -> dict[str, ExerciseRun]:
        examinations = {}
        with NotebookRun(self._launcher, self._job.files, self._suspects) as notebook_run:
            for count, cell in enumerate(self._code, start=1):
                cell.execution_count = count
                if question := self._plan.question(cell):
                    examination = examinations[question.key.name] = ExerciseRun(
                        question, notebook_run
                    )
                    if not examination.can_wait:
                        examination.finish()
                    if examination.is_ruinous and not self._has_asserts(self._code[count:]):
                        disarm(question, notebook_run)
                else:
                    self._run_cell(cell, notebook_run)
            # From here on nothing reaches the notebook, so no hidden case can.
            notebook_run.end_kernel()
            for examination in examinations.values():
                examination.finish()
            if notebook_run.is_over:
                limit = f"{notebook_run.limits.seconds_in_all:g} s"
                self._review.append(f"The notebook passed its time limit of {limit} in all.")
        return examinations

    def _has_asserts(self, cells: list[NotebookNode]) -> bool:
        return any(is_test(cell) and not self._plan.question(cell) for cell in cells)

    def _run_cell(self, cell: NotebookNode, notebook_run: NotebookRun) -> None:
        self._outputs.begin(cell)
        reply = notebook_run.run(cell, self._outputs.add)
        name = f"Cell {flags(cell).get('grade_id', f'[{cell.execution_count}]')}"
        if self._outputs.overflowed:
            text = f"\n{self._report(name, Trouble.OUTPUT)}\n"
            cell.outputs.append(output("stream", name="stdout", text=text))
        if reply.trouble:
            text = self._report(name, reply.trouble, graded=is_test(cell))
            cell.outputs = [out for out in cell.outputs if out.get("ename") != "TookTooLong"]
            cell.outputs.append(error_output("Stopped", text))
        if reply.resumed:
            self._notes.append(f"{name} raised an error. What it defines below that was still run.")
        if is_test(cell):
            self._scores[flags(cell)["grade_id"]] = self._score(name, cell, reply)

    def _score(self, name: str, cell: NotebookNode, reply: Reply) -> float:
        """As nbgrader would, except that a warning is harmless and a NumPy number is a number."""
        points = float(flags(cell)["points"])
        if reply.trouble or reply.content.get("passed") is not True:
            if not any(out.output_type == "error" for out in cell.outputs):
                cell.outputs.append(error_output("Failed", f"{name} did not run to its end."))
            return 0.0
        credit = reply.content.get("credit")
        if not isinstance(credit, float):
            return points
        if 0 <= credit <= points:
            return credit
        self._review.append(f"{name} gave {credit:g} of {points:g} points, taken as full marks.")
        return points

    def _report(self, name: str, trouble: Trouble, *, graded: bool = False) -> str:
        text = f"{name} {self._launcher.limits.describe(trouble)}."
        # The refusal may have stopped cheating, or honest work: a person can tell which.
        if trouble is Trouble.REFUSED and graded:
            self._review.append(text)
        elif trouble is not Trouble.NOTEBOOK_TIME:
            self._notes.append(text)
        return text

    def _test_result(self, cell: NotebookNode, verdicts: dict[str, Verdict]) -> TestResult:
        question = self._plan.question(cell)
        if not question:
            points = float(flags(cell)["points"])
            return _result(self._job, cell, self._scores.get(flags(cell)["grade_id"], points))
        answer = "".join(
            c.source for c in self._code if flags(c).get("grade_id") == question.answer_cell
        )
        verdict = in_cell(verdicts[question.key.name], answer)
        cell.outputs = [
            output("display_data", data=verdict_bundle(verdict, offer_hint=False), metadata={})
        ]
        if verdict.status != "right":
            cell.outputs.append(error_output("NotYet", headline(verdict)))
        score, credit = self._job.partial_credit.award(verdict, float(flags(cell)["points"]))
        return replace(_result(self._job, cell, score, verdict, answer), credit=credit)


def _is_vague(verdict: Verdict) -> bool:
    """Whether no mistake in the exercise itself is known to give these results."""
    return verdict.mistake in (None, "wrong-shape")


def _result(
    job: Job, cell: NotebookNode, score: float, verdict: Verdict | None = None, answer: str = ""
) -> TestResult:
    grade_id, points = flags(cell)["grade_id"], float(flags(cell)["points"])
    name = verdict.name if verdict else grade_id
    return TestResult(job.notebook_id, grade_id, name, score, points, verdict, answer)


def _cleared(notebook: NotebookNode) -> NotebookNode:
    notebook = deepcopy(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return notebook
