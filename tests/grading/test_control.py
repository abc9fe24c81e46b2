"""A fault of the grading machine is never passed off as a student's."""

from perclib.grading.grade import grade
from tests.grading.classroom import (
    ASSIGNMENT,
    FULL,
    WRONG_AREA,
    Work,
    gradebook_rows,
    hand_in,
    lesson,
    marks_of,
    reviews_of,
    total,
    write_course,
    write_lesson,
)


def test_a_test_that_the_model_answer_fails_is_reviewed_and_tried_again(
    tmp_path, monkeypatch, capsys
):
    course = write_course(tmp_path / "course")
    cells = lesson()
    (diagonal,) = (cell for cell in cells if cell.id == "test-diagonal")
    diagonal.source = f"import rulers\n{diagonal.source}"
    write_lesson(course, cells)
    hand_in(course, "ada", Work.of(course))
    hand_in(course, "bob", Work.of(course).write("answer-area", WRONG_AREA))

    grade(course, ASSIGNMENT, jobs=2)
    assert "No module named 'rulers'" in " ".join(capsys.readouterr().err.split())
    for student in ("ada", "bob"):
        assert reviews_of(course, student) == [
            "The mark for test-diagonal may be too low: the model answer fails in the grader too."
        ]

    (tmp_path / "libraries").mkdir()
    (tmp_path / "libraries" / "rulers.py").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "libraries"))
    grade(course, ASSIGNMENT, jobs=2)
    assert [marks_of(course, student).status for student in ("ada", "bob")] == ["graded"] * 2
    assert [total(gradebook_rows(course)[student]) for student in ("ada", "bob")] == [
        FULL,
        FULL - 1,
    ]
