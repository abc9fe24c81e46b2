"""One definition of an exercise. The check, the marks, the audit and the notes derive from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import dedent

import numpy as np

from perckit.checking.plain import digest


@dataclass(frozen=True)
class Tensor:
    """An input that a case builds as a torch tensor."""

    values: object
    dtype: str = "float32"


class Case:
    """A call to try, with its inputs.

    Parameters
    ----------
    about : str
        What the case is, in words that a student will read: "A point on the boundary".
    code : str
        Python that ends in the expression to judge. It sees `np`, `torch`, the inputs, and the
        names that this exercise and those it needs define.
    **inputs
        Arrays, `Tensor`s and literals. They are written out above `code`, so that every run has
        fresh copies and a student can paste the whole case into a cell.
    """

    def __init__(self, about: str, code: str, /, **inputs: object) -> None:
        self.about = about
        lines = [f"{name} = {_literal(value)}" for name, value in inputs.items()]
        self.code = "\n".join([*lines, dedent(code).strip()])

    def __repr__(self) -> str:
        return f"Case({self.about!r}, {self.code!r})"


@dataclass(frozen=True)
class Mistake:
    """A known wrong answer.

    Parameters
    ----------
    id : str
        Its name in exports and reports, such as "tie-gives-zero".
    message : str
        What the student reads: the idea to look at again, and never the answer.
    code : str or mapping
        The whole wrong answer, or edits {old: new} to the exercise's first correct answer.
    also : sequence of str or mapping
        Other ways of making the same mistake, whose results differ.
    share : float, optional
        The part of the marks that this mistake earns, from 0 to 1, where the course gives partial
        credit. With 0 it earns nothing, even if it is one edit from right.
    review_if_uses : mapping
        For a name that the answer's code calls, the reason why a person should look at the mark.
    """

    id: str
    message: str
    code: str | Mapping[str, str]
    also: Sequence[str | Mapping[str, str]] = ()
    share: float | None = None
    review_if_uses: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """An autograded exercise. Answers are source text, as they would stand in a cell.

    Parameters
    ----------
    name : str
        What `check` is called with: "train", or "Perceptron.grad" for a method.
    correct : sequence of str
        Right answers, in at least three styles.
    cases : sequence of Case
        What the student's check tries, smallest first.
    hidden : sequence of Case
        What the grader tries as well.
    mistakes : sequence of Mistake
    hints : sequence of str
        In steps, stopping short of the answer.
    reference : str
        Source that defines the oracle, usually an import. By default the first correct answer.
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
    """

    name: str
    correct: Sequence[str]
    cases: Sequence[Case]
    hidden: Sequence[Case] = ()
    mistakes: Sequence[Mistake] = ()
    hints: Sequence[str] = ()
    reference: str = ""
    defines: Sequence[str] = ()
    needs: Sequence[str] = ()
    setup: str = "import numpy as np"
    steps: Sequence[Case] = ()
    tolerance: float = 1e-6
    decimals: int | None = None
    equivalent: Mapping[str, str] = field(default_factory=dict)
    forbidden: Sequence[str] = ()

    @property
    def defined(self) -> list[str]:
        """What an answer defines; a method is "Class.method"."""
        return list(self.defines or [self.name])

    @property
    def variables(self) -> list[str]:
        """The notebook's variables that hold the answer."""
        return list(dict.fromkeys(name.partition(".")[0] for name in self.defined))

    @property
    def right_answers(self) -> list[str]:
        return [dedent(code).strip() for code in self.correct]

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

    def _source(self, mistake: Mistake, code: str | Mapping[str, str]) -> str:
        if isinstance(code, str):
            return dedent(code).strip()
        source = self.right_answers[0]
        for old, new in code.items():
            if source.count(old) != 1:
                raise ValueError(
                    f"{self.name}, mistake {mistake.id}: {old!r} must occur exactly once "
                    f"in the first correct answer, not {source.count(old)} times"
                )
            source = source.replace(old, new)
        return source


def _literal(value: object) -> str:
    if isinstance(value, Tensor):
        return f"torch.tensor({np.asarray(value.values).tolist()!r}, dtype=torch.{value.dtype})"
    if isinstance(value, np.ndarray):
        return f"np.array({value.tolist()!r})"
    return repr(value.item() if isinstance(value, np.generic) else value)
