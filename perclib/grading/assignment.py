"""All of the instructor's side that grading one assignment needs, read once."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path, PurePosixPath

from nbformat import NotebookNode

import perckit
from perckit.checking.expectations.key import BESIDE_NOTEBOOK
from perclib.course.answer_modules import modules_handed_in, stubs
from perclib.course.folder import TIMESTAMP_FILE, Course, files_in
from perclib.course.regions import Regions, flags, is_written
from perclib.course.source_notebooks import SourceNotebook, read_source_notebooks
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cells import exercise_cells
from perclib.exercises.loading import exercises_folder
from perclib.exercises.migration.steps import migrate
from perclib.gradebook.cells import cell_path
from perclib.grading.course_limits import course_limits
from perclib.grading.job import Job
from perclib.grading.neighbours import may_write, notebooks_named, without_hidden_tests
from perclib.grading.partial_credit import PartialCredit
from perclib.repair.choose_notebooks import files_beside, notebooks_beside
from perclib.repair.student_notebook import Unreadable, read_work
from perclib.repair.submission import fingerprint, printable
from perclib.repair.template import Template, lines_of
from perclib.terminal import warn

GRADING_PACKAGES = ("exercises", "credit", "repair", "sandbox", "grading")


class Assignment:
    def __init__(self, course: Course, name: str) -> None:
        self.course, self.name = course, name
        migrate(course)
        self.catalogue = Catalogue.of(course.root, name)
        self.notebooks = read_source_notebooks(course, name)
        # No model answer may lie beside a student's code.
        self.stubs = stubs(files := self._own_files(), Regions(course.config))
        self.solved_modules = {name: files[name] for name in self.stubs}
        self.files = files | self.stubs
        self.templates = [
            Template(each, self.files.keys(), course.config) for each in self.notebooks
        ]
        self.limits = course_limits(course)
        self.partial_credit = PartialCredit.of(course.config)
        self._tests = {source.id: self._test_fingerprint(source) for source in self.notebooks}
        cells = [[(c.source, c.metadata) for c in m.blank.cells] for m in self.notebooks]
        self.fingerprint = fingerprint(self.files, self._tests, cells, self._left_to_students)

    @property
    def sources(self) -> list[NotebookNode]:
        return [source.solved for source in self.notebooks]

    def students(self) -> list[str]:
        """Everyone with a folder for this assignment, whom nbgrader is not told to exclude."""
        excluded = self.course.directory.student_id_exclude.split(",")
        found = []
        for folder in sorted(self.course.path("submitted").glob("[!.]*")):
            name = printable(folder.name)
            if name in excluded:
                continue
            if folder.is_dir() and not os.access(folder, os.R_OK | os.X_OK):
                warn(f"{name} was passed over: you have no permission to open the folder.")
            elif not os.path.lexists(folder / self.name):
                if name.endswith(".ipynb") or any(folder.glob("*.ipynb")):
                    warn(f"{name} was passed over: work belongs in STUDENT/{self.name}/.")
            elif name != folder.name:
                warn(f"{name} was passed over: the folder's name is not UTF-8. Rename it.")
            else:
                found.append(name)
        return found

    @cached_property
    def others(self) -> dict[str, set[str]]:
        """The lines of the course's other notebooks, to name one that is handed in by mistake."""
        found, regions = {}, Regions(self.course.config)
        for other in set(self.course.assignments()) - {self.name}:
            for path in self.course.notebooks(other):
                with suppress(Unreadable):
                    work = read_work(path.read_bytes())
                    # Right work shares its answers with any notebook that asks the same.
                    given = [cell for cell in work.cells if not cell.flags.get("solution")]
                    public = (regions.public({"source": cell.source}) for cell in given)
                    found[f"{other}/{path.name}"] = {*lines_of("\n".join(public))}
        return dict(sorted(found.items()))

    def files_for(self, notebook: str, handed_in: Mapping[str, bytes]) -> dict[str, bytes]:
        """What stands beside a student's notebook as it runs. The instructor's files win."""
        theirs = files_beside(notebook, handed_in)
        ours = {
            name: content
            for name, content in self.files.items()
            if name not in theirs or name not in self._left_to_students
        }
        theirs = {n: c for n, c in theirs.items() if n.split("/")[0] != TIMESTAMP_FILE}
        return merged(ours | modules_handed_in(self.stubs, handed_in), theirs)

    def missing_modules(self, handed_in: Mapping[str, bytes]) -> list[str]:
        """The .py files with answers that a student was given, and has not handed in."""
        checked = {flags(e.module)["grade_id"] for e in self.catalogue.values() if e.module}
        given = {n for n in self.stubs if self.course.path("release", self.name, n).exists()}
        return sorted((checked or given) - modules_handed_in(self.stubs, handed_in).keys())

    def jobs(
        self, whose: str, work: Mapping[str, tuple[str, NotebookNode]], files: Mapping[str, bytes]
    ) -> Iterator[Job]:
        """One for each notebook of `work`, which gives its file's name and its restored cells."""
        templates = {t.source.id: t for t in self.templates if t.source.id in work}
        visible = {
            name: without_hidden_tests(work[name][1], template.source)
            for name, template in templates.items()
            if len(self.templates) > 1
        }
        earlier: list[NotebookNode] = []
        for name, template in templates.items():
            path, notebook = work[name]
            others: dict[str, NotebookNode | bytes] = {**notebooks_beside(path, files)}
            others.pop(PurePosixPath(path).name, None)
            for other in (other for other in visible if other != name):
                names = f"{other}.ipynb", PurePosixPath(work[other][0]).name
                others |= dict.fromkeys(names, visible[other])
            beside = self.files_for(path, files)
            for each in (notebook, *earlier):
                beside = merged(beside, notebooks_named(each, others))
            yield Job(
                f"{whose}/{name}",
                name,
                notebook,
                beside,
                self.partial_credit,
                earlier=tuple(earlier),
                held_out=self._held_out,
                titles={place.grade_id: place.label for place in template.places},
                originals=_originals(template.source),
            )
            if name in visible and may_write(visible[name], beside):
                earlier.append(visible[name])

    def models(self) -> Iterator[Job]:
        """The instructor's own notebooks as jobs. No student's id begins with a dot."""
        work = {source.id: (f"{source.id}.ipynb", source.solved) for source in self.notebooks}
        return self.jobs(".model", work, self.solved_modules)

    def run_fingerprint(self, job: Job) -> str:
        """A digest of all that running the job depends on. Prose is no part of it."""
        cells = (cell for notebook in (*job.earlier, job.notebook) for cell in notebook.cells)
        code = [(cell.source, cell.metadata) for cell in cells if cell.cell_type == "code"]
        return fingerprint(job.files, self._tests[job.notebook_id], code)

    @cached_property
    def test_versions(self) -> dict[str, str]:
        """By cell: a short digest of each test, and of the exercise that it marks."""
        found = {}
        for source in self.notebooks:
            tested = exercise_cells(source.solved, self.catalogue)
            exercises = {flags(each.test)["grade_id"]: each.exercise.fingerprint for each in tested}
            for cell in source.solved.cells:
                if flags(cell).get("grade") and not is_written(cell):
                    name = flags(cell)["grade_id"]
                    digest = fingerprint({}, cell.source, exercises.get(name))
                    found[cell_path(source.id, name)] = digest[:8]
        return found

    @cached_property
    def _held_out(self) -> set[str]:
        """The instructor's files that the build kept back, unless an exercise's cases name them."""
        release = self.course.path("release", self.name)
        cases = b"".join(files_in(exercises_folder(self.course.root), ["__pycache__"]).values())
        kept_back = (
            name for name in self.files if release.is_dir() and not (release / name).exists()
        )
        return {name for name in kept_back if PurePosixPath(name).name.encode() not in cases}

    @cached_property
    def _left_to_students(self) -> list[str]:
        return list(self.course.config.Autograde.get("exclude_overwriting", {}).get(self.name, []))

    def _own_files(self) -> dict[str, bytes]:
        files = self.course.files_beside(self.name)
        checks = self.course.path("release", self.name).glob(BESIDE_NOTEBOOK)
        return files | {path.name: path.read_bytes() for path in checks}

    def _test_fingerprint(self, source: SourceNotebook) -> str:
        exercises = [cells.exercise for cells in exercise_cells(source.solved, self.catalogue)]
        exercises += [need for each in exercises for need in self.catalogue.needs(each.name)]
        models = [cell.source for cell in source.solved.cells if cell.cell_type == "code"]
        kernel = source.solved.metadata.get("kernelspec")
        settings = self.limits, self.partial_credit, self.limits.sandbox.run_every_cell, kernel
        definitions = [exercise.fingerprint for exercise in exercises]
        return fingerprint({}, grader_release(), definitions, models, settings)


@cache
def grader_release() -> str:
    """A digest of the grader's version and code, which in a clone changes by itself."""
    packages = [Path(__file__).parents[1] / name for name in GRADING_PACKAGES]
    packages.append(Path(perckit.__file__).with_name("checking"))
    code = [file.read_bytes() for package in packages for file in sorted(package.rglob("*.py"))]
    return fingerprint({"": b"".join(code)}, version("perclib"))


def _originals(source: SourceNotebook) -> dict[str, tuple[str, str]]:
    return {
        flags(model)["grade_id"]: (model.source, stub.source)
        for model, stub in zip(source.solved.cells, source.blank.cells, strict=True)
        if flags(model).get("solution")
    }


def merged(first: Mapping[str, bytes], second: Mapping[str, bytes]) -> dict[str, bytes]:
    """Both sets of files. The first wins, also where one has a file and the other a folder."""
    files = dict(first)
    folders = {str(folder) for name in first for folder in PurePosixPath(name).parents}
    for name, content in second.items():
        above = {str(folder) for folder in PurePosixPath(name).parents}
        if name not in files and name not in folders and above.isdisjoint(files):
            files[name] = content
            folders |= above
    return files
