"""Whose answers are compared: the class, earlier terms and the model answers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from perclib.course.answer_modules import modules_handed_in, text_of
from perclib.errors import CourseError
from perclib.gradebook.facts import Run, TestResult
from perclib.gradebook.location import database_file
from perclib.gradebook.opening import for_writing
from perclib.gradebook.teams import covered_by_a_team, teams
from perclib.grading.assignment import Assignment
from perclib.repair.choose_notebooks import recognise
from perclib.repair.rebuild_notebook import Restored
from perclib.repair.submission import MAX_MEGABYTES, printable, read_folder, read_submission
from perclib.terminal import progress, some_of, warn

MODEL = "(model answers)"
# Stand where an answer has its grade_id, for the cells that a student added.
OWN_CODE, OWN_TEXT = "(code cells)", "(text cells)"
LONGEST_ANSWER = 20_000  # characters; the rest is not compared
# Pasted pictures are left out: they all have one name, and begin with the same bytes.
PICTURE = re.compile(r"!\[[^\]\n]{0,200}\]\([^)\s]{0,300}\)|data:[\w/+.-]+;base64,[\w+/=]*")

Slot = tuple[str, str]  # a notebook's id and a grade_id, or "" and the name of a .py file


@dataclass(frozen=True)
class Response:
    """One answer as it is compared."""

    text: str
    is_code: bool
    mistakes: dict[str, str] = field(default_factory=dict)  # each one's words, by its key


@dataclass(frozen=True)
class Author:
    """A student, a student of an earlier term, or the instructor with the model answers."""

    id: str
    responses: dict[Slot, Response]
    role: Literal["student", "earlier", "model"] = "student"
    name: str = ""
    team: str = ""


def the_class(assignment: Assignment) -> list[Author]:
    course, name = assignment.course, assignment.name
    # On a copy where there can be one, since comparing is to leave no trace.
    with for_writing(course, name, dry_run=bool(database_file(course))) as gradebook:
        facts = gradebook.facts
    names = {student: entry.name for student, entry in facts.enrolled.items()}
    team_of = {member: team.name for team in teams(facts) for member in team.ids}
    runs, skipped = facts.latest(Run), covered_by_a_team(facts)
    students = [student for student in assignment.students() if student not in skipped]
    authors = []
    for student in progress(students, "Reading the class", len(students)):
        files = read_submission(course, name, student).files
        responses = _responses(assignment, files, runs[student].results if student in runs else [])
        authors.append(
            Author(student, responses, name=names.get(student, ""), team=team_of.get(student, ""))
        )
    if unread := [author.id for author in authors if not author.responses]:
        warn(f"Blank or unreadable, so not compared ({len(unread)}): {some_of(unread)}")
    return [author for author in authors if author.responses]


def earlier_term(assignment: Assignment, folder: Path) -> list[Author]:
    """The students in an old course, its submitted/, or any folder with a notebook for each."""
    if not folder.is_dir():
        raise CourseError(f"There is no folder {folder}. Unpack a zip first.")
    folder = folder.resolve()
    if assignment.course.path("submitted").resolve().is_relative_to(folder):
        raise CourseError(f"{folder} holds this term's own work. Name an earlier term's folder.")
    submitted = folder / assignment.course.directory.submitted_directory
    entries = sorted((submitted if submitted.is_dir() else folder).glob("[!.]*"))
    authors = []
    for entry in progress(entries, f"Reading {printable(folder.name)}", len(entries)):
        if responses := _responses(assignment, _earlier_files(assignment, entry), []):
            student = f"{folder.name}/{entry.name if entry.is_dir() else entry.stem}"
            authors.append(Author(printable(student), responses, "earlier"))
    if not authors:
        raise CourseError(f"{folder} holds no answered notebook of {assignment.name}.")
    return authors


def model_answers(assignment: Assignment) -> Author:
    responses = {
        (template.source.id, place.grade_id): _response(
            template.source.solved.cells[place.index].source, place.kind
        )
        for template in assignment.templates
        for place in template.answers
    }
    return Author(MODEL, responses | _modules(assignment, assignment.solved_modules), "model")


def _earlier_files(assignment: Assignment, entry: Path) -> dict[str, bytes]:
    """The files of one student, who has a folder or a single notebook."""
    if entry.is_dir():
        # The assignment may have had another name that term.
        home = entry / assignment.name if (entry / assignment.name).is_dir() else entry
        return read_folder(home.resolve(), assignment.course.directory.ignore).files
    is_notebook = entry.suffix.lower() == ".ipynb" and entry.is_file()
    fits = is_notebook and entry.stat().st_size <= MAX_MEGABYTES * 10**6
    return {printable(entry.name): entry.read_bytes()} if fits else {}


def _modules(assignment: Assignment, files: dict[str, bytes]) -> dict[Slot, Response]:
    found = modules_handed_in(assignment.stubs, files)
    answered = (name for name in found if text_of(found[name]) != text_of(assignment.stubs[name]))
    return {("", name): _response(text_of(found[name]), "code") for name in answered}


def _responses(
    assignment: Assignment, files: dict[str, bytes], tests: list[TestResult]
) -> dict[Slot, Response]:
    """The answers in a student's files, found as the grader finds them."""
    responses = _modules(assignment, files)
    for notebook, (_, restored) in recognise(files, assignment.templates, {}).notebooks.items():
        for cell, kind, text in _cells(restored):
            verdicts = [test.verdict for test in tests if test.answer == text and test.verdict]
            mistakes = {
                f"{v.name} {v.mistake or v.behaviour}": f"{v.name}: {v.mistake or 'unnamed'}"
                for v in verdicts
                if v.status == "wrong"
            }
            responses[notebook, cell] = _response(text, kind, mistakes)
    return responses


def _cells(restored: Restored) -> Iterator[tuple[str, str, str]]:
    added: dict[str, list[str]] = {}
    own = set(restored.own_cells)
    for cell in restored.notebook.cells:
        if (name := cell.metadata.get("nbgrader", {}).get("grade_id")) in restored.answers:
            yield name, cell.cell_type, cell.source
        elif cell.source in own and cell.cell_type != "raw":
            added.setdefault(cell.cell_type, []).append(cell.source)
    for kind, sources in added.items():
        yield OWN_CODE if kind == "code" else OWN_TEXT, kind, "\n\n".join(sources)


def _response(text: str, kind: str, mistakes: dict[str, str] | None = None) -> Response:
    is_code = kind == "code"
    text = text if is_code else PICTURE.sub("", text)
    return Response(text[:LONGEST_ANSWER], is_code, mistakes or {})
