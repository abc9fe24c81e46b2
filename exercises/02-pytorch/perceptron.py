"""The perceptron as stochastic gradient descent on max(0, -y·s)."""

from perclib.exercises import Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS
from . import loop
from .loop_mistakes import LOOP_MISTAKES

NAME = "train_perceptron_SGD_pytorch"
LOSS = "torch.where(m <= 0, -m, 0.0)"

TRAIN_PERCEPTRON = Exercise(
    name=NAME,
    parts=["the bias", "*the weights"],
    forbidden=READY_MADE_MODELS,
    setup=loop.SETUP,
    # torch.clamp is right up to torch 2.13 and wrong from 2.14, so it is in neither list.
    correct=loop.styles(NAME, 30, LOSS, "-m * (m <= 0)", "torch.where(m > 0, 0 * m, -m)"),
    cases=[
        *loop.shared_cases(NAME),
        loop.call(
            "Later rows that land exactly on the boundary, one of each class",
            NAME,
            [[1, 0], [-1, 1], [0, -2]],
            [1, 1, -1],
            n_epochs=1,
            eta=1.0,
        ),
        loop.call(
            "Two rows, the second only just on its correct side",
            NAME,
            [[1, 0], [-0.96875, 0]],
            [1, 1],
            n_epochs=1,
            eta=0.5,
        ),
        loop.call(
            "A first epoch that moves the weights although its loss is zero",
            NAME,
            [[-2, -1], [-2, 2], [0, 1]],
            [1, 1, -1],
            n_epochs=3,
            eta=1.0,
        ),
        loop.call("One feature, and the default eta", NAME, [[3.17], [3.43]], [-1, 1], n_epochs=4),
        loop.default_epochs(NAME),
    ],
    hidden=loop.hidden_cases(NAME),
    steps=loop.steps(NAME),
    mistakes=[
        Mistake(
            "zero-slope-at-kink",
            "The optimiser steps, but the gradient is zero, so the weights never leave zero. From "
            "a zero start every row sits exactly on the kink. `torch.relu` has slope 0 there; so "
            "has a strict comparison, `torch.clamp` from PyTorch 2.14 on, and anything that goes "
            "through `sign`. Look at the experiment in section 4 again.",
            {LOSS: "torch.relu(-m)"},
            review_if_uses=dict.fromkeys(
                ["clamp", "clamp_min", "clamp_max", "clip"],
                "uses clamp, whose slope on the kink changed in PyTorch 2.14. "
                "It may have passed the student's check on an older version.",
            ),
        ),
        Mistake(
            "half-slope-at-kink",
            "A row that sits exactly on the kink moves your weights only half as far as it "
            "should. That is what `torch.max` and `torch.maximum` do with a tie, as does a "
            "formula with `abs`. Look at the experiment in section 4 again.",
            {LOSS: "torch.max(torch.zeros_like(m), -m)"},
        ),
        Mistake(
            "other-tie-rule",
            "This is lesson 1's prediction rule, under which a row labelled +1 with a score of "
            "exactly zero is left alone. Here the textbook rule is graded: a score of zero makes "
            "an update for either label.",
            {LOSS: "-m * ((s >= 0) != (label > 0))"},
        ),
        Mistake(
            "python-max",
            "Your loss is, at least sometimes, a plain Python number, which has no `backward`. "
            "Python's own `max` or `if` hands back a bare 0 when that side wins, and `.item()` "
            "gives a bare number too. Keep the loss a tensor.",
            {LOSS: "max(0, -m)"},
            also=[{LOSS: "max(-m, 0)"}, {LOSS: "max(0.0, -m)"}, {LOSS: "max(-m, 0.0)"}],
        ),
        Mistake(
            "zero-loss-without-graph",
            "On a row that is already right, your loss is a brand-new tensor with no graph behind "
            "it, so `backward` fails. Compute that zero from the score, with a torch function.",
            {LOSS: "-m if m <= 0 else torch.tensor(0.0)"},
        ),
        Mistake(
            "max-with-a-number",
            "A torch function was given the wrong kind of argument. `torch.max`, for one, cannot "
            "compare a tensor with a bare Python number. Before mending that, see what the "
            "experiment in section 4 says about it.",
            {LOSS: "torch.max(0, -m)"},
            also=[{LOSS: "torch.maximum(0, -m)"}],
        ),
        Mistake(
            "max-along-an-axis",
            "In `torch.max(tensor, 0)` the 0 names an axis, and the result is a pair of values and "
            "positions. It is not a comparison with zero.",
            {LOSS: "torch.max(-m, 0)"},
        ),
        Mistake(
            "every-row-updated",
            "Rows that are already on their correct side move your weights too. Their loss should "
            "be flat, at zero.",
            {LOSS: "-m"},
        ),
        Mistake(
            "signed-score-not-negated",
            "Your loss grows with the signed score, so it punishes rows for being correct. "
            "Which sign of y·s should cost something?",
            {LOSS: "torch.where(m >= 0, m, 0.0)"},
            also=[{LOSS: "torch.max(torch.zeros_like(m), m)"}, {LOSS: "m"}],
        ),
        Mistake(
            "rewards-right-rows",
            "Your loss is flat on the wrong side of the kink: correct rows move the weights and "
            "wrong rows do not. Sketch it against y·s, beside the picture in section 4.",
            {LOSS: "torch.where(m >= 0, -m, 0.0)"},
        ),
        Mistake(
            "kink-on-the-score",
            "The label is missing from one part of your loss. Both whether a row costs anything, "
            "and how much, depend on the signed score y·s, and not on the score alone.",
            {LOSS: "torch.where(s <= 0, -m, 0.0)"},
            also=[{LOSS: "torch.where(s >= 0, -m, 0.0)"}, {LOSS: "torch.where(m <= 0, -s, 0.0)"}],
        ),
        Mistake(
            "margin-demanded",
            "Rows that are right, but only just, move your weights too. That is the hinge loss of "
            "a support vector machine, with its kink at 1. The perceptron's kink is at 0.",
            {LOSS: "torch.where(m <= 1, 1 - m, 0.0)"},
            also=[{LOSS: "torch.relu(1 - m)"}],
        ),
        Mistake(
            "squared-error",
            "You descend the squared difference between score and label, as in linear "
            "regression. The perceptron loss is a different function.",
            {LOSS: "(s - label) ** 2"},
        ),
        Mistake(
            "zero-one-labels",
            "Rows labelled -1 never move your weights, as if their label were 0. The signed score "
            "needs the labels as they come, -1 and +1.",
            {"m = label * s": "m = (label + 1) / 2 * s"},
        ),
        Mistake(
            "stops-at-zero-loss",
            "You stop as soon as an epoch's loss is zero. But a row on the kink has a loss of zero "
            "and still moves the weights, so the next epoch may have work to do.",
            {
                "for x, label in loader:": "total = 0\n        for x, label in loader:",
                "optimizer.step()": "optimizer.step()\n            total += loss.item()\n"
                "        if total == 0:\n            break",
            },
        ),
        *LOOP_MISTAKES,
    ],
    equivalent={
        f"loss = torch.where(m <= 0, -m, {constant})": "Any constant has a slope of zero, and "
        "training uses only the slope."
        for constant in (1.0, -1.0)
    },
    hints=[
        "The set-up needs four things: the rows with a column of ones in front, weights that "
        "autograd follows, a loader and an optimiser. Section 3 makes a loader and an optimiser, "
        "and section 1 joins two tensors.",
        "For each row, go through the same four moves as the loop in section 3. Only the loss is "
        "new. `x` arrives with shape (1, p + 1) and `label` with shape (1,).",
        "Work out the score, then the signed score. The loss is max(0, z) for a suitable z: which "
        "z, and which spelling in section 4 keeps the whole slope when z is exactly 0?",
    ],
)
