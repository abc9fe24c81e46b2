"""Reasons for review where marks may be lost only because the grader is not the student's machine.

What a student's notebook says of itself can be forged, so it leads to review and never to a mark.
"""

import platform
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from importlib.metadata import packages_distributions, version
from pathlib import PurePosixPath

from perckit.checking.output.receipt import PassedCheck
from perclib.grading.control import short_of_full_marks
from perclib.grading.job import Outcome

_distributions = cache(packages_distributions)


def machine_differences(
    outcome: Outcome, passed_checks: Mapping[str, PassedCheck], files: Collection[str]
) -> Iterator[str]:
    """The reasons. `passed_checks` are those that the student's saved outputs show."""
    if not (lost := short_of_full_marks(outcome)):
        return
    outputs = (out for cell in outcome.notebook.cells for out in cell.get("outputs", ()))
    errors = [f"{out.ename} {out.evalue} {out.traceback[-1:]}" for out in outputs if "ename" in out]
    for verdict, answer in ((test.verdict, test.answer) for test in lost if test.verdict):
        got = verdict.evidence.got if verdict.evidence else ""
        errors.append(got)
        check = passed_checks.get(verdict.name)
        # A check has no hidden cases, so failing one of those contradicts nothing.
        if check and check.is_of(answer) and verdict.passed < verdict.total:
            here = f", where it gives {got}" if got else ""
            yield (
                f"{verdict.name} passed the student's own check, but fails it in the grader{here}. "
                + _cause(check)
            )
    unfound = " ".join(e for e in errors if e.startswith("FileNotFoundError")).casefold()
    for name in sorted(files):
        if PurePosixPath(name).name.casefold() in unfound:
            yield f"The notebook looks for {name} where the grader does not have it."


def _cause(check: PassedCheck) -> str:
    differences = [
        f"{library} {release} (here: {ours or 'not installed'})"
        for library, release in check.versions.items()
        if (ours := _installed(library)).partition("+")[0] != release.partition("+")[0]
    ]
    causes = [] if check.is_intact else ["It used a cell that has since been changed or deleted."]
    causes += [f"The student had {', '.join(differences)}."] if differences else []
    unknown = "The versions are the same. The answer may need a cell that was changed or deleted."
    return " ".join(causes) or unknown


def _installed(library: str) -> str:
    if library == "python":
        return platform.python_version()
    return next(map(version, _distributions().get(library, ())), "")
