"""Symbols and numbers as targets of the search, and the code that each makes of its chain."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from attrs import evolve

from oddone.contracts import FloatArray, IntArray
from oddone_cells import _loops
from oddone_cells._arrays import joint_keys, totals
from oddone_cells._numbers import Forecast, NumberCode, NumberStep, evidence_after
from oddone_cells._ruler import Ruler
from oddone_cells._sample import Given, Sample
from oddone_cells._search import Chain
from oddone_cells._symbols import SymbolCode, SymbolStep

Grid = tuple[tuple[float, ...], ...]

# No context is surer of a number than this share of its column's deviation.
_FLOOR = 0.03
# Training positions are clipped here, so that one gross cell does not blind its context.
_CLIP = 6.0
# A context of so many rows may have a longer tail than the column's others. The limit keeps its
# wrong cells from excusing each other.
_STRETCH_ROWS, _MOST_STRETCH = 50, 1.6
_GAUSSIAN_PERCENTILE_99 = 2.33
# The tails with which contexts are compared, and those among which the chosen code is fitted.
_SEARCH_FREEDOM, _SEARCH_SCALE = 4.0, 0.6
_TAILS: list[dict[str, Any]] = [
    {"freedom": freedom, "scale": scale}
    for freedom, scale in product((4.0, 8.0, 30.0), (0.25, 0.45, 0.7, 1.0))
]
_JUMPS: list[dict[str, Any]] = [
    {"jumps": jumps, "jump": jump} for jumps, jump in product((0.01, 0.04, 0.15), (0.1, 0.3, 0.8))
]


class SymbolTarget:
    """The settings of a step are the prior, the discount and the trust of a `SymbolStep`."""

    rough: Grid = ((0.1, 2, 40), (0.1, 0.7), (0.5, 0.98))
    fine: Grid = (
        (0.03, 0.1, 0.5, 2, 8, 40, 200),
        (0, 0.1, 0.4, 0.7, 0.9),
        (0.25, 0.5, 0.75, 0.9, 0.98, 0.995, 1),
    )

    def __init__(self, sample: Sample, aspect: int, size: int) -> None:
        self._sample, self._aspect, self._size = sample, aspect, size
        self.weights = sample.weights[sample.probes]
        same, total, _ = self.tally(())
        self._new = same == 0
        # Half a new symbol is assumed, among all rows and not only the probes.
        rows = sample.weights.sum()
        self._novelty = (self.weights @ self._new / self.weights.sum() * rows + 0.5) / (rows + 1)
        known = (1 - self._novelty) * same / np.where(self._new, 1, total)
        self._base = np.where(self._new, self._novelty, known)

    def tally(self, given: Given) -> FloatArray:
        sample, out = self._sample, np.zeros((3, len(self.weights)))
        symbols, scratch = sample.symbols[self._aspect], np.zeros(self._size)
        _loops.held_out_counts(*sample.walk(given), symbols, sample.weights, scratch, out)
        return out

    def bits(self, tallies: FloatArray, settings: FloatArray) -> FloatArray:
        return _loops.symbol_bits(self._base, tallies, settings, self.weights)

    def code(self, chain: Chain, symbols: Sequence[IntArray], weights: FloatArray) -> SymbolCode:
        """The chain, counted on all the rows."""
        own, steps = symbols[self._aspect], []
        for given, settings in zip(chain.contexts, chain.settings.tolist(), strict=True):
            keys, places = np.unique(joint_keys([symbols[a] for a in given]), return_inverse=True)
            pairs, rows = np.unique(places * self._size + own, return_inverse=True)
            counts = totals(rows, weights)
            steps.append(SymbolStep(given, keys, self._size, pairs, counts, *settings))
        return SymbolCode(self._aspect, totals(own, weights), self._novelty, tuple(steps))

    def savings(self, chain: Chain, code: SymbolCode) -> FloatArray:
        return code.saving(self._base, self._new, self.chances(chain))

    def chances(self, chain: Chain) -> FloatArray:
        chances = np.empty(len(self.weights))
        _loops.symbol_chances(self._base, chain.tallies, chain.settings, chances)
        return chances


class NumberTarget:
    """The settings of a step are the two priors of a `NumberStep`."""

    rough: Grid = ((0.1, 1, 20), (2, 20))
    fine: Grid = ((0.01, 0.03, 0.1, 0.3, 1, 3, 20, 100), (1, 2, 5, 20, 100))

    def __init__(self, sample: Sample, ruler: Ruler, values: FloatArray) -> None:
        self._sample, self._ruler = sample, ruler
        positions = ruler.positions(values)
        self._present = np.isfinite(values) & ~np.isnan(positions)
        positions = np.where(self._present, positions, 0)
        self._positions = positions.clip(-_CLIP, _CLIP)
        self._sampled = self._positions[sample.rows], sample.weights * self._present[sample.rows]
        self._probed = positions[sample.rows[sample.probes]]
        self.weights = self._sampled[1][sample.probes]
        # Rounding to the column's step adds the variance of a uniform distribution.
        self._floor = _FLOOR**2 + ruler.step**2 / 12

    def tally(self, given: Given) -> FloatArray:
        out = np.zeros((3, len(self.weights)))
        _loops.held_out_moments(*self._sample.walk(given), *self._sampled, out)
        return out

    def bits(self, tallies: FloatArray, settings: FloatArray) -> FloatArray:
        tails = _SEARCH_SCALE, self._floor, _SEARCH_FREEDOM
        return _loops.number_bits(self._probed, tallies, settings, self.weights, *tails)

    def code(
        self, chain: Chain, symbols: Sequence[IntArray], weights: FloatArray
    ) -> tuple[NumberCode, FloatArray]:
        """The chain summed over all the rows, and the probes' savings."""
        present, steps = self._present, []
        positions, weights = self._positions[present], weights[present]
        for given, settings in zip(chain.contexts, chain.settings.tolist(), strict=True):
            keys = joint_keys([symbols[aspect][present] for aspect in given])
            steps.append(_number_step(given, keys, positions, weights, settings))
        means, variances, evidence = Forecast.plain(len(self.weights))
        _loops.number_forecasts(chain.tallies, chain.settings, means, variances)
        for tally, step in zip(chain.tallies, steps, strict=True):
            evidence = evidence_after(evidence, tally[0], step.spread_prior)
        forecast = Forecast(means, variances, evidence)
        code = NumberCode(self._ruler, tuple(steps), self._floor)
        probes = self._sample.rows[self._sample.probes]
        read = {aspect for given in chain.contexts for aspect in given}
        probed = [line[probes] if aspect in read else line for aspect, line in enumerate(symbols)]
        gaps = code.shortened(probed, self._probed - means)
        # The best tails depend on the jumps, so they are chosen again after those.
        for trials in (_TAILS, _JUMPS, _TAILS) if steps else (_TAILS,):
            code = min(
                (evolve(code, **trial) for trial in trials),
                key=lambda code: float(code.saving(gaps, forecast) @ self.weights),
            )
        return code, np.where(self.weights > 0, code.saving(gaps, forecast), -np.inf)


def _number_step(
    given: Given, keys: IntArray, positions: FloatArray, weights: FloatArray, priors: list[float]
) -> NumberStep:
    keys, places = np.unique(keys, return_inverse=True)
    sizes = totals(places, weights)
    means = totals(places, weights * positions) / sizes
    squares = totals(places, weights * (positions - means[places]) ** 2)
    order = np.lexsort((positions, places))
    shares = np.array([0.01, 0.25, 0.5, 0.75, 0.99])[:, None]
    wanted = np.cumsum(sizes) - (1 - shares) * sizes
    quantiles = positions[order[np.searchsorted(np.cumsum(weights[order]), wanted)]]
    gaussian = _GAUSSIAN_PERCENTILE_99 * np.sqrt(squares / sizes + _FLOOR**2)
    stretches = (np.abs(quantiles[[0, -1]] - means) / gaussian).clip(1, _MOST_STRETCH)
    moments = np.array([sizes, means, squares])
    return NumberStep(
        given, keys, moments, quantiles[1:-1], stretches * (sizes >= _STRETCH_ROWS), *priors
    )
