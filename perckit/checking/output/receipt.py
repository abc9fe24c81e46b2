"""What a passed check leaves in its saved output: which code it tried, under which versions.

It lies in the output's metadata, which front ends save and do not show, and nbval does not
compare. A student can edit it, so it may be a reason for review and never a reason for a mark.
"""

import platform
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from textwrap import dedent
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from perckit.checking.reading.answer_text import cells_run, code_lines, defining_cell
from perckit.checking.results.values import digest

RECEIPT = "perckit_check"  # its key in the metadata
VERSION = re.compile(r"[\w.+!-]{1,40}")
MOST_LIBRARIES = 30


class PassedCheck(NamedTuple):
    """A check that passed, as a notebook's saved output tells of it."""

    versions: dict[str, str]  # such as {"python": "3.12.1", "numpy": "2.0.2"}
    cells: set[str]  # the fingerprints of the answer's cell, and of the helpers that it used
    is_intact: bool  # the notebook still holds them all

    def is_of(self, answer: str) -> bool:
        """Whether it tried this very answer, whatever has become of the helpers."""
        return self.is_intact or _fingerprint(answer) in self.cells


def receipt(name: str, variables: Sequence[str], namespace: Mapping[str, Any]) -> dict[str, Any]:
    """The metadata for the output of a check of exercise `name` that has just passed."""
    helpers = {key for key, value in namespace.items() if isinstance(value, FunctionType | type)}
    names, cells, words = list(variables), set(), {"numpy"}
    for each in names:
        if cell := defining_cell(each, cells_run(namespace)):
            cells.add(_fingerprint(cell))
            words.update(re.findall(r"\w+", "\n".join(code_lines(cell))))
            names += sorted(words & helpers - {*names})
    versions = {"python": platform.python_version()}
    for word in sorted(words):
        value = namespace.get(word, sys.modules.get(word))
        home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        library = str(home).partition(".")[0]
        version = getattr(sys.modules.get(library), "__version__", None)
        if version and library not in sys.stdlib_module_names:
            versions[library] = str(version)
    return {RECEIPT: {"exercise": name, "cells": sorted(cells), "versions": versions}}


def passed_checks(notebook: Mapping[str, Any]) -> dict[str, PassedCheck]:
    """The checks that a handed-in `notebook` shows as passed, by exercise."""
    cells = [cell for cell in notebook["cells"] if cell.get("cell_type") == "code"]
    present = {_fingerprint("".join(cell.get("source") or "")) for cell in cells}
    found = {}
    for output in (output for cell in cells for output in cell.get("outputs") or ()):
        with suppress(LookupError, TypeError, AttributeError):
            saved = output["metadata"][RECEIPT]
            pairs = list(saved["versions"].items())[:MOST_LIBRARIES]
            versions = dict(pair for pair in pairs if all(map(VERSION.fullmatch, pair)))
            if tried := set(saved["cells"]):
                found[saved["exercise"]] = PassedCheck(versions, tried, tried <= present)
    return found


def _fingerprint(cell: str) -> str:
    # Of text and not of a syntax tree, which differs between versions of Python.
    return digest(dedent("\n".join(code_lines(cell))))
