"""Works out which of our lessons an old course began with, since formats 1 and 2 kept no record."""

from perclib.course.folder import Course, template
from perclib.course.originals import installed_files, unzipped


def lessons_received(course: Course) -> dict[str, bytes]:
    """The old release whose notebooks have most lines in common with the course's, if any has."""

    def lines_in_common(release: dict[str, bytes]) -> int:
        ours = {name: _lines(text) for name, text in release.items() if name.endswith(".ipynb")}
        paths = {name: course.path("source", name.partition("/")[2]) for name in ours}
        return sum(len(ours[n] & _lines(p.read_bytes())) for n, p in paths.items() if p.is_file())

    releases = map(unzipped, sorted(template().glob("upgrades/*.zip")))
    files = max([{}, *releases], key=lines_in_common)
    if files and not any(name.startswith("exercises/") for name in files):
        # Format 1 had none, so the migration gives it today's.
        files |= {n: text for n, text in installed_files().items() if n.startswith("exercises/")}
    return files


def _lines(notebook: bytes) -> set[bytes]:
    return {line.strip() for line in notebook.splitlines()}
