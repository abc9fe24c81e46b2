"""What restoring needs to know of the instructor's notebook, worked out once for a class."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from nbformat import NotebookNode
from nbgrader import utils
from traitlets.config import Config

from perckit.checking.reading.statements import Statement, binds, statements
from perclib.course.regions import flags
from perclib.course.source_notebooks import SourceNotebook
from perclib.exercises.cell_titles import cell_titles


def lines_of(source: str) -> list[str]:
    """The lines that say something, without the spacing that editors change."""
    return [" ".join(words) for line in source.split("\n") if (words := line.split())]


@dataclass(frozen=True, eq=False)
class Place:
    """One of the instructor's cells: a place in the notebook that a student's cell may fill."""

    index: int
    cell: NotebookNode  # with its hidden tests
    released: str
    names: tuple[str, ...]  # what an answer here has to define
    title: str

    @cached_property
    def kind(self) -> str:
        return str(self.cell.cell_type)

    @cached_property
    def grade_id(self) -> str:
        return str(flags(self.cell).get("grade_id", ""))

    @property
    def label(self) -> str:
        """In the words of the marks table."""
        if self.is_code_answer and not self.is_graded:
            return f"the cell for {', '.join(self.names) or self.title}"
        return (
            f"the test of {self.title}"
            if self.is_test and self.title != self.grade_id
            else self.title
        )

    @property
    def subject(self) -> str:
        """The label, to begin a sentence."""
        return (
            self.label.replace("the ", "The ", 1) if self.label.startswith("the ") else self.label
        )

    @cached_property
    def is_answer(self) -> bool:
        return bool(utils.is_solution(self.cell))

    @cached_property
    def is_graded(self) -> bool:
        return bool(utils.is_grade(self.cell))

    @property
    def is_code_answer(self) -> bool:
        return self.is_answer and self.kind == "code"

    @property
    def is_test(self) -> bool:
        return self.is_graded and not self.is_answer

    @property
    def is_editable_code(self) -> bool:
        """An ordinary cell, in which nbgrader keeps a student's edits."""
        return self.kind == "code" and not (self.is_answer or utils.is_locked(self.cell))

    @cached_property
    def lines(self) -> list[str]:
        return lines_of(self.released)

    @cached_property
    def line_set(self) -> frozenset[str]:
        return frozenset(self.lines)

    @cached_property
    def asks_definition(self) -> bool:
        """For a function or a class, as against values."""
        return any(s.is_definition and s.binds & {*self.names} for s in statements(self.released))

    def is_answered_by(self, statement: Statement, name: str) -> bool:
        """`class Model(Model)` and `radius = radius(X)` need an answer, and cannot be one."""
        return name in statement.binds and not (self.asks_definition and name in statement.uses_now)

    def gave(self, statement: Statement) -> bool:
        """Whether the student found this statement here."""
        return any(statement.meaning == given.meaning for given in statements(self.released))

    def is_untouched(self, source: str) -> bool:
        return self.line_set.issuperset(lines_of(source))


class Template:
    def __init__(
        self, source: SourceNotebook, files: Collection[str], config: Config | None = None
    ) -> None:
        self.source = source
        self.files = files  # the names of the instructor's, which stand beside the notebook
        stages = zip(
            source.solved.cells,
            source.blank.cells,
            source.released.cells,
            strict=True,
        )
        words = set(re.findall(r"\w+", " ".join(cell.source for cell in source.blank.cells)))
        titles = cell_titles(source.solved.cells, config)
        self.places = [
            Place(
                index,
                blank,
                released.source,
                _asked(solved, blank, words),
                titles.get(flags(blank).get("grade_id", ""), f"cell {index + 1}"),
            )
            for index, (solved, blank, released) in enumerate(stages)
        ]
        self.answers = [place for place in self.places if place.is_answer]
        self.code_answers = [place for place in self.answers if place.is_code_answer]
        self.names = [name for place in self.code_answers for name in place.names]
        given = [p.released for p in self.places if p.kind == "code" and not p.is_answer]
        self.variables = {name for code in given for name in binds(code)}
        self.values = {name for p in self.code_answers if not p.asks_definition for name in p.names}
        released = [statements(place.released) for place in self.places if place.kind == "code"]
        self.imports = [[s for s in cell if s.is_import] for cell in released]
        self._given = {statement.meaning for cell in released for statement in cell}
        self.lines = {line for place in self.places for line in place.lines}

    def is_written(self, statement: Statement) -> bool:
        """By the student, and more than a placeholder."""
        return not statement.is_placeholder and statement.meaning not in self._given

    def last_test_of(self, answer: Place) -> Place | None:
        """A class has a test for each method, and may grow between them."""
        found = None
        for place in self.places[answer.index + 1 :]:
            if found and place.is_code_answer:
                break
            found = place if place.is_test else found
        return found


def _asked(solved: NotebookNode, blank: NotebookNode, words: set[str]) -> tuple[str, ...]:
    """What the model answer defines and the stub does not, less the model's own private names."""
    if blank.cell_type != "code" or not utils.is_solution(blank):
        return ()
    given = {statement.meaning for statement in statements(blank.source)}
    written = [s for s in statements(solved.source) if s.meaning not in given and not s.is_import]
    names = [name for statement in written for name in sorted(statement.binds)]
    in_stub = [name for name in names if name in binds(blank.source)]
    defined = [name for s in written if s.is_definition for name in s.binds if name in words]
    return tuple(dict.fromkeys(in_stub or defined or [name for name in names if name in words]))
