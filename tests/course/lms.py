"""A tiny course, and downloads in each LMS's format, for the tests of collect and export."""

import io
import json
import zipfile

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader import api
from sqlalchemy import select, update

from perclib.folder import Course
from perclib.grading.gradebook import sync_assignment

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


def enter(course, student, *, test=6, essay=None, **by_hand):
    """Put marks in the gradebook as nbgrader's autograder and formgrader would."""
    with course.gradebook() as gradebook:
        gradebook.update_or_create_student(student)
        gradebook.update_or_create_submission("hw", student)
        for cell, score in {"test": test, "bonus": 0}.items():
            gradebook.find_grade(cell, "lesson", "hw", student).auto_score = score
        for column, value in {"manual_score": essay, **by_hand}.items():
            setattr(gradebook.find_grade("essay", "lesson", "hw", student), column, value)
        gradebook.db.commit()


def enter_for_all(course, students, test):
    """The same as `enter`, in one transaction."""
    with course.gradebook() as gradebook:
        db, assignment = gradebook.db, gradebook.find_assignment("hw")
        (lesson,) = assignment.notebooks
        for student in students:
            work = api.SubmittedAssignment(assignment_id=assignment.id, student_id=student)
            copy = api.SubmittedNotebook(notebook_id=lesson.id, assignment=work)
            db.add_all(api.Grade(cell_id=cell.id, notebook=copy) for cell in lesson.grade_cells)
        db.flush()
        for name, score in {"test": test, "bonus": 0}.items():
            cells = select(api.BaseCell.id).filter_by(name=name)
            db.execute(
                update(api.Grade).where(api.Grade.cell_id.in_(cells)).values(auto_score=score)
            )
        db.commit()
