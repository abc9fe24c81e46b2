"""What a marker is shown of a student's work."""

from bs4 import BeautifulSoup
from nbformat.v4 import new_markdown_cell

from perclib.gradebook.answers import is_added, with_added
from perclib.grading.grade import grade
from tests.grading import classroom
from tests.grading.classroom import ASSIGNMENT, Work, cell, write_lesson
from tests.marking.team import AREA, CODE, TASK, Site, lesson

MODULE = "def twice(x):\n    ### BEGIN SOLUTION\n    return x + x\n    ### END SOLUTION\n"


def parsed(reply):
    return BeautifulSoup(reply["html"], "html.parser")


def test_a_cell_added_below_an_answer_is_part_of_it(site):
    tab = site.tab()
    assert parsed(tab.open("near-2")).get_text().split()[-3:] == ["See", "my", "sketch."]


def test_the_instructors_cells_never_show_as_the_students(site, course):
    cells = lesson()
    cells[-1].source, cells[-2].source = "# reworded", "## Reworded since"
    write_lesson(course, cells)
    tab = site.tab()
    tab.call("overview")
    assert parsed(tab.open("short", TASK)).get_text().strip() == "A square with a lid."
    work = parsed(tab.call("work", id=site.ids["short"]))
    assert not any("The end" in own.get_text() for own in work.select(".own"))


def test_added_cells_are_known_in_a_notebook_that_nbgrader_graded_alone(course):
    source = [cell(name, f"{name}<!-- needs: x -->", new_markdown_cell) for name in ("one", "two")]
    graded = [source[0] | {"source": "Old words"}, {"source": "two"}, {"id": "x", "source": "Mine"}]
    assert list(map(is_added, with_added(graded, source, course.config))) == [False, False, True]


def test_the_figures_that_an_answer_drew_are_shown(site):
    tab = site.tab()
    assert [each["alt"] for each in parsed(tab.open("short", AREA))("img")] == ["area 2"]
    assert [each["alt"] for each in parsed(tab.open("formula", CODE))("img")] == ["my own"]


def test_unreadable_answers_are_kept_apart_from_blank_ones(site):
    tab = site.tab()
    states = {row["id"]: row["state"] for row in tab.call("answers")["rows"]}
    assert [states[site.ids[each]] for each in ("blank", "cut-short")] == ["blank", "unreadable"]
    answer = tab.open("cut-short")
    assert "could not be read" in answer["html"] and answer["auto"] is None
    assert tab.students(tab.open("blank")) == {"blank"}


def test_a_notebook_that_is_not_the_runs_is_not_shown(site, course):
    path = course.path("autograded", "short", ASSIGNMENT, "shapes.ipynb")
    path.write_text(path.read_text().replace("It doubles.", "It grows eightfold!"))
    assert "out of date" in site.tab().open("short")["html"]


def test_an_answer_in_a_python_file_is_shown_and_its_mark_belongs_to_that_file(tmp_path):
    def hand_in(area, twice):
        work = Work.of(course, {"answer-area": area})
        module = f"def twice(x):\n    return {twice}\n".encode()
        classroom.hand_in(course, "one", {"shapes.ipynb": work, "sums.py": module})
        grade(course, ASSIGNMENT, jobs=1)

    course, question = classroom.write_course(tmp_path), "shapes/test-twice"
    about = cell("about-twice", "## Doubling\n\nFill in sums.py.", new_markdown_cell)
    test = classroom.marking("twice", "from sums import twice", 2, "assert twice(3) == 6")
    write_lesson(course, [*lesson()[:3], about, test])
    course.path("source", ASSIGNMENT, "sums.py").write_text(MODULE)
    hand_in(classroom.AREA, "x * x")
    with Site(course).serving() as site:
        tab = site.tab()
        asked = tab.call("question", question=question)
        assert "Doubling" in asked["asked"]
        assert "return x + x" in BeautifulSoup(asked["model"], "html.parser").get_text()
        shown = parsed(answer := tab.open("one", question)).get_text()
        assert "sums.py" in shown and "return x * x" in shown and "def area" not in shown
        assert "sums.py" not in tab.open("one", AREA)["html"]
        tab.save(answer, typed=1)
        hand_in(classroom.WRONG_AREA, "x * x")
        assert tab.open("one", question)["score"] == 1
        hand_in(classroom.WRONG_AREA, "0")
        assert tab.open("one", question)["score"] is None
