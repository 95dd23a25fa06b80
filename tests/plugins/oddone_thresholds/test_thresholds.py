import numpy as np
import pytest
from attrs import frozen
from hypothesis import given
from hypothesis import strategies as st

from oddone._notes import Relay
from oddone.contracts import Calibration, Context, InputError
from oddone_thresholds import oddone_threshold_strategies

NOISE = np.random.default_rng(0).normal(size=2000)


def decide(use, normal, options=None, **more):
    relay, calibration = Relay(), Calibration(np.asarray(normal, float), **more)
    strategy = oddone_threshold_strategies()[use](**options or {})
    return strategy.fit(calibration, Context(monitor=relay)), " ".join(relay.notes)


@frozen
class Anomaly:
    parts: dict

    def costs(self):
        return np.array(list(self.parts))

    def swaps(self, part):
        return np.array(list(self.parts.values())[part], float)


def test_cantelli_at_ten_percent_is_three_deviations():
    threshold, notes = decide("cantelli", [1, 3], anomalous=np.array([4.0, 5.0, 6.0, 7.0]))
    assert threshold.value == pytest.approx(5)
    assert (threshold.rate, threshold.miss_rate, notes) == (0.1, 0.5, "")


def test_cantelli_warns_when_a_few_rows_dominate():
    assert decide("cantelli", NOISE)[1] == ""
    assert "few training rows" in decide("cantelli", [*NOISE, 1000])[1]


@given(st.lists(st.integers(0, 30), min_size=9, max_size=120), st.integers(10, 99))
def test_conformal_flags_exactly_the_rows_whose_p_value_is_within_the_rate(normal, percent):
    scores = np.arange(-1, 32, 0.5)
    threshold, _ = decide("conformal", normal, {"rate": percent / 100})
    p_values = np.array([(1 + sum(n >= s for n in normal)) / (len(normal) + 1) for s in scores])
    assert Calibration(np.array(normal, float)).p_values(scores) == pytest.approx(p_values)
    assert (threshold.flags(scores) == (p_values <= percent / 100 + 1e-12)).all()


def test_conformal_by_default_takes_the_lowest_rate_that_the_rows_allow():
    assert decide("conformal", range(99)) == decide("conformal", range(99), {"rate": 0.01})
    threshold, notes = decide("conformal", range(49))
    assert (threshold.value, threshold.rate) == (48, 0.02)
    assert "needs 99" in notes


def test_scores_that_differ_in_their_last_bits_are_tied():
    threshold, _ = decide("conformal", [5.0] * 200)
    assert threshold.flags(np.array([5 + 1e-12, 5 + 1e-6])).tolist() == [False, True]


def test_quantile_leaves_its_share_above_and_owns_up_to_few_rows():
    threshold, _ = decide("quantile", NOISE, {"rate": 0.05})
    assert threshold.flags(NOISE).mean() == 0.05
    threshold, notes = decide("quantile", range(9), {"rate": 0.01})
    assert threshold.rate == 0.1
    assert "expect 10.0%" in notes


def test_landscape_weighs_swaps_by_the_papers_two_distributions():
    known = [Anomaly({1.0: [10, 11], 0.5: [20]})]
    threshold, _ = decide("landscape", [-1, 1], known=known, in_bits=True)
    # Removal goes 2^-1 to 2^-2, and insertion 2^-10 to 2^-11.
    chances, scores = np.array([4, 2, 3]) / 9, np.array([10, 11, 20])
    mean = chances @ scores
    sd = np.sqrt(chances @ (scores - mean) ** 2)
    assert (threshold.landscape.mean, threshold.landscape.sd) == pytest.approx((mean, sd))
    k = mean / (1 + sd)
    assert threshold.value == pytest.approx(k)
    assert threshold.rate == threshold.miss_rate == pytest.approx(1 / (1 + k * k))
    uniform, _ = decide("landscape", [-1, 1], {"swaps": "uniform"}, known=known, in_bits=True)
    assert uniform.landscape.mean == pytest.approx(15.25)


def test_equal_normal_curves_cross_halfway():
    options = {"balance": "normal", "swaps": "uniform"}
    threshold, notes = decide("landscape", [-1, 1], options, known=[Anomaly({1.0: [3, 5]})])
    assert (threshold.value, threshold.rate) == pytest.approx((2, 0.02275), rel=1e-3)
    assert notes == ""


def test_landscape_says_when_the_classes_overlap_or_no_anomaly_is_known():
    assert "overlap" in decide("landscape", NOISE, known=[Anomaly({1.0: [0, 1]})])[1]
    with pytest.raises(InputError, match="labelled anomaly"):
        decide("landscape", NOISE)


@pytest.mark.parametrize("tail", [NOISE, NOISE**2, np.exp(NOISE)])
def test_tail_passes_a_smooth_tail_and_flags_a_clump_beyond_it(tail):
    scores = np.append(tail, np.full(20, 5 * tail.max()))
    flags = decide("tail", scores)[0].flags(scores)
    assert flags[-20:].all()
    assert flags[:-20].mean() <= 0.003
