"""Makes an IPython kernel, and loads into it the libraries that the course's notebooks import."""

import json
import logging
import os
import pdb
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from ipykernel.ipkernel import IPythonKernel
from traitlets.config import Config

import perclib
from perckit.checking.running.watchdog import TookTooLong
from perclib.sandbox.kernel.files import is_checkout
from perclib.sandbox.kernel.first_use import FIRST_USE
from perclib.sandbox.kernel.output_capture import OutputCapture
from perclib.sandbox.kernel.wire import NUDGE

INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")


def load(modules: Iterable[str]) -> None:
    grader = os.getppid()
    # NumPy loads this one on first use, too late for it to be seeded.
    for module in ("numpy.random", *modules):
        # What is not installed fails in the notebook, where the instructor can see it.
        with suppress(Exception):
            import_module(module)
        if os.getppid() != grader:
            sys.exit()


def warm_up(kernel: Any, modules: Iterable[str]) -> None:
    """Load the libraries and use each once, and leave the kernel's namespace empty."""
    load(modules)
    for module, code in FIRST_USE.items():
        if module in sys.modules:
            kernel.shell.run_cell(f"exec({code!r}, {{}})")


def forget_perclib() -> None:
    """Take perclib, and a checkout that holds it, off the paths that `import` follows."""
    home = Path(perclib.__file__).parent.parent
    if is_checkout(home):
        sys.path[:] = [entry for entry in sys.path if Path(entry) != home]
    for name in [name for name in sys.modules if name.partition(".")[0] == "perclib"]:
        del sys.modules[name]
    sys.modules["perclib"] = None  # type: ignore[assignment]


def new_kernel() -> Any:
    """An IPython kernel with no thread or socket of its own, so that it can be forked."""
    if NUDGE:
        signal.signal(NUDGE, signal.SIG_IGN)  # or an early one would end it
    # Nobody will attach a debugger, and it is slow to load.
    sys.modules["debugpy"] = None  # type: ignore[assignment]
    config = Config({"HistoryManager": {"enabled": False}})
    kernel = IPythonKernel.instance(
        config=config, session=OutputCapture(), log=logging.getLogger("kernel")
    )
    shell: Any = kernel.shell
    # `!command` would otherwise ask for a terminal.
    shell.system = shell.system_raw
    # There is no window to open, so any `%matplotlib` means inline.
    enable_matplotlib = shell.enable_matplotlib
    shell.enable_matplotlib = lambda gui=None: enable_matplotlib("inline")
    shell.enable_gui = lambda gui=None: None
    # `%cd` and `%store` would write to the profile, outside the kernel's folder.
    shell.db = {}
    _skip_breakpoints()
    shell.safe_execfile_ipy = partial(_run_notebook, shell, shell.safe_execfile_ipy)
    for installer in INSTALLERS:
        shell.register_magic_function(_install_nothing, magic_name=installer)
    return kernel


def _skip_breakpoints() -> None:
    """Make debuggers do nothing, since nobody is there to type "continue"."""
    sys.breakpointhook = lambda *_, **__: None
    for debugger in (pdb.Pdb, import_module("IPython.core.debugger").Pdb):
        debugger.set_trace = debugger.interaction = lambda *_, **__: None  # type: ignore[method-assign]


def _run_notebook(shell: Any, run_script: Any, path: str, *more: Any, **options: Any) -> None:
    """`%run other.ipynb` goes on below a cell that fails, as the grader does."""
    if Path(path).suffix != ".ipynb":
        run_script(path, *more, **options)
        return
    for cell in json.loads(Path(path).read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            error = shell.run_cell("".join(cell["source"]), silent=True).error_in_exec
            if isinstance(error, TookTooLong | MemoryError):
                raise error


def _install_nothing(_: str) -> None:
    print("Packages are neither installed nor removed while a notebook is graded.")
