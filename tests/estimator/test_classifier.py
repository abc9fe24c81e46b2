import doctest
import re
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from perclib import PerceptronClassifier
from perclib.estimator import classifier
from tests.estimator.problems import noisy

WEIGHTS = ["plain", "pocket", "averaged"]


@pytest.mark.parametrize("weights", WEIGHTS)
def test_it_passes_scikit_learns_checks(weights):
    results = check_estimator(PerceptronClassifier(weights=weights), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 50


def test_a_grid_search_over_a_pipeline_on_a_dataframe():
    iris = load_iris(as_frame=True)
    X, y = iris.data, pd.Series(iris.target_names[iris.target], dtype="category")
    pipeline = make_pipeline(StandardScaler(), PerceptronClassifier()).set_output(
        transform="pandas"
    )
    search = GridSearchCV(pipeline, {"perceptronclassifier__weights": WEIGHTS}, cv=3).fit(X, y)
    assert search.best_score_ > 0.85
    assert search.predict(X[:1]).tolist() == ["setosa"]
    model = search.best_estimator_[-1]
    assert model.feature_names_in_.tolist() == list(X)
    with pytest.raises(ValueError, match="same order"):
        model.predict(X.iloc[:, ::-1])


@pytest.mark.parametrize("labels", [[-1, 1], [False, True], ["no", "yes"], [2.0, 7.0]])
@pytest.mark.parametrize("start", [0, 1])
def test_any_two_labels_learn_alike_whichever_comes_first(labels, start):
    X, y = noisy()
    y[0] = start
    model, plain = (PerceptronClassifier().fit(X, each) for each in (np.take(labels, y), y))
    assert model.classes_.tolist() == labels
    assert np.array_equal(model.coef_, plain.coef_)
    assert np.array_equal(model.predict(X), np.take(labels, plain.predict(X)))


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize(
    ("message", "X", "y"),
    [
        ("Input X contains NaN", [[1], [2], [np.nan]], [0, 1, 0]),
        ("Input X contains infinity", [[np.inf] * 20, [1] * 20], [0, 1]),
        ("Input y contains NaN", [[1], [2]], [0, np.nan]),
        ("inconsistent numbers of samples", [[1], [2]], [0, 1, 1]),
        ("Expected 2D array", [1, 2], [0, 1]),
        ("Unknown label type", [[1], [2]], [0.5, 1.5]),
        ("greater than one", [[1], [2]], [1, 1]),
        ("could not convert string", [["a"], ["b"]], [0, 1]),
        ("overflow", [[1e200], [1e200], [1]], [0, 1, 0]),
    ],
)
def test_bad_input_is_refused_and_leaves_no_stale_weights(weights, message, X, y):
    model = PerceptronClassifier(weights=weights).fit(*noisy())
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)
    with pytest.raises(NotFittedError):
        model.predict([[1]])


@pytest.mark.parametrize(
    ("name", "value"),
    [("eta", 0), ("eta", np.inf), ("n_epochs", 0), ("n_epochs", 1.5), ("weights", "best")],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=f"'{name}' parameter"):
        PerceptronClassifier(**{name: value}).fit(*noisy())


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize(
    "options", [{"shuffle": False}, {"weights": "averaged"}, {"weights": "pocket"}], ids=str
)
def test_X_is_neither_copied_nor_changed(dtype, order, options):
    X = np.random.default_rng(0).random((20_000, 100), dtype=dtype)
    y = np.arange(len(X)) % 2
    X[:, 0] += 20 * y - 10
    X = np.asarray(X, order=order)
    before, model = X.copy(), PerceptronClassifier(2, **options).fit(X[:9], y[:9])
    tracemalloc.start()
    model.fit(X, y).predict(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < X.nbytes / 4
    assert X.flags.writeable and np.array_equal(X, before)


def test_numba_loads_at_the_first_fit_and_torch_never():
    script = """
import sys
from perclib import PerceptronClassifier
model = PerceptronClassifier()
print("numba" in sys.modules)
model.fit([[0], [1]], [0, 1])
print("numba" in sys.modules, "torch" in sys.modules)
"""
    pytest.importorskip("numba")
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.split() == ["False", "True", "False"]


def test_the_examples_in_the_docstring_and_the_manual_hold():
    manual = (Path(__file__).parents[2] / "docs/estimator.md").read_text(encoding="utf-8")
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", manual, re.DOTALL))
    page = doctest.DocTestParser().get_doctest(examples, {}, "manual", None, 0)
    for results in (doctest.testmod(classifier), doctest.DocTestRunner().run(page)):
        assert results.attempted and not results.failed
