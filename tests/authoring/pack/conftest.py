import pytest

from perclib.course.folder import CONFIG_FILE, Course
from tests.tiny import REPOSITORY


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    """The five lessons. Packing notes its time in a course, so each file of tests has its own."""
    root = tmp_path_factory.mktemp("ours")
    for name in (CONFIG_FILE, "source", "exercises", "release"):
        (root / name).symlink_to(REPOSITORY / name)
    return Course(root)
