"""`perclib grade`: grade what is new or outdated, and say who needs a look."""

import shutil
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.grading.account import show_changes, tally
from perclib.grading.assignment import Assignment
from perclib.grading.control import ControlRun
from perclib.grading.job import Job, Outcome
from perclib.grading.pending import Pending
from perclib.grading.recorder import Recorder, recording
from perclib.grading.running.pool import run_jobs
from perclib.students.teams import covered
from perclib.terminal import progress, say


def grade(
    course: Course,
    assignment: str,
    jobs: int | None = None,
    scheduler: str | None = None,
    dry_run: bool = False,
) -> None:
    """Run on `jobs` local processes, or on the Dask scheduler at the address `scheduler`."""
    loaded = Assignment(course, assignment)
    in_a_group = covered(course, assignment)
    if not (students := [student for student in loaded.students() if student not in in_a_group]):
        place = f"{course.directory.submitted_directory}/STUDENT/{assignment}"
        raise CourseError(
            f"Nothing has been handed in: there is no {place}. "
            f"Fetch the work with `perclib collect` or `nbgrader collect`."
        )
    with recording(loaded, dry_run=dry_run) as recorder, _key_store(course, dry_run) as keys:
        if outdated := [student for student in students if not recorder.is_up_to_date(student)]:
            with closing(_grade_each(loaded, recorder, outdated, jobs, scheduler, keys)) as done:
                deque(progress(done, f"Grading {assignment}", len(outdated)), maxlen=0)
        recorder.settle()
        show_changes(recorder, dry_run)
        recorder.history.announce()
        recorder.gradebook.db.commit()
        tally(recorder, assignment, students).show(len(students) - len(outdated))
    if dry_run:
        say("This was a dry run: nothing has been changed.")


@contextmanager
def _key_store(course: Course, dry_run: bool) -> Iterator[Path]:
    if not dry_run:
        yield course.key_store
        return
    with TemporaryDirectory() as copy:
        if course.key_store.is_dir():
            for key in course.key_store.iterdir():
                shutil.copyfile(key, Path(copy, key.name))
        yield Path(copy)


def _grade_each(
    assignment: Assignment,
    recorder: Recorder,
    students: Sequence[str],
    workers: int | None,
    scheduler: str | None,
    keys: Path,
) -> Generator[str, None, None]:
    """Yields each student once recorded. Only those being run are held in memory."""
    running: dict[str, Pending] = {}
    recorded: deque[str] = deque()
    control = ControlRun(assignment)
    waiting: list[Outcome] = []  # for the control's jobs, which start first

    def record_if_finished(pending: Pending) -> None:
        if not pending.jobs:
            recorder.record(pending)
            recorded.append(pending.student)

    def jobs() -> Iterator[Job]:
        for student in students:
            pending = recorder.open(student)
            record_if_finished(pending)
            running.update(dict.fromkeys(pending.jobs, pending))
            for job in list(pending.jobs.values()):
                yield from control.jobs_for(job)

    for outcome in run_jobs(
        jobs(),
        assignment.sources,
        assignment.catalogue,
        workers=workers,
        scheduler=scheduler,
        private=(assignment.course.root,),
        limits=assignment.limits,
        keys=keys,
    ):
        if outcome.id in control.running:
            control.finish(outcome)
        else:
            waiting.append(outcome)
        while waiting and not control.running:
            pending = running.pop(waiting[-1].id)
            pending.finish(waiting.pop(), control)
            record_if_finished(pending)
        while recorded:
            yield recorded.popleft()
    yield from recorded
