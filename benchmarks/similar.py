"""`perclib similar` beside copydetect, on classes with planted copies.

    pip install copydetect
    python benchmarks/similar.py REFACTORY/data

REFACTORY/data is data.zip of github.com/githubhuyang/refactory (Hu et al., ASE 2019), unpacked.
"""

import argparse
import io
import json
import re
import shutil
import tempfile
import time
from itertools import combinations
from pathlib import Path
from random import Random

import nbformat
from disguises import (
    Disguise,
    disguised,
    recommented,
    reformatted,
    renamed,
    reordered,
    reworded,
)
from measuring import Cost, measure
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from perclib.authoring.build.command import build
from perclib.authoring.init import init
from perclib.authoring.simulated import hand_in
from perclib.course.folder import Course
from perclib.terminal import show_table

LESSON, PROGRAMS = "01-perceptron", "programs"
PLANTED, READ = 20, 25
# The disguises of the code, and the share of the answers that is copied. Prose is always reworded.
WAYS: list[tuple[list[Disguise], float]] = [
    ([renamed], 1),
    ([reformatted], 1),
    ([recommented], 1),
    ([reordered], 1),
    ([renamed, reordered, recommented], 1),
    ([renamed], 0.5),
]
Pair = frozenset[str]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("refactory", type=Path)
    parser.add_argument("--seeds", type=int, default=3, help="plantings of each class")
    parser.add_argument("--students", type=int, default=200, help="in the classes with copies")
    parser.add_argument("--sizes", type=int, nargs="*", default=[600, 6000], help="to be timed")
    options = parser.parse_args()
    found, costs = [], []
    with tempfile.TemporaryDirectory() as scratch:
        course = init(Path(scratch, "course"))
        build(course, LESSON)
        for seed in range(options.seeds):
            for assignment in (PROGRAMS, LESSON):
                shutil.rmtree(course.path("submitted"), ignore_errors=True)
                if assignment == PROGRAMS:
                    hand_in_programs(course, options.refactory, options.students, Random(seed))
                else:
                    hand_in(course, LESSON, options.students, seed)
                found.append((assignment, seed, *compare(course, assignment, Random(seed))))
        for size in options.sizes:
            shutil.rmtree(course.path("submitted"), ignore_errors=True)
            hand_in(course, LESSON, size)
            pairs, cost = ours(course, LESSON)
            costs.append((size, len(pairs), f"{cost.seconds:.1f}", f"{cost.megabytes:.0f}"))
    first = f"of {PLANTED} in the first {READ}"
    show_table(("class", "seed", f"ours: {first}", "listed", "s", "copydetect", "s"), found)
    show_table(("honest students", "pairs listed", "seconds", "MB"), costs)


def compare(course: Course, assignment: str, chance: Random) -> tuple[object, ...]:
    planted = plant(course, assignment, chance)
    pairs, cost = ours(course, assignment)
    start = time.perf_counter()
    peers = copydetect(course, assignment)
    seconds = time.perf_counter() - start
    hits = [len(planted.intersection(ranking[:READ])) for ranking in (pairs, peers)]
    return hits[0], len(pairs), f"{cost.seconds:.1f}", hits[1], f"{seconds:.1f}"


def hand_in_programs(course: Course, data: Path, size: int, chance: Random) -> None:
    """Each student gets a real program, right or wrong, for each of Refactory's questions."""
    questions = sorted(data.glob("question_*/code"))
    source = new_notebook(metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}})
    for number, question in enumerate(questions):
        model = next(question.glob("reference/*.py")).read_text("utf-8")
        flags = {"grade": True, "solution": True, "locked": False, "task": False, "points": 1}
        flags |= {"grade_id": f"question-{number}", "schema_version": 3}  # type: ignore[dict-item]
        body = re.sub(r"(?m)^(def .*:)\s*$", r"\1\n    ### BEGIN SOLUTION", model, count=1)
        text = f"{body}\n    ### END SOLUTION"
        source.cells.append(new_code_cell(text, id=f"q{number}", metadata={"nbgrader": flags}))
    _write(source, course.path("source", PROGRAMS, "programs.ipynb"))
    drawn = [chance.sample(sorted(each.glob("[cw]*/*.py")), size) for each in questions]
    for number, programs in enumerate(zip(*drawn, strict=True)):
        for cell, program in zip(source.cells, programs, strict=True):
            cell.source = program.read_text("utf-8")
        _write(source, course.path("submitted", f"simulated-{number}", PROGRAMS, "programs.ipynb"))


def plant(course: Course, assignment: str, chance: Random) -> set[Pair]:
    """Copiers choose somebody who has answered nearly everything."""
    work = _submissions(course, assignment)
    done = [s for s, (_, nb) in work.items() if "YOUR CODE HERE" not in json.dumps(nb.cells)]
    chosen = chance.sample(done, 2 * PLANTED)
    pairs = list(zip(chosen[::2], chosen[1::2], strict=True))
    for number, (author, copier) in enumerate(pairs):
        disguises, share = WAYS[number % len(WAYS)]
        cells = list(zip(_answers(work[author][1]), _answers(work[copier][1]), strict=True))
        for theirs, own in chance.sample(cells, int(len(cells) * share + 0.5)):
            text = theirs.source.replace(author, copier)
            is_code = own.cell_type == "code"
            own.source = disguised(text, disguises, chance) if is_code else reworded(text, chance)
        path, notebook = work[copier]
        _write(notebook, path)
    return set(map(frozenset, pairs))


def ours(course: Course, assignment: str) -> tuple[list[Pair], Cost]:
    cost = measure(course.root, "perclib", "similar", assignment, "-o", "ranking.json")
    ranking = json.loads((course.root / "ranking.json").read_text("utf-8"))
    return [frozenset(pair["students"]) for pair in ranking], cost


def copydetect(course: Course, assignment: str) -> list[Pair]:
    """With its default settings, the release as boilerplate, and pairs by their mean overlap."""
    from copydetect import CodeFingerprint, compare_files

    def fingerprint(notebook: NotebookNode, given: list[int]) -> CodeFingerprint:
        code = "\n".join(cell.source for cell in _answers(notebook) if cell.cell_type == "code")
        return CodeFingerprint("work.py", 25, 1, given, fp=io.StringIO(code))

    released = course.path("release", assignment).glob("*.ipynb")
    given = [value for path in released for value in fingerprint(course.read(path), []).hashes]
    prints = {s: fingerprint(nb, given) for s, (_, nb) in _submissions(course, assignment).items()}
    overlap = {
        frozenset((one, other)): sum(compare_files(prints[one], prints[other])[1])
        for one, other in combinations(prints, 2)
    }
    return sorted(overlap, key=overlap.__getitem__, reverse=True)


def _submissions(course: Course, assignment: str) -> dict[str, tuple[Path, NotebookNode]]:
    paths = sorted(course.path("submitted").glob(f"*/{assignment}/*.ipynb"))
    return {path.parts[-3]: (path, course.read(path)) for path in paths}


def _answers(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.metadata.get("nbgrader", {}).get("solution")]


def _write(notebook: NotebookNode, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    main()
