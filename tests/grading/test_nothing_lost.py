"""Grading again: after a kill, beside another grader, or once a test or a submission changes."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from nbformat.v4 import new_markdown_cell

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.opening import class_marks
from perclib.grading import grade as command
from perclib.grading.grade import grade
from perclib.grading.running.scoring import failure
from tests.grading.classroom import (
    ASSIGNMENT,
    EXERCISES,
    FULL,
    WRONG_AREA,
    Work,
    answer,
    cell,
    entered_by_hand,
    gradebook_rows,
    hand_in,
    lesson,
    mark_by_hand,
    marking,
    marks_of,
    reviews_of,
    total,
    write_course,
    write_lesson,
)
from tests.tiny import PATIENCE, REPOSITORY, nbgrader_gradebook, run, snapshot

LATE_POLICY = """
c.LateSubmissionPlugin.penalty_method = "zero"
"""
HALF = "def half(x):\n    return x / 2"


def second_notebook(hidden="assert half(3) == 1.5", model=HALF):
    return [answer("half", model, 1), marking("half", "assert half(2) == 1", 16, hidden)]


def both(course, work):
    return {"shapes.ipynb": work, "more.ipynb": Work.of(course, {"answer-half": HALF}, 0)}


def shapes(course):
    return Work.of(course, notebook=1)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("course"), LATE_POLICY)
    write_lesson(course, second_notebook(), "more")
    hand_in(
        course, "ada", both(course, shapes(course)) | {"timestamp.txt": b"2027-03-05 12:00 UTC"}
    )
    hand_in(course, "bob", both(course, shapes(course).write("answer-area", WRONG_AREA)))
    grade(course, ASSIGNMENT, jobs=2)
    mark_by_hand(course, "ada")
    grade(course, ASSIGNMENT)  # which takes those marks in
    return course


@pytest.fixture
def course(graded, tmp_path):
    return Course(shutil.copytree(graded.root, tmp_path / "course"))


@pytest.fixture
def regrade(course, monkeypatch):
    """Grades, and returns the students' jobs that were run and each student's total."""
    run_jobs, ran = command.run_jobs, []

    def spy(*arguments, **options):
        for outcome in run_jobs(*arguments, **options):
            if not outcome.id.startswith(".model/"):
                ran.append(outcome.id)
            yield outcome

    def regrade():
        ran.clear()
        grade(course, ASSIGNMENT, jobs=1)
        return sorted(ran), {s: total(row) for s, row in gradebook_rows(course).items()}

    monkeypatch.setattr(command, "run_jobs", spy)
    return regrade


def results(course):
    folder = course.path("autograded")
    files = sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))
    rows = gradebook_rows(course)
    return rows, files, class_marks(course, ASSIGNMENT)


TOTALS = {"ada": FULL + 16, "bob": FULL + 15}


def test_grading_again_changes_nothing(course, regrade):
    before = snapshot(course.root)
    assert regrade() == ([], TOTALS)
    assert snapshot(course.root) == before


def test_a_fixed_test_reruns_its_notebook_and_keeps_marks_entered_by_hand(course, regrade):
    write_lesson(course, second_notebook("assert half(3) == 1", HALF.replace("/", "//")), "more")
    assert regrade() == (["ada/more", "bob/more"], {"ada": FULL, "bob": FULL - 1})
    assert entered_by_hand(course, "ada") == (2.5, "Well put.")
    assert gradebook_rows(course)["ada"]["question-why"] == (None, 2.5, False)
    assert marks_of(course, "ada").status == "graded"


def test_tests_can_be_added_and_removed(course, regrade):
    cells = [each for each in lesson() if each.id != "test-diagonal"]
    write_lesson(course, [*cells, marking("new", "pass", 32, "assert diagonal(1) > 1")])
    assert regrade() == (["ada/shapes", "bob/shapes"], {s: t + 24 for s, t in TOTALS.items()})
    assert "no longer in the assignment: test-diagonal" in " ".join(marks_of(course, "ada").notes)
    assert entered_by_hand(course, "ada") == (2.5, "Well put.")


def test_a_changed_exercise_reruns_its_notebook(course, regrade):
    easier = EXERCISES.replace('"area", 3', '"area", 2').replace('"area", 7', '"area", 0')
    (course.root / "exercises" / ASSIGNMENT / "shapes.py").write_text(easier)
    ran, _ = regrade()
    assert ran == ["ada/shapes", "bob/shapes"]
    assert gradebook_rows(course)["bob"]["test-area"][0] == 1


def test_changed_prose_runs_nothing_and_keeps_the_outputs(course, regrade):
    write_lesson(course, [*lesson(), cell("erratum", "A cube has six faces.", new_markdown_cell)])
    assert regrade() == ([], TOTALS)
    graded = course.path("autograded", "ada", ASSIGNMENT, "shapes.ipynb").read_text()
    assert "six faces" in graded
    assert '"2\\n"' in graded


def test_a_resubmission_reruns_only_what_changed_in_it(course, regrade):
    hand_in(course, "bob", both(course, shapes(course)))
    assert regrade() == (["bob/shapes"], {"ada": FULL + 16, "bob": FULL + 16})


def test_a_mark_for_an_answer_since_rewritten_waits_and_comes_back_with_it(course, regrade):
    first = both(course, shapes(course))
    hand_in(course, "ada", both(course, shapes(course).write("question-why", "It doubles.")))
    assert regrade() == ([], TOTALS)
    assert gradebook_rows(course)["ada"]["question-why"] == (None, None, True)
    assert reviews_of(course, "ada") == [
        "The work for shapes: Question changed after it was marked by hand."
    ]
    hand_in(course, "ada", first)
    assert regrade() == ([], TOTALS)
    assert entered_by_hand(course, "ada") == (2.5, "Well put.")
    assert marks_of(course, "ada").may_go_out()


def test_an_unreadable_resubmission_has_no_mark_and_loses_none(course, regrade):
    good = both(course, shapes(course))
    hand_in(course, "ada", b"%PDF")
    assert regrade()[0] == []
    ada = marks_of(course, "ada")
    assert (ada.status, ada.score) == ("unreadable", None)
    assert "to let the marks of the earlier work stand" in " ".join(ada.notes)

    hand_in(course, "ada", good)
    assert regrade() == ([], TOTALS)
    ada = marks_of(course, "ada")
    assert (ada.status, ada.score) == ("graded", TOTALS["ada"] + 2.5)


def test_a_missing_notebook_loses_only_its_own_marks(course, regrade):
    hand_in(course, "ada", shapes(course))
    assert regrade()[1]["ada"] == FULL
    assert reviews_of(course, "ada") == ["more.ipynb was not found, and has no marks."]


def test_a_damaged_folder_of_autograded_is_made_again(course, regrade):
    for notebook in course.path("autograded", "bob", ASSIGNMENT).glob("*.ipynb"):
        notebook.write_text("{")
    assert regrade() == (["bob/more", "bob/shapes"], TOTALS)


def test_a_job_that_the_machine_failed_to_run_is_tried_again(course, regrade, monkeypatch):
    hand_in(course, "bob", both(course, shapes(course)))
    with monkeypatch.context() as broken:
        broken.setattr(command, "run_jobs", lambda jobs, *_, **__: (failure(j, "?") for j in jobs))
        grade(course, ASSIGNMENT)
    assert marks_of(course, "bob").status == "needs-review"
    assert regrade() == (["bob/shapes"], {"ada": FULL + 16, "bob": FULL + 16})


def test_late_penalties_follow_the_due_date_and_extensions_without_a_rerun(course, regrade):
    def penalty():
        assert regrade()[0] == []
        with nbgrader_gradebook(course) as gradebook:
            return gradebook.find_submission(ASSIGNMENT, "ada").late_submission_penalty

    with nbgrader_gradebook(course) as gradebook:
        gradebook.update_or_create_assignment(ASSIGNMENT, duedate="2027-03-05 11:00")
    assert penalty() == TOTALS["ada"] + 2.5
    with nbgrader_gradebook(course) as gradebook:
        gradebook.grant_extension(ASSIGNMENT, "ada", hours=2)
    assert penalty() == 0


def test_with_nothing_handed_in_it_says_what_to_do(tmp_path):
    with pytest.raises(CourseError, match="perclib collect"):
        grade(write_course(tmp_path), ASSIGNMENT)


def test_marks_depend_on_neither_the_number_of_jobs_nor_the_order(tmp_path):
    def marks(jobs, names):
        course = write_course(tmp_path / str(jobs))
        spoiler = "import math\nmath.sqrt = abs\nopen('left.txt', 'w').close()"
        nosy = "import os\nif os.path.exists('left.txt'):\n    del area"
        works = [
            Work.of(course).add(spoiler, "imports"),
            Work.of(course).add(nosy, "answer-area"),
            Work.of(course).write("answer-area", WRONG_AREA),
            Work.of(course, {}),
        ]
        for name, work in zip(names, works, strict=True):
            hand_in(course, name, work)
        grade(course, ASSIGNMENT, jobs=jobs)
        rows = gradebook_rows(course)
        found = [marks_of(course, name) for name in names]
        return [(total(rows[each.student]), (each.cells, each.reasons)) for each in found]

    one_by_one = marks(1, "abcd")
    assert [mark for mark, _ in one_by_one] == [FULL - 8, FULL, FULL - 1, 0]
    assert marks(4, "dcba") == one_by_one


def test_two_graders_at_once_leave_what_one_would(graded, course):
    (course.root / "gradebook.db").unlink()
    shutil.rmtree(course.path("autograded"))
    with ThreadPoolExecutor() as threads:
        runs = list(
            threads.map(lambda _: run("perclib", "grade", ASSIGNMENT, cwd=course.root), "12")
        )
    assert [each.returncode for each in runs] == [0, 0], [each.stderr for each in runs]
    assert sorted("2 already up to date" in each.stdout for each in runs) == [False, True]
    mark_by_hand(course, "ada")
    assert results(course) == results(graded)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_killed_at_any_point_and_run_again_it_leaves_what_an_unbroken_run_does(course):
    write_lesson(
        course, [*second_notebook(), marking("new", "pass", 32, "assert half(0) == 0")], "more"
    )
    hand_in(course, "ada", both(course, shapes(course).write("question-why", "It doubles.")))
    hand_in(course, "bob", b"")
    hand_in(course, "cy", {"more.ipynb": Work.of(course, {})})
    driver = [sys.executable, "-m", "tests.grading.killing", course.root]
    done = subprocess.run(driver, cwd=REPOSITORY, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr

    unbroken = results(Course(course.root.with_name("unbroken")))
    assert {s: total(row) for s, row in unbroken[0].items()} == {"ada": 63, "bob": 0, "cy": 0}
    killed = list(course.root.parent.glob("killed-*"))
    assert len(killed) >= 20
    for root in killed:
        assert results(Course(root)) == unbroken, root.name
