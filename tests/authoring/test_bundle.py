import filecmp
import os
import re
import shutil
import subprocess
import sysconfig
import threading
import tomllib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from zipfile import ZipFile

import nbformat
import pytest

from perclib.authoring.build.command import build
from perclib.authoring.pack.command import pack
from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.exercises.cells import exercise_cells
from tests import tiny
from tests.environments import BARE, new_environment
from tests.lessons.stubs import catalogue

COURSE = Course(tiny.REPOSITORY)
CATALOGUE = catalogue()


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


def text_in(bundle, name):
    with ZipFile(bundle) as archive:
        (path,) = (each for each in archive.namelist() if each.partition("/")[2] == name)
        return archive.read(path).decode()


def libraries_of(bundle):
    needs = tomllib.loads(text_in(bundle, "pyproject.toml"))["project"]["dependencies"]
    return {re.match(r"[\w-]+", need)[0] for need in needs}


def run_in(python, folder, *arguments):
    # pip, as the first cell calls it, may use only the libraries that are here.
    offline = BARE | {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}
    result = subprocess.run([python, *arguments], cwd=folder, env=offline, capture_output=True)
    return result.stdout.decode() + result.stderr.decode()


def as_in_colab(cell, uploads=()):
    """`cell`, with a stand-in for Colab's `files.upload` that hands over these files in turn."""
    return (
        "import sys, types, pathlib\n"
        f"uploads = iter({[str(path) for path in uploads]})\n"
        "sys.modules['google.colab'] = sys.modules['google.colab.files'] = types.SimpleNamespace("
        "upload=lambda: {'chosen (1).zip': pathlib.Path(next(uploads)).read_bytes()})\n"
        f"{cell}\n"
    )


def first_cell(notebook):
    return next(cell.source for cell in notebook.cells if cell.cell_type == "code")


def test_a_bundle_needs_only_what_its_lessons_use(bundle, tmp_path):
    pack(COURSE, ["04-convergence", "01-perceptron"], small := tmp_path / "lesson-1.zip")
    assert libraries_of(small) == {"anywidget", "matplotlib", "numpy", "scikit-learn", "scipy"}
    assert libraries_of(bundle) == libraries_of(small) | {"torch"}
    guide = text_in(small, "README.md")
    assert "lesson-1.zip" in guide
    assert not re.search(
        r"perceptron-lessons\.zip|torch", guide + text_in(small, "environment.yml")
    )
    assert "pytorch-cpu" in text_in(bundle, "environment.yml")


def test_another_course_has_its_own_name_and_colab_fetches_its_checks(tmp_path):
    course = Course(shutil.copytree(tiny.REPOSITORY / "examples" / "kmeans", tmp_path / "course"))
    build(course)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as posted:
        url = f"http://127.0.0.1:{posted.server_port}/k.zip"
        pack(course, output=(bundle := tmp_path / "k.zip"), url=url)
        cell = first_cell(nbformat.reads(text_in(bundle, "kmeans/kmeans.ipynb"), 4))
        python = new_environment(tmp_path / "env")
        threading.Thread(target=posted.serve_forever, daemon=True).start()
        printed = run_in(python, tmp_path, "-c", as_in_colab(cell) + "hint('predict')")
        posted.shutdown()
    assert "predict: hint 1 of" in printed
    assert "Choose the zip" not in printed
    assert text_in(bundle, "README.md").startswith("# clustering: start here")
    assert not libraries_of(bundle) & {"torch", "anywidget"}


def test_lesson_one_works_where_there_is_no_perclib(bundle, tmp_path):
    python = new_environment(tmp_path / "env")
    work = nbformat.reads(text_in(bundle, "01-perceptron/perceptron.ipynb"), 4)
    path = tmp_path / "perceptron.ipynb"  # uploaded alone, with no checks beside it
    in_environment = partial(run_in, python, tmp_path)

    assert "Start as README.md says" in in_environment("-c", first_cell(work))
    wrong_file = tiny.REPOSITORY / "LICENSE"
    asked = in_environment("-c", as_in_colab(first_cell(work), [wrong_file, bundle]))
    assert asked.count("Choose the zip") == 2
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


def test_the_guides_one_step_works_from_nothing_and_again(tmp_path):
    """This one installs for real, from the package index, with the uv of this environment."""
    pack(COURSE, "01-perceptron", tmp_path / "lesson-1.zip")
    folder = tmp_path / "My Documents" / "perceptron-lessons"
    shutil.unpack_archive(tmp_path / "lesson-1.zip", folder.parent)
    step = re.search(r"^    (sh .*)", (folder / "README.md").read_text("utf-8"), re.MULTILINE)[1]
    env = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.defpath}
    for network in ({}, {"UV_OFFLINE": "1"}):
        started = subprocess.check_output(
            [*step.split(), "--version"], cwd=folder, env=env | network
        )
        assert started.startswith(b"4.")
    cell = (
        "import perckit, importlib.util; print('torch:', importlib.util.find_spec('torch'))\n"
        "def weighted_sum(X, w, b): return X @ w + b\n"
        "perckit.check('weighted_sum')"
    )
    printed = run_in(folder / ".venv/bin/python", folder / "01-perceptron", "-c", cell)
    assert "torch: None\nweighted_sum: right" in printed


def test_packing_twice_gives_the_same_bytes(tmp_path):
    zips = [tmp_path / turn / "lesson-1.zip" for turn in ("first", "second")]
    for path in zips:
        pack(COURSE, "01-perceptron", path)
    assert filecmp.cmp(*zips, shallow=False)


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
