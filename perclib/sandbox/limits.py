"""What one notebook may use, and what is said when it uses more."""

import math
import re
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Self

from pydantic import PositiveFloat, PositiveInt

MB = 1_000_000
# As libraries pass it on, in exceptions of their own.
REFUSAL = re.compile("Permission denied|Operation not permitted|failure in name resolution")


class Trouble(Enum):
    """Each value finishes a sentence about a cell or an exercise."""

    CELL_TIME = "passed the time limit of {cell_seconds:g} s for a cell"
    CASE_TIME = "passed the time limit of {case_seconds:g} s for one call"
    STUCK_AGAIN = "was stopped early, in a function that had already passed the time limit"
    NOTEBOOK_TIME = "was not run: the notebook passed its time limit of {seconds_in_all:g} s"
    MEMORY = "passed the memory limit of {memory_mb} MB"
    PROCESSES = "passed the limit of {processes} processes"
    FILE_SIZE = "passed the file size limit of {file_mb} MB"
    FOLDER_SIZE = "passed the limit of {folder_mb} MB for all files together"
    OUTPUT = "passed the output limit, so the rest of its output was dropped"
    CRASH = "ended or crashed the kernel"
    REFUSED = "was refused a file, a connection or a process that graded code may not use"


@dataclass(frozen=True)
class Sandbox:
    """The settings of `c.Sandbox`."""

    require_confinement: bool = True
    run_every_cell: bool = False
    user: PositiveInt | None = None  # the id that kernels take, under a grader that is root


@dataclass(frozen=True)
class Limits:
    """The settings of `c.Limits`. Time spent waiting for a free core is not counted."""

    cell_seconds: PositiveFloat = 30
    case_seconds: PositiveFloat = 10
    stuck_again_seconds: PositiveFloat = 2  # for a function that has used up a time limit before
    notebook_seconds: PositiveFloat = 600
    memory_mb: PositiveInt = 1000  # beyond what the libraries take
    processes: PositiveInt = 32
    file_mb: PositiveInt = 100
    folder_mb: PositiveInt = 500
    printed_characters: PositiveInt = 100_000  # by one cell
    cell_output_mb: PositiveInt = 8  # pictures included
    notebook_output_mb: PositiveInt = 24
    # Changing one of these two is no reason to grade again, so they stay out of fingerprints.
    wall_seconds: PositiveFloat = field(default=math.inf, repr=False)  # for all notebooks
    sandbox: Sandbox = field(default=Sandbox(), repr=False)

    def trusting(self) -> Self:
        """The same limits, for code that may run where it cannot be confined."""
        return replace(self, sandbox=replace(self.sandbox, require_confinement=False))

    @property
    def seconds_in_all(self) -> float:
        return min(self.notebook_seconds, self.wall_seconds)

    def describe(self, trouble: Trouble) -> str:
        return trouble.value.format(**vars(self), seconds_in_all=self.seconds_in_all)


def trouble_behind(error: object, message: object) -> Trouble | None:
    """The limit or guard that an exception speaks of, if any."""
    if error == "MemoryError" or "can't allocate memory" in str(message):
        return Trouble.MEMORY
    if error == "OSError" and "File too large" in str(message):
        return Trouble.FILE_SIZE
    is_refusal = error in ("PermissionError", "AccessDenied") or REFUSAL.search(str(message))
    return Trouble.REFUSED if is_refusal else None
