"""Matches the students of two lists by their ids and names. An unclear match is not made."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

# "id" is whatever a roster or a file name calls a student: it may be any of the others.
# "lms_user" is the LMS's own number for them, and "sis" the institution's.
# "download" is a number in an LMS's downloads that none of its lists has.
Kind = Literal["id", "lms_user", "login", "sis", "email", "download", "participant", "anonymous"]
# Moodle's participant numbers and Canvas's anonymous ids change with each assignment.
FOR_ONE_ASSIGNMENT: tuple[Kind, ...] = ("participant", "anonymous")
LMS_NUMBERS: tuple[Kind, ...] = ("lms_user", "download")
NEVER_TWO: tuple[Kind, ...] = (*LMS_NUMBERS, *FOR_ONE_ASSIGNMENT)


@dataclass
class Person:
    """A student, as far as one source knows them."""

    name: str = ""
    ids: dict[Kind, str] = field(default_factory=dict)
    enrolled: bool = False  # on a roster, or on an LMS's list of the class

    def learn(self, other: "Person") -> None:
        """Take on what `other` knows of the same student. A roster has the last word."""
        if other.enrolled:
            self.name, self.ids, self.enrolled = other.name or self.name, self.ids | other.ids, True
        else:
            self.name, self.ids = self.name or other.name, other.ids | self.ids

    def describe(self) -> str:
        ids = ", ".join(dict.fromkeys(self.ids.values()))
        return f"{self.name} ({ids})" if self.name and ids else self.name or ids


Clues = Callable[[Person], set[str]]  # what one way of matching compares, such as all of the ids


def label(student: str, name: str) -> str:
    """A student as the commands list them: the id that their folders have, then the name."""
    return student if name in ("", student) else f"{student} ({name})"


@dataclass(frozen=True)
class Match:
    index: int
    by_name: bool


def pair(these: Sequence[Person], those: Sequence[Person]) -> dict[int, Match]:
    """For each index of `these`, the one of `those` who is the same student, if any."""
    found: dict[int, Match] = {}
    for clues, plausible in _WAYS:
        if len(found) == min(len(these), len(those)):
            break
        sharing_with, taken = _search(those, clues), {match.index for match in found.values()}
        candidates, claims = {}, defaultdict(list)
        for i, this in enumerate(these):
            candidates[i] = [j for j in sharing_with(this) if plausible(this, those[j])]
            for j in candidates[i]:
                claims[j].append(i)
        for j, (i, *rivals) in claims.items():
            if not rivals and candidates[i] == [j] and i not in found and j not in taken:
                found[i] = Match(j, by_name=clues in (_as_listed, spellings))
    # Where two columns hold the same ids for some, differing ids outweigh a shared name.
    alike = {
        kinds
        for i, match in found.items()
        for kinds, same in _compared(these[i], those[match.index]).items()
        if same
    }
    return {
        i: match
        for i, match in found.items()
        if not (match.by_name and alike & _compared(these[i], those[match.index]).keys())
    }


def _search(people: Sequence[Person], clues: Clues) -> Callable[[Person], list[int]]:
    """A quick way to find which of `people` share a clue with somebody."""
    holders = defaultdict(list)
    for index, person in enumerate(people):
        for clue in clues(person):
            holders[clue].append(index)
    return lambda person: sorted({index for clue in clues(person) for index in holders[clue]})


def _compared(this: Person, that: Person) -> dict[tuple[Kind, Kind], bool]:
    ours, theirs = ({k: v for k, v in p.ids.items() if v != p.name} for p in (this, that))
    return {(a, b): _bare(ours[a]) == _bare(theirs[b]) for a in ours for b in theirs}


def each_called(texts: Iterable[str], people: Sequence[Person]) -> dict[str, list[int]]:
    """Whom an instructor may mean by each id or name. The surest way that finds anybody counts."""
    found: dict[str, list[int]] = {text: [] for text in texts}
    for clues in (_same_kind("id"), _any_kind, _loosely, spellings):
        if unknown := [text for text in found if not found[text]]:
            sharing_with = _search(people, clues)
            found |= {text: sharing_with(Person(text, {"id": text})) for text in unknown}
    return found


def spellings(person: Person) -> set[str]:
    """The ways to write a name without spaces: Canvas writes Jane Doe as "doejane"."""
    parts = words(person.name)
    return {"".join(parts[i:] + parts[:i]) for i in range(len(parts))}


def could_be(this: Person, that: Person) -> bool:
    """Whether a shared name may mean one student: a list must vouch, and no id may differ."""
    shared = this.ids.keys() & that.ids.keys() - {"id"}
    if this.enrolled and that.enrolled:
        shared |= this.ids.keys() & that.ids.keys()
    return (this.enrolled or that.enrolled) and all(
        _bare(this.ids[kind]) == _bare(that.ids[kind]) for kind in shared
    )


def words(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name.casefold())
    parts = ("".join(filter(str.isalnum, word)) for word in re.split(r"[\s,_.-]+", letters))
    return [word for word in parts if word]


def _bare(text: str) -> str:
    """Without the leading zeros that a spreadsheet drops."""
    return text.lstrip("0") if text.isdecimal() else text.casefold()


def _same_kind(*kinds: Kind) -> Clues:
    return lambda person: {
        # Canvas's anonymous ids are told apart by letter case.
        f"{kind} {text if kind == 'anonymous' else text.casefold()}"
        for kind, text in person.ids.items()
        if kind in kinds
    }


def _any_kind(person: Person) -> set[str]:
    lasting = [text for kind, text in person.ids.items() if kind not in FOR_ONE_ASSIGNMENT]
    return {text.casefold() for text in lasting}


def _loosely(person: Person) -> set[str]:
    return {_bare(text.partition("@")[0]) for text in _any_kind(person)}


def _as_listed(person: Person) -> set[str]:
    """A name exactly as a roster has it: from one to the next, Li Wang is not Wang Li."""
    return {person.name} if person.enrolled and person.name else set()


def _no_clash(this: Person, that: Person) -> bool:
    shared = this.ids.keys() & that.ids.keys()
    return all(this.ids[kind] == that.ids[kind] for kind in shared if kind in NEVER_TWO)


def _names_agree(this: Person, that: Person) -> bool:
    """Whether names bear out a shared number, which in another system may be another's."""
    if any(not text.isdecimal() for text in _any_kind(this) & _any_kind(that)):
        return _no_clash(this, that)
    names = [words(p.name) for p in (this, that) if p.name and p.name != p.ids.get("id")]
    if len(names) < 2 or this.ids.keys() & LMS_NUMBERS == that.ids.keys() & LMS_NUMBERS:
        return _no_clash(this, that)
    shorter, longer = sorted(names, key=len)
    return _no_clash(this, that) and any(word in "".join(shorter) for word in longer)


# The ways to match, from the surest to the least sure, each with what else must hold.
_WAYS: list[tuple[Clues, Callable[[Person, Person], bool]]] = [
    (_same_kind(*NEVER_TWO), _no_clash),
    (_same_kind("id"), _no_clash),
    (_same_kind("login", "sis", "email"), _no_clash),
    (_any_kind, _names_agree),
    (_loosely, lambda this, that: could_be(this, that) and _names_agree(this, that)),
    (_as_listed, could_be),
    (spellings, could_be),
]
