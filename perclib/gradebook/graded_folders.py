"""A student's folder of autograded/: replaced whole, so that no reader meets half of one."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path

from nbformat import NotebookNode, from_dict

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.records import RECORD_FILE, Record, read_record


class GradedFolders:
    """For the gradebook's sole writer. Opening it clears up after a grader that was killed."""

    def __init__(self, course: Course, assignment: str, dry_run: bool = False) -> None:
        self._course, self._assignment, self._dry_run = course, assignment, dry_run
        # Beside the students' folders, to be on their file system; nbgrader skips dot-names.
        self._scratch = course.path("autograded", f".{assignment}.partial")
        if dry_run:
            return
        for old in self._scratch.glob("old/*"):
            if not self.folder(old.name).exists():
                self.folder(old.name).parent.mkdir(exist_ok=True)
                old.rename(self.folder(old.name))
        shutil.rmtree(self._scratch, ignore_errors=True)

    def folder(self, student: str) -> Path:
        return self._course.path("autograded", student, self._assignment)

    def record(self, student: str) -> Record | None:
        """None also if it is damaged, since grading again mends that."""
        try:
            return read_record(self._course, self._assignment, student)
        except CourseError as error:
            if error.__cause__ is None:
                raise
            return None

    def notebook(self, student: str, notebook_id: str) -> NotebookNode | None:
        try:
            found = json.loads((self.folder(student) / f"{notebook_id}.ipynb").read_bytes())
        except (OSError, ValueError):
            return None
        notebook: NotebookNode = from_dict(found)
        return notebook

    def put(self, student: str, files: Mapping[str, bytes], record: Record) -> None:
        if self._dry_run:
            return
        new, old = self._scratch / "new", self._scratch / "old" / student
        folder = self.folder(student)
        for name, content in {**files, RECORD_FILE: record.to_json().encode()}.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).write_bytes(content)
        folder.parent.mkdir(exist_ok=True)
        if folder.exists():
            old.parent.mkdir()
            folder.rename(old)
        new.rename(folder)
        shutil.rmtree(self._scratch)

    def amend(self, student: str, record: Record) -> None:
        """Replace the record alone."""
        if self._dry_run:
            return
        self._scratch.mkdir()
        (self._scratch / RECORD_FILE).write_text(record.to_json())
        (self._scratch / RECORD_FILE).replace(self.folder(student) / RECORD_FILE)
        self._scratch.rmdir()


def notebook_bytes(notebook: NotebookNode) -> bytes:
    """Valid by construction, so spared the checking, copying and indenting in nbformat.writes."""
    return json.dumps(notebook, sort_keys=True).encode() + b"\n"
