"""How Moodle names the files of its download. A group's folder looks just like a student's."""

import html
import re
from collections import Counter
from collections.abc import Sequence

from perclib.lms.uploads import File, Upload, labelled
from perclib.students.identity import Person, words
from perclib.students.ledger import Entry

LABEL = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
GROUP = "Moodle group "  # and its id: the default group has none
ANONYMOUS = ("participant", "teilnehmerin", "participante", "partecipante", "deelnemer")


def uploads(files: Sequence[File]) -> list[Upload]:
    return [
        Upload(file, f"Moodle {found['id']}", Person(found["name"], {"moodle": found["id"]}), parts)
        if found["id"]
        else Upload(file, GROUP, Person(found["name"]), parts, group=found["name"])
        for file, found, parts in labelled(files, LABEL)
        if parts
    ]


def as_folder(name: str) -> str:
    """A name as Moodle writes it in a folder's."""
    kept = re.sub(r"""[\x00-\x1f&<>"`|':\\/]|(?:amp|lt|gt);""", "", html.unescape(name))
    return " ".join(kept.replace("_", " ").split())


def misnumbered(people: Sequence[Person], listed: Sequence[Person]) -> set[int]:
    """Which of `people` bear the number of a participant by another name, as a group may."""
    names = {person.ids["moodle"]: person.name for person in listed if "moodle" in person.ids}
    numbered = {person.ids["moodle"]: person.name for person in people if "moodle" in person.ids}
    uses = Counter(numbered.values())

    def differs(person: Person) -> bool:
        ours, theirs = words(person.name), words(names.get(person.ids.get("moodle", ""), ""))
        anonymous = "".join(ours) in ANONYMOUS or uses[person.name] == len(numbered) > 1
        return bool(ours and theirs) and not anonymous and not {*ours} & {*theirs}

    return {i for i, person in enumerate(people) if differs(person)}


def feedback_folder(participant: Person, group_name: str | None, group: Entry | None) -> str | None:
    """`group_name` is the worksheet's. With one, Moodle reads the number as a group's id."""
    name, number = participant.name or "Participant", participant.ids["moodle"]
    if group_name is not None:
        senders = group.senders if group and group.group == group_name else []
        numbers = [sender.removeprefix(GROUP) for sender in senders if sender.startswith(GROUP)]
        name, number = group_name, numbers[0] if numbers else ""
    return f"{as_folder(name).lstrip('.~')}_{number}_assignsubmission_file" if number else None
