"""`python -m perckit.start --no-lab`, as zips arrive in any order and any place."""

import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import nbformat
import pytest

from perckit.start.__main__ import main
from perckit.start.folders import POINTER
from perclib.course.folder import write_files
from perclib.gradebook.opening import class_marks
from perclib.grading.grade import grade
from tests.corrected_lesson import is_corrected_with_the_work, work_on
from tests.tiny import ASSIGNMENT, NOTEBOOK, snapshot


@pytest.fixture
def start(monkeypatch, capsys, tmp_path):
    """Unpacks a bundle, if one is given, and starts. Returns what is printed."""
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path / "runtime"))
    monkeypatch.setattr(sys, "argv", ["start", "--no-lab"])
    monkeypatch.setattr(os, "fsync", lambda _: None)

    def start(folder, bundle=None, status=0):
        write_files(folder, bundle or {})
        monkeypatch.chdir(folder)
        capsys.readouterr()
        assert main() == status
        return "".join(capsys.readouterr())

    return start


@pytest.fixture
def home(releases, start, tmp_path):
    """The first zip, unpacked as Windows does it, with work in it."""
    start(folder := tmp_path / "Downloads" / "lesson" / "course-lessons", releases.first)
    work_on(folder / NOTEBOOK)
    return folder


def test_no_zip_holds_a_file_of_the_working_folder(releases):
    assert [name for name in releases.first if name.startswith(ASSIGNMENT)] == []


@pytest.mark.parametrize("before_0_2", [False, True])
@pytest.mark.parametrize(
    "place", [".", "../course-lessons 2", "course-lessons", "../../lesson (1)/course-lessons"]
)
def test_a_correction_reaches_the_work_wherever_it_lands(releases, start, home, place, before_0_2):
    if before_0_2:
        shutil.rmtree(home)
        write_files(home, releases.before_0_2)
        work_on(home / NOTEBOOK)
    before, landed = (home / NOTEBOOK).read_bytes(), (home / place).resolve()
    told = start(landed, releases.corrected)

    assert is_corrected_with_the_work(home / NOTEBOOK)
    assert (home / ASSIGNMENT / "points.csv").read_text() == "3,4"
    assert [file.read_bytes() for file in home.glob("earlier-copies/*/*.ipynb")] == [before]
    change = 'Corrected: the text that begins "A distance is never negative."'
    assert change in told
    assert change in (home / "corrections.txt").read_text()
    assert landed == home or str(home) in (landed / POINTER).read_text()

    after = snapshot(home.parents[1])
    assert "orrected" not in start(landed) + start(home)
    assert snapshot(home.parents[1]) == after


@pytest.mark.parametrize("place", [".", "../course-lessons 2"])
def test_an_older_zip_undoes_nothing(releases, start, home, place):
    start(home, releases.corrected)
    after = snapshot(home / ASSIGNMENT)
    start((home / place).resolve(), releases.first | {"perckit/quiet.py": b"# an older perckit"})
    assert snapshot(home / ASSIGNMENT) == after
    assert (home / "perckit/quiet.py").read_bytes() == releases.corrected["perckit/quiet.py"]


def test_the_folder_of_another_course_is_not_taken_for_this_one(releases, start, home):
    other = releases.corrected["pyproject.toml"].replace(b"hints of ", b"hints of other-")
    before = snapshot(home)
    start(home.with_name("other-lessons"), releases.corrected | {"pyproject.toml": other})
    assert snapshot(home) == before
    assert (home.with_name("other-lessons") / NOTEBOOK).exists()


def test_a_changed_data_file_and_a_renamed_copy_are_pointed_out_and_kept(releases, start, home):
    (data := home / ASSIGNMENT / "points.csv").write_text("mine")
    copy = shutil.copy(home / NOTEBOOK, home / ASSIGNMENT / "ada.ipynb")
    before = copy.read_bytes()
    told = start(home, releases.corrected)
    assert (data.read_text(), copy.read_bytes()) == ("mine", before)
    assert "points.csv, so it is kept" in told
    assert "ada.ipynb lacks a correction" in told


def test_an_unreadable_notebook_is_not_touched(releases, start, home):
    whole = (home / NOTEBOOK).read_bytes()
    (home / NOTEBOOK).write_bytes(whole[:300])
    before = snapshot(home / ASSIGNMENT)
    assert "cannot be read as a notebook" in start(home, releases.corrected, status=1)
    assert snapshot(home / ASSIGNMENT) == before
    (home / NOTEBOOK).write_bytes(whole)
    start(home)
    assert is_corrected_with_the_work(home / NOTEBOOK)


def test_an_open_notebook_waits_until_jupyter_has_shut_down(releases, start, home, tmp_path):
    class Sessions(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps([{"path": NOTEBOOK}]).encode())

    before = snapshot(home / ASSIGNMENT)
    with HTTPServer(("127.0.0.1", 0), Sessions) as jupyter:
        url = f"http://127.0.0.1:{jupyter.server_port}/"
        running = {"url": url, "token": "", "root_dir": str(home), "pid": os.getpid()}
        write_files(tmp_path / "runtime", {"jpserver-1.json": json.dumps(running).encode()})
        threading.Thread(target=jupyter.handle_request, daemon=True).start()
        assert "is open in Jupyter" in start(home, releases.corrected, status=1)
    assert snapshot(home / ASSIGNMENT) == before
    (tmp_path / "runtime" / "jpserver-1.json").unlink()
    start(home)
    assert is_corrected_with_the_work(home / NOTEBOOK)


def test_the_new_start_takes_over_an_old_folder_with_no_library_installed(releases, tmp_path):
    write_files(folder := tmp_path / "course-lessons", releases.before_0_2)
    work_on(folder / NOTEBOOK)
    write_files(folder, releases.corrected)
    command = [sys.executable, "-S", "-E", "-m", "perckit.start", "--no-lab"]
    subprocess.run(command, cwd=folder, check=True, timeout=120)
    assert is_corrected_with_the_work(folder / NOTEBOOK)


def test_work_on_either_release_is_graded_rightly(releases, start, home):
    def hand_in(student):
        (folder := releases.course.path("submitted", student, ASSIGNMENT)).mkdir(parents=True)
        shutil.copy(home / NOTEBOOK, folder)

    hand_in("first")
    start(home, releases.corrected)
    hand_in("merged")
    notebook = nbformat.read(home / NOTEBOOK, 4)
    notebook.cells[-2].source = "unit = 'metre'"
    nbformat.write(notebook, home / NOTEBOOK)
    hand_in("whole")
    grade(releases.course, ASSIGNMENT)
    graded = class_marks(releases.course, ASSIGNMENT)
    marks = {each.student: (each.auto_score, each.status) for each in graded}
    assert marks == {"first": (6, "graded"), "merged": (6, "graded"), "whole": (7, "graded")}
