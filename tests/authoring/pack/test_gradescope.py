"""The autograder's own scripts, in a scratch copy of Gradescope's folders."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import jsonschema
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from perclib.authoring.pack.command import pack
from perclib.authoring.pack.results import prove_model_answers, write_results
from perclib.course.folder import CONFIG_FILE, Course
from perclib.course.source_notebooks import read_source_notebooks
from perclib.errors import CourseError
from tests import tiny
from tests.environments import BARE, new_environment

VISIBILITY = {"enum": ["hidden", "after_due_date", "after_published", "visible"]}
TEXT, NUMBER = {"type": "string"}, {"type": "number"}
SHARED = {"score": NUMBER, "output": TEXT, "output_format": {"const": "text"}}


def only(required, **properties):
    return {
        "type": "object",
        "required": required,
        "properties": SHARED | {"visibility": VISIBILITY} | properties,
        "additionalProperties": False,
    }


TEST = only(["name", "score"], name=TEXT, max_score=NUMBER, status={"enum": ["passed", "failed"]})
RESULTS = only(["score"], stdout_visibility=VISIBILITY, tests={"type": "array", "items": TEST})


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """With settings that make sense only on the instructor's machine, and a header notebook."""
    course = tiny.write_course(tmp_path_factory.mktemp("course"))
    shutil.copytree(course.path("source", tiny.ASSIGNMENT), course.path("source", "other"))
    footer = new_notebook(cells=[new_markdown_cell("The end.")])
    nbformat.write(footer, course.path("source", "footer.ipynb"))
    with (course.root / CONFIG_FILE).open("a") as config:
        config.write(
            'c.Deadlines.due = {"other": "2020-03-05 17:00 UTC"}\n'
            'c.AssignLatePenalties.plugin_class = "installed.elsewhere.Penalty"\n'
            'c.IncludeHeaderFooter.footer = "source/footer.ipynb"\n'
        )
    return Course(course.root)


@pytest.fixture(scope="module")
def root():
    """Like Gradescope's, and unlike pytest's, any user may enter it."""
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


@pytest.fixture(scope="module")
def autograder(course, root):
    pack(course, tiny.ASSIGNMENT, root / "upload.zip", gradescope=True)
    with ZipFile(root / "upload.zip") as archive:
        archive.extractall(root / "source")
        mode = archive.getinfo("run_autograder").external_attr >> 16
    shutil.copy(root / "source" / "run_autograder", root)
    (root / "run_autograder").chmod(mode)
    # setup.sh adopts this environment, and so finds the heavy libraries installed.
    new_environment(root / "venv")
    offline = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}
    path = {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.defpath}
    setup = ["bash", root / "source" / "setup.sh"]
    printed = subprocess.check_output(setup, env=path | offline, timeout=tiny.PATIENCE)
    assert b"The model answers earn all 2 marks." in printed
    return root


def results(root, name, content, container=None):
    """From the script, if it is given a `container` to run in, and otherwise in this process."""
    shutil.rmtree(root / "submission", ignore_errors=True)
    (root / "submission").mkdir()
    (root / "submission" / name).write_text(content)
    if container is None:
        write_results(root)
    else:
        script = [*container, "./run_autograder"]
        subprocess.run(script, cwd=root, env=BARE, check=True, timeout=tiny.PATIENCE)
    found = json.loads((root / "results" / "results.json").read_text())
    jsonschema.validate(found, RESULTS)
    return found


def answered(course, answer):
    (source,) = read_source_notebooks(course, tiny.ASSIGNMENT)
    source.released.cells[1].source = answer
    return nbformat.writes(source.released)


def test_right_work_under_another_name_gets_full_marks(course, autograder):
    found = results(autograder, "distance (1).ipynb", answered(course, tiny.ANSWER), container=[])
    assert found["score"] == 2
    assert [(test["name"], test["status"]) for test in found["tests"]] == [("distance", "passed")]


WITHOUT_LANDLOCK = """
import errno, os, sys, seccompy
calls = seccompy.Filter()
calls.errno("landlock_create_ruleset", errno.ENOSYS)
calls.load()
os.execvp(sys.argv[1], sys.argv[1:])
"""
# Docker's root lacks these.
CONTAINER = ["setpriv", "--bounding-set", "-sys_resource,-sys_ptrace,-dac_read_search"]
TRIES = """
import os
def distance(*_, **__):
    def may(path, mode):
        try:
            return bool(open(path, mode))
        except PermissionError:
            return False
    raise ValueError([os.getuid(), *(may(*each) for each in {!r})])
"""


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_without_landlock_the_code_runs_as_a_user_who_is_kept_out(course, autograder):
    (package,) = autograder.glob("venv/lib/*/site-packages/perclib")
    attempts = [
        (autograder / "run_autograder", "r"),
        ("own.txt", "w"),
        (autograder / "source" / "course" / "source" / tiny.NOTEBOOK, "r"),
        (package / "reference" / "online.py", "r"),
        (autograder / "results" / "results.json", "a"),
        (package.parent / "mine.pth", "w"),
    ]
    work = answered(course, TRIES.format([(str(path), mode) for path, mode in attempts]))
    container = [*CONTAINER, sys.executable, "-c", WITHOUT_LANDLOCK]
    found = results(autograder, "distance.ipynb", work, container)
    assert "[65534, True, True, False, False, False, False]" in found["tests"][0]["output"]


def test_a_mistake_is_explained(course, autograder):
    work = answered(course, tiny.ANSWER.replace("abs(", "("))
    found = results(autograder, "distance.ipynb", work)
    assert found["score"] == 1.5  # one edit from right
    assert "negative on one side" in found["tests"][0]["output"]


def test_a_damaged_submission_is_told_what_to_fix(course, autograder):
    found = results(autograder, "distance.ipynb", answered(course, tiny.ANSWER)[:500])
    assert found["score"] == 0
    assert "distance.ipynb" in found["output"]
    assert "upload the .ipynb file" in found["output"]


def test_a_run_that_would_outlast_gradescope_ends_with_the_marks_so_far(
    autograder, tmp_path, monkeypatch
):
    def clock(real=time.monotonic):
        """Leaps to the last quarter of the time once the student's code has gone to sleep."""
        leaps.update(300 for _ in scratch.glob("*/*/asleep"))
        return real() + sum(leaps)

    source = shutil.copytree(autograder / "source" / "course", tmp_path / "source" / "course")
    with (source / CONFIG_FILE).open("a") as config:
        config.write("c.Limits.wall_seconds = 400\nc.Limits.cell_seconds = 350\n")
    notebook = nbformat.reads(answered(Course(source), tiny.ANSWER), 4)
    notebook.cells.append(new_code_cell("import time; open('asleep', 'w'); time.sleep(900)"))
    leaps, scratch = set(), autograder / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setattr(time, "monotonic", clock)
    found = results(tmp_path, "distance.ipynb", nbformat.writes(notebook))
    assert found["score"] == 2
    assert "time limit of 400 s" in found["output"]


def test_no_image_is_made_where_the_model_answers_fail(autograder, tmp_path):
    source = shutil.copytree(autograder / "source" / "course", tmp_path / "source" / "course")
    notebook = nbformat.read(path := source / "source" / tiny.NOTEBOOK, 4)
    missing = tiny.graded_cell("import not_here", "test-more", grade=True, locked=True, points=1)
    notebook.cells.append(missing)
    nbformat.write(notebook, path)
    with pytest.raises(SystemExit, match=r"lose marks in this image.\ntest-more: 0 of 1"):
        prove_model_answers(tmp_path)


def test_an_autograder_needs_one_assignment(course):
    with pytest.raises(CourseError, match="Name one of: 06-distance"):
        pack(course, gradescope=True)
