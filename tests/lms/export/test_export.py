"""Marks leave in our own formats, or in the LMS's file with nothing else touched."""

import csv
import io
import json
import re

import pytest

from perclib.cli import main
from perclib.errors import CourseError
from perclib.lms.export.command import export
from tests.lms.tools import (
    CANVAS,
    CANVAS_UPLOAD,
    MOODLE,
    comment,
    configured,
    enter,
    files_in,
    notebook,
    submitted,
    zipped,
)

FROM_CANVAS = {f"kimalex_{n}_{n}_lesson.ipynb": notebook(n) for n in (11, 12)}
FROM_MOODLE = {f"Alex Kim_{n}_assignsubmission_file/l.ipynb": notebook(n) for n in (501, 502)}
FILLED = CANVAS_UPLOAD.format("21.25", "0.00")


@pytest.fixture
def canvas_class(course, hand_in):
    hand_in(FROM_CANVAS, CANVAS)
    enter(course, "11", essay=2.5)
    enter(course, "12", test=0)


@pytest.fixture
def moodle_class(course, hand_in):
    hand_in(FROM_MOODLE)
    enter(course, "alex-kim-501", essay=2.5)
    enter(course, "alex-kim-502", essay=4, extra=1)


@pytest.mark.usefixtures("canvas_class")
def test_json_has_the_published_shape_and_counts_waiting_answers(exported, capsys):
    _, zero, missing = json.loads(exported("json"))
    nothing = dict.fromkeys(("mistake", "line", "diagnosis", "comment"))
    assert zero == {
        "student": "12",
        "status": "graded",
        "auto_score": 0,
        "score": 0,
        "max_score": 10,
        "notes": [],
        "held_back": [{"kind": "unmarked", "reason": "A written answer waits for a marker."}],
        "group": None,
        "late_penalty": 0,
        "adjustment": 0,
        "exercises": {
            "test": {"score": 0, "max_score": 6, **nothing},
            "essay": {"score": None, "max_score": 4, **nothing},
            "bonus": {"score": 0, "max_score": 0, **nothing},
        },
    }
    assert (missing["status"], missing["score"]) == ("missing", None)
    assert "1 written answer still waits" in capsys.readouterr().err


@pytest.mark.usefixtures("canvas_class")
def test_csv_keeps_names_and_zeros_and_leaves_no_mark_empty(exported):
    rows = csv.DictReader(io.StringIO(exported("csv").decode("utf-8-sig")))
    assert [(row["name"], row["sis_id"], row["score"], row["essay"]) for row in rows] == [
        ("Kim, Alex", "00071", "8.5", "2.5"),
        ("Kim, Alex", "00072", "0", ""),
        ("Núñez, José", "00073", "", ""),
    ]


def test_a_students_text_is_never_a_formula(hand_in, exported):
    names = ["=1+1", "+1", "-1", "@SUM(1)", " =1", "x;=1+1", "x; @a"]
    hand_in(
        {f"{name}_{n}_assignsubmission_file/l.ipynb": notebook(n) for n, name in enumerate(names)}
    )
    text = exported("csv").decode()
    for separator in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    assert "'=1+1" in text


def in_german(text):
    rows = csv.reader(io.StringIO(text))
    return "".join(";".join(row).replace(".", ",") + "\r\n" for row in rows)


@pytest.mark.usefixtures("canvas_class")
@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.encode("utf-16"),
        lambda text: in_german(text).encode("utf-8-sig"),
        lambda text: in_german(text).encode("cp1252"),
        lambda text: re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', text).encode(),
        lambda text: f"My class, spring\n\n{text.upper()}\n,,,\n".encode(),
    ],
)
def test_canvas_gets_who_the_students_are_and_one_assignment_as_it_wrote_them(exported, saved):
    assert exported("canvas", saved(CANVAS)) == saved(FILLED)


@pytest.mark.usefixtures("canvas_class")
def test_marks_are_scaled_to_a_maximum_with_thousands(exported):
    assert b"akim,A,850.00\n" in exported("canvas", CANVAS.replace("25.00", '"1,000.00"'))


@pytest.mark.usefixtures("canvas_class")
def test_the_excused_and_the_unmatched_are_left_and_named(exported, capsys):
    template = CANVAS_UPLOAD.format("EX", "").replace("12,00072,akim2", "99,00099,other")
    assert exported("canvas", template).decode().splitlines() == template.splitlines()[:3]
    warnings = capsys.readouterr().err
    assert "left as EX (1): 11 (Kim, Alex)" in warnings
    assert "not matched in template.csv (1): 12 (Kim, Alex)" in warnings
    assert "Kim, Alex (99, other, 00099)" in warnings


@pytest.mark.usefixtures("canvas_class")
def test_a_column_is_never_guessed(exported):
    template = CANVAS.replace("hw (8)", "Homework 1 (8)")
    with pytest.raises(CourseError, match=r"--column: 'Quiz \(7\)', 'Homework 1 \(8\)'"):
        exported("canvas", template)
    with pytest.raises(CourseError, match="several columns"):
        exported("canvas", CANVAS.replace("Quiz", "HW"))
    for column in ("homework 1", "Homework 1 (8)", "8"):
        assert b"akim,A,21.25\n" in exported("canvas", template, column)


@pytest.mark.usefixtures("canvas_class")
def test_a_formula_that_the_lms_wrote_becomes_text(exported):
    assert b"akim,'=A1,21.25" in exported("canvas", CANVAS.replace("akim,A,", "akim,=A1,"))


def test_a_student_is_never_guessed_from_a_name(course, hand_in, exported):
    hand_in({"José Núñez.ipynb": notebook(1)})
    enter(course, "José-Núñez")
    with pytest.raises(CourseError, match="--roster"):
        exported("canvas", CANVAS)
    hand_in({"José Núñez.ipynb": notebook(1)}, CANVAS)
    assert b"jnunez,B,15.00\n" in exported("canvas", CANVAS)


@pytest.mark.usefixtures("moodle_class")
def test_moodles_worksheet_is_filled_up_to_its_maximum(exported, capsys):
    filled = MOODLE.replace('grading",,', 'grading",85.00,').replace('late",,', 'late",100.00,')
    assert exported("moodle", MOODLE) == filled.encode()
    assert "Held to the maximum" in capsys.readouterr().err


@pytest.mark.usefixtures("moodle_class")
def test_a_translated_worksheet_is_filled_too(exported):
    sheet = (
        "ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Abgabe)\n"
        "Teilnehmer/in501;Alex Kim;Abgegeben;{};20,00;Freitag, 5. März 2027, 16:59\n"
        "Teilnehmer/in502;Alex Kim;Abgegeben;{};20,00;Freitag, 5. März 2027, 18:00\n"
    )
    assert exported("moodle", sheet.format("", "3,00")) == sheet.format("17,00", "20,00").encode()


@pytest.mark.usefixtures("moodle_class")
@pytest.mark.parametrize(
    ("format", "template", "cause"),
    [
        ("canvas", None, "needs --template"),
        ("csv", CANVAS, "go with --format"),
        ("canvas", MOODLE, "no Points Possible row"),
        ("moodle", CANVAS, "not a Moodle grading worksheet"),
        ("moodle", MOODLE.replace(" 50", " 90"), "Nobody in template.csv"),
        ("moodle", MOODLE.replace("Maximum Grade", "Scale"), "on a scale"),
        ("moodle", MOODLE.replace("100.00", "0.00"), "line 2: the maximum"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_the_wrong_template_is_named_and_nothing_is_written(
    exported, tmp_path, format, template, cause
):
    with pytest.raises(CourseError, match=cause):
        exported(format, template)
    assert not (tmp_path / "out").exists()


def test_the_template_is_never_overwritten(course, tmp_path):
    (tmp_path / "template.csv").write_text(CANVAS)
    (tmp_path / "link.csv").symlink_to("template.csv")
    with pytest.raises(CourseError, match="the template itself"):
        export(course, "hw", "canvas", tmp_path / "link.csv", tmp_path / "template.csv")


@pytest.mark.usefixtures("canvas_class")
def test_an_extension_for_nobody_or_for_two_is_named(course, capsys):
    extensions = dict.fromkeys(("typo", "AKIM2", "Alex Kim"), "2027-03-08 17:00 UTC")
    export(configured(course, f'c.Deadlines.extensions = {{"hw": {extensions}}}'), "hw")
    warnings = capsys.readouterr().err
    assert re.search(r"'Alex Kim' is not applied.* 11 \(Kim, Alex\) or 12 \(Kim", warnings)
    assert re.search("'typo' is not applied.* lists the ids", warnings)
    assert "AKIM2" not in warnings


@pytest.mark.usefixtures("canvas_class")
def test_markers_comments_reach_csv_and_json(course, exported):
    comment(course, "11", '=Say "why", too.\nSee above.')
    assert json.loads(exported("json"))[0]["exercises"]["essay"]["comment"].endswith("\nSee above.")
    rows = csv.DictReader(io.StringIO(exported("csv").decode("utf-8-sig"), newline=""))
    said = [row["comments"].partition(": ")[2] for row in rows]
    assert said == ['=Say "why", too.\nSee above.', "", ""]


@pytest.mark.usefixtures("canvas_class")
def test_an_archive_exports_and_stays_as_it_is(course, exported):
    expected, before = exported("json"), files_in(course.root)
    for path in (course.root, *course.root.rglob("*")):
        path.chmod(path.stat().st_mode & ~0o222)
    try:
        assert exported("json") == expected
        assert files_in(course.root) == before
    finally:
        for path in (course.root, *course.root.rglob("*")):
            path.chmod(path.stat().st_mode | 0o200)


def test_an_empty_class_or_a_misleading_file_name_is_refused(course, tmp_path):
    with pytest.raises(CourseError, match="perclib collect"):
        export(course, "hw")
    with pytest.raises(CourseError, match="--format json"):
        export(course, "hw", output=tmp_path / "marks.json")


def test_a_simulated_class_of_600_goes_from_canvas_and_back(course, monkeypatch):
    """Names repeat, every tenth student zips their work, and every fiftieth hands in nothing."""
    ids = range(1001, 1601)
    handed_in = [n for n in ids if n % 50]
    files = {}
    for n in handed_in:
        name, content = "lesson.ipynb", notebook(n)
        if n % 10 == 0:
            name, content = "work.zip", zipped({f"work/{name}": content})
        files[f"simulatedstudent{n % 400}_{n}_{n + 7000}_{name}"] = content

    def gradebook(mark):
        rows = (f'"Simulated, Student {n % 400}",{n},s{n},A,{mark(n)}\n' for n in ids)
        return "Student,ID,SIS Login ID,Section,hw (8)\n    Points Possible,,,,50\n" + "".join(rows)

    (course.root / "download.zip").write_bytes(zipped(files))
    (course.root / "grades.csv").write_text(gradebook(lambda n: ""))
    monkeypatch.chdir(course.root)
    assert main(["collect", "hw", "download.zip", "--roster", "grades.csv"]) == 0
    assert submitted(course) == {str(n): {"lesson.ipynb": notebook(n)} for n in handed_in}

    for score in range(7):
        enter(course, *(str(n) for n in handed_in if n % 7 == score), test=score)
    arguments = "export hw --format canvas --template grades.csv -o upload.csv --so-far"
    assert main(arguments.split()) == 0
    expected = gradebook(lambda n: f"{n % 7 * 5:.2f}" if n % 50 else "")
    assert (course.root / "upload.csv").read_text() == re.sub(r".*,\n", "", expected)
