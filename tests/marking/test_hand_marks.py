"""A mark belongs to the answer that was read, as the page and the formgrader see it."""

import json
import shutil

import nbformat
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter

from perclib.gradebook.facts import Enrolment
from perclib.gradebook.opening import for_writing
from perclib.grading.grade import grade
from perclib.lms.export.command import export
from perclib.report.command import report
from perclib.report.nbconvert_parts import MarkersView
from tests.grading.classroom import ASSIGNMENT, entered_by_hand, write_lesson
from tests.marking.team import MODEL, WRITTEN, hand_in, lesson, marks_of, status_of
from tests.tiny import nbgrader_gradebook

UNITS = {"id": 0, "points": -0.5, "criterion": "", "sentence": "Units?"}


def formgraders_guide(course, student):
    folder = course.path("autograded", student, ASSIGNMENT)
    names = {"student": student, "first_name": "", "last_name": "", "notebook_path": ""}
    where = {"assignment_id": ASSIGNMENT, "notebook_id": "shapes", "metadata": {"path": folder}}
    exporter = HTMLExporter()
    exporter.template_name = "formgrade"
    view = MarkersView(parent=exporter)
    _, resources = view.preprocess(nbformat.read(folder / "shapes.ipynb", 4), names | where)
    return next(cell["scheme"] for cell in resources["cells"] if cell["scheme"])


def words(path):
    return " ".join(BeautifulSoup(path.read_bytes(), "html.parser").get_text(" ").split())


def test_a_groups_work_counts_once_and_keeps_its_mark_when_it_is_collected_again(site, course):
    def enrol(*students, **fields):
        with for_writing(course, ASSIGNMENT) as gradebook:
            gradebook.add(*(Enrolment(student=each, group="Team", **fields) for each in students))

    enrol("short", "partner")
    tab = site.tab()
    tab.save(answer := tab.open("short"), items=[2])
    assert (len(answer["members"]), answer["progress"]["total"]) == (1, len(WRITTEN) + 2)
    enrol("team", is_group=True)
    shutil.copytree(course.path("submitted", "short"), course.path("submitted", "team"))
    grade(course, ASSIGNMENT, jobs=1)
    assert tab.call("answer", id=site.links.alias("team"))["score"] == 2
    assert [marks_of(course)[member].score for member in ("short", "partner")] == [2, 2]
    waiting = sum(q["progress"]["waiting"] for q in tab.call("overview")["questions"][1:])
    assert f"{waiting} written answers to mark" in words(report(course, ASSIGNMENT))


def test_a_mark_comes_back_only_on_the_answer_that_it_was_given_for(site, course):
    tab, scores = site.tab(), []
    tab.save(tab.open("short"), items=[3])
    for text in ("It trebles.", "It grows.", WRITTEN["short"]):
        hand_in(course, "short", text)
        grade(course, ASSIGNMENT, jobs=1)
        scores.append((tab.open("short")["score"], entered_by_hand(course, "short")[0]))
    assert scores == [(None, None), (None, None), (1, 1)]


def test_a_rubric_edited_in_the_source_reaches_the_formgrader_by_itself(site, course):
    tab = site.tab()
    tab.call("item", new=UNITS)
    tab.save(tab.open("short"), items=[2, 4])
    write_lesson(course, lesson(MODEL.replace("(-1) No reason.", "(-2) Gives no cause.")))
    guide = formgraders_guide(course, "short")
    assert "(-2) Gives no cause. <strong>(chosen)" in guide and "(-0.5) Units?" in guide
    assert "No reason" not in guide and "three dimensions" in guide
    assert entered_by_hand(course, "short")[0] == 0.5


def test_a_reworded_item_counts_once_and_new_points_keep_the_pages_edits(site, course):
    tab = site.tab()
    tab.save(answer := tab.open("short"), items=[2])
    old = answer["rubric"]["items"][1]
    tab.call("item", old=old, new=old | {"points": -0.5})
    write_lesson(course, lesson(MODEL.replace("No reason.", "Gives no cause."), points=6))
    tab.call("overview")
    answer = tab.open("short")
    assert [item["points"] for item in answer["rubric"]["items"]] == [0, -1, -4]
    assert answer["score"] == entered_by_hand(course, "short")[0] == 5


def test_a_typed_mark_waits_when_its_points_change_and_every_view_agrees(site, course, tmp_path):
    tab = site.tab()
    tab.save(tab.open("short"), typed=1)
    write_lesson(course, lesson(points=2))
    tab.call("overview")
    answer = tab.open("short")
    assert "now out of 2" in answer["doubt"]
    tab.save(answer, typed=1, comment="Only a comment.", again=True)
    assert status_of(course, "short") == "needs-review"
    tab.save(answer, typed=1)
    assert status_of(course, "short") == "graded"

    total = tab.call("submission", id=site.ids["short"])["total"]
    export(course, ASSIGNMENT, "json", file := tmp_path / "marks.json")
    row = next(each for each in json.loads(file.read_bytes()) if each["student"] == "short")
    assert (total["score"], total["max"]) == (row["score"], row["max_score"]) == (1, 6)
    report(course, ASSIGNMENT)
    assert "1 / 6 marks" in words(course.path("feedback", "short", ASSIGNMENT, "shapes.html"))


def test_extra_credit_from_a_stale_formgrader_tab_erases_nothing_and_is_shown(site, course):
    tab = site.tab("Marker A")
    tab.save(tab.open("short"), items=[2], query="Is this enough?")
    with nbgrader_gradebook(course) as gradebook:  # that tab still shows no mark
        row = gradebook.find_grade("question-why", "shapes", ASSIGNMENT, "short")
        row.manual_score, row.extra_credit, row.needs_manual_grade = None, 1, False
        gradebook.db.commit()
    answer = tab.open("short")
    assert (answer["score"], answer["extra"], answer["choice"]["items"]) == (2, 1, [2])
    assert (entered_by_hand(course, "short")[0], status_of(course, "short")) == (2, "needs-review")
    tab.save(answer, items=[1])
    assert marks_of(course)["short"].score == 4


def test_clearing_a_query_settles_the_answer(site, course):
    marker, instructor = site.tab("Marker A"), site.tab()
    marker.save(marker.open("short"), items=[2], query="Is this enough?")
    reviews = instructor.call("submission", id=site.ids["short"])["reviews"]
    instructor.call("clear", id=site.ids["short"], reviews=reviews)
    progress = marker.open("short")["progress"]
    assert (progress["asked"], progress["marked"], status_of(course, "short")) == (0, 1, "graded")


def test_a_typed_mark_leaves_no_item_in_the_feedback(site, course):
    tab = site.tab()
    tab.save(answer := tab.open("short"), items=[2])
    tab.save(answer, items=[2], typed=3)
    report(course, ASSIGNMENT)
    assert "Say why" not in words(course.path("feedback", "short", ASSIGNMENT, "shapes.html"))
    assert tab.open("short")["choice"]["items"] == []


def test_a_backup_that_is_restored_under_the_page_is_what_it_shows(site, course):
    tab, file = site.tab(), course.root / "gradebook.db"
    backup = file.read_bytes()
    tab.save(tab.open("short"), items=[1])
    assert tab.open("short")["score"] == 3
    file.write_bytes(backup)
    answer = tab.open("short")
    assert answer["score"] is None
    tab.save(answer, items=[2])
    assert tab.open("short")["score"] == marks_of(course)["short"].score == 2
