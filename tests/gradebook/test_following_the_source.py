"""The gradebook follows source/, as generate_assignment would have it, and loses nothing."""

import pytest
from nbformat.v4 import new_markdown_cell
from nbgrader.converters import GenerateAssignment

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook import cells
from perclib.gradebook.opening import sync_assignment
from tests.grading.classroom import (
    ASSIGNMENT,
    cell,
    entered_by_hand,
    gradebook_rows,
    lesson,
    mark_by_hand,
    marking,
    write_course,
    write_lesson,
)
from tests.tiny import nbgrader_gradebook

# nbgrader's own add_submission warns.
pytestmark = pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")
TASK = cell("task", "Draw a cube.", new_markdown_cell, task=True, locked=True, points=5)


@pytest.fixture
def course(tmp_path):
    course = write_course(tmp_path)
    sync_assignment(course, ASSIGNMENT)
    with nbgrader_gradebook(course) as gradebook:
        gradebook.add_student("ada")
        gradebook.add_submission(ASSIGNMENT, "ada")
    mark_by_hand(course, "ada")
    return course


def contents(course):
    with nbgrader_gradebook(course) as gradebook:
        return {
            (notebook.name, notebook.kernelspec, type(entry).__name__, entry.name): {
                key: value for key, value in entry.to_dict().items() if key != "id"
            }
            for notebook in gradebook.find_assignment(ASSIGNMENT).notebooks
            for kind in ("grade_cells", "solution_cells", "task_cells", "source_cells")
            for entry in getattr(notebook, kind)
        }


def test_after_any_change_it_holds_what_generate_assignment_would(course, tmp_path_factory):
    changed = [*lesson()[:4], marking("area", "assert area(0) == 0", 6), TASK]
    fresh = write_course(tmp_path_factory.mktemp("fresh"))
    for each in (course, fresh):
        write_lesson(each, changed)
        write_lesson(each, lesson()[-3:], "more")
    sync_assignment(course, ASSIGNMENT)
    fresh.directory.assignment_id = ASSIGNMENT
    GenerateAssignment(coursedir=fresh.directory).start()
    assert contents(course) == contents(fresh)
    assert set(gradebook_rows(course)["ada"]) == {"test-area", "task", "test-diagonal"}


def test_nothing_is_written_when_nothing_has_changed(course):
    sync_assignment(course, ASSIGNMENT)  # takes in the fixture's marks by hand
    before = (course.root / "gradebook.db").read_bytes()
    sync_assignment(course, ASSIGNMENT)
    assert (course.root / "gradebook.db").read_bytes() == before


def test_marks_entered_by_hand_survive_a_new_cell(course):
    write_lesson(course, [TASK, *lesson()])
    sync_assignment(course, ASSIGNMENT)
    assert entered_by_hand(course, "ada") == (2.5, "Well put.")


def test_marks_of_a_notebook_that_leaves_come_back_with_it(course):
    path = course.path("source", ASSIGNMENT, "shapes.ipynb")
    renamed = path.rename(path.with_name("renamed.ipynb"))
    sync_assignment(course, ASSIGNMENT)
    assert gradebook_rows(course)["ada"]["question-why"] == (None, None, True)

    renamed.rename(path)
    sync_assignment(course, ASSIGNMENT)
    assert entered_by_hand(course, "ada") == (2.5, "Well put.")
    assert gradebook_rows(course)["ada"]["question-why"] == (None, 2.5, False)


def test_a_function_among_the_settings_puts_no_run_out_of_date(tmp_path):
    write_course(tmp_path, "c.Execute.timeout_func = lambda cell: 30")
    first, second = Course(tmp_path), Course(tmp_path)
    assert cells.tests_digest(first, ASSIGNMENT, {}) == cells.tests_digest(second, ASSIGNMENT, {})


def test_a_damaged_gradebook_is_named(tmp_path):
    course = write_course(tmp_path)
    (tmp_path / "gradebook.db").write_text("This is not a database." * 10)
    with pytest.raises(CourseError, match=r"gradebook\.db cannot be used.*Restore"):
        sync_assignment(course, ASSIGNMENT)
