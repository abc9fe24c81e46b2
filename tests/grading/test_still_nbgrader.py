"""nbgrader's own commands and button agree with ours, and ours with nbgrader on its own course."""

import asyncio
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import nbformat
import nbgrader
import pytest
from nbgrader.apps import NbGraderAPI
from nbgrader.converters import Autograde, GenerateAssignment

from perclib.authoring.build.command import build
from perclib.course.folder import Course
from perclib.gradebook.opening import class_marks
from perclib.grading.grade import grade
from tests.grading.classroom import (
    AREA,
    ASSIGNMENT,
    FULL,
    WRONG_AREA,
    Work,
    empty_gradebook,
    gradebook_rows,
    hand_in,
    marks_of,
    total,
    write_course,
)
from tests.tiny import REPOSITORY, borrow_keys, run

# nbgrader's own add_submission warns.
pytestmark = pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")
USER_GUIDE = Path(nbgrader.__file__).parent / "docs" / "source" / "user_guide"
# Where nbgrader runs a kernel itself, it must need neither a free port nor an idle machine.
PLAIN_CONFIG = """
import uuid
c = get_config()
c.KernelManager.update(transport="ipc", ip=f"@perclib-{uuid.uuid4()}")
c.Execute.update(timeout=300, iopub_timeout=300, startup_timeout=300)
"""


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("ours"))
    for student, files in {
        "ada": Work.of(course).copy("answer-area").delete("test-cube"),
        "bom": b"\xef\xbb\xbf" + bytes(Work.of(course).write("answer-area", WRONG_AREA)),
        "cut": bytes(Work.of(course))[:999],
        "renamed": {"mine.ipynb": Work.of(course).untouched("answer-area").add(AREA, "end")},
        "skipper": Work.of(course, {}).set("test-diagonal", metadata={"tags": ["skip-execution"]}),
    }.items():
        hand_in(course, student, files)
    grade(course, ASSIGNMENT, jobs=2)
    return course


@pytest.fixture
def theirs(ours, tmp_path):
    course = Course(shutil.copytree(ours.root, tmp_path / "theirs"))
    shutil.rmtree(course.path("autograded"))
    empty_gradebook(course)
    course.directory.assignment_id = ASSIGNMENT
    GenerateAssignment(coursedir=course.directory, config=course.config).start()
    return course


def test_nbgrader_autograde_gives_the_same_marks_and_records(ours, theirs, capsys):
    done = run("nbgrader", "autograde", ASSIGNMENT, cwd=theirs.root)
    assert done.returncode == 0, done.stderr
    rows = gradebook_rows(theirs)
    assert [total(rows[student]) for student in sorted(rows)] == [FULL, FULL - 1, 0, FULL, 0]
    assert rows == gradebook_rows(ours)
    assert class_marks(theirs, ASSIGNMENT) == class_marks(ours, ASSIGNMENT)
    grade(theirs, ASSIGNMENT)
    assert "5 already up to date" in capsys.readouterr().out


def test_the_autograde_button_gives_the_same_marks_and_records(ours, theirs):
    async def press():  # the formgrader calls this API inside Jupyter's event loop
        return NbGraderAPI(theirs.directory, config=theirs.config).autograde(ASSIGNMENT, "renamed")

    result = asyncio.run(press())
    assert result["success"], result
    assert "Recognised mine.ipynb" in result["log"]
    assert gradebook_rows(theirs)["renamed"] == gradebook_rows(ours)["renamed"]
    assert marks_of(theirs, "renamed") == marks_of(ours, "renamed")


def test_loading_the_configuration_imports_none_of_the_grader():
    code = (
        "import sys, pathlib, perclib.course.folder as f; f.Course(pathlib.Path()).config; "
        "print({'nbgrader', 'nbformat', 'sqlalchemy', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=REPOSITORY).strip() == b"set()"


def test_the_user_guides_course_gets_nbgraders_marks(tmp_path):
    settings = 'c.IncludeHeaderFooter.header = "source/header.ipynb"\n'
    configs = {"plain": PLAIN_CONFIG, "ours": (REPOSITORY / "nbgrader_config.py").read_text()}
    for name, config in configs.items():
        for folder in ("source/ps1", "submitted"):
            shutil.copytree(USER_GUIDE / folder, tmp_path / name / folder)
        shutil.copy(USER_GUIDE / "source" / "header.ipynb", tmp_path / name / "source")
        (tmp_path / name / "nbgrader_config.py").write_text(f"{config}\n{settings}")
    plain, course = Course(tmp_path / "plain"), Course(tmp_path / "ours")
    plain.directory.assignment_id = "ps1"
    empty_gradebook(plain)
    empty_gradebook(course)
    with chdir(plain.root):
        for converter in (GenerateAssignment, Autograde):
            converter(coursedir=plain.directory, config=plain.config).start()
    build(course, "ps1", check=False)
    grade(course, "ps1", jobs=2)

    rows = gradebook_rows(course, "ps1")
    assert {student: total(row) for student, row in rows.items()} == {"bitdiddle": 1.5, "hacker": 3}
    assert rows == gradebook_rows(plain, "ps1")
    assert [marks_of(course, student, "ps1").status for student in rows] == ["graded"] * 2
    assert course.path("autograded", "hacker", "ps1", "jupyter.png").is_file()


def test_the_round_trip_through_an_exchange_in_a_fresh_clone(tmp_path):
    lesson, notebook = "01-perceptron", "01-perceptron/perceptron.ipynb"
    teacher, student, exchange = tmp_path / "course", tmp_path / "home", tmp_path / "exchange"
    for step in ("source", "release"):
        shutil.copytree(REPOSITORY / step / lesson, teacher / step / lesson)
    shutil.copytree(REPOSITORY / "exercises", teacher / "exercises")
    borrow_keys(Course(teacher))
    student.mkdir()
    exchange.mkdir()
    exchange.chmod(0o777)
    shared = (
        f"c.Exchange.root = {str(exchange)!r}\nc.Exchange.cache = {str(tmp_path / 'cache')!r}\n"
    )
    config = (REPOSITORY / "nbgrader_config.py").read_text()
    (teacher / "nbgrader_config.py").write_text(config + shared)
    student_config = f"{PLAIN_CONFIG}c.CourseDirectory.course_id = 'perceptron'\n{shared}"
    (student / "nbgrader_config.py").write_text(student_config)

    def nbgrader_in(folder, *arguments):
        done = run("nbgrader", *arguments, cwd=folder)
        assert done.returncode == 0, done.stderr

    nbgrader_in(teacher, "generate_assignment", lesson)
    nbgrader_in(teacher, "release_assignment", lesson)
    nbgrader_in(student, "fetch_assignment", lesson)
    source = nbformat.read(teacher / "source" / notebook, 4)
    coded = [cell for cell in source.cells if cell.id.startswith("answer-")]
    work = Work(nbformat.read(student / notebook, 4), {cell.id: cell.source for cell in coded})
    (student / notebook).write_bytes(bytes(work.untouched("answer-train_and_test")))
    # An untouched written answer is also a complaint, so look for the exercises by name.
    complaints = run("nbgrader", "validate", notebook, cwd=student).stdout
    assert 'check("train_and_test")' in complaints
    assert 'check("train")' not in complaints
    nbgrader_in(student, "submit", lesson)
    for command in ("collect", "autograde", "generate_feedback"):
        nbgrader_in(teacher, command, lesson)

    ((name, row),) = gradebook_rows(Course(teacher), lesson).items()
    points = {c.id: c.metadata.nbgrader.points for c in source.cells if c.id.startswith("test-")}
    assert total(row) == sum(points.values()) - points["test-train_and_test"]
    assert (teacher / "autograded" / name / lesson / "submission_secret.txt").is_file()
    assert (
        "train_and_test" in (teacher / "feedback" / name / lesson / "perceptron.html").read_text()
    )
