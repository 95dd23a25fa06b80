"""The checks of detectors that take `Sequences`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from oddone.contracts import Sequences, SharingRecord
from oddone.testing._detectors import DetectorSuite
from oddone.testing._suite import case, require, require_same

_EVENTS, _UNSEEN = 7, 6
_USUAL = [0, 1, 2, 3, 4]


def _orders(count: int, seed: int = 0) -> list[list[int]]:
    """A process in which one step may be repeated, and one more may end it."""
    rng = np.random.default_rng(seed)
    return [[0, 1, *[2] * rng.integers(1, 4), 3, 4, *[5] * rng.integers(2)] for _ in range(count)]


def _rows(rows: Iterable[Iterable[int]], weights: ArrayLike | None = None) -> Sequences:
    return Sequences.from_rows(rows, _EVENTS, weights)


_PROBES = [*_orders(10, 1), [], [4], _USUAL[::-1], [_UNSEEN] * 3, _USUAL * 40, []]


class SequenceSuite(DetectorSuite):
    def sample(self) -> tuple[Any, ...]:
        return (_rows(_orders(200)),)

    def probes(self, rows: Iterable[int] | None = None) -> Sequences:
        return _rows(_PROBES if rows is None else (_PROBES[row] for row in rows))

    def check_unseen_events_are_not_free(self) -> None:
        usual, odd = self.score(self.fit(), _rows([_USUAL, [0, 1, 2, _UNSEEN, 3, 4]]))
        require(odd > usual, "an event that training never showed must raise the score")

    def check_order_counts(self) -> None:
        usual, odd = self.score(self.fit(), _rows([_USUAL, _USUAL[::-1]]))
        require(odd > usual, "a reversed sequence must score higher; or else take Transactions")

    def check_weights_count_as_repeats(self) -> None:
        if self.labelled:
            return
        rows = _orders(80)
        weights = [5 if row[-1] == 5 else 1 for row in rows]
        repeated = [row for row, weight in zip(rows, weights, strict=True) for _ in range(weight)]
        require_same(
            self.outcome(self.fit(_rows(repeated))),
            self.outcome(self.fit(_rows(rows, weights))),
            "a row of weight 5 must count as 5 such rows",
        )

    def check_shares_fit_the_events_if_offered(self) -> None:
        record, rows = self.fit(), self.probes()
        if isinstance(record, SharingRecord):
            shares = record.shares(rows)
            require(np.shape(shares) == rows.events.shape, "shares need a value for each event")

    def check_awkward_data_is_fitted_or_refused(self) -> None:
        for description, rows in [
            ("one row", [_USUAL]),
            ("identical rows", [_USUAL] * 30),
            ("rows of one event", [[event] for event in _USUAL]),
            ("empty rows among others", [[], *_orders(30), []]),
            ("empty rows alone", [list[int]()] * 10),
        ]:
            with case(description, may_refuse=True):
                self.outcome(self.fit(_rows(rows)))
