import shutil
import subprocess
import sys
from dataclasses import replace

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_markdown_cell
from nbgrader.utils import notebook_hash

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.marks import Lateness
from perclib.gradebook.opening import class_marks
from perclib.report.command import report
from perclib.report.feedback import Feedback
from tests.grading.classroom import empty_gradebook
from tests.report.marked import SECRETS, TAGS, WORK, feedback_page, graded_course
from tests.tiny import ASSIGNMENT, NOTEBOOK, REPOSITORY, nbgrader_gradebook, run


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = graded_course(tmp_path_factory.mktemp("course"))
    with nbgrader_gradebook(course) as gradebook:
        place = "distance", ASSIGNMENT, "wrong"
        gradebook.find_grade("question-scale", *place).manual_score = 0.5
        gradebook.find_comment("question-scale", *place).manual_comment = "Try doubling $w$ <b>"
        gradebook.find_comment("answer-square", *place).manual_comment = "Twice is not squared."
        gradebook.db.commit()
    report(course, ASSIGNMENT)
    return course


@pytest.fixture
def copy(course, tmp_path):
    return Course(shutil.copytree(course.root, tmp_path / "copy"))


def parsed(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def words(element):
    return " ".join(element.get_text(" ").split())


def feedback(course, student):
    return parsed(feedback_page(course, student))


def class_report(course):
    return parsed(course.root / "reports" / f"{ASSIGNMENT}.html")


def test_feedback_gives_the_marks_by_exercise(course):
    page = feedback(course, "wrong")
    assert [words(row) for row in page.select(".marks tbody tr:not(.why)")] == [
        "distance ◐ Partly right 1.5 / 2",
        "test-square ✗ Not yet right 0 / 1",
        "Question 1 ◐ Partly right 0.5 / 3",
        "A drawing … Waiting to be marked – / 1",
    ]
    assert words(page.select_one(".total")) == "2 / 7 marks so far"
    assert "1 written answer, worth up to 1 mark, is still waiting" in words(page)
    assert all(page.find(id=link["href"][1:]) for link in page.select(".marks a"))


def test_feedback_gives_the_diagnosis_and_the_markers_comments(course):
    page = feedback(course, "wrong")
    assert "negative on one side of the boundary" in words(page.find(id="mark-test-distance"))
    assert "A point on the -1 side" in words(page.find(id="mark-test-distance"))
    assert "Try doubling w <b>" in words(page.find(id="mark-question-scale"))
    assert "Twice is not squared." in words(page.find(id="mark-test-square"))


def test_feedback_replays_the_failing_case(course):
    replay = feedback(course, "wrong").select_one("#mark-test-distance > details")
    assert "x = [-2, 0] # array, shape (2,)" in words(replay)
    assert "returns -1.0 ✗ The check expects 1" in words(replay)


def test_feedback_shows_the_students_own_code_plots_and_formulas(course):
    page = feedback(course, "right")
    assert "return x * x" in page.get_text()
    assert page.select_one(".notebook img")["src"].startswith("data:image/png;base64,iVBOR")
    assert page.select_one(".answer math mfrac")
    assert page.select_one(".answer strong").text == "the same"
    assert page.find("a", href="https://example.org/notes")


def test_an_untouched_answer_gets_zero_without_a_click(course):
    result = feedback(course, "blank").find(id="mark-question-scale")
    assert words(result) == "Question 1 ○ Not attempted 0 / 3"


@pytest.mark.parametrize("student", [*WORK, "unreadable"])
def test_no_file_of_feedback_holds_a_hidden_test_or_a_model_answer(course, student):
    for path in feedback_page(course, student).parent.iterdir():
        page = parsed(path)
        for secret in (*SECRETS, "HIDDEN TESTS", "pow(x, 2)", "perclib.exercises"):
            assert secret not in page.get_text()


def test_the_graded_notebook_does_hold_those_secrets(course):
    graded = course.path("autograded", "wrong", NOTEBOOK).read_text("utf-8")
    assert "square(90210) == 8137844100" in graded


def test_a_failed_test_says_whether_the_visible_or_the_hidden_part_failed(course):
    hidden, visible = (
        words(feedback(course, student).find(id="mark-test-square"))
        for student in ("wrong", "playful")
    )
    assert "A hidden test stopped with AssertionError" in hidden
    assert "This line of the test failed: assert square(2) == 4" in visible


def test_what_a_student_wrote_stays_text_and_nothing_is_fetched(course):
    for page in (feedback(course, "playful"), class_report(course)):
        assert TAGS in page.get_text()
        assert not page.select("script, link, iframe, svg, [onerror], [href^=javascript]")
        assert all(each["src"].startswith("data:image/") for each in page.select("[src]"))


def test_an_unreadable_submission_gets_the_cause_and_what_to_do_but_no_mark(course):
    page = feedback(course, "unreadable")
    assert "could not be read" in words(page)
    assert "distance.ipynb" in words(page.select_one(".unreadable li"))
    assert not page.select(".total, .marks")


def test_a_late_penalty_is_said_plainly(course):
    student = next(each for each in class_marks(course, ASSIGNMENT) if each.student == "right")
    late = replace(student, lateness=Lateness(penalties={"distance": 1.5}))
    page = Feedback(course, ASSIGNMENT).page(late, "distance")
    assert "A penalty of 1.5 marks has been taken off" in page
    assert "penalty" not in feedback_page(course, "right").read_text("utf-8")


def test_a_mark_entered_by_hand_for_unreadable_work_reaches_its_page(copy):
    with nbgrader_gradebook(copy) as gradebook:
        gradebook.find_grade("test-distance", "distance", ASSIGNMENT, "unreadable").manual_score = 2
        gradebook.db.commit()
    report(copy, ASSIGNMENT)
    assert words(feedback(copy, "unreadable").select_one(".total")).startswith("2 / 7")


def test_the_class_report_says_what_to_reteach_and_whom_to_look_at(course):
    page = class_report(course)
    assert [words(tile) for tile in page.select(".tiles .card")] == [
        "5 of 6 handed in",
        "0.75 of 3 median mark for code",
        "6 written answers to mark",
        "1 to review",
        "1 missing",
    ]
    assert [words(row) for row in page.select(".rates tr")] == ["distance 25%", "test-square 25%"]
    assert "Signed · distance 1 student 25%" in words(page.find(id="named-1"))
    assert "np.hypot" in page.find(id="named-1").get_text()
    assert "ValueError" in page.find(id="unnamed-1").get_text()
    assert "unreadable Unreadable" in words(page.find(id="review").find_next("table"))
    assert "Absentee" in words(page.find(id="missing").find_next("div"))
    pages = [link["href"] for link in page.select("a[href$='.html']")]
    assert pages and all((course.root / "reports" / link).is_file() for link in pages)
    assert not course.path("feedback", "absent").exists()


def test_one_damaged_graded_notebook_costs_only_its_own_listing(copy):
    copy.path("autograded", "blank", NOTEBOOK).write_text("{")
    shutil.rmtree(copy.path("feedback"))
    report(copy, ASSIGNMENT)
    assert "no graded copy" in words(feedback(copy, "blank"))
    assert feedback(copy, "wrong").select(".answer")


def test_nbgraders_own_generate_feedback_writes_the_same_pages(course, copy):
    shutil.rmtree(copy.path("feedback"))
    result = run("nbgrader", "generate_feedback", ASSIGNMENT, cwd=copy.root)
    assert result.returncode == 0, result.stderr
    for student in WORK:
        assert feedback(copy, student) == feedback(course, student)


def test_nbgrader_releases_the_pages(course, tmp_path):
    exchange = f"--Exchange.root={tmp_path}"
    result = run("nbgrader", "release_feedback", ASSIGNMENT, exchange, cwd=course.root)
    assert result.returncode == 0, result.stderr
    for student in ("right", "unreadable"):
        name = notebook_hash(secret=f"receipt of {student}", notebook_id="distance")
        released = tmp_path / "perceptron" / "feedback" / f"{name}.html"
        assert released.read_bytes() == feedback_page(course, student).read_bytes()


def test_a_report_before_grading_says_what_to_run(copy):
    for folder in ("feedback", "autograded"):
        shutil.rmtree(copy.path(folder))
    empty_gradebook(copy)
    with pytest.raises(CourseError, match="perclib grade"):
        report(copy, ASSIGNMENT)
    assert not copy.path("feedback").exists()


def test_the_pages_are_headed_by_the_lessons_own_title(course, copy):
    assert words(class_report(course).h1) == ASSIGNMENT
    lesson = copy.read(path := copy.path("source", NOTEBOOK))
    lesson.cells.insert(0, new_markdown_cell("# How far?\n\nFrom a point to a line."))
    nbformat.write(lesson, path)
    report(copy, ASSIGNMENT)
    assert words(class_report(copy).h1) == words(feedback(copy, "right").h1) == "How far?"


def test_loading_the_configuration_loads_none_of_the_report():
    code = (
        "import sys, pathlib, perclib.course.folder\n"
        "perclib.course.folder.Course(pathlib.Path.cwd()).config\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output(
        [sys.executable, "-c", code], cwd=REPOSITORY, text=True
    ).split()
    assert "perclib.config" in loaded
    assert not {"perclib.report", "nbconvert", "jinja2"} & set(loaded)


def test_what_a_killed_report_left_is_cleared_away(copy):
    page = feedback_page(copy, "wrong")
    whole = set(page.parent.iterdir())
    page.with_name(f".{page.name}.part").write_text("half a page")
    report(copy, ASSIGNMENT)
    assert set(page.parent.iterdir()) == whole
