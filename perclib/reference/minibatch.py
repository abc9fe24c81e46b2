"""The minibatch perceptron in torch. The last column of X is all ones, and its weight the bias."""

import torch
from numpy.typing import ArrayLike

from perclib.reference import arguments


class LinearModel:
    """Scores and labels from one weight for each column.

    Attributes
    ----------
    w : tensor of shape (p,), or None
        The weights. They are drawn by ``torch.rand(p)`` on first use, unless you have set them.
    """

    def __init__(self) -> None:
        self.w: torch.Tensor | None = None

    def score(self, X: torch.Tensor) -> torch.Tensor:
        """Score each row: s = X·w.

        Parameters
        ----------
        X : tensor of shape (n, p)

        Returns
        -------
        tensor of shape (n,)
        """
        X = _rows(X)
        if self.w is None:
            self.w = torch.rand(X.shape[1])
        arguments.vector(_numbers(self.w), X.shape[1], "w")
        return X @ torch.as_tensor(self.w).to(X)

    def predict(self, X: torch.Tensor) -> torch.Tensor:
        """Label each row: +1 where its score is at least zero, otherwise -1.

        Parameters
        ----------
        X : tensor of shape (n, p)

        Returns
        -------
        tensor of shape (n,)
        """
        return torch.where(self.score(X) >= 0, 1.0, -1.0)


class Perceptron(LinearModel):
    """A linear model for which a row is a mistake when y·s <= 0.

    Examples
    --------
    >>> model = Perceptron()
    >>> model.w = torch.tensor([1.0, 0.0])
    >>> X, y = torch.tensor([[2.0, 1.0], [3.0, 1.0]]), torch.tensor([1.0, -1.0])
    >>> model.loss(X, y), model.grad(X, y)
    (tensor(0.5000), tensor([-3., -1.]))
    """

    def loss(self, X: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        """The share of rows that are mistakes.

        Parameters
        ----------
        X : tensor of shape (n, p)
        y : tensor of shape (n,)
            The labels, each -1 or +1.

        Returns
        -------
        tensor of shape (), between 0 and 1
        """
        X, y = _labelled_rows(X, y)
        return (y * self.score(X) <= 0).float().mean()

    def grad(self, X: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        """The sum of y·x over the mistakes: downhill, so *minus* the gradient of Σ max(0, -y·s).

        Parameters
        ----------
        X, y
            As for `loss`.

        Returns
        -------
        tensor of shape (p,)
        """
        X, y = _labelled_rows(X, y)
        is_mistake = y * self.score(X) <= 0
        return (is_mistake * y) @ X


class PerceptronOptimizer:
    """Moves a model's weights downhill, one batch at a time.

    Parameters
    ----------
    model : Perceptron
        The model to train.
    alpha : float
        The learning rate, above zero.
    """

    def __init__(self, model: Perceptron, alpha: float) -> None:
        self.model = model
        self.alpha = arguments.positive(alpha, "alpha")

    def step(self, X: torch.Tensor, y: torch.Tensor, k: int | None = None) -> torch.Tensor:
        """Add alpha/k times the model's `grad` to its weights.

        Parameters
        ----------
        X, y
            The batch, as for `Perceptron.loss`. All of its rows are used.
        k : int, optional
            What to divide by. By default, the number of rows.

        Returns
        -------
        tensor of shape ()
            The batch's loss from before the update.
        """
        X, y = _labelled_rows(X, y)
        k = len(X) if k is None else arguments.count(k, "k", least=1)
        loss = self.model.loss(X, y)
        downhill = self.model.grad(X, y)
        self.model.w = torch.as_tensor(self.model.w) + self.alpha / k * downhill
        return loss


def _numbers(value: torch.Tensor) -> ArrayLike:
    """What the checks can read, even of a tensor that is in a graph or on another device."""
    return value.numpy(force=True) if isinstance(value, torch.Tensor) else value


def _rows(X: torch.Tensor) -> torch.Tensor:
    arguments.rows(_numbers(X))
    X = torch.as_tensor(X)
    return X if X.is_floating_point() else X.float()


def _labelled_rows(X: torch.Tensor, y: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    arguments.labelled_rows(_numbers(X), _numbers(y))
    X = _rows(X)
    return X, torch.as_tensor(y).to(X)
