import json

from perclib.gradebook.opening import class_marks
from perclib.grading.grade import grade
from perclib.grading.graded_folders import GradedFolders
from perclib.report.command import report
from tests.grading.classroom import (
    ASSIGNMENT,
    entered_by_hand,
    gradebook_rows,
    mark_by_hand,
)
from tests.marking.team import (
    AREA,
    CODE,
    MARKERS,
    TASK,
    WRITTEN,
    Site,
    hand_in,
    marks_of,
    status_of,
)
from tests.tiny import nbgrader_gradebook


def test_identical_answers_are_marked_once_and_nbgrader_holds_the_marks(site, course):
    tab = site.tab("Marker A")
    assert sorted(map(len, tab.walk())) == [1, 1, 1, 1, 1, 2]  # and neither blank one
    answer = tab.open("twin-1")
    assert answer["choice"]["items"] == [] and answer["score"] is None
    tab.save(answer, items=[2], comment="Close.")
    for twin in ("twin-1", "twin-2"):
        assert entered_by_hand(course, twin) == (2, "Close.")
        assert gradebook_rows(course)[twin]["question-why"] == (None, 2, False)
        assert [item.sentence for item in marks_of(course)[twin].applied] == ["Say why."]
    again = site.tab().open("twin-2")
    assert again["by"] == "Marker A" and again["at"] and again["comments"] == ["Close."]
    assert len(tab.walk()) == 5


def test_feedback_and_the_class_report_show_the_items(site, course):
    tab = site.tab()
    tab.save(tab.open("twin-1"), items=[2])
    assert "No reason." in report(course, ASSIGNMENT).read_text("utf-8")
    page = course.path("feedback", "twin-2", ASSIGNMENT, "shapes.html").read_text("utf-8")
    assert "Say why." in page
    assert not any(secret in page for secret in ("No reason.", "three dimensions", "small cube"))


def test_names_are_sent_only_on_request(site):
    tab = site.tab()
    assert "near-1" not in json.dumps([tab.open("near-1"), tab.call("answers")])
    assert tab.open("near-1", names=True)["label"] == "near-1"


def test_code_cells_and_tasks_are_served(site, course):
    tab = site.tab()
    # The code is the same for all, but what it prints is not.
    assert sorted(map(len, tab.walk(CODE))) == [1, 1, 2, 3]
    assert "Print an area" in tab.call("question", question=CODE)["asked"]
    task = tab.call("question", question=TASK)
    assert "Draw a cube" in task["asked"] and "Neat" not in task["asked"]
    assert "Neat edges" in task["advice"]
    answer = tab.open("short", TASK)
    assert "A square with a lid" in answer["html"] and tab.students(answer) == {"short"}
    tab.save(answer, items=[2], comment="Smudged.")
    mark = marks_of(course, TASK)["short"]
    assert (mark.score, mark.comment) == (1, "Smudged.")


def test_wrong_code_that_behaves_alike_is_marked_as_a_group(site, course):
    tab = site.tab()
    assert tab.walk(AREA) == [{"twin-1", "near-1"}, {"short"}]
    tab.save(tab.open("near-1", AREA), typed=0.5, comment="That is half the perimeter.")
    marks = marks_of(course, AREA)
    assert [marks[s].score for s in ("twin-1", "near-1", "short")] == [0.5, 0.5, 0]
    assert marks["twin-1"].comment == "That is half the perimeter."


def test_changing_an_item_changes_every_mark_that_used_it(site, course):
    tab = site.tab()
    tab.save(answer := tab.open("twin-1"), items=[2])
    tab.save(tab.open("short"), items=[2], typed=0.25)
    old = answer["rubric"]["items"][1]
    tab.call("item", old=old, new=old | {"points": -0.5})
    assert [entered_by_hand(course, s)[0] for s in ("twin-2", "short")] == [2.5, 0.25]
    assert "just changed" in tab.call("item", 400, old=old, new=old)["error"]
    assert "cannot go" in tab.call("item", 400, old=old | {"points": -0.5})["error"]


def test_markers_are_given_different_answers(site):
    tabs = [site.tab(name) for name in MARKERS]
    given = [tab.students(tab.call("next")) for tab in tabs]
    rest = site.tab().walk()
    assert sorted(student for group in given + rest for student in group) == sorted(WRITTEN)
    assert site.tab().open(min(given[0]))["heldBy"] == "Marker A"


def test_a_clash_is_shown_and_nothing_is_overwritten(site, course):
    first, second = site.tab("Marker A"), site.tab("Marker B")
    seen = second.open("twin-1")
    first.save(first.open("twin-1", alone=True), items=[1])
    (theirs,) = second.save(seen, 409, items=[3])["theirs"]
    assert (theirs["by"], theirs["score"]) == ("Marker A", 3)
    assert [entered_by_hand(course, twin)[0] for twin in ("twin-1", "twin-2")] == [3, None]

    first.save(seen := first.open("short"), items=[1])
    mark_by_hand(course, "short")
    assert first.save(seen, 409, items=[2])["theirs"][0]["by"] == "the formgrader"
    assert entered_by_hand(course, "short") == (2.5, "Well put.")


def test_a_save_that_arrives_late_does_not_undo_a_newer_one(site, course):
    tab = site.tab()
    tab.save(answer := tab.open("short"), step=2, items=[1])
    tab.save(answer, step=1, items=[3])
    assert entered_by_hand(course, "short")[0] == 3


def test_the_instructor_sees_disagreements_and_means(site):
    for marker, student, item in [(0, "near-1", 1), (1, "near-2", 2), (1, "short", 3)]:
        tab = site.tab(MARKERS[marker])
        tab.save(tab.open(student), items=[item])
    (pair,) = site.tab().call("answers")["pairs"]
    assert {row["id"] for row in pair} == {site.ids["near-1"], site.ids["near-2"]}
    assert site.tab().call("team")["questions"][0]["markers"] == {
        "Marker A": {"count": 1, "mean": 3},
        "Marker B": {"count": 2, "mean": 1.5},
    }


def test_a_changed_answer_comes_back_and_its_old_mark_is_only_offered(site, course, monkeypatch):
    tab = site.tab()
    for student in ("twin-1", "near-1"):
        tab.save(tab.open(student), items=[1])
    on_screen = tab.open("short")
    for student in ("twin-2", "short"):
        hand_in(course, student, f"Second thoughts, {len(student)}.")
    meanwhile, marks, put = tab.open("near-2"), [0.5, 1.5], GradedFolders.put

    def put_and_mark(*graded):
        tab.save(meanwhile, typed=marks.pop(0))
        put(*graded)

    monkeypatch.setattr(GradedFolders, "put", put_and_mark)  # so the grader is in mid-course
    grade(course, ASSIGNMENT, jobs=1)
    assert entered_by_hand(course, "near-2")[0] == 1.5
    assert tab.save(on_screen, items=[1])["changed"]

    offered = set().union(*tab.walk())
    assert offered >= {"twin-2", "short"} and not offered & {"twin-1", "near-1"}
    for student in ("twin-2", "short"):
        answer = tab.open(student)
        assert "Second thoughts" in answer["html"] and answer["choice"]["again"]
        assert (answer["score"], status_of(course, student)) == (None, "needs-review")
        assert answer["earlier"] == {"items": [1], "typed": None}
        tab.save(answer, items=[1])
        assert status_of(course, student) == "graded"


def test_a_large_class_is_marked_before_all_of_it_is_read(course, monkeypatch):
    monkeypatch.setattr("perclib.marking.live_results.BATCH", 2)
    with Site(course).serving() as site:
        tab = site.tab()
        assert tab.call("overview")["reading"] and tab.call("read")["reading"]
        assert set().union(*tab.walk()) == set(WRITTEN)
        assert not tab.call("overview")["reading"]


def test_an_answer_that_joins_a_skipped_group_is_still_offered(site):
    for twin in ("twin-1", "twin-2"):
        assert {"twin-1", "twin-2"} in site.tab().walk(skipped=[twin])


def test_attempts_and_hints_are_stored_with_the_run(graded):
    runs = {each.student: each.run for each in class_marks(graded, ASSIGNMENT)}
    assert (runs["short"].effort, runs["near-1"].effort) == ({"area": (3, 1)}, {})


def test_a_query_waits_for_the_instructor(site, course):
    marker, instructor = site.tab("Marker A"), site.tab()
    marker.save(marker.open("short"), query="Is this enough?")
    assert {"short"} not in marker.walk()
    assert status_of(course, "short") == "needs-review"
    (review,) = instructor.call("submission", id=site.ids["short"])["reviews"]
    marker.call("clear", 403, id=site.ids["short"], reviews=[review])
    instructor.save(instructor.open("short"), typed=1)
    assert status_of(course, "short") == "graded"


def test_an_unreadable_submission_is_shown_overruled_and_cleared(site, course):
    tab, submission = site.tab(), site.ids["cut-short"]
    (row,) = tab.call("reviews")["rows"]
    assert row["unreadable"] and "truncated" in row["reasons"][0]
    work = tab.call("submission", id=submission)
    assert "cell_type" in work["files"] and work["notebooks"] == {}
    tab.save(work["marks"][0], typed=1)
    assert tab.call("reviews")["rows"] == [
        row | {"reasons": row["reasons"][:1]}
    ]  # a mark alone clears nothing
    tab.call("clear", id=submission, reviews=work["reviews"])
    grade(course, ASSIGNMENT, jobs=1)
    assert tab.call("reviews")["rows"] == [row | {"reasons": []}]
    assert {s.student: s.score for s in class_marks(course, ASSIGNMENT)}["cut-short"] == 1


def test_a_flag_from_the_formgrader_is_listed_and_cleared(site, course):
    with nbgrader_gradebook(course) as gradebook:
        gradebook.find_submission_notebook("shapes", ASSIGNMENT, "short").flagged = True
        gradebook.db.commit()
    tab = site.tab()
    assert site.ids["short"] in [row["id"] for row in tab.call("reviews")["rows"]]
    (flag,) = tab.call("submission", id=site.ids["short"])["reviews"]
    tab.call("clear", id=site.ids["short"], reviews=[flag])
    assert status_of(course, "short") == "graded"
