"""A small simulated class, in which most write one of the usual answers and a few copy."""

import json
import shutil
from random import Random

import pytest
from bs4 import BeautifulSoup

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.similarity.authors import MODEL, Author, Response
from perclib.similarity.command import similar
from perclib.similarity.material import OwnMaterial
from perclib.similarity.ranking import Ranking
from tests.grading.classroom import ASSIGNMENT, Work, hand_in, write_course
from tests.tiny import snapshot

USUAL = ["side * side", "side**2", "pow(side, 2)"]
WORDS = [
    f"{first}{second}" for first in "bcdfglmnprst" for second in ("an", "el", "it", "on", "up")
]
ODD = """\
def area(side):
    rows, covered = [], 0
    for row in range(int(side)):
        rows.append([1 for _ in range(int(side))])
    while rows:
        covered = covered + len(rows.pop())  # one tile at a tme
    return covered"""
DISGUISED = """\
def area( side ):
  n = 0
  grid = []
  for i in range(int(side)): grid.append([1 for j in range(int(side))])
  while grid:
    n = n + len(grid.pop())
  return n"""
ESSAY = "Picture a <b>sugar cube</b> and stack enough to be twice as tall, wide and deep: eight."


def honest(course, number):
    chance = Random(number)
    area = f"def area(side):\n    return {chance.choice(USUAL)}"
    return (
        Work.of(course)
        .write("answer-area", area)
        .write("question-why", " ".join(chance.choices(WORDS, k=20)))
    )


def copier(course, number, code=ODD, prose=ESSAY):
    return honest(course, number).write("answer-area", code).write("question-why", prose)


def write_class(root):
    course = write_course(root)
    for number in range(30):
        hand_in(course, f"simulated-{number}", honest(course, number))
    return course


@pytest.fixture(scope="module")
def honest_class(tmp_path_factory):
    return write_class(tmp_path_factory.mktemp("course"))


@pytest.fixture
def course(honest_class, tmp_path):
    return Course(shutil.copytree(honest_class.root, tmp_path / "course"))


def ranking(course, **options):
    similar(course, ASSIGNMENT, output := course.root.parent / "ranking.json", **options)
    return [set(pair["students"]) for pair in json.loads(output.read_text())]


def test_usual_answers_list_nobody_and_change_nothing(course, capsys):
    before = snapshot(course.root)
    assert ranking(course) == []
    assert "Nothing stands out among 30 students." in capsys.readouterr().out
    assert snapshot(course.root) == before


def test_a_ranking_in_the_course_folder_stays_out_of_git(course):
    similar(course, ASSIGNMENT, course.root / "ranking.json")
    assert "/ranking.json" in (course.root / ".gitignore").read_text().splitlines()


def test_a_disguised_copy_is_found_and_shown_side_by_side_as_text(course):
    hand_in(course, "author", copier(course, 1))
    hand_in(course, "copier", copier(course, 2, DISGUISED, ESSAY.replace("enough", "lots")))
    assert ranking(course) == [{"author", "copier"}]
    similar(course, ASSIGNMENT)
    page = BeautifulSoup((course.root / "reports/shapes-similar.html").read_text(), "html.parser")
    marked = " ".join(mark.text for mark in page.select(".side mark"))
    assert "len(grid.pop())" in marked
    assert "<b>sugar cube</b>" in marked


def test_two_identical_notebooks_stand_out_even_in_a_tiny_class(course):
    for number in range(3, 30):
        shutil.rmtree(course.path("submitted", f"simulated-{number}"))
    for student in "ab":
        hand_in(course, student, copier(course, 1))
    assert ranking(course) == [{"a", "b"}]


def test_an_earlier_term_is_compared_too(course, tmp_path):
    earlier = write_course(tmp_path / "last-term")
    hand_in(earlier, "senior", copier(earlier, 1))
    hand_in(course, "junior", copier(course, 2, DISGUISED))
    assert ranking(course, earlier=[earlier.root]) == [{"junior", "last-term/senior"}]
    with pytest.raises(CourseError, match="this term's own work"):
        ranking(course, earlier=[course.root])


def test_answers_in_a_python_file_are_compared(course):
    model = "def area(side):\n    ### BEGIN SOLUTION\n    return side**2\n    ### END SOLUTION"
    course.path("source", ASSIGNMENT, "tiles.py").write_text(model)
    for number, code in enumerate([ODD, DISGUISED]):
        work = honest(course, 40 + number).write("question-why", ESSAY)
        hand_in(course, f"copier-{number}", {"shapes.ipynb": work, "tiles-1.py": code.encode()})
    similar(course, ASSIGNMENT)
    page = BeautifulSoup((course.root / "reports/shapes-similar.html").read_text(), "html.parser")
    assert "len(grid.pop())" in " ".join(mark.text for mark in page.select(".side mark"))
    assert "tiles.py" in [heading.get_text().split()[0] for heading in page("h4")]


def test_a_model_answer_that_many_have_lists_none_of_them_but_is_named(course, capsys):
    essay = f"{ESSAY} {ESSAY[::-1]} {' '.join(WORDS[:9])}"
    path = course.path("source", ASSIGNMENT, "shapes.ipynb")
    path.write_text(path.read_text().replace('"Eight."', json.dumps(essay)))
    for number in range(12):
        hand_in(course, f"simulated-{number}", honest(course, number).write("question-why", essay))
    assert ranking(course) == []
    assert "12 answers have most of the model answer's words" in capsys.readouterr().err


def test_a_leaked_model_answer_is_found(course):
    path = course.path("source", ASSIGNMENT, "shapes.ipynb")
    path.write_text(path.read_text().replace('"Eight."', json.dumps(f"{ESSAY} {ESSAY[::-1]}")))
    hand_in(course, "lucky", honest(course, 1).write("question-why", f"{ESSAY} {ESSAY[::-1]}"))
    assert {"lucky", "(model answers)"} in ranking(course)


def test_declared_partners_are_left_out(course, tmp_path):
    from perclib.lms.collect.command import collect

    download, roster = tmp_path / "download", tmp_path / "roster.csv"
    roster.write_text("id,name,group\none,Simulated One,A\ntwo,Simulated Two,A\n")
    for number, student in enumerate(["one", "two"]):
        (download / student).mkdir(parents=True)
        (download / student / "shapes.ipynb").write_bytes(bytes(copier(course, number + 40)))
    collect(course, ASSIGNMENT, download, roster, groups="group")
    assert ranking(course) == []


def listed(answers_by_student):
    """The pairs listed in a class that is given as each student's list of code answers."""
    students = [
        Author(
            str(number), {("nb", str(n)): Response(code, True) for n, code in enumerate(answers)}
        )
        for number, answers in enumerate(answers_by_student)
    ]
    ranking = Ranking([*students, Author(MODEL, {}, "model")], OwnMaterial([], []))
    return [{int(author.id) for author in pair.authors} for pair in ranking.pairs]


def program(question, style, chance):
    """One of a few styles, with a last line that some others will have too."""
    steps = [f"x = step{question}(x, {style}) + {line}" for line in range(3)]
    return "\n".join([*steps, f"print(x * {question} + {chance.randrange(12)})"])


@pytest.mark.parametrize(("size", "classes"), [(6, 40), (40, 20)])
def test_at_most_one_clean_class_in_twenty_lists_a_pair(size, classes):
    chance = Random(size)
    drawn = (
        [
            [program(question, chance.randrange(4), chance) for question in range(5)]
            for _ in range(size)
        ]
        for _ in range(classes)
    )
    assert sum(bool(listed(each)) for each in drawn) <= classes / 20


def test_able_students_who_all_write_the_usual_answers_are_not_listed():
    chance = Random(0)
    able = [[program(question, 0, Random(0)) for question in range(10)]] * 12
    rest = [[program(q, chance.randrange(9), chance) for q in range(10)] for _ in range(48)]
    assert listed([*able, *rest, rest[0]]) == [{12, 60}]


def test_identical_notebooks_of_short_answers_stand_out_in_a_class_of_six():
    answers = [[f"answer_{student} = {question}" for question in range(4)] for student in range(5)]
    assert listed([*answers, answers[0]]) == [{0, 5}]


def test_one_short_answer_in_common_lists_nobody_in_a_class_of_six():
    assert listed([[f"area = side ** {power}"] for power in (2, 2, 3, 4, 5, 6)]) == []
