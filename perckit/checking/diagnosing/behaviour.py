"""What a wrong answer's own results show, where no known mistake and no one edit explains them.

Each finding is tested on the public cases, and says no more than was seen there.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from perckit.checking.expectations.key import Key, KeyCase
from perckit.checking.judging.judge import passes
from perckit.checking.results.compare import agree
from perckit.checking.results.spelling import outline
from perckit.checking.results.values import Value, as_value, numbers_in, opaque, shape
from perckit.checking.running.cases import arguments, input_values, variations
from perckit.checking.running.observe import Observation

Probe = Callable[[str, int], Observation]  # runs a case on the student's code, with a seed
ORDINALS = ("first", "second", "third", "fourth")
FACTOR_TOLERANCE = 1e-4
KINDS_OF_NUMBER: list[tuple[str, Callable[[float], bool], str]] = [
    ("between 0 and 1", lambda x: 0 <= x <= 1, "something that squashes or clips the result"),
    ("between -1 and 1", lambda x: abs(x) <= 1, "something that squashes or clips the result"),
    ("zero or more", lambda x: x >= 0, "where the sign is lost"),
]


class Behaviour(NamedTuple):
    finding: str  # the same for all who show it
    sentence: str
    case: KeyCase | None = None  # one that shows it, where not every failing case does


class _Result(NamedTuple):
    case: KeyCase
    seen: Observation
    is_right: bool

    @property
    def got(self) -> Value:
        return self.seen["value"]

    @property
    def expected(self) -> Value:
        return self.case.expected["value"]


def behaviour(key: Key, seen: Sequence[Observation], probe: Probe) -> Behaviour | None:
    """The most telling thing that is true of the observations of the public cases."""
    results = [
        _Result(case, each, passes(each, case, key))
        for case, each in zip(key.cases[: key.shown], seen, strict=False)
    ]
    wrong = [result for result in results if not result.is_right]
    if not wrong or "value" not in wrong[0].seen or opaque(wrong[0].got):
        return None
    return next(_Results(key, results, probe).findings(), None)


def behaviour_at_step(key: Key, step: KeyCase, seen: Observation) -> Behaviour | None:
    """What is true of one of the key's steps, which has gone wrong."""
    result = _Result(step, seen, is_right=False)
    if step.rule or "value" not in step.expected or not _has_the_form(result.got, result.expected):
        return None
    got, expected = numbers_in(result.got), numbers_in(result.expected)
    if len(got) == len(expected) and (factor := _factor(got, expected)):
        sentence = f"There, all your numbers are {factor:.4g} times what they should be."
        return Behaviour("the first wrong step is off by one factor", sentence)
    return next(_Results(key, [result], lambda *_: Observation()).one_part("There,"), None)


class _Results:
    """Each method looks for one behaviour in the results, and yields it if it is there."""

    def __init__(self, key: Key, results: list[_Result], probe: Probe) -> None:
        self.key, self.probe, self.results = key, probe, results
        self.values = [result for result in results if "value" in result.seen]
        self.wrong = [result for result in self.values if not result.is_right]
        self.comparable = [r for r in self.values if "value" in r.case.expected and not r.case.rule]

    def findings(self) -> Iterator[Behaviour]:
        yield from self.unsteady()
        yield from self.changed_inputs()
        yield from self.ignored_arguments()
        # What follows speaks of every result, so none may be an error or of another form.
        is_whole = len(self.values) == len(self.results) and all(
            result in self.comparable and _has_the_form(result.got, result.expected)
            for result in self.wrong
        )
        if is_whole:
            yield from self.out_of_range()
            yield from _pattern([(r.got, r.expected) for r in self.comparable], self.key.tolerance)
        yield from self.ties()
        if is_whole:
            yield from self.one_part("In every case")
            yield from self.confined()
        yield from self.several_rows()
        yield from self.special_inputs()
        if is_whole and not self.key.steps:
            yield from self.one_sided()

    def unsteady(self) -> Iterator[Behaviour]:
        for result in [r for r in self.wrong if not r.case.rule][-2:]:
            for seed in (1, 2):
                again = self.probe(result.case.code, seed)
                if "value" in again and not agree(again["value"], result.got, self.key.tolerance):
                    yield Behaviour(
                        "the results change from run to run",
                        "Your results change from run to run, on the very same input. Look for "
                        "something random, or for a value that is kept from one call to the next.",
                        result.case,
                    )

    def changed_inputs(self) -> Iterator[Behaviour]:
        for result in self.wrong:
            changed = {*result.seen.get("changed", ())} - {*result.case.expected.get("changed", ())}
            for name in sorted(changed & input_values(result.case.code).keys() if changed else ()):
                yield Behaviour(
                    f"it changes its input `{name}`",
                    f"Your code changes its input `{name}`, so the caller is left with other "
                    "values than it passed. Look for an operation that works in place.",
                    result.case,
                )

    def ignored_arguments(self) -> Iterator[Behaviour]:
        for name in dict.fromkeys(name for result in self.values for name in result.case.matters):
            tried = [result for result in self.values if name in result.case.matters]
            shown = next((result.case for result in tried if not result.is_right), None)
            if shown and self._is_ignored(name):
                yield Behaviour(
                    f"`{name}` has no effect",
                    f"Changing `{name}` had no effect on your result, in cases where it should. "
                    "Follow it through your code, from where it comes in.",
                    shown,
                )

    def _is_ignored(self, name: str) -> bool:
        """On every case that may be shown: a fault can keep it from use on just a few."""
        return all(self._is_unmoved(r.case, r.seen, name) for r in self.values) and all(
            self._is_unmoved(step, self.probe(step.code, 0), name) for step in self.key.steps
        )

    def _is_unmoved(self, case: KeyCase, seen: Observation, name: str) -> bool:
        others = (self.probe(varied, 0) for varied in variations(case.code, name))
        return all("value" in o and agree(o["value"], seen.get("value"), 0.0) for o in others)

    def out_of_range(self) -> Iterator[Behaviour]:
        def overflows(value: Value) -> bool:
            return not all(map(math.isfinite, numbers_in(value)))

        if all(overflows(result.got) and not overflows(result.expected) for result in self.wrong):
            yield Behaviour(
                "it gives `nan` or `inf`",
                "Wherever your result is wrong, it holds `nan` or `inf`. Look for a division by "
                "zero, a logarithm of zero, or a number that grows too large on the way.",
            )

    def confined(self) -> Iterator[Behaviour]:
        """A kind of number that the answer never leaves, although it should."""
        got = {number for result in self.comparable for number in numbers_in(result.got)}
        for kind, fits, causes in KINDS_OF_NUMBER if len(got) > 2 else ():
            beyond = (r.case for r in self.wrong if not all(map(fits, numbers_in(r.expected))))
            if all(map(fits, got)) and (shown := next(beyond, None)):
                yield Behaviour(
                    f"every number is {kind}",
                    f"Every number that you give back is {kind}, and some of those expected are "
                    f"not. Look for {causes}.",
                    shown,
                )

    def ties(self) -> Iterator[Behaviour]:
        calm = [result for result in self.results if not result.case.has_tie]
        if len(calm) >= max(2, len(self.results) / 3) and all(result.is_right for result in calm):
            yield Behaviour(
                "it goes wrong only on a tie",
                "Your code is right on every case that has no tie. It goes wrong only where two "
                "things that are compared come out exactly equal: what is to happen then?",
            )

    def special_inputs(self) -> Iterator[Behaviour]:
        """Something about one input, without which the answer is always wrong."""
        traits = [set(_traits(result.case.code)) for result in self.results]
        right = [each for each, result in zip(traits, self.results, strict=True) if result.is_right]
        wrong = [each for each in traits if each not in right]
        if right and len(wrong) + len(right) == len(traits) and len(wrong) > 1:
            for trait in sorted(set.intersection(*right) - set.union(*wrong)):
                yield Behaviour(
                    f"it is right only where {trait}",
                    f"Your code is right on the cases where {trait}, and wrong on all the others.",
                )

    def several_rows(self) -> Iterator[Behaviour]:
        """Whether the answer is right on single rows, and so wrong in how it puts them together."""
        rows = [_rows(result.case.code) for result in self.results]
        alone = [r for r, count in zip(self.results, rows, strict=True) if count == 1]
        if alone and all(result.is_right for result in alone) and 0 not in rows:
            yield Behaviour(
                "it is right on a single row",
                "Your code is right on every case that has a single row, and goes wrong only when "
                "there are several. Look at how it puts the rows together.",
            )

    def one_sided(self) -> Iterator[Behaviour]:
        pairs = [zip(numbers_in(r.got), numbers_in(r.expected), strict=False) for r in self.wrong]
        errors = [a - b for each in pairs for a, b in each if not math.isclose(a, b, abs_tol=1e-6)]
        if len(self.wrong) > 1 and errors and min(errors) * max(errors) > 0:
            word = "large" if errors[0] > 0 else "small"
            yield Behaviour(
                f"the numbers are too {word}",
                f"Wherever a number of yours is wrong, it is too {word}, and never the opposite.",
            )

    def one_part(self, where: str) -> Iterator[Behaviour]:
        results = [result for result in self.comparable if isinstance(result.expected, list)]
        if not results or any(result not in results for result in self.wrong):
            return
        # A case may ask for something else, such as a count, which then has no such parts.
        results = [r for r in results if _depths(r.expected) == _depths(self.wrong[0].expected)]
        right, wrong = [], []
        for name, part in self._parts(results).items():
            pairs = [(r.got[part], r.expected[part]) for r in [*results, *self.wrong]]
            if all(agree(got, expected, self.key.tolerance) for got, expected in pairs):
                right += [name] * any(expected for _, expected in pairs)
            else:
                wrong.append(name)
        if right and wrong:
            yield Behaviour(
                f"it is wrong only in {_and(wrong)}",
                f"{where} you get {_and(right)} right, and go wrong only in {_and(wrong)}.",
            )

    def _parts(self, results: list[_Result]) -> dict[str, slice]:
        """Where each named part of a result lies. A name that begins with a star takes the rest."""
        names = self.key.parts
        lengths = {len(result.expected) for result in (*results, *self.wrong)}
        star = next((i for i, name in enumerate(names) if name.startswith("*")), None)
        if star is None and lengths != {len(names)}:
            is_few = len(lengths) == 1 and max(lengths) <= len(ORDINALS)
            names = [f"the {word} value" for word in ORDINALS[: max(lengths) * is_few]]
        found = {}
        for place, name in enumerate(names):
            start = place if star is None or place <= star else place - len(names)
            stop = place + 1 if star is None or place < star else place + 1 - len(names)
            found[name.lstrip("*")] = slice(start, stop or None)
        return found


def _pattern(pairs: list[tuple[Value, Value]], tolerance: float) -> Iterator[Behaviour]:
    """One relation between every number that came back and the number that should have."""
    lists = [(numbers_in(got), numbers_in(expected)) for got, expected in pairs]
    if any(len(got) != len(expected) for got, expected in lists):
        return
    numbers = [pair for got, expected in lists for pair in zip(got, expected, strict=True)]

    def always(relation: Callable[[float], float], within: float = FACTOR_TOLERANCE) -> bool:
        return all(math.isclose(a, relation(b), rel_tol=within, abs_tol=1e-9) for a, b in numbers)

    if len({b for _, b in numbers}) < 2 or not all(map(math.isfinite, chain(*numbers))):
        return
    if always(float, tolerance):
        return  # the fault is in something that is not a number
    a, b = max(numbers, key=lambda pair: abs(pair[1]))
    if len({got for got, _ in numbers}) == 1:
        sentence = f"Every number that your code gives back is {a:.4g}, whatever the input."
        yield Behaviour("the result never changes", sentence)
    elif always(float, 1e-3):
        yield Behaviour(
            "it is only nearly right",
            "Your numbers are right to about three digits, and no further. Look for rounding, a "
            "small constant that is added, or a kind of number with less precision.",
        )
    elif always(lambda x: -x):
        sentence = "Every number has the right size and the wrong sign."
        yield Behaviour("every sign is wrong", sentence)
    elif always(lambda x: x * a / b):
        sentence = f"All your numbers are off by one factor: {a / b:.4g} times what is expected."
        yield Behaviour("all are off by one factor", sentence)
    elif always(lambda x: x + a - b):
        sentence = f"All your numbers are off by the same amount, {a - b:+.4g}."
        yield Behaviour("all are off by one amount", sentence)
    elif all(math.isclose(abs(a), abs(b), rel_tol=FACTOR_TOLERANCE) for a, b in numbers):
        if len({abs(b) for _, b in numbers}) > 1:
            sentence = "Every number has the right size, but some have the wrong sign."
            yield Behaviour("some signs are wrong", sentence)
    elif all(agree(sorted(got), sorted(expected), tolerance) for got, expected in lists):
        yield Behaviour("the order is wrong", "The numbers are right, but not in the right order.")
    elif all(a == int(a) and abs(a - b) < 1 for a, b in numbers):
        yield Behaviour(
            "the fractions are lost",
            "Your numbers are the right ones with their fractions lost. Look for rounding, `//`, "
            "or an array that holds whole numbers only.",
        )
    elif all(_factor(*pair) is not None for pair in lists) and (
        sum(len({*expected} - {0}) > 1 for _, expected in lists) > 1
    ):
        yield Behaviour(
            "each result is off by a factor",
            "In each case your numbers are in the right proportions, and their size is wrong by "
            "a factor that differs from case to case. Look at what you multiply or divide by.",
        )


def _traits(case: str) -> Iterator[str]:
    for name, value in arguments(case).items():
        numbers, form = numbers_in(as_value(value)), shape(as_value(value))
        if numbers and form is not None:
            if len(set(numbers)) == 1 and numbers[0] in (0, 1):
                yield f"`{name}` is {'all ' * bool(form)}{numbers[0]:g}"
            if min(numbers) >= 0:
                yield f"`{name}` is not negative" if not form else f"`{name}` has no negative entry"
            if form == (1,):
                yield f"`{name}` has only one entry"
            if len(form) == 1:
                yield f"`{name}` is a vector"


def _rows(case: str) -> int:
    """The most that any matrix among the inputs has."""
    forms = [shape(as_value(value)) or () for value in input_values(case).values()]
    return max((form[0] for form in forms if len(form) == 2), default=0)


def _factor(got: list[float], expected: list[float]) -> float | None:
    """The one by which all the numbers are off, if there is one. It is 0 where all should be."""
    pairs = list(zip(got, expected, strict=True))
    a, b = max(pairs, key=lambda pair: abs(pair[1]), default=(0.0, 0.0))
    factor = a / b if b else 0.0
    close = (math.isclose(x, y * factor, rel_tol=FACTOR_TOLERANCE, abs_tol=1e-9) for x, y in pairs)
    return factor if bool(a) == bool(b) and all(close) else None


def _has_the_form(got: Value, expected: Value) -> bool:
    if isinstance(expected, list) and shape(expected) is None:
        is_as_long = isinstance(got, list) and len(got) == len(expected)
        return is_as_long and all(map(_has_the_form, got, expected))
    return outline(got) == outline(expected)


def _depths(value: list[Value]) -> set[bool]:
    return {isinstance(entry, list) for entry in value}


def _and(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
