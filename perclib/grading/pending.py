"""One student's submission on its way through grading: the jobs to run, then what to record.

The run is recorded first, and its folder in autograded/ replaced last. A submission is up to date
only if the two agree, so one that a killed grader left between them is simply graded again.
"""

import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace

from nbformat import NotebookNode, from_dict
from nbgrader import utils

from perckit.checking.output.effort import efforts_in
from perclib.course.folder import TIMESTAMP_FILE
from perclib.course.regions import flags
from perclib.gradebook.answers import answers_in, module_cells
from perclib.gradebook.book import Gradebook
from perclib.gradebook.cells import cell_path
from perclib.gradebook.facts import Answer, NotebookResult, Run
from perclib.grading.assignment import Assignment, merged
from perclib.grading.graded_folders import GradedFolders, notebook_bytes, notebook_digest
from perclib.grading.job import Job, Outcome
from perclib.grading.machine_differences import machine_differences
from perclib.repair.choose_notebooks import recognise
from perclib.repair.findings import Findings
from perclib.repair.rebuild_notebook import Restored, blank
from perclib.repair.submission import RECEIPTS, Submission, fingerprint, read_submission


def is_up_to_date(
    assignment: Assignment, gradebook: Gradebook, folders: GradedFolders, student: str
) -> bool:
    if not (runs := gradebook.facts.of(Run, student)):
        return False
    run, submission = runs[-1], read_submission(assignment.course, assignment.name, student)
    today = submission.digest, gradebook.rules.tests, _grader(assignment, submission)
    return (
        (run.work, run.tests, run.grader) == today
        and all(
            each.inputs and folders.notebook(student, name, each.digest)
            for name, each in run.notebooks.items()
        )
        and folders.has_notebooks(student)
    )


class Pending:
    """Reads and repairs a submission. Give it an outcome for each of `jobs`, then `record` it."""

    def __init__(
        self, assignment: Assignment, gradebook: Gradebook, folders: GradedFolders, student: str
    ) -> None:
        self.student = student
        self.jobs: dict[str, Job] = {}  # those still to run, by id
        self._assignment, self._gradebook, self._folders = assignment, gradebook, folders
        submission = read_submission(assignment.course, assignment.name, student)
        found = recognise(submission.files, assignment.templates, assignment.others)
        self._restored = {name: restored for name, (_, restored) in found.notebooks.items()}
        self._findings = submission.findings
        self._findings.add(found.findings)
        missing = assignment.missing_modules(submission.files)
        self._findings.review += [
            f"{name} holds answers, but was not handed in." for name in missing
        ]
        self._files = {TIMESTAMP_FILE: submission.stamp} if _is_a_time(submission.stamp) else {}
        not_code = {*RECEIPTS, *(path for path, _ in found.notebooks.values())}
        self._run = Run(
            student=student,
            work=submission.digest,
            tests=gradebook.rules.tests,
            grader=_grader(assignment, submission),
            code=fingerprint(
                {name: data for name, data in submission.files.items() if name not in not_code},
                [_students_code(restored.notebook) for restored in self._restored.values()],
            ),
            versions=assignment.test_versions,
            effort=_effort(self._restored.values()),
        )
        self._inputs: dict[str, str] = {}
        self._outcomes: dict[str, Outcome] = {}
        work = {name: (path, each.notebook) for name, (path, each) in found.notebooks.items()}
        for job in assignment.jobs(student, work, submission.files):
            name = job.notebook_id
            self._files = merged(self._files, job.files)
            self._inputs[name] = assignment.run_fingerprint(job)
            if outcome := self._earlier_outcome(job):
                self._outcomes[name] = outcome
            else:
                self.jobs[job.id] = job

    def finish(self, outcome: Outcome) -> None:
        name = self.jobs.pop(outcome.id).notebook_id
        self._outcomes[name] = outcome
        if outcome.try_again:
            self._inputs[name] = ""

    def record(self) -> None:
        """Store the run in the gradebook, and its notebooks in autograded/."""
        names = [source.id for source in self._assignment.notebooks]
        ran = {name: self._outcomes[name] for name in names if name in self._outcomes}
        # The formgrader wants every notebook, so a blank may stand in.
        files = {
            template.source.id: notebook_bytes(
                ran[template.source.id].notebook if template.source.id in ran else blank(template)
            )
            for template in self._assignment.templates
        }
        findings, scores = self._all_findings(names), self._scores()
        run = replace(
            self._run,
            notebooks={
                name: NotebookResult(
                    notebook_digest(files[name]), self._inputs[name], o.notes, o.review
                )
                for name, o in ran.items()
            },
            answers=self._answers(names, blank=scores.keys()),
            scores=scores,
            results=[test for outcome in ran.values() for test in outcome.tests],
            notes=list(dict.fromkeys(findings.notes)),
            review=list(dict.fromkeys(findings.review)),
        )
        earlier = self._gradebook.facts.of(Run, self.student)
        if [run] != earlier[-1:]:
            self._gradebook.add(run)
        # Unreadable work replaces nothing: that may be the last copy of the work before it.
        if ran or not self._folders.has_notebooks(self.student):
            notebooks = {f"{name}.ipynb": content for name, content in files.items()}
            self._folders.put(self.student, merged(notebooks, self._files))

    def _all_findings(self, names: list[str]) -> Findings:
        findings = Findings()
        findings.add(self._findings)
        for name in names:
            prefix = f"{name}: " if len(names) > 1 else ""
            if outcome := self._outcomes.get(name):
                findings.add(self._restored[name].findings, prefix)
                passed = self._restored[name].work.passed_checks
                unfair = machine_differences(outcome, passed, self._files)
                findings.add(Findings(outcome.notes, [*outcome.review, *unfair]), prefix)
            elif self._outcomes:
                findings.review.append(f"{name}.ipynb was not found, and has no marks.")
        if not self._outcomes and not findings.review:
            findings.review.append("No notebook was handed in.")
        return findings

    def _scores(self) -> dict[str, tuple[float, float]]:
        """Each cell's score and its points. A cell that is left out waits for a person."""
        scores = {}
        for template in self._assignment.templates:
            restored = self._restored.get(name := template.source.id)
            for place in template.places:
                is_blank = place.is_graded and not (restored and place.grade_id in restored.answers)
                if is_blank or (not restored and utils.is_task(place.cell)):
                    points = float(flags(place.cell).get("points", 0))
                    scores[cell_path(name, place.grade_id)] = 0.0, points
        tests = (test for outcome in self._outcomes.values() for test in outcome.tests)
        return scores | {cell_path(t.notebook, t.cell): (t.score, t.max_score) for t in tests}

    def _answers(self, names: list[str], blank: Collection[str]) -> dict[str, Answer]:
        answers: dict[str, Answer] = {}
        for name in names:
            graded = [cell for cell in self._gradebook.rules.cells if cell.notebook == name]
            cells = self._outcomes[name].notebook.cells if name in self._outcomes else []
            cells = cells and [*module_cells(graded, self._files.__getitem__), *cells]
            unanswered = {cell.path for cell in graded if cell.written and cell.path in blank}
            answers |= answers_in(cells, graded, unanswered, self._run.work)
        return answers

    def _earlier_outcome(self, job: Job) -> Outcome | None:
        """This student's last run of this notebook, if nothing that it depends on has changed."""
        name = job.notebook_id
        runs = [run for run in self._gradebook.facts.of(Run, self.student) if name in run.notebooks]
        if not runs or (earlier := runs[-1].notebooks[name]).inputs != self._inputs[name]:
            return None
        if not (content := self._folders.notebook(self.student, name, earlier.digest)):
            return None
        for ran, cell in zip(
            _code(from_dict(json.loads(content))), _code(job.notebook), strict=True
        ):
            cell.update(outputs=ran.outputs, execution_count=ran.execution_count)
        tests = [test for test in runs[-1].results if test.notebook == name]
        return Outcome(job.id, job.notebook, tests, earlier.notes, earlier.review)


def _grader(assignment: Assignment, submission: Submission) -> str:
    receipts = [submission.stamp, *map(submission.files.get, RECEIPTS)]
    return fingerprint({}, assignment.fingerprint, receipts)


def _effort(notebooks: Iterable[Restored]) -> dict[str, tuple[int, int]]:
    outputs = (output for each in notebooks for cell in each.work.cells for output in cell.outputs)
    return {name: (len(each.tried), each.hints) for name, each in efforts_in(outputs).items()}


def _is_a_time(stamp: bytes) -> bool:
    """nbgrader fails on a timestamp.txt that holds anything else."""
    with suppress(ValueError, OverflowError):
        return bool(utils.parse_utc(stamp.decode("utf-8-sig").strip()))
    return False


def _students_code(notebook: NotebookNode) -> list[str]:
    return [c.source for c in _code(notebook) if not flags(c) or flags(c).get("solution")]


def _code(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]
