import numpy as np


def noisy(n=120, p=3, n_classes=2, dtype=np.float64, seed=0):
    """Rows that no line separates, with labels 0, 1, ..."""
    random = np.random.default_rng(seed)
    X = random.standard_normal((n, p))
    scores = X @ random.standard_normal((p, n_classes)) + random.standard_normal((n, n_classes))
    return X.astype(dtype), scores.argmax(axis=1)


def full_of_ties(n=120, p=3, n_classes=2, dtype=np.float64, seed=0):
    """Tenths, whose scores are often zero but for rounding: the order of a sum decides them."""
    random = np.random.default_rng(seed)
    X = random.integers(-2, 3, (n, p)) * (random.random((n, p)) < 3 / p) / 10
    return X.astype(dtype), random.permutation(n) % n_classes


def bias_first(model, k=0):
    return np.append(model.intercept_[k], model.coef_[k])
