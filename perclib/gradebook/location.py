"""Where the gradebook lies."""

from pathlib import Path

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from perclib.course.folder import CONFIG_FILE, Course
from perclib.errors import CourseError


def database_url(course: Course) -> URL:
    """The address of the course's database."""
    usual, given = (course.root / "gradebook.db").absolute(), course.directory.db_url
    if given == f"sqlite:///{usual}":
        # nbgrader pastes the path into its default, where `?` and `%` mean something else.
        return URL.create("sqlite", database=str(usual))
    try:
        url = make_url(given)
    except ArgumentError as error:
        raise CourseError(f"c.CourseDirectory.db_url in {CONFIG_FILE}: {error}") from error
    if _is_a_file(url):
        # nbgrader runs from the course's root, and perclib from anywhere below it.
        return url.set(database=str((course.root / str(url.database)).absolute()))
    return url


def database_file(course: Course) -> Path | None:
    """The gradebook's file, or None if the course keeps it on a database server."""
    url = database_url(course)
    return Path(str(url.database)) if _is_a_file(url) else None


def _is_a_file(url: URL) -> bool:
    return url.get_backend_name() == "sqlite" and bool(url.database) and "uri" not in url.query
