"""The assignment that is being marked: all that the page's requests share."""

from collections import defaultdict
from contextlib import suppress

from perclib.course.folder import CONFIG_FILE, Course
from perclib.course.regions import Regions
from perclib.errors import CourseError
from perclib.gradebook.book import Gradebook
from perclib.gradebook.cell_marks import Rubrics
from perclib.gradebook.cells import source_cells, tests_digest
from perclib.gradebook.facts import Run
from perclib.gradebook.marks import StudentMarks
from perclib.gradebook.rubrics import Rubric
from perclib.marking.groups import Group, MarkedAnswer, grouped
from perclib.marking.holds import Holds
from perclib.marking.links import Links
from perclib.marking.live_results import BATCH, LiveResults
from perclib.marking.order import Likeness
from perclib.marking.questions import Question, questions
from perclib.marking.rendering import Rendering
from perclib.marking.saving import follow_rubrics
from perclib.students.identity import label


class Marking:
    def __init__(self, gradebook: Gradebook, links: Links) -> None:
        self.gradebook, self.name, self.links = gradebook, gradebook.assignment, links
        self.holds = Holds()
        self.likeness: dict[str, Likeness] = defaultdict(Likeness)  # by question
        self.works: dict[str, StudentMarks] = {}  # those that are graded, by alias
        self._answers: dict[str, dict[str, MarkedAnswer]] = defaultdict(dict)  # by question, alias
        self._files: object = None
        if not gradebook.facts.students(Run):
            gradebook.take_in_tables()  # nbgrader may have graded alone
        if not gradebook.facts.students(Run):
            name = self.name
            raise CourseError(f"Nothing of {name} is graded yet. Run `perclib grade {name}` first.")
        self.follow_source()
        self.results = LiveResults(gradebook)
        self.results.to_come.sort(key=links.alias)
        self._work_out(BATCH)

    def update(self, more: int = 0) -> None:
        """Take in what anybody has added to the gradebook, and `more` of the class."""
        if more or not self.results.to_come:  # a large class's first answer does not wait for it
            self.gradebook.take_in_tables()
        self._work_out(more)

    def _work_out(self, more: int) -> None:
        if self.results.update(more):
            graded = (work for work in self.results.works.values() if work.run)
            self.works = dict(sorted((self.links.alias(work.student), work) for work in graded))

    def read_whole_class(self) -> None:
        self.update(len(self.results.to_come))

    def follow_source(self) -> None:
        """Take up a change to the instructor's files. One that is half saved stops nobody."""
        if self._files is None:
            return self._read_source()
        rules = self.gradebook.rules
        with suppress(CourseError, OSError):
            return self._read_source()
        self.gradebook.rules = rules

    def _read_source(self) -> None:
        gradebook, course = self.gradebook, self.gradebook.course
        sources = source_cells(course, self.name)
        settings = course.root / CONFIG_FILE, *course.root.glob("*.csv")
        stamps = [path.stat().st_mtime_ns for path in settings if path.exists()]
        files = sources, tests_digest(course, self.name, sources), stamps
        if files == self._files:
            return
        if self._files:
            gradebook.course = course = Course(course.root)
            gradebook.forget_rules()
        found = questions(gradebook.rules.cells, sources, Regions(course.config))
        self.questions = {question.key: question for question in found}
        self.rendering = Rendering(course, self.name, sources)
        follow_rubrics(gradebook)
        self._files = files

    def question(self, key: str) -> Question:
        if key not in self.questions:
            raise CourseError("This question is no longer in the assignment. Reload the page.")
        return self.questions[key]

    def rubric(self, question: Question) -> Rubric:
        return Rubrics(self.gradebook.facts, question.cell).current

    def work(self, alias: str) -> StudentMarks:
        if alias not in self.works:
            self.read_whole_class()
        if alias not in self.works:
            raise CourseError("This submission has been withdrawn, or no longer counts.")
        return self.works[alias]

    def answer(self, question: Question, alias: str) -> MarkedAnswer:
        return MarkedAnswer.of(alias, self.work(alias), question.key)

    def groups(self, question: Question) -> list[Group]:
        """A question's groups of answers, by alias, so that their order identifies nobody."""
        known = self._answers[question.key]
        for alias, work in self.works.items():
            if alias not in known or known[alias].work is not work:
                known[alias] = self.answer(question, alias)
        return grouped(known[alias] for alias in self.works)

    def label(self, alias: str, names: bool) -> str:
        work = self.work(alias)
        return label(work.student, work.name) if names else f"#{alias[:5]}"
