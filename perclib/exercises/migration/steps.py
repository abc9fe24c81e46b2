"""Writes an old course's exercises into it, and keeps its marks as they were.

Each step writes whole files and may be repeated, and the format is recorded last. A migration that
is killed is therefore finished by the next command.
"""

import ast
import atexit
import json
import os
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from importlib.util import decode_source
from pathlib import Path
from tempfile import mkdtemp

import nbformat
from filelock import FileLock

from perckit.checking.expectations.key import BESIDE_NOTEBOOK, dumps
from perckit.checking.reading.answer_text import CHECK_CALL
from perckit.checking.reading.statements import parse
from perclib.course.folder import (
    CONFIG_FILE,
    RELEASE_LIST,
    Course,
    files_in,
    template,
    write_files,
    write_whole,
)
from perclib.course.originals import ORIGINALS, zipped
from perclib.course.regions import Regions
from perclib.course.settings import CourseSettings
from perclib.errors import CourseError
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cells import HIDDEN_CALL, is_test
from perclib.exercises.loading import (
    COPIES,
    LISTING,
    OWN_EXERCISES,
    exercises_folder,
    load_exercises,
    load_module,
    python_files,
)
from perclib.exercises.migration.borrowing import LESSONS, borrowed, installed_lessons
from perclib.exercises.migration.old_lessons import lessons_received

FORMAT = 3
BACKUP = f"backups/before-format-{FORMAT}"
LITTER = [".*", "__pycache__"]
ASKS = re.compile(rb"""\b(check|grade|hint|solved)\(\s*\\?["']""")
OLD_CREDIT = {"one_edit": 0.5, "one_edit_only": True}
REUSED = "# What this assignment took from elsewhere, before each had a folder of its own."


def migrate(course: Course) -> str:
    """Bring the course up to date, if it is not. Returns what its instructor should be told."""
    found = CourseSettings.of(course.config).format
    if found > FORMAT:
        raise CourseError(f"This course has format {found}. Upgrade perclib to open it.")
    if found == FORMAT and not _without_folder(course):
        return ""
    # The superuser may write anywhere, so the mode is asked too.
    is_writable = os.access(course.root, os.W_OK) and course.root.stat().st_mode & 0o222
    if course.dry_run or not is_writable:
        if course.root.resolve() not in COPIES:
            COPIES[course.root.resolve()] = copy = Path(mkdtemp(prefix="perclib-"))
            atexit.register(shutil.rmtree, copy, ignore_errors=True)
            write_files(copy, files_in(course.root / OWN_EXERCISES, LITTER))
        Migration(course, read_only=True).run()
        return ""
    COPIES.pop(course.root.resolve(), None)  # an earlier dry run's
    course.private.mkdir(exist_ok=True)
    with FileLock(course.private / "migration.lock"):
        return Migration(course, read_only=False).run()


def _without_folder(course: Course) -> list[str]:
    """The assignments that ask for exercises and have no folder, as one from an old course may."""
    return [
        name
        for name in course.assignments()
        if not python_files(exercises_folder(course.root) / name)
        and any(ASKS.search(path.read_bytes()) for path in course.notebooks(name))
    ]


class Migration:
    """A `read_only` course is left as it is: a copy of its exercises is migrated in its place."""

    def __init__(self, course: Course, *, read_only: bool) -> None:
        self.course, self.read_only = course, read_only
        self.folder = exercises_folder(course.root)
        self.changed: list[Path] = []

    def run(self) -> str:
        course = self.course
        saved = Course(course.root).config  # another command may have been here first
        is_old = CourseSettings.of(saved).format < FORMAT
        for file in self.folder.rglob("[!.]*.py") if is_old else ():
            self._update_code(file)
        lenders = [name for name in course.assignments() if self._is_lender(name)]
        for name in course.assignments() if is_old else _without_folder(course):
            self._give_folder(name, borrowed(course, self.folder, name, lenders))
            if is_old and not self.read_only:
                self._write_keys(name)
                self._list_notebooks(name)
        if is_old and not self.read_only:
            self._record_originals()

        kept = self._old_credit() if is_old else {}
        lines = [f"c.Course.format = {FORMAT}"] * is_old
        lines += [f"c.PartialCredit.{name} = {value}  # as it was" for name, value in kept.items()]
        if lines and (file := course.root / CONFIG_FILE).is_file() and not self.read_only:
            added = "\n".join(["", "# Added by perclib as it upgraded this course.", *lines, ""])
            self._write(file, file.read_bytes() + added.encode())
        # The settings in memory were read before this migration, or before that other one.
        course.config.Course.format = FORMAT
        for name, value in {**saved.PartialCredit, **kept}.items():
            course.config.PartialCredit.setdefault(name, value)
        places = {Path(os.path.relpath(path, course.root)).parts[0] for path in self.changed}
        if places <= {CONFIG_FILE} and not kept:
            return ""
        backup = os.path.relpath(course.private / BACKUP, course.root)
        return (
            f"Upgraded this course, with changes in {', '.join(sorted(places))}. "
            f"Any file that was changed is kept as it was in {backup}."
        )

    def _old_credit(self) -> dict[str, float]:
        """The settings that keep the marks of a course in use, now that credit has new defaults."""
        course = self.course
        in_use = any(course.path(step).exists() for step in ("release", "autograded"))
        has_exercises = any(python_files(self.folder / name) for name in course.assignments())
        own = course.config.PartialCredit
        old = OLD_CREDIT if own.get("enabled") else {"enabled": False}
        return {name: old[name] for name in old if name not in own and in_use and has_exercises}

    def _update_code(self, file: Path) -> None:
        """Import the lessons' exercises from a copy in the course, and drop `reference=`."""
        old = decode_source(file.read_bytes())
        here = "from " + "." * len(file.relative_to(self.folder).parts)
        new = old.replace("from perclib.exercises.lessons", here + "lessons")
        new = new.replace("from perclib.exercises import lessons", here + " import lessons")
        if new != old:
            new = new.replace("lessons.perceptron.inputs", "lessons.shared.inputs")
            for lesson, source in installed_lessons().items():
                self._copy_lesson(lesson, source)
        if (new := _without_reference(new)) != old:
            self._write(file, new.encode())

    def _record_originals(self) -> None:
        """Record them with this migration's edits, which are not the instructor's."""
        files = lessons_received(self.course)
        code = (name for name in files if name.endswith(".py"))
        files |= {name: _without_reference(files[name].decode()).encode() for name in code}
        if files and not (self.course.root / ORIGINALS).exists():
            write_whole(self.course.root / ORIGINALS, zipped(files))

    def _is_lender(self, name: str) -> bool:
        files = python_files(self.folder / name)
        return bool(files) and not any(REUSED.encode() in file.read_bytes() for file in files)

    def _give_folder(self, name: str, sources: Mapping[str, str]) -> None:
        own = python_files(self.folder / name)
        if own and not self._is_lender(name):
            return
        for lesson, source in installed_lessons().items():
            if source in sources.values():
                self._copy_lesson(lesson, source)
        if not own and not self.read_only:
            self._keep_ordinary_tests(name, sources)

        listing = self.folder / name / LISTING
        is_lesson = not own and name in installed_lessons()
        original = template() / OWN_EXERCISES / name / LISTING if is_lesson else listing
        text = original.read_text("utf-8") if original.is_file() else ""
        if sources:
            if is_lesson or (own and hasattr(load_module(self.folder, name), "EXERCISES")):
                entries = ["EXERCISES"]
            else:
                entries = [_reuse(f"{name}/{file.name}") for file in own if file != listing]
            for source in dict.fromkeys(sources.values()):
                entries.append(_reuse(source, *(n for n in sources if sources[n] == source)))
            listed = "".join(f"    *{entry},\n" for entry in entries)
            text += f"\n{REUSED}\nfrom perclib.exercises import reuse\n\nEXERCISES = [\n{listed}]\n"
        if is_lesson:
            self._copy_lesson(name, name, {LISTING: text.encode()})
        elif sources:
            self._write(listing, text.lstrip().encode())

    def _copy_lesson(self, lesson: str, to: str, instead: Mapping[str, bytes] = {}) -> None:
        """The whole folder appears at once, after the shared files that it imports."""
        target, installed = self.folder / to, template() / OWN_EXERCISES
        if python_files(target):
            return
        for name, content in files_in(installed / "shared", LITTER).items():
            if not (file := target.parent / "shared" / name).exists():
                self._write(file, content)
        shutil.rmtree(draft := target.with_name(f".{target.name}.part"), ignore_errors=True)
        write_files(draft, files_in(installed / lesson, LITTER) | files_in(target) | dict(instead))
        shutil.rmtree(target, ignore_errors=True)
        self.changed.append(draft.rename(target))

    def _keep_ordinary_tests(self, name: str, sources: Mapping[str, str]) -> None:
        """With no folder, a cell that only called `check` got no hidden test. It is to get none."""
        begin, end = Regions(self.course.config).hidden
        for path in self.course.notebooks(name) if sources or name in installed_lessons() else ():
            notebook = self.course.read(path)
            before = nbformat.writes(notebook)
            for cell in filter(is_test, notebook.cells):
                call = CHECK_CALL.search(cell.source)
                if not call or begin in cell.source or HIDDEN_CALL.search(cell.source):
                    continue
                source = sources.get(call[1], LESSONS)
                exercises = (
                    [] if source.startswith(LESSONS) else load_exercises(self.folder, source)
                )
                if not any(each.name == call[1] and each.model is not None for each in exercises):
                    cell.source += f"\n### {begin}\n### {end}"
            if (after := nbformat.writes(notebook)) != before:
                self._write(path, f"{after}\n".encode())

    def _write_keys(self, name: str) -> None:
        """Format 1 kept the lessons' keys in perckit, and wrote others in a form of its own."""
        folders = [self.course.path(step, name) for step in ("solution", "release", "source")]
        files = [folder / BESIDE_NOTEBOOK for folder in folders if folder.is_dir()]
        with suppress(OSError, ValueError, KeyError):
            if json.loads(files[-1].read_bytes())["format"] > 1:
                return
        if not python_files(self.folder / name):
            return
        with suppress(CourseError):  # `perclib build` names the fault
            if name in installed_lessons() and self._is_lender(name):
                keys = (template() / "source" / name / BESIDE_NOTEBOOK).read_bytes()
            elif len(files) > 1:
                catalogue = Catalogue.of(self.course.root, name)
                keys = dumps(map(catalogue.key, catalogue)).encode()
            else:
                return
            for file in files:
                self._write(file, keys)

    def _list_notebooks(self, name: str) -> None:
        """An ungraded notebook that students have been given stays part of the assignment."""
        source, release = self.course.path("source", name), self.course.path("release", name)
        others = set(source.glob("*.ipynb")) - set(self.course.notebooks(name))
        if given := sorted(f"{path.name}\n" for path in others if (release / path.name).exists()):
            self._write(source / RELEASE_LIST, "".join(given).encode())

    def _write(self, path: Path, content: bytes) -> None:
        if path.is_file() and path.read_bytes() == content:
            return
        if path.is_file() and not self.read_only:
            place = os.path.relpath(path, self.course.root).replace("..", "up")
            if not (backup := self.course.private / BACKUP / place).exists():
                write_whole(backup, path.read_bytes())
        write_whole(path.resolve(), content)
        self.changed.append(path)


def _reuse(*arguments: str) -> str:
    return f"reuse({json.dumps(arguments, ensure_ascii=False)[1:-1]})"


def _without_reference(code: str) -> str:
    """An exercise could name a second source of expected results, beside its first right answer."""
    calls = (node for node in ast.walk(parse(code)) if isinstance(node, ast.Call))
    ours = (call for call in calls if ast.unparse(call.func).endswith(("Exercise", "replace")))
    found = (each for call in ours for each in call.keywords if each.arg == "reference")
    for text in [ast.get_source_segment(code, keyword) or "" for keyword in found]:
        code = re.sub(rf"\b{re.escape(text)}\s*(,\s*|(?=\)))", "", code)
    return code
