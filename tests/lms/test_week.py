"""docs/week.md, followed as it is typed, with a short lesson in the first one's place."""

import csv
import shlex
import shutil
import zipfile
from pathlib import Path

from perclib.authoring.simulated import hand_in
from perclib.cli import main
from perclib.folder import Course
from tests.lms.tools import CANVAS, CANVAS_UPLOAD, MOODLE, unpacked, zipped
from tests.report.marked import MODEL_ANSWER, written_cell
from tests.tiny import NOTEBOOK, code_blocks, write_course

LESSON = "01-perceptron"
COMMENT = "Say which way the boundary moves."
IN_MOODLE = f"<p>Comments on your work:<br>question: {COMMENT}<br>In all: 3.5 of 5.</p>"


def as_in_the_week(grades):
    return grades.replace("hw (8)", "Homework 1 (8)").replace("25.00", "50.00")


def shorten_the_lesson(course):
    """To 2 marks for code and 3 for a written answer. The demo's test has the real one."""
    question = written_cell(MODEL_ANSWER, "question", solution=True, grade=True, points=3)
    write_course(course.root, more=[question])
    course.path("source", NOTEBOOK).replace(*course.notebooks(LESSON))
    (course.root / "docs" / "teaching" / f"{LESSON}.md").unlink()


def download(course):
    """From the LMS: right work, blank work, and none. Later, right work by email."""
    hand_in(course, LESSON, 1)
    right = course.path("submitted", "simulated-001", LESSON, "perceptron.ipynb").read_bytes()
    shutil.rmtree(course.path("submitted"))
    with zipfile.ZipFile("lesson-1.zip") as bundle:
        (blank,) = (bundle.read(name) for name in bundle.namelist() if name.endswith(".ipynb"))
    work = {"kimalex_11_1_perceptron (1).ipynb": right, "kimalex_12_2_perceptron.ipynb": blank}
    files = {
        "submissions.zip": zipped(work),
        "grades.csv": as_in_the_week(CANVAS),
        "worksheet.csv": MOODLE,
    }
    unpacked(course.root, files | {"akim2.ipynb": right})


def mark(course):
    place = "question", "perceptron", LESSON, "11"
    with course.gradebook() as gradebook:
        gradebook.find_grade(*place).manual_score = 1.5
        gradebook.find_comment(*place).manual_comment = COMMENT
        gradebook.db.commit()


def test_the_week_goes_as_its_page_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    instructors_part_before = {"build": shorten_the_lesson, "collect": download, "report": mark}
    for line in "\n".join(code_blocks("docs/week.md", "sh")).splitlines():
        program, command, *arguments = shlex.split(line)
        if program == "cd":
            monkeypatch.chdir(command)
            continue
        if step := instructors_part_before.pop(command, None):
            step(Course(Path.cwd()))
        assert (program, main([command, *arguments])) == ("perclib", 0), line

    # 2 marks for code and 1.5 by hand, of 5.
    uploads = Path("upload.csv").read_text("utf-8"), Path("upload-moodle.csv").read_text("utf-8")
    assert uploads == (
        as_in_the_week(CANVAS_UPLOAD.format("35.00", "0.00")),
        MOODLE.replace('grading",,', 'grading",70.00,')
        .replace('late",,', 'late",0.00,')
        .replace('4:59 PM",-,', f'4:59 PM",-,{IN_MOODLE}'),
    )
    rows = csv.DictReader(Path("marks.csv").read_text("utf-8-sig").splitlines())
    assert [(row["status"], row["score"]) for row in rows] == [
        *(("graded", "3.5"), ("graded", "0"), ("missing", ""))
    ]
    first, resubmitted = (
        Path("feedback", student, LESSON, "perceptron.html").read_text("utf-8")
        for student in ("11", "12")
    )
    assert COMMENT in first
    assert "<strong>2</strong> / 5" in resubmitted
    assert "Núñez" in Path("reports", f"{LESSON}.html").read_text("utf-8")
