"""Exercises 5 to 7: the three steps of the proof, as formulas that can be tried on a run."""

from functools import partial

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS
from .geometry import margin_case
from .shared import SETUP


def _floor(expression: str) -> str:
    return f"def progress_floor(k, gamma, eta):\n    return {expression}"


def _ceiling(expression: str) -> str:
    return f"def length_ceiling(k, R, eta):\n    return {expression}"


def _bound(expression: str, otherwise: str = " if gamma > 0 else np.inf") -> str:
    return (
        "def mistake_bound(X, y, u):\n    R, gamma = radius(X), margin(X, y, u)\n"
        f"    return ({expression}){otherwise}"
    )


def _calls(name: str, length: str, *calls: tuple[str, int, float, float]) -> list[Case]:
    return [
        Case(about, f"{name}(k={k}, {length}={value}, eta={eta})") for about, k, value, eta in calls
    ]


_floor_cases = partial(_calls, "progress_floor", "gamma")
_ceiling_cases = partial(_calls, "length_ceiling", "R")
_bound_case = partial(margin_case, name="mistake_bound")

PROGRESS_FLOOR = Exercise(
    name="progress_floor",
    forbidden=READY_MADE_MODELS,
    correct=[
        _floor("k * eta * gamma"),
        _floor("sum(eta * gamma for _ in range(k))"),
        _floor("np.prod([gamma, eta, k])"),
    ],
    cases=_floor_cases(
        ("After one mistake", 1, 0.25, 1.0),
        ("After three mistakes", 3, 0.25, 1.0),
        ("Before any mistake", 0, 0.25, 1.0),
        ("With another learning rate", 5, 2.5, 0.1),
    ),
    hidden=_floor_cases(("A long run", 240, 0.016, 3.0), ("A short run", 2, 7.0, 0.5)),
    mistakes=[
        Mistake(
            "one-step-only",
            "That is the gain from a single mistake. How much have k of them gained together?",
            _floor("eta * gamma"),
            also=[_floor("gamma")],
        ),
        Mistake(
            "eta-left-out",
            "Your floor holds only for a learning rate of 1. Look at what one update gains.",
            _floor("k * gamma"),
        ),
        Mistake(
            "off-by-one",
            "You count one gain too few or too many. Before any mistake the weights are zero.",
            _floor("(k + 1) * eta * gamma"),
            also=[_floor("(k - 1) * eta * gamma")],
        ),
        Mistake(
            "margin-left-out",
            "Your floor is the same whatever the margin. Look at what one update gains.",
            _floor("k * eta"),
        ),
        Mistake(
            "count-added",
            "You add k to the gain of one mistake. Each of the k mistakes brings that gain.",
            _floor("k + eta * gamma"),
        ),
        Mistake(
            "gains-growing",
            "Your gains grow from one mistake to the next. Step 1 promises each the same amount.",
            _floor("k * (k + 1) / 2 * eta * gamma"),
        ),
        Mistake(
            "rounded",
            "You round down. Here a floor is a lower limit, and has nothing to do with `np.floor`.",
            _floor("np.floor(k * eta * gamma)"),
        ),
        Mistake(
            "gains-multiplied",
            "You multiply the gains together. Each is added to what was there before.",
            _floor("(eta * gamma) ** k"),
            also=[_floor("eta * gamma**k")],
        ),
        Mistake(
            "squared",
            "Nothing is squared in this step. It is about a dot product, not a length.",
            _floor("(k * eta * gamma) ** 2"),
            also=[
                _floor("k * (eta * gamma) ** 2"),
                _floor("k * eta * gamma**2"),
                _floor("k * eta**2 * gamma"),
            ],
        ),
    ],
    hints=[
        "What is the dot product of `u` with the starting weights?",
        "Write out the inequality for the first mistake, then for the second, using what you "
        "found for the first.",
        "Every mistake adds at least the same amount, and there are k of them.",
    ],
)

LENGTH_CEILING = Exercise(
    name="length_ceiling",
    forbidden=READY_MADE_MODELS,
    correct=[
        _ceiling("np.sqrt(k) * eta * R"),
        _ceiling("(k * eta**2 * R**2) ** 0.5"),
        "import math\n" + _ceiling("math.hypot(*[eta * R] * k)"),
    ],
    cases=_ceiling_cases(
        ("After one mistake", 1, 3.0, 1.0),
        ("After four mistakes", 4, 3.0, 1.0),
        ("Before any mistake", 0, 3.0, 1.0),
        ("With another learning rate", 9, 2.5, 0.1),
        ("After two mistakes", 2, 1.0, 3.0),
    ),
    hidden=_ceiling_cases(("A long run", 240, 2.25, 3.0), ("A short run", 3, 7.0, 0.5)),
    mistakes=[
        Mistake(
            "squared-length",
            "That is a ceiling on the squared length. The function should bound the length itself.",
            _ceiling("k * eta**2 * R**2"),
        ),
        Mistake(
            "lengths-added",
            "That ceiling is true of any k steps, but it grows as fast as the floor does, so "
            "the two would never meet. It is the squared lengths that add up.",
            _ceiling("k * eta * R"),
        ),
        Mistake(
            "eta-left-out",
            "Your ceiling holds only for a learning rate of 1. Look at what one update adds.",
            _ceiling("np.sqrt(k) * R"),
        ),
        Mistake(
            "root-taken-unevenly",
            "You have the right growth with k, but not the right power of `eta` or of `R`. "
            "Write the ceiling on the squared length, then take the root of every factor.",
            _ceiling("np.sqrt(k * eta) * R"),
            also=[
                _ceiling("np.sqrt(k * eta * R)"),
                _ceiling("np.sqrt(k) * eta**2 * R**2"),
                _ceiling("np.sqrt(k) * eta * R**2"),
                _ceiling("np.sqrt(k) * eta**2 * R"),
                _ceiling("np.sqrt(k * R) * eta"),
            ],
        ),
        Mistake(
            "halved-for-root",
            "You halve where you mean to take a square root. Python reads `** 1/2` as `** 1`, "
            "and then `/ 2`.",
            _ceiling("k * eta**2 * R**2 / 2"),
            also=[_ceiling("k / 2 * eta * R")],
        ),
        Mistake(
            "rounded",
            "You round up. Here a ceiling is an upper limit, and has nothing to do with `np.ceil`.",
            _ceiling("np.ceil(np.sqrt(k) * eta * R)"),
        ),
        Mistake(
            "one-step-only",
            "You allow for a single mistake. The ceiling has to allow for k of them.",
            _ceiling("eta * R"),
            also=[_ceiling("eta**2 * R**2")],
        ),
        Mistake(
            "off-by-one",
            "You allow for one mistake too many. Before any mistake the weights are zero.",
            _ceiling("np.sqrt(k + 1) * eta * R"),
        ),
    ],
    hints=[
        "Work with the squared length first. What is it at the start?",
        "Each mistake adds at most the same amount to the squared length. Add up k of these.",
        "The function should return a length, so one step is left.",
    ],
)

MISTAKE_BOUND = Exercise(
    name="mistake_bound",
    forbidden=READY_MADE_MODELS,
    needs=["radius", "margin"],
    setup=SETUP,
    correct=[
        _bound("(R / gamma) ** 2"),
        """
        def mistake_bound(X, y, u):
            if margin(X, y, u) <= 0:
                return float("inf")
            return radius(X) ** 2 / margin(X, y, u) ** 2
        """,
        """
        def mistake_bound(X, y, u):
            rows = with_ones(X)
            worst = min(y * (rows @ u))
            return np.where(worst > 0, max(np.sum(rows**2, axis=1)) * (u @ u) / worst**2, np.inf)
        """,
    ],
    cases=[
        _bound_case("One row of each class", [[2], [-2]], [1, -1], [0, 1]),
        _bound_case("A separator with a bias", [[1], [0]], [1, -1], [-3, 4]),
        _bound_case("Weights that get a row wrong", [[2], [1], [-1]], [1, -1, -1], [-3, 4]),
        _bound_case("A row on the boundary", [[1, 2], [3, 0]], [1, 1], [1, 1, -1]),
        _bound_case("Two features", [[4, 2], [0, 1], [3, 0]], [1, -1, 1], [-1, 2, -2]),
    ],
    hidden=[
        _bound_case("A separator", [[3, 1], [0, -2], [5, 5]], [1, -1, 1], [-0.5, 1.5, 2]),
        _bound_case("A narrow gap", [[0.125], [0.25]], [-1, 1], [-3, 16]),
        _bound_case("Three features", [[1, 0, 2], [0, 4, -1]], [1, -1], [1, 1, -1, 1]),
        _bound_case("Every row wrong", [[1, 0], [-2, 1]], [-1, 1], [0, 1, 0]),
    ],
    mistakes=[
        Mistake(
            "not-squared",
            "Something that should be squared is not. Compare your expression with the "
            "theorem's, brackets included.",
            _bound("R / gamma"),
            also=[
                _bound("R / gamma**2"),
                _bound("R**2 / gamma"),
                _bound("R / gamma * 2"),
                _bound("R / gamma", otherwise=""),
                _bound("R / gamma**2", otherwise=""),
            ],
        ),
        Mistake(
            "upside-down",
            "Your bound shrinks as the margin does. A narrower gap should allow more mistakes.",
            _bound("(gamma / R) ** 2"),
            also=[_bound("(R * gamma) ** 2")],
        ),
        Mistake(
            "negative-margin-squared",
            "You give a bound for weights that get a row wrong. Squaring hides the sign of the "
            "margin, and the proof needs it to be positive.",
            _bound("(R / np.float64(gamma)) ** 2", otherwise=""),
            also=[_bound("(R / float(gamma)) ** 2", otherwise="")],
        ),
        Mistake(
            "not-infinity",
            "Your bound is right where there is one. Where `u` does not separate the rows it "
            "sets no limit on the mistakes: see the description for how to say that.",
            _bound("(R / gamma) ** 2", otherwise=" if gamma > 0 else None"),
            also=[
                _bound("(R / gamma) ** 2", otherwise=f" if gamma > 0 else {other}")
                for other in ("0", "-1", "-np.inf", "np.nan", "'inf'")
            ],
        ),
        Mistake(
            "condition-reversed",
            "You give no bound for the very weights that do separate the rows. "
            "Which sign does their margin have?",
            _bound("(R / gamma) ** 2", otherwise=" if gamma < 0 else np.inf"),
            also=[_bound("(R / gamma) ** 2", otherwise=" if gamma <= 0 else np.inf")],
        ),
        Mistake(
            "rounded",
            "You round the bound to a whole number. That is fair, but the description asks for "
            "it as it is.",
            _bound("np.floor((R / gamma) ** 2 + 1e-9)"),
            also=[_bound("np.ceil((R / gamma) ** 2 - 1e-9)"), _bound("round((R / gamma) ** 2)")],
        ),
        Mistake(
            "ones-left-out",
            "Your radius is that of the bare rows. Use your `radius`, which counts the leading 1.",
            _bound("(R**2 - 1) / gamma**2"),
        ),
        Mistake(
            "ones-twice",
            "The column of ones is added twice. `radius` and `margin` take the bare rows, and "
            "add it themselves.",
            _bound("(R**2 + 1) / gamma**2"),
        ),
    ],
    hints=[
        "You have functions for both quantities in the theorem. Each takes the bare rows.",
        "The proof assumed that `u` separates the rows. What does that say about its margin?",
        "Deal with a margin of zero or less before you divide. NumPy's infinity is `np.inf`.",
    ],
    equivalent={"if gamma < 0:": "NumPy's division by a margin of zero gives infinity as well."},
)
