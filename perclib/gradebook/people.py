"""Tells which ids, in different assignments, belong to one student."""

from perclib.gradebook.classlist import Enrolments, with_lasting_ids
from perclib.students.identity import Person, pair


def same_students(enrolments: Enrolments) -> dict[str, str]:
    """For each id, the one that stands for that student in the term. A name alone joins nobody."""
    known: dict[str, Person] = {}
    found: dict[str, str] = {}
    classes = [
        [entry for entry in each.values() if entry.state != "merged" and not entry.is_group]
        for each in enrolments.values()
    ]
    # A roster that gives two kinds of id joins the downloads that each gave one.
    classes.sort(key=lambda entries: max((len(e.ids) for e in entries), default=0), reverse=True)
    for entries in classes:
        lasting = {entry.student: with_lasting_ids(entry) for entry in entries}
        new, here = [s for s in lasting if s not in found], {found.get(s) for s in lasting}
        free = [student for student in known if student not in here]
        twins = pair([lasting[s] for s in new], [known[s] for s in free])
        for place, student in enumerate(new):
            twin = twins.get(place)
            found[student] = free[twin.index] if twin and not twin.by_name else student
        for student, person in lasting.items():
            known.setdefault(found[student], person).learn(person)
    return found
