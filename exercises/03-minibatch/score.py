"""LinearModel.score: one weighted sum for each row."""

from perclib.exercises import Case, Exercise, Mistake, Tensor

from ..shared.forbidden import READY_MADE_MODELS
from . import batches
from .classes import SETUP, linear_model

CALL = """
model = LinearModel()
model.w = w.clone()
scores = model.score(X)
assert torch.equal(model.w, w), "score changed the weights"
scores
"""
TWICE = """
model = LinearModel()
model.w = w.clone()
model.score(X)
assert torch.equal(model.w, w), "score changed the weights"
model.score(X[1:])
"""
# Two draws from one state of the stream are equal, whatever the stream.
FIRST_USE = """
model = LinearModel()
with torch.random.fork_rng(devices=[]):
    expected = torch.rand(3)
scores = model.score(X)
kept = model.w is not None and torch.equal(model.w, expected)
None if scores is None else kept
"""


def case(about: str, batch: batches.Batch, code: str = CALL) -> Case:
    return Case(about, code, X=batch.X, w=batch.w)


def answer(body: str) -> str:
    return linear_model(score=body)


MISTAKES = [
    Mistake(
        "elementwise-product",
        "You have each feature times its weight, one number for every entry of `X`. A score is "
        "one number for a whole row: what is still to be done with those products?",
        answer("return X * self.w"),
    ),
    Mistake(
        "rows-summed",
        "You return one number for the whole batch. Each row has a score of its own, so add "
        "along one axis only.",
        answer("return (X * self.w).sum()"),
        also=[answer("return (X @ self.w).mean()")],
    ),
    Mistake(
        "wrong-axis",
        "Your sums run down the columns, which gives one number for each feature. A score adds "
        "up along a row. Which axis is that?",
        answer("return (X * self.w).sum(dim=0)"),
    ),
    Mistake(
        "product-order",
        "Your product pairs the weights with the rows of `X`, so it runs only when there are as "
        "many rows as columns, and is wrong even then. There is one weight for each column. "
        "Write down both shapes and see which sizes must meet.",
        answer("return self.w @ X"),
        also=[answer("return X.T @ self.w")],
    ),
    Mistake(
        "averaged",
        "Your scores are too small by a factor of the number of columns. A score is a weighted "
        "sum, and not an average.",
        answer("return (X * self.w).mean(dim=1)"),
    ),
    Mistake(
        "column-result",
        "The numbers are right, but they have two axes, and shape (n,) has one. It matters: "
        "multiplied by n labels, a column of n scores silently becomes an n by n table.",
        answer("return X @ self.w[:, None]"),
        also=[answer("return self.w[None, :] @ X.T")],
    ),
    Mistake(
        "squeezed",
        "With a single row you return a bare number and not a tensor of shape (1,). Without an "
        "axis to work on, `squeeze` removes every axis of length 1, and batches of one are common.",
        answer("return (X @ self.w[:, None]).squeeze()"),
    ),
    Mistake(
        "scores-made-one-number",
        "You turn the scores into one Python number, which works only for a single row. Return "
        "the tensor as it is.",
        answer("return (X @ self.w).item()"),
        also=[answer("return float(X @ self.w)")],
    ),
    Mistake(
        "bias-twice",
        "Something is added to every score after the weighted sum. The bias is already in that "
        "sum: what does the last column of `X` hold, and which weight does it meet?",
        answer("return X @ self.w + self.w[-1]"),
        also=[answer("return X @ self.w + 1"), answer("return X @ self.w + self.w[0]")],
    ),
    Mistake(
        "bias-left-out",
        "Your scores lack the bias. The last weight is the bias, and the last column of `X` is "
        "there to carry it: treat them like any other weight and column.",
        answer("return X[:, :-1] @ self.w[:-1]"),
    ),
    Mistake(
        "bias-subtracted",
        "The bias enters your scores with the wrong sign. It is added, like every other term.",
        answer("return X[:, :-1] @ self.w[:-1] - self.w[-1]"),
    ),
    Mistake(
        "bias-taken-first",
        "You treat the first weight as the bias, as lesson 2 did. Here the column of ones is last.",
        answer("return X[:, 1:] @ self.w[1:] + self.w[0]"),
    ),
    Mistake(
        "lengths-differ",
        "The rows and the weights that you multiply differ in length. `X` already ends in its "
        "column of ones, with one weight for each column: nothing needs adding or taking away.",
        answer("return torch.cat((X, torch.ones(len(X), 1)), dim=1) @ self.w"),
    ),
    Mistake(
        "no-such-attribute",
        "You ask the model for something that it does not have. All that it keeps is `self.w`, "
        "and the bias is the last of those weights.",
        answer("return X @ self.w + self.b"),
    ),
    Mistake(
        "bare-w",
        "There is no variable `w` inside the method. The weights belong to the model: see how "
        "the lines above yours reach them.",
        answer("return X @ w"),
    ),
    Mistake(
        "product-for-other-shapes",
        "Unlike NumPy's `dot`, `torch.dot` takes only two vectors, and `torch.mm` only two "
        "matrices. You have one of each.",
        answer("return torch.dot(X, self.w)"),
        also=[answer("return torch.mm(X, self.w)")],
    ),
    Mistake(
        "labels-for-scores",
        "You return only the side of the boundary that each row is on. That is `predict`'s job; "
        "`score` hands back the weighted sums themselves.",
        answer("return torch.sign(X @ self.w)"),
        also=[
            answer("return torch.where(X @ self.w >= 0, 1.0, -1.0)"),
            answer("return X @ self.w >= 0"),
        ],
    ),
    Mistake(
        "scores-squashed",
        "You put the sums through a sigmoid, as logistic regression would. A score is the "
        "weighted sum itself, and can be any number.",
        answer("return torch.sigmoid(X @ self.w)"),
    ),
    Mistake(
        "return-in-loop",
        "You return the score of one row alone. If you wrote a loop, look at where its `return` "
        "stands; better, let one product do all the rows.",
        answer("for x in X:\n    return x @ self.w"),
        also=[answer("return X[-1] @ self.w")],
    ),
    Mistake(
        "rows-changed",
        "A second call gives the wrong scores, because the first changed `X`. `score` only reads "
        "the rows: beware of `*=`.",
        answer("X *= self.w\nreturn X.sum(dim=1)"),
    ),
    Mistake(
        "return-inside-if",
        "A model that already has weights gets `None`. Look at your indentation: is your line "
        "inside the `if` that draws the first weights?",
        linear_model(
            draw="",
            score="if self.w is None:\n    self.w = torch.rand(X.shape[1])\n    return X @ self.w",
        ),
    ),
    Mistake(
        "weights-redrawn",
        "Calling `score` changes weights that the model already has, so all that it had learnt "
        "would be lost. They are drawn once, while `self.w` is still `None`, and then only read.",
        linear_model(draw="self.w = torch.rand(X.shape[1])"),
    ),
    Mistake(
        "weights-never-drawn",
        "A new model's `w` is still `None` when you calculate with it. Keep the lines that draw "
        "the weights on first use.",
        linear_model(draw=""),
    ),
    Mistake(
        "weights-drawn-otherwise",
        "Your scores are right, but a new model does not end up holding `torch.rand(p)` in "
        "`self.w`. Keep the lines that draw the weights as they were given.",
        linear_model(draw="if self.w is None:\n    self.w = torch.zeros(X.shape[1])"),
    ),
    Mistake(
        "one-weight-a-row",
        "A new model draws weights that do not fit `X`. There is one weight for each column, "
        "however many rows there are.",
        linear_model(draw="if self.w is None:\n    self.w = torch.rand(len(X))"),
    ),
    Mistake(
        "tensor-as-condition",
        "An `if` needs one truth value, and a tensor holds several. To ask whether there are "
        "weights yet, ask whether `self.w` is `None`.",
        linear_model(draw="if not self.w:\n    self.w = torch.rand(X.shape[1])"),
    ),
]

EXERCISE = Exercise(
    name="LinearModel.score",
    forbidden=READY_MADE_MODELS,
    setup=SETUP,
    correct=[
        linear_model(),
        answer("return (X * self.w).sum(dim=1)"),
        answer("return torch.stack([torch.dot(x, self.w) for x in X])"),
        answer("return torch.mv(X[:, :-1], self.w[:-1]) + self.w[-1]"),
    ],
    cases=[
        case("One row", batches.ONE_RIGHT),
        case("Two rows of three columns", batches.ALL_RIGHT),
        case("As many rows as columns", batches.SQUARE),
        case("More rows than columns", batches.BOTH_CLASSES),
        case("A row on the boundary", batches.TIE_POSITIVE),
        case("A second call, on other rows", batches.SQUARE, TWICE),
        Case("A new model draws its weights and keeps them", FIRST_USE, X=Tensor([[2, 3, 1]] * 2)),
    ],
    hidden=[case(about, batch) for about, batch in batches.HIDDEN.items()],
    mistakes=MISTAKES,
    hints=[
        "Start with one row: its score is its dot product with the weights. The bias needs no "
        "term of its own, because the row ends in a 1.",
        "Write down the shapes. `X` is (n, p), `self.w` is (p,), and you want (n,). Which size "
        "has to disappear?",
        "Multiplying a matrix by a vector takes the dot product of every row with that vector. "
        "Torch writes it as NumPy does.",
    ],
    tolerance=1e-5,
)
