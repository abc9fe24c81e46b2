"""Whose answers are compared: the class, earlier terms and the model answers."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.facts import Run, TestResult
from perclib.gradebook.location import database_file
from perclib.gradebook.opening import for_writing
from perclib.gradebook.teams import covered, teams
from perclib.grading.assignment import Assignment
from perclib.repair.recognising import recognise
from perclib.repair.restore import Restored
from perclib.repair.submission import MAX_MEGABYTES, printable, read_submission
from perclib.similarity.words import without_pictures
from perclib.terminal import progress, some_of, warn

MODEL = "(model answers)"
# Stand where an answer has its grade_id, for the cells that a student added.
OWN_CODE, OWN_TEXT = "(code cells)", "(text cells)"
LONGEST_ANSWER = 20_000  # characters; the rest is not compared

Slot = tuple[str, str]  # a notebook's id and a grade_id


@dataclass(frozen=True)
class Response:
    text: str
    is_code: bool
    mistakes: dict[str, str] = field(default_factory=dict)  # what tells each, and its words


@dataclass(frozen=True)
class Author:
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
    runs, skipped = facts.latest(Run), covered(facts)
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
    """From a course folder, its submitted/, or any folder with a notebook for each student."""
    if not folder.is_dir():
        raise CourseError(f"There is no folder {folder}. Unpack a zip first.")
    folder = folder.resolve()
    if assignment.course.path("submitted").resolve().is_relative_to(folder):
        raise CourseError(f"{folder} holds this term's own work. Name an earlier term's folder.")
    work = list(_notebooks_by_student(folder, assignment.course, assignment.name))
    authors = []
    for student, paths in progress(work, f"Reading {printable(folder.name)}", len(work)):
        small = [path for path in paths if path.stat().st_size <= MAX_MEGABYTES * 10**6]
        files = {printable(path.name): path.read_bytes() for path in small}
        if responses := _responses(assignment, files, []):
            authors.append(Author(printable(f"{folder.name}/{student}"), responses, "earlier"))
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
    return Author(MODEL, responses, "model")


def _notebooks_by_student(
    folder: Path, course: Course, assignment: str
) -> Iterator[tuple[str, list[Path]]]:
    submitted = folder / course.directory.submitted_directory
    top = submitted if submitted.is_dir() else folder
    for entry in sorted(top.glob("[!.]*")):
        if entry.is_file() and entry.suffix.lower() == ".ipynb":
            yield entry.stem, [entry]
        elif entry.is_dir():
            # The assignment may have had another name that term.
            home = entry / assignment if (entry / assignment).is_dir() else entry
            found = (path for path in sorted(home.rglob("*.ipynb")) if path.is_file())
            yield entry.name, [path for path in found if ".ipynb_checkpoints" not in path.parts]


def _responses(
    assignment: Assignment, files: dict[str, bytes], tests: list[TestResult]
) -> dict[Slot, Response]:
    """Answers are found as the grader finds them, wherever they were written."""
    responses = {}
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
    text = text if is_code else without_pictures(text)
    return Response(text[:LONGEST_ANSWER], is_code, mistakes or {})
