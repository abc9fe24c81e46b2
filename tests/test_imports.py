"""Imports run one way, and the engine knows no subject."""

import ast
import re

from tests.tiny import REPOSITORY

LAYERS = [
    {"students", "exercises"},
    {"repair", "sandbox"},
    {"gradebook"},
    {"grading"},
    {"report"},
    {"authoring", "lms"},
    {"marking", "similarity"},
]
ENGINE = set().union(*LAYERS)
FILES = [file for room in sorted(ENGINE) for file in (REPOSITORY / "perclib" / room).rglob("*.py")]
COURSE = re.compile(
    r"exercises\b|perclib\.(reference|estimator|exercises\.lessons)\b"
    r"|perckit\.(perceptron|data|plots\.(?!canvas)|widgets)|sklearn|torch"
)


def imported(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer(room):
    return next((number for number, rooms in enumerate(LAYERS) if room in rooms), -1)


def test_the_engine_imports_nothing_of_the_course():
    assert len(FILES) > 100
    assert [
        (file.name, name) for file in FILES for name in imported(file) if COURSE.match(name)
    ] == []


def test_the_engine_names_no_fact_of_a_lesson():
    facts = re.compile(r"toy_split|linear_model|zero-slope|train_by_hand|weighted_sum")
    # The demo grades lesson 1, by definition.
    assert [f.name for f in FILES if facts.search(f.read_text("utf-8")) and f.stem != "demo"] == []


def test_no_room_imports_a_later_one():
    upward = [
        (file.name, name)
        for file in FILES
        for name in imported(file)
        if name.startswith("perclib.")
        and layer(name.split(".")[1]) > layer(file.relative_to(REPOSITORY).parts[1])
    ]
    assert upward == []


def test_perckit_imports_nothing_of_perclib():
    files = (REPOSITORY / "perckit").rglob("*.py")
    assert [name for file in files for name in imported(file) if name.startswith("perclib")] == []
