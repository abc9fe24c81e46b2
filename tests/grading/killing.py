"""Kill the grader at seeded points, and grade again: `python -m tests.grading.killing COURSE`.

A point is a count of the lines that the recording modules have run. Each leaves a copy of the
course beside the original. To be quick, most replay the outcomes of the unbroken run.
"""

import os
import random
import shutil
import signal
import sys
from pathlib import Path

from perclib.course.folder import Course
from perclib.grading import grade as command
from perclib.grading.running.pool import run_jobs
from tests.grading.classroom import ASSIGNMENT

WATCHED = ("/book.py", "/pending.py", "/writing.py", "/graded_folders.py", "/store.py")
POINTS, POINTS_WITH_KERNELS = 20, 2
outcomes = {}


def remember(jobs, *arguments, **options):
    for outcome in run_jobs(jobs, *arguments, **options):
        outcomes[outcome.id] = outcome
        yield outcome


def replay(jobs, *arguments, **options):
    """A kill between a run's record and its folder makes other notebooks run again too."""
    for job in jobs:
        if job.id in outcomes:
            yield outcomes[job.id]
        else:
            yield from remember([job], *arguments, **options)


def grade(root, running, die_at=None):
    """Returns the lines that ran, in order."""
    lines = []

    def on_line(frame, event, argument):
        lines.append((frame.f_code.co_filename, frame.f_lineno))
        if len(lines) == die_at:
            os.kill(os.getpid(), signal.SIGKILL)
        return on_line

    command.run_jobs = running
    sys.settrace(lambda frame, *_: on_line if frame.f_code.co_filename.endswith(WATCHED) else None)
    command.grade(Course(root), ASSIGNMENT, jobs=1)
    sys.settrace(None)
    return lines


def main(original):
    grade(shutil.copytree(original, original.with_name("unbroken")), remember)
    # Some lines run only once in a process, so the points are counted in a second run.
    lines = grade(shutil.copytree(original, original.with_name("counted")), replay)
    choose = random.Random(20)
    for number in range(POINTS + POINTS_WITH_KERNELS):
        # By module and then by line, or the lines inside loops would take nearly every point.
        module = WATCHED[number % len(WATCHED)] if number % 2 else "/graded_folders.py"
        line = choose.choice(sorted({line for line in lines if line[0].endswith(module)}))
        point = choose.choice([count for count, ran in enumerate(lines, 1) if ran == line])
        root = shutil.copytree(original, original.with_name(f"killed-{number}"))
        running = replay if number < POINTS else run_jobs
        if not (child := os.fork()):
            grade(root, running, point)
            os._exit(0)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        command.run_jobs = running
        command.grade(Course(root), ASSIGNMENT, jobs=1)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
