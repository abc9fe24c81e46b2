"""Finds the assignment's notebooks among the files handed in, whatever their names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from perckit.checking.reading.statements import seems_to_define
from perclib.exercises.cells import RUN
from perclib.repair.draft import Cell
from perclib.repair.findings import Findings
from perclib.repair.rebuild_notebook import Restored, restore
from perclib.repair.student_notebook import Unreadable, Work, read_work
from perclib.repair.template import Template

MAX_NOTEBOOKS = 30
# Shares of a notebook's lines.
LITTLE = 0.3
NEARLY_ALL = 0.75  # a resit, say, or this term's copy of last term's
NOTEBOOK_START = re.compile(rb'\W{0,9}\{\s*"(cells|nbformat|metadata)"')
EXPORTS = {
    ".pdf": "a PDF",
    ".html": "a web page",
    ".htm": "a web page",
    ".py": "a Python script",
    ".md": "a Markdown file",
    ".docx": "a Word document",
    ".zip": "a zip archive",
}


@dataclass
class Recognised:
    """The notebooks to mark, and what the instructor is told about the files."""

    notebooks: dict[str, tuple[str, Restored]] = field(default_factory=dict)  # id: (file, work)
    findings: Findings = field(default_factory=Findings)


def is_notebook(name: str, content: bytes) -> bool:
    if ".ipynb" in (path := PurePosixPath(name.lower())).name:
        return path.suffix not in EXPORTS
    return bool(NOTEBOOK_START.match(content)) and b'"cell_type"' in content


def files_beside(path: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The student's files other than notebooks, as seen from the folder that `path` is in."""
    return _seen_from(path, {n: data for n, data in files.items() if not is_notebook(n, data)})


def notebooks_beside(path: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    return _seen_from(path, {n: data for n, data in files.items() if is_notebook(n, data)})


def _seen_from(path: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    home = f"{PurePosixPath(path).parent}/"
    nearest_last = sorted(files.items(), key=lambda file: file[0].startswith(home))
    return {name.removeprefix(home): data for name, data in nearest_last}


def recognise(
    files: Mapping[str, bytes], templates: Sequence[Template], others: Mapping[str, set[str]]
) -> Recognised:
    """`others` holds the lines of every other assignment's notebooks, by their names."""
    found = Recognised()
    review = found.findings.review
    names = [name for name, content in files.items() if is_notebook(name, content)]
    if len(names) > MAX_NOTEBOOKS:
        review.append(f"Only the first {MAX_NOTEBOOKS} notebooks were read.")
    works = {}
    for name in names[:MAX_NOTEBOOKS]:
        with _failure_to_review(name, review):
            works[name] = read_work(files[name])
    paths = [path for work in works.values() for path in RUN.findall(work.code)]
    helpers = {f"{PurePosixPath(path).name}.ipynb" for path in paths}  # what is given to %run
    helpers -= {f"{template.source.id}.ipynb" for template in templates}
    for name in sorted(helpers - {PurePosixPath(name).name for name in names}):
        review.append(f"{name} is run, but was not handed in.")

    versions: dict[Template, dict[str, Restored]] = {template: {} for template in templates}
    strangers = []
    for name, work in works.items():
        owner = _owner(name, work, templates)
        other = _other_assignment(work, owner, others)
        overlap = _share(owner.lines, work.lines)
        if overlap < LITTLE and PurePosixPath(name).name in helpers:
            continue  # the notebook that runs it will find it
        if other and overlap < NEARLY_ALL:
            strangers.append(f"{name} is the notebook of another assignment, {other}.")
        elif overlap < LITTLE and not _share_answered(work, owner):
            strangers.append(f"{name} holds none of this assignment's cells or answers.")
        else:
            with _failure_to_review(name, review):
                versions[owner][name] = restore(work, owner, files_beside(name, files))
                if other:
                    reason = f"{name} was marked, but seems to be the very similar {other}."
                    versions[owner][name].findings.review.append(reason)
    for template, restored in versions.items():
        if restored:
            name = _choose(template, restored, found.findings)
            found.notebooks[template.source.id] = name, restored[name]
        elif script := next((name for name in files if name.lower().endswith(".py")), None):
            with _failure_to_review(script, review):
                _use_script(script, files, template, found)
    is_whole = len(found.notebooks) == len(templates)
    has_work = any(restored.answers for _, restored in found.notebooks.values())
    (found.findings.notes if is_whole and has_work else review).extend(strangers)
    if not has_work:
        review += _exports(files, templates, alone=not found.notebooks)
    return found


@contextmanager
def _failure_to_review(name: str, review: list[str]) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        review.append(f"{name} {error}.")
    except Exception as error:  # one file must not stop the grading of a class
        review.append(f"{name} could not be restored: {error!r:.200}.")


def _use_script(
    name: str, files: Mapping[str, bytes], template: Template, found: Recognised
) -> None:
    """Without a notebook, the coded answers may be in its export as a script."""
    untouched = Work([Cell.of(cell) for cell in template.source.released.cells])
    if (restored := restore(untouched, template, files_beside(name, files))).answers:
        found.notebooks[template.source.id] = name, restored
        found.findings.review.append(
            f"There is no {template.source.id}.ipynb, so only code from a .py file was marked. "
            "Any written answers are in that file."
        )


def _exports(files: Mapping[str, bytes], templates: Sequence[Template], alone: bool) -> list[str]:
    """With no work in any notebook, it may be in a file that cannot be marked."""
    stems = tuple(template.source.id.lower() for template in templates)
    paths = {name: PurePosixPath(name.lower()) for name in files}
    return [
        f"{name} is {EXPORTS[path.suffix]}, not a notebook."
        for name, path in paths.items()
        if path.suffix in EXPORTS and (alone or path.name.startswith(stems))
    ][:5]


def _owner(name: str, work: Work, templates: Sequence[Template]) -> Template:
    """The template that this is most like."""
    evidence = {t: _share(t.lines, work.lines) + _share_answered(work, t) for t in templates}
    stem = PurePosixPath(name).stem.lower()
    return max(templates, key=lambda t: evidence[t] + 0.3 * (stem == t.source.id.lower()))


def _other_assignment(work: Work, template: Template, others: Mapping[str, set[str]]) -> str | None:
    """Lessons share boilerplate, so only the lines in which they differ count."""
    lines = work.lines
    given = {line for place in template.places if not place.is_answer for line in place.lines}
    for other, theirs in others.items():
        if _share(theirs - template.lines, lines) > LITTLE and _share(given - theirs, lines) < 0.1:
            return other
    return None


def _share(wanted: set[str], lines: set[str]) -> float:
    return len(wanted & lines) / len(wanted) if wanted else 0.0


def _share_answered(work: Work, template: Template) -> float:
    labels = {label for cell in work.cells for label in (cell.grade_id, cell.id)}
    code = work.code
    present = [
        place.grade_id in labels or any(seems_to_define(code, name) for name in place.names)
        for place in template.answers
    ]
    return sum(present) / len(present) if present else 0.0


def _choose(template: Template, versions: dict[str, Restored], findings: Findings) -> str:
    """The file with the most answers; of equals, the one numbered last, as browsers number them."""
    expected = f"{template.source.id}.ipynb"

    def rank(name: str) -> tuple[int, list[int], bool]:
        numbers = re.findall(r"\d{1,9}", name.replace(template.source.id, ""))
        return len(versions[name].answers), [int(n) for n in numbers], name == expected

    chosen = max(versions, key=rank)
    answers = versions[chosen].answers.items()
    if expected in versions and versions[expected].answers.items() == answers:
        chosen = expected
    if chosen != expected:
        findings.notes.append(f"Recognised {chosen} as {expected} by its content.")
    for name, restored in versions.items():
        if not restored.answers.items() <= answers:
            findings.review.append(f"{name} has other answers than {chosen}, which was marked.")
        elif name != chosen:
            findings.notes.append(f"Passed over {name}, which adds no answer to {chosen}.")
    return chosen
