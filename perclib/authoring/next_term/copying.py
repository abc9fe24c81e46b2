"""`perclib init --from`: copies a course for the next term, with nothing of its students."""

import ast
import re
from pathlib import Path
from typing import get_args

from perclib.course.folder import CONFIG_FILE, Course, Step, files_in, write_files
from perclib.course.originals import ORIGINALS
from perclib.errors import CourseError
from perclib.exercises.migration.steps import migrate
from perclib.gradebook.facts import RubricVersion
from perclib.gradebook.location import database_url
from perclib.gradebook.opening import open_gradebook
from perclib.terminal import say, some_of, warn

# What is not named here stays behind, since any other file may hold names or marks.
COPIED = (
    "exercises",
    "docs",
    "README*",
    "LICENSE*",
    ".gitignore",
    "*.py",
    Path(ORIGINALS).parent.name,
)
LITTER = (".ipynb_checkpoints", "__pycache__", ".git")
ONE_TERM_ONLY = ("extensions", "db_students", "db_url", "root")


def copy_course(old: Path, folder: Path) -> Course:
    if not (old / CONFIG_FILE).is_file():
        raise CourseError(f"{old} is not a course folder: it has no {CONFIG_FILE}.")
    earlier, course = Course(old.resolve()), Course(folder.resolve())
    if course.root.is_relative_to(earlier.root):
        raise CourseError(f"{folder} lies inside {old}. Name a folder beside it.")
    settings = _settings(earlier)
    course.root.mkdir(parents=True, exist_ok=True)
    copied = {path for pattern in COPIED for path in earlier.root.glob(pattern)}
    for path in copied:
        _copy(path, course.root / path.name)
    (course.root / CONFIG_FILE).write_text(settings, "utf-8")
    if earlier.path("source").is_dir():
        _copy(earlier.path("source"), course.path("source"))
    migrate(course)
    try:
        _copy_rubric_edits(earlier, course)
    except CourseError as error:
        warn(f"Rubrics are as source/ has them, without what markers changed. {error}")

    say(f"Copied {old} to {folder}. There, run `perclib upgrade` and then `perclib build`.")
    left = {*earlier.root.glob("[!.]*")} - copied - {earlier.path("source")}
    if left:
        say(f"Not copied: {some_of(sorted(path.name for path in left))}.")
    if dates := course.config.Deadlines.get("due"):
        warn(f"Change last term's due dates in {CONFIG_FILE}:")
        warn("\n".join(f"  {assignment}: {due}" for assignment, due in dates.items()))
    return course


def _copy(path: Path, to: Path) -> None:
    """Copies a file or a folder with new permissions, since last term may be read-only."""
    if path.is_dir():
        write_files(to, files_in(path, LITTER))
    else:
        to.write_bytes(path.read_bytes())


def _copy_rubric_edits(earlier: Course, course: Course) -> None:
    """Copies the items that markers added or changed, which are in the gradebook alone."""
    # Read through the new course, since to open the earlier one may be to migrate it.
    reader = Course(course.root)
    reader.config.CourseDirectory.db_url = database_url(earlier).render_as_string(False)
    for assignment in course.assignments():
        with open_gradebook(reader, assignment, copy=True) as gradebook:
            latest = {each.cell: each for each in gradebook.facts.of(RubricVersion, "")}
        if edited := [v for v in latest.values() if v.rubric.items != v.rubric.declared]:
            with open_gradebook(course, assignment) as gradebook:
                gradebook.add(
                    *(RubricVersion(cell=v.cell, rubric=v.rubric, by=v.by) for v in edited)
                )


def _settings(course: Course) -> str:
    """Its configuration, less single students' settings and the places of last term's data."""
    steps = (s for s in get_args(Step) if not course.path(s).resolve().is_relative_to(course.root))
    names = "|".join([*ONE_TERM_ONLY, *(f"{step}_directory" for step in steps)])
    setting = re.compile(rf"c\.(Deadlines|CourseDirectory)\.({names})\b")
    text = (course.root / CONFIG_FILE).read_text("utf-8-sig")
    lines = text.split("\n")
    for statement in reversed(ast.parse(text).body):
        if found := setting.match(ast.unparse(statement)):
            lines[statement.lineno - 1 : statement.end_lineno] = [f"# {found[0]} was last term's."]
    text = "\n".join(lines)
    code = ast.unparse(ast.parse(text))
    students = {
        who for each in course.config.Deadlines.get("extensions", {}).values() for who in each
    }
    if setting.search(code) or any(repr(who) in code for who in students):
        raise CourseError(
            f"{course.root / CONFIG_FILE} sets extensions or a gradebook in a way that cannot be "
            "left out of a copy. Write each as one plain `c.Section.name = ...`, and try again."
        )
    return text
