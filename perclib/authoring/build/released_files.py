"""Decides which of the files beside a lesson go to students: those it needs, and those listed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from perckit.checking.expectations.key import BESIDE_NOTEBOOK
from perclib.authoring.build.solutions import SolutionRun, Solutions
from perclib.course.answer_modules import stubs
from perclib.course.folder import RELEASE_LIST, Course, files_in, paths_in, write_files
from perclib.course.regions import Regions
from perclib.course.source_notebooks import read_source_notebooks
from perclib.terminal import some_of, warn

# Outside comments and magics, which speak to the reader as prose does.
CODE_LINE = re.compile(r"^(?!\s*[#!%]).*?(?=  # |$)", re.MULTILINE)
LINK = re.compile(r"""(?:\]\(<?|\]: *|(?:src|href)=["']?)(?:\./)?([^\n"'<>)#?]+)""")


def released_files(
    course: Course, solutions: Solutions, files: Mapping[str, bytes]
) -> tuple[dict[str, bytes], SolutionRun]:
    """The files for students, and a run of the model answers with no others.

    Code can spell a path in any way, so the model answers are run to see what they open.
    """
    sources, run = solutions.sources, solutions.run(files)
    cells = [cell for source in sources for cell in source.released.cells]
    prose = unquote("\n".join(cell.source for cell in cells))
    links = {link.strip() for link in LINK.findall(prose)}
    code = code_of(cell for source in sources for cell in source.solved.cells)
    needed = {
        name
        for name in files
        if course.is_listed(sources[0].assignment, name)
        or name in (BESIDE_NOTEBOOK, *links)
        or run.modes.get(name) == "r"
        # A file that some code names, and that no public cell opened, is held out.
        or (_is_mentioned(name, prose) and not is_quoted(name, code) and name not in run.modes)
    }
    # A library that is written in C opens a file unseen.
    public = code_of(cell for notebook in solutions.notebooks for cell in notebook.cells)
    unseen = {name for name in files if _is_mentioned(name, public) and name not in run.modes}
    if not run.errors and needed != set(files):
        for more in [set(), unseen] if unseen - needed else [unseen]:
            needed |= more
            if not (run := solutions.run({name: files[name] for name in needed})).errors:
                break
        else:
            run.errors.append(
                f"If that needs a file beside the notebook, list it in {RELEASE_LIST}."
            )
    return {name: files[name] for name in files if name in needed}, run


def code_of(cells: Iterable[Mapping[str, str]]) -> str:
    sources = (cell["source"] for cell in cells if cell["cell_type"] == "code")
    return "\n".join(CODE_LINE.findall("\n".join(sources)))


def is_quoted(file: str, code: str) -> bool:
    """Whether `code` has the file's name, with or without its ending, in a string or an import."""
    stem = re.escape(PurePosixPath(file).stem)
    return bool(re.search(rf"""["'/\\]{stem}["'.]|\b(import|from) [\w., ]*\b{stem}\b""", code))


def _is_mentioned(file: str, text: str) -> bool:
    return bool(re.search(rf"(?<![\w.-]){re.escape(file)}(?![\w-])", text))


def keep_files_back(notebooks: Sequence[str], **_: object) -> None:
    """Makes `nbgrader generate_assignment` release the files that `perclib build` would."""
    source = Path(notebooks[0]).parent
    course, name = Course.around(source), source.name
    folder, kept = course.path("release", name), {path.name for path in course.notebooks(name)}
    found = {path.relative_to(folder).as_posix(): path for path in paths_in(folder)}
    kept |= {file for file in found if file == BESIDE_NOTEBOOK or course.is_listed(name, file)}
    write_files(folder, stubs(files_in(folder), Regions(course.config)))
    try:
        if found.keys() - kept - {RELEASE_LIST}:
            files = course.files_beside(name) | {
                n: found[n].read_bytes() for n in kept & {BESIDE_NOTEBOOK}
            }
            solutions = Solutions(course, read_source_notebooks(course, name))
            kept |= released_files(course, solutions, files)[0].keys()
    finally:
        for file in (unwanted := sorted(found.keys() - kept)):
            found[file].unlink()
        if unwanted:
            warn(kept_out(name, unwanted))


def kept_out(assignment: str, files: Sequence[str]) -> str:
    return (
        f"Kept out of release/{assignment}, since the released notebook has no need of them: "
        f"{some_of(files)}. To release one, list it in source/{assignment}/{RELEASE_LIST}."
    )
