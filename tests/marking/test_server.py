import re
import select
import subprocess
import sys
from contextlib import contextmanager

import pytest

from perclib.errors import CourseError
from perclib.marking.command import mark
from tests.grading.classroom import ASSIGNMENT, entered_by_hand, write_course
from tests.marking.team import PATIENCE, Site


def test_requests_need_a_token_and_our_own_origin(site):
    tab, home = site.tab("Marker A"), f"http://127.0.0.1:{site.links.port}"
    for path in ("/", "/main.js", "/0123/", f"/{site.links.tokens['Marker A'][:-1]}/"):
        assert tab.http.get(home + path).status_code == 403
    assert tab.http.post(f"{home}/0123/api/overview", json={}).status_code == 403
    for headers, status in [
        ({"Origin": home}, 200),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "elsewhere.example"}, 403),
    ]:
        assert (
            tab.http.post(f"{tab.url}api/overview", json={}, headers=headers).status_code == status
        )
    assert tab.http.get(f"{tab.url}..%2Fserver.py").status_code == 404
    assert "script-src 'self';" in tab.http.get(tab.url).headers["Content-Security-Policy"]


def test_only_the_instructor_sees_and_withdraws_links(site):
    marker, instructor = site.tab("Marker A"), site.tab()
    for action in ("team", "invite", "withdraw"):
        marker.call(action, 403, name="Marker B")
    marker.open("short")
    instructor.call("withdraw", name="Marker A")
    assert "withdrawn" in marker.call("overview", 403)["error"]
    assert {"short"} in instructor.walk()


def test_bad_input_is_refused_and_changes_nothing(site, course):
    tab = site.tab()
    answer = tab.open("short")
    bad = [{"typed": typed} for typed in ("1,5", 3.5, -1, True, 10**400, [])]
    for choice in [*bad, {"items": [9]}, {"items": "1"}, {"comment": "x" * 10_001}]:
        assert tab.save(answer, 400, **choice)["error"]
    for body in ("", "[]", "[" * 100_000, '{"question": 1}', '{"question": "none"}'):
        assert tab.http.post(f"{tab.url}api/next", data=body).status_code == 400
    assert entered_by_hand(course, "short") == (None, None)


@contextmanager
def command(course, *options):
    """Yields the instructor's link, and ends with a kill."""
    line = [sys.executable, "-m", "perclib", "mark", ASSIGNMENT, "--no-browser", *options]
    with subprocess.Popen(line, cwd=course.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert select.select([server.stdout], [], [], PATIENCE)[0]
            yield re.fullmatch(r"Instructor: (\S+)\n", server.stdout.readline())[1]
        finally:
            server.kill()


def test_marks_and_links_outlast_a_killed_server(course, stopped_site):
    with command(course, "--marker", "Marker D") as link:
        assert link == stopped_site.url()
        tab = stopped_site.tab()
        tab.save(answer := tab.open("short"), items=[2])
        with pytest.raises(CourseError, match="being marked already"):
            mark(course, ASSIGNMENT)
    assert entered_by_hand(course, "short")[0] == 2
    with command(course):
        tab.save(answer, items=[3])
        assert "Marker D" in tab.call("team")["links"]
    assert entered_by_hand(course, "short")[0] == 1


def test_the_page_is_served_before_the_slow_imports():
    code = "import sys, perclib.marking.command; print({'nbgrader', 'sqlalchemy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_command_says_what_stands_in_its_way(course, tmp_path):
    with pytest.raises(CourseError, match="Run `perclib grade"):
        mark(write_course(tmp_path / "ungraded"), ASSIGNMENT)
    with pytest.raises(CourseError, match="open to the internet"):
        mark(course, ASSIGNMENT, host="0.0.0.0")
    with pytest.raises(CourseError, match="needs a name"):
        mark(course, ASSIGNMENT, markers=[" "])
    with Site(course).serving() as site, pytest.raises(CourseError, match="Cannot listen"):
        mark(course, ASSIGNMENT, port=site.links.port)
    (course.root / "gradebook.db").unlink()
    with pytest.raises(CourseError, match="is missing"):
        mark(course, ASSIGNMENT, browser=False)
