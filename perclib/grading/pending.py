"""One student's submission on its way through grading: the jobs to run, then what to record."""

from dataclasses import replace

from nbformat import NotebookNode
from nbgrader import utils

from perclib.course.folder import TIMESTAMP_FILE
from perclib.course.regions import flags
from perclib.gradebook.grade_rows import CellKey
from perclib.gradebook.graded_folders import GradedFolders, notebook_bytes
from perclib.gradebook.records import Record, StoredRun
from perclib.grading.assignment import Assignment, merged
from perclib.grading.control import ControlRun
from perclib.grading.job import Job, Outcome
from perclib.repair.findings import Findings
from perclib.repair.recognising import recognise
from perclib.repair.restore import blank
from perclib.repair.submission import fingerprint, read_submission


class Pending:
    def __init__(self, assignment: Assignment, student: str, folders: GradedFolders) -> None:
        self.student = student
        self.earlier = folders.record(student)
        self.jobs: dict[str, Job] = {}  # those still to run, by id
        self._assignment = assignment
        submission = read_submission(assignment.course, assignment.name, student)
        self.timestamp = submission.timestamp
        found = recognise(submission.files, assignment.templates, assignment.others)
        self._restored = {name: restored for name, (_, restored) in found.notebooks.items()}
        self._findings = submission.findings
        self._findings.add(found.findings)
        self._files = {TIMESTAMP_FILE: submission.stamp} if self.timestamp else {}
        self._submitted = submission.fingerprint
        notebooks = {path for path, _ in found.notebooks.values()}
        self.code_fingerprint = fingerprint(
            {name: data for name, data in submission.files.items() if name not in notebooks},
            [_students_code(restored.notebook) for restored in self._restored.values()],
        )
        self._run_fingerprints: dict[str, str] = {}
        self._outcomes: dict[str, Outcome] = {}
        work = {name: (path, each.notebook) for name, (path, each) in found.notebooks.items()}
        for job in assignment.jobs(student, work, submission.files):
            name = job.notebook_id
            self._files = merged(self._files, job.files)
            self._run_fingerprints[name] = assignment.run_fingerprint(job)
            if outcome := self._earlier_outcome(job, folders):
                self._outcomes[name] = outcome
            else:
                self.jobs[job.id] = job

    def finish(self, outcome: Outcome, control: ControlRun) -> None:
        name = self.jobs.pop(outcome.id).notebook_id
        doubts = control.doubts(outcome)
        self._outcomes[name] = replace(outcome, review=[*outcome.review, *doubts])
        ran = any(cell.execution_count for cell in _code(outcome.notebook))
        if doubts or (outcome.review and not ran):
            self._run_fingerprints[name] = ""  # the machine failed, so the next grader tries again

    def record(self) -> Record:
        findings = Findings()
        findings.add(self._findings)
        names = [source.id for source in self._assignment.notebooks]
        ran = {name: self._outcomes[name] for name in names if name in self._outcomes}
        for name in names:
            prefix = f"{name}: " if len(names) > 1 else ""
            if name in ran:
                findings.add(self._restored[name].findings, prefix)
                findings.add(Findings(ran[name].notes, ran[name].review), prefix)
            elif ran:
                findings.review.append(f"{name}.ipynb was not found, and has no marks.")
        if not ran and not findings.review:
            findings.review.append("No notebook was handed in.")
        fingerprints = {"assignment": self._assignment.fingerprint, "submission": self._submitted}
        return Record(
            status="unreadable" if not ran else "needs-review" if findings.review else "graded",
            notes=list(dict.fromkeys([*findings.review, *findings.notes])),
            review=findings.review,
            tests=[test for outcome in ran.values() for test in outcome.tests],
            runs={
                n: StoredRun(self._run_fingerprints[n], o.notes, o.review) for n, o in ran.items()
            },
            fingerprints=fingerprints | self._work_fingerprints(),
        )

    def scores(self) -> dict[CellKey, float]:
        """A cell that is left out waits for a person."""
        scores = {}
        for template in self._assignment.templates:
            name = template.source.id
            restored = self._restored.get(name)
            for place in template.places:
                is_blank = place.is_graded and not (restored and place.grade_id in restored.answers)
                if is_blank or (not restored and utils.is_task(place.cell)):
                    scores[name, place.grade_id] = 0.0
        tests = (test for outcome in self._outcomes.values() for test in outcome.tests)
        return scores | {(test.notebook, test.cell): test.score for test in tests}

    def unanswered(self) -> set[CellKey]:
        answered = {(name, cell) for name, work in self._restored.items() for cell in work.answers}
        templates = self._assignment.templates
        return {(t.source.id, place.grade_id) for t in templates for place in t.answers} - answered

    def files(self) -> dict[str, bytes]:
        """What autograded/ holds. The formgrader wants every notebook, so a blank may stand in."""
        notebooks = {}
        for template in self._assignment.templates:
            outcome = self._outcomes.get(template.source.id) or blank(template)
            notebooks[f"{template.source.id}.ipynb"] = notebook_bytes(outcome.notebook)
        return merged(notebooks, self._files)

    def _work_fingerprints(self) -> dict[str, str]:
        """For each graded cell, of the work that a mark entered by hand would be about."""
        found = {}
        for template in self._assignment.templates:
            if not (restored := self._restored.get(name := template.source.id)):
                continue
            latest = None
            for place in template.places:
                latest = restored.answers.get(place.grade_id) if place.is_answer else latest
                if place.is_graded:
                    found[f"{name}/{place.grade_id}"] = fingerprint({}, latest)
                elif utils.is_task(place.cell):
                    found[f"{name}/{place.grade_id}"] = fingerprint({}, restored.own_cells)
        return found

    def _earlier_outcome(self, job: Job, folders: GradedFolders) -> Outcome | None:
        """This student's last run of this notebook, if nothing that it depends on has changed."""
        name = job.notebook_id
        run = self.earlier.runs.get(name) if self.earlier else None
        if not self.earlier or not run or run.fingerprint != self._run_fingerprints[name]:
            return None
        old, new = _code(folders.notebook(self.student, name)), _code(job.notebook)
        if [cell.source for cell in old] != [cell.source for cell in new]:
            return None
        for ran, cell in zip(old, new, strict=True):
            cell.update(outputs=ran.outputs, execution_count=ran.execution_count)
        tests = [test for test in self.earlier.tests if test.notebook == name]
        return Outcome(job.id, job.notebook, tests, run.notes, run.review)


def _students_code(notebook: NotebookNode) -> list[str]:
    return [c.source for c in _code(notebook) if not flags(c) or flags(c).get("solution")]


def _code(notebook: NotebookNode | None) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"] if notebook else []
