"""perclib as an instructor installs it: outside the checkout, not activated, without torch."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.environments import BARE, OURS, new_environment, pip_install
from tests.tiny import REPOSITORY


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A git repository of what a release is made from."""
    root = tmp_path_factory.mktemp("clone")
    for name in ("perclib", "perckit", "source", "exercises", "docs"):
        shutil.copytree(REPOSITORY / name, root / name)
    for file in REPOSITORY.iterdir():
        if file.is_file() and file.name != ".git":
            shutil.copy(file, root)
    git = ["git", "-C", root, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Release", "--no-gpg-sign"]):
        subprocess.run([*git, *command], check=True)
    return root


@pytest.fixture(scope="module")
def from_wheel(clone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(command, cwd=clone, check=True)
    python = new_environment(folder / "env", without=(*OURS, "torch"))
    pip_install(python, next(folder.glob("*.whl")))
    return python


def installed_files(python):
    (packages,) = python.parent.parent.glob("lib/python3*/site-packages")
    files = [file for file in packages.glob("perc???/**/*") if "__pycache__" not in file.parts]
    return {file.relative_to(packages): file.read_bytes() for file in files if file.is_file()}


def test_a_git_url_installs_what_the_wheel_does(clone, from_wheel, tmp_path):
    python = new_environment(tmp_path / "env")
    pip_install(python, f"git+{clone.as_uri()}")
    assert installed_files(python) == installed_files(from_wheel) != {}


def test_the_demo_builds_grades_and_reports(from_wheel, tmp_path):
    def perclib(*arguments, cwd):
        command = [from_wheel.with_name("perclib"), *arguments]
        result = subprocess.run(command, cwd=cwd, env=BARE, capture_output=True, text=True)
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
