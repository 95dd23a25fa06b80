"""The histogram's axis and counts, and the helpers that every page shares."""

import math

import matplotlib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddone._reports.axis import Axis
from oddone._reports.histogram import Histogram, Panel
from oddone._reports.page import number, percent
from oddone._reports.score_counts import ScoreCounts
from oddone._reports.svg import chart
from oddone.contracts import Landscape, Threshold

NORMAL = np.sort(np.random.default_rng(0).normal(30, 3, 1000))
score = st.floats(-1e15, 1e15) | st.floats(-10, 10) | st.sampled_from([0.0, 1.0, 1 + 1e-12])
scores = st.lists(score, min_size=1, max_size=30).map(np.array)


def histogram(normal, scored, threshold):
    counts = ScoreCounts.around(normal).plus(scored, threshold.flags(scored))
    return Histogram(
        (Panel("Rows", counts, "blue", "red", threshold.landscape),), normal, threshold
    )


@given(scores, scores, scores, score, st.sampled_from([36, 80]))
def test_any_scores_get_an_axis_with_an_edge_at_the_threshold(normal, shown, marks, cut, bins):
    axis = Axis.of(normal, shown, marks, cut, bins)
    assert (np.diff(axis.edges) > 0).all()
    assert axis.edges[0] < shown.min() <= shown.max() <= axis.edges[-1]
    assert cut in axis.edges
    assert bins <= axis.bins <= 1.5 * bins
    labels = list(axis.ticks(4).values())
    assert len(set(labels)) == len(labels) >= 2


@pytest.mark.parametrize("far", [1e3, 1e12, -1e12, 1e300])
@pytest.mark.parametrize("cut", [40.0, 1e9])
def test_a_far_score_leaves_room_for_the_ordinary_ones(far, cut):
    axis = histogram(NORMAL, np.append(NORMAL, far), Threshold(cut, 0.1)).axis()
    low, high = axis.place(np.quantile(NORMAL, [0.05, 0.95]))
    assert high - low > axis.bins / 6
    assert axis.edges[0] < far < axis.edges[-1]


def test_a_second_hump_is_drawn_to_scale():
    assert not histogram(NORMAL, np.append(NORMAL, NORMAL + 100), Threshold(40, 0.1)).squeezed


@pytest.mark.parametrize("tied", [0.0, -4.0, 1e12])
def test_tied_scores_pass_and_are_drawn_left_of_the_threshold(tied):
    scored = np.array([tied] * 5 + [tied + 1e-11 * abs(tied), tied + 1 + abs(tied)])
    plot = histogram(np.full(50, tied), scored, Threshold(tied, 0.1, 0.1, Landscape(tied, 0.0)))
    every, flagged = ([at for at, _ in bars] for _, bars in plot.panels[0].bars(plot.axis(), tied))
    assert every[0] < plot.axis().place(tied) <= every[1]
    assert (len(every), flagged) == (2, every[1:])


def test_cantellis_lines_stand_where_the_paper_puts_them_and_yield_to_the_threshold():
    mean, deviation = NORMAL.mean(), NORMAL.std()
    plot = histogram(NORMAL, np.append(NORMAL, 65), Threshold(mean + 3 * deviation, 0.1))
    assert plot.cantelli_lines(plot.axis()) == pytest.approx(
        {0.05: mean + math.sqrt(19) * deviation, 0.01: mean + math.sqrt(99) * deviation}
    )


def test_a_million_scores_are_counted_in_little_room():
    rng, counts, every = np.random.default_rng(0), ScoreCounts.around(NORMAL), []
    for _ in range(10):
        every.append(30 + 3 * rng.standard_cauchy(100_000))
        counts = counts.plus(every[-1], every[-1] > 40)
    every = np.concatenate(every)
    assert len(counts.scores) < 10_000
    assert (counts.total, counts.flagged) == (1_000_000, (every > 40).sum())
    assert counts.quantile(0.9) == pytest.approx(np.quantile(every, 0.9), abs=0.05)


def test_a_chart_keeps_text_as_text_and_leaves_matplotlib_as_it_was():
    with matplotlib.rc_context({"text.usetex": True}):
        before = dict(matplotlib.rcParams.copy())
        markup = chart(lambda figure: figure.text(0, 0, r"<b>$\no$ 名"), 200, 100, '"><i>')
        assert dict(matplotlib.rcParams.copy()) == before
    assert r">&lt;b&gt;$\no$ 名</text>" in markup
    assert "<i>" not in markup


def test_numbers_and_shares_read_plainly():
    values = [0.0, -0.0, 0.012345, 49.97, 999.7, 23529.4, -1e12, 3e-7]
    assert " ".join(map(number, values)) == "0 0 0.0123 50 1,000 23,529 -1e12 3e-7"
    shares = [0, 0.00001, 0.0124, 0.1, 0.9996, 1]
    assert " ".join(map(percent, shares)) == "0% 0.001% 1.2% 10% 99.96% 100%"
