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
from perckit.checking.reading.dependencies import needed_cells, sets, written
from perckit.checking.reading.statements import Statement, defined, line_numbers, reads, statements
from perckit.checking.results.values import opaque
from perckit.checking.running.observe import SECONDS_PER_CASE, observe, silence
from perckit.checking.running.watchdog import TookTooLong, within
from perclib.authoring.build.solutions import Solutions
from perclib.course.regions import SOLUTION, flags, lines_inside, split, stubbed
from perclib.errors import CourseError
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cells import is_test
from perclib.terminal import some_of

MOST_CASES = 4  # public, and as many hidden
MOST_LINES = 10_000  # that are counted in the run of a case
RANDOM = re.compile(r"\b(random\w*|\w*rng)\b|\b(rand\w*|sample|shuffle|permutation|choices?)\(")
BEFORE_A_NAME = r"([`'\"*]|\b(?i:called|named|variable|set|compute|create|define|in|to|as) \$?)"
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
            # A name is mostly missing because a cell above has failed.
            causes = [errors[0], *(error for error in errors[1:] if "NameError" not in error)]
            raise CourseError("\n".join(["The model answers must run. Mend this:", *causes[:5]]))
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
    runs = {_meaning(entry["cell"]): entry for entry in entries if "cell" in entry}
    has_tests, drawn = any(map(is_test, cells)), set()
    for place, cell in ((place, cell) for place, cell in enumerate(ran) if cell in answers):
        run = runs.get(_meaning(cell.source), {})
        if run.get("is_random") or RANDOM.search("\n".join(s.meaning for s in _own(cell))):
            drawn.add(cell.source)
        if proposal := _for_cell(cell, cells, run.get("data", [])):
            needed, _ = needed_cells([each.source for each in ran[: place + 1]], proposal.defines)
            # A student may draw their numbers in another way, and rightly get another result.
            if not has_tests and drawn & {cell.source, *needed}:
                notes.append(f"No check for {proposal.name}: it rests on an answer's random draw.")
                continue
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


def _own(cell: NotebookNode) -> list[Statement]:
    """The statements that students write a part of, other than definitions."""
    inside = {number - 1 for number in lines_inside(cell.source, SOLUTION)}
    return [s for s in statements(cell.source) if not s.is_definition and inside & {*s.lines}]


def _for_cell(cell: NotebookNode, lab: Sequence[NotebookNode], data: list[str]) -> Proposal | None:
    """A check of what the cell sets or draws. `data` are the variables that then held data."""
    own, place = _own(cell), lab.index(cell)
    below = [each for each in lab[place + 1 :] if each.cell_type == "code"]
    names = [n for n in dict.fromkeys(n for s in own for n in sorted(written(s))) if n in data]
    names = [name for name in names if sets(split(cell.source, SOLUTION)[1], [name])]
    code = "\n".join(statement.meaning for statement in own)
    is_literal = not any(statement.uses for statement in own)
    asked = [name for name in names if _is_asked(name, cell, below)]
    if any(map(is_test, lab)):
        # A check must not refuse what the lab's own tests accept, nor let a student guess.
        names = [] if is_literal else [name for name in names if _is_pinned(name, below)]
    else:
        names = asked or [name for name in names if _is_named(name, lab[: place + 1])]
        if not names and sets(code, []):
            return Proposal("plot", cell, option="plot=True")
    is_quiz = is_literal and re.search(r"""= (['"]|True|False)""", code)
    option, left_out = "quiz=True" if is_quiz else "", [n for n in asked if n not in names]
    return Proposal(names[0], cell, names, option, left_out=left_out) if names else None


def _is_pinned(name: str, below: Sequence[NotebookNode]) -> bool:
    """Whether one of the answer's tests demands an exact value of it, or of a part of it."""
    tests = filter(is_test, takewhile(lambda cell: not flags(cell).get("solution"), below))
    steps = [each for test in tests for each in statements(test.source)]
    parts = "|".join([name, *(part for each in steps if name in each.uses for part in each.binds)])
    compared = rf"((close|equal)\w*\((.*, *)?{name}|allclose\((.*, *)?({parts})) *[,)]"
    return any(re.search(rf"{compared}|(?<![\w.(]){name} *==", each.text) for each in steps)


def _is_asked(name: str, answer: NotebookNode, below: Sequence[NotebookNode]) -> bool:
    """Whether given code sets or needs it. A student's own working may have other variables."""
    stubs = [stubbed(cell.source, SOLUTION) for cell in (answer, *below)]
    is_set = re.search(rf"(?m)^\s*(\w+ *, *)*{name}\b[^=\n]*=(?!=)", stubs[0])
    given = "\n".join(each.meaning for stub in stubs for each in statements(stub))
    return bool(is_set) or name in reads(given)


def _is_named(name: str, cells: Sequence[NotebookNode]) -> bool:
    """Whether the last cell, or the text since the answer before, tells students to use `name`."""
    above = takewhile(lambda cell: not flags(cell).get("solution"), reversed(cells[:-1]))
    prose = [cell.source for cell in above if cell.cell_type != "code"]
    text = "\n".join([*prose, stubbed(cells[-1].source, SOLUTION)])
    before = r"\b" if "_" in name else BEFORE_A_NAME
    return bool(re.search(rf"{before}{name}\b", text))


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

    is_wide = not any(is_good(case) for case in proposal.cases if not case["wide"])
    fitting = [case for case in proposal.cases if bool(case["wide"]) == is_wide]
    for is_hidden in (False, True):
        cases = [case for case in fitting if bool(case["hidden"]) == is_hidden]
        usual, spares = ([c for c in cases if bool(c["spare"]) == spare] for spare in (False, True))
        # A few rows may lack a class, of which the function then takes the mean.
        kept = [*filter(is_good, usual)][:MOST_CASES] or [*islice(filter(is_good, spares), 2)]
        # On a few rows a loop often ends in its first round, and then what it updates is untried.
        longest_first = sorted([*kept, *spares], key=lines_run, reverse=True)
        longer = longest_first[: min(map(longest_first.index, kept), default=0)]
        yield [*kept, *islice(filter(is_good, longer), 1)]
