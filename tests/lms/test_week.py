"""docs/week.md, followed as it is typed, with a short lesson in the first one's place."""

import csv
import shlex
import shutil
import zipfile
from pathlib import Path

from perclib.authoring.simulated import hand_in
from perclib.cli import main
from perclib.course.folder import Course
from tests.lms.tools import MOODLE, marks_of, unpacked, unzipped, zipped
from tests.report.marked import MODEL_ANSWER, written_cell
from tests.tiny import DEFINITION_FILE, NOTEBOOK, code_blocks, nbgrader_gradebook, write_course

LESSON = "01-perceptron"
COMMENT = "Say which way the boundary moves."
RESCALED = "That makes 70 of 100."
IN_MOODLE = (
    f"<p>Comments on your work: <br>question: {COMMENT} <br>In all: 3.5 of 5. {RESCALED}</p>"
)


def shorten_the_lesson(course):
    """To 2 marks for code and 3 for a written answer. The demo's test has the real one."""
    question = written_cell(MODEL_ANSWER, "question", solution=True, grade=True, points=3)
    write_course(course.root, more=[question])
    course.path("source", NOTEBOOK).replace(*course.notebooks(LESSON))
    shutil.rmtree(exercises := course.root / "exercises" / LESSON)
    (course.root / DEFINITION_FILE).parent.rename(exercises)
    (course.root / "docs" / "teaching" / f"{LESSON}.md").unlink()


def right_and_blank_work(course):
    hand_in(course, LESSON, 1)
    right = course.path("submitted", "simulated-001", LESSON, "perceptron.ipynb").read_text("utf-8")
    shutil.rmtree(course.path("submitted"))
    with zipfile.ZipFile("lesson-1.zip") as bundle:
        (blank,) = (bundle.read(name) for name in bundle.namelist() if name.endswith(".ipynb"))
    return right, blank.decode()


def mark(course, student):
    """As `perclib mark` would, which has its own tests."""
    place = "question", "perceptron", LESSON, student
    with nbgrader_gradebook(course) as gradebook:
        gradebook.find_grade(*place).manual_score = 1.5
        gradebook.find_comment(*place).manual_comment = COMMENT
        gradebook.db.commit()


def test_the_week_goes_as_its_page_says(tmp_path, monkeypatch, canvas):
    """The same class is in both LMSs, so that every command of the page applies."""

    def students_hand_in(course):
        right, blank = right_and_blank_work(course)
        for user, login, work in ((11, "akim", right), (12, "akim2", blank)):
            canvas.enrol(user, "Kim, Alex")
            canvas.users[user] |= {"login_id": login, "email": f"{login}@example.org"}
            canvas.hand_in([user], {"perceptron (1).ipynb": work})
        folder = "Alex Kim_{}_assignsubmission_file/perceptron.ipynb".format
        files = {"submissions.zip": zipped({folder(501): right, folder(502): blank})}
        unpacked(course.root, files | {"worksheet.csv": MOODLE, "akim2.ipynb": right})

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("builtins.input", lambda _: "y")
    before = {"build": shorten_the_lesson, "collect": students_hand_in}
    for line in "\n".join(code_blocks("docs/week.md", "sh")).splitlines():
        program, command, *arguments = shlex.split(line)
        arguments = [canvas.address if "://" in word else word for word in arguments]
        if step := before.pop(command, None):
            step(Course(Path.cwd()))
        if program == "cd":
            monkeypatch.chdir(command)
        elif command == "mark":
            mark(Course(Path.cwd()), "11")
        else:
            assert (program, main([command, *arguments])) == ("perclib", 0), line

    # 2 marks for code and 1.5 by hand, of 5.
    score, ((said, (page,)),) = canvas.seen_by(11)
    assert (score, canvas.seen_by(12)[0]) == (14, 0)
    assert COMMENT in said and COMMENT in page
    assert Path("upload.csv").read_text("utf-8") == (
        MOODLE.replace('grading",,', 'grading",70.00,')
        .replace('late",,', 'late",0.00,')
        .replace('4:59 PM",-,', f'4:59 PM",-,{IN_MOODLE}')
    )
    pages = unzipped("pages.zip")
    assert [name for name in pages if COMMENT.encode() in pages[name]] == [
        "Alex Kim_501_assignsubmission_file/perceptron.html"
    ]
    rows = csv.DictReader(Path("marks.csv").read_text("utf-8-sig").splitlines())
    assert [(row["status"], row["score"]) for row in rows] == [
        *(("graded", "3.5"), ("graded", "0"), ("missing", ""))
    ]
    assert "Núñez" in Path("reports", f"{LESSON}.html").read_text("utf-8")
    assert marks_of(Course(Path.cwd()), LESSON)["12"].score == 2
