"""Imports run one way, and the engine knows no subject."""

import ast
import re
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import perckit.checking
from tests.tiny import REPOSITORY

LAYERS = [
    {"course"},
    {"students", "exercises"},
    {"repair", "sandbox", "credit"},
    {"gradebook"},
    {"grading"},
    {"report"},
    {"authoring", "lms"},
    {"marking", "similarity"},
]
ENGINE = set().union(*LAYERS)
FILES = [
    file for package in sorted(ENGINE) for file in (REPOSITORY / "perclib" / package).rglob("*.py")
]
COURSE = re.compile(
    r"exercises\b|perclib\.(reference|estimator)\b"
    r"|perckit\.(perceptron|data|plots\.(?!canvas)|widgets)|sklearn|torch"
)


@cache
def imported(file):
    """Every name that the file imports, even inside a function or for the type checker."""
    names = []
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            home = ".".join(file.parent.relative_to(REPOSITORY).parts)
            module = resolve_name("." * node.level + (node.module or ""), home)
            names += [f"{module}.{alias.name}" for alias in node.names]
    return names


def layer(package):
    return next((number for number, packages in enumerate(LAYERS) if package in packages), -1)


def test_the_engine_imports_nothing_of_the_course():
    assert len(FILES) > 100
    assert [
        (file.name, name) for file in FILES for name in imported(file) if COURSE.match(name)
    ] == []


def test_the_engine_names_no_fact_of_a_lesson():
    facts = re.compile(r"toy_split|linear_model|zero-slope|train_by_hand|weighted_sum")
    # The demo grades lesson 1, by definition.
    assert [f.name for f in FILES if facts.search(f.read_text("utf-8")) and f.stem != "demo"] == []


def test_no_package_imports_a_later_one():
    upward = [
        (file.name, name)
        for file in FILES
        for name in imported(file)
        if name.startswith("perclib.")
        and layer(name.split(".")[1]) > layer(file.relative_to(REPOSITORY).parts[1])
    ]
    assert upward == []


def test_no_modules_import_each_other_in_a_circle():
    files = [file for top in ("perclib", "perckit") for file in (REPOSITORY / top).rglob("*.py")]
    paths = {file: file.relative_to(REPOSITORY).with_suffix("") for file in files}
    modules = {".".join(paths[file].parts).removesuffix(".__init__"): file for file in files}
    graph = {
        module: {name if name in modules else name.rpartition(".")[0] for name in imported(file)}
        for module, file in modules.items()
    }
    TopologicalSorter(graph).prepare()  # raises CycleError, which names the circle


def test_the_folders_of_checking_import_in_the_order_that_it_lists():
    rooms = re.findall(r"^(\w+)  ", perckit.checking.__doc__, re.MULTILINE)
    folder = REPOSITORY / "perckit" / "checking"
    assert {file.parent.name for file in folder.glob("*/__init__.py")} == set(rooms)
    for place, room in enumerate(rooms):
        names = (name for file in (folder / room).glob("*.py") for name in imported(file))
        used = {name.split(".")[2] for name in names if name.startswith("perckit.checking.")}
        assert used <= set(rooms[: place + 1]), room


def test_every_package_has_a_layer_and_few_files_lie_loose():
    packages = {file.parent.name for file in REPOSITORY.glob("perclib/*/__init__.py")}
    assert packages == ENGINE | {"reference", "estimator"}
    assert len(list(REPOSITORY.glob("perclib/*.py"))) <= 6


def test_perckit_imports_nothing_of_perclib():
    files = (REPOSITORY / "perckit").rglob("*.py")
    assert [name for file in files for name in imported(file) if name.startswith("perclib")] == []
