"""A lab whose answers are cells, and a student's kernel for it, all in this process."""

from contextlib import suppress
from textwrap import dedent
from types import SimpleNamespace

from nbformat import v4

from perckit.checking.judging.judge import judge
from perckit.checking.kinds.plots import unseen_figures
from perckit.checking.running.observe import observe, silence
from perckit.checking.running.sources import run_as_cell
from perckit.checking.tutor import examine
from perclib.exercises.catalogue import Catalogue
from perclib.exercises.cell_answers import with_cells
from perclib.exercises.model_answers import with_answer
from tests.grading.running.course import cell, hidden_test


class Lab:
    """Each of `steps` is supplied code, or an exercise and its answer (None: the one above)."""

    def __init__(self, *steps):
        self.steps = [(None, s) if isinstance(s, str) else s for s in steps]
        cells = []
        for number, (exercise, code) in enumerate(self.steps):
            if exercise:
                cells += [cell(exercise.name, dedent(code), solution=True)] if code else []
                cells.append(hidden_test(exercise.name))
            else:
                cells.append(cell(f"given-{number}", dedent(code), locked=True))
        self.notebook = v4.new_notebook(cells=cells)
        notebooks = {"lab": self.notebook}
        found = with_cells([e for e, _ in self.steps if e], notebooks)
        self.catalogue = Catalogue(
            e if e.is_cell else with_answer(e, found, notebooks, [], Catalogue.regions)
            for e in found
        )
        self.keys = {name: self.catalogue.key(name, hidden=True) for name in self.catalogue}

    def kernel(self, last, **answers):
        """Run from the top to the answer of exercise `last`, with some answers changed."""
        kernel = Kernel(self.keys)
        for exercise, code in self.steps:
            kernel.run(answers.get(exercise.name, code) if exercise else code)
            if exercise and exercise.name == last:
                break
            if exercise:
                kernel.history.append(f'check("{exercise.name}")')
        return kernel

    def check(self, name, **answers):
        return self.kernel(name, **answers).check(name)

    def grade(self, name, answer):
        key = self.keys[name]
        return judge(key, observe(key.code, key.names, self.catalogue.namespace(name, answer)))


class Kernel:
    def __init__(self, keys):
        self.keys = {name: key.public() for name, key in keys.items()}
        self.history = []
        shell = SimpleNamespace(history_manager=SimpleNamespace(input_hist_raw=self.history))
        self.variables = {"__name__": "__main__", "get_ipython": lambda: shell}

    def run(self, code):
        self.history.append(dedent(code).strip())
        with suppress(Exception), silence(), unseen_figures():
            run_as_cell(self.history[-1], self.variables)
        return self

    def check(self, name):
        self.history.append(f'check("{name}")')
        return examine(self.keys[name], self.keys, self.variables)
