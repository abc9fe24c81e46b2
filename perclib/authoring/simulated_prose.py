"""What a simulated student writes: the course's own phrasings, or parts of the model answer."""

import re
import tomllib
from random import Random

from perclib.course.folder import Course
from perclib.course.regions import CellJson, Regions, flags, split
from perclib.exercises.loading import OWN_EXERCISES

PHRASINGS = "simulated.toml"
CHOICE = re.compile(r"\{([^{}]*\|[^{}]*)\}")
SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?=[A-Z])")
LONG_WORD = re.compile(r"(?<!\S)[a-z]{5,}(?!\S)")
GIVING_UP = ("I don't know.", "Not sure.", "I ran out of time.")


class Prose:
    """Writes simulated answers to one assignment's written questions."""

    def __init__(self, course: Course, assignment: str) -> None:
        file = course.root / OWN_EXERCISES / assignment / PHRASINGS
        self._points = tomllib.loads(file.read_text("utf-8")) if file.is_file() else {}
        self._regions = Regions(course.config)

    def answer(self, model: CellJson, skill: float, chance: Random) -> str:
        """One student's answer. `skill` is the chance of making each point of the `model`."""
        if chance.random() < (1 - skill) / 5:
            return chance.choice(GIVING_UP)
        if points := self._points.get(flags(model)["grade_id"]):
            sentences = [_phrased(point, chance.random() < skill, chance) for point in points]
        else:
            sentences = [each for each in self._sentences(model) if chance.random() < 0.8 * skill]
        slips = chance.choice((0, 0, 0.03, 0.1))
        text = " ".join(" ".join(sentences).split()) or chance.choice(GIVING_UP)
        return LONG_WORD.sub(lambda word: _mistyped(word[0], slips, chance), text)

    def _sentences(self, model: CellJson) -> list[str]:
        outside, inside = split(
            split(model["source"], self._regions.scheme)[0], self._regions.solution
        )
        return SENTENCE_END.split((inside or outside).partition("**Mark scheme")[0].strip())


def _phrased(point: dict[str, list[str]], right: bool, chance: Random) -> str:
    phrasing = chance.choice(point["right" if right else "wrong"])
    text = CHOICE.sub(lambda words: chance.choice(words[1].split("|")), phrasing)
    return text[0].upper() + text[1:]


def _mistyped(word: str, slips: float, chance: Random) -> str:
    if chance.random() >= slips:
        return word
    at = chance.randrange(1, len(word) - 1)
    return word[:at] + chance.choice((word[at], word[at + 1] + word[at])) + word[at + 2 :]
