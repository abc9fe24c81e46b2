"""Search the small edits of a wrong answer for one, or two, that pass every public case.

It needs no model answer, and gives out only an edit's place. It is bounded by a count of steps,
so the same code gets the same outcome however busy the machine is.
"""

import ast
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import combinations, islice, takewhile
from typing import NamedTuple

from perckit.checking.cases import compiled
from perckit.checking.copies import AnswerCopy, Function
from perckit.checking.edits import Tree
from perckit.checking.judge import Verdict, passes, with_sentence
from perckit.checking.key import Key
from perckit.checking.metering import Meter, Spent, check_exponent
from perckit.checking.observe import Namespace, Observation, silence
from perckit.checking.seeding import borrowed_generators
from perckit.checking.slips import GUARD, RANKS, Aspect, Edit, edits, is_stub

STEPS = 1_500_000
COST_OF_A_NODE = 3  # to compile
FEWEST_LINES = 2000  # that a run may take before it counts as endless
CHEAP_CASE = 1000  # steps
MOST_LEADS = 3  # edits that mend some cases, to try with every other edit
# An edit to code that uses one of these could do harm, or could not be stopped.
UNSAFE = {
    *("open", "input", "os", "sys", "shutil", "subprocess", "socket", "requests", "Path", "sleep"),
    *("save", "savez", "savetxt", "savefig", "to_csv", "write", "write_text", "unlink"),
    *("itertools", "cycle", "islice", "exec", "eval", "Thread", "Pool", "ThreadPool", "Parallel"),
}
RANDOM = ("rand", "shuffle", "permutation", "choice", "sample", "rng", "normal", "uniform", "seed")


@dataclass(frozen=True)
class Repair:
    """Where one change, or the first of two, would pass every case. It holds no change."""

    numbers: list[int]  # among all the edits of this answer
    line: int
    source: str
    aspect: Aspect
    elsewhere: bool  # in another cell than the answer's

    @property
    def is_one_edit(self) -> bool:
        return len(self.numbers) == 1

    def told(self, verdict: Verdict) -> Verdict:
        place = f"line {self.line}"
        if self.elsewhere:
            place = f"a line of another cell{f' (`{self.source}`)' if self.source else ''}"
        look = f"at {self.aspect.value}"
        if self.is_one_edit:
            sentence = f"would make every case pass. Look {look}."
            finding = f"one change from right; look {look}"
        else:
            sentence = (
                f"and a second change would together make every case pass. Look first {look}."
            )
            finding = verdict.finding or f"two changes from right; look first {look}"
        line, source = (None, "") if self.elsewhere else (self.line, self.source)
        verdict = with_sentence(verdict, f"One change on {place} {sentence}")
        return replace(
            verdict, finding=finding, one_edit=self.is_one_edit, line=line, source=source
        )


def find_repair(
    key: Key,
    namespace: Namespace,
    steps: int = STEPS,
    seconds: float = math.inf,
    start: int = 0,
    pairs: bool = False,
) -> Repair | None:
    """The first edit, from number `start` on, with which the answer passes the key's cases.

    With `pairs`, any steps that are left over go to trying two edits at a time.
    """
    with suppress(Spent, Exception), _apart(key.code) as seed:
        search = _Search(key, namespace, Meter(steps, seconds), seed)
        return search.single(start) or (search.pair() if pairs else None)
    return None


def observe_repaired(
    key: Key, numbers: list[int], cases: Sequence[str], namespace: Namespace
) -> list[Observation]:
    """What the answer does on `cases` with those edits. `key` need not hold their results."""
    with suppress(Spent, Exception), _apart(cases) as seed:
        return _Search(key, namespace, Meter(4 * STEPS), seed).observe(numbers, cases)
    return []


@contextmanager
def _apart(cases: Sequence[str]) -> Iterator[Callable[[int], None]]:
    for case in cases:
        compiled(case).libraries()
    with silence(), borrowed_generators() as seed:
        yield seed


class _Candidate(NamedTuple):
    number: int
    rank: int
    function: Function
    edit: Edit


class _Search:
    def __init__(
        self, key: Key, namespace: Namespace, meter: Meter, seed: Callable[[int], None]
    ) -> None:
        self.key, self.namespace, self.meter, self._seed = key, namespace, meter, seed
        self.copy = AnswerCopy(key.names, namespace)
        self.copy.variables[GUARD] = check_exponent
        is_safe = self.copy.mentioned.isdisjoint(UNSAFE) and not any(
            _swallows_interruptions(function.node) for function in self.copy.functions
        )
        self.functions = [
            _guarded(function)
            for function in self.copy.functions
            if is_safe and function.name not in key.needs and not is_stub(function.node)
        ]
        self.functions.sort(key=lambda function: function.name != key.name)
        # Seeding costs more than most cases do.
        words = " ".join([*self.copy.mentioned, *key.code]).lower()
        self._draws = any(word in words for word in RANDOM)
        self._sizes = {f: len(list(ast.walk(f.node))) for f in self.functions}
        self._order = list(range(key.shown))
        self._failing: list[int] = []
        self._tried: list[_Candidate] = []
        self._leads: list[_Candidate] = []  # those that mend a case, but not all
        self._lines = [0] * key.shown  # the most that each case has been seen to need

    def single(self, start: int) -> Repair | None:
        suspects = self._suspect_lines() if self.functions else set()
        for candidate in islice(self._candidates(), start, None) if self._failing else ():
            self.meter.charge(COST_OF_A_NODE * 10)
            self._tried.append(candidate)
            function = candidate.function
            reach = ((function.file, line) for line in _reach(candidate.edit, function.tree))
            if not suspects.isdisjoint(reach) and self._mends([candidate]):
                return self._repair([candidate])
        return None

    def pair(self) -> Repair | None:
        for one, other in self._pairs():
            if one.edit.old is not other.edit.old and self._mends([one, other]):
                return self._repair([one, other])
        return None

    def observe(self, numbers: list[int], cases: Sequence[str]) -> list[Observation]:
        known = list(islice(self._candidates(), max(numbers) + 1))
        with _edited([known[number] for number in numbers]):
            self._draws = True
            return [self._run(case, math.inf) for case in cases]

    def _candidates(self) -> Iterator[_Candidate]:
        found = (
            (rank, function, edit)
            for rank in range(len(RANKS))
            for function in self.functions
            for edit in edits(function.tree, function.node, self.copy.variables, rank)
        )
        return (_Candidate(number, *each) for number, each in enumerate(found))

    def _pairs(self) -> Iterator[tuple[_Candidate, _Candidate]]:
        """First the edits that mend the most cases, each with every other; then the likeliest."""
        leads = sorted(self._leads[:], key=self._cases_failed)
        for lead in leads[:MOST_LEADS]:
            yield from ((lead, other) for other in self._tried)
        yield from combinations((each for each in self._tried if each.rank == 0), 2)

    def _cases_failed(self, candidate: _Candidate) -> int:
        with _edited([candidate]):
            return sum(not self._passes(case, 0) for case in self._order[:])

    def _mends(self, candidates: list[_Candidate]) -> bool:
        self.meter.charge(COST_OF_A_NODE * sum(self._sizes[each.function] for each in candidates))
        with suppress(Exception), _edited(candidates):
            order = self._order[:]
            passed = list(takewhile(lambda case: self._passes(case, order.index(case)), order))
            if len(candidates) == 1 and not set(passed).isdisjoint(self._failing):
                self._leads += candidates
            return passed == order
        return False

    def _repair(self, candidates: list[_Candidate]) -> Repair:
        _, _, function, edit = candidates[0]
        numbers = [each.number for each in candidates]
        elsewhere = function.file != self._home()
        return Repair(numbers, edit.line, function.line(edit.line), edit.aspect, elsewhere)

    def _suspect_lines(self) -> set[tuple[str, int]]:
        """Those that every failing case runs, since an edit elsewhere leaves one failing."""
        failing, visits = self._failing, []
        for number, case in enumerate(self.key.cases[: self.key.shown]):
            seen = self._run(case.code, self.meter.left / 20)
            if not passes(seen, case, self.key):
                failing.append(number)
                visits.append(self.meter.visited)
            if "endless" in seen:
                break
            self._lines[number] = self.meter.lines
            # Cases grow, and the small ones have said enough.
            if failing and self.meter.lines > CHEAP_CASE:
                break
        self._order.sort(key=lambda number: number not in failing[:1])
        return set.intersection(*visits) if visits else set()

    def _passes(self, number: int, passed: int) -> bool:
        """An edit earns a longer run with each case that it has passed."""
        case, before = self.key.cases[number], self.meter.left
        seen = self._run(case.code, max(FEWEST_LINES << passed, 10 * self._lines[number]))
        if passes(seen, case, self.key):
            self._lines[number] = max(self._lines[number], self.meter.lines)
            return True
        if before - self.meter.left < CHEAP_CASE:
            # What stops one edit is likely to stop the next.
            self._order.sort(key=lambda other: other != number)
        return False

    def _run(self, case: str, most_lines: float) -> Observation:
        if self._draws:
            self._seed(0)
        return self.meter.run(case, self.key.names, self.copy.variables, most_lines)

    def _home(self) -> str:
        """The cell of the answer itself."""
        own = (f.file for f in self.copy.functions if f.name == self.key.name)
        return next(own, self.copy.functions[0].file)


@contextmanager
def _edited(candidates: list[_Candidate]) -> Iterator[None]:
    """Raises SyntaxError, among others, if an edit makes no sense."""
    lives = {each.function: each.function.live for each in candidates}
    before = [(live, live.__code__, live.__defaults__) for live in lives.values()]
    try:
        with ExitStack() as swaps:
            for _, _, function, edit in candidates:
                swaps.enter_context(function.tree.swapped(edit.old, edit.new))
            for function in lives:
                function.rebuild()
        yield
    finally:
        for live, code, defaults in before:
            live.__code__, live.__defaults__ = code, defaults


def _reach(edit: Edit, tree: Tree) -> range:
    """The lines of the statement that holds the edit."""
    node = edit.old
    while not isinstance(node, ast.stmt):
        node = tree.parent(node)
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _guarded(function: Function) -> Function:
    for node in list(ast.walk(function.node)):
        match node:
            case (
                ast.BinOp(op=ast.Pow() | ast.LShift(), right=size)
                | ast.AugAssign(op=ast.Pow() | ast.LShift(), value=size)
                | ast.Call(
                    ast.Name("pow" | "factorial") | ast.Attribute(attr="factorial"), [*_, size]
                )
            ) if not isinstance(size, ast.Constant | ast.Starred):
                function.tree.put(size, ast.Call(ast.Name(GUARD, ast.Load()), [size], []))
    function.tree = Tree(function.tree.root)
    return function


def _swallows_interruptions(function: ast.FunctionDef) -> bool:
    loops = (node for node in ast.walk(function) if isinstance(node, ast.While))
    return any(
        isinstance(node, ast.ExceptHandler)
        and (node.type is None or "BaseException" in ast.unparse(node.type))
        for loop in loops
        for node in ast.walk(loop)
    )
