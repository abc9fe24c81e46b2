"""A feature map for XOR. Any map that lets a plane separate the classes is right."""

from perclib.exercises import Case, Exercise, Mistake

from ..shared.forbidden import READY_MADE_MODELS

FEATURES = "np.column_stack([x1, x2, x1 * x2])"
PRODUCT = "x1 * x2"


def _case(about: str, radius: float) -> Case:
    return Case(about, f"from perckit.xor import try_on_xor\ntry_on_xor(xor_features, {radius=})")


XOR_FEATURES = Exercise(
    name="xor_features",
    forbidden=READY_MADE_MODELS,
    correct=[
        f"""
        def xor_features(X):
            x1, x2 = X[:, 0], X[:, 1]
            return {FEATURES}
        """,
        """
        def xor_features(X):
            return [[abs(x1 - x2)] for x1, x2 in X]
        """,
        """
        def xor_features(X):
            return np.hstack([X, (X > 0).all(axis=1, keepdims=True)])
        """,
        """
        def xor_features(X):
            return np.stack([np.exp(-((X - c) ** 2).sum(axis=1)) for c in (-1, 1)], axis=1)
        """,
    ],
    cases=[
        _case("The four corners, after your map", 0.0),
        _case("The clouds round the corners, after your map", 0.4),
    ],
    hidden=[_case("Other points near the corners", radius) for radius in (0.1, 0.25)],
    mistakes=[
        Mistake(
            "still-linear",
            "Each of your features is a weighted sum of x₁ and x₂, perhaps plus a constant. A "
            "weighted sum of such features is one more of the same kind, so the boundary is "
            "still a line.",
            {PRODUCT: "x1 + x2"},
        ),
        Mistake(
            "constant-features",
            "Your features are the same for every point. Print them. (`np.logical_xor` and its "
            "kin count every number but zero as true, negative ones included.)",
            {FEATURES: "np.logical_xor(x1, x2)[:, None]"},
        ),
        Mistake(
            "coordinates-never-meet",
            "Your features bend, but each treats x₁ and x₂ separately, so the argument against a "
            "line still holds. In XOR, what x₁ means depends on x₂.",
            {PRODUCT: "x1**2 + x2**2"},
        ),
        Mistake(
            "classes-still-entangled",
            "Your features do mix x₁ with x₂, but not in a way that parts the classes. Write out "
            "their values at the four corners. What do the two +1 corners share that the others "
            "lack?",
            {PRODUCT: "x1**2 * x2"},
        ),
        Mistake(
            "exact-corners-only",
            "Your map works on the four exact corners, but not on the points around them. A test "
            "such as `==` cannot tell that two numbers are close.",
            {PRODUCT: "x1 == x2"},
            also=[{PRODUCT: "(x1 == 1) & (x2 == 1)"}],
        ),
        Mistake(
            "flat-vector",
            "Return a matrix, with a row for each point and a column for each feature, even if "
            "there is only one feature.",
            {FEATURES: PRODUCT},
        ),
        Mistake(
            "features-as-rows",
            "Your matrix is on its side: it has a row for each feature. Each feature should be "
            "a column.",
            {"np.column_stack": "np.array"},
        ),
        Mistake(
            "features-not-in-a-list",
            "A function was given more arguments than it takes. `np.column_stack` takes just one: "
            "a list of the columns, in square brackets.",
            {"[x1, x2, x1 * x2]": "x1, x2, x1 * x2"},
        ),
        Mistake(
            "not-a-row-for-each-point",
            "Your result does not have one row for each point. `X` is a whole matrix: `X[0]` is "
            "its first point, and `X[:, 0]` its first feature. Are your features side by side?",
            {"X[:, 0], X[:, 1]": "X[0], X[1]"},
        ),
        Mistake(
            "not-finite",
            "Some of your features are not finite numbers. The coordinates can be negative, or "
            "cancel: look for a root, a power, a logarithm or a division.",
            {PRODUCT: "np.sqrt(x1 * x2)"},
        ),
        Mistake(
            "depends-on-other-rows",
            "A point's features must come from its own two coordinates, so that a new point can "
            "be mapped in the same way. Yours depend on the other rows, on their order or on "
            "chance.",
            {PRODUCT: "np.isin(np.arange(len(X)) % 4, (1, 2))"},
        ),
    ],
    hints=[
        "Write out the four corners with their labels. One new column is enough, if it is high "
        "for one class and low for the other.",
        "A function of x₁ alone, added to a function of x₂ alone, will never do. Your feature "
        "must look at both together.",
        "The label says whether the two signs agree. Which everyday operation on two numbers "
        "comes out differently when their signs agree and when they do not?",
    ],
)
