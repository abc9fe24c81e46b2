import os
from unittest import mock

import pytest

from perclib.grading.running.runner import Runner
from tests.grading.running.course import CATALOGUE, LESSON, LIMITS, PLAIN


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """A course folder with something on Python's path inside it, and a library around it."""
    root = tmp_path_factory.mktemp("library") / "course"
    for name in ("source/answers.py", "gradebook.db", "submitted/ada/lesson.ipynb"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("answer = 42")
    (root.parent / "library_beside.py").write_text("works = True")
    return root


@pytest.fixture(scope="session")
def runner(course):
    paths = os.pathsep.join(map(str, [course.parent, course, course / "source"]))
    with mock.patch.dict(os.environ, PYTHONPATH=paths, LMS_TOKEN="instructors-secret"):
        started = Runner([LESSON, PLAIN], CATALOGUE, private=[course], limits=LIMITS)
    with started:
        yield started
