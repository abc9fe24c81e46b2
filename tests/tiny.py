"""A course with one quick exercise: the one that docs/authoring.md adds."""

import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.api import Gradebook

from perclib.course.folder import Course, files_in, put_scripts_on_path, write_files
from tests import forked

PATIENCE = 540  # seconds for any one command, so that a hang fails its own test
REPOSITORY = Path(__file__).parent.parent
ASSIGNMENT = "06-distance"
NOTEBOOK = f"{ASSIGNMENT}/distance.ipynb"
DEFINITION_FILE = f"exercises/{ASSIGNMENT}/definitions.py"


def code_blocks(page, language):
    text = (REPOSITORY / page).read_text("utf-8")
    return [block.rstrip() for block in re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)]


IMPORTS, ANSWER, CHECK, SHORT_DEFINITION = code_blocks("docs/authoring.md", "python")
DEFINITION = (REPOSITORY / "tests" / "distance_exercise.py").read_text("utf-8")
TEST = f"""{CHECK}
### BEGIN HIDDEN TESTS
from perclib.exercises import grade

grade("distance")
### END HIDDEN TESTS"""


def graded_cell(source, name, **flags):
    usual = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    return new_code_cell(source, id=name, metadata={"nbgrader": usual | flags | {"grade_id": name}})


def write_course(root, *, definition=DEFINITION, answer=ANSWER, test=TEST, more=()):
    cells = [
        new_code_cell(IMPORTS, id="imports"),
        graded_cell(answer, "answer-distance", solution=True),
        graded_cell(test, "test-distance", grade=True, locked=True, points=2),
        *more,
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    for folder in (f"exercises/{ASSIGNMENT}", f"source/{ASSIGNMENT}"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    shutil.copy(REPOSITORY / "nbgrader_config.py", root)
    (root / DEFINITION_FILE).write_text(definition, "utf-8")
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, root / "source" / NOTEBOOK)
    return Course(root)


def nbgrader_gradebook(course):
    """nbgrader's own, as its commands and the formgrader open it. Use it in a `with` block."""
    put_scripts_on_path()
    return Gradebook(course.directory.db_url, course.directory.course_id or "default_course")


def borrow_keys(course):
    """Those that `make lessons` has left. They only save time: an outdated one is made again."""
    write_files(course.key_store, files_in(Course(REPOSITORY).key_store, ["tmp*"]))


def snapshot(root):
    """Every file, with when it was written."""
    files = [path for path in root.rglob("*") if path.is_file() and ".perclib" not in path.parts]
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def run(command, *arguments, cwd, **options):
    """One of this environment's commands, which need not be on PATH."""
    if command == "nbgrader":
        return forked.nbgrader(arguments, cwd, PATIENCE)
    line = [Path(sysconfig.get_path("scripts"), command), *arguments]
    return subprocess.run(
        line, cwd=cwd, capture_output=True, text=True, timeout=PATIENCE, **options
    )
