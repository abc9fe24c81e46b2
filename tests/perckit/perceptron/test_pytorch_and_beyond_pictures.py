"""The pictures of lessons 2 and 5 show what they are given."""

import numpy as np
import pytest
import torch
from perckit.beyond import xor_data
from perckit.plots import digits, nonlinear, pytorch
from perckit.plots.canvas import Picture
from perckit.widgets import nonlinear as widgets

from perclib.reference.nonlinear import network_scores, train_network

X, y = xor_data()


@pytest.fixture
def shown(monkeypatch):
    pictures = []
    monkeypatch.setattr(Picture, "show", lambda picture: pictures.append(picture))
    return pictures


def test_each_line_through_the_kink_has_the_slope_that_its_label_gives(shown):
    pytorch.plot_kink({"relu": 0.0, "max": 0.5})
    _, *lines = shown[0].axes[0].lines
    drawn = {line.get_label(): line.get_ydata()[-1] for line in lines}
    assert drawn == {"relu: slope 0": 0, "max: slope 0.5": 0.5}


def test_the_boundary_takes_the_first_weight_as_the_bias(shown):
    pytorch.plot_boundary([1.0, 2.0, -4.0], (X, y), (X[:4], y[:4]))
    (boundary,) = shown[0].axes[0].collections[-1].get_paths()
    assert boundary.vertices @ [2, -4] == pytest.approx(-1)


def test_error_curves_start_at_epoch_one_and_share_a_scale(shown):
    pytorch.plot_errors({"one": ([0.1, 0.2], [0.3, 0.4]), "two": ([0, 0], [0.25, 0.125])})
    left, right = shown[0].axes
    assert right.lines[1].get_xydata().tolist() == [[1, 0.25], [2, 0.125]]
    assert left.get_ylim() == right.get_ylim()


def test_weight_images_share_a_scale_that_is_centred_on_zero(shown):
    W = np.arange(640.0).reshape(10, 64) - 100
    digits.plot_weights(W)
    images = [axes.images[0] for axes in shown[0].axes]
    assert {image.get_clim() for image in images} == {(-539, 539)}
    assert np.array_equal(images[3].get_array(), W[3].reshape(8, 8))


def test_a_confusion_is_written_in_its_true_row_and_predicted_column(shown):
    digits.plot_confusion([[5, 2], [0, 7]])
    written = {text.get_position(): text.get_text() for text in shown[0].axes[0].texts}
    assert written == {(0, 0): "5", (1, 0): "2", (1, 1): "7"}


def test_regions_are_those_of_the_score_that_is_given(shown):
    nonlinear.plot_regions(lambda points: points[:, 0] - 0.5, X, y, "A title")
    (boundary,) = shown[0].axes[0].collections[-1].get_paths()
    assert boundary.vertices[:, 0] == pytest.approx(0.5)


def test_the_width_widget_rings_the_voters_and_counts_the_mistakes(shown):
    counts = np.isin(np.arange(40), [1, 6])
    widgets.explore_width(lambda width: (counts, lambda points: -points[:, 0]), X, y)
    (axes,) = shown[0].axes
    assert np.array_equal(axes.lines[-1].get_xydata(), X[[1, 6]])
    assert axes.get_title() == "width 0.5: 20 of 40 training rows wrong"


def test_the_network_widget_draws_the_hidden_values_at_any_setting(monkeypatch):
    values = [[0.5, 0.25], [0.25, 0.5]], [0.5, -0.5], [0.25, -0.25], 0
    start = [torch.tensor(value, dtype=torch.float64) for value in values]
    starts = {"lucky": start, "zero": [0 * tensor for tensor in start]}
    draws = []
    monkeypatch.setattr(widgets, "explore", lambda draw, **controls: draws.append(draw))
    widgets.explore_network(train_network, network_scores, starts, torch.tensor(X), torch.tensor(y))

    negatives = draws[0]("lucky", 0).axes[1].lines[0].get_xydata()
    assert negatives == pytest.approx(np.tanh(X[y < 0] @ np.transpose(values[0]) + values[1]))
    assert draws[0]("lucky", 50).axes[0].get_title() == "The inputs: 0 of 40 wrong"
    assert draws[0]("zero", 5).axes[0].get_title() == "The inputs: 20 of 40 wrong"
