from dataclasses import replace
from itertools import count

import pytest

from perckit.checking.judging.verdict import Verdict
from perclib.gradebook.marks import Mark, StudentMarks
from perclib.gradebook.reasons import Reason
from perclib.report.class_summary import ClassSummary
from perclib.report.mark_kinds import MarkKind, mark_kind
from perclib.report.pages import render

NUMBERS = count()


def mark(name="f", score=0.0, status="wrong", answer="", max_score=2.0, **found):
    verdict = Verdict(name, status, **found)
    about = {"verdict": verdict, "answer": answer, "auto_score": score}
    return Mark("lesson", name, name, False, score, max_score, **about)


def student(*marks, status="graded", score=0.0, max_score=4.0, who=None):
    return StudentMarks(
        who or f"s{next(NUMBERS)}", "", status, score, score, max_score, cells=list(marks)
    )


def page(summary):
    return render("class.html.j2", assignment="a", heading="A", summary=summary, links={})


def sizes(groups):
    return [(group.verdict.name, len(group.students)) for group in groups]


def test_misconceptions_are_counted_by_exercise_commonest_first():
    slips = [mark("f", mistake="sign"), *(mark("g", mistake="sign", behaviour=b) for b in "ab")]
    assert sizes(ClassSummary([student(slip) for slip in slips]).named) == [("g", 2), ("f", 1)]


def test_a_misconception_to_reteach_counts_each_student_once_across_exercises():
    twice = [mark("f", mistake="sign"), mark("g", mistake="sign")]
    others = [student(mark("h", mistake="tie"), who=who) for who in "cde"]
    summary = ClassSummary([student(*twice, who="a"), student(twice[0], who="b"), *others])
    assert [misconception.students for misconception in summary.misconceptions] == [
        {"c", "d", "e"},
        {"a", "b"},
    ]


def test_a_misconception_to_reteach_counts_those_who_have_it_beside_another_mistake():
    tie = "if y * s <= 0:"
    alone = mark(mistake="tie", answer=f"{tie}\n  b += y", source=tie, one_edit=True)
    with_slip = [
        mark(mistake="bias", answer=f"{tie}  # wrong\n  b += 1"),
        *(mark(finding=f"it is {n} off", answer=f"if y*s<=0:\n  b += y + {n}") for n in range(4)),
    ]
    without = [mark(answer="if p != y:\n  b += 2"), mark("g", answer=tie)]
    answers = [alone] * 8 + with_slip + without
    summary = ClassSummary([student(each, who=str(n)) for n, each in enumerate(answers)])
    assert summary.reteach[0].students == set(map(str, range(13)))
    assert "13 students" in page(summary) and "5 of them beside another" in page(summary)


def test_a_line_that_a_right_answer_has_too_shows_no_misconception():
    slip = mark(mistake="no-bias", answer="return s", source="return s", one_edit=True)
    others = [mark(answer="s = 0\nreturn s"), mark(status="right", answer="s += b\nreturn s")]
    summary = ClassSummary([student(each, who=str(n)) for n, each in enumerate([slip, *others])])
    assert summary.reteach[0].students == {"0"}


def test_of_two_equally_common_misconceptions_the_costlier_comes_first():
    slips = [mark("f", mistake="sign"), mark("g", mistake="tie", score=1.0, max_score=5.0)]
    summary = ClassSummary([student(*slips, who=who) for who in "ab"])
    assert [misconception.lost for misconception in summary.misconceptions] == [8, 4]
    assert sizes(summary.named) == [("g", 2), ("f", 2)]


def test_someone_missing_whose_work_may_have_come_in_needs_review():
    absent = student(status="missing", score=None)
    namesake = replace(absent, reasons=[Reason("matching", "Work came in under this name.")])
    assert ClassSummary([absent, namesake]).review == [namesake]


def test_the_distribution_is_of_marks_for_code_until_every_answer_is_marked():
    def summary(last):
        essays = [Mark("lesson", "why", "why", True, s, 2.0, by_hand=s) for s in (2.0, last)]
        return ClassSummary([student(mark(score=1.0), essay, score=3.0) for essay in essays])

    assert (summary(None).median, summary(None).max_score) == (1, 2)
    assert (summary(2.0).median, summary(2.0).max_score) == (3, 4)


def test_unnamed_answers_are_grouped_by_behaviour_and_not_by_text():
    slips = [mark(behaviour=b, answer=text) for b, text in ("ax", "by", "bz")]
    blank = mark(status="not-attempted")
    summary = ClassSummary([student(each) for each in (*slips, blank)])
    assert sizes(summary.unnamed) == [("f", 2), ("f", 1)]
    assert summary.named == []


def test_an_answer_that_a_marker_has_passed_is_no_misconception():
    summary = ClassSummary(
        [student(replace(mark(score=2.0, mistake="sign"), auto_score=0, by_hand=2))]
    )
    assert (summary.named, summary.items[0].pass_rate) == ([], 1)


def test_the_sample_is_the_one_method_without_its_docstring():
    answer = 'class P:\n  def f(s):\n    pass\n  def g(s):\n    """Two\n    lines."""\n    return 1'
    (group,) = ClassSummary([student(mark("P.g", mistake="one", answer=answer))]).named
    assert group.sample == "  def g(s):\n    return 1"


def test_a_groups_work_counts_once():
    waiting = Mark("lesson", "why", "why", True, None, 2.0)
    work = student(mark(mistake="sign"), waiting, status="needs-review")
    summary = ClassSummary([replace(work, student=who, shared=work) for who in "ab"])
    assert (summary.waiting, len(summary.review), sizes(summary.named)) == (1, 1, [("f", 1)])
    assert "1 submission<" in page(summary)


def test_missing_and_unreadable_work_is_no_zero():
    absent = [student(status=status, score=None) for status in ("missing", "unreadable")]
    summary = ClassSummary([*absent, student(mark(score=2.0), score=3.0)])
    assert summary.median == 3
    assert summary.bars == {0: 0, 1: 0, 2: 0, 3: 1, 4: 0}
    assert summary.items[0].pass_rate == 1


@pytest.mark.parametrize("max_score", [0, 0.5, 7, 16, 33.5, 100])
def test_every_mark_is_in_one_bar_even_past_either_end(max_score):
    scores = [-1, 0, max_score / 3, max_score, max_score + 5]
    summary = ClassSummary([student(score=score, max_score=max_score) for score in scores])
    assert sum(summary.bars.values()) == len(scores)
    assert len(summary.bars) <= 17
    assert "Distribution" in page(summary)


def test_a_class_of_unreadable_work_still_gets_a_report():
    summary = ClassSummary([student(status="unreadable", score=None)])
    assert "Unreadable" in page(summary)


def test_an_optional_exercise_is_judged_by_its_verdict():
    judged = [mark_kind(mark(max_score=0, status=s)) for s in ("right", "wrong", "not-attempted")]
    assert judged == [MarkKind.RIGHT, MarkKind.WRONG, MarkKind.BLANK]
