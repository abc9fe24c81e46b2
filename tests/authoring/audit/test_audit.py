import re
import shlex

import pytest

from perclib.authoring.audit.command import audit
from perclib.authoring.audit.mutants import mutants
from perclib.cli import main
from perclib.course.folder import CONFIG_FILE
from perclib.errors import CourseError
from tests import tiny
from tests.tiny import ANSWER, DEFINITION, TEST, write_course


def test_the_authors_page_works_as_written(tmp_path, monkeypatch, capsys):
    course = write_course(tmp_path, definition=tiny.SHORT_DEFINITION, test=tiny.CHECK)
    (commands,) = tiny.code_blocks("docs/authoring.md", "console")
    monkeypatch.chdir(tmp_path)
    assert [main(shlex.split(line)[2:]) for line in commands.splitlines()] == [0, 0]
    assert "1 mistakes named" in capsys.readouterr().out
    assert course.path("release", tiny.ASSIGNMENT, "checks.json").is_file()


def without_line(text):
    return "\n".join(line for line in DEFINITION.splitlines() if text not in line)


@pytest.mark.parametrize(
    ("change", "shortfall"),
    [
        (
            {"definition": without_line("on the -1 side")},
            "the check takes mistake signed for: right",
        ),
        (
            {"definition": DEFINITION.replace("b=3)", "b=0)").replace("4]), b=1)", "4]), b=0)")},
            "mutant .* passes the student's check but not the grader",
        ),
        (
            {"definition": DEFINITION.replace('{" / np.linalg.norm(w)": ""}', '{"abs": "1 * "}')},
            "takes mistake not-scaled for: signed",
        ),
        ({"definition": DEFINITION.replace(") ** 0.5", ")")}, "correct answer 3 is marked wrong"),
        ({"definition": DEFINITION + "\nEXERCISES[0].correct.pop()"}, "in 3 styles, not 2"),
        ({"answer": ANSWER.replace("return ", "return 1 * ")}, "mutant .* survives"),
        ({"definition": DEFINITION + "\nEXERCISES[0].hidden.clear()"}, "memorised results"),
        ({"definition": DEFINITION.replace("hints=[", "forbidden=['abs'], hints=[")}, "uses abs"),
        (
            {"test": "assert type(distance([1], [1], 0)) is int\n" + TEST},
            "correct answer 2 fails the test cell",
        ),
    ],
)
def test_a_weakened_exercise_fails_the_audit(tmp_path, change, shortfall):
    course = write_course(tmp_path, **change)
    course.config.Audit.strict = [tiny.ASSIGNMENT]
    with pytest.raises(CourseError, match=f"distance: .*{shortfall}"):
        audit(course)


def test_a_short_answer_passes_with_a_declared_equivalent_mutant(tmp_path, capsys):
    mutant = "return abs(x @ w + b) / np.linalg.norm(w)"
    declared = f"equivalent={{{mutant!r}: 'Times one.'}}, hints=["
    answer = ANSWER.replace("return ", "return 1 * ")
    audit(write_course(tmp_path, answer=answer, definition=DEFINITION.replace("hints=[", declared)))
    assert "is equivalent. Times one." in capsys.readouterr().out


def test_a_mutant_that_no_data_tells_from_a_cell_is_only_advice(tmp_path, capsys):
    definition = "from perclib.exercises import Exercise\nEXERCISES = [Exercise(name='distance')]"
    answer = "### BEGIN SOLUTION\ndistance = 1 * abs(2 - 7) + 3\n### END SOLUTION"
    audit(course := write_course(tmp_path, answer=answer, definition=definition))
    assert "Advice for distance: mutant `distance = abs(2 - 7) + 3`" in capsys.readouterr().out
    course.config.Audit.strict = [tiny.ASSIGNMENT]
    with pytest.raises(CourseError, match=r"mutant .* survives"):
        audit(course)


def test_what_an_answers_cell_prints_is_not_shown(tmp_path, capsys):
    audit(write_course(tmp_path, answer=f"{ANSWER}\nprint('You found')"))
    assert "You found" not in capsys.readouterr().out


def test_a_courses_own_delimiters_say_what_the_student_writes(tmp_path, capsys):
    answer = ANSWER.replace("    ### BEGIN", "    unused = 1 + 2\n    ### BEGIN")
    course = write_course(tmp_path, answer=answer.replace("SOLUTION", "ANSWER"))
    with (course.root / CONFIG_FILE).open("a") as config:
        config.write('c.ClearSolutions.begin_solution_delimeter = "BEGIN ANSWER"\n')
        config.write('c.ClearSolutions.end_solution_delimeter = "END ANSWER"\n')
    audit(course)
    assert re.search(r"(\d+) of \1 mutants killed", capsys.readouterr().out)


def test_mutants_change_operators_comparisons_constants_and_statements():
    source = "def f(x):\n    x += 2\n    return x < 0\nuntouched = 1 + 1"
    changes = set(mutants(source, {2, 3}).values())
    assert {"x -= 2", "x = 2", "x += 3", "return x <= 0", "without x += 2"} <= changes
    assert not any("untouched" in change for change in changes)
