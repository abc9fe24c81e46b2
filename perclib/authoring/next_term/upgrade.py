"""`perclib upgrade`: merges our newer lessons into a course, and keeps the instructor's edits."""

import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from perckit.start.merge import read
from perclib.authoring.next_term.merge import Conflict, diff, merge_file
from perclib.course.folder import CONFIG_FILE, Course, files_in, template, write_files, write_whole
from perclib.course.originals import LESSON_FOLDERS, ORIGINALS, installed_files, unzipped, zipped
from perclib.course.regions import flags
from perclib.course.settings import CourseSettings
from perclib.errors import CourseError
from perclib.exercises.migration.steps import FORMAT, migrate
from perclib.terminal import say, warn

CONFLICTS = "upgrade-conflicts.diff"
UNDO = "backups/last-upgrade.zip"  # each file that was written, under before/ and after/
EDITED_SINCE = "backups/before-undo"

Changes = dict[str, bytes | None]  # None deletes the file


def upgrade(course: Course, dry_run: bool = False, yes: bool = False, undo: bool = False) -> None:
    if dry_run and CourseSettings.of(Course(course.root).config).format < FORMAT:
        with TemporaryDirectory() as scratch:
            return upgrade(_migrated_copy(course, Path(scratch)), dry_run=True, undo=undo)
    if not (course.root / ORIGINALS).is_file() and not _has_our_lessons(course):
        return say("There is nothing to change: no lesson in this course is a copy of ours.")
    if course.root == template() or not (course.root / ORIGINALS).is_file():
        raise CourseError(f"This course has no {ORIGINALS}, so its edits cannot be told from ours.")
    if undo and not (course.private / UNDO).is_file():
        raise CourseError("There is no upgrade to undo.")
    if not undo and not dry_run:
        _roll_back_if_cut_short(course)
    changes, conflicts = (_undoing(course), []) if undo else _upgrading(course)

    for name, content in changes.items():
        old = _read(course, name)
        if name != ORIGINALS:
            say(f"{'add' if old is None else 'delete' if content is None else 'change':7}{name}")
            if dry_run and name != CONFLICTS:
                say(diff(name, old, content))
    for conflict in conflicts:
        warn(f"Conflict, so yours stays: {conflict.place}")
    if dry_run or (changes and not yes and not _agrees()):
        say("Nothing was written." if changes else "There is nothing to change.")
        return

    if undo:
        _write(course, changes)
        (course.private / UNDO).unlink()
        say("Undid the upgrade. Run `perclib build`.")
    elif changes:
        both = {f"before/{name}": _read(course, name) for name in changes}
        both |= {f"after/{name}": content for name, content in changes.items()}
        write_whole(course.private / UNDO, zipped({n: c for n, c in both.items() if c is not None}))
        _write(course, changes)
        say("Upgraded. Run `perclib build` next, or `perclib upgrade --undo` to go back.")
    else:
        say("There is nothing to change.")
    if (course.root / CONFLICTS).exists():
        raise CourseError(f"Make the changes that you want of {CONFLICTS}, then delete that file.")


def _migrated_copy(course: Course, folder: Path) -> Course:
    """An old course's lessons as a real upgrade would find them, for a dry run to look at."""
    ignored = _read(course, ".gitignore")
    write_files(folder, {CONFIG_FILE: b""} | ({".gitignore": ignored} if ignored else {}))
    for name in LESSON_FOLDERS:
        write_files(folder / name, files_in(_path(course, name)))
    migrate(copy := Course(folder))
    copy.config.CourseDirectory.submitted_directory = str(course.path("submitted"))
    return copy


def _has_our_lessons(course: Course) -> bool:
    return not set(course.assignments()).isdisjoint(Course(template()).assignments())


def _upgrading(course: Course) -> tuple[Changes, list[Conflict]]:
    base, new = unzipped(course.root / ORIGINALS), installed_files()
    for lesson in _in_use(course, base, new):
        warn(f"{lesson} is left as it is: work is handed in, and its questions have changed.")
        new = {n: c for n, c in new.items() if _lesson(n) != lesson}
        new |= {n: c for n, c in base.items() if _lesson(n) == lesson}
    deleted = {folder for name in base if not _path(course, folder := Path(name).parent).is_dir()}
    if dropped := sorted(folder.name for folder in deleted if folder.parent.name == "source"):
        say(f"Not in this course under our names, so left out: {', '.join(dropped)}.")

    changes: Changes = {}
    conflicts = []
    for name in sorted(base.keys() | new.keys()):
        mine = _read(course, name)
        if mine is None and (Path(name).parent in deleted or Path(name).stem in dropped):
            continue
        merged, found = merge_file(name, base.get(name), mine, new.get(name))
        conflicts += found
        if merged != mine:
            changes[name] = merged
    if conflicts:
        text = "".join(f"=== {each.place}\n{each.change}\n\n" for each in conflicts)
        changes[CONFLICTS] = (_read(course, CONFLICTS) or b"") + text.encode(errors="replace")
    return changes | ({ORIGINALS: zipped(new)} if new != base else {}), conflicts


def _undoing(course: Course) -> Changes:
    """The last upgrade's changes in reverse, merged with whatever has been edited since."""
    before, after = _last_upgrade(course, "before"), _last_upgrade(course, "after")
    changes: Changes = {}
    for name in sorted(before.keys() | after.keys()):
        mine = _read(course, name)
        merged, conflicts = merge_file(name, after.get(name), mine, before.get(name))
        if conflicts:
            merged = before.get(name)
        if conflicts and mine is not None:
            kept = f"{course.private.name}/{EDITED_SINCE}/{name}"
            warn(f"{name} has changed since in the same places. Its present text goes to {kept}.")
            changes = {kept: mine} | changes
        if merged != mine:
            changes[name] = merged
    return changes


def _roll_back_if_cut_short(course: Course) -> None:
    """Takes back an unfinished upgrade: one that never wrote the originals, which come last."""
    before, after = _last_upgrade(course, "before"), _last_upgrade(course, "after")
    if before.get(ORIGINALS) == _read(course, ORIGINALS):
        written = (name for name in before | after if _read(course, name) == after.get(name))
        _write(course, {name: before.get(name) for name in written})


def _in_use(course: Course, base: Mapping[str, bytes], new: Mapping[str, bytes]) -> set[str]:
    """The lessons whose students would be marked on questions that they were never set."""

    def questions(notebook: bytes | None) -> dict[str, object]:
        cells = map(flags, read(notebook)["cells"] if notebook else [])
        return {each["grade_id"]: each.get("points") for each in cells if each.get("grade")}

    handed_in = {folder.name for folder in course.path("submitted").glob("*/*")}
    notebooks = (n for n in {*base, *new} if n.endswith(".ipynb") and _lesson(n) in handed_in)
    return {_lesson(n) for n in notebooks if questions(base.get(n)) != questions(new.get(n))}


def _last_upgrade(course: Course, side: str) -> dict[str, bytes]:
    files = unzipped(course.private / UNDO) if (course.private / UNDO).is_file() else {}
    return {n.partition("/")[2]: c for n, c in files.items() if n.startswith(f"{side}/")}


def _agrees() -> bool:
    with suppress(EOFError):
        return not sys.stdin.isatty() or input("Go ahead? [y/N] ").strip().lower() in ("y", "yes")
    return False


def _lesson(name: str) -> str:
    """The LESSON in source/LESSON/..., exercises/LESSON/... or docs/teaching/LESSON.md."""
    return Path(name).stem if name.startswith((".", "docs/")) else name.split("/")[1]


def _path(course: Course, name: str | Path) -> Path:
    first, *rest = Path(name).parts or (".",)
    return course.path("source", *rest) if first == "source" else course.root / name


def _read(course: Course, name: str) -> bytes | None:
    return path.read_bytes() if (path := _path(course, name)).is_file() else None


def _write(course: Course, changes: Changes) -> None:
    for name, content in changes.items():
        path = _path(course, name)
        if content is not None:
            write_whole(path.resolve(), content)
            continue
        path.unlink()
        if not any(path.parent.iterdir()):
            path.parent.rmdir()
