"""Answers to lesson 1, typed into its stubs in ways that its definitions do not list."""

from itertools import product
from random import Random

import pytest

from perckit.checking.judging.judge import judge
from perckit.checking.running.observe import observe
from tests.lessons import definitions, stubs

EXERCISES = definitions("01-perceptron").EXERCISES

WRONG = "if predict(x, w, b) != label:"
UPDATE = "\n    w += eta * label * x\n    b += eta * label"
TEST_CALL = "test_error = evaluate(X_test, y_test, w, b)"


def check(name, typed, after=""):
    if name == "train_by_hand":  # its stub has no gap, only values to replace
        return stubs.check("01-perceptron", name, after=typed)
    return stubs.check("01-perceptron", name, typed, after=after)


def by_hand(*epochs):
    return "\n".join(f"after_epoch_{i} = {w}" for i, w in enumerate(epochs, start=1))


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("weighted_sum", "return np.einsum('...j,j->...', X, w) + b"),
        ("weighted_sum", "return np.inner(w, X) + b"),
        ("weighted_sum", "return (X @ w + b).tolist()"),
        ("weighted_sum", "return np.apply_along_axis(lambda x: x.dot(w.T) + b, -1, X)"),
        ("predict", "return np.vectorize(lambda s: 1 if s >= 0 else -1)(weighted_sum(X, w, b))"),
        ("predict", "return 2 * np.heaviside(weighted_sum(X, w, b), 1) - 1"),
        ("predict", "return (-1) ** (weighted_sum(X, w, b) < 0).astype(int)"),
        ("predict", "s = np.array(X @ w + b)\ns[s >= 0] = 1\ns[s < 0] = -1\nreturn s"),
        ("train_by_hand", by_hand("-.1, 0, 0", "0.1 * np.array([-1, 1, 1])", "after_epoch_2")),
        ("train", "if label * predict(x, w, b) <= 0:" + UPDATE),
        ("train", "if predict(x[None], w, b)[0] == label:\n    continue\nelse:" + UPDATE),
        ("train", "d = eta * (label - predict(x, w, b)) / 2\nw, b = w + d * x, b + d"),
        ("train", "s = x @ w + b\nif label * s < 0 or (s == 0 and label < 0):" + UPDATE),
        ("evaluate", "return sum(a != c for a, c in zip(predict(X, w, b), y)) / y.size"),
        ("evaluate", "import sklearn.metrics as m\nreturn m.zero_one_loss(y, predict(X, w, b))"),
        ("evaluate", "return np.float32((1 - predict(X, w, b) @ y / len(y)) / 2)"),
        ("train_and_test", "return training_error, evaluate(y=y_test, X=X_test, b=b, w=w)"),
    ],
)
def test_a_right_answer_in_an_odd_style_passes(name, typed):
    assert check(name, typed).status == "right"


@pytest.mark.parametrize(
    ("name", "typed", "mistake"),
    [
        ("weighted_sum", "return (w * X).sum() + b", "rows-summed"),
        ("weighted_sum", "return np.dot(w.T, X) + b", "product-order"),
        ("weighted_sum", "return np.multiply(X, w) + b", "elementwise-product"),
        ("weighted_sum", "X *= w\nreturn X.T.sum(axis=0) + b", "rows-changed"),
        ("weighted_sum", "print(X @ w + b)", "prints-instead"),
        ("weighted_sum", "s = X @ w + b", "returns-none"),
        ("predict", "return np.sign(np.dot(X, w) + b).astype(int)", "tie-gives-zero"),
        ("predict", "return 2 * (weighted_sum(X, w, b) > 0) - 1", "tie-goes-negative"),
        ("predict", "return (weighted_sum(X, w, b) >= 0) * 1.0", "zero-one-labels"),
        ("predict", "if weighted_sum(X, w, b) < 0:\n    return -1\nreturn 1", "if-on-a-vector"),
        ("train_by_hand", by_hand([0, 0.1, 0.1], *[[-0.1, 0.1, 0.1]] * 2), "other-tie-rule"),
        ("train_by_hand", by_hand([-1, 0, 0], [-1, 1, 1], [-1, 1, 1]), "eta-left-out"),
        ("train_by_hand", by_hand([-0.1, 0, 0]), "placeholder"),
        ("train", "if label * weighted_sum(x, w, b) <= 0:" + UPDATE, "other-tie-rule"),
        ("train", "if np.sign(x @ w + b) != label:" + UPDATE, "other-tie-rule"),
        ("train", "if label * weighted_sum(x, w, b) < 0:" + UPDATE, "stuck-at-zero"),
        ("train", (WRONG + UPDATE).replace("label", "y"), "if-on-a-vector"),
        ("train", WRONG + UPDATE.replace("label", "y"), "all-labels-in-update"),
        ("train", WRONG + UPDATE.replace("+=", "=+"), "weights-overwritten"),
        ("train", WRONG + UPDATE.replace("label", "(-label)"), "update-subtracted"),
        ("train", WRONG + UPDATE.replace("eta", "0.1"), "eta-ignored"),
        ("train", WRONG + "\n    w += eta * label * x", "bias-never-updated"),
        ("train", WRONG + UPDATE + "\nreturn w, b", "return-in-row-loop"),
        ("train", "d = eta * (label - predict(x, w, b))\nw += d * x\nb += d", "update-doubled"),
        ("evaluate", "return 1 - np.mean(predict(X, w, b) != y)", "accuracy"),
        ("evaluate", "return np.mean(np.sign(X @ w + b) != y)", "tie-always-wrong"),
        ("evaluate", "return np.mean(predict != y)", "always-one"),
        ("evaluate", "return 1 - np.mean(X @ w + b == y)", "scores-for-labels"),
        ("evaluate", "return len(y[predict(X, w, b) != y])", "count"),
        ("train_and_test", "test_error = evaluate(X_train, y_train, w, b)", "training-error-twice"),
        ("train_and_test", "test_error = 0.0222222", "figure-typed-in"),
    ],
)
def test_a_beginners_mistake_is_named(name, typed, mistake):
    assert check(name, typed).mistake == mistake


@pytest.mark.parametrize(
    ("typed", "place"),
    [
        (WRONG + UPDATE.replace("* x", "* x / np.linalg.norm(x)"), "Epoch 1, row 2 "),
        (WRONG + UPDATE.replace("* x", "* (x if label < 0 else abs(x))"), "Epoch 2, row 4 "),
        (WRONG + UPDATE.replace("eta", "eta / (_ + 1)"), "Epoch 2, when one call"),
    ],
)
def test_an_unnamed_mistake_is_shown_where_it_first_parts_from_the_rule(typed, place):
    verdict = check("train", typed)
    assert verdict.mistake is None
    assert verdict.evidence.about.startswith(place)


def test_a_right_train_is_not_blamed_for_a_wrong_predict():
    wrong = "def predict(X, w, b):\n    return np.sign(X @ w + b)"
    verdict = check("train", WRONG + UPDATE, after=wrong)
    assert verdict.mistake is None
    assert "Finish `predict` first" in verdict.message


def test_the_test_set_call_survives_a_scratch_cell():
    scratch = "X = y = X_test = y_test = w = b = test_error = None"
    assert check("train_and_test", TEST_CALL, after=scratch).status == "right"


@pytest.mark.parametrize("name", ["predict", "train", "evaluate", "train_and_test"])
def test_right_answers_work_together_whatever_their_styles(name):
    catalogue = stubs.catalogue()
    key = catalogue.key(name, hidden=True, mistakes=False)
    styles = [catalogue[each].right_answers for each in (*key.needs, name)]
    mixes = list(product(*styles))
    for mix in Random(0).sample(mixes, min(len(mixes), 30)):
        seen = observe(key.code, key.names, catalogue.namespace(name, "\n".join(mix)))
        assert judge(key, seen).status == "right", mix


def test_the_lesson_has_at_least_45_distinct_diagnoses():
    assert len({mistake.message for each in EXERCISES for mistake in each.mistakes}) >= 45
