"""An instructor's week on a simulated class: collect, report and export, as the class grows.

Run as `python benchmarks/week.py`. Each command runs as typed, start-up included, and
`perclib report` runs beside `nbgrader generate_feedback` with no configuration, on the same graded
notebooks and gradebook. Grading is not timed here: a few distinct submissions are graded, and
their results are copied to the rest of the class. nbgrader needs many minutes for a large class, so
it is stopped after `--patience` seconds, and the ratio is then a lower bound.
"""

import argparse
import json
import shutil
import tempfile
import zipfile
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import nbformat
from measuring import Cost, measure

from perclib.authoring.build.command import build
from perclib.authoring.init import init
from perclib.authoring.simulated import hand_in
from perclib.course.folder import Course
from perclib.gradebook.facts import Attempt, Run
from perclib.gradebook.opening import for_reading, for_writing, sync_assignment
from perclib.grading.grade import grade
from perclib.terminal import say, show_table

PEER = "nbgrader generate_feedback"


def graded_samples(folder: Path, assignment: str, size: int) -> tuple[Course, list[str]]:
    """Handed in with outputs and plots, as real work is, and graded."""
    course = init(folder)
    build(course, assignment)
    students = hand_in(course, assignment, size)
    for path in course.path("submitted").glob(f"*/{assignment}/*.ipynb"):
        work = course.read(path)
        solved = course.read(course.path("solution", assignment, path.name))
        outputs = {cell.id: cell.outputs for cell in solved.cells if cell.cell_type == "code"}
        for cell in work.cells:
            if cell.id in outputs:
                cell.outputs = outputs[cell.id]
        nbformat.write(work, path)
    grade(course, assignment)
    return course, students


def write_download(
    folder: Path, samples: Course, assignment: str, classmates: dict[str, str]
) -> None:
    """A Canvas download, and a roster."""
    with zipfile.ZipFile(folder / "download.zip", "w", zipfile.ZIP_DEFLATED) as download:
        for student, sample in classmates.items():
            for path in samples.path("submitted", sample, assignment).glob("*.ipynb"):
                download.write(path, f"simulated_{student}_9{student}_{path.name}")
    rows = "".join(f"{student},Simulated {student}\n" for student in classmates)
    (folder / "roster.csv").write_text(f"id,name\n{rows}", "utf-8")


def copy_grading(
    samples: Course, course: Course, assignment: str, classmates: dict[str, str]
) -> None:
    """Give each student the graded notebook and the run of their sample."""
    with for_reading(samples, assignment) as gradebook:
        runs = gradebook.facts.latest(Run)
    with for_writing(course, assignment) as gradebook:
        work = {student: each.digest for student, each in gradebook.facts.latest(Attempt).items()}
        gradebook.add(*(replace(runs[classmates[s]], student=s, work=work[s]) for s in classmates))
    for student, sample in classmates.items():
        shutil.copytree(samples.path("autograded", sample), course.path("autograded", student))


def week(
    folder: Path, samples: Course, assignment: str, classmates: dict[str, str], patience: float
) -> tuple[dict[str, Cost], int]:
    """What each command costs, and for how many students nbgrader wrote feedback."""
    works = shutil.ignore_patterns("submitted", "autograded", "gradebook.db*", "backups")
    course = Course(shutil.copytree(samples.root, folder / "course", ignore=works))
    sync_assignment(course, assignment)
    write_download(course.root, samples, assignment, classmates)

    def perclib(command: str, *options: str) -> Cost:
        return measure(course.root, "perclib", command, assignment, *options)

    costs = {"perclib collect": perclib("collect", "download.zip", "--roster", "roster.csv")}
    copy_grading(samples, course, assignment, classmates)
    costs["perclib export"] = perclib("export", "--format", "json", "-o", "marks.json")
    costs["perclib report"] = perclib("report")
    marks = json.loads((course.root / "marks.json").read_bytes())
    marked = sum(student["score"] is not None for student in marks)
    if not marked == with_feedback(course.root) == len(classmates):
        raise SystemExit("Not every student has a mark and feedback.")

    peer = folder / "peer"
    peer.mkdir()
    shutil.copy(course.root / "gradebook.db", peer)
    course.path("autograded").rename(peer / "autograded")
    costs[PEER] = measure(peer, *PEER.split(), assignment, patience=patience)
    return costs, with_feedback(peer)


def with_feedback(root: Path) -> int:
    return len({page.parent for page in root.glob("feedback/*/*/*.html")})


def show(weeks: dict[int, tuple[dict[str, Cost], int]]) -> None:
    headings = ("students", "command", "seconds", "CPU seconds", "ms a student", "peak MB")
    rows = []
    for size, (costs, written) in weeks.items():
        for name, cost in costs.items():
            done = size if cost.finished else written
            label = name if cost.finished else f"{name}, stopped after {written}"
            each = f"{1000 * cost.seconds / done:.0f}" if done else ""
            times = f"{cost.seconds:.1f}", f"{cost.cpu_seconds:.1f}"
            rows.append((size, label, *times, each, f"{cost.megabytes:.0f}"))
    show_table(headings, rows)
    for size, (costs, _) in weeks.items():
        ratio = costs[PEER].seconds / costs["perclib report"].seconds
        bound = "" if costs[PEER].finished else "at least "
        say(f"At {size} students, perclib report is {bound}{ratio:.1f} times as fast as nbgrader.")
    few, many = min(weeks), max(weeks)
    for name in [name for name in weeks[few][0] if name != PEER and few < many]:
        small, large = weeks[few][0][name], weeks[many][0][name]
        say(
            f"With {many / few:.1f} times the class, {name} takes "
            f"{large.seconds / small.seconds:.1f} times the time and "
            f"{large.megabytes / small.megabytes:.2f} times the memory."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assignment", default="01-perceptron")
    parser.add_argument("--students", type=int, nargs="+", default=[60, 600], help="class sizes")
    parser.add_argument("--distinct", type=int, default=20, help="submissions that are graded")
    parser.add_argument("--patience", type=float, default=150, help="seconds that nbgrader gets")
    options = parser.parse_args()
    assignment = options.assignment
    with tempfile.TemporaryDirectory() as scratch:
        samples, graded = graded_samples(Path(scratch, "samples"), assignment, options.distinct)
        weeks = {}
        for size in options.students:
            say(f"A simulated class of {size}, copied from {len(graded)} graded submissions.")
            classmates = dict(zip(map(str, range(10_001, 10_001 + size)), cycle(graded)))
            folder = Path(scratch, str(size))
            weeks[size] = week(folder, samples, assignment, classmates, options.patience)
    show(weeks)


if __name__ == "__main__":
    main()
