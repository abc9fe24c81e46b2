"""The forward pass of a two-layer network."""

import numpy as np
from numpy.typing import ArrayLike

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS
from . import network_cases as shared

CALL = f"network_scores(X, {shared.LIST})"
HIDDEN = "torch.tanh(X @ W1.T + b1)"
OUTPUT = "hidden @ w2 + b2"


def _case(about: str, X: ArrayLike, parameters: shared.Parameters) -> Case:
    return Case(about, CALL, **shared.tensors(parameters, X=X))


def _hidden() -> list[Case]:
    rng = np.random.default_rng(55)
    return [
        _case(f"{n} rows, {p} features, {q} hidden units", *shared.drawn(rng, n, p, q))
        for n, p, q in [(3, 3, 3), (7, 4, 2), (1, 2, 5)]
    ]


NETWORK_SCORES = Exercise(
    name="network_scores",
    forbidden=READY_MADE_MODELS,
    setup=shared.SETUP,
    correct=[
        f"""
        def network_scores(X, parameters):
            W1, b1, w2, b2 = parameters
            hidden = {HIDDEN}
            return {OUTPUT}
        """,
        """
        def network_scores(X, parameters):
            W1, b1, w2, b2 = parameters
            return (F.linear(X, W1, b1).tanh() * w2).sum(dim=1) + b2
        """,
        """
        def network_scores(X, parameters):
            W1, b1, w2, b2 = parameters
            return torch.stack([torch.dot(w2, torch.tanh(W1 @ x + b1)) + b2 for x in X])
        """,
    ],
    cases=[
        _case("One row and one hidden unit", [[1, 1]], shared.ONE_UNIT),
        _case("Two rows, two features and two hidden units", [[1, 0], [-1, 2]], shared.TWO_UNITS),
        _case("Two rows, one feature and three hidden units", [[2], [-1]], shared.THREE_UNITS),
        Case(
            "Whether autograd can follow the scores back to W1, b1, w2 and b2",
            f"for tensor in {shared.LIST}:\n    tensor.requires_grad_()\n"
            f"s = {CALL}\n"
            "if getattr(s, 'requires_grad', False):\n    s.sum().backward()\n"
            f"[t.grad is not None for t in {shared.LIST}] if torch.is_tensor(s) else s",
            **shared.tensors(shared.ONE_UNIT, X=[[1, 1]]),
        ),
    ],
    hidden=_hidden(),
    mistakes=[
        Mistake(
            "no-activation",
            "Your hidden layer has no tanh. Without a bend between them, two linear layers make "
            "one linear model.",
            {"torch.tanh(": "("},
        ),
        Mistake(
            "other-activation",
            "Your hidden units bend, but with another function. That would make a network too, "
            "but this one uses tanh.",
            {"torch.tanh": "torch.sigmoid"},
            also=[{"torch.tanh": "torch.relu"}, {"torch.tanh": "torch.tan"}],
        ),
        Mistake(
            "hard-threshold",
            "Your hidden units give -1 or +1, like perceptrons. A step has no useful slope, so "
            "gradient descent could not train them. Use the smooth version.",
            {"torch.tanh": "torch.sign"},
        ),
        Mistake(
            "output-squashed",
            "You squash the final score as well. Only the hidden layer has an activation: the "
            "loss wants the raw score.",
            {OUTPUT: f"torch.tanh({OUTPUT})"},
            also=[{OUTPUT: f"torch.sigmoid({OUTPUT})"}],
        ),
        Mistake(
            "labels-for-scores",
            "You return predicted labels. This function returns the scores themselves.",
            {OUTPUT: f"torch.sign({OUTPUT})"},
            also=[{OUTPUT: f"torch.where({OUTPUT} >= 0, 1, -1)"}],
        ),
        Mistake(
            "activation-misplaced",
            "Your tanh is in the wrong place. It comes between the two layers, and acts on each "
            "hidden unit's score.",
            {HIDDEN: "X @ W1.T + b1", OUTPUT: f"torch.tanh({OUTPUT})"},
            also=[{HIDDEN: "torch.tanh(X) @ W1.T + b1"}],
        ),
        Mistake(
            "hidden-bias-outside",
            "You add the hidden biases after the tanh. They are part of each unit's score, and "
            "belong inside it.",
            {HIDDEN: "torch.tanh(X @ W1.T) + b1"},
        ),
        Mistake(
            "hidden-bias-along-rows",
            "Your hidden biases are lined up with the rows of `X`, and not with the units. Print "
            "the shape of the product before you add them.",
            {HIDDEN: "torch.tanh(W1 @ X.T + b1).T"},
        ),
        Mistake(
            "hidden-bias-left-out",
            "The hidden units' biases, `b1`, have no effect on your scores.",
            {" + b1": ""},
        ),
        Mistake(
            "output-bias-left-out",
            "The output's bias, `b2`, has no effect on your scores.",
            {" + b2": ""},
        ),
        Mistake(
            "output-weights-left-out",
            "The output's weights, `w2`, have no effect on your scores.",
            {"hidden @ w2": "hidden.sum(dim=1)"},
        ),
        Mistake(
            "output-bias-repeated",
            "You add `b2` once for each hidden unit. It is added once, after the sum.",
            {OUTPUT: "(hidden * w2 + b2).sum(dim=1)"},
        ),
        Mistake(
            "weights-not-transposed",
            "`W1` has one row for each hidden unit, just as `W` had one for each class. A matrix "
            "product pairs the rows of its left side with the columns of its right.",
            {"W1.T": "W1"},
            also=[{"X @ W1.T": "W1 @ X"}],
        ),
        Mistake(
            "units-not-summed",
            "You return a number for each hidden unit. The score is their weighted sum: one "
            "number for each row.",
            {"hidden @ w2": "hidden * w2"},
        ),
        Mistake(
            "summed-over-rows",
            "Your second layer pairs `w2` with the rows, and not with the hidden units. The "
            "formula is for one row; with many, write down the shapes and see which sizes must "
            "meet.",
            {"hidden @ w2": "w2 @ hidden"},
            also=[{"hidden @ w2": "(hidden * w2).sum(dim=0)"}],
        ),
        Mistake(
            "rows-summed",
            "You sum over the rows as well as over the hidden units. Each row needs a score of "
            "its own.",
            {"hidden @ w2": "(hidden * w2).sum()"},
        ),
        Mistake(
            "returns-hidden-layer",
            "These are the hidden units' values. The second layer has still to weigh them up.",
            {OUTPUT: "hidden"},
        ),
        Mistake(
            "column-result",
            "The numbers are right, but they stand in a column of shape (n, 1). Multiplied by n "
            "labels, that would silently become an n by n table. Return shape (n,).",
            {OUTPUT: f"({OUTPUT})[:, None]"},
        ),
        Mistake(
            "squeezed",
            "With a single row you return a bare number, and not shape (1,). Without an axis to "
            "work on, `squeeze` removes every axis of length 1.",
            {OUTPUT: f"({OUTPUT}).squeeze()"},
        ),
        Mistake(
            "leaves-torch",
            "The numbers are right, but they pass through NumPy, where autograd cannot follow. "
            "Use torch's functions all the way.",
            {"torch.tanh": "np.tanh"},
        ),
        Mistake(
            "graph-cut",
            "The numbers are right, but some of the parameters are cut off from the graph, so "
            "they could not be trained. Look for `.detach()`, `.item()` or a new `torch.tensor`.",
            {OUTPUT: f"({OUTPUT}).detach()"},
            also=[{OUTPUT: "hidden.detach() @ w2 + b2"}, {"+ b2": "+ b2.item()"}],
        ),
        Mistake(
            "returns-a-list",
            "The numbers are right, but they are not in a tensor, and the loss will need one. "
            "`torch.stack` makes one from a list; better, let a product do all the rows.",
            {OUTPUT: f"list({OUTPUT})"},
        ),
    ],
    hints=[
        "Work a layer at a time. The first gives a table with a row for each row of `X` and a "
        "column for each hidden unit.",
        "Before the tanh, that table is just like the table of class scores in exercise 1.",
        "The second layer is an ordinary perceptron's score, with the hidden table as its `X`.",
    ],
)
