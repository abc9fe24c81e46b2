"""perclib as an instructor installs it: outside the checkout, not activated, without torch."""

import json
import subprocess

import pytest

from perclib.course.folder import files_in
from tests.environments import BARE, OURS, new_environment, pip_install
from tests.tiny import PATIENCE, REPOSITORY


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Given a git URL, pip clones it, builds the wheel and installs that."""
    folder = tmp_path_factory.mktemp("installed")
    git = ["git", f"--git-dir={folder / 'release'}", "-c", "user.name=a", "-c", "user.email=a@b.c"]
    subprocess.run([*git, "init", "-q", "--bare"], check=True)
    for command in (["add", "."], ["commit", "-qm", "Release", "--no-gpg-sign"]):
        subprocess.run([*git, "--work-tree=.", *command], cwd=REPOSITORY, check=True)
    python = new_environment(folder / "env", without=(*OURS, "torch"))
    pip_install(python, f"git+{(folder / 'release').as_uri()}")
    return python


def test_the_wheel_has_all_of_the_code_and_of_the_course(python):
    (packages,) = python.parent.parent.glob("lib/python3*/site-packages")
    litter = [".*", "__pycache__", "template"]
    for name in ("perclib", "perckit"):
        assert files_in(packages / name, litter) == files_in(REPOSITORY / name, litter) != {}
    for name in ("source", "exercises", "docs/teaching", "upgrades"):
        installed = files_in(packages / "perclib" / "template" / name, litter)
        assert installed == files_in(REPOSITORY / name, litter) != {}


def test_the_demo_builds_grades_and_reports(python, tmp_path):
    def perclib(*arguments, cwd):
        command = [python.with_name("perclib"), *arguments]
        result = subprocess.run(
            command, cwd=cwd, env=BARE, capture_output=True, text=True, timeout=PATIENCE
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    demo = tmp_path / "demo"
    assert perclib("demo", "demo", cwd=tmp_path).split()[-1] == f"{demo}/reports/01-perceptron.html"
    assert [len(list(demo.glob(f"{step}/*/*.ipynb"))) for step in ("source", "release")] == [5, 1]

    students = json.loads(perclib("export", "01-perceptron", "--format", "json", cwd=demo))
    right, partly_right, wrong, blank = (student["auto_score"] for student in students[:4])
    assert right > max(partly_right, wrong) and min(partly_right, wrong) > blank == 0
    solved = [
        sum(each["score"] == each["max_score"] > 0 for each in student["exercises"].values())
        for student in students[:3]
    ]
    assert solved[0] > solved[1] > solved[2] == 0
    assert students[-1]["status"] == "unreadable"
    assert len(list(demo.glob("feedback/*/01-perceptron/*.html"))) == len(students)
