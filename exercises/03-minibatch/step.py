"""PerceptronOptimizer.step: add alpha/k times grad, and return the loss from before."""

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS
from . import batches
from .classes import SETUP, optimizer

CALL = """
model = Perceptron()
model.w = w
optimizer = PerceptronOptimizer(model, alpha={alpha})
{earlier}loss = optimizer.step(X, y{k})
model.w, loss
"""
# With equal rows, an answer that samples k of them does the same whichever it draws.
EQUAL_ROWS = batches.batch([[3, 1]] * 4, [-1] * 4, [2, -1])


def case(about: str, batch: batches.Batch, alpha: float, k: int = 0, earlier: str = "") -> Case:
    code = CALL.format(alpha=alpha, k=f", k={k}" if k else "", earlier=earlier and f"{earlier}\n")
    return Case(about, code, **batch._asdict())


def answer(
    update: str = "self.model.w = self.model.w + self.alpha / k * g",
    *,
    k: str = "k = len(X) if k is None else k",
    end: str = "return loss",
) -> str:
    return optimizer(k, "loss = self.model.loss(X, y)", "g = self.model.grad(X, y)", update, end)


def adding(change: str) -> str:
    return answer(f"self.model.w = self.model.w + {change}")


MISTAKES = [
    Mistake(
        "update-subtracted",
        "Your step goes uphill. Gradient descent subtracts the gradient, but `grad` has already "
        "been turned round: it is the downhill direction.",
        adding("-self.alpha / k * g"),
        also=[adding("-self.alpha * g")],
    ),
    Mistake(
        "eta-left-out",
        "Your steps are the same size whatever the learning rate. Use the one that the optimiser "
        "was given, which `__init__` has kept for you.",
        adding("g / k"),
        also=[adding(f"{fixed} / k * g") for fixed in (0.1, 0.01, 0.001, 0.5)],
    ),
    Mistake(
        "grad-unscaled",
        "You add `grad` as it comes. The size of the step depends on both the learning rate and k.",
        adding("g"),
    ),
    Mistake(
        "not-divided-by-k",
        "Your step is right for one row, and too long for a batch. `grad` is a sum, and the step "
        "takes a mean.",
        adding("self.alpha * g"),
    ),
    Mistake(
        "divided-twice",
        "Your step is too short, as if divided by the size of the batch twice. Once is enough.",
        adding("self.alpha / k * g / k"),
        also=[adding("self.alpha / k * g / len(X)")],
    ),
    Mistake(
        "multiplied-by-k",
        "Your step grows with k. A larger batch has more rows in its sum, so k should shrink it.",
        adding("self.alpha * k * g"),
    ),
    Mistake(
        "divided-by-alpha",
        "A smaller learning rate gives you a longer step. Look at where alpha stands in the "
        "formula, and at your brackets.",
        adding("g / (self.alpha * k)"),
        also=[adding("k / self.alpha * g")],
    ),
    Mistake(
        "step-rounded-down",
        "The size of your step is rounded down to a whole number, often zero. `//` and `/` are "
        "different divisions.",
        adding("self.alpha // k * g"),
    ),
    Mistake(
        "divided-by-grad",
        "You divide by `grad`. Look at your brackets: only k is below the line.",
        adding("self.alpha / (k * g)"),
    ),
    Mistake(
        "divided-by-mistakes",
        "You divide by the number of mistakes. k counts all the rows of the batch, right or "
        "wrong, so a batch that is mostly right takes a short step.",
        adding("self.alpha * g / max(round(float(loss) * len(X)), 1)"),
        also=[adding("self.alpha * g / (loss * len(X))")],
    ),
    Mistake(
        "divided-by-columns",
        "You divide by the number of weights. k counts the rows of the batch.",
        adding("self.alpha / len(g) * g"),
    ),
    Mistake(
        "scaled-by-loss",
        "The loss has got into your update. It is only reported to the caller; the weights move "
        "by `grad`.",
        adding("self.alpha / k * g * loss"),
        also=[adding("self.alpha / k * loss")],
    ),
    Mistake(
        "label-applied-again",
        "You multiply by the labels, but `grad` has done that already.",
        adding("self.alpha / k * g * y"),
    ),
    Mistake(
        "grad-made-one-number",
        "All your weights move by the same amount. `grad` has an entry for each weight, and is "
        "already summed over the rows.",
        adding("self.alpha * g.mean()"),
        also=[adding("self.alpha / k * g.sum()")],
    ),
    Mistake(
        "given-k-ignored",
        "You always divide by the number of rows. That is only the default: a caller who gives "
        "`k` wants that number used.",
        answer(k="k = len(X)"),
    ),
    Mistake(
        "k-still-none",
        "When the caller leaves `k` out it is `None`, and you calculate with it. What does the "
        "docstring say that it should be then?",
        answer(k=""),
        also=[answer("self.model.w += self.alpha * g / k", k="")],
    ),
    Mistake(
        "wrong-default-k",
        "Your step is right when `k` is given, but not when it is left out. It should then be "
        "the number of rows: which axis of `X` is that?",
        answer(k="k = k or X.shape[1]"),
        also=[answer(k="k = k or 1"), answer(k="k = k or X.numel()")],
    ),
    Mistake(
        "k-picks-rows",
        "When `k` is given you use only that many rows. The caller has already chosen the batch: "
        "use all of it, with `k` only as the divisor.",
        answer(k="k = k or len(X)\nX, y = X[:k], y[:k]"),
    ),
    Mistake(
        "k-remembered",
        "The size of an earlier batch is still in use on the next call. Work out k afresh for "
        "each batch.",
        answer(k="self.k = k = k or getattr(self, 'k', len(X))"),
    ),
    Mistake(
        "step-inside-if",
        "When `k` is given, your weights do not move. Check the indentation: only the default for "
        "`k` belongs under the `if`.",
        answer("if k is None:\n    self.model.w += self.alpha / len(X) * g", k=""),
    ),
    Mistake(
        "alpha-worn-down",
        "Your first step is right, but it changes the optimiser's learning rate, so later steps "
        "are too short. Read `alpha`, and leave it as it is.",
        answer("self.alpha /= k\nself.model.w += self.alpha * g"),
    ),
    Mistake(
        "weights-overwritten",
        "The old weights are gone: the model is left with only the update. A step adds to what "
        "has been learnt so far.",
        answer("self.model.w = self.alpha / k * g"),
    ),
    Mistake(
        "old-weights-scaled",
        "The old weights are being scaled along with the update. Look at your brackets: alpha/k "
        "multiplies `grad` alone.",
        answer("self.model.w = (self.model.w + g) * self.alpha / k"),
        also=[answer("self.model.w = (self.model.w + self.alpha * g) / k")],
    ),
    Mistake(
        "weights-not-stored",
        "The model's weights do not change. New weights in a local variable, or on the optimiser, "
        "never reach the model; nor does a line after `return` ever run.",
        answer(""),
        also=[answer("", end="pass"), answer("", end="return self.model.w + self.alpha / k * g")],
    ),
    Mistake(
        "weights-grow-an-axis",
        "After your step the weights have two axes, because what you added had two. They must "
        "keep shape (p,).",
        adding("self.alpha / k * g[None, :]"),
        also=[adding("self.alpha / k * g[:, None]")],
    ),
    Mistake(
        "row-by-row",
        "You update after each row, so later rows are judged by weights that have already moved. "
        "In a minibatch all the rows are judged first, and the weights move once.",
        answer("""
            for i in range(len(X)):
                self.model.w += self.alpha / k * self.model.grad(X[i : i + 1], y[i : i + 1])
        """),
    ),
    Mistake(
        "loss-after-update",
        "The weights are right, but you report the loss after they have moved. The loop needs to "
        "know whether the batch had a mistake, and the update may have mended it.",
        answer(end="return self.model.loss(X, y)"),
    ),
    Mistake(
        "loss-not-returned",
        "The weights are right, but `step` hands back `None`. The loop needs the batch's loss, "
        "and only `return` gives it to the caller.",
        answer(end="pass"),
    ),
    Mistake(
        "other-value-returned",
        "The weights are right, but what you return is not the batch's loss. Read the "
        "docstring's Returns again: one number, just as the model gives it.",
        answer(end="return self.model.w"),
        also=[
            answer(end=f"return {value}")
            for value in ("g", "loss / k", "loss * k", "self.model.w, loss", "loss, self.model.w")
        ],
    ),
    Mistake(
        "no-such-attribute",
        "You ask the optimiser for something that it does not have. Here `self` is the optimiser, "
        "which keeps only `model` and `alpha`; weights, loss and grad belong to the model.",
        answer("self.w += self.alpha / k * g"),
    ),
    Mistake(
        "self-left-out",
        "Inside `step`, bare names such as `model`, `alpha` and `grad` mean nothing. See where "
        "`__init__` put the model and the learning rate; `grad` belongs to the model.",
        adding("alpha / k * g"),
        also=[answer("model.w += self.alpha / k * g"), adding("self.alpha / k * grad(X, y)")],
    ),
]

EXERCISE = Exercise(
    name="PerceptronOptimizer.step",
    forbidden=READY_MADE_MODELS,
    setup=SETUP,
    parts=["the new weights", "the loss that is returned"],
    needs=["Perceptron.loss", "Perceptron.grad"],
    correct=[
        answer(),
        answer("self.model.w += self.alpha * g / k", k="k = k or X.shape[0]"),
        answer("if loss > 0:\n    self.model.w.add_(g, alpha=self.alpha / k)"),
        answer("self.model.w = self.model.w - self.alpha * (-g / k)", end="return float(loss)"),
    ],
    cases=[
        case("One row, on its wrong side", batches.ONE_WRONG, 1.0),
        case("One row, on its correct side", batches.ONE_RIGHT, 1.0),
        case("Another learning rate", batches.ONE_WRONG, 0.25),
        case("A row exactly on the boundary", batches.TIE_POSITIVE, 0.5),
        case("As many rows as columns", batches.SQUARE, 1.5),
        case("Mistakes in both classes", batches.BOTH_CLASSES, 3.5),
        case("A k that is larger than the batch", batches.SQUARE, 0.5, k=8),
        case("A k that is smaller than the batch", EQUAL_ROWS, 0.25, k=2),
        case(
            "Two steps, of two sizes", batches.SQUARE, 0.75, earlier="optimizer.step(X[:2], y[:2])"
        ),
    ],
    hidden=[
        *(
            case(about, batch, alpha)
            for (about, batch), alpha in zip(
                batches.HIDDEN.items(), (0.125, 3, 0.01, 0.3, 2.0), strict=True
            )
        ),
        case("A short last batch", batches.drawn(5, 4), 2.0, k=16),
        case("A second step", batches.drawn(8, 3), 0.5, earlier="optimizer.step(X, y, k=32)"),
    ],
    mistakes=MISTAKES,
    hints=[
        "There are four things to do: settle k, note the loss, move the weights, return the "
        "loss. Two of them must come in the right order.",
        "The optimiser has no weights, loss or grad of its own. It reaches all three through "
        "the model that `__init__` kept.",
        "`k` is `None` unless the caller gives it. When you divide by it, remember that `grad` "
        "is a sum and already points downhill.",
    ],
    tolerance=1e-4,
)
