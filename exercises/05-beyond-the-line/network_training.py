"""Gradient descent on the network's mean cross entropy, from a given start."""

import numpy as np
from numpy.typing import ArrayLike

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS
from . import network_cases as shared

LOSS = "F.softplus(-y * s).mean()"
LINE = "\n        "
ROWS, LABELS = [[1.0, 0.0], [-1.0, 2.0], [0.5, 0.5]], [1, 1, -1]


def _case(
    about: str, X: ArrayLike, y: ArrayLike, start: shared.Parameters, **settings: float
) -> Case:
    arguments = "".join(f", {name}={value}" for name, value in settings.items())
    code = f"train_network(X, y, {shared.LIST}{arguments})"
    return Case(about, code, **shared.tensors(start, X=X, y=y))


def _hidden() -> list[Case]:
    rng = np.random.default_rng(56)
    cases = []
    for n, p, q, n_epochs, eta in [(3, 3, 3, 2, 2.0), (8, 2, 4, 6, 0.25)]:
        X, start = shared.drawn(rng, n, p, q)
        y = rng.choice([-1, 1], n)
        cases.append(_case(f"{n} rows, {q} hidden units", X, y, start, n_epochs=n_epochs, eta=eta))
    return cases


TRAIN_NETWORK = Exercise(
    name="train_network",
    parts=["`W1`", "`b1`", "`w2`", "`b2`"],
    forbidden=READY_MADE_MODELS,
    needs=["network_scores"],
    setup=shared.SETUP,
    correct=[
        f"""
        def train_network(X, y, start, n_epochs=200, eta=1.0):
            parameters = [tensor.clone().requires_grad_() for tensor in start]
            optimizer = torch.optim.SGD(parameters, lr=eta)
            for epoch in range(n_epochs):
                optimizer.zero_grad()
                s = network_scores(X, parameters)
                loss = {LOSS}
                loss.backward()
                optimizer.step()
            return [tensor.detach() for tensor in parameters]
        """,
        """
        def train_network(X, y, start, n_epochs=200, eta=1.0):
            parameters = [torch.nn.Parameter(tensor) for tensor in start]
            sgd, criterion = torch.optim.SGD(parameters, eta), torch.nn.BCEWithLogitsLoss()
            for epoch in range(n_epochs):
                loss = criterion(network_scores(X, parameters), (y > 0).double())
                loss.backward()
                sgd.step()
                sgd.zero_grad()
                print(loss.item())
            return tuple(parameters)
        """,
        """
        def train_network(X, y, start, n_epochs=200, eta=1.0):
            W1, b1, w2, b2 = start
            for epoch in range(n_epochs):
                hidden = torch.tanh(X @ W1.T + b1)
                ds = -y * torch.sigmoid(-y * (hidden @ w2 + b2)) / len(y)
                da = torch.outer(ds, w2) * (1 - hidden**2)
                W1, b1 = W1 - eta * da.T @ X, b1 - eta * da.sum(dim=0)
                w2, b2 = w2 - eta * ds @ hidden, b2 - eta * ds.sum()
            return [W1, b1, w2, b2]
        """,
    ],
    cases=[
        _case("One row, one hidden unit, one step", [[1, 1]], [-1], shared.ONE_UNIT, n_epochs=1),
        _case("Three rows, one step", ROWS, LABELS, shared.TWO_UNITS, n_epochs=1, eta=0.5),
        _case(
            "Three hidden units, three steps",
            [[2], [-1]],
            [1, -1],
            shared.THREE_UNITS,
            n_epochs=3,
            eta=0.25,
        ),
        _case("A row far on its wrong side", [[1]], [-1], ([[1]], [0], [1], 1000), n_epochs=1),
    ],
    hidden=_hidden(),
    steps=[
        _case(f"Epoch {epoch}", ROWS, LABELS, shared.TWO_UNITS, n_epochs=epoch, eta=0.5)
        for epoch in (1, 2, 3)
    ],
    mistakes=[
        Mistake(
            "no-zero-grad",
            "Your first step is right, but later ones still carry the earlier gradients. "
            "`backward` adds to `.grad`; it does not replace it.",
            {f"{LINE}optimizer.zero_grad()": ""},
        ),
        Mistake(
            "nothing-updated",
            "The parameters come back just as they went in. Are `backward` and then `step` both "
            "called, with nothing cleared between them? Does the optimiser hold `parameters`? "
            "Does the loss avoid `sign`, which has no slope?",
            {f"{LINE}optimizer.step()": ""},
        ),
        Mistake(
            "loss-summed",
            "Your steps are too long by a factor of the number of rows. The loss is the mean "
            "over the rows, and not their sum.",
            {".mean()": ".sum()"},
        ),
        Mistake(
            "divided-twice",
            "Your steps are too short by a factor of the number of rows. `mean` has divided by it "
            "already.",
            {".mean()": ".mean() / len(y)"},
        ),
        Mistake(
            "loss-not-reduced",
            "`backward` needs a single number, and your loss still has one for each row.",
            {".mean()": ""},
        ),
        Mistake(
            "mean-inside-loss",
            "You add up the signed scores, with a mean or with `@`, then take one loss of that. "
            "Each row has a loss of its own, and the mean comes last.",
            {LOSS: "F.softplus((-y * s).mean())"},
            also=[{LOSS: "F.softplus(-y @ s)"}, {LOSS: "F.softplus(-y @ s) / len(y)"}],
        ),
        Mistake(
            "column-against-row",
            "Every score is paired with every label. That happens when a column of shape (n, 1) "
            "meets a vector of shape (n,): print the shape of your signed scores.",
            {"-y * s": "-y[:, None] * s"},
        ),
        Mistake(
            "step-for-each-row",
            "You take a step for each row, as in lesson 2. Here an epoch is a single step, on "
            "the mean loss of all the rows.",
            {
                "for epoch in range(n_epochs):": "for X, y in "
                "n_epochs * list(zip(X[:, None], y[:, None])):"
            },
        ),
        Mistake(
            "signed-score-not-negated",
            "Your loss is small when a row is wrong, so the network learns the classes the wrong "
            "way round. Should the loss rise or fall as y·s grows?",
            {"-y * s": "y * s"},
        ),
        Mistake(
            "climbs-the-loss",
            "Your parameters move uphill: the loss has the wrong overall sign. The optimiser "
            "already subtracts the gradient.",
            {LOSS: f"-{LOSS}"},
        ),
        Mistake(
            "sign-outside-the-loss",
            "A sign stands in front of your `softplus` that belongs inside it. Compare with the "
            "formula: what is in the exponent?",
            {LOSS: "-F.softplus(y * s).mean()"},
            also=[{LOSS: "(-y * F.softplus(s)).mean()"}],
        ),
        Mistake(
            "label-left-out",
            "Your result is the same whatever the labels are. The loss should depend on the "
            "signed score.",
            {"-y * s": "-s"},
            also=[{"-y * s": "s"}],
        ),
        Mistake(
            "signs-in-cross-entropy",
            "That form of the cross entropy is written for targets of 0 and 1, and our labels "
            "are -1 and +1. Convert them, or use the form with the signed score.",
            {LOSS: "F.binary_cross_entropy_with_logits(s, y)"},
        ),
        Mistake(
            "score-squashed",
            "You squash the score before it reaches the loss. This loss takes the raw score.",
            {"-y * s": "-y * torch.sigmoid(s)"},
            also=[
                {"-y * s": "-y * torch.tanh(s)"},
                {LOSS: "F.binary_cross_entropy_with_logits(torch.sigmoid(s), (y + 1) / 2)"},
            ],
        ),
        Mistake(
            "softplus-wrapped-again",
            "`F.softplus` takes the exponential and the logarithm itself. You apply one of them "
            "again.",
            {LOSS: "torch.log(F.softplus(-y * s)).mean()"},
            also=[
                {LOSS: "torch.log(1 + F.softplus(-y * s)).mean()"},
                {"-y * s": "torch.exp(-y * s)"},
            ],
        ),
        Mistake(
            "loss-overflows",
            "Your loss is right on paper, but for a row far on its wrong side the exponential "
            "overflows, and the gradient is ruined or lost. Use a function that works straight "
            "from the score.",
            {LOSS: "torch.log(1 + torch.exp(-y * s)).mean()"},
            also=[{LOSS: "F.binary_cross_entropy(torch.sigmoid(s), (y + 1) / 2)"}],
        ),
        Mistake(
            "other-loss",
            "You descend another loss: the perceptron's, or the squared error. This exercise "
            "uses the cross entropy.",
            {"F.softplus": "torch.relu"},
            also=[{LOSS: "F.mse_loss(s, y)"}],
        ),
        Mistake(
            "many-class-loss",
            "`F.cross_entropy` is for a score for each of several classes, and takes your rows "
            "for the classes. Here a row has one score.",
            {LOSS: "F.cross_entropy(s, y)"},
        ),
        Mistake(
            "some-parameters-frozen",
            "Some of the four tensors never move. The optimiser changes only those that it is "
            "given.",
            {"SGD(parameters,": "SGD(parameters[2:],"},
            also=[{"SGD(parameters,": "SGD(parameters[::2],"}],
        ),
        Mistake(
            "parameters-in-two-lists",
            "The optimiser was given a list inside a list. `parameters` is a list of tensors "
            "already.",
            {"SGD(parameters,": "SGD([parameters],"},
        ),
        Mistake(
            "scores-from-start",
            "The loss has no graph behind it. Work out the scores from `parameters`, which "
            "autograd follows, and not from `start`; and keep them as tensors.",
            {"network_scores(X, parameters)": "network_scores(X, start)"},
        ),
        Mistake(
            "scores-outside-loop",
            "You call `backward` twice on one graph. The parameters change at every step, so the "
            "scores and the loss must be worked out afresh each time.",
            {
                f"{LINE}s = network_scores(X, parameters)": "",
                "for epoch": "s = network_scores(X, parameters)\n    for epoch",
            },
        ),
        Mistake(
            "eta-left-out",
            "The size of your steps does not depend on `eta`. Does the optimiser get to see it?",
            {"lr=eta": "lr=1.0"},
            also=[{"lr=eta": "lr=0.1"}, {", lr=eta": ""}, {"lr=eta": "lr=0.03"}],
        ),
        Mistake(
            "eta-applied-twice",
            "Your steps are scaled by `eta` twice. The optimiser multiplies the gradient by its "
            "learning rate, so the loss should not.",
            {"loss.backward()": "(eta * loss).backward()"},
        ),
        Mistake(
            "not-plain-sgd",
            "Your optimiser carries a memory of earlier gradients, as Adam and momentum do. Use "
            "plain gradient descent.",
            {"optim.SGD": "optim.Adam"},
            also=[{"lr=eta": "lr=eta, momentum=0.9"}],
        ),
        Mistake(
            "one-step-only",
            "You take a single step whatever `n_epochs` says. Check the indentation: is the "
            "step inside the loop, and `return` outside it?",
            {"range(n_epochs)": "range(1)"},
        ),
        Mistake(
            "epochs-off-by-one",
            "You take one step too few or too many. Count the values that your `range` yields.",
            {"range(n_epochs)": "range(n_epochs + 1)"},
            also=[{"range(n_epochs)": "range(1, n_epochs)"}],
        ),
    ],
    hints=[
        "This is lesson 2's loop without the loader. Make the optimiser once, before the loop, "
        "and give it all of `parameters`.",
        "Each epoch has the same four moves: clear, compute, backward, step. Compute the scores "
        "of all the rows at once, from `parameters`.",
        "`F.softplus(z)` is log(1 + exp(z)). Which z makes that a row's cross entropy? Then turn "
        "the n losses into one number.",
    ],
)
