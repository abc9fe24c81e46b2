"""One definition of an exercise. The check, the marks, the audit and the notes derive from it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from textwrap import dedent
from typing import Any

from perckit.checking.expectations.rules import Rule
from perckit.checking.results.values import digest
from perclib.errors import CourseError
from perclib.exercises.case_inputs import as_code
from perclib.exercises.function_source import Part, grafted, text_of

Answer = str | Callable[..., object]
Edits = Mapping[str, str]

DECIMALS_OF_A_VALUE = 6


class Case:
    """A call to try, with its inputs.

    Parameters
    ----------
    about : str
        What the case is, in words that a student will read: "A point on the boundary".
    code : str
        Python that ends in the expression to judge. It sees `np`, `pd`, `torch`, the inputs, and
        the names that this exercise and those it needs define.
    right_if : Rule, optional
        What counts as right on this case, in place of the exercise's rule.
    **inputs
        Arrays, tables, `Tensor`s and literals. They are written out above `code`, so that every
        run has fresh copies and a student can paste the whole case into a cell.
    """

    def __init__(
        self, about: str, code: str, /, right_if: Rule | None = None, **inputs: object
    ) -> None:
        self.about, self.right_if = about, right_if
        self.inputs, self.call = inputs, dedent(code).strip()
        lines = [f"{name} = {as_code(value)}" for name, value in inputs.items()]
        self.code = "\n".join([*lines, self.call])

    def __repr__(self) -> str:
        rule = f", {self.right_if!r}" if self.right_if else ""
        return f"Case({self.about!r}, {self.code!r}{rule})"


@dataclass(frozen=True)
class Mistake:
    """A known wrong answer.

    Parameters
    ----------
    id : str
        Its name in exports and reports, such as "tie-gives-zero".
    message : str
        What the student reads: the idea to look at again, and never the answer.
    code : function, str or mapping
        The whole wrong answer, or edits {old: new} to the exercise's first right answer.
    also : sequence of function, str or mapping
        Other ways of making the same mistake, whose results differ.
    share : float, optional
        The part of the marks that this mistake earns, from 0 to 1, where the course gives partial
        credit. With 0 it earns nothing, even if it is one edit from right.
    review_if_uses : mapping
        For a name that the answer's code calls, the reason why a person should look at the mark.
    """

    id: str
    message: str
    code: Answer | Edits
    also: Sequence[Answer | Edits] = ()
    share: float | None = None
    review_if_uses: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """An autograded exercise. Its answer is a function or a class, or what a cell sets or draws.

    Parameters
    ----------
    name : str
        What `check` is called with: "train", or "Perceptron.grad" for a method.
    correct : sequence of function or str
        Right answers in other styles, after the notebook's own. If all are text, the first of
        them stands in for the notebook's, and `setup` and `needs` are not worked out.
    cases : sequence of Case
        What the student's check tries, smallest first. A cell needs none: it is run again on
        other data. Any inputs that its cases do have stand in for the notebook's variables.
    hidden : sequence of Case
        What the grader tries as well.
    mistakes : sequence of Mistake
    hints : sequence of str
        In steps, stopping short of the answer.
    right_if : Rule, optional
        What counts as right, where more than one result does: `same_groups()`, `any_order()`,
        `at_least(...)`, `at_most(...)` or `between(...)`. For a table whose order counts,
        `in_order()`.
    plot : bool
        Judge what the answer draws, in place of what it gives.
    quiz : bool or sequence
        True, or the choices. The check only confirms that an answer was given.
    defines : sequence of str
        The names that an answer defines, if other than `name`.
    needs : sequence of str
        Earlier exercises that an answer may call, earliest first.
    setup : str
        What the notebook has run before the answer's cell, apart from `needs`.
    steps : sequence of Case
        One run, cut ever later. An unnamed mistake is shown the first that it fails.
    tolerance : float
        How close numbers must be, relatively or absolutely.
    decimals : int, optional
        For work by hand. Values are rounded to this many places, and students get only digests.
    equivalent : mapping
        For each mutant that no case can kill, as the audit prints it, the reason why.
    forbidden : sequence of str
        Modules and callables that an answer may not use, such as "sklearn.cluster".
    parts : sequence of str
        What a result consists of, such as ["the slope", "the intercept"], so that a student can
        hear which of them is wrong. A name that begins with * stands for all the other entries.
    model : str, optional
        The notebook's own answer, which is filled in as the exercise is loaded.
    stub : str
        The code that students are given in the answer's cell, which is filled in likewise.
    above, answers_above : sequence of str
        If the answer is a cell, the code cells above it, and those of them that are answers.
        They are filled in likewise.
    module : NotebookNode, optional
        If the answer is in a .py file, that file as an answer cell. It is filled in likewise.
    """

    name: str
    correct: Sequence[Answer] = ()
    cases: Sequence[Case] = ()
    hidden: Sequence[Case] = ()
    mistakes: Sequence[Mistake] = ()
    hints: Sequence[str] = ()
    right_if: Rule | None = None
    plot: bool = False
    quiz: bool | Sequence[object] = False
    defines: Sequence[str] = ()
    needs: Sequence[str] = ()
    setup: str = "import numpy as np"
    steps: Sequence[Case] = ()
    tolerance: float = 1e-6
    decimals: int | None = None
    equivalent: Mapping[str, str] = field(default_factory=dict)
    forbidden: Sequence[str] = ()
    parts: Sequence[str] = ()
    model: str | None = None
    stub: str = ""
    above: Sequence[str] | None = None
    answers_above: Sequence[str] = ()
    module: Any = None

    def __post_init__(self) -> None:
        """Functions become text, which can be edited, compared and sent to another machine."""

        def spelt(answer: Answer | Edits) -> str | Edits:
            return text_of(answer, self.defined) if callable(answer) else answer

        for name in ("correct", "hints", "defines", "needs", "forbidden", "parts", "quiz"):
            if isinstance(value := getattr(self, name), str) or callable(value):
                raise TypeError(f"{self.name}: put `{name}` in a list")
        cases = (*self.cases, *self.hidden)
        if (cases and not self.cases) or not all(isinstance(case, Case) for case in cases):
            raise TypeError(f"{self.name}: `cases` must list at least one Case, and nothing else")
        for each in self.mistakes:
            if each.share is not None and not 0 <= each.share < 1:
                raise ValueError(f"{self.name}: the share of {each.id} must be from 0 to below 1")
        stands_alone = self.cases and self.correct and not any(map(callable, self.correct))
        if self.model is None and not stands_alone:
            object.__setattr__(self, "model", "")
        mistakes = [
            replace(each, code=spelt(each.code), also=[*map(spelt, each.also)])
            for each in self.mistakes
        ]
        object.__setattr__(self, "correct", [*map(spelt, self.correct)])
        object.__setattr__(self, "mistakes", mistakes)

    @property
    def is_cell(self) -> bool:
        """Whether the answer is a cell to run again, as against something to call or to read."""
        return self.above is not None

    @property
    def defined(self) -> list[str]:
        """What an answer defines; a method is "Class.method"."""
        return [] if self.is_cell and self.plot else list(self.defines or [self.name])

    @property
    def variables(self) -> list[str]:
        """The notebook's variables that hold the answer."""
        return list(dict.fromkeys(name.partition(".")[0] for name in self.defined))

    @property
    def right_answers(self) -> list[str]:
        answers = [self.model, *self.correct] if self.model else self.correct
        if not answers or isinstance(answers[0], Part):
            wanted = ", ".join(self.defined)
            raise CourseError(f"{self.name}: no answer cell of the assignment defines {wanted}.")
        return [grafted(a, str(answers[0])) for a in answers]

    @property
    def wrong_answers(self) -> list[tuple[Mistake, str]]:
        """Each mistake with its source, once for every way of making it."""
        return [
            (mistake, self._source(mistake, code))
            for mistake in self.mistakes
            for code in (mistake.code, *mistake.also)
        ]

    @property
    def fingerprint(self) -> str:
        """Changes whenever the definition does."""
        return digest(repr(self))

    def _source(self, mistake: Mistake, code: Answer | Edits) -> str:
        source = self.right_answers[0]
        if not isinstance(code, Mapping):
            return grafted(code, source)
        for old, new in code.items():
            if source.count(old) != 1:
                where = "the notebook's answer" if self.model else "the first correct answer"
                raise CourseError(
                    f"{self.name}, mistake {mistake.id}: {old!r} must occur exactly once "
                    f"in {where}, not {source.count(old)} times"
                )
            source = source.replace(old, new)
        return source
