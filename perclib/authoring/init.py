"""`perclib init`: a new course folder, with all the lessons, with none, or with last term's."""

import re
import shutil
from pathlib import Path

from perclib.authoring.new import STARTER
from perclib.authoring.next_term.copying import copy_course
from perclib.course.folder import CONFIG_FILE, Course, template, write_whole
from perclib.course.originals import ORIGINALS, installed_files, zipped
from perclib.errors import CourseError
from perclib.exercises.loading import OWN_EXERCISES
from perclib.terminal import say

LESSONS = ("source", OWN_EXERCISES, "docs/teaching", CONFIG_FILE, "LICENSE")
HARMLESS = {".git", ".venv", ".DS_Store"}


def init(folder: Path, empty: bool = False, earlier: Path | None = None) -> Course:
    if folder.exists() and (not folder.is_dir() or {p.name for p in folder.iterdir()} - HARMLESS):
        raise CourseError(f"{folder} already holds something. Name a new or an empty folder.")
    if earlier:
        return copy_course(earlier, folder)
    folder.mkdir(parents=True, exist_ok=True)
    for name in (".gitignore", *(() if empty else LESSONS)):
        if (original := template() / name).is_dir():
            shutil.copytree(
                original, folder / name, ignore=shutil.ignore_patterns(".*", "__pycache__")
            )
        else:
            shutil.copyfile(original, folder / name)
    if not empty:
        write_whole(folder / ORIGINALS, zipped(installed_files()))
        say(f"Made a course in {folder}. It holds the answers, so keep it private.")
        return Course(folder.resolve())

    for name in ("source", OWN_EXERCISES):
        (folder / name).mkdir()
    course_id = "-".join(re.findall(r"\w+", folder.resolve().name)) or "course"
    settings = (STARTER / f"{CONFIG_FILE}.txt").read_text("utf-8").replace("COURSE", course_id)
    (folder / CONFIG_FILE).write_text(settings, "utf-8")
    say(f"Made an empty course in {folder}. There, `perclib new NAME` starts an assignment.")
    return Course(folder.resolve())
