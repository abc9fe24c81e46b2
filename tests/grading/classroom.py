"""A quick course with every kind of cell, and ways to damage a student's copy of its notebook."""

import json
import shutil
from copy import deepcopy
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from perclib.course.folder import Course
from perclib.course.source_notebooks import read_source_notebooks
from perclib.gradebook.opening import class_marks
from tests.tiny import REPOSITORY, nbgrader_gradebook

ASSIGNMENT = "shapes"
FULL = 15  # area 1, volume 2, by hand 4, the instructor's own test 8: a total names what was lost
ALL_OR_NOTHING = "c.PartialCredit.enabled = False"
EXERCISES = """
from perclib.exercises import Case, Exercise

def cases(name, *sides):
    return [Case(f"Side {side}", f"{name}({side})") for side in sides]

EXERCISES = [
    Exercise(
        name="area", setup="", correct=["def area(side): return side * side"],
        cases=cases("area", 3), hidden=cases("area", 7),
    ),
    Exercise(
        name="volume", setup="", correct=["def volume(side): return side**3"], needs=["area"],
        cases=cases("volume", 3), hidden=cases("volume", 5),
    ),
    Exercise(
        name="cube", setup="", defines=["faces", "edges"], correct=["faces, edges = 6, 12"],
        cases=[Case("Your counts", "[faces, edges]")], decimals=0,
    ),
]
"""
AREA = 'def area(side):\n    """Of a square."""\n    result = side * side\n    return result'
VOLUME = 'def volume(side):\n    """Of a cube."""\n    return area(side) * side'
CUBE = "faces = ...\nedges = ...\nfaces = 6\nedges = 2 * faces"
DIAGONAL = "def diagonal(side):\n    return math.sqrt(2) * side"
WRONG_AREA = "def area(side):\n    return side + side"
WRITTEN = "Each of the three sides doubles, so it grows eightfold."
ANSWERS = {
    "answer-area": AREA,
    "answer-volume": VOLUME,
    "answer-cube": CUBE,
    "answer-diagonal": DIAGONAL,
    "question-why": WRITTEN,
}


def cell(name, source, make=new_code_cell, **flags):
    usual = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    metadata = {"nbgrader": usual | flags | {"grade_id": name}} if flags else {}
    return make(source, id=name, metadata=metadata)


def answer(name, source, given):
    lines = source.split("\n")
    indent = lines[given].removesuffix(lines[given].lstrip())
    region = [f"{indent}### BEGIN SOLUTION", *lines[given:], f"{indent}### END SOLUTION"]
    return cell(f"answer-{name}", "\n".join([*lines[:given], *region]), solution=True)


def marking(name, visible, points, hidden=None):
    hidden = hidden or f'from perclib.exercises import grade\ngrade("{name}")'
    source = f"{visible}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
    return cell(f"test-{name}", source, grade=True, locked=True, points=points)


def lesson():
    return [
        cell("title", "# Shapes\n\nSquares and cubes.\n\nWork from the top.", new_markdown_cell),
        cell("imports", "import math\nSIDES = [1, 2]", locked=True),
        cell("about-area", "## Area\n\nFill in the area of a square.", new_markdown_cell),
        answer("area", AREA, 2),
        marking("area", "assert area(2) == 4\nassert area(1) == 1", 1),
        cell("about-volume", "## Volume\n\nNow use it for a cube.", new_markdown_cell),
        answer("volume", VOLUME, 2),
        marking("volume", "assert volume(2) == 8", 2),
        answer("cube", CUBE, 2),
        marking("cube", "assert faces is not ...", 4),
        cell("about-why", "## Question\n\nWhat does doubling the side do?", new_markdown_cell),
        cell("question-why", "Eight.", new_markdown_cell, solution=True, grade=True, points=3),
        cell("playground", "import operator\nprint(len(SIDES))"),
        answer("diagonal", DIAGONAL, 1),
        marking("diagonal", "assert diagonal(0) == 0", 8, "assert round(diagonal(5), 2) == 7.07"),
        cell("recap", "## Recap\n\nThat was all.", new_markdown_cell),
    ]


def write_lesson(course, cells, name="shapes", assignment=ASSIGNMENT):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    path = course.path("source", assignment, f"{name}.ipynb")
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


def write_course(root, settings=""):
    (root / "exercises" / ASSIGNMENT).mkdir(parents=True)
    (root / "exercises" / ASSIGNMENT / "shapes.py").write_text(EXERCISES)
    config = (REPOSITORY / "nbgrader_config.py").read_text()
    (root / "nbgrader_config.py").write_text(f"{config}\n{ALL_OR_NOTHING}\n{settings}")
    write_lesson(course := Course(root), lesson())
    empty_gradebook(course)
    return course


def empty_gradebook(course):
    """A copy, since nbgrader takes seconds to make one."""
    (course.root / "gradebook.db").write_bytes(_new_gradebook())


@cache
def _new_gradebook():
    with TemporaryDirectory() as root:
        shutil.copy(REPOSITORY / "nbgrader_config.py", root)
        nbgrader_gradebook(Course(Path(root))).close()
        return Path(root, "gradebook.db").read_bytes()


class Work:
    """A student's notebook. Each edit returns it, so that edits can be chained."""

    def __init__(self, released, answers=ANSWERS):
        self.notebook = json.loads(json.dumps(released))
        self.cells = self.notebook["cells"]
        self.given = {cell["id"]: cell["source"] for cell in self.cells}
        for name, source in answers.items():
            self.write(name, source)

    @classmethod
    def of(cls, course, answers=ANSWERS, notebook=0):
        return cls(read_source_notebooks(course, ASSIGNMENT)[notebook].released, answers)

    def at(self, name):
        """By id; "start" and "end" are the places before and after every cell."""
        ends = {"start": -1, "end": len(self.cells) - 1}
        return ends[name] if name in ends else [cell.get("id") for cell in self.cells].index(name)

    def __getitem__(self, name):
        return self.cells[self.at(name)]

    def write(self, name, source):
        self[name]["source"] = source
        return self

    def append(self, name, source):
        return self.write(name, f"{self[name]['source']}\n{source}")

    def untouched(self, name):
        return self.write(name, self.given[name])

    def add(self, source, after, kind="code"):
        new = {"cell_type": kind, "metadata": {}, "source": source, "id": f"new{len(self.cells)}"}
        self.cells.insert(self.at(after) + 1, new)
        return self

    def copy(self, name, after=None, source=None):
        twin = deepcopy(self[name]) | {"id": f"copy{len(self.cells)}"}
        self.cells.insert(self.at(after or name) + 1, twin | ({"source": source} if source else {}))
        return self

    def split(self, name, line):
        lines = self[name]["source"].split("\n")
        return self.copy(name, source="\n".join(lines[line:])).write(name, "\n".join(lines[:line]))

    def delete(self, *names):
        for name in names:
            del self.cells[self.at(name)]
        return self

    def move(self, name, after):
        moved = self.cells.pop(self.at(name))
        self.cells.insert(self.at(after) + 1, moved)
        return self

    def reverse(self):
        self.cells.reverse()
        return self

    def set(self, name, **fields):
        self[name].update(fields)
        return self

    def flag(self, name, **flags):
        self[name]["metadata"]["nbgrader"].update(flags)
        return self

    def strip(self, *, ids=False):
        for each in self.cells:
            each["metadata"] = {}
            if ids:
                each.pop("id", None)
        return self

    def top(self, **fields):
        self.notebook.update(fields)
        return self

    def __bytes__(self):
        return json.dumps(self.notebook, indent=1).encode()


def hand_in(course, student, files):
    """`files` is a notebook, or maps names to notebooks, bytes or the targets of links."""
    folder = course.path("submitted", student, ASSIGNMENT)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, content in (files if isinstance(files, dict) else {"shapes.ipynb": files}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            (folder / name).symlink_to(content)
        else:
            (folder / name).write_bytes(bytes(content))


def gradebook_rows(course, assignment=ASSIGNMENT):
    """{student: {cell: (automatic, by hand, waits)}}, through nbgrader's own objects."""
    with nbgrader_gradebook(course) as gradebook:
        return {
            submission.student_id: {
                grade.name: (grade.auto_score, grade.manual_score, grade.needs_manual_grade)
                for notebook in submission.notebooks
                for grade in notebook.grades
            }
            for submission in gradebook.assignment_submissions(assignment)
        }


def total(row):
    return sum(automatic or 0 for automatic, _, _ in row.values())


def marks_of(course, student, assignment=ASSIGNMENT):
    return next(each for each in class_marks(course, assignment) if each.student == student)


def reviews_of(course, student):
    return [reason.text for reason in marks_of(course, student).reviews]


def mark_by_hand(course, student, score=2.5, comment="Well put."):
    """As the formgrader saves a mark and a comment."""
    place = "question-why", "shapes", ASSIGNMENT, student
    with nbgrader_gradebook(course) as gradebook:
        grade = gradebook.find_grade(*place)
        grade.manual_score, grade.needs_manual_grade = score, False
        gradebook.find_comment(*place).manual_comment = comment
        gradebook.db.commit()


def entered_by_hand(course, student):
    place = "question-why", "shapes", ASSIGNMENT, student
    with nbgrader_gradebook(course) as gradebook:
        return gradebook.find_grade(*place).manual_score, gradebook.find_comment(*place).comment
