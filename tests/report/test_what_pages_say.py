"""Each mark is called what it is."""

from base64 import b64encode
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from perckit.checking.judging.verdict import Verdict
from perclib.gradebook.marks import Mark, StudentMarks
from perclib.gradebook.rubrics import Item
from perclib.report.class_summary import ClassSummary
from perclib.report.feedback import ShownCell
from perclib.report.pages import render
from perclib.report.prose import marker_html, student_html

PICTURE = "data:image/png;base64," + b64encode(bytes(120_000)).decode()
VERDICT = Verdict("f", "wrong", mistake="sign", message="Mind the sign.", line=2)
WRONG = Mark(
    "n",
    "test-f",
    "f",
    False,
    0,
    2,
    verdict=VERDICT,
    answer="def f(x):\n    return -x",
    auto_score=0,
)
ITEM = Item(1, -1.0, "Says the model answer.", "Say what happens to the scale.")
WRITTEN = Mark(
    "n", "q", "q", True, 1, 2, title="Question 1", by_hand=1, applied=[ITEM], costly=[ITEM]
)


def student(*marks, who="id"):
    return StudentMarks(who, "", "graded", 0, 0, 2, cells=list(marks))


def words(html):
    return " ".join(BeautifulSoup(html, "html.parser").main.get_text(" ").split())


def feedback(mark):
    cell = ShownCell("code", source="", outputs="", answer=False, mark=mark, replay="")
    names = dict.fromkeys(["assignment", "heading", "notebook"], "n")
    return render(
        "feedback.html.j2",
        **names,
        student=student(mark),
        notes=[],
        cells=[cell],
    )


def class_report(*students):
    names = dict.fromkeys(["assignment", "heading"], "n")
    return words(render("class.html.j2", **names, summary=ClassSummary(students), links={}))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (
            {"score": 2, "extra_credit": 2},
            ["Not yet right", "includes 2 of extra credit", "Mind the sign."],
        ),
        ({"score": 2, "by_hand": 2}, ["Marked by hand", "in place of the 0 that the tests gave"]),
        (
            {"score": 1, "auto_score": 1, "credit": "It earns 50%."},
            ["Partly right", "It earns 50%."],
        ),
        ({"verdict": None, "unread": True}, ["Could not be read"]),
    ],
)
def test_feedback_names_a_mark_for_what_it_is(change, said):
    page = words(feedback(replace(WRONG, **change)))
    assert [each for each in said if each not in page] == []
    assert "✓" not in page


def test_feedback_marks_the_line():
    assert BeautifulSoup(feedback(WRONG), "html.parser").mark.text.endswith("2      return -x")


def test_extra_credit_does_not_hide_a_misconception_from_the_class_report():
    assert "2 marks lost" in class_report(student(replace(WRONG, score=2, extra_credit=2)))


def test_unnamed_answers_are_grouped_by_their_diagnosis():
    verdicts = [Verdict("f", "wrong", finding="`eta` has no effect", behaviour=b) for b in "ab"]
    page = class_report(*(student(replace(WRONG, verdict=v), who=v.behaviour) for v in verdicts))
    assert "eta has no effect · f 2 students" in page


def test_a_rubric_item_speaks_to_the_student_and_reaches_what_to_reteach():
    page = words(feedback(WRITTEN))
    assert (ITEM.sentence in page, ITEM.criterion in page) == (True, False)
    page = class_report(student(WRITTEN, who="a"), student(WRITTEN, who="b"))
    assert "Reteach these first Question 1 2 students" in page


@pytest.mark.parametrize(
    "pasted",
    [
        f"![image.png]({PICTURE})",
        f'<img src="{PICTURE}" width="300">',
        "<IMG alt='[plot]' src='attachment:my plot.png'/>",
        f"![][image1]\n\n[image1]: <{PICTURE}>",
    ],
    ids=["Colab", "a tag", "an attachment", "a reference"],
)
def test_a_pasted_picture_shows_and_cuts_nothing_off(pasted):
    html = student_html(f"{pasted}\n\nSo it converges.", {"attachment:my%20plot.png": PICTURE}.get)
    page = BeautifulSoup(html, "html.parser")
    assert (page.img["src"], page.get_text().strip()) == (PICTURE, "So it converges.")


def test_a_markers_link_works_unless_it_is_a_script():
    assert '<a href="https://example.org">' in marker_html("See [this](https://example.org).")
    assert "<a" not in marker_html("[this](javascript:alert(1)) <a href='x'>")
