"""A student's folder of autograded/: replaced whole, so that no reader meets half of one."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path

from nbformat import NotebookNode

from perclib.course.folder import Course, write_files
from perclib.repair.submission import fingerprint


class GradedFolders:
    """An assignment's graded notebooks. Opening it clears up after a grader that was killed."""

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

    def has_notebooks(self, student: str) -> bool:
        return any(self.folder(student).glob("*.ipynb"))

    def notebook(self, student: str, notebook_id: str, digest: str) -> bytes | None:
        """Its content, if that is still what a run with this digest wrote."""
        path = self.folder(student) / f"{notebook_id}.ipynb"
        content = path.read_bytes() if path.is_file() else b""
        return content if notebook_digest(content) == digest else None

    def put(self, student: str, files: Mapping[str, bytes]) -> None:
        if self._dry_run:
            return
        new, old = self._scratch / "new", self._scratch / "old" / student
        folder = self.folder(student)
        write_files(new, files)
        folder.parent.mkdir(exist_ok=True)
        if folder.exists():
            old.parent.mkdir()
            folder.rename(old)
        new.rename(folder)
        shutil.rmtree(self._scratch)


def notebook_digest(content: bytes) -> str:
    return fingerprint({"": content})


def notebook_bytes(notebook: NotebookNode) -> bytes:
    """A valid notebook as a file, without the slow checking and copying of nbformat.writes."""
    return json.dumps(notebook, sort_keys=True).encode() + b"\n"
