"""The assignment that is being marked: all that the page's requests share."""

from collections import defaultdict
from collections.abc import Hashable

from perclib.errors import CourseError
from perclib.gradebook.book import Gradebook
from perclib.gradebook.cell_marks import Rubrics
from perclib.gradebook.cells import GradedCell
from perclib.gradebook.facts import Run
from perclib.gradebook.marks import StudentMarks
from perclib.gradebook.rubrics import Rubric
from perclib.marking.groups import Group, MarkedAnswer
from perclib.marking.holds import Holds
from perclib.marking.links import Links
from perclib.marking.live_results import LiveResults
from perclib.marking.rendering import Rendering
from perclib.students.identity import label

WITHDRAWN = "This submission has been withdrawn, or no longer counts."


class Marking:
    """Looks up questions (any graded cell), submissions (by alias) and their answers."""

    def __init__(self, gradebook: Gradebook, links: Links) -> None:
        if not gradebook.facts.students(Run):
            gradebook.take_in_tables()  # nbgrader may have graded alone
        self.gradebook, self.links, self.holds = gradebook, links, Holds()
        self.results = LiveResults(gradebook, links.alias)
        self._answers: dict[str, dict[str, MarkedAnswer]] = defaultdict(dict)  # by question, alias
        self._rendering = Rendering(gradebook)

    @property
    def rendering(self) -> Rendering:
        if self._rendering.rules is not self.gradebook.rules:
            self._rendering = Rendering(self.gradebook)
        return self._rendering

    @property
    def questions(self) -> list[GradedCell]:
        return self.gradebook.rules.cells

    def question(self, path: str) -> GradedCell:
        for question in self.questions:
            if question.path == path:
                return question
        raise CourseError("This question is no longer in the assignment. Reload the page.")

    def rubric(self, question: GradedCell) -> Rubric:
        return Rubrics(self.gradebook.facts, question).current

    def work(self, alias: str) -> StudentMarks:
        if alias not in self.results.works:
            self.results.read_whole_class()
        if alias not in self.results.works:
            raise CourseError(WITHDRAWN)
        return self.results.works[alias]

    def answer(self, question: GradedCell, alias: str) -> MarkedAnswer:
        work, known = self.work(alias), self._answers[question.path]
        if alias not in known or known[alias].work is not work:
            known[alias] = MarkedAnswer.of(alias, work, question.path)
        return known[alias]

    def groups(self, question: GradedCell) -> list[Group]:
        groups: dict[Hashable, Group] = defaultdict(list)
        for alias in self.results.works:
            answer = self.answer(question, alias)
            groups[answer.group].append(answer)
        return list(groups.values())

    def label(self, alias: str, names: bool) -> str:
        work = self.work(alias)
        return label(work.student, work.name) if names else f"#{alias[:5]}"
