"""The bonus: the same loop, descending the cross entropy."""

from perclib.exercises import Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS
from . import loop
from .loop_mistakes import LOOP_MISTAKES

NAME = "train_logistic_regression_SGD_pytorch"
LOSS = "-F.logsigmoid(m)"
WITH_LOGITS = "F.binary_cross_entropy_with_logits"
TARGET = "(label + 1) / 2"


def _written_out(target: str) -> str:
    return f"-({target}) * torch.log(s.sigmoid()) - (1 - ({target})) * torch.log(1 - s.sigmoid())"


TRAIN_LOGISTIC = Exercise(
    name=NAME,
    parts=["the bias", "*the weights"],
    forbidden=READY_MADE_MODELS,
    setup=loop.SETUP,
    correct=loop.styles(NAME, 100, LOSS, f"{WITH_LOGITS}(s, {TARGET})", "F.softplus(-m)"),
    cases=[
        *loop.shared_cases(NAME),
        loop.call(
            "Large features, which put the second row far on its wrong side",
            NAME,
            [[100], [100]],
            [1, -1],
            n_epochs=1,
            eta=1.0,
        ),
        loop.default_epochs(NAME),
    ],
    hidden=loop.hidden_cases(NAME),
    steps=loop.steps(NAME),
    mistakes=[
        Mistake(
            "loss-overflows",
            "Your loss is right on paper, but for a row far on its wrong side it becomes infinite "
            "and the weights turn to nan. Use a form that never takes the logarithm of a rounded "
            "probability, nor the exponential of a large number: see section 6.",
            {LOSS: "-torch.log(torch.sigmoid(m))"},
        ),
        Mistake(
            "probability-saturates",
            "A row far on its wrong side teaches your model nothing: its probability has been "
            "rounded to exactly 0 or 1 before the logarithm, and the gradient is lost. Compute "
            "the loss straight from the score: see section 6.",
            {LOSS: f"F.binary_cross_entropy(torch.sigmoid(s), {TARGET})"},
        ),
        Mistake(
            "signs-in-cross-entropy",
            "Your cross entropy is given the labels -1 and +1, but that form of it is written for "
            "targets of 0 and 1. Convert them, or use the form with the signed score.",
            {LOSS: f"{WITH_LOGITS}(s, label)"},
            also=[{LOSS: _written_out("label")}],
        ),
        Mistake(
            "target-out-of-range",
            "That loss function accepts only numbers between 0 and 1. Labels of -1 and raw scores "
            "are neither. Section 6 has forms that take the score as it is.",
            {LOSS: "F.binary_cross_entropy(torch.sigmoid(s), label)"},
        ),
        Mistake(
            "sigmoid-applied-twice",
            "The sigmoid is applied twice. The stable functions take the raw score, and apply it "
            "themselves.",
            {LOSS: f"{WITH_LOGITS}(torch.sigmoid(s), {TARGET})"},
            also=[{LOSS: "-F.logsigmoid(torch.sigmoid(m))"}],
        ),
        Mistake(
            "signed-score-not-negated",
            "Your model learns the classes the wrong way round: its loss is small when a row is "
            "wrong. Should the loss rise or fall as y·s grows?",
            {LOSS: "F.softplus(m)"},
        ),
        Mistake(
            "both-signs-flipped",
            "Your first step is right, but then right rows pull harder than wrong ones. There are "
            "two signs to check: the one inside your loss, and the one in front of it.",
            {LOSS: "F.logsigmoid(-m)"},
        ),
        Mistake(
            "negative-class-ignored",
            "Rows labelled -1 never move your weights. The cross entropy has a term for each "
            "class, and the signed score needs labels of -1 and +1.",
            {"m = label * s": f"m = {TARGET} * s"},
        ),
        Mistake(
            "label-outside-the-loss",
            "Your first step is right, but rows labelled -1 then pull by the wrong amount. The "
            "label belongs inside the sigmoid, as part of the signed score, and not in front of "
            "the logarithm.",
            {LOSS: "-label * F.logsigmoid(s)"},
        ),
        Mistake(
            "logarithm-missing",
            "You descend a probability, or its distance from the target. The cross entropy is "
            "minus the logarithm of the probability given to the true label.",
            {LOSS: "1 - torch.sigmoid(m)"},
            also=[{LOSS: f"(torch.sigmoid(s) - {TARGET}) ** 2"}],
        ),
        Mistake(
            "still-the-perceptron",
            "This is still the perceptron's loss. The loop stays as it was, but the loss must "
            "change.",
            {LOSS: "torch.where(m <= 0, -m, 0.0)"},
        ),
        Mistake(
            "correct-rows-skipped",
            "Rows on their correct side leave your weights alone, as in the perceptron. Under the "
            "cross entropy every row pulls, if only a little.",
            {LOSS: "torch.where(m <= 0, F.softplus(-m), 0.0)"},
        ),
        Mistake(
            "kink-in-stable-form",
            "Your loss has the right values but the wrong slope at a score of exactly zero. The "
            "true loss is smooth, yet pieces such as `abs`, `relu` and `clamp` each have a kink "
            "there. Use one of the ready-made functions in section 6.",
            {LOSS: "torch.where(m <= 0, -m, 0.0) + torch.log1p(torch.exp(-m.abs()))"},
        ),
        Mistake(
            "zero-slope-at-start",
            "The optimiser steps, but the gradient is zero, so the weights never leave zero. Your "
            "loss is flat at a score of zero, and the cross entropy is not. Pieces such as "
            "`relu`, `abs` and `sign` do that, and so does a softmax over a single score.",
            {LOSS: "torch.relu(-m) + torch.log1p(torch.exp(-m.abs()))"},
        ),
        *LOOP_MISTAKES,
    ],
    hints=[
        "Start from your perceptron loop. Only the line that computes the loss has to change.",
        "The loss of a row is minus the logarithm of the probability that the model gives to its "
        "true label. Section 6 writes that in terms of the signed score.",
        "Do not call `torch.log` or `torch.exp` yourself. One function in section 6 does the "
        "sigmoid and the logarithm together: what should go into it, and with which sign in front?",
    ],
)
