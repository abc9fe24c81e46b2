"""`perclib grade` beside `nbgrader autograde` and otter-grader, and a whole class's week.

Run as `python benchmarks/grading.py`, after `pip install otter-grader`. Commands run as typed,
start-up included, in a course that has been built and never graded. The build leaves the exercises'
expected results on disk, and is not timed. The peers grade the smallest class, with the same cases.
No two submissions are the same file: each draws its answers from the exercises' right styles and
known mistakes. The run fails if the graders' marks or numbers of plots differ without reason.
"""

import argparse
import json
import os
import shutil
import tempfile
import tomllib
import zipfile
from pathlib import Path
from random import Random

import nbformat
from measuring import Cost, measure
from nbgrader.api import Gradebook

from perckit.checking.expectations.key import dumps
from perckit.checking.reading.statements import defined
from perclib.authoring.build.command import build
from perclib.authoring.init import init
from perclib.authoring.simulated import hand_in
from perclib.course.folder import Course
from perclib.course.regions import flags
from perclib.exercises.catalogue import Catalogue
from perclib.gradebook.facts import Run
from perclib.gradebook.opening import class_marks
from perclib.terminal import say, show_table

OURS, PEER, OTTER = "perclib grade", "nbgrader autograde", "otter-grader"
EVERY_CELL = f"{OURS}, every cell"
OTTER_TEST = """
from pathlib import Path
from otter.test_files import test_case
from perckit.checking.expectations import key
from perckit.checking.judging import judge
from perckit.checking.running import observe

OK_FORMAT, name = False, {name!r}

@test_case(points=1)
def test_cases(env):
    (found,) = key.loads(Path({file!r}).read_text())
    assert judge.judge(found, observe.observe(found.code, found.names, env)).status == "right"
"""


def pictures(root: Path, student: str, assignment: str) -> list[str]:
    notebooks = (root / "autograded" / student / assignment).glob("*.ipynb")
    cells = [cell for path in notebooks for cell in json.loads(path.read_bytes())["cells"]]
    shown = (output.get("data", {}) for cell in cells for output in cell.get("outputs", []))
    return [data["image/png"] for data in shown if "image/png" in data]


def graded(course: Course, assignment: str, students: list[str]) -> dict[str, Run]:
    """Each student's run, once it is clear that their notebook ran and kept its plots."""
    runs, everyone = {}, {each.student: each for each in class_marks(course, assignment)}
    for student in students:
        marks = everyone[student]
        if not marks.run or marks.status != "graded":
            raise SystemExit(f"{student} was not graded: {marks.notes}")
        if not pictures(course.root, student, assignment):
            raise SystemExit(f"The graded notebook of {student} has no plot.")
        runs[student] = marks.run
    return runs


def write_labelled_answers(course: Course, assignment: str, students: list[str]) -> None:
    """Wrong answers with several slips, typos and gaps, which take longer than known mistakes."""
    file = Path(__file__).with_name("credit") / "tuning.toml"
    labelled = tomllib.loads(file.read_text("utf-8"))["answer"]
    for student in students:
        for path in course.path("submitted", student, assignment).glob("*.ipynb"):
            notebook, chance = nbformat.read(path, as_version=4), Random(student)
            for cell in (cell for cell in notebook.cells if flags(cell).get("solution")):
                here = [each for each in labelled if each["exercise"] in defined(cell.source)]
                cell.source = chance.choice(here)["code"] if here else cell.source
            nbformat.write(notebook, path)


def set_up_peer(peer: Path, course: Course, assignment: str, students: list[str]) -> None:
    """The course as it is before grading, less its nbgrader_config.py."""
    shutil.copytree(course.path("source"), peer / "source")
    shutil.copy(course.root / "gradebook.db", peer)
    for student in students:
        shutil.copytree(course.path("submitted", student), peer / "submitted" / student)
    catalogue = Catalogue.of(course.root, assignment)
    shutil.copy(Path(__file__).with_name("otter_loop.py"), peer)
    with zipfile.ZipFile(peer / "autograder.zip", "w") as autograder:
        autograder.writestr("otter_config.json", "{}")
        for name in catalogue:
            (file := peer / f"{name}.json").write_text(dumps([catalogue.key(name, hidden=True)]))
            autograder.writestr(f"tests/{name}.py", OTTER_TEST.format(name=name, file=str(file)))


def compare(peer: Path, course: Course, assignment: str, records: dict[str, Run]) -> str:
    """Apart from partial credit, perclib may give more only for an earlier answer's fault."""
    equal = raised = plots = 0
    with Gradebook(f"sqlite:///{peer / 'gradebook.db'}") as gradebook:
        for student, record in records.items():
            for test in record.results:
                mark = gradebook.find_grade(test.cell, test.notebook, assignment, student).score
                noted = any(note.startswith(f"{test.name} is right") for note in record.notes)
                score = test.score * (test.score == test.max_score)
                if score != mark and not (noted and score > mark):
                    raise SystemExit(f"{student}, {test.name}: {score}, but nbgrader {mark}.")
                equal += score == mark
                raised += score > mark
            ours, theirs = (len(pictures(at, student, assignment)) for at in (course.root, peer))
            if ours != theirs:
                raise SystemExit(f"{student} has {ours} plots, but {theirs} from nbgrader.")
            plots += ours
    return (
        f"{equal} marks are equal, and {raised} are higher in perclib since only an earlier answer "
        f"was at fault. Both graders kept {plots} plots."
    )


def compare_otter(peer: Path, records: dict[str, Run]) -> None:
    for student, passed in json.loads((peer / "otter.json").read_text()).items():
        for test in records[student].results:
            noted = any(note.startswith(f"{test.name} is right") for note in records[student].notes)
            if test.verdict and passed[test.name] != (test.verdict.status == "right") and not noted:
                raise SystemExit(f"{student}, {test.name}: otter-grader disagrees.")


def compare_every_cell(ours: Course, every: Course, assignment: str, students: list[str]) -> None:
    def results(course: Course) -> object:
        records = graded(course, assignment, students)
        return [
            (records[each].results, pictures(course.root, each, assignment)) for each in students
        ]

    if results(ours) != results(every):
        raise SystemExit("Running every cell gives other marks, diagnoses or pictures.")
    say("Running every cell gives the same marks and diagnoses, and the same pictures to the byte.")


def whole_week(course: Course, assignment: str, size: int) -> dict[tuple[str, int], Cost]:
    """From a Canvas download to the marks."""
    hand_in(course, assignment, size)
    with zipfile.ZipFile(course.root / "download.zip", "w") as download:
        for number, path in enumerate(sorted(course.path("submitted").glob("*/*/*.ipynb")), 1000):
            download.write(path, f"simulated_{number}_9{number}_{path.name}")
    shutil.rmtree(course.path("submitted"))
    steps = {"collect": ["download.zip"], "grade": [], "report": [], "export": ["-o", "marks.csv"]}
    costs = {
        (f"perclib {step}", size): measure(course.root, "perclib", step, assignment, *more)
        for step, more in steps.items()
    }
    for step in ("export", "grade"):
        measure(course.root, "perclib", step, assignment, *steps[step])
        again = measure(course.root, "perclib", step, assignment, *steps[step])
        costs[f"perclib {step}, nothing to do", size] = again
    students = [folder.name for folder in course.path("submitted").iterdir()]
    if len(graded(course, assignment, students)) != size:
        raise SystemExit("Some students were lost on the way.")
    return costs | {("perclib --help", size): measure(course.root, "perclib", "--help")}


def show(costs: dict[tuple[str, int], Cost], few: int) -> None:
    headings = ("command", "students", "seconds", "CPU seconds", "parent MB", "largest worker MB")
    rows = [
        (
            *run,
            f"{c.seconds:.1f}",
            f"{c.cpu_seconds:.1f}",
            f"{c.megabytes:.0f}",
            f"{c.child_megabytes:.0f}",
        )
        for run, c in costs.items()
    ]
    show_table(headings, rows)
    for (peer, size), theirs in costs.items():
        for ours in (OURS, EVERY_CELL) if peer in (PEER, OTTER) else ():
            cost, scale = costs[ours, few], few / size
            say(
                f"{ours}: {scale * theirs.seconds / cost.seconds:.1f} times the throughput of "
                f"{peer}, and {scale * theirs.cpu_seconds / cost.cpu_seconds:.1f} by CPU time."
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assignment", default="02-pytorch")
    parser.add_argument("--students", type=int, default=60, help="in the class that all grade")
    parser.add_argument("--week", type=int, default=600, help="in the class of the whole week")
    parser.add_argument("--all-wrong", action="store_true", help="nobody has any answer right")
    for peer in ("nbgrader", "otter"):
        only = f"let {peer} grade only the first N; 0 leaves it out"
        parser.add_argument(f"--{peer}", type=int, metavar="N", help=only)
    options = parser.parse_args()
    assignment, size = options.assignment, options.students
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        # Keeps the user's own nbgrader configuration out.
        os.environ["JUPYTER_CONFIG_DIR"] = str(scratch / "jupyter")
        build(course := init(scratch / "course"), assignment)
        large = Course(shutil.copytree(course.root, scratch / "large"))
        students = hand_in(course, assignment, size, all_wrong=options.all_wrong)
        write_labelled_answers(course, assignment, students[::2] if options.all_wrong else [])
        every = Course(shutil.copytree(course.root, scratch / "every"))
        with (every.root / "nbgrader_config.py").open("a") as settings:
            settings.write("c.Sandbox.run_every_cell = True\n")
        classes = {PEER: students[: options.nbgrader], OTTER: students[: options.otter]}
        for name, shared in classes.items():
            set_up_peer(scratch / name, course, assignment, shared)
        spares = [shutil.copytree(course.root, scratch / f"spare-{turn}") for turn in range(2)]
        costs = {
            (name, size): measure(each.root, *OURS.split(), assignment)
            for name, each in ((OURS, course), (EVERY_CELL, every))
        }
        turns = [costs[OURS, size], measure(spares[0], *OURS.split(), assignment)]
        compare_every_cell(course, every, assignment, students)
        records = graded(course, assignment, students)
        if shared := classes[PEER]:
            costs[PEER, len(shared)] = measure(scratch / PEER, *PEER.split(), assignment)
            say(compare(scratch / PEER, course, assignment, {s: records[s] for s in shared}))
        # The peer's long run averages out the machine's moods, and one short run would not.
        turns.append(measure(spares[1], *OURS.split(), assignment))
        say(f"{OURS} took {', '.join(f'{turn.seconds:.1f}' for turn in turns)} seconds.")
        costs[OURS, size] = sorted(turns, key=lambda turn: turn.seconds)[1]
        if shared := classes[OTTER]:
            costs[OTTER, len(shared)] = measure(scratch / OTTER, "otter_loop")
            compare_otter(scratch / OTTER, records)
        costs |= whole_week(large, assignment, options.week) if options.week else {}
    show(costs, size)


if __name__ == "__main__":
    main()
