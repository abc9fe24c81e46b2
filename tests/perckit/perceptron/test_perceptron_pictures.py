"""The pictures and widgets of lessons 1 and 4 show what the student's own functions do."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from perckit.data import toy_split
from perckit.plots.convergence import plot_spread, plot_squeeze
from perckit.plots.perceptron import plot_boundary, plot_step, plot_weights
from perckit.replay import errors_by_epoch, replay
from perckit.widgets import convergence, perceptron

from perclib import evaluate, train, weighted_sum
from perclib.reference.convergence import count_mistakes, margin, mistake_bound

X, X_TEST, y, Y_TEST = toy_split()


@pytest.fixture(scope="module")
def run():
    return replay(train, X, y, n_epochs=5)


@pytest.fixture
def widget(monkeypatch):
    """The widget that was opened last, as a kernel holds it for the page."""
    parts = SimpleNamespace()

    def explore(draw, **controls):
        parts.controls = controls
        parts.draw = lambda **moved: draw(**{n: c.start for n, c in controls.items()} | moved)

    monkeypatch.setattr(perceptron, "explore", explore)
    monkeypatch.setattr(convergence, "explore", explore)
    return parts


def lines(axes):
    return {line.get_label(): line for line in axes.lines}


def test_a_replay_is_the_run_of_one_call(run):
    w, b = train(X, y, np.zeros(2), 0, n_epochs=5)
    assert [*run.w[-1], run.b[-1]] == [*w, b]
    assert run.mistakes_by_epoch == [7, 6, 4, 4, 4]


def test_some_update_leaves_its_row_wrong_as_the_lesson_says(run):
    rows = [((t - 1) % len(X), t) for t in run.updates]
    assert any(evaluate(X[[i]], y[[i]], run.w[t], run.b[t]) for i, t in rows)


def test_a_replay_bears_prints_lists_and_changes_in_place(run, capsys):
    def untidy(X, y, w, b, n_epochs, eta):
        print("training")
        w[:], b = train(X, y, w, b, n_epochs, eta)
        X[:] = 0
        return list(w), np.array(b)

    assert np.array_equal(replay(untidy, X, y, n_epochs=1).w, run.w[:106])
    assert errors_by_epoch(untidy, evaluate, 1.75, n_epochs=2) == ([4 / 105, 2 / 105], [1 / 45] * 2)
    assert not capsys.readouterr().out


def test_a_step_rings_its_row_and_dashes_the_old_boundary(run):
    step = run.updates[8]
    picture = plot_step(weighted_sum, run, step)
    drawn = lines(picture.axes[0])
    for name, t, style in [("before", step - 1, "--"), ("now", step, "-")]:
        ends = [drawn[name].get_xy1(), drawn[name].get_xy2()]
        assert weighted_sum(ends, run.w[t], run.b[t]) == pytest.approx([0, 0])
        assert drawn[name].get_linestyle() == style
    (ringed,) = (line for line in drawn.values() if line.get_markerfacecolor() == "none")
    assert ringed.get_xydata().tolist() == [X[step - 106].tolist()]
    assert picture.alt.startswith(f"Epoch 2, row {step - 105}: a mistake")


def test_the_first_step_has_no_boundary_to_draw(run):
    picture = plot_step(weighted_sum, run, 1)
    assert not {"before", "now"} & set(lines(picture.axes[0]))
    assert "no change" in picture.alt


def test_a_boundary_is_drawn_from_any_score_with_a_marker_for_each_set_and_class():
    (axes,) = plot_boundary(lambda rows: np.hypot(*rows.T) - 2, (X, y), (X_TEST, Y_TEST)).axes
    assert np.hypot(*axes.collections[-1].get_paths()[0].vertices.T) == pytest.approx(2, abs=0.01)
    assert len({line.get_marker() for line in axes.lines}) == 4


def test_the_ringed_rows_are_the_three_of_class_minus_one_that_the_lesson_speaks_of(run):
    def score(rows):
        return weighted_sum(rows, run.w[-1], run.b[-1])

    (axes,) = plot_boundary(score, (X, y), (X_TEST, Y_TEST), ring_wrong=True).axes
    rings = [line.get_xydata()[0] for line in axes.lines if line.get_markerfacecolor() == "none"]
    negative = np.r_[X[y == -1], X_TEST[Y_TEST == -1]]
    assert len(rings) == 3
    assert np.array_equal(rings, negative[score(negative) >= 0])


def test_the_arrow_of_the_weights_starts_on_the_boundary():
    w, b = np.array([1.0, 2.0]), 3.0
    arrow = plot_weights(lambda rows: weighted_sum(rows, w, b), X, y, w, b).axes[0].texts[0]
    assert weighted_sum([arrow.xyann, arrow.xy], w, b) == pytest.approx([0, 5])


def test_dragging_shows_the_error_that_the_students_function_gives(widget):
    perceptron.drag_boundary(weighted_sum, lambda X, y, w, b: w[0] + b, X, y)
    picture = widget.draw(w1=0, w2=0, b=0.2)
    assert "w = (0, 0), b = 0.2: error 0.200 (21 of 105 wrong)" in picture.alt


def test_the_replay_covers_every_step_and_stops_at_the_mistakes(widget, run):
    perceptron.step_through(weighted_sum, run)
    step = widget.controls["step"]
    assert (step.start, step.stops) == (run.updates[1], run.updates)
    last = widget.draw(step=step.options[-1]).description
    assert "Epoch 5, row 105" in last
    assert "w = (0.79, −0.11), b = 0.1, and 2 of 105 rows are wrong" in last


def test_a_legend_names_no_line_that_is_out_of_view(run):
    far = replace(run, b=run.b + 100)
    picture = plot_step(weighted_sum, far, run.updates[3])
    assert not {"before", "now"} & {text.get_text() for text in picture.axes[0].legend_.texts}
    assert "No boundary is in view" in picture.description


@pytest.mark.parametrize(("class_sep", "settles"), [(2.0, True), (1.75, False), (0.25, False)])
def test_sliding_the_classes_together_unsettles_the_error(widget, class_sep, settles):
    perceptron.slide_separation(train, evaluate)
    assert class_sep in widget.controls["class_sep"].options
    axes = widget.draw(class_sep=class_sep).axes[1]
    assert (len(set(lines(axes)["training"].get_ydata()[5:])) == 1) == settles
    assert axes.get_title().endswith("0, 0, 0, 0, 0") == settles
    assert max(max(line.get_ydata()) for line in axes.lines) < axes.get_ylim()[1]


def test_shrinking_the_margin_draws_the_students_mistakes_and_bounds(widget):
    convergence.shrink_margin(margin, count_mistakes, lambda *data: 2 * mistake_bound(*data))
    picture = widget.draw(gap=0.2)
    assert "γ = 0.160: 21 mistakes, bound 477.3" in picture.alt
    assert list(lines(picture.axes[1])["mistakes"].get_ydata()) == [615, 302, 47, 53, 20, 21, 8, 3]


def test_the_squeeze_carries_the_students_limits_past_the_bound():
    picture = plot_squeeze([0, 1], [0, 2], lambda k: k, lambda k: 4 * k**0.5, bound=16)
    far = lines(picture.axes[1])
    assert far["floor"].get_ydata()[-1] == 20 > far["ceiling"].get_ydata()[-1]


def test_the_spread_has_a_dot_for_every_split():
    training, test = {"plain": [0.1, 0.2, 0.9]}, {"plain": [0.3, 0.4, 0.5]}
    dots = [list(axes.lines[0].get_ydata()) for axes in plot_spread(training, test).axes]
    assert dots == [training["plain"], test["plain"]]
