import zipfile

import pytest

from perclib.authoring.init import init
from perclib.course.folder import CONFIG_FILE, files_in, write_files
from perclib.errors import CourseError
from perclib.gradebook.facts import RubricVersion
from perclib.gradebook.opening import open_gradebook, sync_assignment
from perclib.gradebook.rubrics import Item, Rubric
from tests import tiny

SETTINGS = """
c.Deadlines.due = {"06-distance": "2027-03-05 17:00 UTC"}
c.Deadlines.extensions = {
    "06-distance": {"s7654321": "2027-03-08 17:00 UTC"},
}
c.CourseDirectory.submitted_directory = "../s7654321"
"""
PRIVATE = ["submitted/s7654321/x.ipynb", "extensions.csv", "marks.csv", "reports/class.html"]


def last_term(root, settings=SETTINGS):
    course = tiny.write_course(root)
    with (root / CONFIG_FILE).open("a") as file:
        file.write(settings)
    write_files(root, dict.fromkeys(PRIVATE, b"s7654321"))
    return course


def test_lessons_and_settings_are_copied_and_nothing_of_a_student(tmp_path, capsys):
    before = files_in(last_term(tmp_path / "old").root)
    course = init(tmp_path / "new", earlier=tmp_path / "old")
    copied = files_in(course.root)
    for name in (f"source/{tiny.NOTEBOOK}", tiny.DEFINITION_FILE):
        assert copied[name] == before[name]
    assert [name for name, content in copied.items() if b"s7654321" in content] == []
    assert "06-distance: 2027-03-05 17:00" in capsys.readouterr().err
    assert files_in(tmp_path / "old") == before


def test_an_item_that_a_marker_added_is_there_next_term(tmp_path):
    rubric = Rubric(2, from_full=True).adding(Item(0, -1, "No units.", "Give the units."))
    with open_gradebook(tiny.write_course(tmp_path / "old"), "06-distance") as gradebook:
        gradebook.add(RubricVersion(cell="distance/why", rubric=rubric, by="Marker"))
    sync_assignment(course := init(tmp_path / "new", earlier=tmp_path / "old"), "06-distance")
    with open_gradebook(course, "06-distance") as gradebook:
        assert [each.rubric for each in gradebook.facts.of(RubricVersion, "")] == [rubric]


def test_a_course_of_an_old_format_is_copied_and_not_migrated_itself(tmp_path, capsys):
    with zipfile.ZipFile(tiny.REPOSITORY / "tests/gradebook/migration/format_2.zip") as archive:
        archive.extractall(tmp_path / "old")
    before = files_in(tmp_path / "old")
    assert init(tmp_path / "new", earlier=tmp_path / "old").assignments() == ["shapes"]
    assert "without what markers changed" not in capsys.readouterr().err
    assert files_in(tmp_path / "old") == before


def test_extensions_that_cannot_be_left_out_stop_the_copy(tmp_path):
    last_term(tmp_path / "old", '\nlate = {"s1": 1}\nc.Deadlines.extensions = {"*": late}')
    with pytest.raises(CourseError, match="cannot be left out"):
        init(tmp_path / "new", earlier=tmp_path / "old")
    assert not (tmp_path / "new").exists()


def test_a_folder_that_is_no_course_is_refused(tmp_path):
    with pytest.raises(CourseError, match="not a course folder"):
        init(tmp_path / "new", earlier=tmp_path / "nowhere")
