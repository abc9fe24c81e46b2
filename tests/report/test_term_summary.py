import pytest

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.opening import read_term
from perclib.report.command import report_term
from perclib.report.term_summary import TermSummary
from tests.grading.classroom import write_course
from tests.report.week_six import OTHERS, WEEKS, week_six


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return week_six(tmp_path_factory.mktemp("term"))


@pytest.fixture(scope="module")
def term(course):
    return TermSummary(read_term(course))


def whys(concerns):
    return {each.total.student: each.why for each in concerns}


def test_it_tells_who_has_stopped_from_who_is_excused_or_has_left(term):
    assert whys(term.stopped) == {
        "stopped": "Nothing since 2-cubes",
        "never": "Has handed in nothing",
    }
    assert (len(term.students), term.left) == (OTHERS + 8, 1)


def test_it_tells_who_is_falling_behind_and_not_who_waits_for_a_marker(term):
    assert whys(term.behind) == {
        "struggles": "Far below the class twice running",
        "skipped": "Missed the latest",
        "fell": "A sharp fall",
        "just-joined": "Missed the latest",
    }


def test_it_counts_what_is_still_to_mark_and_to_send(term):
    assert [each.summary.waiting for each in term.assignments] == [0, 0, 0, 21]
    assert [each.to_send for each in term.assignments] == [0, 1, OTHERS + 4, 22]
    assert term.to_come == WEEKS[4:]
    assert term.assignments[2].spread[::4] == [0.4, 1]


def test_a_misconception_lasts_if_it_turns_up_in_several_assignments(term):
    lasting = {each.verdict.mistake: each for each in term.lasting}
    assert list(lasting) == ["rounded", "sides-added"]
    assert lasting["sides-added"].counts == {WEEKS[week]: 1 for week in (0, 2, 3)}
    assert [each.student for each in lasting["sides-added"].again] == ["struggles"]


def test_a_misconception_is_counted_in_an_assignment_that_has_no_weight(course, term):
    unweighted = Course(course.root)
    unweighted.config.Term.weights = dict.fromkeys(WEEKS[1:], 1)
    lasting = TermSummary(read_term(unweighted)).lasting
    assert [each.counts for each in lasting] == [each.counts for each in term.lasting]


def test_an_excused_student_is_neither_missing_nor_to_review(term):
    summary = term.assignments[2].summary
    assert {each.student for each in summary.missing} == {"never", "stopped"}
    assert summary.review == []


def test_the_hardest_exercise_comes_first_and_a_made_up_one_is_ignored(term):
    assert (term.efforts[0].assignment, term.efforts[0].attempts) == ("3-prisms", 9)
    assert {each.exercise for each in term.efforts} == {"area"}


def test_a_course_with_no_class_says_what_to_run(tmp_path):
    with pytest.raises(CourseError, match="perclib collect"):
        report_term(write_course(tmp_path))
