"""What repairing needs to know of the instructor's notebook, worked out once for a class."""

import re
from collections.abc import Collection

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


class Place:
    """One of the instructor's cells: a place in the notebook that a student's cell may fill."""

    def __init__(
        self, index: int, cell: NotebookNode, released: str, names: tuple[str, ...], title: str
    ) -> None:
        self.index = index
        self.cell = cell  # with its hidden tests
        self.released = released  # its text, as students got it
        self.names = names  # what an answer here has to define
        self.kind: str = cell.cell_type
        self.grade_id: str = flags(cell).get("grade_id", "")
        self.is_answer: bool = utils.is_solution(cell)
        self.is_graded: bool = utils.is_grade(cell)
        self.is_code_answer = self.is_answer and self.kind == "code"
        self.is_test = self.is_graded and not self.is_answer
        # An ordinary cell, in which nbgrader keeps a student's edits.
        self.is_editable = self.kind == "code" and not (self.is_answer or utils.is_locked(cell))
        self.lines = lines_of(released)
        self.line_set = frozenset(self.lines)
        self.code = statements(released) if self.kind == "code" else ()
        # For a function or a class, as against values.
        self.asks_definition = any(s.is_definition and s.binds & {*names} for s in self.code)

        self.label = title  # in the words of the marks table
        if self.is_code_answer and not self.is_graded:
            self.label = f"the cell for {', '.join(names) or title}"
        elif self.is_test and title != self.grade_id:
            self.label = f"the test of {title}"
        self.subject = re.sub("^the ", "The ", self.label)  # to begin a sentence

    def is_answered_by(self, statement: Statement, name: str) -> bool:
        """`class Model(Model)` and `radius = radius(X)` need an answer, and cannot be one."""
        return name in statement.binds and not (self.asks_definition and name in statement.uses_now)

    def gave(self, statement: Statement) -> bool:
        """Whether the student found this statement here."""
        return any(statement.meaning == given.meaning for given in self.code)

    def is_stub(self, statement: Statement) -> bool:
        """Whether it is `x = ...`, an empty function, or a definition as it was given."""
        return statement.is_placeholder or (statement.is_definition and self.gave(statement))

    def is_untouched(self, source: str) -> bool:
        """Whether `source` has no line but those that were given here."""
        return self.line_set.issuperset(lines_of(source))


class Template:
    """One of the instructor's notebooks, as places to fill."""

    def __init__(self, source: SourceNotebook, files: Collection[str], config: Config) -> None:
        self.source = source
        self.files = files  # the names of the instructor's, which stand beside the notebook
        stages = zip(source.solved.cells, source.blank.cells, source.released.cells, strict=True)
        words = set(re.findall(r"\w+", " ".join(cell.source for cell in source.blank.cells)))
        titles = cell_titles(source.solved.cells, config)
        self.places: list[Place] = []
        for index, (solved, blank, released) in enumerate(stages):
            title = titles.get(flags(blank).get("grade_id", ""), f"cell {index + 1}")
            names = _asked(solved, blank, words)
            self.places.append(Place(index, blank, released.source, names, title))
        self.answers = [place for place in self.places if place.is_answer]
        self.code_answers = [place for place in self.answers if place.is_code_answer]
        self.names = [name for place in self.code_answers for name in place.names]
        self.values = {name for p in self.code_answers if not p.asks_definition for name in p.names}
        given = [s for place in self.places if not place.is_answer for s in place.code]
        self.variables = {name for statement in given for name in statement.binds}
        self.lines = {line for place in self.places for line in place.lines}
        self._given = {statement.meaning for place in self.places for statement in place.code}

    def is_written(self, statement: Statement) -> bool:
        """Whether it is by the student, and more than a placeholder."""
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
