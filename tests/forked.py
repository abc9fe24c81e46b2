"""Runs nbgrader's commands in forks of one process, so that nbgrader is imported only once."""

import os
from multiprocessing import get_context
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

# Not forks of pytest's own process, which has threads and could leave a lock held.
FORKS = get_context("forkserver")
FORKS.set_forkserver_preload(["nbgrader.apps"])


def nbgrader(arguments, cwd, timeout):
    with TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdout", "stderr")]
        child = FORKS.Process(target=_main, args=(arguments, cwd, dict(os.environ), streams))
        child.start()
        child.join(timeout)
        if child.is_alive():
            child.kill()
            raise TimeoutError(f"nbgrader {arguments}")
        return CompletedProcess(arguments, child.exitcode, *(each.read_text() for each in streams))


def _main(arguments, cwd, environment, streams):
    from nbgrader.apps import NbGraderApp

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, file in enumerate(streams, start=1):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT), descriptor)
    NbGraderApp.launch_instance(list(arguments))
