"""A tiny course, and downloads in each LMS's format, for the tests of collect and export."""

import io
import json
import zipfile

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader import api

from perclib.course.folder import Course
from perclib.gradebook.opening import class_marks, sync_assignment
from tests.tiny import nbgrader_gradebook

DAILY = 'c.AssignLatePenalties.plugin_class = "perclib.grading.deadlines.DailyPenalty"'
ZONE = 'c.Deadlines.timezone = "Europe/Berlin"'
SOLUTION = "### BEGIN SOLUTION\nx = 1\n### END SOLUTION"


def _cell(make, source, grade_id, *, solution=False, points=None):
    flags = {"grade_id": grade_id, "solution": solution, "grade": points is not None}
    flags |= {"locked": not solution, "schema_version": 3, "task": False}
    flags |= {} if points is None else {"points": points}
    return make(source, metadata={"nbgrader": flags})


def make_course(root):
    """Assignments hw and hw2: a test of 6 points, an essay of 4, and an optional exercise."""
    cells = [
        _cell(new_code_cell, SOLUTION, "answer", solution=True),
        _cell(new_code_cell, "assert x == 1", "test", points=6),
        _cell(new_markdown_cell, SOLUTION, "essay", solution=True, points=4),
        _cell(new_code_cell, "assert x > 1", "bonus", points=0),
    ]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    root.mkdir(exist_ok=True)
    (root / "nbgrader_config.py").write_text("c = get_config()\n")
    for assignment in ("hw", "hw2"):
        (root / "source" / assignment).mkdir(parents=True)
        path = root / "source" / assignment / "lesson.ipynb"
        nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
        sync_assignment(Course(root), assignment)
    return Course(root)


def configured(course, *lines):
    (course.root / "nbgrader_config.py").write_text("\n".join(["c = get_config()", *lines]))
    return Course(course.root)


def notebook(text):
    cell = {"cell_type": "markdown", "metadata": {}, "source": str(text)}
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]})


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def unpacked(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def submitted(course, assignment="hw"):
    """Each student's files, as text."""
    return {
        folder.parent.name: {name: data.decode() for name, data in files_in(folder).items()}
        for folder in course.path("submitted").glob(f"*/{assignment}")
    }


def kept(course, student):
    folder = course.root / "collected" / "hw" / "attempts" / student
    return {path.read_text() for path in folder.rglob("*.ipynb")}


def enter(course, *students, test=6, essay=None, extra=None):
    """Put marks in the gradebook, as nbgrader's autograder and formgrader would."""
    values = {
        "test": {"auto_score": test},
        "bonus": {"auto_score": 0},
        "essay": {"manual_score": essay, "extra_credit": extra},
    }
    with nbgrader_gradebook(course) as gradebook:
        db, assignment = gradebook.db, gradebook.find_assignment("hw")
        (lesson,) = assignment.notebooks
        known = {student.id for student in gradebook.students}
        db.add_all(api.Student(id=student) for student in students if student not in known)
        for student in students:
            work = api.SubmittedAssignment(assignment_id=assignment.id, student_id=student)
            copy = api.SubmittedNotebook(notebook_id=lesson.id, assignment=work)
            for cell in lesson.grade_cells:
                db.add(api.Grade(cell_id=cell.id, notebook=copy, **values[cell.name]))
            db.add_all(
                api.Comment(cell_id=cell.id, notebook=copy) for cell in lesson.solution_cells
            )
        db.commit()


def comment(course, student, text):
    with nbgrader_gradebook(course) as gradebook:
        gradebook.find_comment("essay", "lesson", "hw", student).manual_comment = text
        gradebook.db.commit()


def unzipped(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def marks_of(course, assignment="hw"):
    return {marks.student: marks for marks in class_marks(course, assignment)}


CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),hw (8),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,25.00,(read only)
"Kim, Alex",11,00071,akim,A,4.50,,90.00
"Kim, Alex",12,00072,akim2,A,EX,,
"Núñez, José",13,00073,jnunez,B,3.00,,60.00
"""
MOODLE = """\
Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 501","Alex Kim",akim@example.org,"Submitted for grading",,100.00,Yes,\
"Friday, 5 March 2027, 4:59 PM",-,
"Participant 502","Alex Kim",akim2@example.org,"Submitted for grading - 1 hour late",,100.00,Yes,\
"Friday, 5 March 2027, 6:00 PM",-,"two
lines"
"Participant 503","José Núñez",jnunez@example.org,"No submission",,100.00,Yes,-,-,
"""
CANVAS_UPLOAD = """\
Student,ID,SIS User ID,SIS Login ID,Section,hw (8)
,,,,,Manual Posting
    Points Possible,,,,,25.00
"Kim, Alex",11,00071,akim,A,{}
"Kim, Alex",12,00072,akim2,A,{}
"""
