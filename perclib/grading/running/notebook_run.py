"""Runs a notebook cell by cell, and replaces its kernel if that is lost."""

import math
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Self

from nbformat import NotebookNode

from perclib.course.regions import flags
from perclib.exercises.cells import is_test
from perclib.grading.running.partial_cells import below_error, definitions
from perclib.grading.running.plan import is_students
from perclib.repair.dependencies import BORROWED
from perclib.repair.shadowing import GIVEN_BACK
from perclib.sandbox.kernel.wire import Message
from perclib.sandbox.kernel_client import METERED_REQUESTS, Kernel, Reply, Show
from perclib.sandbox.launch import Launcher
from perclib.sandbox.limits import Trouble, trouble_behind

SECONDS_FOR_A_START = 5
HARMLESS = (None, Trouble.REFUSED)  # a step that ends so is worth repeating in a new kernel


class NotebookRun:
    """One run of a notebook. A lost kernel is replaced, and taken through the same steps."""

    def __init__(self, launcher: Launcher, files: Mapping[str, bytes], timed_out: set[str]) -> None:
        """`timed_out` gathers the functions that have used up a time limit, over all runs."""
        self.limits = launcher.limits
        self._timed_out = timed_out
        self._launcher = launcher
        self._files = files
        self._kernels: list[Kernel] = []
        self._copies: list[Kernel] = []
        self._steps: list[tuple[str, Message]] = []
        self._skipped: list[str] = []
        self.cells: list[NotebookNode] = []  # that it has been given to run
        self._seconds = 0.0
        # The last quarter of the time by the clock is reserved for hidden cases and tests.
        spare = self.limits.wall_seconds / 4 if math.isfinite(self.limits.wall_seconds) else 0
        self._deadline = launcher.deadline - spare

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        kernels = (*self._copies, *self._kernels)
        for kernel in kernels:
            kernel.kill()
        for tree in {kernel.tree for kernel in kernels}:
            tree.close()

    @property
    def is_over(self) -> bool:
        return self._seconds > self.limits.notebook_seconds or time.monotonic() > self._deadline

    def use_reserved_time(self) -> None:
        self._deadline = self._launcher.deadline

    def run(self, cell: NotebookNode, show: Show = None) -> Reply:
        """Run a cell, and what it defines below any error: that may be a right answer."""
        self.cells.append(cell)
        do = "test" if is_test(cell) else "cell"
        # A test may read `In`, which must hold the cells that it would under nbgrader.
        in_history = not cell.source.startswith((BORROWED, GIVEN_BACK))
        request = {"source": cell.source, "in_history": in_history, "skipped": self._skipped}
        self._skipped = []
        reply = self._step(do, request, show)
        if reply.trouble not in HARMLESS:
            self._run_each(definitions(cell.source) if do == "cell" else [])
        elif is_students(cell) and isinstance(line := reply.content.get("line"), int):
            reply.resumed = self._run_each(below_error(cell.source, line, bool(flags(cell))))
        return reply

    def skip(self, cell: NotebookNode) -> None:
        """Give a cell that is not run its place in the kernel's `In`."""
        self._skipped.append(cell.source)

    def define(self, source: str) -> None:
        """Run code that is no cell of the notebook, and show nothing."""
        if source:
            self._step("cell", {"source": source})

    def written_files(self) -> dict[str, bytes]:
        """End the kernel, and give what its folder then holds."""
        if not self._kernels:
            return dict(self._files)
        tree = self._kernels[-1].tree
        tree.kill()
        return tree.files()

    def substitute(self, source: str, names: list[str]) -> None:
        """Put the definitions of `names` in `source` in the place of the student's."""
        self._step("substitute", {"source": source, "names": names})

    def copy(self) -> Kernel | None:
        """A copy of the kernel as it is now, where kernels can be forked."""
        if self.is_over or not self._launcher.forks:
            return None
        # Threads do not survive a fork, so a kernel that has some is copied the slow way.
        copy = self._kernel().copy() or self._replayed()
        self._copies.append(copy)
        return copy

    @contextmanager
    def scratch_copy(self) -> Iterator[Kernel | None]:
        """A `copy` that is ended after use."""
        yield (copy := self.copy())
        if copy:
            copy.kill()

    def end_kernel(self) -> None:
        """Leave only the copies running."""
        for kernel in self._kernels:
            kernel.kill()

    def ask(self, copy: Kernel | None, do: str, arguments: Message, show: Show = None) -> Reply:
        """Ask `copy`, or else the kernel itself. Copies were made in time, and may overrun."""
        overran = self._seconds > 2 * self.limits.notebook_seconds
        if self.is_over and (not copy or overran or time.monotonic() > self._launcher.deadline):
            return Reply(trouble=Trouble.NOTEBOOK_TIME)
        kernel = copy or self._kernel()
        until = self._launcher.deadline if kernel in self._copies else self._deadline
        reply = kernel.ask(do, arguments, timed_out=self._timed_out, show=show, until=until)
        self._seconds += reply.seconds
        if reply.stuck_in and do not in METERED_REQUESTS:
            self._timed_out.add(reply.stuck_in)
        seen = reply.content.get("seen")
        failure = seen if isinstance(seen, dict) else reply.content
        reply.trouble = reply.trouble or trouble_behind(
            failure.get("error"), failure.get("message")
        )
        if reply.trouble is Trouble.MEMORY:
            # The traceback, if nothing else, still holds what was allocated.
            kernel.kill()
        return reply

    def _step(self, do: str, arguments: Message, show: Show = None) -> Reply:
        """Ask the kernel for something that changes it, and that its successor must repeat."""
        reply = self.ask(None, do, arguments, show)
        if reply.trouble in HARMLESS:
            self._steps.append((do, arguments))
        return reply

    def _run_each(self, statements: list[str]) -> bool:
        """Whether any of them ran to its end."""
        replies = [self._step("cell", {"source": statement}) for statement in statements]
        return any(not reply.trouble and "error" not in reply.content for reply in replies)

    def _kernel(self) -> Kernel:
        while not self._kernels or not self._kernels[-1].alive:
            self._kernels.append(self._replayed())
        return self._kernels[-1]

    def _replayed(self) -> Kernel:
        """A new kernel, which has run all that has run so far. A step that ends it is dropped."""
        kernel = self._launcher.start(self._files)
        # Counted, so that no notebook can be restarted for ever.
        self._seconds += SECONDS_FOR_A_START
        for step in self._steps:
            if self.is_over:
                break
            self.ask(kernel, *step)
            if not kernel.alive:
                self._steps.remove(step)
                break
        return kernel
