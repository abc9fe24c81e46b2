"""Finds the data, modules and pictures that a notebook uses, among the files that lie beside it."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from perckit.checking.reading.statements import parse
from perclib.course.folder import paths_in
from perclib.course.kit_imports import imports_in
from perclib.errors import CourseError

MOST_MEGABYTES = 200  # the grader gives every student's notebook a copy
QUOTED = re.compile(r"""(?=["'(}]([^"'(){}*\n]{1,200})["'){*])""")
FILE_NAME = re.compile(r"[\w./-]{1,200}\.\w+")


def files_used(
    folder: Path,
    texts: Iterable[str],
    listed: Iterable[str],
    ignore: Sequence[str],
    notes: list[str],
) -> dict[str, bytes]:
    """By relative path: each file that is `listed`, or that `texts` name or name the folder of."""
    found: dict[str, Path] = {}
    names = [*listed, *(name for text in texts for name in _names(text))]
    for name in names:  # the list grows as it is read
        path, place = folder / name, PurePosixPath(os.path.normpath(name).replace(os.sep, "/"))
        if not place.name.strip(".") or str(place) in found or not os.path.exists(path):  # noqa: PTH110
            continue
        if place.is_absolute() or ".." in place.parts:
            notes += [f"{name} lies outside the notebook's folder."] * path.is_file()
            continue
        for file in paths_in(path, [*ignore, ".*", "*.ipynb"]) if path.is_dir() else [path]:
            relative = file.relative_to(folder).as_posix()
            if file.suffix == ".py" and relative not in found:
                names += _names(file.read_text("utf-8", "replace"))
            if file.suffix != ".ipynb":
                found[relative] = file
    if sum(file.stat().st_size for file in found.values()) > MOST_MEGABYTES * 10**6:
        raise CourseError(f"Its files hold more than {MOST_MEGABYTES} MB. Use a part of the data.")
    return {name: file.read_bytes() for name, file in sorted(found.items())}


def _names(text: str) -> Iterator[str]:
    for module in imports_in(parse(text)):
        top = module.partition(".")[0]
        yield from (top, f"{top}.py")
    yield from map(unquote, (*QUOTED.findall(text), *FILE_NAME.findall(text)))
