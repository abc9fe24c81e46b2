import re
import subprocess
from zipfile import ZipFile

import nbformat
import pytest

from perclib.authoring.pack.command import pack
from perclib.errors import CourseError
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cells import exercise_cells
from perclib.folder import Course
from tests import tiny
from tests.environments import BARE, new_environment, pip_install

COURSE = Course(tiny.REPOSITORY)
CATALOGUE = Catalogue.of()


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    path = tmp_path_factory.mktemp("bundle") / "perceptron-lessons.zip"
    pack(COURSE, output=path)
    return path


def squeezed(text):
    return re.sub(r"\\n|[\s\\\"]+", "", text)


def test_a_search_finds_no_answer_and_no_hidden_case(bundle):
    with ZipFile(bundle) as archive:
        texts = {name: archive.read(name).decode() for name in archive.namelist()}
    notebooks = {name: nbformat.reads(text, 4) for name, text in texts.items() if ".ipynb" in name}
    assert len(notebooks) == len(COURSE.assignments())
    texts |= {name: "\n".join(c.source for c in each.cells) for name, each in notebooks.items()}
    everything = squeezed("\n".join(texts.values()))

    secrets = ["perclib.exercises", "perclib.reference", "HIDDEN TESTS", "Mark scheme"]
    for exercise in CATALOGUE.values():
        secrets += [case.code for case in exercise.hidden]
        secrets += [*exercise.right_answers, *(answer for _, answer in exercise.wrong_answers)]
    for source in COURSE.path("source").glob("*/*.ipynb"):
        for cells in exercise_cells(COURSE.read(source), CATALOGUE):
            secrets += [
                "".join(re.findall(r"BEGIN SOLUTION(.*?)#+ END", cells.answer.source, re.S))
            ]
    # A wrong answer such as `w = 0` may well be part of some other line.
    telling = [secret for secret in secrets if len(squeezed(secret)) > 24 or secret in secrets[:4]]
    assert [secret for secret in telling if squeezed(secret) in everything] == []


def test_lesson_one_works_where_there_is_no_perclib(bundle, tmp_path):
    python = new_environment(tmp_path / "env")
    with ZipFile(bundle) as archive:
        archive.extractall(tmp_path)
    path = tmp_path / "perceptron-lessons" / "01-perceptron" / "perceptron.ipynb"
    work = COURSE.read(path)

    def in_environment(*arguments):
        result = subprocess.run(
            [python, *arguments], cwd=path.parent, env=BARE, capture_output=True
        )
        return result.stdout.decode() + result.stderr.decode()

    first_cell = next(cell.source for cell in work.cells if cell.cell_type == "code")
    assert "zip" in in_environment("-c", first_cell)
    pip_install(python, bundle)
    assert "No module named 'perclib'" in in_environment("-c", "import perclib")

    solved = COURSE.read(COURSE.path("solution", "01-perceptron", path.name))
    for cell, model in zip(work.cells, solved.cells, strict=True):
        if cell.metadata.get("nbgrader", {}).get("solution"):
            cell.source = model.source
    work.cells.append(nbformat.v4.new_code_cell('hint("predict")'))
    nbformat.write(work, path)
    run = "import nbformat as f, nbclient, sys; print(nbclient.execute(f.read(sys.argv[1], 4)))"
    printed = in_environment("-c", run, path)
    assert "train: right" in printed
    assert "predict: hint 1 of" in printed
    assert printed.count("'image/png': 'iVBOR") == str(solved).count("'image/png': 'iVBOR") > 0


def test_packing_twice_gives_the_same_bytes(tmp_path):
    for name in ("first.zip", "second.zip"):
        pack(COURSE, "01-perceptron", tmp_path / name)
    assert (tmp_path / "first.zip").read_bytes() == (tmp_path / "second.zip").read_bytes()


def test_a_release_with_answers_typed_in_is_not_packed(tmp_path):
    course = tiny.write_course(tmp_path)
    course.path("release", tiny.ASSIGNMENT).mkdir(parents=True)
    course.path("release", tiny.NOTEBOOK).hardlink_to(course.path("source", tiny.NOTEBOOK))
    with pytest.raises(CourseError, match="Run `perclib build` first"):
        pack(course, output=tmp_path / "bundle.zip")


def test_a_file_that_is_no_zip_is_not_overwritten(tmp_path):
    (marks := tmp_path / "marks.csv").write_text("kept")
    with pytest.raises(CourseError, match="is not a zip"):
        pack(COURSE, "01-perceptron", marks)
    assert marks.read_text() == "kept"
