"""Runs the instructor's notebook in an ordinary Jupyter kernel, as a student's would be run."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from uuid import uuid4

from jupyter_client.kernelspec import NoSuchKernel
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from traitlets.config import Config

from perclib.course.source_notebooks import cell_place, has_python_kernel
from perclib.errors import CourseError

SECONDS_PER_CELL = 300
MOST_KERNELS = 6  # one with torch holds about half a gigabyte


def kernel_threads() -> ThreadPoolExecutor:
    """As many as there may be kernels at once."""
    return ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_KERNELS))


def executed(name: str, notebook: NotebookNode, folder: Path, startup: str) -> NotebookNode:
    """A copy with its outputs, run past any error. The code `startup` runs first, unseen."""
    copy, started, config = deepcopy(notebook), list[int](), Config()
    if sys.platform == "linux" and has_python_kernel(notebook):
        # Another program can take a free TCP port before the kernel has bound it.
        config.KernelManager.update(transport="ipc", ip=f"@perclib-{uuid4()}")
    client = NotebookClient(
        copy,
        config=config,
        timeout=SECONDS_PER_CELL,
        startup_timeout=SECONDS_PER_CELL,
        iopub_timeout=SECONDS_PER_CELL,  # after which outputs are dropped in silence
        allow_errors=True,
        record_timing=False,
        coalesce_streams=True,
        shutdown_kernel="immediate",
        on_cell_execute=lambda cell_index, **_: started.append(cell_index),
        resources={"metadata": {"path": str(folder)}},
    )
    with TemporaryDirectory() as scratch:
        (script := Path(scratch, "startup.py")).write_text(f"exec({startup!r}, {{}})", "utf-8")
        environment = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONSTARTUP": str(script)}
        try:
            client.execute(env=environment, stderr=DEVNULL)
        except NoSuchKernel as error:
            raise CourseError(f"{name}: {error} is installed.") from error
        except (CellTimeoutError, DeadKernelError) as error:
            place = cell_place(name, copy.cells[started[-1]], started[-1])
            reason = f"it killed the kernel or ran past {SECONDS_PER_CELL} s"
            raise CourseError(f"{place}: {reason}.") from error
    copy.metadata = notebook.metadata  # without this machine's Python version
    return copy


def unexpected_error(cell: NotebookNode) -> str:
    """The error in which a cell ended, unless it is tagged to raise one."""
    errors = [output for output in cell.get("outputs", []) if output.output_type == "error"]
    is_meant = "raises-exception" in cell.metadata.get("tags", [])
    return f"{errors[0].ename}: {errors[0].evalue}" if errors and not is_meant else ""
