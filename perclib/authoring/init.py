"""`perclib init`: a new course folder with all the lessons."""

import shutil
from pathlib import Path

from perclib.errors import CourseError
from perclib.folder import CONFIG_FILE, Course, template
from perclib.terminal import say

CONTENTS = ("source", "exercises", "docs/teaching", CONFIG_FILE, "LICENSE", ".gitignore")


def init(folder: Path) -> Course:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CourseError(f"{folder} already holds something. Name a new or an empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name in CONTENTS:
        if (original := template() / name).is_dir():
            shutil.copytree(
                original, folder / name, ignore=shutil.ignore_patterns(".*", "__pycache__")
            )
        else:
            shutil.copyfile(original, folder / name)
    say(f"Made a course in {folder}. It holds the answers, so keep it private.")
    return Course(folder.resolve())
