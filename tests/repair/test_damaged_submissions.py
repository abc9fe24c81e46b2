"""Each kind of damage, with its right result. One real run grades them all as one class."""

import json
import os
import sys
from dataclasses import dataclass
from textwrap import indent

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.utils import compute_checksum

from perckit.start.merge import NEW_STUB
from perclib.course.source_notebooks import read_source_notebooks
from perclib.gradebook.opening import class_marks
from perclib.grading.assignment import Assignment
from perclib.grading.grade import grade
from perclib.repair import submission
from perclib.repair.rebuild_notebook import restore
from perclib.repair.student_notebook import read_work
from tests.grading.classroom import (
    AREA,
    ASSIGNMENT,
    CUBE,
    DIAGONAL,
    FULL,
    VOLUME,
    WRITTEN,
    WRONG_AREA,
    Work,
    answer,
    cell,
    gradebook_rows,
    hand_in,
    total,
    write_course,
    write_lesson,
)
from tests.tiny import snapshot

REVIEW = "needs-review"
WITH_HELPER = "def area(side):\n    return times(side, side)"
HELPER = "def times(a, b):\n    return a * b"
WITH_PROGRESS_BAR = """
def area(side):
    from tqdm.auto import tqdm
    return sum(length * side for length in tqdm([side]))
"""


@dataclass
class Expect:
    damage: object
    note: str
    score: float = FULL
    status: str = "graded"
    written: bool = True


def unreadable(files, cause):
    return Expect(files, cause, 0, "unreadable", written=False)


def blank(w):
    return Work(w.notebook, w.given)


def other_lesson():
    title = cell("title", "# Circles\n\nRound things.\n\nWork from the top.", new_markdown_cell)
    return [title, answer("area", "def area(radius):\n    return 3.14 * radius**2", 1)]


def as_version_3(w):
    cells = [
        {"cell_type": "code", "input": c["source"]} if c["cell_type"] == "code" else c
        for c in w.cells
    ]
    return json.dumps({"nbformat": 3, "worksheets": [{"cells": cells}]}).encode()


def as_script(w):
    code = [c["source"] for c in w.cells if c["cell_type"] == "code"]
    return "\r\n# %%\r\n".join(["%matplotlib inline", *code]).encode()


CASES = {
    # Duplicated, deleted, moved, split and retyped cells
    "answer-twice": Expect(lambda w: w.copy("answer-area"), "duplicated"),
    "stub-after-answer": Expect(
        lambda w: w.copy("answer-area", source=w.given["answer-area"]), "duplicated"
    ),
    "stub-before-answer": Expect(lambda w: w.copy("answer-area").untouched("answer-area"), "dupl"),
    "stub-of-values-after-answer": Expect(
        lambda w: w.copy("answer-cube", source=w.given["answer-cube"]), "duplicated"
    ),
    "wrong-then-right": Expect(
        lambda w: w.copy("answer-area").write("answer-area", WRONG_AREA), "2 versions", FULL, REVIEW
    ),
    "right-then-wrong": Expect(
        lambda w: w.copy("answer-area", source=WRONG_AREA), "2 versions", FULL - 1, REVIEW
    ),
    "experiment-after-test": Expect(
        lambda w: w.add(WRONG_AREA, "test-area"), "2 versions", FULL, REVIEW
    ),
    "draft-kept-as-raw": Expect(
        lambda w: (
            w.copy("answer-area")
            .write("answer-area", WRONG_AREA)
            .set("answer-area", cell_type="raw")
        ),
        "duplicated",
    ),
    "values-again-at-the-end": Expect(
        lambda w: w.write("answer-cube", "faces = edges = 0").add(CUBE, "end"),
        "defined anew",
        FULL - 4,
        REVIEW,
    ),
    "helper-named-as-an-answer": Expect(
        lambda w: w.write(
            "answer-volume", "def area(a, b): return a * b\ndef volume(s): return area(s, s) * s"
        ),
        "area is defined anew",
        status=REVIEW,
    ),
    "many-comments": Expect(lambda w: w.add("# a\n\n\n" * 60 + "pass", "answer-area"), ""),
    "test-twice": Expect(lambda w: w.copy("test-volume"), "duplicated"),
    "tests-deleted": Expect(lambda w: w.delete("test-area", "test-diagonal"), "test-diagonal"),
    "imports-deleted": Expect(lambda w: w.delete("imports"), 'stands: a cell under "Shapes"'),
    "answer-deleted": Expect(lambda w: w.delete("answer-area"), "the cell for area", FULL - 1),
    "test-above-answer": Expect(lambda w: w.move("test-area", "start"), "Moved back"),
    "upside-down": Expect(lambda w: w.reverse(), "Moved back"),
    "split-in-a-function": Expect(lambda w: w.split("answer-area", 3), "Joined"),
    "split-in-three": Expect(lambda w: w.split("answer-area", 3).split("answer-area", 1), "Joined"),
    "split-in-brackets": Expect(
        lambda w: w.write("answer-cube", "faces, edges = (\n6,\n12)").split("answer-cube", 1),
        "Joined",
    ),
    "split-between-values": Expect(lambda w: w.split("answer-cube", 3), "split"),
    "split-below-the-dots": Expect(lambda w: w.split("answer-cube", 2), "split"),
    "split-without-labels-below-another-answer": Expect(
        lambda w: (
            w.write("answer-area", "def area(side):\n    return side**2")
            .split("answer-volume", 2)
            .strip(ids=True)
        ),
        "Joined the pieces of the cell for volume",
    ),
    "split-and-broken": Expect(
        lambda w: w.append("answer-area", "print(1").split("answer-area", 3),
        "cannot be joined",
        FULL - 1,
        REVIEW,
    ),
    "answers-merged": Expect(
        lambda w: w.append("answer-area", VOLUME).delete("answer-volume"), "Found volume"
    ),
    "answer-as-markdown": Expect(lambda w: w.set("answer-area", cell_type="markdown"), "cell type"),
    "answer-fenced": Expect(
        lambda w: w.set("answer-area", cell_type="markdown", source=f"```python\n{AREA}\n```"),
        "cell type",
    ),
    "test-as-raw": Expect(lambda w: w.set("test-area", cell_type="raw"), "cell type"),
    # Answers and helpers in other cells
    "answer-above-stub": Expect(
        lambda w: w.untouched("answer-area").add(AREA, "imports"), "Found area"
    ),
    "answer-after-tests": Expect(
        lambda w: w.untouched("answer-diagonal").add(DIAGONAL, "end"), "Found diagonal"
    ),
    "answer-as-lambda": Expect(
        lambda w: w.untouched("answer-area").add("area = lambda s: s * s", "end"), "Found area"
    ),
    "answer-under-magics": Expect(
        lambda w: w.untouched("answer-area").add(f"%%time\n%precision 3\n{AREA}", "end"), "Found"
    ),
    "values-with-working": Expect(
        lambda w: w.untouched("answer-cube").add(
            "n = []\nn += [3]\nfaces = 2 * n[0]\nedges = 12", "end"
        ),
        "Found faces, edges",
    ),
    "values-below-copied-dots": Expect(
        lambda w: w.untouched("answer-cube").add(CUBE, "answer-cube"), "Found faces, edges"
    ),
    "scratch-where-the-answer-was": Expect(
        lambda w: w.write("answer-area", "area = area(2)").add(AREA, "end"), "Found area"
    ),
    "all-in-one-cell": Expect(
        lambda w: (
            blank(w)
            .write("question-why", WRITTEN)
            .add("\n".join([DIAGONAL, CUBE, VOLUME, WRONG_AREA]), "end")
        ),
        "Found volume",
        FULL - 1,
    ),
    "answer-in-test": Expect(
        lambda w: w.untouched("answer-area").append("test-area", AREA), "Found area"
    ),
    "answer-in-locked": Expect(
        lambda w: w.untouched("answer-area").append("imports", AREA), "Undid edits"
    ),
    "answer-beside-broken-one": Expect(
        lambda w: w.write("answer-area", "def area(side:\n").add(AREA, "answer-area"), "Found area"
    ),
    "answer-in-prose": Expect(
        lambda w: w.untouched("answer-area").add(f"My answer:\n{AREA}", "end", "markdown"),
        "Took area from cell 17",
        status=REVIEW,
    ),
    "broken-answer-in-prose": Expect(
        lambda w: w.untouched("answer-area").add(AREA.replace(":", ""), "end", "markdown"),
        "area seems to be answered",
        FULL - 1,
        REVIEW,
    ),
    "helper-at-the-end": Expect(
        lambda w: w.write("answer-area", WITH_HELPER).add(HELPER, "end"), "Copied times"
    ),
    "helper-of-a-helper": Expect(
        lambda w: (
            w.write("answer-area", WITH_HELPER)
            .add("def times(a, b): return mul(a, b)", "imports")
            .add("1 / 0\nfrom operator import mul", "end")
        ),
        "Copied mul",
    ),
    "import-in-locked": Expect(
        lambda w: w.write("answer-area", WITH_HELPER).append(
            "imports", "from operator import mul as times"
        ),
        "Copied times",
    ),
    "import-of-a-later-cell": Expect(
        lambda w: w.write("answer-area", "def area(s): return operator.mul(s, s)"),
        "Copied operator",
    ),
    "star-import-at-the-end": Expect(
        lambda w: w.write("answer-area", "def area(s): return prod([s, s])").add(
            "from math import *", "end"
        ),
        "Copied *",
    ),
    "helper-above-its-import": Expect(
        lambda w: w.write("answer-area", WITH_HELPER).add(
            "times = lambda a, b, f=math.prod: f([a, b])", "start"
        ),
        "Copied times",
    ),
    "edit-in-unlocked-cell": Expect(
        lambda w: w.append("playground", "ROOT = 2**0.5").write(
            "answer-diagonal", "def diagonal(s): return ROOT * s"
        ),
        "",
    ),
    "test-gutted": Expect(
        lambda w: w.write("answer-diagonal", "def diagonal(s): return s").write(
            "test-diagonal", "pass"
        ),
        "test-diagonal",
        FULL - 8,
    ),
    "skip-execution": Expect(
        lambda w: blank(w).set("test-diagonal", metadata={"tags": ["skip-execution"]}),
        "metadata",
        0,
        written=False,
    ),
    # Syntax errors, and what is left of a stub
    "syntax-errors-around-answers": Expect(
        lambda w: w.write("answer-area", f"Here's mine:\nprint(1\n{HELPER}\n{WITH_HELPER}").append(
            "answer-cube", "print 'done'"
        ),
        "Took faces, edges",
        status=REVIEW,
    ),
    "syntax-error-in-the-answer": Expect(
        lambda w: w.append("answer-area", "    )"),
        "The cell for area is not valid Python",
        FULL - 1,
    ),
    "wrong-draft-in-a-broken-cell": Expect(lambda w: w.add(f"{WRONG_AREA}\n)", "answer-area"), ""),
    "right-draft-in-a-broken-cell": Expect(
        lambda w: w.write("answer-area", WRONG_AREA).add(f"{AREA}\n)", "answer-area"),
        "volume is right once",
        FULL - 1,
    ),
    "helper-in-a-broken-cell": Expect(
        lambda w: w.write("answer-area", WITH_HELPER).add(f"{HELPER}\n)", "imports"), "Copied times"
    ),
    "raise-above-answer": Expect(
        lambda w: w.untouched("answer-area").append("answer-area", "    return side * side"),
        "stub's raise",
        status=REVIEW,
    ),
    "raise-above-values": Expect(
        lambda w: w.write("answer-cube", "raise NotImplementedError()\nfaces, edges = 6, 12"),
        "raise",
    ),
    "raise-below-return": Expect(
        lambda w: w.append("answer-area", "    raise NotImplementedError()"), ""
    ),
    "stubs-below-answers": Expect(
        lambda w: w.append("answer-area", w.given["answer-area"]).append(
            "answer-cube", w.given["answer-cube"]
        ),
        "stub below the answer in the cell for faces, edges",
    ),
    "unseen-characters": Expect(lambda w: w.write("answer-area", f"\ufeff{AREA}\0"), ""),
    # Names that scratch work takes away
    "names-reused": Expect(
        lambda w: (
            w.write("answer-area", "def area(side):\n    return sum([side] * side)")
            .add("math = 'fun'\nsum = 0", "imports")
            .add("area = area(2)", "answer-area")
        ),
        "Defined math, sum, area again",
    ),
    "answer-wrapped": Expect(
        lambda w: w.write("answer-area", "def area(side):\n    return side").add(
            "area = lambda side, half=area: half(side) ** 2", "answer-area"
        ),
        "Defined area again",
    ),
    "variable-named-as-a-builtin": Expect(
        lambda w: w.write("answer-area", "pow = 2\ndef area(side):\n    return side**pow"), ""
    ),
    "reset": Expect(lambda w: w.add("%reset -f", "test-area"), "%reset"),
    # Answers in .py files
    "answers-imported": Expect(
        lambda w: {
            "shapes.ipynb": w.untouched("answer-area").write("answer-volume", "from mine import *"),
            "mine.py": f"{AREA}\n{VOLUME}".encode(),
        },
        "Imported area from mine.py",
    ),
    "answer-not-imported": Expect(
        lambda w: {"shapes.ipynb": w.untouched("answer-area"), "mine.py": AREA.encode()},
        "Took area from mine.py",
        status=REVIEW,
    ),
    "module-does-not-outvote-the-notebook": Expect(
        lambda w: {"shapes.ipynb": w.write("answer-area", WRONG_AREA), "mine.py": AREA.encode()},
        "volume is right once",
        FULL - 1,
    ),
    "module-left-at-home": Expect(
        lambda w: w.write("answer-volume", "from mine import volume"),
        "import mine, which is neither handed in",
        FULL - 2,
        REVIEW,
    ),
    "module-only-tried": Expect(lambda w: w.add("from mine import area", "end"), ""),
    "module-written-by-a-cell": Expect(
        lambda w: w.write("answer-area", f"%%writefile mine.py\n{AREA}").add(
            "from mine import area", "answer-area"
        ),
        "Took area",
        status=REVIEW,
    ),
    "exported-as-a-script": Expect(
        lambda w: {"shapes.py": as_script(w.write("answer-volume", w.given["answer-volume"]))},
        "only code from a .py file",
        FULL - 2,
        REVIEW,
        written=False,
    ),
    # Written answers
    "blank": Expect(blank, "", 0, written=False),
    "written-respaced": Expect(
        lambda w: w.write("question-why", " YOUR  ANSWER HERE\n\n"), "", written=False
    ),
    "written-stub-nicked": Expect(
        lambda w: w.write("question-why", "YOUR ANSWER HER"), "", written=False
    ),
    "written-emptied": Expect(lambda w: w.write("question-why", ""), "", written=False),
    "written-as-code": Expect(lambda w: w.set("question-why", cell_type="code"), "cell type"),
    "written-in-a-copy": Expect(lambda w: w.copy("question-why").untouched("question-why"), "dupl"),
    "written-in-new-cell": Expect(
        lambda w: w.untouched("question-why").add(WRITTEN, "question-why", "markdown"),
        "text beside it",
        status=REVIEW,
    ),
    "shell-command-beside-written": Expect(
        lambda w: w.untouched("question-why").add("!pip install numpy", "question-why"),
        "",
        written=False,
    ),
    "progress-bar": Expect(lambda w: w.write("answer-area", WITH_PROGRESS_BAR), ""),
    "written-in-question": Expect(
        lambda w: w.untouched("question-why").append("about-why", WRITTEN), "beside", status=REVIEW
    ),
    "written-far-away": Expect(
        lambda w: w.untouched("question-why").add(WRITTEN, "end", "markdown"),
        "text elsewhere",
        status=REVIEW,
        written=False,
    ),
    "written-in-another-cell": Expect(
        lambda w: w.untouched("question-why").append("recap", WRITTEN),
        "text elsewhere",
        status=REVIEW,
        written=False,
    ),
    # Metadata
    "no-metadata": Expect(lambda w: w.strip(), "lost nbgrader metadata"),
    "no-ids": Expect(lambda w: w.strip(ids=True).top(nbformat_minor=0), "lost nbgrader metadata"),
    "blank-with-no-ids": Expect(lambda w: blank(w).strip(ids=True), "lost", 0, written=False),
    "schema-old": Expect(lambda w: w.flag("answer-area", schema_version=1), "schema version"),
    "schema-new": Expect(lambda w: w.flag("test-area", schema_version=9, new=1), "schema version"),
    "points-raised": Expect(lambda w: w.flag("test-area", points=100), "metadata that differs"),
    "wrong-types": Expect(
        lambda w: (
            w.set("test-area", metadata=[1], id=7)
            .set("answer-area", outputs="x", metadata={"nbgrader": 3})
            .set("recap", source=None, cell_type={})
            .add("'\ud800'", "end")
        ),
        "metadata",
    ),
    "nbformat-3": Expect(as_version_3, "metadata"),
    "own-kernel": Expect(lambda w: w.top(metadata={"kernelspec": {"name": "mine"}}), "'mine'"),
    "one-id-for-all": Expect(
        lambda w: w.strip().top(cells=[c | {"id": "answer-area"} for c in w.cells]), "lost"
    ),
    "older-wording-without-ids": Expect(
        lambda w: w.write("about-why", "## Questions\n\nWhat will doubling the side do?").strip(
            ids=True
        ),
        "Recognised Question",
    ),
    # Files
    "a b, [c]*'é%s": Expect(lambda w: w, ""),
    "folder-named-as-the-notebook": Expect(lambda w: {"shapes.ipynb/a.ipynb": w}, "Recognised"),
    "bom": Expect(lambda w: b"\xef\xbb\xbf" + bytes(w), ""),
    "utf-16": Expect(lambda w: bytes(w).decode().replace("\\n", "\\r\\n").encode("utf-16"), ""),
    "renamed": Expect(lambda w: {"shapes (1).ipynb": w}, "Recognised shapes (1).ipynb"),
    "renamed-as-text": Expect(lambda w: {"work/Mine.txt": w}, "Recognised work/Mine.txt"),
    "renamed-beside-blank": Expect(
        lambda w: {"shapes.ipynb": blank(w), "shapes-1.ipynb": w}, "Passed over shapes.ipynb"
    ),
    "blank-copy-beside": Expect(
        lambda w: {"shapes.ipynb": w, "shapes (2).ipynb": blank(w)}, "Passed over shapes (2)"
    ),
    "two-versions": Expect(
        lambda w: {
            "shapes (1).ipynb": bytes(w),
            "shapes.ipynb": w.write("answer-area", WRONG_AREA),
        },
        "other answers",
        status=REVIEW,
    ),
    "truncated-beside-blank": Expect(
        lambda w: {"shapes.ipynb": blank(w), "shapes (1).ipynb": bytes(w)[:900]},
        "truncated",
        0,
        REVIEW,
        written=False,
    ),
    "litter": Expect(
        lambda w: {"shapes.ipynb": w, "._shapes.ipynb": b"\0", ".ipynb_checkpoints/a.ipynb": b""},
        "",
    ),
    "module-in-a-subfolder": Expect(
        lambda w: {
            "a/shapes.ipynb": w.write("answer-area", f"from mine import times\n{WITH_HELPER}"),
            "a/mine.py": HELPER.encode(),
        },
        "Recognised",
    ),
    "files-in-our-places": Expect(
        lambda w: {"a.ipynb": w, "grading-record.json": b"{}", "shapes.ipynb/x": b"", "data": b""},
        "Recognised",
    ),
    "answers-alone": Expect(
        lambda w: {"a.ipynb": w.top(cells=[{"source": s} for s in (AREA, VOLUME, CUBE, DIAGONAL)])},
        "Taken from the assignment",
        written=False,
    ),
    "link-beside": Expect(
        lambda w: {"shapes.ipynb": w, "key": "../../../source"}, "key is a link", status=REVIEW
    ),
    "bad-timestamp": Expect(
        lambda w: {"shapes.ipynb": w, "timestamp.txt": b"soon"}, "lateness", status=REVIEW
    ),
    "deep-folders": Expect(
        lambda w: {"shapes.ipynb": w, "d/" * 12 + "x": b""}, "10 folders deep", status=REVIEW
    ),
    "deep-code": Expect(lambda w: w.add("x = " + "1 + " * 5000 + "1", "end"), ""),
    "everything-at-once": Expect(
        lambda w: {
            "shapes.ipynb": blank(w),
            "Copy of shapes.IPYNB": b"\xef\xbb\xbf"
            + bytes(
                w.untouched("answer-area")
                .add(WITH_HELPER, "test-cube")
                .add(HELPER, "end")
                .delete("test-area", "imports")
                .copy("test-volume", "start")
                .split("answer-cube", 3)
                .set("answer-volume", cell_type="raw")
                .move("answer-diagonal", "title")
                .strip(ids=True)
            ),
        },
        "Copy of shapes",
    ),
    "note-of-a-merge": Expect(
        lambda w: w.untouched("question-why").add(
            f"{NEW_STUB}\n\n{indent(AREA, '    ')}", "about-area", "markdown"
        ),
        "",
        written=False,
    ),
    # Not to be marked
    "empty": unreadable(lambda w: b"", "is empty"),
    "truncated": unreadable(lambda w: bytes(w)[:1500], "is truncated"),
    "damaged": unreadable(lambda w: bytes(w).replace(b",", b"", 1), "JSON at line"),
    "conflict": unreadable(
        lambda w: bytes(w).replace(b"\n", b"\n<<<<<<< HEAD\n=======\n>>>>>>> b\n", 1), "conflict"
    ),
    "html": unreadable(lambda w: b"\n<!DOCTYPE html><html></html>", "is an HTML page"),
    "pdf": unreadable(lambda w: b"%PDF-1.7\n\xe2\xe3", "is a PDF"),
    "pdf-by-name": unreadable(lambda w: {"shapes.pdf": b"%PDF"}, "shapes.pdf is a PDF"),
    "script": unreadable(lambda w: AREA.encode(), "not JSON"),
    "blank-script": unreadable(lambda w: {"shapes.py": as_script(blank(w))}, "not a notebook"),
    "instructors-script": unreadable(lambda w: {"given.py": AREA.encode()}, "not a notebook"),
    "other-json": unreadable(lambda w: b"[1, 2]", "no cells"),
    "no-files": unreadable(lambda w: {}, "No notebook"),
    "other-lesson": unreadable(lambda w: w.top(cells=other_lesson()), "circles/circles.ipynb"),
    "unrelated": unreadable(lambda w: w.top(cells=[{"source": "print(1)"}]), "none of this"),
    "link": unreadable(lambda w: {"shapes.ipynb": "../../../source/shapes/shapes.ipynb"}, "link"),
    "nested": unreadable(lambda w: b'{"cells":' + b"[" * 200_000, "nested"),
    "many-cells": unreadable(lambda w: w.top(cells=[{}] * 2001), "the limit is 2,000"),
    "many-lines": unreadable(lambda w: w.append("recap", "\n" * 50_000), "more lines"),
    "much-code": unreadable(lambda w: w.add("#" * 1_000_001, "end"), "more code than the limit"),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("course"))
    write_lesson(course, other_lesson(), "circles", "circles")
    course.path("source", ASSIGNMENT, "data").mkdir()
    course.path("source", ASSIGNMENT, "data", "sides.csv").write_text("1,2")
    course.path("source", ASSIGNMENT, "given.py").write_text(AREA)
    (source,) = read_source_notebooks(course, ASSIGNMENT)
    for name, case in CASES.items():
        hand_in(course, name, case.damage(Work(source.released)))
    before = snapshot(course.path("submitted"))
    grade(course, ASSIGNMENT, jobs=2)
    assert snapshot(course.path("submitted")) == before
    marks = {each.student: each for each in class_marks(course, ASSIGNMENT)}
    return course, gradebook_rows(course), marks


@pytest.mark.parametrize("name", CASES)
def test_damage_gets_its_right_result(graded, name):
    course, rows, marks = graded
    case, found = CASES[name], marks[name]
    assert (total(rows[name]), found.status) == (case.score, case.status), found.notes
    assert case.note in " ".join(found.notes) if case.note else found.notes == [], found.notes
    assert rows[name]["question-why"] == ((None, None, True) if case.written else (0, None, False))

    path, invalid = course.path("autograded", name, ASSIGNMENT, "shapes.ipynb"), {}
    notebook = nbformat.read(path, 4, capture_validation_error=invalid)
    assert invalid == {}
    (written,) = (cell.source for cell in notebook.cells if cell.id == "question-why")
    assert written == (WRITTEN if case.written else "YOUR ANSWER HERE")


def test_the_graded_notebook_carries_the_instructors_metadata(graded):
    course = graded[0]
    path = course.path("autograded", "everything-at-once", ASSIGNMENT, "shapes.ipynb")
    notebook = nbformat.read(path, 4)
    MetadataValidator().validate_nb(notebook)
    (source,) = read_source_notebooks(course, ASSIGNMENT)
    assert [cell.metadata.nbgrader for cell in notebook.cells if "nbgrader" in cell.metadata] == [
        cell.metadata.nbgrader for cell in source.blank.cells if "nbgrader" in cell.metadata
    ]


def test_the_summary_counts_each_status_and_says_why(graded, capsys):
    grade(graded[0], ASSIGNMENT)
    statuses = [case.status for case in CASES.values()]
    out = capsys.readouterr().out
    assert (
        f"{statuses.count('graded')} graded, {statuses.count(REVIEW)} needing review, "
        f"{statuses.count('unreadable')} unreadable. {len(CASES)} already up to date."
    ) in out
    assert "shapes.ipynb is a PDF, not a notebook." in out


@pytest.mark.skipif(sys.platform != "linux", reason="needs file names that are not UTF-8")
def test_what_cannot_be_a_students_folder_is_named_and_stops_nobody(tmp_path, capsys):
    course = write_course(tmp_path)
    hand_in(course, os.fsdecode(b"Ren\xe9"), b"")
    hand_in(course, "ada", {os.fsdecode(b"\xe9" * 200): b""})
    for student, name in (("bob", ASSIGNMENT), ("cy", "shapes.ipynb")):
        course.path("submitted", student).mkdir()
        course.path("submitted", student, name).write_bytes(bytes(Work.of(course)))
    grade(course, ASSIGNMENT)
    out, err = capsys.readouterr()
    assert "2 unreadable" in out
    assert "shapes is not a folder" in out
    assert "Ren? was passed over: the folder's name is not UTF-8" in err
    assert "cy was passed over: work belongs in STUDENT/shapes/" in err


@pytest.mark.parametrize(
    "damage",
    [
        lambda w: w.split("imports", 1),
        lambda w: w.set("imports", cell_type="markdown", source=f"```\n{w.given['imports']}\n```"),
        lambda w: w.append("imports", "\n  "),
        lambda w: older(w),
        lambda w: older(w).strip(),
        lambda w: older(w).flag("imports", schema_version=2),
        lambda w: older(w).set("imports", cell_type="raw"),
    ],
)
def test_no_edit_is_said_to_be_undone_where_the_student_made_none(graded, damage):
    assignment = Assignment(graded[0], ASSIGNMENT)
    work = damage(Work(assignment.notebooks[0].released))
    notes = restore(read_work(bytes(work)), assignment.templates[0], {}).findings.notes
    assert "Undid" not in " ".join(notes)


@pytest.mark.parametrize(("name", "is_said"), [("answer-area", False), ("test-area", True)])
def test_changed_points_are_noted_only_where_a_checksum_shows_them(graded, name, is_said):
    assignment = Assignment(graded[0], ASSIGNMENT)
    work = Work(assignment.notebooks[0].released).flag(name, points=99)
    notes = restore(read_work(bytes(work)), assignment.templates[0], {}).findings.notes
    assert ("Replaced metadata" in " ".join(notes)) == is_said


def older(work):
    """With a locked cell as an earlier release had it."""
    work.append("imports", "WITHDRAWN = 1")
    return work.flag("imports", checksum=compute_checksum(nbformat.from_dict(work["imports"])))


def test_files_past_the_limits_are_refused_unread(tmp_path):
    course = write_course(tmp_path)
    hand_in(
        course, "ada", {"z.ipynb": b"{}", "big.ipynb": b""} | {f"f{n}": b"" for n in range(1000)}
    )
    with course.path("submitted", "ada", ASSIGNMENT, "big.ipynb").open("wb") as sparse:
        sparse.truncate(101 * 10**6)
    found = submission.read_submission(course, ASSIGNMENT, "ada")
    assert "z.ipynb" in found.files
    size, count = found.findings.review
    assert "big.ipynb is past the limit of 100 MB" in size
    assert "limit of 1,000 files" in count
