import pytest

from tests.corrected_lesson import two_releases


@pytest.fixture(scope="session")
def releases(tmp_path_factory):
    return two_releases(tmp_path_factory.mktemp("course"))
