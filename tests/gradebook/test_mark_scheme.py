import pytest

from perclib.course.folder import Course
from perclib.course.regions import Regions, flags, is_written, read_cells, split
from perclib.gradebook.mark_scheme import read_scheme
from perclib.gradebook.rubrics import Item, Rubric
from tests.tiny import REPOSITORY


def points(scheme):
    return [item.points for item in scheme.rubric.items]


@pytest.mark.parametrize("path", sorted(REPOSITORY.glob("source/*/*.ipynb")), ids=lambda p: p.stem)
def test_each_written_question_of_the_lessons_has_its_own_rubric(path):
    written = [cell for cell in read_cells(path) if is_written(cell)]
    assert written
    for cell in written:
        text = split(cell["source"], Regions(Course(REPOSITORY).config).solution)[1]
        model, _, rubric = read_scheme(text, "", flags(cell)["points"])
        assert model and "Mark scheme" not in model
        assert 3 <= len(rubric.items) <= 9
        assert all(item.criterion != item.sentence != "" for item in rubric.items)


@pytest.mark.parametrize("heading", ["**Mark scheme.**", "### Marking scheme", "MARK SCHEME:"])
@pytest.mark.parametrize("number", ["-0.5", "−0,5", "– .5 marks"])
def test_an_item_is_read_however_it_is_typed(heading, number):
    text = f"Model.\n\n{heading}\n\n* ({number}) Too\n  vague.\n  > Be\n  > exact."
    model, advice, rubric = read_scheme(text, "", 2)
    assert (model, advice, rubric.from_full) == ("Model.", "", True)
    assert rubric.items == (Item(0, -0.5, "Too vague.", "Be exact."),)


def test_a_scheme_in_plain_words_keeps_them_from_the_student():
    scheme = read_scheme("Model.", "1 mark for the cause. 2 marks: the cure.", 3)
    assert points(scheme) == [3, 1, 2, 0]
    assert not any(item.sentence for item in scheme.rubric.items)
    assert points(read_scheme("Model.", "Be generous.", 3)) == [0, -1.5, -3]


def test_a_scheme_in_code_is_its_comments():
    source = "x = 1\n# Mark scheme:\n# - (+1) Prints it.\n#   > Good.\nprint(x)"
    model, _, rubric = read_scheme(source, "", 1, code=True)
    assert (model, rubric.items) == ("x = 1\nprint(x)", (Item(0, 1, "Prints it.", "Good."),))


def test_a_mark_stays_between_nothing_and_full():
    down = Rubric(2, True, (Item(1, 0, "", ""), Item(2, -1.5, "", ""), Item(3, -1, "", "")))
    assert [down.score(ids) for ids in ([], [1], [2], [2, 3])] == [None, 2, 0.5, 0]
    assert [down.rivals(item) for item in down.items] == [[2, 3], [1], [1]]
