"""What the two network exercises share: their imports, and the inputs of their cases."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from perclib.exercises import Tensor

SETUP = "import numpy as np\nimport torch\nimport torch.nn.functional as F"
NAMES = ("W1", "b1", "w2", "b2")
LIST = f"[{', '.join(NAMES)}]"

Parameters = Sequence[ArrayLike]

ONE_UNIT: Parameters = ([[0.5, -1.0]], [0.25], [2], 0.5)
TWO_UNITS: Parameters = ([[1, 0.5], [-0.25, 1]], [0.5, -0.5], [1, -2], 0.25)
THREE_UNITS: Parameters = ([[1.0], [-0.5], [0.25]], [0, 0.5, -1], [0.5, 1, -1], -0.5)


def tensors(parameters: Parameters, **data: ArrayLike) -> dict[str, Tensor]:
    named = data | dict(zip(NAMES, parameters, strict=True))
    return {name: Tensor(values, "float64") for name, values in named.items()}


def drawn(rng: np.random.Generator, n: int, p: int, q: int) -> tuple[ArrayLike, Parameters]:
    """Rows, and the parameters of a network with q hidden units."""
    shapes = [(n, p), (q, p), (q,), (q,), ()]
    X, *parameters = (rng.integers(-8, 9, shape) / 8 for shape in shapes)
    return X, parameters
