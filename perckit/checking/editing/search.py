"""Searches the small edits of a wrong answer for up to three that pass every public case.

It needs no model answer, and gives out only an edit's place. It is bounded by a count of steps,
so the same code gets the same outcome however busy the machine is.
"""

import ast
import linecache
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from dataclasses import dataclass, replace
from itertools import combinations, islice, takewhile, tee
from typing import NamedTuple

from perckit.checking.editing import guards
from perckit.checking.editing.copies import AnswerCopy, Function
from perckit.checking.editing.edits import Tree
from perckit.checking.editing.metering import Meter, Spent
from perckit.checking.editing.slips import RANKS, Aspect, Edit, Slips, is_stub
from perckit.checking.expectations.key import Key
from perckit.checking.judging.judge import passes
from perckit.checking.judging.verdict import Verdict, with_sentence
from perckit.checking.reading.answer_text import is_supplied
from perckit.checking.running.cases import compiled
from perckit.checking.running.observe import Namespace, Observation, silence
from perckit.checking.running.seeding import borrowed_generators
from perckit.checking.running.stand_ins import stand_ins

STEPS = 1_500_000
COST_OF_A_NODE = 3  # to compile
FEWEST_LINES = 2000  # that a run may take before it counts as endless
GROWTH = 2  # the factor by which that grows, with each case that an edit passes
CHEAP_CASE = 1000  # steps
MOST_EDITS = 3
MOST_RANKED = 60  # edits that mend something, to try on every case
MOST_LEADS = 2  # the best of those, to try with every other edit
LIKELIEST = 2  # ranks
RANDOM = ("rand", "shuffle", "permutation", "choice", "sample", "rng", "normal", "uniform", "seed")


@dataclass(frozen=True)
class Repair:
    """The place of the first of the edits that make an answer pass, without the edits."""

    numbers: list[int]  # among all the edits of this answer
    line: int
    source: str
    aspect: Aspect
    elsewhere: bool  # the line is in another cell than the answer's
    case: int = 0  # the first that still fails once the other edits are made

    @property
    def is_one_edit(self) -> bool:
        return len(self.numbers) == 1

    def told(self, verdict: Verdict, passing: str = "every case") -> Verdict:
        """`verdict`, with the place of the change and what to look at there."""
        place = f"line {self.line}"
        if self.elsewhere:
            place = f"a line of another cell{f' (`{self.source}`)' if self.source else ''}"
        look = f"at {self.aspect.value}"
        if self.aspect is Aspect.SKIPPED:
            # The results are those of code that lacks the skipped lines, but this code has them.
            verdict = replace(verdict, mistake=None, message="")
        if self.is_one_edit:
            sentence = f"would make {passing} pass. Look {look}."
            finding = f"one change from right; look {look}"
        else:
            more = "a second change" if len(self.numbers) == 2 else "two more changes"
            sentence = f"and {more} would together make {passing} pass. Look first {look}."
            finding = verdict.finding or f"several changes from right; look first {look}"
        line, source = (None, "") if self.elsewhere else (self.line, self.source)
        verdict = with_sentence(verdict, f"One change on {place} {sentence}", finding=finding)
        edits = verdict.edits or len(self.numbers)
        return replace(verdict, edits=edits, one_edit=self.is_one_edit, line=line, source=source)


def find_repair(
    key: Key,
    namespace: Namespace,
    steps: int = STEPS,
    seconds: float = math.inf,
    start: int = 0,
    several: bool = False,
    growth: int = GROWTH,
) -> Repair | None:
    """The first edit, from number `start` on, with which the answer passes the key's cases.

    With `several`, any steps that are left over go to trying up to three edits at a time.
    """
    with suppress(Spent, Exception), _unnoticed(key.code, namespace) as seed:
        search = _Search(key, namespace, Meter(steps, seconds), seed, growth)
        found = search.one_more([], start) or (search.several() if several else None)
        return search.repair(found) if found else None
    return None


def observe_repaired(
    key: Key, numbers: list[int], cases: Sequence[str], namespace: Namespace
) -> list[Observation]:
    """What the answer does on `cases` with those edits. `key` need not hold their results."""
    with suppress(Spent, Exception), _unnoticed(cases, namespace) as seed:
        return _Search(key, namespace, Meter(4 * STEPS), seed, GROWTH).observe(numbers, cases)
    return []


@contextmanager
def _unnoticed(cases: Sequence[str], namespace: Namespace) -> Iterator[Callable[[int], None]]:
    """Keeps prints and random draws from the notebook. Yields a function that seeds."""
    for case in cases:
        compiled(case).libraries()
    with silence(), borrowed_generators() as seed, stand_ins(namespace):
        yield seed


class _Candidate(NamedTuple):
    """An edit, with its place among all of them and its kind's place in RANKS."""

    number: int
    rank: int
    function: Function
    edit: Edit


class _Failure(NamedTuple):
    case: int
    gives_nothing: bool  # but an error, or `None`
    lines: set[tuple[str, int]]  # that it runs, each with its file. An edit elsewhere cannot help.


class _Search:
    def __init__(
        self, key: Key, namespace: Namespace, meter: Meter, seed: Callable[[int], None], growth: int
    ) -> None:
        self.key, self.meter, self._seed, self._growth = key, meter, seed, growth
        self.copy = AnswerCopy(key.names, namespace)
        self.copy.variables |= guards.GUARDS
        is_safe = guards.is_safe_to_edit((f.node for f in self.copy.functions), self.copy.mentioned)
        self.functions = [f for f in self.copy.functions if is_safe and _may_be_edited(f, key)]
        for function in self.functions:
            function.tree = guards.with_exponents_checked(function.tree)
        self.functions.sort(key=lambda function: function.name != key.name)
        # Seeding costs more than most cases do.
        words = " ".join([*self.copy.mentioned, *key.code]).lower()
        self._draws = any(word in words for word in RANDOM)
        self._sizes = {f: len(list(ast.walk(f.node))) for f in self.functions}
        self._candidates = tee(self._all_candidates(), 1)[0]  # each copy of it starts afresh
        self._order = list(range(key.shown))
        self._leads: list[list[_Candidate]] = []  # edits that mend something, but not all
        self._lines = [0] * key.shown  # the most that each case has been seen to need

    def one_more(self, made: list[_Candidate], start: int = 0) -> list[_Candidate] | None:
        """The edits that are `made`, with the first further one by which every case passes."""
        with _edited(made):
            failure = self._first_failure() if self.functions else None
        if not failure:
            return None
        for candidate in islice(copy(self._candidates), start, None):
            self.meter.charge(COST_OF_A_NODE * 10)
            function = candidate.function
            reach = ((function.file, line) for line in _reach(candidate.edit, function.tree))
            if not failure.lines.isdisjoint(reach) and self._mends([*made, candidate], failure):
                return [*made, candidate]
        return None

    def several(self) -> list[_Candidate] | None:
        """First build on the edits that mend the most; then try pairs of the likeliest edits."""
        ranked: list[tuple[int, int, list[_Candidate]]] = []
        for _ in range(MOST_LEADS):
            leads, self._leads = self._leads[:MOST_RANKED], []
            ranked += [(self._faults(lead), len(lead), lead) for lead in leads]
            ranked.sort(key=lambda each: (not _returns_last_print(each[2][0]), *each[:2]))
            if ranked and (found := self.one_more(ranked.pop(0)[2])):
                return found
        failure = self._first_failure() if self.functions else None
        likeliest = takewhile(lambda each: each.rank < LIKELIEST, copy(self._candidates))
        pairs = map(list, combinations(likeliest, 2))
        return next((pair for pair in pairs if failure and self._mends(pair, failure)), None)

    def repair(self, found: list[_Candidate]) -> Repair:
        home = self._home()
        first, *rest = sorted(found, key=lambda each: (each.function.file != home, each.edit.line))
        _, _, function, edit = first
        with _edited(rest):
            failure = self._first_failure() if rest else None
        numbers, source = [each.number for each in found], function.line(edit.line)
        case = failure.case if failure else 0
        return Repair(numbers, edit.line, source, edit.aspect, function.file != home, case)

    def observe(self, numbers: list[int], cases: Sequence[str]) -> list[Observation]:
        known = list(islice(self._candidates, max(numbers) + 1))
        with _edited([known[number] for number in numbers]):
            self._draws = True
            return [self._run(case, math.inf) for case in cases]

    def _all_candidates(self) -> Iterator[_Candidate]:
        slips = {f: Slips(f.tree, f.node, self.copy) for f in self.functions}
        found = (
            (rank, function, edit)
            for rank, edits in enumerate(RANKS)
            for function in self.functions
            for edit in edits(slips[function])
            if not is_supplied(linecache.getline(function.file, edit.line), self.key.stub)
        )
        return (_Candidate(number, *each) for number, each in enumerate(found))

    def _first_failure(self) -> _Failure | None:
        for number, case in enumerate(self.key.cases[: self.key.shown]):
            seen = self._run(case.code, self.meter.left / 20)
            if "endless" not in seen:
                self._lines[number] = max(self._lines[number], self.meter.lines)
            if not passes(seen, case, self.key):
                return _Failure(number, seen.get("value") is None, self.meter.visited)
        return None

    def _mends(self, candidates: list[_Candidate], failure: _Failure) -> bool:
        if len({each.edit.old for each in candidates}) < len(candidates):
            return False
        self.meter.charge(COST_OF_A_NODE * self._sizes[candidates[-1].function])
        with suppress(Exception), _edited(candidates):
            seen, is_mended = self._try(failure.case, 0)
            others = enumerate((case for case in self._order[:] if case != failure.case), start=1)
            if is_mended and all(self._try(case, passed)[1] for passed, case in others):
                return not self._divides_by_zero(candidates)
            is_progress = is_mended or (failure.gives_nothing and seen.get("value") is not None)
            if is_progress and len(candidates) < MOST_EDITS:
                self._leads.append(candidates)
        return False

    def _divides_by_zero(self, candidates: list[_Candidate]) -> bool:
        """Whether the edited functions do. An `inf` or a `nan` can pass a comparison by luck."""
        functions = {each.function for each in candidates}
        nodes = (node for function in functions for node in ast.walk(function.tree.root))
        if not any(isinstance(node, guards.DIVISIONS) for node in nodes):
            return False
        for function in functions:
            function.rebuild(guards.with_divisors_checked(function.tree).root)
        return not all(self._try(case, len(self._order))[1] for case in self._order[:])

    def _faults(self, candidates: list[_Candidate]) -> int:
        """One for each wrong result, and two for each case that gives none."""
        with _edited(candidates):
            tried = (self._try(case, 0) for case in self._order[:])
            return sum((not is_right) + ("value" not in seen) for seen, is_right in tried)

    def _try(self, number: int, passed: int) -> tuple[Observation, bool]:
        """Runs one case, which may take longer the more that the edit has `passed` already."""
        case, before = self.key.cases[number], self.meter.left
        earned = FEWEST_LINES * self._growth**passed
        seen = self._run(case.code, max(earned, 10 * self._lines[number]))
        if is_right := passes(seen, case, self.key):
            self._lines[number] = max(self._lines[number], self.meter.lines)
        elif before - self.meter.left < CHEAP_CASE:
            # What stops one edit is likely to stop the next.
            self._order.sort(key=lambda other: other != number)
        return seen, is_right

    def _run(self, case: str, most_lines: float) -> Observation:
        if self._draws:
            self._seed(0)
        return self.meter.run(case, self.key.names, self.copy.variables, most_lines)

    def _home(self) -> str:
        """The cell of the answer itself."""
        own = (f.file for f in self.copy.functions if f.name == self.key.name)
        return next(own, self.copy.functions[0].file)


def _may_be_edited(function: Function, key: Key) -> bool:
    """Not if it was supplied, is part of an earlier exercise, or has not been written yet."""
    owner = function.name.partition(".")[0]
    is_inherited = owner in key.names and "." in function.name and key.needs
    is_earlier = is_inherited and all(name.partition(".")[0] != owner for name in key.defines)
    is_own = not is_earlier and function.name not in key.needs and owner not in key.supplied
    return is_own and not is_stub(function.node)


def _returns_last_print(candidate: _Candidate) -> bool:
    """Such an edit is surely needed, however few cases it mends."""
    edit = candidate.edit
    return edit.aspect is Aspect.PRINTED and edit.old is candidate.function.node.body[-1]


@contextmanager
def _edited(candidates: list[_Candidate]) -> Iterator[None]:
    """Applies the edits for a while. Raises SyntaxError, among others, if one makes no sense."""
    lives = {each.function: each.function.live for each in candidates}
    before = [(live, live.__code__, live.__defaults__) for live in lives.values()]
    olds = {each.edit.old for each in candidates}
    depths = {e.old: len(olds.intersection(f.tree.ancestors(e.old))) for _, _, f, e in candidates}
    try:
        with ExitStack() as swaps:
            for _, _, function, edit in sorted(candidates, key=lambda each: depths[each.edit.old]):
                # An edit inside another's node has to be made in what has replaced that node.
                tree = Tree(function.tree.root) if depths[edit.old] else function.tree
                swaps.enter_context(tree.swapped(edit.old, edit.new))
            for function in lives:
                function.rebuild(function.tree.root)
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
