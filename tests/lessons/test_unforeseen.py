"""Wrong answers that were written without a look at the lists of known mistakes."""

from textwrap import dedent

from tests.lessons.stubs import check

MISTAKE = "if label * (row @ w) <= 0:\n    "
SETUP = """X1 = torch.cat([torch.ones(n, 1, dtype=torch.float64), X], dim=1)
w = torch.zeros(p + 1, dtype=torch.float64, requires_grad=True)
loader = DataLoader(TensorDataset(X1, y))
optimizer = torch.optim.SGD([w], lr=eta{})"""
STEP = "optimizer.zero_grad()\nm = label * (x @ w)\n({}).backward()\noptimizer.step()"
NETWORK = """optimizer = torch.optim.SGD({}, lr=eta{})
for _ in range(n_epochs):
    optimizer.zero_grad()
    F.softplus(-y * network_scores(X, parameters)).mean().backward()
    optimizer.step()"""
GUESS = "guess = np.argmax(W @ x + b)\nif guess != label:\n    "
TORCH, GEOMETRY, BEYOND = "02-pytorch", "04-convergence", "05-beyond-the-line"
SGD, KINK = "train_perceptron_SGD_pytorch", "torch.where(m <= 0, -m, 0.0)"
WRONG = [
    (TORCH, SGD, SETUP.format(", weight_decay=0.01"), STEP.format(KINK)),
    (TORCH, SGD, SETUP.format(" / 3"), STEP.format(KINK)),
    (TORCH, SGD, SETUP.format(""), STEP.format("torch.where(m <= 0.5, -m, 0.0)")),
    (TORCH, SGD, SETUP.format(""), STEP.format(f"{KINK} + 0.1 * w[0]")),
    (GEOMETRY, "radius", "return np.linalg.norm(with_ones(X), axis=1).max() + 1"),
    (GEOMETRY, "radius", "return np.linalg.norm(with_ones(X) - X.mean(), axis=1).max()"),
    (GEOMETRY, "radius", "return round(np.linalg.norm(with_ones(X), axis=1).max())"),
    (GEOMETRY, "margin", "return 2 * np.min(y * (with_ones(X) @ u)) / np.linalg.norm(u)"),
    (GEOMETRY, "margin", "return np.median(y * (with_ones(X) @ u)) / np.linalg.norm(u)"),
    (GEOMETRY, "margin", "return np.min(y * (X @ u[:-1] + u[-1])) / np.abs(u).sum()"),
    (GEOMETRY, "progress_floor", "return (k + 1) * eta * gamma / 2"),
    (GEOMETRY, "length_ceiling", "return np.sqrt(2 * k) * R"),
    (
        GEOMETRY,
        "mistake_bound",
        "g = margin(X, y, u)\nreturn np.inf if g <= 0 else 4 * (radius(X) / g) ** 2",
    ),
    (
        GEOMETRY,
        "count_mistakes",
        MISTAKE + "w = w + eta * label * row\n    mistakes += 2\n    path.append(w)",
    ),
    (
        GEOMETRY,
        "count_mistakes",
        MISTAKE + "w = w + label * row / (row @ row)\n    mistakes += 1\n    path.append(w)",
    ),
    (
        GEOMETRY,
        "train_pocket",
        MISTAKE + "w = w + eta * label * row"
        "\n    errors = np.sum(y * (rows @ pocket) <= 0)"
        "\n    if errors <= fewest:\n        pocket = w / 2",
    ),
    (
        GEOMETRY,
        "train_pocket",
        "i = np.random.randint(len(y))\n"
        "if y[i] * (rows[i] @ w) <= 0:\n    w = w + eta * y[i] * rows[i]\n    pocket = w",
    ),
    (
        GEOMETRY,
        "train_averaged",
        MISTAKE + "w = w + eta * label * row\ntotal += w",
        "return total / (n_epochs + len(rows))",
    ),
    (
        GEOMETRY,
        "train_averaged",
        MISTAKE + "w = w + eta * label * row\ntotal = 0.9 * total + 0.1 * w",
        "return total",
    ),
    (
        GEOMETRY,
        "train_averaged",
        MISTAKE + "w = w + eta * label * row\ntotal[1:] += w[1:]\ntotal[0] = w[0] ** 2",
        "return total / (n_epochs * len(rows))",
    ),
    (BEYOND, "predict_multiclass", "return np.argmax(np.maximum(X @ W.T, 0) - 2 * b, axis=1)"),
    (BEYOND, "predict_multiclass", "return np.argsort(X @ W.T + b, axis=1)[:, 1]"),
    (
        BEYOND,
        "train_multiclass",
        GUESS + "W[label] += eta * x\n    W[guess] -= eta * x"
        "\n    b[label] += eta / 2\n    b[guess] -= eta / 2",
    ),
    (
        BEYOND,
        "train_multiclass",
        GUESS + "W[label] += eta * x\n    W[guess] -= x\n    b[label] += eta\n    b[guess] -= eta",
    ),
    (
        BEYOND,
        "train_multiclass",
        GUESS + "W -= eta * x / len(W)\n    W[label] += eta * x\n    b[label] += eta",
    ),
    (BEYOND, "xor_features", "return np.column_stack([x1, x2, x1 + 2 * x2])"),
    (BEYOND, "kernel_scores", "return K @ (counts * y) + counts @ y"),
    (BEYOND, "kernel_scores", "return K @ (counts * y) / counts.sum()"),
    (
        BEYOND,
        "train_kernel_perceptron",
        "if y[i] * (K[i, :i] @ (counts * y)[:i]) <= 0:\n    counts[i] += 1",
    ),
    (
        BEYOND,
        "train_kernel_perceptron",
        "if y[i] * (K[i] @ (counts * y)) <= 0:\n    counts[i] = 2 * counts[i] + 1",
    ),
    (BEYOND, "network_scores", "return torch.tanh(X @ W1.T - b1) @ w2 - b2"),
    (BEYOND, "network_scores", "return F.dropout(torch.tanh(X @ W1.T + b1)) @ w2 + b2"),
    (BEYOND, "train_network", NETWORK.format("parameters[:3]", "")),
    (BEYOND, "train_network", NETWORK.format("parameters", ", weight_decay=1e-2")),
]


def test_eight_in_ten_get_a_name_a_line_or_a_behaviour():
    verdicts = [check(*answer) for answer in WRONG]
    assert {verdict.status for verdict in verdicts} == {"wrong"}
    # That the shortest run is already wrong says no more than a failing case does.
    told = [
        v for v in verdicts if v.diagnosis and "Look at the values that you start" not in v.message
    ]
    assert len(told) >= 0.8 * len(WRONG)


def test_a_zero_score_taken_for_minus_one_is_named():
    update = "if (1 if row @ w > 0 else -1) != label:\n    w = w + eta * label * row\n"
    mean = "return total / (n_epochs * len(rows))"
    keep = "    if (e := np.sum(y * (rows @ w) <= 0)) < fewest:\n        pocket, fewest = w, e"
    averaged = check(GEOMETRY, "train_averaged", update + "total += w", mean)
    pocket = check(GEOMETRY, "train_pocket", update + keep)
    assert [averaged.mistake, pocket.mistake] == ["tie-goes-negative"] * 2


def test_a_kernel_perceptron_whose_counts_start_wrong_hears_of_its_start():
    source = """
        def train_kernel_perceptron(K, y, n_epochs=10):
            counts = np.arange(len(y)) % 2 * 3
            for i in list(range(len(y))) * n_epochs:
                counts[i] += y[i] * (K[i] @ (counts * y)) <= 0
            return counts
    """
    verdict = check(BEYOND, "train_kernel_perceptron", "pass", after=dedent(source))
    assert "already wrong" in verdict.message
    assert "row 3" not in verdict.message


def test_a_wrong_table_by_hand_hears_which_epoch_to_look_at():
    typed = "after_epoch_1 = [-0.1, 0, 0]\nafter_epoch_2 = after_epoch_3 = [0.3, 0.1, 0.7]"
    assert "after epoch 2" in check("01-perceptron", "train_by_hand", after=typed).diagnosis
