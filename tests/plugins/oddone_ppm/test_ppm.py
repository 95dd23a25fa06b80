from collections import Counter, defaultdict
from math import log2

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddone.contracts import Context, Sequences
from oddone_ppm._ppm import Ppm

EVENTS = 5
rows = st.lists(st.lists(st.integers(0, EVENTS - 2), max_size=9), min_size=1, max_size=8)


def steps(row, order):
    line = ["start", *row, "end"]
    return [(tuple(line[max(at - order, 0) : at]), line[at]) for at in range(1, len(line))]


def slow_bits(train, weights, order, row):
    counts = defaultdict(Counter)
    for own, weight in zip(train, weights, strict=True):
        for context, symbol in steps(own, order):
            for start in range(len(context) + 1):
                counts[context[start:]][symbol] += weight

    def chance(context, symbol):
        lower = chance(context[1:], symbol) if context else 1 / (EVENTS + 1)
        seen = counts.get(context)
        return (seen[symbol] + len(seen) * lower) / (seen.total() + len(seen)) if seen else lower

    return [-log2(chance(*step)) for step in steps(row, order)]


@given(rows, st.lists(st.integers(0, EVENTS - 1), max_size=12), st.integers(0, 5))
def test_the_bits_are_those_of_the_formula(train, row, order):
    weights = (1 + np.arange(len(train))) / 4
    code = Ppm(order=order).fit(Sequences.from_rows(train, EVENTS, weights), Context())
    bits, data = slow_bits(train, weights, order, row), Sequences.from_rows([row], EVENTS)
    expected = {"total": sum(bits), "mean": np.mean(bits), "costliest": max(bits) - log2(len(bits))}
    for score, value in expected.items():
        assert attrs.evolve(code, score=score).bits(data) == pytest.approx([value])
    assert code.shares(data) == pytest.approx([*bits[:-2], sum(bits[-2:])][: len(row)])


def test_a_record_that_would_lead_the_loops_astray_is_refused():
    code = Ppm().fit(Sequences.from_rows([[0, 1, 2]]), Context())
    with pytest.raises(ValueError, match="do not fit together"):
        attrs.evolve(code, targets=code.targets + 1000)
