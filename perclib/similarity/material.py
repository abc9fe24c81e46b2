"""Takes an answer's fingerprints, and leaves out those of text that everybody was given."""

from collections.abc import Iterable
from typing import Literal

from perclib.exercises.cells import exercise_cells
from perclib.grading.assignment import Assignment
from perclib.similarity.authors import Response
from perclib.similarity.code import NOWHERE, code_fingerprints
from perclib.similarity.words import Fingerprint, comment_fingerprints, prose_fingerprints

Medium = Literal["code", "words"]

# Doing the same wrong thing on every case counts as much as one shared line.
FINGERPRINTS_FOR_A_MISTAKE = 4


class OwnMaterial:
    """Fingerprints an answer, less the `given` text and the `usual` ways of being right."""

    def __init__(self, given: Iterable[str], usual: Iterable[str]) -> None:
        given = list(given)
        self._lines = frozenset(line for text in given for line in text.split("\n"))
        self._left_out = {value for text in given for value, _ in prose_fingerprints(text)}
        self._left_out |= {
            value for code in (*given, *usual) for value, _ in code_fingerprints(code)
        }

    @classmethod
    def of(cls, assignment: Assignment) -> "OwnMaterial":
        given = [cell.source for each in assignment.notebooks for cell in each.released.cells]
        given += [stub.decode() for stub in assignment.stubs.values()]
        usual = []
        for source in assignment.sources:
            for cells in exercise_cells(source, assignment.catalogue):
                # A model answer with no rival is usual only if the class shows it to be.
                if len(styles := cells.exercise.right_answers) > 1:
                    usual += [cells.answer.source, *styles]
        return cls(given, usual)

    def fingerprints(self, response: Response, medium: Medium) -> list[Fingerprint]:
        found: Iterable[Fingerprint]
        if not response.is_code:
            found = prose_fingerprints(response.text) if medium == "words" else []
        elif medium == "words":
            found = comment_fingerprints(response.text, self._lines)
        else:
            found = code_fingerprints(response.text)
        own = [each for each in found if each[0] not in self._left_out]
        if medium == "code":
            # The usual parts, put together another way, are still the usual answer.
            own = own if len(own) > 1 else []
            own += [
                (value, NOWHERE) for key in response.mistakes for value in mistake_fingerprints(key)
            ]
        return own


def mistake_fingerprints(key: str) -> list[int]:
    """The fingerprints that stand for one wrong behaviour."""
    return [hash(("mistake", key, copy)) for copy in range(FINGERPRINTS_FOR_A_MISTAKE)]
