"""How often `perclib similar` lists an honest pair, and finds a planted copy, beside copydetect.

    pip install copydetect
    python benchmarks/similar.py REFACTORY/data

REFACTORY/data is data.zip of github.com/githubhuyang/refactory (Hu et al., ASE 2019), unpacked.
"""

import argparse
import io
import re
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path
from random import Random

from copydetect import CodeFingerprint, compare_files
from disguises import Disguise, disguised, recommented, reformatted, renamed, reordered, reworded
from measuring import measure

from perclib.authoring.build.command import build
from perclib.authoring.init import init
from perclib.authoring.simulated import hand_in
from perclib.grading.assignment import Assignment
from perclib.similarity.authors import MODEL, Author, Response, model_answers, the_class
from perclib.similarity.material import OwnMaterial
from perclib.similarity.ranking import Ranking
from perclib.terminal import say, show_table

LESSON = "01-perceptron"
CLASSES = {6: 60, 30: 40, 150: 21, 600: 21}  # how many are drawn of each size
MOST_PLANTED, STUDENTS_PER_PLANTED = 8, 6
MOST_FOR_PEER = 150  # students; copydetect compares every pair in Python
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
DrawClass = Callable[[int, Random], list[Author]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("refactory", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sizes", type=int, nargs="+", choices=CLASSES, default=CLASSES)
    parser.add_argument("--pool", type=int, default=2000, help="students to draw classes from")
    options = parser.parse_args()
    if max(options.sizes) >= options.pool:
        parser.error("The pool must be larger than each class.")
    if not (questions := sorted(options.refactory.glob("question_*/code"))):
        parser.error(f"{options.refactory} has no question_1/code. Unpack Refactory's data.zip.")
    warnings.simplefilter("ignore", SyntaxWarning)
    with tempfile.TemporaryDirectory() as scratch:
        course = init(Path(scratch, "course"))
        build(course, LESSON)
        hand_in(course, LESSON, options.pool, options.seed)
        cost = measure(course.root, "perclib", "similar", LESSON)
        lesson = Assignment(course, LESSON)
        pool, model, material = the_class(lesson), model_answers(lesson), OwnMaterial.of(lesson)
        cells = lesson.notebooks[0].released.cells
        given = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    programs = [[p.read_text("utf-8") for p in sorted(q.glob("[cw]*/*.py"))] for q in questions]
    no_model = Author(MODEL, {}, "model")
    kinds: dict[str, tuple[DrawClass, Author, OwnMaterial, str]] = {
        "lesson 1": (lambda size, chance: chance.sample(pool, size), model, material, given),
        "Refactory": (partial(programmers, programs), no_model, OwnMaterial([], []), ""),
    }
    rows = [
        (name, size, *trials(*kind, size, Random(f"{options.seed} {size}")))
        for name, kind in kinds.items()
        for size in options.sizes
    ]
    headings = ("class", "students", "clean, yet listed", "identical", "found", "of whole copies")
    show_table((*headings, "ranked first", "by copydetect"), rows)
    say(f"{options.pool} students: {cost.seconds:.0f} s and {cost.megabytes:.0f} MB.")


def trials(
    draw: DrawClass, model: Author, material: OwnMaterial, given: str, size: int, chance: Random
) -> list[str]:
    """Every class is ranked as drawn. Each small one, and every third large, then gets copies."""

    def listed(students: list[Author]) -> list[Pair]:
        pairs = Ranking([*students, model], material).pairs
        return [frozenset(author.id for author in pair.authors) for pair in pairs]

    hits: dict[str, list[bool]] = defaultdict(list)
    for number in range(CLASSES[size]):
        students = draw(size, chance)
        hits["clean"].append(bool(listed(students)))
        if number % 3 and size > MOST_PLANTED * STUDENTS_PER_PLANTED:
            continue
        twin = replace(max(students[1:], key=lambda each: len(each.responses)), id="twin")
        hits["identical"].append(any("twin" in pair for pair in listed([twin, *students[1:]])))
        planted = plant(students, len(hits["found"]), chance)
        ours = listed(students)
        hits["found"] += [pair in ours for pair in planted]
        hits["whole"] += [pair in ours for pair, share in planted.items() if share == 1]
        if size <= MOST_FOR_PEER:
            hits["first"] += [pair in ours[: len(planted)] for pair in planted]
            peers = copydetect(students, given)[: len(planted)]
            hits["peer"] += [pair in peers for pair in planted]
    return [f"{sum(each)} of {len(each)}" for each in hits.values()]


def programmers(programs: list[list[str]], size: int, chance: Random) -> list[Author]:
    """Each student gets a real program, right or wrong, for each question while they last."""
    students = [Author(f"simulated-{number}", {}) for number in range(size)]
    for question, written in enumerate(programs):
        drawn = chance.sample(written, min(size, len(written)))
        for student, program in zip(students, drawn, strict=False):
            student.responses["programs", str(question)] = Response(program, is_code=True)
    return students


def plant(students: list[Author], turn: int, chance: Random) -> dict[Pair, float]:
    """Make some students copy those who have answered most. Returns the share that each took."""
    count = max(1, min(MOST_PLANTED, len(students) // STUDENTS_PER_PLANTED))
    chance.shuffle(students)
    students.sort(key=lambda student: -len(student.responses))
    planted = {}
    for place in range(count):
        author, copier = students[2 * place : 2 * place + 2]
        disguises, share = WAYS[(turn + place) % len(WAYS)]
        responses = dict(copier.responses)
        for slot in chance.sample(
            sorted(author.responses), int(len(author.responses) * share + 0.5)
        ):
            theirs = author.responses[slot]
            text = re.sub(r"# Draft \d+\n", "", theirs.text)  # the simulation's own signature
            text = disguised(text, disguises, chance) if theirs.is_code else reworded(text, chance)
            responses[slot] = replace(theirs, text=text)
        students[2 * place + 1] = replace(copier, responses=responses)
        planted[frozenset((author.id, copier.id))] = share
    return planted


def copydetect(students: list[Author], given: str) -> list[Pair]:
    """With its default settings, the release as boilerplate, and pairs by their mean overlap."""
    boilerplate = list(CodeFingerprint("given.py", 25, 1, fp=io.StringIO(given)).hashes)

    def fingerprint(student: Author) -> CodeFingerprint:
        code = "\n".join(r.text for _, r in sorted(student.responses.items()) if r.is_code)
        return CodeFingerprint("work.py", 25, 1, boilerplate, fp=io.StringIO(code))

    prints = {student.id: fingerprint(student) for student in students}
    overlap = {
        frozenset((one, other)): sum(compare_files(prints[one], prints[other])[1])
        for one, other in combinations(prints, 2)
    }
    return sorted(overlap, key=overlap.__getitem__, reverse=True)


if __name__ == "__main__":
    main()
