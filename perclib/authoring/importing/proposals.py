"""Proposes a check for each answer, from what the model answer computes."""

import ast
import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent

from nbformat import NotebookNode

from perckit.checking.editing.metering import Meter
from perckit.checking.reading.dependencies import sets, written
from perckit.checking.reading.statements import Statement, defined, line_numbers, reads, statements
from perckit.checking.results.values import opaque
from perckit.checking.running.observe import SECONDS_PER_CASE, observe, silence
from perckit.checking.running.watchdog import TookTooLong, within
from perclib.authoring.build.solutions import Solutions
from perclib.course.regions import SOLUTION, flags, lines_inside, stubbed
from perclib.errors import CourseError
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cells import is_test
from perclib.terminal import some_of

MOST_CASES = 4  # public, and as many hidden
MOST_LINES = 10_000  # that are counted in the run of a case
RANDOM = re.compile(r"\b(rand\w*|rng|sample|shuffle|permutation|choice)\b")
HEADER = '''"""Proposed by `perclib import`. Add hints, known mistakes and cases of your own."""

from perclib.exercises import Case, Exercise

EXERCISES = [
'''


@dataclass
class Proposal:
    """A check for one answer, which becomes an `Exercise`."""

    name: str
    answer: NotebookNode  # its cell, or the module as one
    defines: list[str] = field(default_factory=list)
    option: str = ""  # such as "plot=True"
    cases: list[dict[str, str]] = field(default_factory=list)  # of a function, as recorded
    left_out: list[str] = field(default_factory=list)  # asked for, but not checked

    def definition(self) -> str:
        fields = [f"name={json.dumps(self.name)}", *filter(None, [self.option])]
        if self.defines not in ([], [self.name]):
            fields.append(f"defines={json.dumps(self.defines)}")
        if not self.cases:
            return f"Exercise({', '.join(fields)}),\n"
        for name, is_hidden in (("cases", False), ("hidden", True)):
            codes = [case["code"] for case in self.cases if bool(case["hidden"]) == is_hidden]
            cases = "".join(_case(number, code) for number, code in enumerate(codes, start=1))
            fields.append(f"{name}=[\n{indent(cases, '    ')}]" if cases else f"{name}=[]")
        return "Exercise(\n" + indent(",\n".join(fields), "    ") + ",\n),\n"


def _case(number: int, code: str) -> str:
    text = repr(code) if '"""' in code else 'r"""\n' + code + '\n"""'
    return f'Case(\n    "Sample {number} of the lab\'s data",\n{indent(text, "    ")},\n),\n'


def definitions(proposals: Sequence[Proposal]) -> str:
    """The text of the assignment's file in exercises/."""
    return HEADER + indent("".join(each.definition() for each in proposals), "    ") + "]\n"


def propose(
    cells: Sequence[NotebookNode],
    modules: Sequence[NotebookNode],
    solutions: Solutions,
    files: Mapping[str, bytes],
    notes: list[str],
) -> list[Proposal]:
    """Runs the model answers, to see how their functions are called and what their cells set."""
    answers = [
        cell
        for cell in (*modules, *cells)
        if cell.cell_type == "code" and flags(cell).get("solution") and not flags(cell).get("grade")
    ]
    functions = {name: cell for cell in answers for name in _functions_in(cell.source)}
    with TemporaryDirectory() as scratch:
        (log := Path(scratch, "log")).touch()
        start = f"from {__package__}.recorder import record\nrecord({[*functions]!r}, {str(log)!r})"
        if errors := solutions.run(files, start).errors:
            raise CourseError(f"The model answers must run. Mend this first:\n{errors[0]}")
        entries = [json.loads(line) for line in log.read_text("utf-8").splitlines()]

    found = [
        Proposal(name, cell, cases=cases)
        for name, cell in functions.items()
        if (cases := _distinct([e for e in entries if e.get("function") == name], cell.source))
    ]
    checked = {each.name for each in found}
    if left := [name for name in functions if functions[name] in modules and name not in checked]:
        notes.append(f"No check for what the notebook never calls: {some_of(left, 5)}.")
    ran = [cell for cell in cells if cell.cell_type == "code" and cell.source.strip()]
    data = {_meaning(entry["cell"]): entry["data"] for entry in entries if "cell" in entry}
    for place, cell in enumerate(ran):
        names = data.get(_meaning(cell.source), [])
        if cell in answers and (proposal := _for_cell(cell, ran[place + 1 :], names, cells)):
            while proposal.name in (each.name for each in found):
                stem, number = re.findall(r"(.*?)(?:-(\d+))?$", proposal.name)[0]
                proposal.name = f"{stem}-{int(number or 1) + 1}"
            found.append(proposal)
    return found


def _meaning(cell: str) -> str:
    return "\n".join(statement.meaning for statement in statements(cell))


def _functions_in(source: str) -> list[str]:
    """The functions and methods that students write a part of."""
    inside = lines_inside(source, SOLUTION)
    return [
        name
        for name, node in defined(source).items()
        if isinstance(node, ast.FunctionDef) and inside & line_numbers(node)
    ]


def _distinct(cases: list[dict[str, str]], source: str) -> list[dict[str, str]]:
    """The cases, less repeats and any that sets an attribute which students may name otherwise."""
    given, found = stubbed(source, SOLUTION), dict[str, dict[str, str]]()
    for case in sorted(cases, key=lambda case: (case["spare"], case["hidden"], case["wide"])):
        if all(f"self.{name}" in given for name in re.findall(r"model\.(\w+) =", case["code"])):
            found.setdefault(case["code"], case)
    return list(found.values())


def _for_cell(
    cell: NotebookNode, below: Sequence[NotebookNode], data: list[str], lab: Sequence[NotebookNode]
) -> Proposal | None:
    """A check of what the cell sets or draws. `data` are the variables that then held data."""
    inside = {number - 1 for number in lines_inside(cell.source, SOLUTION)}
    own = [s for s in statements(cell.source) if not s.is_definition and inside & {*s.lines}]
    names = [n for n in dict.fromkeys(n for s in own for n in sorted(written(s))) if n in data]
    lines = "\n".join(line for n, line in enumerate(cell.source.split("\n")) if n in inside)
    names = [name for name in names if sets(lines, [name])]
    code = "\n".join(statement.meaning for statement in own)
    is_literal = not any(statement.uses for statement in own)
    asked = [name for name in names if _is_asked(name, cell, below)]
    if any(map(is_test, lab)):
        # A check must not refuse what the lab's own tests accept, nor let a student guess.
        names = [] if is_literal else [name for name in names if _is_pinned(name, below)]
    elif RANDOM.search(code):
        return None
    elif not names and sets(code, []):
        return Proposal("plot", cell, option="plot=True")
    else:
        names = asked or _last_set(own, names)
    is_quiz = is_literal and re.search(r"""= (['"]|True|False)""", code)
    option, left_out = "quiz=True" if is_quiz else "", [n for n in asked if n not in names]
    return Proposal(names[0], cell, names, option, left_out=left_out) if names else None


def _is_pinned(name: str, below: Sequence[NotebookNode]) -> bool:
    """Whether one of the answer's tests demands an exact value of it."""
    exact = re.compile(rf"(close|equal)\w*\((.*, *)?{name} *[,)]|(?<![\w.(]){name} *==")
    for cell in below:
        if flags(cell).get("solution"):
            break
        if is_test(cell) and exact.search(cell.source):
            return True
    return False


def _is_asked(name: str, answer: NotebookNode, below: Sequence[NotebookNode]) -> bool:
    """Whether the worksheet names it, since a student's own working may have other variables."""
    if re.search(rf"^[^#\n]*\b{name}\b", stubbed(answer.source, SOLUTION), re.MULTILINE):
        return True
    given = (stubbed(cell.source, SOLUTION) for cell in below)
    return name in reads("\n".join(s.text for source in given for s in statements(source)))


def _last_set(own: Sequence[Statement], names: Sequence[str]) -> list[str]:
    """Those of `names` that the last assignment sets. Statements after it may only show them."""
    last = next(filter(None, map(written, reversed(own))), ())
    return [name for name in names if name in last]


def try_out(proposal: Proposal, catalogue: Catalogue) -> str:
    """Why the check cannot serve, if so. A function is left with only its good cases."""
    try:
        if not proposal.cases:
            catalogue.key(proposal.name, hidden=True)
            return ""
        with catalogue.beside_notebook():
            public, hidden = _chosen_cases(proposal, catalogue)
    except CourseError as error:
        return str(error).removeprefix(f"{proposal.name}: ")
    proposal.cases = public + hidden
    return "" if public else "on samples of the data it is random, fails or returns nothing."


def _chosen_cases(proposal: Proposal, catalogue: Catalogue) -> Iterator[list[dict[str, str]]]:
    """The public ones, and then the hidden ones."""
    exercise = catalogue[proposal.name]
    names = [
        name for each in (exercise, *catalogue.needs(exercise.name)) for name in each.variables
    ]
    model = catalogue.namespace(exercise.name, exercise.right_answers[0])

    def is_good(case: dict[str, str]) -> bool:
        first, *others = (observe([case["code"]], names, model, seed=n)[0] for n in range(3))
        value = first.get("value")
        is_steady = value is not None and all(other.get("value") == value for other in others)
        return is_steady and not opaque(value) and not re.search(r"\bnan\b", str(value))

    def lines_run(case: dict[str, str]) -> int:
        meter = Meter(math.inf)
        with silence(), suppress(TookTooLong):
            within(SECONDS_PER_CASE, lambda: meter.run(case["code"], names, model, MOST_LINES))
        return meter.lines

    good = [case for case in proposal.cases if not case["spare"] and is_good(case)]
    good = [case for case in good if not case["wide"]] or good
    for is_hidden in (False, True):
        kept = [case for case in good if bool(case["hidden"]) == is_hidden][:MOST_CASES]
        kinds = {(case["hidden"], case["wide"]) for case in kept}
        spares = [c for c in proposal.cases if c["spare"] and (c["hidden"], c["wide"]) in kinds]
        # On a few rows a loop often ends in its first round, and then what it updates is untried.
        longest_first = sorted([*kept, *spares], key=lines_run, reverse=True)
        longer = takewhile(lambda case: case["spare"], longest_first)
        yield [*kept, *islice(filter(is_good, longer), 1)]
