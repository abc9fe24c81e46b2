"""Runs a notebook in a real kernel, to see what its outputs hold."""

import sys
from uuid import uuid4

from nbclient import NotebookClient
from traitlets.config import Config

from perckit.checking.expectations.key import dumps
from tests.perckit.checking.test_check import KEYS


def execute(notebook, folder, **hooks):
    (folder / "checks.json").write_text(dumps(KEYS.values()))
    config = Config()
    if sys.platform == "linux":  # another test may take a port that seemed free
        config.KernelManager.update(transport="ipc", ip=f"@perclib-{uuid4()}")
    NotebookClient(notebook, allow_errors=True, timeout=120, config=config, **hooks).execute(
        cwd=folder
    )
