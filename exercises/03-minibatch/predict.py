"""LinearModel.predict: a label for each row, +1 on the boundary."""

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS
from . import batches, slips
from .classes import PREDICT, SETUP, linear_model

CALL = """
model = LinearModel()
model.w = w
model.predict(X)
"""
NEW_WEIGHTS = """
model = LinearModel()
model.w = w
model.predict(X)
model.w = -w
model.predict(X)
"""


def case(about: str, batch: batches.Batch, code: str = CALL) -> Case:
    return Case(about, code, X=batch.X, w=batch.w)


def answer(body: str) -> str:
    return linear_model(predict=body)


def given_scores(body: str) -> str:
    return answer(f"s = self.score(X)\n{body}")


MISTAKES = [
    Mistake(
        "tie-gives-zero",
        "A label is always -1 or +1. What does your code do with a score of exactly zero?",
        given_scores("return torch.sign(s)"),
    ),
    Mistake(
        "tie-goes-negative",
        "Only rows exactly on the boundary go wrong. Which label does the docstring give to a "
        "score of zero, and does your comparison agree?",
        given_scores("return torch.where(s > 0, 1.0, -1.0)"),
    ),
    Mistake(
        "tie-gives-nan",
        "A score of exactly zero gives `nan`, as dividing zero by zero does. A comparison finds "
        "the side of the boundary without any division.",
        given_scores("return s / s.abs()"),
    ),
    Mistake(
        "score-rounded",
        "A score just below zero comes out as +1. Adding a little to the scores moves the "
        "boundary, and so can rounding or squashing them. A comparison of the score itself is "
        "exact.",
        given_scores("return torch.sign(s + 1e-9)"),
        also=[given_scores("return torch.where(s.round() >= 0, 1.0, -1.0)")],
    ),
    Mistake(
        "zero-one-labels",
        "Your labels are 0 and 1. In this course they are -1 and +1, so that a label times a "
        "score says whether the row is on its correct side.",
        given_scores("return (s >= 0).float()"),
        also=[given_scores("return (s > 0).float()")],
    ),
    Mistake(
        "boolean-labels",
        "You return `True` and `False`. The comparison is half of the job: now turn each of its "
        "answers into a label, -1 or +1.",
        given_scores("return s >= 0"),
        also=[given_scores("return s > 0")],
    ),
    Mistake(
        "labels-swapped",
        "Your labels are the wrong way round. Which label goes with a positive score?",
        given_scores("return torch.where(s >= 0, -1.0, 1.0)"),
        also=[given_scores("return torch.where(s <= 0, 1.0, -1.0)")],
    ),
    Mistake(
        "threshold-not-zero",
        "Your labels change over at a score above zero. A score is not a probability or a label: "
        "it can be any number, and the boundary is where it is zero.",
        given_scores("return torch.where(s >= 0.5, 1.0, -1.0)"),
        also=[given_scores("return torch.where(s >= 1, 1.0, -1.0)")],
    ),
    Mistake(
        "scores-for-labels",
        "Scores come back where labels should. Every entry must become -1 or +1, whatever the "
        "size of its score.",
        given_scores("return s"),
        also=[
            given_scores("return s.clamp(-1, 1)"),
            given_scores("return 2 * s - 1"),
            given_scores("s[s < 0] = -1\nreturn s"),
            given_scores("s[s >= 0] = 1\nreturn s"),
        ],
    ),
    Mistake(
        "if-on-a-vector",
        "Python's `if` makes one decision, and you need one for each row. Look for a torch "
        "operation that chooses entry by entry.",
        given_scores("return 1 if s >= 0 else -1"),
        also=[
            given_scores("return 1 if s > 0 else -1"),
            given_scores("return torch.ones(len(X)) if s >= 0 else -torch.ones(len(X))"),
        ],
    ),
    Mistake(
        "one-label-for-all",
        "You return one label for the whole batch, and each row needs its own. Is there a "
        "`return` inside a loop, or something that boils the scores down to one?",
        given_scores("for each in s:\n    return 1 if each >= 0 else -1"),
        also=[
            given_scores("return 1 if (s >= 0).all() else -1"),
            given_scores("return 1 if (s >= 0).any() else -1"),
            given_scores("return 1 if s.sum() >= 0 else -1"),
            given_scores("return 1 if s[-1] >= 0 else -1"),
        ],
    ),
    Mistake(
        "column-result",
        "The labels are right, but they stand in a column. Shape (n,) has one axis; compared "
        "with n true labels, a column would silently give an n by n table.",
        given_scores("return torch.where(s >= 0, 1.0, -1.0)[:, None]"),
    ),
    Mistake(
        "squeezed",
        "With a single row you return a bare label and not a tensor of shape (1,). Without an "
        "axis to work on, `squeeze` removes every axis of length 1.",
        given_scores("return torch.where(s >= 0, 1.0, -1.0).squeeze()"),
    ),
    Mistake(
        "labels-mapped-wrongly",
        "You find the right side for each row, but the two numbers that come out are not -1 and "
        "+1. Put `False` and then `True` through your arithmetic by hand, as 0 and 1.",
        given_scores("return 2 * (s >= 0) + 1"),
        also=[given_scores("return (s >= 0).float() - 1"), given_scores("return 2 * (s >= 0)")],
    ),
    Mistake(
        "signs-converted-again",
        "Your negative rows get the label -3. Doubling and subtracting 1 is for 0 and 1, and "
        "signs are neither.",
        given_scores("return 2 * torch.sign(s) - 1"),
    ),
    Mistake(
        "features-for-scores",
        "You return a label for every entry of `X`. It is each row's score that decides its "
        "label, and you have a method that gives the scores.",
        answer("return torch.where(X >= 0, 1.0, -1.0)"),
        also=[answer("return torch.where(X * self.w >= 0, 1.0, -1.0)")],
    ),
    *slips.calling_score(answer, PREDICT),
]

EXERCISE = Exercise(
    name="LinearModel.predict",
    forbidden=READY_MADE_MODELS,
    setup=SETUP,
    needs=["LinearModel.score"],
    correct=[
        linear_model(),
        given_scores("return 2 * (s >= 0).long() - 1"),
        given_scores("labels = torch.sign(s)\nlabels[labels == 0] = 1\nreturn labels"),
        given_scores("return [-1 if each < 0 else 1 for each in s]"),
    ],
    cases=[
        case("One row", batches.ONE_RIGHT),
        case("A row on each side", batches.ALL_RIGHT),
        case("A row exactly on the boundary", batches.TIE_POSITIVE),
        case("Large scores and small ones", batches.BOTH_CLASSES),
        case("Rows a hair's breadth from the boundary", batches.NEAR_TIES),
        case("A second call, after the weights have changed", batches.SQUARE, NEW_WEIGHTS),
    ],
    hidden=[case(about, batch) for about, batch in batches.HIDDEN.items()],
    mistakes=MISTAKES,
    hints=[
        "You have already written the hard part. One method calls another through `self`.",
        "Comparing a tensor with a number gives a `True` or `False` for every entry. Choose the "
        "comparison that puts a score of zero on the side of +1.",
        "To turn truth values into labels, read the help for `torch.where`, or find the "
        "arithmetic that takes 0 to -1 and leaves 1 alone.",
    ],
)
