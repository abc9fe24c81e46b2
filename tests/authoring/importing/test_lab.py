"""Each format is read into nbgrader's cells. Nothing is run."""

import pytest
from nbformat.v4 import new_code_cell, new_output

from perclib.authoring.importing.lab import Lab
from perclib.course.folder import write_files
from perclib.course.regions import SOLUTION, flags, stubbed
from perclib.errors import CourseError
from perclib.exercises.cells import is_test
from tests.authoring.importing.labs import question, write

STUB = "# YOUR CODE HERE\nraise NotImplementedError()"


def read(folder, cells, answers=None):
    solved = write(folder / "answers.ipynb", *answers) if answers else None
    return Lab(write(folder / "lab.ipynb", *cells), solved, ["__pycache__"])


def released(lab):
    return [stubbed(cell.source, SOLUTION) for cell in lab.cells if flags(cell).get("solution")]


@pytest.mark.parametrize(
    ("answer", "blank"),
    [
        ("x = x + 1 # SOLUTION\nx", "x = ...\nx"),
        ("a, t['b'] = 1, 2  # SOLUTION", "a, t['b'] = ..."),
        ("f(x == 1) # SOLUTION", STUB),
        ("# Add one. # SOLUTION NO PROMPT\nx = 1 # SOLUTION", "x = ..."),
        ("x = 1  ##  SOLUTION: it's one\ny = 2 # solution", "x = ...\ny = ..."),
        ("f(1)  # SOLUTION NO PROMPT)\nz\nx = 1 # SOLUTION", "\nz\nx = ..."),
        (
            "# Solution\nz # solution of f\nx = 1 # SOLUTION",
            "# Solution\nz # solution of f\nx = ...",
        ),
        ("# BEGIN SOLUTION\nx = 1\n# END SOLUTION", STUB),
        (
            "seed(1) # SEED\ny = 2 # SOLUTION NO PROMPT\nz\nx = y # SOLUTION",
            "seed(1)\n\nz\nx = ...",
        ),
        ('f(1) # SOLUTION NO PROMPT\n""" # BEGIN PROMPT\nf(...)\n"""; # END PROMPT', "f(...)"),
    ],
)
def test_otters_prompts_are_what_students_see(tmp_path, answer, blank):
    assert released(read(tmp_path, question("name: q", answer))) == [blank]


def worth(points):
    return f'""" # BEGIN TEST CONFIG\npoints: {points}\n""" # END TEST CONFIG\nassert x'


@pytest.mark.parametrize(
    ("total", "tests", "points"),
    [
        ("", ["assert x", "assert x"], [0.5, 0.5]),
        ("", ["assert x", worth(2)], [0, 2]),
        ("", ["assert x", worth(0)], [1, 0]),
        ("points: 5", ["assert x", worth(1), "assert x"], [2, 1, 2]),
        ("points: [1, 3]", ["assert x", "assert x"], [1, 3]),
        ("points:\n  each: 2", ["assert x", "assert x"], [2, 2]),
    ],
)
def test_points_are_shared_by_otters_rule(tmp_path, total, tests, points):
    lab = read(tmp_path, question(f"name: q\n{total}", "x = 1 # SOLUTION", *tests))
    assert [flags(cell)["points"] for cell in lab.cells if is_test(cell)] == points


@pytest.mark.parametrize(
    ("code", "output"),
    [
        ("x == 3", None),
        ("y = x\nnp.isclose(y, 3)", None),
        ("[x, 'é']", new_output("execute_result", {"text/plain": "[3, 'é']"})),
        ("range(x)", new_output("execute_result", {"text/plain": "range(0, 3)"})),
        ("print('x is', x)", new_output("stream", text="x is 3\n")),
    ],
)
def test_a_test_of_outputs_becomes_an_assert(tmp_path, code, output):
    test = new_code_cell(code, outputs=[output] if output else [])
    *_, cell = read(tmp_path, question("name: q", "x = 3 # SOLUTION", test)).cells
    exec(f"import numpy as np\n{cell.source}", {"x": 3})
    with pytest.raises(AssertionError):
        exec(f"import numpy as np\n{cell.source}", {"x": 4})


def test_a_worksheets_answers_are_found_by_comparing(tmp_path):
    loop = "for i in range(3):\n    w = {}\n    print(i)"
    worksheet = ["md:# A lab", "n = 3", loop.format("..."), "# Draw it.", "md:Why?", "md:The end"]
    answers = ["md:# A lab.", "n=3\nprint(n)", loop.format("i"), "# Draw it.\nplot(w)", "md:Why?"]
    lab = read(tmp_path, worksheet, [*answers, "md:Because.", "md:The end", ""])
    assert released(lab)[:2] == [loop.format("..."), f"# Draw it.\n{STUB}"]
    assert [cell.source for cell in lab.cells[:2]] == ["# A lab", "n = 3"]
    assert lab.cells[-2].source == "=== BEGIN SOLUTION ===\nBecause.\n=== END SOLUTION ==="
    assert lab.notes == ["Other text in the answers: # A lab."]


def test_a_module_that_differs_holds_answers_only_if_it_has_a_blank(tmp_path):
    write_files(tmp_path / "blank", {"gap.py": b"x = ...", "helper.py": b"y = 1"})
    write_files(tmp_path / "solved", {"gap.py": b"x = 1", "helper.py": b"y = 2"})
    files = [
        write(tmp_path / each / "lab.ipynb", "import gap, helper") for each in ("blank", "solved")
    ]
    lab = Lab(*files, [])
    assert (list(lab.modules), lab.files["helper.py"]) == (["gap.py"], b"y = 1")


def test_only_the_files_that_it_names_are_taken(tmp_path):
    for name in ("a b.csv", "data/x.npy", "pkg/__init__.py", "pkg/__pycache__/x.pyc", "other.csv"):
        (tmp_path / "lab" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "lab" / name).touch()
    (tmp_path / "far.csv").touch()
    code = "import pkg\nread('a b.csv', join('data', name), '../far.csv', '.', '/')"
    lab = read(tmp_path / "lab", [code, "# START CODE HERE\nx = 1\n# END CODE HERE"])
    assert list(lab.files) == ["a b.csv", "data/x.npy", "pkg/__init__.py"]
    assert set(lab.notes) == {"../far.csv lies outside the notebook's folder."}


@pytest.mark.parametrize(
    ("cells", "answers", "cause"),
    [
        (["x = ..."], None, "No answer is marked.*--answers"),
        (["### YOUR CODE HERE\nx = 1\n### END YOUR CODE"], None, "has no `# BEGIN SOLUTION`"),
        (["from perckit import check, hint"], None, "has checks already"),
        (["x = 1"], ["x = 1"], "do not differ"),
        (["x = 1"], ["x = ..."], "swapped"),
        (["alpha = ..."], ["md:Quite another lab"], "not a copy"),
        (question("name: q", "x = 1 # SOLUTION")[:-1], None, "q has no `# END QUESTION`"),
        (question("points: 1", "x = 1 # SOLUTION"), None, "Cell 1: Field required.*name"),
        (question("name: [", "x = 1 # SOLUTION"), None, "not valid YAML"),
        (question("name: q", "# BEGIN SOLUTION\nx = 1"), None, "has no end"),
        (question("name: q\npoints: 1", "x = 1 # SOLUTION", worth(2)), None, "do not fit"),
    ],
)
def test_bad_input_is_named(tmp_path, cells, answers, cause):
    with pytest.raises(CourseError, match=cause):
        read(tmp_path, cells, answers)


def test_metadata_that_is_not_nbgraders_is_named(tmp_path):
    with pytest.raises(CourseError, match="damaged cell"):
        read(tmp_path, [new_code_cell("x = 1", metadata={"nbgrader": "answer"})])
