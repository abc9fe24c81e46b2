"""What the two training exercises share: the loop, its right styles and the calls that try it."""

import numpy as np
from numpy.typing import ArrayLike

from perclib.exercises import Case, Tensor

SETUP = """
import numpy as np
import torch
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset
"""

_STYLES = [
    """
def {name}(X, y, n_epochs={n_epochs}, eta=0.1):
    n, p = X.shape
    X_tilde = torch.cat([torch.ones(n, 1, dtype=torch.float64), X], dim=1)
    w = torch.zeros(p + 1, dtype=torch.float64, requires_grad=True)
    loader = DataLoader(TensorDataset(X_tilde, y), batch_size=1, shuffle=False)
    optimizer = torch.optim.SGD([w], lr=eta)
    for epoch in range(n_epochs):
        for x, label in loader:
            optimizer.zero_grad()
            s = x @ w
            m = label * s
            loss = {loss}
            loss.backward()
            optimizer.step()
    return w.detach().numpy()
""",
    """
def {name}(X, y, n_epochs={n_epochs}, eta=0.1):
    model = torch.nn.Linear(X.shape[1], 1).double()
    for parameter in model.parameters():
        torch.nn.init.zeros_(parameter)
    sgd = torch.optim.SGD(model.parameters(), lr=eta)
    for epoch in range(n_epochs):
        for x, label in DataLoader(TensorDataset(X, y)):
            s = model(x).squeeze(1)
            m = label * s
            ({loss}).mean().backward()
            sgd.step()
            sgd.zero_grad()
        print("finished epoch", epoch)
    return np.append(model.bias.item(), model.weight.detach().numpy())
""",
    """
def {name}(X, y, n_epochs={n_epochs}, eta=0.1):
    X = F.pad(X, (1, 0), value=1.0)
    w = torch.zeros_like(X[0], requires_grad=True)
    for i in list(range(len(X))) * n_epochs:
        s, label = torch.dot(X[i], w), y[i]
        m = label * s
        (gradient,) = torch.autograd.grad({loss}, w)
        with torch.no_grad():
            w -= eta * gradient
    return np.array(w.tolist())
""",
]

# A shuffled loader or a random start can be recognised only if it draws the same on every run.
_SEED = "torch.default_generator.manual_seed(0)  # so that this run can be repeated"


def styles(name: str, n_epochs: int, *losses: str) -> list[str]:
    """The loop in three styles, with one spelling of the loss in each."""
    return [
        style.format(name=name, n_epochs=n_epochs, loss=loss)
        for style, loss in zip(_STYLES, losses, strict=True)
    ]


def call(about: str, name: str, X: ArrayLike, y: ArrayLike, **settings: float) -> Case:
    arguments = "".join(f", {setting}={value}" for setting, value in settings.items())
    return _case(about, f"{name}(X, y{arguments})", X, y)


def shared_cases(name: str) -> list[Case]:
    """Calls that suit either loss."""
    return [
        call("One row and one step, from zero", name, [[2, 3]], [1], n_epochs=1, eta=0.5),
        call("One row with the label -1", name, [[2, -1]], [-1], n_epochs=1, eta=1.0),
        call(
            "Two rows, the second already on its correct side",
            name,
            [[1.0, 0.0], [0.5, 2.0]],
            [1, 1],
            n_epochs=1,
            eta=0.25,
        ),
        call(
            "Two rows, the second on its wrong side",
            name,
            [[1.0, 0.0], [0.5, 2.0]],
            [1, -1],
            n_epochs=1,
            eta=0.5,
        ),
        call("Four rows for three epochs", name, _ROWS, _LABELS, n_epochs=3, eta=0.5),
        call(
            "Three features",
            name,
            [[1, 0, 2], [0, 1, -1], [2, 1, 1]],
            [-1, 1, 1],
            n_epochs=2,
            eta=1,
        ),
        _case(
            "The kind of number in the array that you return",
            f"w = {name}(X, y, n_epochs=1)\nstr(w.dtype) if hasattr(w, 'dtype') else w",
            [[2, 3]],
            [1],
        ),
        # Several faults leave the weights at zero. What the optimiser saw tells them apart.
        _case(
            "The weights or, if they stay at zero, whether each step had a gradient",
            "from torch.optim.optimizer import register_optimizer_step_pre_hook\n"
            "had_gradient = []\n"
            "def watch(optimizer, *_):\n"
            "    had_gradient.append(optimizer.param_groups[0]['params'][0].grad is not None)\n"
            "with register_optimizer_step_pre_hook(watch):\n"
            f"    w = {name}(X, y, n_epochs=1)\n"
            "had_gradient if np.array_equal(w, [0, 0, 0]) else w",
            [[2, 3]],
            [1],
        ),
    ]


def default_epochs(name: str) -> Case:
    """Read and not run: that many epochs would cost more than all the other cases together."""
    code = (
        f"from inspect import signature\nw = {name}(X, y, n_epochs=1)\n"
        f"w if w is ... else signature({name}).parameters['n_epochs'].default"
    )
    return _case("The default for n_epochs, which should stay as it was given", code, [[2]], [1])


def hidden_cases(name: str) -> list[Case]:
    """Eighths, so that the perceptron's ties are exact whatever the order of a sum."""
    rng = np.random.default_rng(2)
    return [
        call(
            f"{n} rows of {p} features",
            name,
            rng.integers(-12, 13, size=(n, p)) / 8,
            rng.choice([-1, 1], size=n),
            n_epochs=n_epochs,
            eta=eta,
        )
        for n, p, n_epochs, eta in [
            (2, 1, 4, 1.0),
            (4, 4, 2, 0.5),
            (6, 5, 1, 0.25),
            (11, 2, 2, 0.125),
        ]
    ]


def steps(name: str) -> list[Case]:
    """Two epochs, stopped after each row in turn."""
    n = len(_ROWS)
    written_out = ["", " (the rows are written out again, so that one pass stops there)"]
    cut_short = [
        call(
            f"Epoch {i // n + 1}, row {i % n + 1}{written_out[i // n]}",
            name,
            (2 * _ROWS)[: i + 1],
            (2 * _LABELS)[: i + 1],
            n_epochs=1,
            eta=0.5,
        )
        for i in range(2 * n)
    ]
    whole = "Epoch 2, when it comes from n_epochs and not from repeated rows"
    start = call("Before any step (n_epochs=0)", name, _ROWS, _LABELS, n_epochs=0)
    return [start, *cut_short, call(whole, name, _ROWS, _LABELS, n_epochs=2, eta=0.5)]


_ROWS = [[1.0, 2.0], [2.0, 0.5], [-1.0, 1.0], [0.5, -1.0]]
_LABELS = [1, -1, -1, 1]


def _case(about: str, code: str, X: ArrayLike, y: ArrayLike) -> Case:
    return Case(about, f"{_SEED}\n{code}", X=Tensor(X, "float64"), y=Tensor(y, "float64"))
