"""Labs are imported, built and graded."""

import pytest

from perclib.authoring.importing.command import import_lab
from perclib.authoring.init import init
from perclib.authoring.pack.command import pack
from perclib.course.folder import files_in, write_files
from perclib.errors import CourseError
from perclib.exercises.catalogue import Catalogue
from perclib.gradebook.opening import class_marks
from perclib.grading.grade import grade
from tests.authoring.importing.labs import question, write

MODULE = """import numpy as np


class Ruler:
    def __init__(self, origin):
        self.origin = origin

    def distances(self, X):
        # *****START OF YOUR CODE*****
        offsets = X - self.origin
        return np.sqrt(np.sum(offsets**2, axis=1))
        # *****END OF YOUR CODE*****
"""
GIVEN = """import numpy as np
from tools.ruler import Ruler
X = np.random.default_rng(0).normal(size=(40, 2))"""
CALL = "far = Ruler(np.ones(2)).distances(X)"


@pytest.fixture
def course(tmp_path):
    return init(tmp_path / "course", empty=True)


def text_of(course, step):
    return b"".join(files_in(course.path(step, "lab")).values()).decode()


def test_a_worksheet_with_a_module_is_released_without_answers_and_graded(course, tmp_path):
    write_files(folder := tmp_path / "old", {"tools/ruler.py": MODULE.encode()})
    worksheet = write(folder / "w.ipynb", GIVEN, CALL, "md:Average (2 points)", "mean = ...")
    answers = write(folder / "a.ipynb", GIVEN, CALL, "md:Average (2 points)", "mean = far.mean()")
    before = files_in(folder)
    import_lab(course, worksheet, "lab", answers)
    assert files_in(folder) == before
    assert "mean = ..." in text_of(course, "release")
    for secret in ("far.mean", "offsets"):
        assert secret not in text_of(course, "release")

    notebook, module = map(
        files_in(course.path("solution", "lab")).get, ("w.ipynb", "tools/ruler.py")
    )
    work = {
        "forgot": {"w.ipynb": notebook},
        "right": {"w.ipynb": notebook, "tools/ruler.py": module},
        "slip": {"w.ipynb": notebook, "ruler-1.py": module.replace(b"X - self", b"X + self")},
    }
    for student, files in work.items():
        write_files(course.path("submitted", student, "lab"), files)
    grade(course, "lab", jobs=1)
    forgot, right, slip = class_marks(course, "lab")
    assert [mark.score for mark in right.marks] == [1, 2]
    assert forgot.marks[0].score == 0
    assert "tools/ruler.py holds answers, but was not handed in." in str(forgot)
    assert (slip.marks[0].verdict.line, slip.marks[1].score) == (10, 2)

    pack(course, output=tmp_path / "lab.zip")
    course.path("release", "lab", "tools", "ruler.py").write_bytes(module)
    with pytest.raises(CourseError, match="not what source/ makes"):
        pack(course, output=tmp_path / "lab.zip")


def test_an_otter_master_keeps_its_points_hidden_tests_and_files(course, tmp_path, capsys):
    write_files(tmp_path / "old", {"notes.txt": b"Read me.", "held.txt": b"4"})
    hidden = "# HIDDEN\nsize == int(open('held.txt').read())"
    master = write(
        tmp_path / "old" / "master.ipynb",
        "raw:# ASSIGNMENT CONFIG\nfiles: [notes.txt]\nsolutions_pdf: true",
        *question("name: q1\npoints: 4", "size = 2 + 2 # SOLUTION", "size != 0", hidden),
        *question("name: q2\nmanual: true\npoints: 3", "md:It is even."),
    )
    import_lab(course, master, "lab")
    said = capsys.readouterr().out
    for news in ("Points: 7.", "solutions_pdf", "A blank passed test-q1"):
        assert news in said
    assert list(files_in(course.path("release", "lab"))) == ["master.ipynb", "notes.txt"]
    assert "assert size == int(" in text_of(course, "source")
    for secret in ("2 + 2", "held.txt", "It is even"):
        assert secret not in text_of(course, "release")


def test_checks_beside_a_labs_own_tests_try_enough_and_let_a_slip_cost_once(
    course, tmp_path, capsys
):
    # Only one row is large, and the usual samples miss it.
    answer = """def halved(x):
    top = max(x)
    # BEGIN SOLUTION
    while top > 50:
        top = top / 2
    return top
    # END SOLUTION
rows = [*range(5), 400, *range(5, 29)]
halved(rows)"""
    variables = "low = min(rows) # SOLUTION\nrest = rows[low:] # SOLUTION"
    # Most samples lack the second class, whose mean is then NaN.
    means = """def means(x, y):
    return [x[y == j].mean() for j in range(2)] # SOLUTION
found = means(np.arange(30.0), (np.arange(30) < 6).astype("int8"))"""
    scaled = "top = halved(rows) # SOLUTION\nscaled = np.array(rows) / top # SOLUTION"
    master = write(
        tmp_path / "master.ipynb",
        "import numpy as np",
        *question("name: q1", answer, "halved([60]) == 30"),
        *question("name: q2", variables, "low == 0"),
        *question("name: q3", means, "found == [17.5, 2.5]"),
        *question("name: q4", scaled, "some = scaled[4:6]\nnp.allclose(some, [0.08, 8])"),
    )
    import_lab(course, master, "lab")
    checks = Catalogue.of(course.root, "lab")
    assert ["400" in case.code for case in checks["halved"].cases] == [False, False, True]
    assert "int8" in checks["means"].cases[0].code
    assert "The check low leaves out rest," in capsys.readouterr().out

    slip = course.path("solution", "lab", "master.ipynb").read_bytes().replace(b"p / 2", b"p / 3")
    work = {"once": slip, "twice": slip.replace(b") / top", b") * top")}
    for student, notebook in work.items():
        write_files(course.path("submitted", student, "lab"), {"master.ipynb": notebook})
    grade(course, "lab", jobs=1)
    lost = [
        [mark.name for mark in each.marks if mark.score < mark.max_score]
        for each in class_marks(course, "lab")
    ]
    assert lost == [["test-q1"], ["test-q1", "test-q4"]]


def test_only_what_students_are_told_to_set_and_chance_does_not_move_is_checked(course, tmp_path):
    given = "import numpy as np\nx = np.arange(1.5, 9)\nmixed = np.random.permutation"
    shown = "\nfor k in sums:\n    print(k)"
    cells = [
        ("# Set low and `high`.", "low = x.min()\nwidth = np.ptp(x)\nhigh = low + width"),
        ("# Import NumPy again.", "import numpy as np"),
        ("# Find the mean.", "mean = x.mean()"),
        (f"sums = []\n...{shown}", f"sums = []\nfor k in (2, 3):\n    sums += [sum(x**k)]{shown}"),
        ("choice = ...", "choice = 'b'"),
        ("order = ...", "order = mixed(x)"),
        ("first = ...", "first = order[0]"),
    ]
    worksheet = write(tmp_path / "w.ipynb", given, *(blank for blank, _ in cells))
    answers = write(tmp_path / "a.ipynb", given, *(solved for _, solved in cells))
    import_lab(course, worksheet, "lab", answers)
    checks = Catalogue.of(course.root, "lab").values()
    assert [check.defined for check in checks] == [["low", "high"], ["sums"], ["choice"]]


def test_model_answers_that_do_not_run_leave_no_assignment(course, tmp_path):
    lab = write(tmp_path / "lab.ipynb", "# BEGIN SOLUTION\nx = gone\n# END SOLUTION")
    with pytest.raises(CourseError, match=r"(?s)Nothing was imported.*NameError"):
        import_lab(course, lab, "lab")
    assert [*course.path("source").iterdir(), *(course.root / "exercises").iterdir()] == []


def test_an_answer_that_ends_by_showing_its_result_is_checked_and_a_blank_is_no_mistake(
    course, tmp_path
):
    given = "import numpy as np\nx = np.arange(1.0, 9.0)"
    worksheet = write(tmp_path / "w.ipynb", given, "top = None", "md:Now `mean`.", "# YOUR CODE")
    answers = write(
        tmp_path / "a.ipynb", given, "top = x.max()", "md:Now `mean`.", "mean = x.mean()\nmean"
    )
    import_lab(course, worksheet, "lab", answers)
    write_files(course.path("submitted", "blank", "lab"), files_in(course.path("release", "lab")))
    grade(course, "lab", jobs=1)
    (blank,) = class_marks(course, "lab")
    assert {mark.name: mark.verdict.status for mark in blank.marks} == dict.fromkeys(
        ("top", "mean"), "not-attempted"
    )
