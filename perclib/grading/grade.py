"""`perclib grade`: grade what is new or outdated, and say who needs a look."""

from collections import Counter, deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing

from perclib.errors import CourseError
from perclib.folder import Course
from perclib.grading.assignment import Assignment
from perclib.grading.control import Control
from perclib.grading.job import Job, Outcome
from perclib.grading.pending import Pending
from perclib.grading.recorder import Recorder, recording
from perclib.grading.running.pool import run_jobs
from perclib.terminal import progress, say, show_table


def grade(
    course: Course, assignment: str, jobs: int | None = None, scheduler: str | None = None
) -> None:
    """Run on `jobs` local processes, or on the Dask scheduler at the address `scheduler`."""
    loaded = Assignment(course, assignment)
    if not (students := loaded.students()):
        place = f"{course.directory.submitted_directory}/STUDENT/{assignment}"
        raise CourseError(
            f"Nothing has been handed in: there is no {place}. "
            f"Fetch the work with `perclib collect` or `nbgrader collect`."
        )
    with recording(loaded) as recorder:
        if outdated := [student for student in students if not recorder.is_up_to_date(student)]:
            with closing(_grade_each(loaded, recorder, outdated, jobs, scheduler)) as done:
                deque(progress(done, f"Grading {assignment}", len(outdated)), maxlen=0)
        _summarise(assignment, recorder, students, len(students) - len(outdated))


def _grade_each(
    assignment: Assignment,
    recorder: Recorder,
    students: Sequence[str],
    workers: int | None,
    scheduler: str | None,
) -> Generator[str, None, None]:
    """Yields each student once recorded. Only those being run are held in memory."""
    running: dict[str, Pending] = {}
    recorded: deque[str] = deque()
    control = Control(assignment)
    waiting: list[Outcome] = []  # for the control's jobs, which start first

    def record_if_finished(pending: Pending) -> None:
        if not pending.jobs:
            recorder.record(pending)
            recorded.append(pending.student)

    def jobs() -> Iterator[Job]:
        controls = iter(list(control.jobs.values()))
        for student in students:
            pending = recorder.open(student)
            record_if_finished(pending)
            running.update(dict.fromkeys(pending.jobs, pending))
            if pending.jobs:
                yield from controls
            yield from list(pending.jobs.values())

    for outcome in run_jobs(
        jobs(),
        assignment.sources,
        assignment.catalogue,
        workers=workers,
        scheduler=scheduler,
        private=(assignment.course.root,),
        limits=assignment.limits,
        keys=assignment.course.key_store,
    ):
        if outcome.id in control.jobs:
            control.finish(outcome)
        else:
            waiting.append(outcome)
        while waiting and not control.jobs:
            pending = running.pop(waiting[-1].id)
            pending.finish(waiting.pop(), control)
            record_if_finished(pending)
        while recorded:
            yield recorded.popleft()
    yield from recorded


def _summarise(assignment: str, recorder: Recorder, students: Sequence[str], current: int) -> None:
    counts: Counter[str] = Counter()
    rows = []
    for student in students:
        if record := recorder.folders.record(student):
            counts[record.status] += 1
            if record.review:
                rows.append((student, record.status, "\n".join(record.review)))
    if rows:
        show_table(("student", "status", "why"), rows)
    say(
        f"{assignment}: {counts['graded']} graded, {counts['needs-review']} needing review, "
        f"{counts['unreadable']} unreadable."
        + (f" {current} already up to date." if current else "")
    )
    if waiting := sum(map(recorder.answers_waiting, students)):
        say(f"Answers that wait for a mark in the formgrader: {waiting}.")
