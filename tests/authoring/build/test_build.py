import itertools
import re
import shutil

import nbformat
import pytest
from jupyter_client import AsyncKernelClient
from nbformat.v4 import new_code_cell, new_markdown_cell

from perclib.authoring.build.command import build
from perclib.authoring.build.products import Products, notebook_bytes
from perclib.course.folder import Course
from perclib.course.source_notebooks import read_source_notebooks
from perclib.errors import CourseError
from perclib.exercises.catalogue import Catalogue
from tests import tiny
from tests.grading import classroom
from tests.grading.running.course import confined
from tests.tiny import (
    ANSWER,
    ASSIGNMENT,
    NOTEBOOK,
    TEST,
    nbgrader_gradebook,
    snapshot,
    write_course,
)

FIGURE = new_code_cell(
    'if solved("distance"):\n    print(distance(np.ones(2), np.array([1.0, 2.0]), 0))', id="figure"
)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("built") / "Teaching [2027] *", more=[FIGURE])
    notes = course.root / "docs" / "teaching" / f"{ASSIGNMENT}.md"
    notes.parent.mkdir(parents=True)
    notes.write_text("Ten minutes.\n<!-- misconceptions -->\nout of date\n")
    build(course)
    return course


@pytest.fixture
def course(built, tmp_path):
    return Course(shutil.copytree(built.root, tmp_path / "course"))


def test_release_holds_no_answer_and_no_hidden_case(built):
    released = "".join(path.read_text() for path in built.path("release", ASSIGNMENT).iterdir())
    assert "raise NotImplementedError()" in released
    assert "A point on the +1 side" in released
    for secret in ("linalg", "perclib", "Three features", "[2, 3, 6]"):
        assert secret not in released


def test_solution_is_executed_and_holds_no_hidden_test(built):
    solution = built.path("solution", NOTEBOOK).read_text()
    assert "distance: right" in solution
    assert "1.3416407" in solution
    assert "HIDDEN" not in solution


def test_gradebook_knows_the_marks(built):
    with nbgrader_gradebook(built) as gradebook:
        assert gradebook.find_assignment(ASSIGNMENT).max_score == 2


def test_teaching_notes_list_the_misconceptions(built):
    notes = (built.root / "docs" / "teaching" / f"{ASSIGNMENT}.md").read_text()
    assert notes.startswith("Ten minutes.")
    assert "**not-scaled**" in notes
    assert "out of date" not in notes


def test_building_again_changes_no_file(course):
    before = snapshot(course.root)
    build(course)
    assert snapshot(course.root) == before


def test_check_names_what_is_stale_and_writes_nothing(course):
    solution = course.path("solution", NOTEBOOK)
    solution.write_text(solution.read_text().replace("1.3416", "1.3417"))
    course.path("release", ASSIGNMENT, "answers.txt").touch()
    (course.root / "gradebook.db").unlink()
    before = snapshot(course.root)
    with pytest.raises(CourseError) as refusal:
        build(course, check=True)
    assert str(refusal.value).split()[-2:] == [
        f"solutions/{NOTEBOOK}",
        f"release/{ASSIGNMENT}/answers.txt",
    ]
    assert snapshot(course.root) == before


def test_pictures_and_last_digits_are_not_staleness(tmp_path):
    def drawn(number, picture):
        output = nbformat.v4.new_output(
            "display_data", {"text/plain": number, "image/png": picture}
        )
        cell = new_code_cell("draw()", id="draw", outputs=[output])
        return notebook_bytes(nbformat.v4.new_notebook(cells=[cell]))

    path = tmp_path / "lesson.ipynb"
    path.write_bytes(drawn("w = 0.78555827", "AAAA"))
    assert Products([], {path: drawn("w = 0.78555828", "BBBB")}).stale() == []
    assert Products([], {path: drawn("w = 0.78655827", "AAAA")}).stale() == [path]


def test_a_build_writes_even_a_small_change_to_a_key(tmp_path):
    (path := tmp_path / "checks.json").write_text('{"value": 2.5e-06}')
    products = Products([], {path: b'{"value": 7.5e-06}'})
    assert (products.stale(), products.write(), path.read_bytes()) == ([], 1, products.files[path])


def test_check_names_unseeded_random_numbers_as_the_cause(course, monkeypatch):
    ask, repeats = AsyncKernelClient.kernel_info, itertools.count(1)

    def ask_again_and_again(client):  # as one does while a kernel starts on a busy machine
        return [ask(client) for _ in range(next(repeats))][-1]

    monkeypatch.setattr(AsyncKernelClient, "kernel_info", ask_again_and_again)
    codes = {"draw": "np.random.rand()", "seeded": "np.random.default_rng(0).random()"}
    codes |= {"fresh": "np.random.default_rng().random()", "clock": "import time\ntime.time_ns()"}
    write_course(course.root, more=[new_code_cell(code, id=name) for name, code in codes.items()])
    with pytest.raises(CourseError) as refusal:
        build(course, check=True)
    causes = re.findall(r"\((\w+)\): its output .*?(unseeded random|a time)", str(refusal.value))
    assert causes == [
        ("draw", "unseeded random"),
        ("fresh", "unseeded random"),
        ("clock", "a time"),
    ]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (
            {"answer": ANSWER.replace("abs(", "(")},
            r"cell 3 \(test-distance\): the model answer fails",
        ),
        ({"test": "assert callable(distance)"}, r"\(test-distance\): the blank release earns 2"),
        (
            {"more": [new_markdown_cell("Try `return abs(x@w+b) / np.linalg.norm(w)`", id="tip")]},
            r"\(tip\): students could read the answer of .*answer-distance",
        ),
        (
            {"test": TEST.replace("HIDDEN TESTS", "hidden tests")},
            r"\(test-distance\): students could still read",
        ),
        (
            {"more": [new_code_cell("abs(1)  # SOLUTION NO PROMPT)", id="otter")]},
            r"\(otter\): students could still read '# SOLUTION",
        ),
        (
            {"more": [new_code_cell("### BEGIN SOLUTION\n1\n### END SOLUTION", id="stray")]},
            r"cell 4 \(stray\): Solution region",
        ),
        ({"test": TEST.replace('grade("distance")', 'grade("dist")')}, "no exercise has that name"),
    ],
)
def test_a_bad_lesson_is_named_and_the_last_release_stays(course, change, complaint):
    write_course(course.root, **change)
    before = snapshot(course.root)
    with pytest.raises(CourseError, match=f"{ASSIGNMENT}.*{complaint}"):
        build(course)
    assert snapshot(course.root) == before


def test_partial_credit_is_read_from_a_numpy_number(course):
    answer = "marks = 0\n### BEGIN SOLUTION\nmarks = 2\n### END SOLUTION"
    write_course(course.root, answer=answer, test="np.float64(marks)")
    build(course)
    write_course(course.root, answer=answer, test="np.float64(0.75 * marks)")
    with pytest.raises(CourseError, match=r"the model answer earns 1\.5 of 2"):
        build(course)


def test_the_check_of_a_value_never_shows_it(tmp_path):
    definition = (
        "from perclib.exercises import Case, Exercise\n"
        "SIZE = Exercise(name='size', correct=['size = 4321'], cases=[Case('It', 'size')])"
    )
    cells = {"answer": "size = 4321", "test": 'check("size")'}
    write_course(tmp_path, definition=definition, **cells)
    assert "4321" not in str(Catalogue.of(tmp_path, ASSIGNMENT).key("size").public())
    loose = definition.replace("cases=", "tolerance=0.1, cases=")
    with pytest.raises(CourseError, match="check of size would show its answer"):
        build(write_course(tmp_path, definition=loose, **cells))


def test_an_answer_worked_by_hand_is_released_as_its_blanks_alone(tmp_path):
    answer = "size = ...\n### BEGIN SOLUTION\nsize = 5\n### END SOLUTION"
    course = write_course(tmp_path, answer=answer, test="assert size > 0")
    assert tiny.run("nbgrader", "generate_assignment", ASSIGNMENT, cwd=tmp_path).returncode == 0
    (source,) = read_source_notebooks(course, ASSIGNMENT)
    for released in (source.released, course.read(course.path("release", NOTEBOOK))):
        assert released.cells[1].source == "size = ..."


def test_the_release_of_a_renamed_lesson_is_named_and_kept(course):
    course.path("source", ASSIGNMENT).rename(course.path("source", "07-distance"))
    with pytest.raises(CourseError, match=f"release/{ASSIGNMENT} has no lesson in source/"):
        build(course)
    assert course.path("release", NOTEBOOK).is_file()


def test_an_answer_in_a_file_beside_the_notebook_is_refused(course):
    course.path("source", ASSIGNMENT, "draft.py").write_text(ANSWER.replace("SOLUTION", ""))
    with pytest.raises(CourseError, match=r"draft\.py: students could read the answer"):
        build(course)


def test_nbval_catches_a_changed_weight(tmp_path):
    lesson = shutil.copytree(tiny.REPOSITORY / "solutions" / "01-perceptron", tmp_path / "lesson")
    notebook = nbformat.read(lesson / "perceptron.ipynb", as_version=4)
    printed = [(i, out) for i, c in enumerate(notebook.cells) for out in c.get("outputs", [])]
    place, weights = next((i, out) for i, out in printed if "0.78555827" in out.get("text", ""))
    weights.text = weights.text.replace("0.78555827", "0.78555828")
    del notebook.cells[place + 1 :]
    nbformat.write(notebook, lesson / "perceptron.ipynb")

    only_nbval = ("--disable-plugin-autoload", "-p", "nbval.plugin")
    result = tiny.run("pytest", *only_nbval, "--nbval", "-q", cwd=lesson)
    assert "1 failed" in result.stdout
    assert "0.78555828" in result.stdout


def test_a_result_that_cannot_be_seen_into_is_refused_with_a_way_out(course):
    opaque = tiny.DEFINITION.replace(
        'CALL = "distance(x, w, b)"', 'CALL = "iter([distance(x, w, b)])"'
    )
    with pytest.raises(CourseError, match=r"cannot be compared by value.*End the case in"):
        build(write_course(course.root, definition=opaque))


@confined
def test_a_model_answer_that_the_grader_would_fail_is_refused(course):
    answer = ANSWER.replace("    return ", "    __import__('socket').socket().close()\n    return ")
    with pytest.raises(CourseError, match=r"test-distance.*grader's confinement.*Permission"):
        build(write_course(course.root, answer=answer))


@pytest.mark.parametrize("region", ["SOLUTION", "MARK SCHEME"])
@pytest.mark.parametrize("shown", ["![](attachment:key.png)", '<img src="attachment:key.png">'])
def test_a_picture_inside_a_hidden_region_stays_out_of_the_release(course, region, shown):
    flags = (
        {"solution": True, "grade": True}
        if region == "SOLUTION"
        else {"task": True, "locked": True}
    )
    text = f"![](attachment:given.png)\n=== BEGIN {region} ===\n{shown}\n=== END {region} ==="
    cell = new_markdown_cell(text, metadata=tiny.graded_cell("", "why", points=1, **flags).metadata)
    cell.attachments = {name: {"image/png": "AAAA"} for name in ("given.png", "key.png")}
    (source,) = read_source_notebooks(write_course(course.root, more=[cell]), ASSIGNMENT)
    assert list(source.released.cells[-1].attachments) == ["given.png"]


def test_an_edit_that_makes_one_mistake_cost_twice_is_warned_of(tmp_path, capsys):
    course, cells = classroom.write_course(tmp_path), classroom.lesson()
    cells[4].source = "assert area(3) == 9"
    classroom.write_lesson(course, cells)
    build(course)
    assert (
        "a mistake in `area` costs marks twice, here and in test-volume" in capsys.readouterr().err
    )


def test_a_notebook_of_an_older_nbgrader_is_told_how_to_update(course):
    path = course.path("source", NOTEBOOK)
    path.write_text(path.read_text().replace('"schema_version": 3', '"schema_version": 1'))
    with pytest.raises(CourseError, match=f"nbgrader update source/{NOTEBOOK}"):
        build(course)
