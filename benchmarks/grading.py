"""`perclib grade` beside `nbgrader autograde`, on a simulated class, and as that class grows.

Run as `python benchmarks/grading.py`. Both commands run as typed, start-up included, in a course
that has been built and never graded. The build leaves the exercises' expected results on disk, and
is not timed. nbgrader has no configuration, and grades the smallest class.
No two submissions are the same file: each draws its answers from the exercises' right styles and
known mistakes. The run fails if the two graders' marks or numbers of plots differ without reason.
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from measuring import Cost, measure
from nbgrader.api import Gradebook

from perclib.authoring.build.command import build
from perclib.authoring.init import init
from perclib.authoring.simulated import hand_in
from perclib.folder import Course
from perclib.gradebook.records import Record, read_record
from perclib.terminal import say, show_table

OURS, PEER = "perclib grade", "nbgrader autograde"


def plots(root: Path, student: str, assignment: str) -> int:
    notebooks = (root / "autograded" / student / assignment).glob("*.ipynb")
    cells = [cell for path in notebooks for cell in Course(root).read(path).cells]
    return sum("image/png" in out.get("data", {}) for c in cells for out in c.get("outputs", []))


def graded(course: Course, assignment: str, students: list[str]) -> dict[str, Record]:
    """Each student's record, once it is clear that their notebook ran and kept its plots."""
    records = {}
    for student in students:
        record = read_record(course, assignment, student)
        if not record or record.status != "graded":
            raise SystemExit(f"{student} was not graded: {record and record.notes}")
        if not plots(course.root, student, assignment):
            raise SystemExit(f"The graded notebook of {student} has no plot.")
        records[student] = record
    return records


def set_up_peer(peer: Path, course: Course, students: list[str]) -> None:
    """The course as it is before grading, less its nbgrader_config.py."""
    shutil.copytree(course.path("source"), peer / "source")
    shutil.copy(course.root / "gradebook.db", peer)
    for student in students:
        shutil.copytree(course.path("submitted", student), peer / "submitted" / student)


def compare(peer: Path, course: Course, assignment: str, records: dict[str, Record]) -> str:
    """perclib may give more only where it notes that an earlier answer was in the way."""
    equal = raised = pictures = 0
    with Gradebook(f"sqlite:///{peer / 'gradebook.db'}") as gradebook:
        for student, record in records.items():
            for test in record.tests:
                mark = gradebook.find_grade(test.cell, test.notebook, assignment, student).score
                noted = any(note.startswith(f"{test.name} is right") for note in record.notes)
                if test.score != mark and not (noted and test.score > mark):
                    raise SystemExit(f"{student}, {test.name}: {test.score}, but nbgrader {mark}.")
                equal += test.score == mark
                raised += test.score > mark
            ours, theirs = plots(course.root, student, assignment), plots(peer, student, assignment)
            if ours != theirs:
                raise SystemExit(f"{student} has {ours} plots, but {theirs} from nbgrader.")
            pictures += ours
    return (
        f"{equal} marks are equal, and {raised} are higher in perclib since only an earlier answer "
        f"was at fault. Both graders kept {pictures} plots."
    )


def show(costs: dict[tuple[str, int], Cost]) -> None:
    each = {run: cost.seconds / run[1] for run, cost in costs.items()}
    headings = ("command", "students", "seconds", "CPU seconds", "s a submission")
    rows = []
    for run, cost in costs.items():
        times = f"{cost.seconds:.1f}", f"{cost.cpu_seconds:.1f}", f"{each[run]:.2f}"
        rows.append((*run, *times, f"{cost.megabytes:.0f}", f"{cost.child_megabytes:.0f}"))
    show_table((*headings, "parent MB", "largest worker MB"), rows)

    few, many = (pick(run for run in costs if run[0] == OURS) for pick in (min, max))
    for peer in (run for run in costs if run[0] == PEER):
        cpu = costs[peer].cpu_seconds / peer[1] / (costs[few].cpu_seconds / few[1])
        say(
            f"{OURS} on {few[1]} has {each[peer] / each[few]:.1f} times the throughput of {PEER} "
            f"on {peer[1]}, and {cpu:.1f} times by CPU time."
        )
    if few != many:
        say(
            f"From {few[1]} students to {many[1]}, the time a submission goes to "
            f"{each[many] / each[few]:.0%} and the parent's peak memory to "
            f"{costs[many].megabytes / costs[few].megabytes:.0%}."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assignment", default="02-pytorch")
    parser.add_argument("--students", type=int, nargs="+", default=[60, 600], help="class sizes")
    parser.add_argument(
        "--peer", type=int, metavar="N", help="let nbgrader grade only the first N; 0 leaves it out"
    )
    options = parser.parse_args()
    assignment, sizes = options.assignment, sorted(set(options.students))
    costs = {}
    with tempfile.TemporaryDirectory() as scratch:
        # Keeps the user's own nbgrader configuration out.
        os.environ["JUPYTER_CONFIG_DIR"] = str(Path(scratch, "jupyter"))
        built = init(Path(scratch, "built"))
        build(built, assignment)
        for size in sizes:
            say(f"A simulated class of {size}.")
            course = Course(shutil.copytree(built.root, Path(scratch, str(size))))
            students = hand_in(course, assignment, size)
            shared = students[: options.peer] if size == sizes[0] else []
            if shared:
                set_up_peer(Path(scratch, "peer"), course, shared)
            costs[OURS, size] = measure(course.root, *OURS.split(), assignment)
            records = graded(course, assignment, students)
            if shared:
                peer = Path(scratch, "peer")
                costs[PEER, len(shared)] = measure(peer, *PEER.split(), assignment)
                say(compare(peer, course, assignment, {each: records[each] for each in shared}))
    show(costs)


if __name__ == "__main__":
    main()
