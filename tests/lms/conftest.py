import shutil

import pytest

from perclib.course.folder import Course
from perclib.lms.collect.command import collect
from perclib.lms.export.command import export
from tests.lms.canvas_stand_in import TOKEN, StandIn
from tests.lms.tools import make_course, submitted, zipped


@pytest.fixture(scope="session")
def blank_course(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("lms") / "course")


@pytest.fixture
def course(blank_course, tmp_path):
    return Course(shutil.copytree(blank_course.root, tmp_path / "course"))


@pytest.fixture
def hand_in(course, tmp_path):
    """Collect a zip of these files, with the text of a roster if one is given."""

    def run(files, roster=None, assignment="hw", groups=None):
        (tmp_path / "download.zip").write_bytes(zipped(files))
        if roster:
            (tmp_path / "roster.csv").write_text(roster, encoding="utf-8")
        roster = roster and tmp_path / "roster.csv"
        collect(Course(course.root), assignment, tmp_path / "download.zip", roster, groups=groups)
        return submitted(course, assignment)

    return run


@pytest.fixture
def exported(course, tmp_path):
    def run(format, template=None, column=None):
        path = template and tmp_path / "template.csv"
        if template:
            path.write_bytes(template.encode() if isinstance(template, str) else template)
        export(course, "hw", format, tmp_path / "out", path, column, so_far=True)
        return (tmp_path / "out").read_bytes()

    return run


@pytest.fixture
def canvas(monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("perclib.lms.canvas_api.client.sleep", lambda seconds: None)
    stand_in = StandIn()
    yield stand_in
    stand_in.close()
