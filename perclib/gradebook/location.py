"""Where the gradebook lies."""

from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from perclib.course.folder import CONFIG_FILE, Course
from perclib.errors import CourseError

GRADEBOOK_FILE = "gradebook.db"


def database_url(course: Course) -> URL:
    """nbgrader pastes the course's path into its default, where `?` and `%` mean something else."""
    usual = (course.root / GRADEBOOK_FILE).absolute()
    given = course.directory.db_url
    try:
        url = sqlite_url(usual) if given == f"sqlite:///{usual}" else make_url(given)
    except ArgumentError as error:
        raise CourseError(f"c.CourseDirectory.db_url in {CONFIG_FILE}: {error}") from error
    if _is_a_file(url):
        # nbgrader runs from the course's root, and perclib from anywhere below it.
        return url.set(database=str((course.root / str(url.database)).absolute()))
    return url


def sqlite_url(file: Path) -> URL:
    return URL.create("sqlite", database=str(file))


def database_file(course: Course) -> Path | None:
    """None if the course keeps its gradebook on a database server."""
    url = database_url(course)
    return Path(str(url.database)) if _is_a_file(url) else None


def _is_a_file(url: URL) -> bool:
    return url.get_backend_name() == "sqlite" and bool(url.database) and "uri" not in url.query
