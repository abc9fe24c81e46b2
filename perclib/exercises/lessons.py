"""The template's exercises, under the module names that a course of format 1 may import.

exercises/01-first-steps/loops.py answers to `perclib.exercises.lessons.first_steps.loops`.
"""

import sys
from types import ModuleType

from perclib.course.folder import template
from perclib.exercises.loading import OWN_EXERCISES, folders, load_module

__path__: list[str] = []


def _register(name: str, module: ModuleType) -> None:
    sys.modules[name] = module
    parent, _, child = name.rpartition(".")
    vars(sys.modules[parent]).setdefault(child, module)


def _register_template() -> None:
    folder = template() / OWN_EXERCISES
    for lesson in folders(template()):
        name = f"{__name__}.{lesson.partition('-')[2].replace('-', '_')}"
        _register(name, package := load_module(template(), lesson))
        for file in folder.glob("shared/[!_]*.py"):
            _register(f"{name}.{file.stem}", load_module(template(), f"shared.{file.stem}"))
        for loaded, module in list(sys.modules.items()):
            if loaded.startswith(f"{package.__name__}."):
                _register(name + loaded.removeprefix(package.__name__), module)


_register_template()
