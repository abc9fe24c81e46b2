"""Keeps a file with students' names or marks out of the course's git repository."""

import re
from pathlib import Path

from perclib.course.folder import Course


def keep_out_of_git(course: Course, file: Path) -> None:
    """Name `file` in the course's .gitignore, if it lies in the course folder."""
    path, root = file.resolve(), course.root.resolve()
    if not path.is_relative_to(root):
        return
    line = "/" + re.sub(r"[][*?\\]| $", r"\\\g<0>", path.relative_to(root).as_posix())
    covering = {line, f"/*{path.suffix}"} if path.parent == root else {line}
    with (root / ".gitignore").open("a+", encoding="utf-8", errors="surrogateescape") as ignored:
        ignored.seek(0)
        text = ignored.read()
        if covering.isdisjoint(text.splitlines()):
            ignored.write(f"{line}\n" if text.endswith("\n") or not text else f"\n{line}\n")
