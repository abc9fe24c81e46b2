"""Reasons for review where marks may be lost only because the grader is not the student's machine.

What a student's notebook says of itself can be forged, so it leads to review and never to a mark.
"""

import platform
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from importlib.metadata import packages_distributions, version
from pathlib import PurePosixPath

from perclib.grading.control import short_of_full_marks
from perclib.grading.job import Outcome

_distributions = cache(packages_distributions)


def machine_differences(
    outcome: Outcome, passed_checks: Mapping[str, Mapping[str, str]], files: Collection[str]
) -> Iterator[str]:
    """The reasons. `passed_checks` has the versions under which each exercise passed its check."""
    if not (lost := short_of_full_marks(outcome)):
        return
    outputs = (out for cell in outcome.notebook.cells for out in cell.get("outputs", ()))
    errors = [f"{out.ename} {out.evalue} {out.traceback[-1:]}" for out in outputs if "ename" in out]
    for verdict in (test.verdict for test in lost if test.verdict):
        got = verdict.evidence.got if verdict.evidence else ""
        errors.append(got)
        # A check has no hidden cases, so failing one of those contradicts nothing.
        if verdict.name in passed_checks and verdict.passed < verdict.total:
            here = f", where it gives {got}" if got else ""
            yield (
                f"{verdict.name} passed the student's own check, but fails it in the grader{here}. "
                + _cause(passed_checks[verdict.name])
            )
    unfound = " ".join(e for e in errors if e.startswith("FileNotFoundError")).casefold()
    for name in sorted(files):
        if PurePosixPath(name).name.casefold() in unfound:
            yield f"The notebook looks for {name} where the grader does not have it."


def _cause(theirs: Mapping[str, str]) -> str:
    differences = [
        f"{library} {release} (here: {ours or 'not installed'})"
        for library, release in theirs.items()
        if (ours := _installed(library)).partition("+")[0] != release.partition("+")[0]
    ]
    if differences:
        return f"The student had {', '.join(differences)}."
    return "The versions are the same. The answer may need a cell that was changed or deleted."


def _installed(library: str) -> str:
    if library == "python":
        return platform.python_version()
    return next(map(version, _distributions().get(library, ())), "")
