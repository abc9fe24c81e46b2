"""Keeps a run short: what every test would pay for is paid once, and long files start first."""

import gc
import math
import sys
from functools import cache
from uuid import uuid4

import nbval.kernel
import pytest
from hypothesis.internal.conjecture import providers
from jupyter_client import KernelManager
from nbgrader import api
from sqlalchemy import Engine, event
from sqlalchemy.dialects.sqlite.pysqlite import SQLiteDialect_pysqlite as SQLite
from sqlalchemy.util import LRUCache

# A long file that starts last leaves the other cores idle. `pytest --durations` finds them.
LONGEST_FIRST = [
    "test_jupyterlab.py",
    "test_gradescope.py",
    "test_still_nbgrader.py",
    "test_installed.py",
    "test_build.py",
    "test_nothing_lost.py",
    "test_own_course.py",
    "test_real_lessons.py",  # by now, `make lessons` has stored their keys
    "test_canvas_api.py",
    "test_trial.py",
    "test_bundle.py",
    "test_adapting.py",
    "test_state_machine.py",
    "test_damaged_submissions.py",
    "test_limits.py",
]

# nbgrader starts a process to learn this constant, for every new gradebook.
api.get_alembic_version = cache(api.get_alembic_version)

# Hypothesis also draws the constants of whichever of our modules are loaded, so a seeded test's
# examples would depend on the tests that ran before it.
providers._get_local_constants = lambda: providers._local_constants

# Another test can take a free TCP port before a lesson's kernel has bound it.
if sys.platform == "linux":
    nbval.kernel.KernelManager = lambda **options: KernelManager(
        transport="ipc", ip=f"@perclib-{uuid4()}", **options
    )

# Each opening of a gradebook would compile the same SQL again. SQLAlchemy files a compiled
# statement under its engine's dialect, and all of ours are alike.
COMPILED_SQL = LRUCache(2000)
SQLite.__eq__ = lambda self, other: type(self) is type(other)
SQLite.__hash__ = lambda self: hash(type(self))


@event.listens_for(Engine, "engine_connect")
def share_compiled_sql(connection):
    connection.execution_options(compiled_cache=COMPILED_SQL)


@pytest.fixture(autouse=True, scope="session")
def search_by_steps_alone():
    """As in the grader, so that what a check finds does not depend on the machine's speed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("perckit.checking.tutor.SECONDS_TO_SEARCH", math.inf)
        yield


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    yield  # pytest's own ordering, by fixture, holds within a file
    places = {name: place for place, name in enumerate(LONGEST_FIRST)}
    items.sort(key=lambda item: places.get(item.path.name, len(places)))


def pytest_collection_finish():
    """As in the `perclib` command, the collector need never search the loaded libraries."""
    gc.freeze()
    gc.set_threshold(50_000)
