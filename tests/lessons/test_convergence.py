"""Answers to lesson 4, typed into its stubs in ways that its definitions do not list."""

from functools import partial

import pytest

from tests.lessons import stubs

check = partial(stubs.check, "04-convergence")

UPDATE = "if np.dot(w, row) * label <= 0:\n    w += label * row * eta"
COUNT = UPDATE + "\n    mistakes = mistakes + 1"
LOOK = UPDATE + "\n    wrong = sum(c * (r @ w) <= 0 for r, c in zip(rows, y))"
KEEP = "\n    if wrong < fewest:\n        fewest = wrong\n        pocket = "
MEAN = "return total / n_epochs / len(X)"


def programme(A="-(rows.T * y).T", limits="[-1] * n", bounds=", bounds=(None, None)", cost=0):
    return f"return linprog([{cost}] * unknowns, {A}, {limits}{bounds}).x"


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("radius", ["return max(map(np.linalg.norm, with_ones(X)))"]),
        ("radius", ["return np.diag(X @ X.T + 1).max() ** 0.5"]),
        ("margin", ["return min(u / np.sqrt(sum(u * u)) @ with_ones(X).T * y)"]),
        ("find_separator", [programme()]),
        ("find_separator", [programme(limits="np.full(n, -0.01)")]),
        ("find_separator", ["y *= -1\n" + programme(A="(rows.T * y).T")]),
        ("count_mistakes", [COUNT + "\n    path.append(np.copy(w))"]),
        ("progress_floor", ["return gamma * k * eta"]),
        ("length_ceiling", ["return np.sqrt(sum([(eta * R) ** 2] * k))"]),
        ("mistake_bound", ["return (radius(X) / np.maximum(margin(X, y, u), 0)) ** 2"]),
        ("train_pocket", [LOOK + KEEP + "1 * w"]),
        (
            "train_pocket",
            [(LOOK + KEEP).replace("\n    ", "\n").replace("\nw", "\n    w", 1) + "+w"],
        ),
        ("train_averaged", [UPDATE + "\ntotal += w", MEAN]),
        ("train_averaged", [UPDATE + "\ntotal += w / len(y)", "return total / n_epochs"]),
    ],
)
def test_a_right_answer_in_an_odd_style_passes(name, typed):
    assert check(name, *typed).status == "right"


@pytest.mark.parametrize(
    ("name", "typed", "mistake"),
    [
        ("radius", ["return np.sqrt((X**2).sum(1)).max()"], "ones-left-out"),
        ("radius", ["return np.max(np.linalg.norm(with_ones(X)))"], "whole-matrix"),
        ("margin", ["return min(abs(with_ones(X) @ u)) / np.linalg.norm(u)"], "absolute-value"),
        ("margin", ["return min(y * (X @ u[1:] + u[0]))"], "not-normalised"),
        ("find_separator", [programme(bounds="")], "default-bounds"),
        ("find_separator", [programme(cost=1)], "cost-not-zero"),
        ("find_separator", [programme(limits="[-1]")], "limits-do-not-fit"),
        ("find_separator", [programme().removesuffix(".x")], "whole-result"),
        ("find_separator", [programme(limits="[1] * n")], "constraints-too-weak"),
        ("find_separator", [programme(A="-rows")], "constraints-too-weak"),
        ("find_separator", [programme(A="(rows.T * y).T")], "weights-do-not-separate"),
        ("count_mistakes", [COUNT + "\n    path.append(w)"], "path-aliased"),
        ("count_mistakes", [COUNT + "\n    path.append(w[:])"], "path-aliased"),
        ("count_mistakes", [COUNT + "\npath.append(w.copy())"], "recorded-every-row"),
        ("count_mistakes", [COUNT.replace("<=", "<")], "stuck-at-zero"),
        ("length_ceiling", ["return k * (eta * R) ** 2"], "squared-length"),
        ("mistake_bound", ["return radius(X)**2 / margin(X, y, u)**2"], "negative-margin-squared"),
        ("train_pocket", [LOOK + KEEP + "w"], "last-weights"),
        ("train_pocket", [LOOK + KEEP.replace("<", "<=") + "w.copy()"], "latest-on-a-tie"),
        ("train_averaged", [UPDATE + "\n    total += w", MEAN], "summed-on-mistakes-only"),
        ("train_averaged", ["total += w\n" + UPDATE, MEAN], "summed-before-update"),
        ("train_averaged", [UPDATE + "\ntotal += w", "return total / len(X)"], "wrong-denominator"),
    ],
)
def test_a_beginners_mistake_is_named(name, typed, mistake):
    assert check(name, *typed).mistake == mistake


def test_an_unnamed_mistake_is_shown_where_it_first_parts_from_the_rule():
    typed = COUNT.replace("* eta", "* eta / (mistakes + 1)") + "\n    path.append(w.copy())"
    verdict = check("count_mistakes", typed)
    assert (verdict.mistake, verdict.evidence.about) == (None, "Epoch 1, row 2")


def test_a_right_bound_is_not_blamed_for_a_wrong_radius():
    typed = "return (radius(X) / np.maximum(margin(X, y, u), 0)) ** 2"
    verdict = check("mistake_bound", typed, after="def radius(X):\n    return abs(X).max()")
    assert "Finish `radius` first" in verdict.message
