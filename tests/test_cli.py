import re
import subprocess
import sys
import tomllib

import pytest

from perclib.cli import IN_A_COURSE, OUTSIDE_A_COURSE, main
from perclib.course.folder import files_in, write_files
from perclib.course.originals import unzipped
from tests import tiny


def test_import_and_help_load_no_heavy_library():
    script = (
        "import sys, perckit, perclib.cli\n"
        "try: perclib.cli.main(['--help'])\n"
        "except SystemExit: print({'torch', 'nbgrader', 'matplotlib', 'numba'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.splitlines()[-1] == "set()"


def test_released_keys_never_mention_perclib():
    files = list(tiny.REPOSITORY.glob("release/*/checks.json"))
    assert files
    assert [file for file in files if "perclib" in file.read_text("utf-8")] == []


@pytest.mark.parametrize("command", [*OUTSIDE_A_COURSE, *IN_A_COURSE])
def test_help_has_an_example(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert f"example:\n  perclib {command} " in capsys.readouterr().out


def test_a_wrong_assignment_lists_the_right_ones(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tiny.write_course(tmp_path).root / "source")
    assert main(["grade", "distance"]) == 1
    assert "This course has: 06-distance." in capsys.readouterr().err


def test_outside_a_course_it_says_so(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["build"]) == 1
    assert "is not in a course folder" in capsys.readouterr().err


@pytest.mark.parametrize("command", OUTSIDE_A_COURSE)
def test_a_folder_that_holds_anything_is_left_alone(command, tmp_path, capsys):
    (tmp_path / ".notes").write_text("mine")
    assert main([command, str(tmp_path)]) == 1
    assert "already holds something" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == [".notes"]


@pytest.mark.parametrize(
    ("file", "complaint"),
    [
        (f"source/{tiny.NOTEBOOK}", "cannot be read as a notebook"),
        (tiny.DEFINITION_FILE, "line 1: it gives SyntaxError"),
        ("nbgrader_config.py", "cannot be loaded"),
    ],
)
def test_a_damaged_file_is_named(file, complaint, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tiny.write_course(tmp_path).root)
    (tmp_path / file).write_text('{"cells": [')
    assert main(["build"]) == 1
    assert re.search(f"{file},? {complaint}", capsys.readouterr().err)


def test_version_names_the_release(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    project = tomllib.loads((tiny.REPOSITORY / "pyproject.toml").read_text("utf-8"))["project"]
    assert capsys.readouterr().out == f"perclib {project['version']}\n"


def test_a_dry_run_migrates_neither_an_old_course_nor_its_gradebook(tmp_path, monkeypatch, capsys):
    write_files(tmp_path, unzipped(tiny.REPOSITORY / "tests/gradebook/migration/format_2.zip"))
    before = files_in(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert main(["grade", "shapes", "--dry-run"]) == 0
    assert "This was a dry run" in capsys.readouterr().out
    main(["publish", "shapes", "--dry-run", "--canvas", "nowhere"])  # it opens the gradebook first
    assert "--canvas takes" in capsys.readouterr().err
    assert files_in(tmp_path, ["*.lock"]) == before
