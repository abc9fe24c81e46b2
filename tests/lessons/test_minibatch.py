"""Answers to lesson 3 that its definitions do not list."""

import os
import re
import subprocess
import sys

import pytest
import torch

from perckit.checking.judging.judge import judge
from perckit.checking.running.observe import observe
from perckit.checking.tutor import examine
from perclib.exercises.catalogue import Catalogue
from tests.lessons import definitions
from tests.lessons.stubs import keys
from tests.minibatch_lesson import ANSWERS, NOTEBOOK, cells, run_cells

EXERCISES = definitions("03-minibatch").EXERCISES
CLASSES = definitions("03-minibatch.classes")
linear_model, optimizer, perceptron = CLASSES.linear_model, CLASSES.optimizer, CLASSES.perceptron

CATALOGUE = Catalogue(EXERCISES)
NAMES = {name.partition(".")[2]: name for name in CATALOGUE}
STEP = "before = self.model.loss(X, y)\nn = k or len(y)\ng = self.model.grad(X, y)\n"


def answer(method, body):
    if method == "step":
        return optimizer(body)
    return (linear_model if method in ("score", "predict") else perceptron)(**{method: body})


def check(method, body):
    name = NAMES[method]
    return examine(keys()[name], keys(), CATALOGUE.namespace(name, answer(method, body)))


@pytest.mark.parametrize(
    ("method", "body"),
    [
        ("score", "return torch.einsum('np,p->n', X, self.w)"),
        ("score", "print(X.shape)\nreturn self.w @ X.T"),
        ("score", "return torch.mm(X, self.w.view(-1, 1)).squeeze(1)"),
        ("predict", "s = self.score(X)\ns[s >= 0] = 1\ns[s < 0] = -1\nreturn s"),
        ("predict", "return np.where(X @ self.w < 0, -1, 1)"),
        ("predict", "return torch.sign(torch.sign(self.score(X)) + 0.5)"),
        ("loss", "return (1.0 * ((2 * y - 1) * self.score(X) <= 0)).mean()"),
        ("loss", "return np.mean((self.score(X) * y).numpy() <= 0)"),
        ("loss", "return len(X[self.score(X) * y <= 0]) / len(X)"),
        ("grad", "return torch.diag(y * (self.score(X) * y <= 0)).matmul(X).sum(axis=0)"),
        ("grad", "return sum(self.loss(X[[i]], y[[i]]) * y[i] * X[i] for i in range(len(X)))"),
        (
            "step",
            STEP + "with torch.no_grad():\n    self.model.w += g * (self.alpha / n)\nreturn before",
        ),
        (
            "step",
            STEP + "self.model.w = self.model.w.add(g / n * self.alpha)\nreturn before.item()",
        ),
    ],
)
def test_a_right_answer_in_another_style_earns_the_check_the_asserts_and_the_mark(method, body):
    name = NAMES[method]
    assert check(method, body).status == "right"
    namespace = CATALOGUE.namespace(name, answer(method, body))
    key = CATALOGUE.key(name, hidden=True, mistakes=False)
    assert judge(key, observe(key.code, key.names, namespace)).status == "right"
    visible = cells()[f"test-{name.replace('.', '-')}"].partition("### BEGIN HIDDEN")[0]
    exec(visible, namespace | {"check": str})


@pytest.mark.parametrize(
    ("method", "body", "mistake"),
    [
        ("score", "return torch.sum(X @ self.w)", "rows-summed"),
        ("score", "return (X * self.w).sum(1, keepdim=True)", "column-result"),
        ("score", "return X @ self.weights", "no-such-attribute"),
        ("score", "print(X @ self.w)", "prints-instead"),
        ("predict", "return np.sign(self.score(X))", "tie-gives-zero"),
        ("predict", "return 2 * (self.score(X) > 0) - 1", "tie-goes-negative"),
        ("predict", "return 1.0 * (self.score(X) > 0)", "zero-one-labels"),
        ("predict", "return torch.sign(self.score(X) + 1e-6)", "score-rounded"),
        ("predict", "if self.score(X) >= 0:\n    return 1\nreturn -1", "if-on-a-vector"),
        ("loss", "pass", "returns-none"),
        ("loss", "return 1 - (self.score(X) * y <= 0).float().mean()", "accuracy"),
        ("loss", "return (self.predict(X) * y <= 0).float().mean()", "other-tie-rule"),
        ("loss", "return (self.score(X) != y).float().mean()", "all-rows-counted"),
        ("loss", "return torch.mean((self.score(X) * y <= 0).int())", "mean-of-booleans"),
        ("loss", "return (self.score() * y <= 0).float().mean()", "called-on-the-class"),
        ("loss", "return (torch.mv(X, self.w) * y <= 0).float().mean()", "score-bypassed"),
        (
            "grad",
            "m = self.score(X) * y <= 0\nreturn ((m * y)[:, None] * X).mean(0)",
            "divided-by-rows",
        ),
        (
            "grad",
            "m = self.score(X) * y <= 0\nreturn torch.sum(X * y * m, 0)",
            "labels-along-columns",
        ),
        ("grad", "m = self.score(X) * y <= 0\nreturn -(m * y) @ X", "sign-flipped"),
        ("step", STEP + "self.model.w -= self.alpha / n * g\nreturn before", "update-subtracted"),
        (
            "step",
            STEP + "self.w = self.model.w + self.alpha / n * g\nreturn before",
            "weights-not-stored",
        ),
        ("step", STEP + "self.model.w += 0.1 * g / n\nreturn before", "eta-left-out"),
        ("grad", "y[self.score(X) * y > 0] = 0\nreturn y @ X", "changes-its-inputs"),
        (
            "step",
            STEP + "self.alpha /= n\nself.model.w += self.alpha * g\nreturn before",
            "alpha-worn-down",
        ),
        ("step", "return self.loss(X, y)", "no-such-attribute"),
        # Two faults at once, or a new one, get no name: a false diagnosis is worse than none.
        ("loss", "return 100 * (self.score(X) * y > 0).float().mean()", None),
        ("step", STEP + "self.model.w += self.alpha / n**0.5 * g\nreturn before", None),
    ],
)
def test_a_wrong_answer_in_other_words_is_named(method, body, mistake):
    verdict = check(method, body)
    assert (verdict.status, verdict.mistake) == ("wrong", mistake)


@pytest.mark.parametrize("method", NAMES)
def test_an_untouched_method_is_not_attempted(method):
    assert check(method, "raise NotImplementedError()").status == "not-attempted"


def test_a_fault_in_score_is_not_blamed_on_the_methods_that_call_it():
    namespace = {"torch": torch}
    exec(f"{linear_model(score='return -X @ self.w')}\n{perceptron()}", namespace)
    verdict = examine(keys()["Perceptron.grad"], keys(), namespace)
    assert verdict.mistake is None
    assert "Finish `LinearModel.score` first" in verdict.message


@pytest.mark.parametrize("name", ["Perceptron.loss", "PerceptronOptimizer.step"])
def test_a_stale_subclass_is_pointed_out(name):
    namespace = {"torch": torch}
    exec(linear_model(score="raise NotImplementedError()"), namespace)
    namespace = run_cells(*ANSWERS[1:], ANSWERS[0], **namespace)
    assert "earlier version of `LinearModel`" in examine(keys()[name], keys(), namespace).message
    namespace = run_cells(ANSWERS[1], **namespace)
    assert examine(keys()[name], keys(), namespace).status == "right"


def test_what_the_cases_see_does_not_depend_on_the_random_stream():
    def seen(seed):
        torch.manual_seed(seed)
        return [CATALOGUE.key(name, hidden=True, mistakes=False) for name in CATALOGUE]

    assert seen(1) == seen(2)


def test_the_closing_recipe_picks_up_an_edit_to_the_module(tmp_path):
    module = "\n\n".join(["import torch", *(cells()[cell] for cell in ANSWERS)])
    (tmp_path / "perceptron.py").write_text(module)
    edited = module.replace("return X @ self.w", "print('scoring'); return X @ self.w")
    recipe = re.search(r"```python\n(.*?)```", cells()["module"], re.DOTALL)[1]
    save = f"open('perceptron.py', 'w').write({edited!r})"
    save += "; import os; os.utime('perceptron.py', (4e9, 4e9))"
    session = (
        "from IPython import InteractiveShell\n"
        f"for cell in {[recipe, save, 'model.loss(X, y)']!r}:\n"
        "    InteractiveShell.instance().run_cell(cell).raise_error()"
    )
    environment = os.environ | {"IPYTHONDIR": str(tmp_path), "PYTHONPATH": str(NOTEBOOK.parents[2])}
    output = subprocess.check_output(
        [sys.executable, "-c", session], cwd=tmp_path, env=environment, text=True
    )
    assert output.count("scoring") == 1
