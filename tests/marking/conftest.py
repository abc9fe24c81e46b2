import socket

import pytest

from perclib.course.folder import Course
from tests.marking.team import Site, copy_of, graded_class


@pytest.fixture(scope="session")
def graded(tmp_path_factory):
    # The browser's tests import this fixture, and that would otherwise grade the class twice.
    root = tmp_path_factory.getbasetemp() / "class-to-mark"
    return Course(root) if root.exists() else graded_class(root)


@pytest.fixture
def course(graded, tmp_path):
    return copy_of(graded, tmp_path / "course")


@pytest.fixture
def stopped_site(course):
    """Its port stays taken while it does not serve, so that no other program is given it."""
    with socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        site = Site(course)
        site.links.port = reserved.getsockname()[1]
        site.links.save()
        yield site


@pytest.fixture
def site(course):
    with Site(course).serving() as site:
        yield site
