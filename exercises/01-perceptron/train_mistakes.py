"""Ways to get Rosenblatt's rule wrong, each as a small edit to the right one."""

from perclib.exercises import Mistake

RULE = """
def train(X, y, w, b, n_epochs=10, eta=0.1):
    w = np.array(w, dtype=float)
    for epoch in range(n_epochs):
        for x, label in zip(X, y):
            if predict(x, w, b) != label:
                w = w + eta * label * x
                b = b + eta * label
    return w, b
"""

START = "w = np.array(w, dtype=float)"
EPOCHS = "range(n_epochs):"
ROWS = "zip(X, y):"
WRONG = "predict(x, w, b) != label"
NEW_W = "w + eta * label * x"
NEW_B = "b + eta * label"
ALL_LABELS = {NEW_W: "w + eta * y * x", NEW_B: "b + eta * y"}
TEXTBOOK = {WRONG: "label * (x @ w + b) <= 0"}


def _line(depth: int, code: str) -> str:
    return "\n" + "    " * depth + code


def _slip(id: str, message: str, *ways: dict[str, str]) -> Mistake:
    """A mistake that is recognised under either tie rule, since it is the one to mend first."""
    return Mistake(id, message, ways[0], also=[*ways[1:], TEXTBOOK | ways[0]])


WHEN_TO_UPDATE = [
    Mistake(
        "other-tie-rule",
        "You used the other tie rule: the textbook's, which updates whenever y·s ≤ 0. That is "
        "a sound perceptron, but not the one graded here, which updates only when the "
        "prediction is wrong. The two differ on a +1 row whose score is exactly 0.",
        TEXTBOOK,
    ),
    Mistake(
        "stuck-at-zero",
        "A score of exactly 0 never counts as a mistake in your code, so from a zero start "
        "nothing is ever learnt. Such a score predicts +1: for which label is that wrong?",
        {WRONG: "label * (x @ w + b) < 0"},
    ),
    Mistake(
        "tie-goes-negative",
        "Your loop takes a score of exactly 0 to predict -1, while `predict` gives +1 there. "
        "Let the two agree.",
        {WRONG: "(1 if x @ w + b > 0 else -1) != label"},
    ),
    Mistake(
        "every-row-updated",
        "Rows that are already predicted rightly change your weights too. If you test for a "
        "mistake, print the two things that you compare: is each -1 or +1? (`is not` cannot "
        "compare numbers.)",
        {WRONG: "True"},
        also=[{WRONG: "x @ w + b != label"}],
    ),
    Mistake(
        "updates-when-right",
        "You update on the rows that are right and skip those that are wrong. "
        "Read your condition aloud.",
        {"!= label": "== label"},
        also=[{WRONG: "label * (x @ w + b) > 0"}, {WRONG: "label * (x @ w + b) >= 0"}],
    ),
    Mistake(
        "one-class-only",
        "Only one class's mistakes lead to an update. A +1 row that is called -1 and a -1 row "
        "that is called +1 are both mistakes.",
        {"!= label": "< label"},
        also=[{"!= label": "> label"}],
    ),
    Mistake(
        "label-not-consulted",
        "Whether you update depends on the sign of the score alone. A negative score is a "
        "mistake for one label and just right for the other.",
        {WRONG: "x @ w + b < 0"},
        also=[{WRONG: "x @ w + b <= 0"}],
    ),
    Mistake(
        "margin-demanded",
        "You also update on rows that are right but close to the boundary. That is another "
        "algorithm: here only the sign of the score counts, however small the score is.",
        {WRONG: "label * (x @ w + b) < 1"},
        also=[{WRONG: "label * (x @ w + b) <= 1"}],
    ),
    Mistake(
        "zero-one-prediction",
        "Every -1 row counts as a mistake in your code, even when its score is negative. "
        "That happens when a prediction of 0 or 1 is compared with a label of -1 or +1.",
        {WRONG: "int(x @ w + b >= 0) != label"},
    ),
    Mistake(
        "bias-not-in-score",
        "You update the bias, but leave it out when you decide whether a row is a mistake.",
        {"predict(x, w, b)": "predict(x, w, 0)"},
        also=[{WRONG: "label * (x @ w) <= 0"}],
    ),
    Mistake(
        "if-on-a-vector",
        "Your condition holds one value for every row of the data, and `if` can take only "
        "one. `X` and `y` are all the rows and all the labels: in the condition and in the update, "
        "use only this row and its own label.",
        {"predict(x,": "predict(X,"},
        also=[
            {"!= label": "!= y"},
            {"!= label": "!= y"} | ALL_LABELS,
            {WRONG: "predict(X, w, b) != y"} | ALL_LABELS,
            {"!= label": "!= y", NEW_W: "w + eta * y * X", NEW_B: "b + eta * y"},
            {WRONG: "y * (x @ w + b) <= 0"} | ALL_LABELS,
        ],
    ),
    Mistake(
        "stale-predictions",
        "Your predictions come from weights that are out of date. An update takes effect at "
        "once, so the very next row must be judged with the new weights.",
        {EPOCHS: EPOCHS + _line(2, "old = w, b"), "(x, w, b)": "(x, *old)"},
        also=[{START: "old = w, b", "(x, w, b)": "(x, *old)"}],
    ),
]

THE_UPDATE = [
    _slip(
        "weights-overwritten",
        "An update replaces your old value, and all that was learnt is lost. "
        "It should be a change to what is already there.",
        {NEW_W: "eta * label * x"},
        {NEW_W: "eta * label * x", NEW_B: "eta * label"},
    ),
    _slip(
        "bias-overwritten",
        "The weights build up as they should, but each update replaces the bias. "
        "It should build up too.",
        {NEW_B: "eta * label"},
    ),
    Mistake(
        "old-value-twice",
        "Each update counts the old value twice. `+=` already keeps what was there, so only the "
        "change belongs on its right.",
        {NEW_W: "w + " + NEW_W, NEW_B: "b + " + NEW_B},
        also=[{NEW_W: "w + " + NEW_W}],
    ),
    _slip(
        "update-subtracted",
        "Your updates point the wrong way. After one, the row's score should have moved "
        "towards the sign of its true label, not that of the wrong prediction.",
        {"w + eta": "w - eta", "b + eta": "b - eta"},
        {"w + eta": "w - eta"},
    ),
    _slip(
        "bias-subtracted",
        "The weights move the right way, but the bias moves the wrong way. It is the weight "
        "of a feature that is always 1, and follows the same rule.",
        {"b + eta": "b - eta"},
    ),
    _slip(
        "label-left-out",
        "Your update goes the same way for both classes. A mistake on a -1 row must lower its "
        "score, and one on a +1 row must raise it.",
        {NEW_W: "w + eta * x", NEW_B: "b + eta"},
        {NEW_W: "w + eta * x"},
    ),
    _slip(
        "label-left-out-of-bias",
        "Your bias can only grow. Which way should it move after a mistake on a -1 row?",
        {NEW_B: "b + eta"},
    ),
    _slip(
        "eta-left-out",
        "Your weights take steps of the same length whatever `eta` is, as if it were 1. "
        "The learning rate scales every update.",
        {NEW_W: "w + label * x", NEW_B: "b + label"},
        {NEW_W: "w + label * x"},
    ),
    _slip(
        "eta-left-out-of-bias",
        "The learning rate scales the change to your weights, but not the change to your bias.",
        {NEW_B: "b + label"},
    ),
    _slip(
        "eta-ignored",
        "Your learning rate is always 0.1, whatever the caller passes as `eta`.",
        {START: "eta = 0.1"},
    ),
    _slip(
        "row-left-out",
        "All your weights change by the same amount. Each should change in proportion to its "
        "own feature in the row that went wrong.",
        {NEW_W: "w + eta * label"},
    ),
    _slip(
        "bias-never-updated",
        "Your bias comes back as it went in. It has to be learnt, just as the weights are.",
        {NEW_B: "b"},
    ),
    _slip(
        "weights-never-updated",
        "Your bias is learnt, but `w` comes back as it went in. Is the new value stored under "
        "the name that you return?",
        {NEW_W: "w"},
    ),
    Mistake(
        "nothing-updated",
        "`w` and `b` always come back as they went in. Either your condition is never true, or "
        "the new values are not stored, with `=`, under the names that you return.",
        {WRONG: "False"},
    ),
    _slip(
        "bias-becomes-vector",
        "Your bias turns into a vector, because its update involves the row. The bias is the "
        "weight of a feature whose value is always 1.",
        {NEW_B: "b + eta * label * x"},
    ),
    _slip(
        "bias-updated-every-row",
        "Your bias changes on every row, mistake or not. Check the indentation of that line.",
        {_line(4, "b = b"): _line(3, "b = b")},
    ),
    _slip(
        "update-doubled",
        "Every step is twice too long. Some books multiply by y - ŷ, which suits labels 0 and "
        "1; with labels -1 and +1 it is ±2. Follow this lesson's pseudocode.",
        {START: "eta = 2 * eta"},
    ),
    _slip(
        "update-averaged",
        "Your steps are divided by the number of rows. The online rule takes a whole step for "
        "each mistake.",
        {START: "eta = eta / len(X)"},
    ),
    Mistake(
        "all-labels-in-update",
        "Your update uses the whole array of labels, so it works only for a single row. "
        "Inside the loop, only this row's label matters.",
        ALL_LABELS,
        also=[
            {f"w = {NEW_W}": "w += eta * y * x", NEW_B: "b + eta * y"},
            {f"w = {NEW_W}": "w += eta * y * x"},
        ],
    ),
    Mistake(
        "all-rows-in-update",
        "Your update uses the whole matrix, `X`. Only the row that went wrong belongs in it, "
        "and that is the lower-case `x`.",
        {f"w = {NEW_W}": "w += eta * label * X"},
        also=[{NEW_W: "w + eta * label * X"}],
    ),
    Mistake(
        "score-in-update",
        "The size of your steps depends on the score, as in the least-squares rule. "
        "Rosenblatt's rule asks only whether the predicted label is right.",
        {
            f"if {WRONG}": "if gap := label - (x @ w + b)",
            NEW_W: "w + eta * gap * x",
            NEW_B: "b + eta * gap",
        },
    ),
]

THE_LOOPS = [
    _slip(
        "return-in-row-loop",
        "Training ends after the first row, or the first mistake. A `return` inside a loop "
        "ends the whole function: check its indentation.",
        {NEW_B: NEW_B + _line(3, "return w, b")},
        {NEW_B: NEW_B + _line(4, "return w, b")},
        {_line(1, "return"): _line(4, "return")},
    ),
    _slip(
        "one-epoch-only",
        "You make one pass over the rows, whatever `n_epochs` is. Is the loop over epochs "
        "still there, and is `return` outside it?",
        {EPOCHS: "range(1):"},
    ),
    _slip(
        "epochs-ignored",
        "You always run the same number of epochs, whatever the caller passes as `n_epochs`.",
        {EPOCHS: "range(10):"},
        {EPOCHS: "range(5):"},
    ),
    Mistake(
        "epochs-off-by-one",
        "You run one epoch too few or too many. Count the values that your loop takes when "
        "`n_epochs` is 1.",
        {EPOCHS: "range(1, n_epochs):"},
        also=[{EPOCHS: "range(n_epochs + 1):"}],
    ),
    Mistake(
        "row-skipped",
        "The first or the last row is never visited. Check where your loop over the rows "
        "starts and stops.",
        {ROWS: "zip(X[1:], y[1:]):"},
        also=[{ROWS: "zip(X[:-1], y[:-1]):"}],
    ),
    Mistake(
        "epoch-cut-short",
        "An epoch of yours ends early, at its first mistake or at its first right answer. "
        "Every epoch visits every row: look for a `break` or a `return`.",
        {NEW_B: NEW_B + _line(4, "break")},
        also=[{NEW_B: NEW_B + _line(3, "else:") + _line(4, "break")}],
    ),
    Mistake(
        "repeats-until-right",
        "You keep updating on a row until it comes out right. The rule makes one update and "
        "moves on, even if that row is still wrong.",
        {"if predict": "while predict"},
    ),
    Mistake(
        "loops-swapped",
        "You spend all the epochs on one row before you move to the next. An epoch is one "
        "pass over all the rows, so which loop is the outer one?",
        {f"epoch in {EPOCHS}": f"x, label in {ROWS} ", f"x, label in {ROWS}\n": f"_ in {EPOCHS}\n"},
    ),
    _slip(
        "start-ignored",
        "You start from zero, whatever `w` and `b` the caller gives. Starting from the given "
        "values lets one call carry on where another stopped.",
        {START: "w, b = np.zeros(X.shape[1]), 0.0"},
        {START: "w = np.zeros(X.shape[1])"},
        {START: "b = 0.0"},
        {START: "w, b = np.zeros(2), 0.0"},
    ),
    Mistake(
        "epochs-restart",
        "Each of your epochs starts afresh, so only the last one counts. An epoch should carry "
        "on from the weights that the one before ended with.",
        {EPOCHS: EPOCHS + _line(2, "w, b = np.zeros(X.shape[1]), 0.0")},
    ),
    Mistake(
        "results-swapped",
        "The values are right, but in the wrong order: the weights come first.",
        {"return w, b": "return b, w"},
    ),
    Mistake(
        "bias-not-returned",
        "The weights are right, but the caller needs the bias too, as a second result.",
        {"return w, b": "return w"},
    ),
]

MISTAKES = [*WHEN_TO_UPDATE, *THE_UPDATE, *THE_LOOPS]
