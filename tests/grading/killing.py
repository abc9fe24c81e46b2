"""Kill the grader at seeded points, and grade again: `python -m tests.grading.killing COURSE`.

A point is a count of the lines that the recording modules have run. A kill leaves the files as
they are at that moment, so to be quick, most points only copy them out of one run, which replays
the outcomes of the unbroken one. Each leaves a course beside the original.
"""

import os
import random
import shutil
import signal
import sys
from pathlib import Path

import tests.conftest
from perclib.course.folder import Course
from perclib.grading import grade as command
from perclib.grading.running.pool import run_jobs
from tests.grading.classroom import ASSIGNMENT
from tests.tiny import PATIENCE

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


def grade(root, running, at_point=lambda count: None):
    """Returns the lines that ran, in order."""
    lines = []

    def on_line(frame, event, argument):
        lines.append((frame.f_code.co_filename, frame.f_lineno))
        at_point(len(lines))
        return on_line

    command.run_jobs = running
    sys.settrace(lambda frame, *_: on_line if frame.f_code.co_filename.endswith(WATCHED) else None)
    command.grade(Course(root), ASSIGNMENT, jobs=1)
    sys.settrace(None)
    return lines


def seeded_points(lines):
    choose = random.Random(20)
    for number in range(POINTS + POINTS_WITH_KERNELS):
        # By module and then by line, or the lines inside loops would take nearly every point.
        module = WATCHED[number % len(WATCHED)] if number % 2 else "/graded_folders.py"
        line = choose.choice(sorted({line for line in lines if line[0].endswith(module)}))
        yield choose.choice([count for count, ran in enumerate(lines, 1) if ran == line])


def kill(root, point):
    if not (child := os.fork()):
        signal.alarm(PATIENCE)
        grade(root, run_jobs, lambda count: count == point and os.kill(os.getpid(), signal.SIGKILL))
        os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL


def main(original):
    def copy(name, root=original):
        return shutil.copytree(root, original.with_name(name), symlinks=True)

    def copy_if_chosen(count):
        for number in (n for n in range(POINTS) if points[n] == count):
            killed[copy(f"killed-{number}", running)] = replay

    tests.conftest.pytest_collection_finish()
    grade(copy("unbroken"), remember)
    # Some lines run only once in a process, so the points are counted in a second run.
    points, killed = list(seeded_points(grade(copy("counted"), replay))), {}
    grade(running := copy("running"), replay, copy_if_chosen)
    for number in range(POINTS, len(points)):
        kill(root := copy(f"killed-{number}"), points[number])
        killed[root] = run_jobs
    for root, runs in killed.items():
        command.run_jobs = runs
        command.grade(Course(root), ASSIGNMENT, jobs=1)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
