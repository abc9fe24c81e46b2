"""A small graded class with every kind of cell that a person marks, and a server for it."""

import asyncio
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from itertools import count

import requests
from nbformat.v4 import new_markdown_cell, new_output
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets

from perckit.checking.output.effort import EFFORT
from perclib.course.folder import Course
from perclib.gradebook.opening import class_marks, open_gradebook
from perclib.grading.grade import grade
from perclib.marking.api.actions import act
from perclib.marking.assignment import Marking
from perclib.marking.links import INSTRUCTOR, Links
from perclib.marking.server import application
from tests.grading import classroom
from tests.grading.classroom import ASSIGNMENT, Work, cell
from tests.report.marked import MARKUP

WHY, CODE, TASK, AREA = (
    f"shapes/{name}" for name in ("question-why", "question-code", "task-draw", "test-area")
)
MARKERS = ("Marker A", "Marker B", "Marker C")
MODEL = r"""=== BEGIN SOLUTION ===
It grows by $2^3$, since a cube has three dimensions.

**Mark scheme.** Accept a picture. <!-- out of 3 -->

- (0) Eightfold, with the reason.
  > You gave the factor and its cause.
- (-1) No reason.
  > Say why.
- (-2) Another factor.
  > Try a small cube.
=== END SOLUTION ==="""
PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg"
    "=="
)
LONG = (
    "A cube has a length, a width and a height, and its volume is the product of those three. "
    "Each of the three sides of the cube doubles, so that its volume grows"
)
WRITTEN = {
    "twin-1": "It grows eightfold.",
    "twin-2": " It grows\neightfold. ",
    "near-1": f"{LONG} eightfold.",
    "near-2": f"{LONG} eightfold too.",
    "formula": r"By $\frac{16}{2}$: ![a cube](attachment:cube.png)",
    "playful": MARKUP,
    "short": "It doubles.",
}
WRONG_AREAS = {
    "twin-1": classroom.WRONG_AREA,
    "near-1": "def area(side):\n    return 2 * side",
    "short": "def area(side):\n    return side",
}
PATIENCE = 120  # seconds; a busy machine is no failure
NOTHING = {"items": [], "typed": None, "comment": "", "query": "", "again": False}


def picture(words):
    return f"display({{'image/png': {PIXEL!r}, 'text/plain': {words}}}, raw=True)"


def lesson(model=MODEL, points=3):
    written = {"solution": True, "grade": True}
    task = (
        "## Drawing\nDraw a cube.\n=== BEGIN MARK SCHEME ===\nNeat edges.\n=== END MARK SCHEME ==="
    )
    return [
        cell("about-area", "## Area\n\nFill in the area of a square.", new_markdown_cell),
        classroom.answer("area", classroom.AREA, 2),
        classroom.marking("area", "assert area(2) == 4", 1),
        cell("show-area", picture("f'area {area(2)}'")),
        cell("show-else", picture("'no answer'")),
        cell("about-why", "## Question\n\nWhat does doubling the side do?", new_markdown_cell),
        cell("question-why", model, new_markdown_cell, points=points, **written),
        cell("about-code", "## Printing\n\nPrint an area.", new_markdown_cell),
        cell("question-code", "print(area(5))", points=1, **written),
        cell("task-draw", task, new_markdown_cell, task=True, locked=True, points=2),
        cell("end", "## The end", new_markdown_cell),
        cell("last", "# The end"),
    ]


def hand_in(course, student, text):
    area = WRONG_AREAS.get(student, classroom.AREA)
    answers = {"question-why": text, "answer-area": area, "question-code": "print(area(3))"}
    work = Work.of(course, answers).add("A square with a lid.", "task-draw", "markdown")
    if "attachment:" in text:
        work.set("question-why", attachments={"cube.png": {"image/png": PIXEL}})
        work.append("question-code", picture("'my own'"))
    if student == "near-2":
        work.add("See my sketch.", "question-why", "markdown")
    if student == "short":
        counts = {EFFORT: {"exercise": "area", "tried": ["a", "b", "c"], "hints": 1}}
        work.set("test-area", outputs=[new_output("display_data", metadata=counts)])
    classroom.hand_in(course, student, work)


def graded_class(root):
    course = classroom.write_course(root)
    classroom.write_lesson(course, lesson())
    for student, text in WRITTEN.items():
        hand_in(course, student, text)
    classroom.hand_in(course, "blank", Work.of(course, {}))
    classroom.hand_in(course, "cut-short", bytes(Work.of(course, {}))[:150])
    grade(course, ASSIGNMENT, jobs=1)
    links = links_of(course)
    links.tokens[INSTRUCTOR] = "same" * 8  # The aliases, and so the order of answers, come from it.
    links.save()
    return course


def links_of(course):
    return Links(course.private / "marking" / f"{ASSIGNMENT}.json")


def copy_of(course, root):
    return Course(shutil.copytree(course.root, root))


def marks_of(course, question=WHY):
    """By student, as export and feedback see them."""
    return {
        student.student: mark
        for student in class_marks(course, ASSIGNMENT)
        for mark in student.marks
        if f"{mark.notebook}/{mark.cell}" == question
    }


def status_of(course, student):
    return next(each.status for each in class_marks(course, ASSIGNMENT) if each.student == student)


class Site:
    """The server in a thread, which spares each test the seconds that a new process takes."""

    def __init__(self, course):
        self.course = course
        self.links = links_of(course)
        for name in MARKERS:
            self.links.invite(name)
        folders = course.path("submitted").iterdir()
        self.ids = {folder.name: self.links.alias(folder.name) for folder in folders}

    def url(self, marker=INSTRUCTOR):
        return f"http://127.0.0.1:{self.links.port}/{self.links.tokens[marker]}/"

    def tab(self, marker=INSTRUCTOR):
        return Tab(self.url(marker), self.ids)

    @contextmanager
    def serving(self):
        sockets = bind_sockets(self.links.port, "127.0.0.1")
        self.links.port, stop = sockets[0].getsockname()[1], threading.Event()

        async def serve(marking):
            (opened := asyncio.Future()).set_result(partial(act, marking))
            server = HTTPServer(application(self.links, opened, local=True))
            server.add_sockets(sockets)
            await asyncio.to_thread(stop.wait)
            server.stop()
            await server.close_all_connections()

        with open_gradebook(self.course, ASSIGNMENT) as gradebook:
            marking = Marking(gradebook, self.links)
            thread = threading.Thread(target=asyncio.run, args=[serve(marking)], daemon=True)
            thread.start()
            try:
                yield self
            finally:
                stop.set()
                thread.join(PATIENCE)
                assert not thread.is_alive()


class Tab:
    """Asks as the page does."""

    numbers = count(1)

    def __init__(self, url, ids):
        self.url, self.ids, self.name = url, ids, f"tab {next(self.numbers)}"
        self.http = requests.Session()
        self.http.trust_env = False
        self.http.request = partial(self.http.request, timeout=PATIENCE)

    def call(self, action, status=200, **fields):
        body = {"tab": self.name, "question": WHY} | fields
        response = self.http.post(f"{self.url}api/{action}", json=body)
        assert response.status_code == status, response.text
        return response.json()

    def open(self, student, question=WHY, **fields):
        return self.call("answer", id=self.ids[student], question=question, **fields)

    def save(self, answer, status=200, step=None, **choice):
        seen = {"question": answer["question"], "members": answer["members"]}
        step = step or next(self.numbers)
        return self.call("save", status, choice=NOTHING | choice, step=step, **seen)

    def students(self, answer):
        members = {member["id"] for member in answer["members"]}
        return {student for student, submission in self.ids.items() if submission in members}

    def walk(self, question=WHY, skipped=()):
        """Whom it is offered, if it passes over each."""
        passed, found = [self.ids[student] for student in skipped], []
        while "done" not in (answer := self.call("next", question=question, passed=passed)):
            assert any(member["id"] not in passed for member in answer["members"])
            passed += [member["id"] for member in answer["members"]]
            found.append(self.students(answer))
        return found
