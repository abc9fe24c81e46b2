import numpy as np
import pytest
from perckit.data import corridor_data, create_toy_data, toy_split


def test_the_toy_data_is_two_equal_classes_in_the_plane():
    X, y = create_toy_data()
    assert X.shape == (150, 2)
    assert sorted(y) == [-1] * 75 + [1] * 75
    assert create_toy_data(n_samples=7)[0].shape == (7, 2)


def test_the_toy_data_neither_reads_nor_moves_the_random_stream():
    np.random.seed(1)
    first, drawn = create_toy_data()[0], np.random.random()
    assert np.array_equal(first, create_toy_data()[0])
    assert drawn == np.random.RandomState(1).random()


@pytest.mark.parametrize("class_sep", [0.5, 1.75])
def test_the_split_shares_out_every_row_with_its_label(class_sep):
    X_train, X_test, y_train, y_test = toy_split(class_sep)
    parts = np.vstack([np.c_[X_train, y_train], np.c_[X_test, y_test]])
    assert (len(X_train), len(X_test)) == (105, 45)
    assert sorted(parts.tolist()) == sorted(np.c_[create_toy_data(150, class_sep)].tolist())


def test_training_opens_on_the_row_where_the_tie_rules_differ():
    X, _, y, _ = toy_split()
    assert [*X[0], y[0]] == pytest.approx([2.12964959, -0.98912599, 1])


@pytest.mark.parametrize("gap", [0.01, 0.5])
def test_both_classes_touch_the_corridor(gap):
    X, y, u = corridor_data(gap)
    distance = (u[0] + X @ u[1:]) / np.linalg.norm(u[1:])
    assert [distance[y == 1].min(), distance[y == -1].max()] == pytest.approx([gap, -gap])
    assert np.linalg.norm(u) == pytest.approx(1)


@pytest.mark.parametrize(
    ("make", "name", "value"),
    [
        (create_toy_data, "n_samples", 0),
        (create_toy_data, "n_samples", 2.5),
        (create_toy_data, "class_sep", np.nan),
        (toy_split, "class_sep", -1),
        (corridor_data, "gap", "wide"),
    ],
)
def test_a_bad_argument_is_named(make, name, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        make(**{name: value})
