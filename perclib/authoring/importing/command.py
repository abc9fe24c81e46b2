"""`perclib import`: an assignment from an otter master, an nbgrader source or a worksheet."""

import shutil
from pathlib import Path

from perclib.authoring.importing.draft import Draft
from perclib.authoring.importing.lab import Lab
from perclib.authoring.new import new_folders
from perclib.course.folder import Course
from perclib.course.regions import flags, is_written
from perclib.errors import CourseError
from perclib.terminal import say


def import_lab(course: Course, file: Path, name: str, answers: Path | None = None) -> None:
    """Makes the assignment `name` and builds it. If that fails, it is removed again."""
    folders = new_folders(course, name := name.rstrip("/"))
    draft = Draft(course, name, folders, Lab(file, answers, course.directory.ignore))
    try:
        draft.propose_checks()
        draft.build()
    except BaseException as error:
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, CourseError):
            cause = str(error).removeprefix("Nothing was written.\n")
            raise CourseError(f"Nothing was imported. {cause}") from error
        raise
    graded = [cell for cell in draft.cells() if flags(cell).get("points")]
    say(f"Imported {file.name} as {name}. Points: {sum(flags(c)['points'] for c in graded):g}.")
    say(f"Answers to mark by hand: {sum(map(is_written, graded))}.")
    if draft.checks:
        say(f"Checks proposed in exercises/{name}: {', '.join(c.name for c in draft.checks)}.")
        say(f"To see which wrong answers they would pass, run `perclib audit {name}`.")
    if notes := dict.fromkeys(draft.lab.notes):
        say("\n  ".join(["Not carried over, or changed:", *notes]))
