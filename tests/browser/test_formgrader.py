import json
import shutil

import pytest

from perclib.course.folder import Course
from perclib.grading.grade import grade
from perclib.lms.export.command import export
from perclib.report.command import report
from tests.browser.axe import serious_findings_in_both_themes
from tests.report.marked import RIGHT, TAGS, WORK, feedback_page, graded_course, hand_in
from tests.tiny import ASSIGNMENT, nbgrader_gradebook

expect = pytest.importorskip("playwright.sync_api").expect

COMMENT = "Say what happens when the weights are doubled."


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return graded_course(tmp_path_factory.mktemp("course"), ["wrong", "playful"])


@pytest.fixture
def requests(page):
    """Every address that the page asks for."""
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    return asked


def open_submission(page, server, course, student):
    with nbgrader_gradebook(course) as gradebook:
        submission = gradebook.find_submission_notebook("distance", ASSIGNMENT, student).id
    page.goto(server.url(f"formgrader/submissions/{submission}/"))
    page.wait_for_function("formgrader.grades?.loaded && formgrader.comments?.loaded")


def enter(page, field, text):
    page.locator(field).fill(text)
    with page.expect_response(lambda response: response.request.method == "PUT") as saved:
        page.locator(field).blur()
    assert saved.value.ok


def assert_inert(page, requests, home):
    assert page.title() != "ran"
    assert TAGS in page.locator("body").text_content()
    assert page.locator("[onerror], [onload], .notebook [href^=javascript]").count() == 0
    assert [url for url in requests if "fetched" in url or not url.startswith(home)] == []


def test_marking_in_the_formgrader(page, requests, jupyter_lab, course, tmp_path):
    server = jupyter_lab(course.root)
    page.goto(server.url("api/status"))  # signs in
    errors = []
    page.on("pageerror", lambda error: errors.append(error))

    # What a student wrote, printed or is called stays text.
    for listing in (f"gradebook/{ASSIGNMENT}/distance", f"manage_submissions/{ASSIGNMENT}"):
        page.goto(server.url(f"formgrader/{listing}"))
        expect(page.locator("#main-table")).to_contain_text(TAGS)
        assert page.title() != "ran"
    open_submission(page, server, course, "playful")
    assert_inert(page, requests, f"http://127.0.0.1:{server.port}/")

    # The scheme stands beside the answer.
    open_submission(page, server, course, "wrong")
    answer = page.locator(".nbgrader_cell", has=page.locator("#question-scale"))
    expect(answer).to_contain_text("No idea.")
    expect(answer.locator(".scheme")).to_contain_text("One mark for naming the scale.")
    expect(answer.locator(".scheme math")).to_be_visible()
    expect(page.locator(".scheme").last).to_contain_text("Full marks for neat axes.")

    # A mark and a comment outlast a regrade, which gives `distance` its 2 marks.
    enter(page, "#question-scale", "1.5")
    enter(page, "#question-scale-comment", COMMENT)
    hand_in(course, "wrong", WORK["wrong"] | {"answer-distance": RIGHT})
    grade(course, ASSIGNMENT, jobs=1)
    open_submission(page, server, course, "wrong")
    expect(page.locator("#question-scale")).to_have_value("1.5")
    assert errors == []

    export(course, ASSIGNMENT, "json", tmp_path / "marks.json")
    marks = {each["student"]: each for each in json.loads((tmp_path / "marks.json").read_bytes())}
    assert (marks["wrong"]["auto_score"], marks["wrong"]["score"]) == (2, 3.5)
    report(course, ASSIGNMENT)
    page.goto(feedback_page(course, "wrong").as_uri())
    expect(page.locator("#mark-question-scale")).to_contain_text("1.5 / 3")
    expect(page.locator("#mark-question-scale")).to_contain_text(COMMENT)
    assert "One mark for naming" not in page.content()


def test_a_formgrader_started_outside_the_course_runs_nothing_of_a_students(
    page, requests, jupyter_lab, course, tmp_path
):
    course = Course(shutil.copytree(course.root, tmp_path / "course"))
    ran = tmp_path / "ran"
    settings = course.path("autograded", "playful", ASSIGNMENT, "nbgrader_config.py")
    settings.write_text(f"open({str(ran)!r}, 'w')")
    server = jupyter_lab(tmp_path)
    page.goto(f"{server.url('formgrader')}&path={course.root}")
    requests.clear()
    open_submission(page, server, course, "playful")
    assert_inert(page, requests, f"http://127.0.0.1:{server.port}/")
    expect(page.locator(".scheme").first).to_contain_text("One mark for naming the scale.")
    assert not ran.exists()


def test_the_pages_run_no_script_and_need_no_network(page, requests, course):
    for path in (report(course, ASSIGNMENT), feedback_page(course, "playful")):
        # Without the page's own policy too, so that the escaping alone is on trial.
        unguarded = path.with_name("unguarded.html")
        unguarded.write_bytes(path.read_bytes().replace(b"Content-Security-Policy", b"none"))
        for each in (path, unguarded):
            requests.clear()
            page.goto(each.as_uri())
            assert_inert(page, requests, each.as_uri())
    formula = page.locator("math").first
    assert formula.evaluate("math => math instanceof MathMLElement && math.clientHeight > 0")


def test_the_pages_are_accessible(page, course):
    pages = [report(course, ASSIGNMENT), *(feedback_page(course, s) for s in ("wrong", "playful"))]
    for path in pages:
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert serious_findings_in_both_themes(page) == []
