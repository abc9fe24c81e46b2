"""Format 2's ledger.json and published.jsonl become facts."""

import json

import pytest

from perclib.course.folder import Course
from perclib.errors import CourseError
from perclib.gradebook.attempts import in_order
from perclib.gradebook.facts import Attempt, Delivery, Facts
from perclib.gradebook.migration.ledgers import collected_facts
from tests.lms.tools import unpacked

ADDRESS = "https://canvas.example.edu/courses/1/assignments/2"
ATTEMPT = {"source": "Canvas", "time": None, "late": False, "files": {}, "notes": []}
AMY = {
    "name": "Amy Lee",
    "ids": {"canvas": "11"},
    "student": "amy",
    "placed": "a",
    # She handed in her first file again.
    "attempts": [ATTEMPT | {"digest": d, "order": n} for d, n in (("a", 1), ("b", 2), ("a", 1))],
}
LEDGER = {"format": 2, "entries": [AMY], "has_roster": True, "retired": [], "canvas": ADDRESS}
SENT = {"format": 1, "assignment": "1/assignments/2", "student": "11", "mark": 16, "arrived": True}


def migrated(root, ledger):
    files = {"ledger.json": ledger, "published.jsonl": f'\n{json.dumps(SENT)}\n{{"form'}
    unpacked(root / "collected/hw", files | {f"attempts/amy/{d}/l.ipynb": d for d in "ab"})
    unpacked(root, {"nbgrader_config.py": ""})
    return Facts(collected_facts(Course(root), "hw"))


def test_the_class_its_attempts_and_what_was_published_are_kept(tmp_path):
    facts = migrated(tmp_path, json.dumps(LEDGER))
    assert (facts.class_list.address, facts.enrolled["amy"].ids) == (ADDRESS, {"lms_user": "11"})
    first, second, third = in_order(facts.of(Attempt, "amy"))
    assert first.digest == third.digest != second.digest
    assert [(each.key, each.mark) for each in facts.of(Delivery, "amy")] == [("11", 16)]


@pytest.mark.parametrize("ledger", ["{", "{}", "[]"])
def test_a_damaged_ledger_is_named(tmp_path, ledger):
    with pytest.raises(CourseError, match=r"ledger\.json is damaged"):
        migrated(tmp_path, ledger)
