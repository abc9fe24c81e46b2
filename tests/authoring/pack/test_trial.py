"""`pack` writes a bundle only if the model answers work with nothing but that bundle."""

import pytest
from nbformat.v4 import new_code_cell

from perclib.authoring.build.products import notebook_bytes
from perclib.authoring.pack import command
from perclib.authoring.pack.bundle import bundle
from perclib.authoring.pack.trial import try_bundle
from perclib.course.folder import Course, write_files
from perclib.course.source_notebooks import read_source_notebooks
from perclib.errors import CourseError
from tests import tiny

WIDGET = """from perckit.widgets.explore import Control, explore
explore(lambda x: 1 / x, x=Control('x', [0], 0))"""


# test_bundle.py packs lesson 1 and the k-means example.
@pytest.mark.parametrize("assignment", Course(tiny.REPOSITORY).assignments()[1:])
def test_each_lesson_works_from_its_own_bundle(ours, assignment, tmp_path):
    command.pack(ours, assignment, tmp_path / "lesson.zip")
    assert (tmp_path / "lesson.zip").exists()


def course_with(root, cell):
    """One that is released without a build, and whose only exercise has no check."""
    more = [new_code_cell(cell, id="given")]
    course = tiny.write_course(root, test="assert distance", more=more)
    (source,) = read_source_notebooks(course, tiny.ASSIGNMENT)
    write_files(course.path("release"), {tiny.NOTEBOOK: notebook_bytes(source.released)})
    return course


@pytest.mark.parametrize(
    ("cell", "named"),
    [
        ("from perclib import train", "No module named 'perclib'"),
        ("__import__('nbgrader')", "No module named 'nbgrader'"),
        (WIDGET, "No picture for this setting: ZeroDivisionError"),
    ],
    ids=["our own package", "a library that is not asked for", "a widget"],
)
def test_what_works_only_for_the_instructor_is_not_packed(tmp_path, cell, named):
    with pytest.raises(CourseError, match=f"(?s)Nothing was written.*distance.ipynb.*{named}"):
        command.pack(course_with(tmp_path, cell), output=tmp_path / "lesson.zip")
    assert not (tmp_path / "lesson.zip").exists()


def test_a_missing_file_of_perckit_is_not_borrowed_from_the_instructor(tmp_path):
    course = course_with(tmp_path, "import perckit.separation")
    files = bundle(course, [tiny.ASSIGNMENT], "lesson.zip")
    lacking = {name: file for name, file in files.items() if "separation" not in name}
    with pytest.raises(CourseError, match=r"No module named 'perckit\.separation'"):
        try_bundle(course, [tiny.ASSIGNMENT], lacking)
