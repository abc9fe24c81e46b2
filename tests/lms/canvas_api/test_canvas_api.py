"""Collecting from Canvas and publishing to it, against a stand-in with a simulated class."""

import subprocess
import sys
import threading
from itertools import count

import pytest

from perclib.cli import main
from perclib.errors import CourseError
from perclib.lms.canvas_api.publish import publish
from perclib.lms.collect.command import collect
from perclib.lms.export.command import export
from tests.lms.canvas_stand_in import ASSIGNMENT, TOKEN
from tests.lms.tools import (
    DAILY,
    comment,
    configured,
    enter,
    files_in,
    marks_of,
    notebook,
    submitted,
    unzipped,
)
from tests.tiny import nbgrader_gradebook

DEADLINE = 300  # seconds, only so that a fault cannot hang the run
LATE = "2027-03-06T12:00:00Z"


@pytest.fixture(autouse=True)
def four_of_one_name(canvas):
    for user in (1, 2, 3, 4):
        canvas.enrol(user, "Kim, Alex")


@pytest.fixture
def marked(course, canvas):
    """Three of the four have 7, 8 and 9 of 10, which Canvas counts out of 20."""
    for user in (1, 2, 3):
        canvas.hand_in([user], {"lesson.ipynb": notebook(user)})
    collect(course, "hw", canvas=canvas.address)
    for user in (1, 2, 3):
        enter(course, str(user), essay=user)


def standing(canvas):
    """Each student's mark in Canvas, and how many comments they have."""
    return [(mark, len(comments)) for mark, comments in map(canvas.seen_by, canvas.users)]


def set_essay(course, student, score):
    with nbgrader_gradebook(course) as gradebook:
        gradebook.find_grade("essay", "lesson", "hw", student).manual_score = score
        gradebook.db.commit()


def test_600_go_there_and_back_through_faults(course, canvas, monkeypatch, capsys):
    """Names repeat. Canvas throttles, fails, and loses its answer after it has acted."""
    for user in range(1, 601):
        canvas.enrol(user, f"Simulated, Student {user % 400}")
        if user % 50:
            canvas.hand_in([user], {"../My lesson (1).ipynb": notebook(user)})
    turns, asked = count(), set()

    def faulty(request, act):
        # Only a first try fails, or the order of the threads could fail one request every time.
        if (request.command, request.path) in asked:
            return act()
        asked.add((request.command, request.path))
        turn = next(turns) % 97
        if turn in (3, 4):
            return (429, b"") if turn == 3 else (403, b"403 Forbidden (Rate Limit Exceeded)")
        if turn == 30:
            return 503, b""
        reply = act()
        return None if turn == 60 else (504, b"") if turn == 80 else reply

    canvas.fault = faulty
    monkeypatch.chdir(course.root)
    assert main(["collect", "hw", "--canvas", canvas.address]) == 0
    handed_in = [user for user in canvas.users if user % 50]
    assert {student: files["lesson.ipynb"] for student, files in submitted(course).items()} == {
        str(user): notebook(user) for user in handed_in
    }
    for score in range(7):
        enter(course, *(str(user) for user in handed_in if user % 7 == score), test=score, essay=1)
    assert main(["publish", "hw", "--yes"]) == 0

    assert standing(canvas) == [(u % 7 * 2 + 2, 1) if u % 50 else (None, 0) for u in canvas.users]
    assert all(f"<bdi>{user}</bdi>" in canvas.seen_by(user)[1][0][1][0] for user in handed_in)
    assert not canvas.tokens_at_the_store
    stored = b"".join(files_in(course.root).values())
    assert TOKEN.encode() not in stored + "".join(capsys.readouterr()).encode()


@pytest.mark.usefixtures("marked")
def test_it_shows_and_asks_first_and_sends_only_what_has_changed(
    course, canvas, monkeypatch, capsys
):
    comment(course, "2", "Say why.")
    publish(course, "hw", dry_run=True, yes=True)
    monkeypatch.setattr("builtins.input", lambda _: "")
    publish(course, "hw")
    assert "3 to send" in capsys.readouterr().out
    assert all(route.startswith("GET") for route in canvas.requests)

    monkeypatch.setattr("builtins.input", lambda _: "y")
    publish(course, "hw")
    assert canvas.seen_by(2)[1][0][0].startswith("essay: Say why.\nIn all: 8 of 10. That makes 16")
    canvas.requests.clear()
    publish(course, "hw")
    assert all(route.startswith("GET") for route in canvas.requests)
    for score in (4, 1):
        set_essay(course, "1", score)
        publish(course, "hw")
    assert standing(canvas) == [(14, 3), (16, 1), (18, 1), (None, 0)]


@pytest.mark.usefixtures("marked")
def test_what_a_person_did_in_canvas_stays_unless_overwritten(course, canvas, monkeypatch):
    canvas.rows[1] |= {"excused": True}

    def meanwhile(_):
        canvas.rows[2] |= {"entered_score": 3.0, "grader_id": 1}
        return "y"

    monkeypatch.setattr("builtins.input", meanwhile)
    publish(course, "hw")
    assert standing(canvas)[:3] == [(None, 0), (3, 0), (18, 1)]
    canvas.rows[3] |= {"entered_score": None}
    set_essay(course, "3", 4)
    publish(course, "hw", yes=True)
    assert standing(canvas)[:3] == [(None, 0), (3, 0), (None, 1)]
    publish(course, "hw", yes=True, overwrite=True)
    assert standing(canvas)[:3] == [(14, 1), (16, 1), (20, 2)]


@pytest.mark.usefixtures("marked")
def test_work_that_waits_or_was_handed_in_again_is_held_back(course, canvas, capsys):
    set_essay(course, "1", None)
    with nbgrader_gradebook(course) as gradebook:
        gradebook.find_submission_notebook("lesson", "hw", "2").flagged = True
        gradebook.db.commit()
    first = canvas.rows[3]["attachments"]
    canvas.hand_in([3], {"lesson.ipynb": notebook("again")}, LATE)
    publish(course, "hw", yes=True, overwrite=True)
    assert standing(canvas) == [(None, 0)] * 4
    said = capsys.readouterr().err
    assert "marker (1): 1" in said and "say why (1): 2" in said and "collect again (1): 3" in said
    collect(course, "hw")
    assert submitted(course)["3"]["lesson.ipynb"] == notebook("again")
    canvas.rows[3] |= {"attachments": first, "submitted_at": "2027-03-07T12:00:00Z"}
    collect(course, "hw")
    assert submitted(course)["3"]["lesson.ipynb"] == notebook(3)


@pytest.mark.usefixtures("marked")
def test_a_killed_run_is_finished_by_the_next_even_after_a_regrade(course, canvas):
    all_under_way = threading.Barrier(3, timeout=DEADLINE)  # so that no request outlives the kill

    def killing(request, act):
        if request.command != "PUT":
            return act()
        if request.route.endswith("/1"):
            act()
        all_under_way.wait()
        return process.kill()

    canvas.fault = killing
    command = [sys.executable, "-m", "perclib", "publish", "hw", "--yes"]
    process = subprocess.Popen(command, cwd=course.root, stdout=subprocess.DEVNULL)
    try:
        assert process.wait(DEADLINE) < 0
    finally:
        process.kill()
    assert standing(canvas)[:3] == [(14, 1), (None, 0), (None, 0)]
    canvas.fault = lambda request, act: act()
    set_essay(course, "1", 4)
    publish(course, "hw", yes=True)
    assert standing(canvas)[:3] == [(20, 2), (16, 1), (18, 1)]


@pytest.mark.usefixtures("marked")
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((401, {"errors": [{"message": f"Expired access token {TOKEN}"}]}), "may have expired"),
        ((401, {"errors": [{"message": "user not authorized"}]}), "Not all was sent"),
        ((500, b""), "Not all was sent"),
        ((429, b""), "rate limit"),
    ],
)
def test_a_failure_half_way_is_named_and_the_next_run_finishes(course, canvas, reply, cause):
    route = f"PUT {ASSIGNMENT}/submissions/2"
    canvas.fault = lambda request, act: reply if request.route == route else act()
    with pytest.raises(CourseError, match=cause) as error:
        publish(course, "hw", yes=True)
    assert TOKEN not in str(error.value)
    canvas.fault = lambda request, act: act()
    publish(course, "hw", yes=True)
    assert standing(canvas) == [(14, 1), (16, 1), (18, 1), (None, 0)]


@pytest.mark.parametrize(("policy", "penalised"), [(None, 18), (False, 18), (True, 15)])
def test_lateness_costs_once_and_by_each_students_own_date(course, canvas, policy, penalised):
    canvas.late_policy = policy
    canvas.rows[2] |= {"cached_due_date": "2027-03-08T17:00:00Z"}
    canvas.rows[3] |= {"late_policy_status": "none"}
    canvas.rows[4] |= {"entered_score": 0.0, "grade_matches_current_submission": False}
    for user in canvas.users:
        canvas.hand_in([user], {"lesson.ipynb": notebook(user)}, LATE)
    collect(course, "hw", canvas=canvas.address)
    enter(course, *submitted(course), essay=4)
    publish(configured(course, DAILY), "hw", yes=True)
    assert [mark for mark, _ in standing(canvas)] == [penalised, 20, 20, penalised]
    ((text, (page,)),) = canvas.seen_by(1)[1]
    assert ("Late penalty: 1" in text, "A penalty of" in page) == (not policy, not policy)


def test_a_group_is_marked_once_and_no_comment_of_theirs_is_personal(course, canvas, capsys):
    canvas.settings |= {"group_category_id": 3}
    canvas.hand_in([1, 2], {"lesson.ipynb": notebook("A")}, group=1)
    canvas.hand_in([3, 4], {"lesson.ipynb": notebook("B")}, group=2)
    collect(course, "hw", canvas=canvas.address)
    assert submitted(course).keys() == {"Team-1", "Team-2"}
    enter(course, "Team-1", essay=4)
    enter(course, "Team-2", essay=2)
    (course.root / "adjustments.csv").write_text("login,assignment,points\ns4,hw,-1\n")
    publish(course, "hw", yes=True)
    assert standing(canvas) == [(20, 1), (20, 1), (None, 0), (None, 0)]
    assert "Individually (2)" in capsys.readouterr().err

    canvas.rows[2] |= {"entered_score": 11.0}
    set_essay(course, "Team-1", 3)
    publish(course, "hw", yes=True)
    assert standing(canvas)[:2] == [(20, 1), (11, 1)]

    canvas.settings |= {"grade_group_students_individually": True}
    publish(course, "hw", yes=True)
    assert standing(canvas) == [(18, 2), (11, 1), (16, 1), (14, 1)]
    assert canvas.seen_by(3)[1] == canvas.seen_by(4)[1]


def test_a_groups_work_is_one_piece_by_download_and_by_api(course, canvas, hand_in, capsys):
    canvas.settings |= {"group_category_id": 3}
    canvas.hand_in([1, 2], {"lesson.ipynb": notebook("A")}, group=1)
    enter(course, *hand_in({"team1_2_9000_lesson.ipynb": notebook("A")}), essay=4)
    collect(course, "hw", canvas=canvas.address)
    assert submitted(course).keys() == {"Team-1"}

    again = hand_in({"team_1_2_9001_lesson-1.ipynb": notebook("B")})
    assert [files["lesson.ipynb"] for files in again.values()] == [notebook("B")]
    assert "alone" not in capsys.readouterr().err
    enter(course, "Team-1", essay=1)
    assert [marks.score for marks in marks_of(course).values()] == [7, 7, None, None]
    export(course, "hw", feedback=course.root / "pages.zip")
    assert unzipped(course.root / "pages.zip").keys() == {"feedback_2_9001_feedback.ipynb"}


def test_a_groups_withdrawn_work_keeps_no_mark(course, canvas):
    canvas.hand_in([1, 2], {"lesson.ipynb": notebook("A")}, group=1)
    collect(course, "hw", canvas=canvas.address)
    enter(course, "Team-1", essay=4)
    for user in (1, 2):
        del canvas.rows[user]["attachments"], canvas.rows[user]["submitted_at"]
    collect(course, "hw", canvas=canvas.address)
    assert {s: marks.score for s, marks in marks_of(course).items()} == dict.fromkeys("1234")


def test_one_who_has_changed_groups_passes_no_mark_to_the_new_one(course, canvas):
    canvas.settings |= {"group_category_id": 3}
    canvas.hand_in([1, 2], {"lesson.ipynb": notebook("A")}, group=1)
    canvas.rows[2]["moved_to"] = canvas.rows[3]["moved_to"] = 2
    collect(course, "hw", canvas=canvas.address)
    enter(course, "Team-1", essay=4)
    publish(course, "hw", yes=True)
    assert standing(canvas) == [(20, 1), (None, 0), (None, 0), (None, 0)]


def test_anonymous_work_stays_so_and_reaches_its_author(course, canvas):
    canvas.settings |= {"anonymous_grading": True, "anonymize_students": True}
    for user in (2, 3):  # whose anonymous ids differ only in case
        canvas.hand_in([user], {"lesson.ipynb": notebook(user)})
    collect(course, "hw", canvas=canvas.address)
    assert b"Kim" not in b"".join(files_in(course.root).values())
    authors = {files["lesson.ipynb"]: student for student, files in submitted(course).items()}
    for user in (2, 3):
        enter(course, authors[notebook(user)], essay=user)
    canvas.settings |= {"anonymize_students": False}
    publish(course, "hw", yes=True)
    assert standing(canvas) == [(None, 0), (16, 1), (18, 1), (None, 0)]
    assert all(f">{authors[notebook(u)]}<" in canvas.seen_by(u)[1][0][1][0] for u in (2, 3))


def test_a_file_past_the_limit_is_named_and_not_fetched(course, canvas):
    canvas.hand_in([1], {"lesson.ipynb": notebook(1), "film.mp4": ""})
    canvas.rows[1]["attachments"][1]["size"] = 2**30
    collect(course, "hw", canvas=canvas.address)
    assert "GET /files/9001/download" not in canvas.requests
    assert "film.mp4 was left out: larger than" in " ".join(marks_of(course)["1"].notes)


def test_a_download_collected_by_hand_can_be_published(course, canvas, hand_in):
    canvas.hand_in([2], {"lesson.ipynb": notebook(2)})
    enter(course, *hand_in({"kimalex_2_9000_lesson.ipynb": notebook(2)}), essay=4)
    publish(course, "hw", canvas.address, yes=True)
    assert standing(canvas)[:2] == [(None, 0), (20, 1)]


def test_a_file_that_cannot_be_fetched_costs_only_that_student_and_only_for_now(course, canvas):
    canvas.hand_in([1], {"lesson.ipynb": notebook(1), "helper.py": "h"})
    canvas.hand_in([2], {"lesson.ipynb": notebook(2)})
    canvas.rows[3] |= {"submitted_at": LATE, "body": "Sorry"}
    canvas.rows[99] = canvas.rows[2] | {"user_id": 99}  # Canvas's test student
    lost = canvas.files.pop(9001)
    with pytest.raises(CourseError, match=r"Run this again \(1\): Kim, Alex \(1, s1\)"):
        collect(course, "hw", canvas=canvas.address)
    assert submitted(course).keys() == {"2", "3"}
    canvas.files[9001] = lost
    collect(course, "hw")
    assert submitted(course)["1"].keys() == {"lesson.ipynb", "helper.py", "timestamp.txt"}
    assert marks_of(course).keys() == {"1", "2", "3", "4"}


@pytest.mark.parametrize("header", ["Location", "Link"])
def test_the_token_follows_nobody_to_another_origin(course, canvas, header):
    url = f"{canvas.store.url}/elsewhere"
    reply = (
        (302, b"", {header: url})
        if header == "Location"
        else (200, [], {header: f'<{url}>; rel="next"'})
    )
    canvas.fault = lambda request, act: reply if request.route.endswith("submissions") else act()
    with pytest.raises(CourseError, match="not given the token"):
        collect(course, "hw", canvas=canvas.address)
    assert not canvas.tokens_at_the_store


@pytest.mark.usefixtures("marked")
def test_what_stands_in_the_way_is_named_and_nothing_is_sent(course, canvas, monkeypatch):
    def refused(cause, address=None):
        with pytest.raises(CourseError, match=cause):
            publish(course, "hw", address, yes=True)

    settings = canvas.settings
    for change, cause in (
        ({"published": False}, "not published"),
        ({"moderated_grading": True}, "moderated"),
        ({"grading_type": "pass_fail"}, "takes no points"),
        ({"points_possible": None}, "takes no points"),
    ):
        canvas.settings = settings | change
        refused(cause)
    refused("another assignment", f"{canvas.address}2")
    refused("https address", f"{canvas.url}/courses/1")
    for token, cause in (
        ("", "is not set"),
        ("a\nb", "odd characters"),
        ("x", "not take the token"),
    ):
        monkeypatch.setenv("CANVAS_TOKEN", token)
        refused(cause)
    assert all(route.startswith("GET") for route in canvas.requests)


@pytest.mark.usefixtures("marked")
def test_a_comment_stays_text_and_the_same_mark_is_posted_for_new_work(course, canvas):
    comment(course, "1", "Is a<b?")
    set_essay(course, "2", None)
    publish(course, "hw", yes=True, so_far=True)
    assert "Is a&lt;b?" in canvas.seen_by(1)[1][0][0]
    assert standing(canvas)[1] == (12, 1)
    canvas.rows[1] |= {"grade_matches_current_submission": False}
    publish(course, "hw", yes=True)
    assert canvas.rows[1]["grade_matches_current_submission"]
    assert standing(canvas)[0] == (14, 1)


@pytest.mark.usefixtures("marked")
def test_work_that_canvas_no_longer_has_gets_no_mark(course, canvas):
    canvas.rows[1] |= {"attachments": [], "submitted_at": ""}
    publish(course, "hw", yes=True, so_far=True)
    assert standing(canvas)[:2] == [(None, 0), (16, 1)]
    collect(course, "hw")
    assert marks_of(course)["1"].status == "missing"


def test_a_comment_reaches_each_member_in_an_older_canvas_too(course, canvas):
    canvas.settings |= {"group_category_id": 3}
    canvas.comments_go_to_the_first_member = True
    canvas.hand_in([1, 2], {"lesson.ipynb": notebook("A")}, group=1)
    collect(course, "hw", canvas=canvas.address)
    enter(course, "Team-1", essay=4)
    publish(course, "hw", yes=True)
    assert standing(canvas)[1] == (20, 1)
    canvas.requests.clear()
    publish(course, "hw", yes=True)
    assert all(route.startswith("GET") for route in canvas.requests)
