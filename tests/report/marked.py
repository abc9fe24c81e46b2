"""A small graded class: one of our exercises, plain nbgrader cells, and every kind of student."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell

from perclib.authoring.build.command import build
from perclib.grading.grade import grade
from tests.tiny import ASSIGNMENT, NOTEBOOK, graded_cell, nbgrader_gradebook, write_course

SECRETS = ("90210", "8137844100", "length of the weights", "One mark for naming", "neat axes")
SQUARE = "def square(x):\n    ### BEGIN SOLUTION\n    return pow(x, 2)\n    ### END SOLUTION"
TEST_SQUARE = """\
assert square(2) == 4
### BEGIN HIDDEN TESTS
assert square(90210) == 8137844100, "wanted 8137844100"
### END HIDDEN TESTS"""
QUESTION = r"""### Question 1 (3 marks)
Why divide by $\lVert\mathbf{w}\rVert$? See [the notes](https://example.org/notes)."""
MODEL_ANSWER = """\
=== BEGIN SOLUTION ===
The score grows with the length of the weights, $|w|$.

**Mark scheme.** One mark for naming the scale.
=== END SOLUTION ==="""
TASK = """### A drawing
=== BEGIN MARK SCHEME ===
Full marks for neat axes.
=== END MARK SCHEME ==="""

RIGHT = "def distance(x, w, b):\n    return abs(np.dot(x, w) + b) / np.linalg.norm(w)"
SIGNED = "def distance(x, w, b):\n    return (x @ w + b) / np.hypot.reduce(abs(w))"
PLOT = "import matplotlib.pyplot as plt\nplt.plot([0, 1]);"

# If any of it runs, it leaves a mark on the page; if any is fetched, it asks for /fetched.
SCRIPT = "document.title='ran'"
TAGS = f'<script>{SCRIPT}</script><img src="/fetched" onerror="{SCRIPT}">'
MARKUP = (
    f"{TAGS}\n\n[press](javascript:alert(1)) ![far](/fetched.png) "
    rf"$\href{{javascript:alert(1)}}{{x}} \text{{</math>{TAGS}}}$"
)
SVG = f'<svg xmlns="http://www.w3.org/2000/svg" onload="{SCRIPT}"><image href="/fetched"/></svg>'
DISPLAYS = f"""\
from IPython.display import HTML, Javascript, Latex, Markdown, display
print({TAGS!r})
display(HTML({TAGS!r}), Javascript({SCRIPT!r}), Markdown({MARKUP!r}), Latex({TAGS!r}))
display({{"image/svg+xml": {SVG!r}}}, raw=True)
display({{"image/png": '">' + {TAGS!r}}}, raw=True)
raise ValueError({TAGS!r})"""

WORK = {
    "right": {
        "answer-distance": RIGHT,
        "answer-square": "def square(x):\n    return x * x",
        "question-scale": r"Because $\frac{1}{2}\mathbf{w}$ has **the same** boundary.",
        "extra": [new_code_cell(PLOT)],
    },
    "wrong": {
        "answer-distance": SIGNED,
        "answer-square": "def square(x):\n    print('called with', x)\n    return 2 * x",
        "question-scale": "No idea.",
    },
    "blank": {},
    "playful": {
        "answer-distance": f"def distance(x, w, b):\n    raise ValueError({TAGS!r})",
        "answer-square": "def square(x):\n    return 5",
        "question-scale": MARKUP,
        "extra": [new_code_cell(DISPLAYS), new_markdown_cell(MARKUP)],
    },
}


def written_cell(source, name, **flags):
    return new_markdown_cell(source, id=name, metadata=graded_cell("", name, **flags).metadata)


def graded_course(root, students=(*WORK, "unreadable")):
    more = [
        graded_cell(SQUARE, "answer-square", solution=True),
        graded_cell(TEST_SQUARE, "test-square", grade=True, locked=True, points=1),
        new_markdown_cell(QUESTION, id="question"),
        written_cell(MODEL_ANSWER, "question-scale", solution=True, grade=True, points=3),
        written_cell(TASK, "task-draw", task=True, locked=True, points=1),
    ]
    course = write_course(root, more=more)
    build(course, ASSIGNMENT)
    for student in students:
        hand_in(course, student, WORK.get(student))
    with nbgrader_gradebook(course) as gradebook:
        gradebook.update_or_create_student("playful", first_name=TAGS, last_name=TAGS)
        gradebook.add_student("absent", first_name="Simulated", last_name="Absentee")
    grade(course, ASSIGNMENT, jobs=1)
    return course


def hand_in(course, student, work):
    """With no work, a file that is cut short."""
    notebook = course.read(course.path("release", NOTEBOOK))
    for cell in notebook.cells:
        cell.source = (work or {}).get(cell.id, cell.source)
    notebook.cells[1:1] = (work or {}).get("extra", [])
    text = nbformat.writes(notebook)
    path = course.path("submitted", student, NOTEBOOK)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text[:200] if work is None else text, "utf-8")
    path.with_name("timestamp.txt").write_text("2026-03-02 09:00:00.000000 UTC")
    path.with_name("submission_secret.txt").write_text(f"receipt of {student}")


def feedback_page(course, student):
    return course.path("feedback", student, NOTEBOOK).with_suffix(".html")
