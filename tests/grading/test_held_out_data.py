from perclib.grading.grade import grade
from tests.grading.classroom import (
    ASSIGNMENT,
    Work,
    answer,
    hand_in,
    marking,
    marks_of,
    write_course,
    write_lesson,
)

NOSY = "import glob\nprint([open(name).read() for name in sorted(glob.glob('*.csv'))])"


def test_hidden_asserts_read_it_and_no_output_shows_it(tmp_path):
    course = write_course(tmp_path)
    hidden = "assert half(int(open('held.csv').read())) == 43210"
    write_lesson(
        course,
        [answer("half", "def half(x):\n    return x / 2", 1), marking("half", "pass", 2, hidden)],
    )
    course.path("source", ASSIGNMENT, "held.csv").write_text("86420")
    for step in ("source", "release"):
        course.path(step, ASSIGNMENT).mkdir(parents=True, exist_ok=True)
        course.path(step, ASSIGNMENT, "given.csv").write_text("13579")
    work = Work.of(course, {"answer-half": "def half(x): return x / 2"})
    hand_in(course, "ada", work.add(NOSY, "end"))
    grade(course, ASSIGNMENT, jobs=1)
    assert marks_of(course, "ada").score == 2
    assert "['13579']" in course.path("autograded", "ada", ASSIGNMENT, "shapes.ipynb").read_text()
