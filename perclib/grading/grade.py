"""`perclib grade`: grade what is new or outdated, and say who needs a look."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.history import last_marks
from perclib.gradebook.opening import for_writing
from perclib.gradebook.teams import covered_by_a_team
from perclib.grading.assignment import Assignment
from perclib.grading.control import ControlRun
from perclib.grading.graded_folders import GradedFolders
from perclib.grading.job import Job
from perclib.grading.pending import Pending, is_up_to_date
from perclib.grading.running.pool import run_jobs
from perclib.grading.running.stored_keys import key_store
from perclib.grading.summary import show_changes, show_statuses
from perclib.terminal import progress, say


def grade(
    course: Course,
    assignment: str,
    jobs: int | None = None,
    scheduler: str | None = None,
    dry_run: bool = False,
    trust: bool = False,
) -> None:
    """Run on `jobs` local processes, or on the Dask scheduler at the address `scheduler`."""
    loaded = Assignment(course, assignment)
    loaded.limits = loaded.limits.trusting() if trust else loaded.limits
    if not (students := loaded.students()):
        place = f"{course.directory.submitted_directory}/STUDENT/{assignment}"
        raise CourseError(
            f"Nothing has been handed in: there is no {place}. "
            f"Fetch the work with `perclib collect` or `nbgrader collect`."
        )
    with for_writing(course, assignment, dry_run) as gradebook, key_store(course, dry_run) as keys:
        gradebook.follow_source(loaded.notebooks)
        folders, before = GradedFolders(course, assignment, dry_run), gradebook.results()
        missing = {each.work for each in before if not each.attempt}
        earlier = last_marks(gradebook.facts, gradebook.rules, before)
        skipped = missing | covered_by_a_team(gradebook.facts)
        students = [student for student in students if student not in skipped]
        up_to_date = {s for s in students if is_up_to_date(loaded, gradebook, folders, s)}
        if outdated := [student for student in students if student not in up_to_date]:
            submissions = (Pending(loaded, gradebook, folders, student) for student in outdated)
            with closing(_grade_each(loaded, submissions, jobs, scheduler, keys)) as done:
                deque(progress(done, f"Grading {assignment}", len(outdated)), maxlen=0)
        after = gradebook.results()
        show_changes(earlier, after, dry_run)
        show_statuses(assignment, after, up_to_date)
    if dry_run:
        say("This was a dry run: nothing has been changed.")


def _grade_each(
    assignment: Assignment,
    submissions: Iterable[Pending],
    workers: int | None,
    scheduler: str | None,
    keys: Path,
) -> Generator[str, None, None]:
    """Yields each student once recorded. Only those being run are held in memory."""
    running: dict[str, Pending] = {}
    recorded: deque[str] = deque()

    def record_if_finished(pending: Pending) -> None:
        if not pending.jobs:
            pending.record()
            recorded.append(pending.student)

    def jobs() -> Iterator[Job]:
        for pending in submissions:
            record_if_finished(pending)
            running.update(dict.fromkeys(pending.jobs, pending))
            yield from list(pending.jobs.values())

    run = partial(
        run_jobs,
        sources=assignment.sources,
        catalogue=assignment.catalogue,
        workers=workers,
        scheduler=scheduler,
        private=(assignment.course.root,),
        limits=assignment.limits,
        keys=keys,
    )
    for outcome in ControlRun(assignment).outcomes(jobs(), run):
        pending = running.pop(outcome.id)
        pending.finish(outcome)
        record_if_finished(pending)
        while recorded:
            yield recorded.popleft()
    yield from recorded
