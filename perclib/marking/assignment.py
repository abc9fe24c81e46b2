"""The assignment that is being marked: all that the page's requests share."""

from collections import defaultdict
from collections.abc import Collection

from nbgrader import api

from perclib.course.folder import Course
from perclib.course.regions import Regions
from perclib.errors import CourseError
from perclib.gradebook.hand_marks import HandMarks
from perclib.gradebook.history import History
from perclib.gradebook.reviews import Reviews
from perclib.gradebook.scores import graded_cells
from perclib.gradebook.settling import settle
from perclib.marking.answers import Answers
from perclib.marking.groups import Group, grouped
from perclib.marking.holds import Holds
from perclib.marking.links import Links
from perclib.marking.order import Likeness
from perclib.marking.questions import Question, questions, source_cells
from perclib.marking.rendering import Rendering
from perclib.students.identity import label
from perclib.terminal import say


class Marking:
    def __init__(self, course: Course, gradebook: api.Gradebook, name: str, links: Links) -> None:
        self.course, self.gradebook, self.name, self.links = course, gradebook, name, links
        self.store, self.reviews = HandMarks(gradebook, name), Reviews(gradebook, name)
        self.holds = Holds()
        self.likeness: dict[str, Likeness] = defaultdict(Likeness)  # by question
        self._followed: object = None
        if not self.store.students():
            raise CourseError(f"Nothing of {name} is graded yet. Run `perclib grade {name}` first.")
        self.follow_source()

    def follow_source(self) -> None:
        """Take up a change to the source, or to the points that the gradebook holds."""
        graded = graded_cells(self.course, self.gradebook, self.name)
        stamps = [(path, path.stat().st_mtime_ns) for path in self.course.notebooks(self.name)]
        if (graded, stamps) == self._followed:
            return
        # Slow, and `perclib grade` has done it, unless an older release or nbgrader graded.
        known = History(self.gradebook, self.name).bases().keys()
        if self._followed or not known >= set(self.store.students().values()):
            settle(self.course, self.gradebook, self.name)
        sources = source_cells(self.course, self.name)
        found = list(questions(graded, sources, Regions(self.course.config)))
        for each in found:
            if each.rubric and (changed := self.store.declare(each.place, each.rubric)):
                say(f"The rubric of {each.title} has changed, and {changed} marks with it.")
        self.questions = {question.key: question for question in found}
        self.answers = Answers(self.course, self.name, found, sources)
        self.rendering = Rendering(self.course, self.name, self.answers)
        self._followed = graded, stamps

    def question(self, key: str) -> Question:
        if key not in self.questions:
            raise CourseError("This question is no longer in the assignment. Reload the page.")
        return self.questions[key]

    def students(self, *submissions: str) -> list[str]:
        known = self.store.students()
        if not known.keys() >= set(submissions):
            raise CourseError("This submission is no longer in the gradebook.")
        return [known[submission] for submission in submissions]

    def groups(self, question: Question, students: Collection[str] | None = None) -> list[Group]:
        return grouped(question, self.store.marks(question.place, students), self.answers)

    def known_as(self, student: str, submission: str, names: bool) -> str:
        return label(student, self.store.name(student)) if names else f"#{submission[:5]}"
