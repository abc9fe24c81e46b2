"""The list of misconceptions that ends a lesson's teaching notes."""

from pathlib import Path

from perclib.course.folder import Course
from perclib.exercises.catalogue import Catalogue

MARKER = "<!-- misconceptions -->"


def read_notes(course: Course, assignment: str) -> tuple[Path, str]:
    path = course.root / "docs" / "teaching" / f"{assignment}.md"
    return path, path.read_text("utf-8") if path.is_file() else ""


def teaching_notes(
    course: Course, assignment: str, names: list[str], catalogue: Catalogue
) -> dict[Path, bytes]:
    """The notes, with all that follows the marker written anew; nothing if there are none."""
    path, text = read_notes(course, assignment)
    written, marker, _ = text.partition(MARKER)
    if not marker:
        return {}
    lines = [written + marker, "", "`perclib build` writes this list from the exercises."]
    for name in names:
        lines += ["", f"### {name}", ""]
        lines += [f"- **{mistake.id}**: {mistake.message}" for mistake in catalogue[name].mistakes]
    return {path: "\n".join([*lines, ""]).encode()}
