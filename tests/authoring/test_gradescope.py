"""The autograder's own scripts, in a scratch copy of Gradescope's folders."""

import json
import os
import shutil
import subprocess
import sysconfig
from zipfile import ZipFile

import jsonschema
import nbformat
import pytest

from perclib.authoring.pack.command import pack
from perclib.errors import CourseError
from perclib.source_notebooks import read_source_notebooks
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
    return tiny.write_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def autograder(course, tmp_path_factory):
    root = tmp_path_factory.mktemp("autograder")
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
    subprocess.run(["bash", root / "source" / "setup.sh"], env=path | offline, check=True)
    return root


def results(root, name, content):
    shutil.rmtree(root / "submission", ignore_errors=True)
    (root / "submission").mkdir()
    (root / "submission" / name).write_text(content)
    subprocess.run(["./run_autograder"], cwd=root, env=BARE, check=True)
    found = json.loads((root / "results" / "results.json").read_text())
    jsonschema.validate(found, RESULTS)
    return found


def answered(course, answer):
    (source,) = read_source_notebooks(course, tiny.ASSIGNMENT)
    source.released.cells[1].source = answer
    return nbformat.writes(source.released)


def test_right_work_under_another_name_gets_full_marks(course, autograder):
    found = results(autograder, "distance (1).ipynb", answered(course, tiny.ANSWER))
    assert found["score"] == 2
    assert [(test["name"], test["status"]) for test in found["tests"]] == [("distance", "passed")]


def test_a_mistake_is_explained(course, autograder):
    work = answered(course, tiny.ANSWER.replace("abs(", "("))
    found = results(autograder, "distance.ipynb", work)
    assert found["score"] == 0
    assert "negative on one side" in found["tests"][0]["output"]


def test_a_damaged_submission_is_told_what_to_fix(course, autograder):
    found = results(autograder, "distance.ipynb", answered(course, tiny.ANSWER)[:500])
    assert found["score"] == 0
    assert "distance.ipynb" in found["output"]
    assert "upload the .ipynb file" in found["output"]


def test_an_autograder_needs_one_assignment(course):
    with pytest.raises(CourseError, match="Name one of: 06-distance"):
        pack(course, gradescope=True)
