"""The figures that lesson 3 and its teaching notes quote, from this term's data."""

from types import SimpleNamespace

import numpy as np
import torch
from perckit.data import perceptron_data, random_data

from ..shared.term import CLOUDS_SEED
from ..shared.toy_figures import fewest_wrong


def seeded(make, **options):
    torch.manual_seed(CLOUDS_SEED)
    return make(**options)


def fit(X, y, k=1, alpha=1.0, seed=123456, max_iterations=1000):
    """The notebook's loop, with the model answers' own arithmetic, so that it rounds as they do."""
    torch.manual_seed(seed)
    weights, iterations = [w := torch.rand(X.shape[1])], 0
    losses = [float((y * (X @ w) <= 0).float().mean())]
    while losses[-1] > 0 and iterations < max_iterations:
        iterations += 1
        rows = torch.randperm(len(X))[:k]
        if (mistakes := y[rows] * (X[rows] @ w) <= 0).any():
            w = w + alpha / k * (y[rows, None] * X[rows])[mistakes].sum(dim=0)
            weights.append(w)
            losses.append(float((y * (X @ w) <= 0).float().mean()))
    return SimpleNamespace(
        w=w.tolist(),
        lengths=torch.stack(weights).norm(dim=1).numpy(),
        losses=np.array(losses),
        loss=losses[-1],
        updates=len(losses) - 1,
        iterations=iterations,
        turned=int(((X @ weights[-1] >= 0) != (X @ weights[-2:][0] >= 0)).sum()),
        jitter=np.ptp(losses[-400:]),
        band=f"{min(losses[-400:]):.3f} to {max(losses[-400:]):.3f}",
    )


fifty = fit(*seeded(perceptron_data, n_points=50, noise=0.3))

five_features = seeded(perceptron_data, p_dims=5)
by_k = {k: fit(*five_features, k=k, seed=1234) for k in (1, 10, 300)}
by_alpha = {alpha: fit(*five_features, k=10, alpha=alpha, seed=1234) for alpha in (0.01, 100)}

coin_toss = seeded(random_data)
coin = {(k, alpha): fit(*coin_toss, k=k, alpha=alpha) for k in (1, 300) for alpha in (1, 0.0001)}
collapse = fit(*coin_toss, k=300, alpha=0.01, max_iterations=2000)

X, y = seeded(perceptron_data, noise=0.5)
least_loss = fewest_wrong(X[:, :2].double().numpy(), y.numpy()) / 300
brisk, crawling = fit(X, y, k=300, alpha=0.1), fit(X, y, k=300, alpha=0.0001)
resting = np.flatnonzero(brisk.losses < brisk.losses.min() + 0.02)
