import pytest
import torch
from perckit.data import perceptron_data, random_data

both = pytest.mark.parametrize("make", [perceptron_data, random_data])


@both
@pytest.mark.parametrize(("n", "p"), [(1, 1), (7, 5), (300, 2)])
def test_rows_end_in_a_one_and_labels_are_signs(make, n, p):
    X, y = make(n_points=n, p_dims=p)
    assert (X.shape, y.shape) == ((n, p + 1), (n,))
    assert X.dtype == y.dtype == torch.float32
    assert (X[:, -1] == 1).all()
    assert (y.abs() == 1).all()


def test_each_feature_is_the_class_plus_one_normal_draw():
    torch.manual_seed(5)
    X, y = perceptron_data()
    torch.manual_seed(5)
    noise = torch.normal(0, 0.2, size=(300, 2))
    assert y.tolist() == [-1] * 150 + [1] * 150
    assert torch.equal(X[:, :2], torch.cat([noise[:150], noise[150:] + 1]))


def test_random_labels_are_drawn_after_the_noise():
    torch.manual_seed(5)
    X, y = random_data()
    torch.manual_seed(5)
    assert torch.equal(X[:, :2], torch.normal(0, 0.2, size=(300, 2)))
    assert torch.equal(y > 0, torch.rand(300) > 0.5)


def test_without_noise_the_points_are_two_corners():
    X, _ = perceptron_data(n_points=3, noise=0)
    assert X.tolist() == [[0, 0, 1], [1, 1, 1], [1, 1, 1]]


@both
@pytest.mark.parametrize(
    ("name", "value"),
    [("n_points", 0), ("n_points", 2.5), ("p_dims", 0), ("noise", -1), ("noise", float("nan"))],
)
def test_a_bad_argument_is_named(make, name, value):
    with pytest.raises(ValueError, match=name):
        make(**{name: value})
