import numpy as np
import pytest
import torch
from perckit.plots import costs
from perckit.plots.canvas import Picture
from perckit.plots.minibatch import Run, plot_loss_and_length, plot_losses, plot_run, plot_updates
from perckit.widgets import minibatch as widget

X, y = torch.tensor([[0.0, 0, 1], [1, 2, 1], [2, 1, 1]]), torch.tensor([-1.0, 1, 1])
WEIGHTS = [[3.0, 4, 0], [0, 0, 1], [1, 2, -1], [2, 1, -2]]


def run_of(weights, k=1, alpha=0.5):
    run = Run(X, y, k, alpha)
    for update, w in enumerate(weights):
        run.iterations = 5 * update
        run.record(torch.tensor(w), 1 / (1 + update), [update % 3] if update else ())
    return run


@pytest.fixture
def shown(monkeypatch):
    pictures = []
    monkeypatch.setattr(Picture, "show", lambda picture: pictures.append(picture))
    return pictures


def test_a_run_keeps_weights_that_are_later_changed_in_place():
    run, w = Run(X, y, 1, 1.0), torch.zeros(3)
    run.record(w, torch.tensor(0.5))
    w += 1
    assert (run.weights[0].tolist(), run.updates) == ([0, 0, 0], 0)


def test_earlier_boundaries_lie_where_the_score_is_zero_and_darken(shown):
    plot_run(run_of(WEIGHTS), "alt")
    plane, losses = shown[0].axes
    (lines,) = plane.collections
    for ends, w in zip(lines.get_segments(), [WEIGHTS[0], WEIGHTS[2]], strict=True):
        assert ends @ w[:2] + w[2] == pytest.approx([0, 0], abs=1e-9)
    assert lines.get_colors()[0, 0] > lines.get_colors()[1, 0]
    assert losses.get_title() == "3 updates, 15 iterations"


def test_a_long_run_can_be_cut_to_its_last_boundaries(shown):
    plot_run(run_of(WEIGHTS), "alt", last=2)
    plane = shown[0].axes[0]
    (ends,) = plane.collections[0].get_segments()
    assert ends @ WEIGHTS[2][:2] + WEIGHTS[2][2] == pytest.approx([0, 0], abs=1e-9)
    assert plane.get_title().startswith("The last 2 boundaries")


def test_each_update_rings_its_row_and_a_short_run_leaves_panels_without_lines(shown):
    plot_updates(run_of(WEIGHTS))
    third, fourth = shown[0].axes[2:4]
    *_, old, new, ringed = third.lines
    assert (old.get_linestyle(), new.get_linestyle()) == ("--", "-")
    assert ringed.get_xydata().tolist() == [[0, 0]]
    assert (third.get_title(), len(fourth.lines)) == ("update 3: loss 0.25", 2)


def test_panels_share_a_scale_that_holds_the_highest_loss(shown):
    low = run_of(WEIGHTS, k=10)
    low.losses = [0.1] * 4
    plot_losses([run_of(WEIGHTS), low], "alt")
    assert shown[0].axes[1].get_ylim()[1] > 1
    assert shown[0].axes[1].get_title().startswith("k = 10, α = 0.5")


def test_lengths_are_drawn_by_iteration(shown):
    plot_loss_and_length([run_of(WEIGHTS)], "alt")
    expected = [[0, 5], [5, 1], [10, 6**0.5], [15, 3]]
    assert np.allclose(shown[0].axes[1].lines[0].get_xydata(), expected)


def test_a_job_that_turns_slow_is_spared_the_larger_sizes():
    spent = []

    def jobs(size):
        return {"level": lambda: spent.append(0.001), "steep": lambda: spent.append(size / 100)}

    seconds = costs.measure(jobs, [1, 10, 100], clock=lambda: sum(spent))
    assert seconds["level"] == pytest.approx({1: 0.001, 10: 0.001, 100: 0.001})
    assert seconds["steep"] == pytest.approx({1: 0.01, 10: 0.1})


def test_the_sliders_drive_the_notebooks_own_fit(monkeypatch):
    calls, seen = [], {}

    def fit(X, y, k, alpha, max_iterations):
        calls.append((len(X), k, alpha))
        return run_of(WEIGHTS, k, alpha)

    monkeypatch.setattr(
        widget, "explore", lambda draw, **controls: seen.update(controls, draw=draw)
    )
    widget.explore_batches(fit, {"all": (X, y), "two": (X[:2], y[:2])})
    draw = seen.pop("draw")
    assert all(control.start in control.options for control in seen.values())
    picture = draw(**{name: control.options[-1] for name, control in seen.items()})
    assert calls == [(2, 300, 10)]
    assert "two data with k = 300, α = 10" in picture.alt
    assert "3 updates in 15 iterations" in picture.description
