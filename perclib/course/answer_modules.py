"""Python files beside a notebook that have solution regions, and that students hand in with it."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from perclib.course.regions import CellJson, Regions, stubbed


def answer_modules(files: Mapping[str, bytes], regions: Regions) -> dict[str, str]:
    """The text of each of `files` that is Python and has a solution region."""
    return {
        name: text_of(content)
        for name, content in files.items()
        if name.endswith(".py") and regions.solution[0].encode() in content
    }


def text_of(module: bytes) -> str:
    return module.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def stubs(files: Mapping[str, bytes], regions: Regions) -> dict[str, bytes]:
    """The modules with solution regions among `files`, as students get them."""
    modules = answer_modules(files, regions)
    return {name: stubbed(text, regions.solution).encode() for name, text in modules.items()}


def module_cell(name: str, text: str) -> CellJson:
    """A module as an answer cell, which does in a notebook what the module does as it loads."""

    def absolute(dots: re.Match[str]) -> str:
        package = PurePosixPath(name).parts[: -len(dots[2])]
        return dots[1] + ".".join(filter(None, [*package, dots[3]]))

    source = re.sub(r"(?m)^(\s*from +)(\.+)(\w*)", absolute, text)
    source = re.sub(r"""__name__ *== *['"]__main__['"]""", "False", source)
    flags = {"solution": True, "grade_id": name}
    return {"cell_type": "code", "source": source, "metadata": {"nbgrader": flags}}


def modules_handed_in(stubs: Mapping[str, bytes], files: Mapping[str, bytes]) -> dict[str, bytes]:
    """A student's version of each module, in whichever folder and however it was numbered."""
    found = {}
    for name, stub in stubs.items():
        stem = re.escape(PurePosixPath(name).stem)
        alike = re.compile(rf"(.*/)?{stem}(\W.*|_\d+)?\.py(\.txt)?", re.IGNORECASE)
        copies = [f for f in files if f == name or (f not in stubs and alike.fullmatch(f))]
        ranks = [
            (text_of(files[f]).split() != text_of(stub).split(), f.endswith(name), len(f), f)
            for f in copies
        ]
        if ranks:
            found[name] = files[max(ranks)[-1]]
    return found
