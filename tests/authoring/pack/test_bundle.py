"""What `perclib pack` hands out, and each way of installing it."""

import os
import re
import shutil
import subprocess
import sysconfig
import threading
import tomllib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version
from zipfile import ZipFile

import nbformat
import pytest

from perclib.authoring.pack.bundle import bundle
from perclib.authoring.pack.command import pack
from perclib.course.folder import Course
from perclib.course.originals import zipped
from perclib.errors import CourseError
from perclib.exercises.cells import exercise_cells
from perclib.gradebook.opening import class_marks
from tests import tiny
from tests.environments import BARE, new_environment
from tests.lessons.stubs import catalogue

CATALOGUE = catalogue()
WITHOUT_TORCH = """
import importlib.util, pathlib, shutil
from perclib.cli import main
build, *others = {}
statuses = [main(build)]
for student in ("right", "wrong"):
    work = pathlib.Path(shutil.copytree("solutions/kmeans", f"submitted/{{student}}/kmeans"))
(work,) = work.glob("*.ipynb")
work.write_text(work.read_text().replace(".mean(axis=0)", ".sum(axis=0)"))
print([*statuses, *map(main, others)], importlib.util.find_spec("torch"))
"""


@pytest.fixture(scope="module")
def lesson_one(ours, tmp_path_factory):
    """Packing it is also its proof."""
    path = tmp_path_factory.mktemp("bundle") / "lesson-1.zip"
    pack(ours, "01-perceptron", path)
    return path


@pytest.fixture(scope="module")
def everything(ours):
    return bundle(ours, ours.assignments(), "perceptron-lessons.zip")


def files_of(path):
    with ZipFile(path) as archive:
        return {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}


def notebook_in(files):
    (content,) = (content for name, content in files.items() if name.endswith(".ipynb"))
    return nbformat.reads(content, 4)


def squeezed(text):
    return re.sub(r"\\n|[\s\\\"]+", "", text)


def test_a_search_finds_no_answer_and_no_hidden_case(ours, everything):
    texts = {name: content.decode() for name, content in everything.items()}
    notebooks = {name: nbformat.reads(text, 4) for name, text in texts.items() if ".ipynb" in name}
    assert len(notebooks) == len(ours.assignments())
    texts |= {name: "\n".join(c.source for c in each.cells) for name, each in notebooks.items()}
    searched = squeezed("\n".join(set(texts.values())))

    secrets = ["perclib.exercises", "perclib.reference", "HIDDEN TESTS", "Mark scheme"]
    for exercise in CATALOGUE.values():
        secrets += [case.code for case in exercise.hidden]
        secrets += [*exercise.right_answers, *(answer for _, answer in exercise.wrong_answers)]
    for source in ours.path("source").glob("*/*.ipynb"):
        for cells in exercise_cells(ours.read(source), CATALOGUE):
            secrets += [
                "".join(re.findall(r"BEGIN SOLUTION(.*?)#+ END", cells.answer.source, re.S))
            ]
    # A wrong answer such as `w = 0` may well be part of some other line.
    telling = [secret for secret in secrets if len(squeezed(secret)) > 24 or secret in secrets[:4]]
    assert [secret for secret in telling if squeezed(secret) in searched] == []


def libraries_of(files):
    needs = tomllib.loads(files["pyproject.toml"].decode())["project"]["dependencies"]
    return {re.match(r"[\w-]+", need)[0] for need in needs}


def run_in(python, folder, *arguments):
    # pip, as the first cell calls it, may use only the libraries that are here.
    offline = BARE | {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}
    result = subprocess.run(
        [python, *arguments], cwd=folder, env=offline, capture_output=True, timeout=tiny.PATIENCE
    )
    return result.stdout.decode() + result.stderr.decode()


def as_in_colab(cell, uploads=()):
    """`cell`, with a stand-in for Colab that uploads these files in turn and shows open.json."""
    return f"""
import json, pathlib, sys, types
uploads = iter({[str(path) for path in uploads]})
colab = types.SimpleNamespace(
    upload=lambda: {{"chosen (1).zip": pathlib.Path(next(uploads)).read_bytes()}},
    download=print,
    blocking_request=lambda *_, **__: {{"ipynb": json.load(open("open.json"))}},
)
sys.modules |= {{f"google.colab{{part}}": colab for part in ("", ".files", "._message")}}
{cell}
"""


def first_cell(notebook):
    return next(cell.source for cell in notebook.cells if cell.cell_type == "code")


def test_a_bundle_needs_only_what_its_lessons_use(ours, everything):
    small = bundle(ours, ["01-perceptron", "04-convergence"], "lesson-1.zip")
    assert libraries_of(small) == {"anywidget", "matplotlib", "numpy", "scikit-learn", "scipy"}
    assert libraries_of(everything) == libraries_of(small) | {"torch"}
    assert b"lesson-1.zip" in small["README.md"]
    assert not re.search(
        rb"perceptron-lessons\.zip|torch", small["README.md"] + small["environment.yml"]
    )
    assert b"pytorch-cpu" in everything["environment.yml"]


def test_k_means_is_graded_without_torch_or_perceptron_and_colab_fetches_its_checks(tmp_path):
    course = Course(shutil.copytree(tiny.REPOSITORY / "examples" / "kmeans", tmp_path / "course"))
    python = new_environment(tmp_path / "instructor", without="torch")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as posted:
        url = f"http://127.0.0.1:{posted.server_port}/k.zip"
        packing = ["pack", "-o", "../k.zip", "--url", url]
        commands = [["build"], ["audit"], packing, ["grade", "kmeans"]]
        printed = run_in(python, course.root, "-c", WITHOUT_TORCH.format(commands))
        assert "[0, 0, 0, 0] None" in printed and "3 exercises pass" in printed, printed
        files = files_of(tmp_path / "k.zip")
        cell = as_in_colab(first_cell(notebook_in(files))) + "hint('predict')"
        threading.Thread(target=posted.serve_forever, daemon=True).start()
        printed = run_in(new_environment(tmp_path / "colab"), tmp_path, "-c", cell)
        posted.shutdown()
    assert "predict: hint 1 of" in printed
    assert "Choose the zip" not in printed
    assert files["README.md"].startswith(b"# clustering: start here")
    assert not libraries_of(files) & {"torch", "anywidget"}
    assert [name for name in files if re.search("perceptron|plots/|widgets|/data.py", name)] == []

    right, wrong = (
        {mark.name: mark for mark in student.marks if mark.verdict}
        for student in class_marks(course, "kmeans")
    )
    assert [mark.score == mark.max_score for mark in right.values()] == [True] * 3
    assert [name for name, mark in wrong.items() if mark.score < mark.max_score] == ["move_centres"]
    assert wrong["move_centres"].verdict.mistake == "sum"
    released = "".join(file.read_text() for file in course.path("release").glob("*/*"))
    assert not re.search("perceptron|argmin|Six centres", released, re.IGNORECASE)


def test_colab_installs_the_zip_and_takes_a_correction_from_it(ours, lesson_one, tmp_path):
    in_environment = partial(run_in, new_environment(tmp_path / "env"), tmp_path, "-c")
    cell = first_cell(notebook_in(files_of(lesson_one)))
    assert "Start as README.md says" in in_environment(cell)

    earlier = ours.read(ours.path("release", "01-perceptron", "perceptron.ipynb"))
    earlier.cells[0].source = earlier.cells[0].source.replace("1958", "1859")
    nbformat.write(earlier, tmp_path / "open.json")
    cell += """
from perckit.widgets.perceptron import drag_boundary
import perckit.widgets.panel
def weighted_sum(X, w, b): return X @ w + b
check("weighted_sum"), hint("predict")
import perclib"""
    printed = in_environment(as_in_colab(cell, [tiny.REPOSITORY / "LICENSE", lesson_one]))
    assert printed.count("Choose the zip") == 2
    assert "weighted_sum: right" in printed
    assert "predict: hint 1 of" in printed
    assert "No module named 'perclib'" in printed
    assert "In 1958" in nbformat.read(tmp_path / "perceptron-corrected.ipynb", 4).cells[0].source


def test_the_guides_one_step_works_from_nothing_and_again(lesson_one, tmp_path):
    """This one installs for real, from the package index, with the uv of this environment."""
    folder = tmp_path / "My Documents" / "perceptron-lessons"
    shutil.unpack_archive(lesson_one, folder.parent)
    step = re.search(r"^    (sh .*)", (folder / "README.md").read_text("utf-8"), re.MULTILINE)[1]
    env = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.defpath}

    def start(option, **more):
        command = [*step.split(), option]
        return subprocess.check_output(command, cwd=folder, env=env | more, timeout=tiny.PATIENCE)

    assert b"Made your copy of 01-perceptron/perceptron.ipynb" in start("--no-lab")
    assert start("--version", UV_OFFLINE="1").startswith(b"4.")
    cell = (
        "import perckit, numpy, importlib.util\n"
        "print(numpy.__version__, importlib.util.find_spec('torch'))\n"
        "def weighted_sum(X, w, b): return X @ w + b\n"
        "perckit.check('weighted_sum')"
    )
    printed = run_in(folder / ".venv/bin/python", folder / "01-perceptron", "-c", cell)
    assert f"{version('numpy')} None\nweighted_sum: right" in printed


def test_packing_twice_gives_the_same_bytes(ours):
    first, second = (zipped(bundle(ours, ["01-perceptron"], "lesson-1.zip")) for _ in "12")
    assert first == second


def test_a_release_with_answers_typed_in_is_not_packed(tmp_path):
    course = tiny.write_course(tmp_path)
    course.path("release", tiny.ASSIGNMENT).mkdir(parents=True)
    course.path("release", tiny.NOTEBOOK).hardlink_to(course.path("source", tiny.NOTEBOOK))
    with pytest.raises(CourseError, match="Run `perclib build` first"):
        pack(course, output=tmp_path / "bundle.zip")


def test_a_file_that_is_no_zip_is_not_overwritten(ours, tmp_path):
    (marks := tmp_path / "marks.csv").write_text("kept")
    with pytest.raises(CourseError, match="is not a zip"):
        pack(ours, "01-perceptron", marks)
    assert marks.read_text() == "kept"
