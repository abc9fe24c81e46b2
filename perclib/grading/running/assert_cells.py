"""Scores the test cells that an instructor wrote for nbgrader, as against perclib's exercises.

They run in the student's own kernel. So their hidden parts are left out of the run whose outputs
are kept, and the marks then come from a second run, of which nothing is shown.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from nbformat import NotebookNode

from perclib.course.regions import flags
from perclib.exercises.cells import is_test
from perclib.gradebook.facts import TestResult
from perclib.grading.job import Job
from perclib.grading.running.assert_diagnosis import EARLIER, answers_tested, diagnoses
from perclib.grading.running.notebook_run import NotebookRun
from perclib.grading.running.observations import builtin_error
from perclib.grading.running.plan import Plan
from perclib.grading.running.run_log import RunLog
from perclib.sandbox.kernel_client import Reply
from perclib.sandbox.limits import Trouble
from perclib.sandbox.outputs import error_output, output


class AssertCells:
    """Those of one job. `code` is all of its code cells that are not empty."""

    def __init__(self, job: Job, plan: Plan, code: Sequence[NotebookNode], log: RunLog) -> None:
        self._job, self._plan, self._log = job, plan, log
        self._code = code
        self._tests = [cell for cell in code if plan.holds_asserts(cell)]
        self.replies: dict[str, Reply] = {}  # by grade_id: how each ended, at first in the kept run

    def results(self, new_run: Callable[[], NotebookRun]) -> dict[str, TestResult]:
        """The marks and diagnoses by grade_id, once the last output has been taken."""
        if self._tests and any(map(self._plan.hides_asserts, self._code)):
            with new_run() as unseen:
                self._run_whole(unseen)
        # An empty cell cannot fail.
        results = {_id(c): self._job.result(c) for c in self._job.notebook.cells if is_test(c)}
        results |= {_id(cell): self._job.result(cell, self._score(cell)) for cell in self._tests}
        failed = {name for name, reply in self.replies.items() if not _passed(reply)}
        if not failed:
            return results
        code = [cell for cell in self._code if not self._plan.exercise_tested_by(cell)]
        answers = answers_tested(self._job, code)
        tested = {name: answer for answer in answers for name in answer.tests}
        for cell in self._tests:
            answer = tested.get(_id(cell))
            # nbgrader would have given it the whole of a cell's time.
            if answer and self.replies[_id(cell)].trouble is Trouble.STUCK_AGAIN:
                title, passed_some = self._log.title(cell), not answer.tests.keys() <= failed
                self._log.stopped(title, answer.cell.source, passed_some=passed_some)
        # Where a check has no marks, the asserts stand for it, so here too a slip costs once.
        unmarked = (cell for cell in self._code if not flags(cell).get("points"))
        checked = {exercise.answer_cell for exercise in self._plan.exercises_in(unmarked)}
        with new_run() as unseen:
            verdicts = dict(diagnoses(code, answers, failed, unseen))
        for cell in (cell for cell in self._tests if _id(cell) in verdicts):
            verdict, subject = verdicts[name := _id(cell)], tested[name].cell
            if verdict is EARLIER and _id(subject) in checked:
                results[name], cell.outputs = self._job.result(cell), []
                self._log.notes.append(
                    f"{self._log.title(cell)} passes once the earlier answers are put right."
                )
            else:
                results[name] = replace(results[name], verdict=verdict, answer=subject.source)
        return results

    def _run_whole(self, unseen: NotebookRun) -> None:
        """Run the tests again, with their hidden parts."""
        unseen.use_reserved_time()
        for cell in self._code[: self._code.index(self._tests[-1]) + 1]:
            if self._plan.exercise_tested_by(cell):
                unseen.skip(self._plan.visible(cell))
                continue
            reply = unseen.run(cell)
            if not is_test(cell):
                continue
            first = self.replies[_id(cell)]
            if first.trouble and reply.trouble:
                continue
            self.replies[_id(cell)] = reply
            if _passed(reply):
                cell.outputs = [out for out in cell.outputs if out.output_type != "error"]
            elif _passed(first):
                cell.outputs.append(self._hidden_failure(cell, reply))
        if unseen.is_over:
            self._log.out_of_time()

    def _hidden_failure(self, cell: NotebookNode, reply: Reply) -> NotebookNode:
        """The output for a hidden part that failed. The kernel's words go only in its traceback,
        which feedback never shows.
        """
        if reply.trouble:
            text = self._log.trouble(self._log.title(cell), reply.trouble, graded=True)
            return error_output("Stopped", text)
        lines = dict(enumerate(cell.source.lstrip().split("\n"), start=1))
        arrow = [f"----> {n} {lines[n]}" for n in lines if n == reply.content.get("line")]
        error = reply.content.get("error")
        said = f"{error}: {reply.content.get('message')}"[:400]
        traceback = [*arrow, " ".join(said.encode(errors="replace").decode().split())]
        name = builtin_error(error) or "Exception"
        return output("error", ename=name, evalue="", traceback=traceback)

    def _score(self, cell: NotebookNode) -> float:
        """nbgrader's mark, except that a warning is harmless and a NumPy number is a number."""
        reply = self.replies[_id(cell)]
        name, points = self._log.title(cell), float(flags(cell)["points"])
        if not _passed(reply):
            if not any(out.output_type == "error" for out in cell.outputs):
                cell.outputs.append(error_output("Failed", f"{name} did not run to its end."))
            return 0.0
        credit = reply.content.get("credit")
        if not isinstance(credit, float):
            return points
        if 0 <= credit <= points:
            return credit
        self._log.review.append(
            f"{name} gave {credit:g} of {points:g} points, taken as full marks."
        )
        return points


def _id(cell: NotebookNode) -> str:
    return str(flags(cell)["grade_id"])


def _passed(reply: Reply) -> bool:
    return not reply.trouble and reply.content.get("passed") is True
