"""Collects the notes and the reasons for review that arise while a notebook is run."""

from nbformat import NotebookNode

from perclib.course.regions import flags
from perclib.grading.job import Job
from perclib.sandbox.limits import Limits, Trouble


class RunLog:
    def __init__(self, job: Job, limits: Limits) -> None:
        self._titles, self._limits = job.titles, limits
        self.notes: list[str] = []
        self.review: list[str] = []

    def title(self, cell: NotebookNode) -> str:
        """The cell's name, to begin a sentence."""
        label = flags(cell).get("grade_id", f"[{cell.execution_count}]")
        title = self._titles.get(label, f"cell {label}")
        return title if title.isidentifier() else title[0].upper() + title[1:]

    def trouble(self, name: str, trouble: Trouble, *, graded: bool = False) -> str:
        """Record that a cell or an exercise met a limit, and return the sentence that says so."""
        text = f"{name} {self._limits.describe(trouble)}."
        # The refusal may have stopped cheating, or honest work: a person can tell which.
        found = self.review if trouble is Trouble.REFUSED and graded else self.notes
        if trouble is Trouble.NOTEBOOK_TIME:
            self.out_of_time()
        elif text not in found:
            found.append(text)
        return text

    def stopped(self, name: str, answer: str, *, passed_some: bool) -> None:
        """Ask for review of an answer that failed by time alone, unless it plainly never ends."""
        if passed_some or "while" not in answer:
            self.review.append(f"{name} ran out of time, and may be right but slow.")

    def out_of_time(self) -> None:
        limit = self._limits.seconds_in_all
        self.review.append(f"The notebook passed its time limit of {limit:g} s in all.")
