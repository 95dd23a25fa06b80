"""The checks of detectors that take `Transactions`: those of baskets, and those of a table."""

from collections.abc import Iterable
from math import isclose, isfinite

import attrs
import numpy as np

from oddone.contracts import CoveringCode, SizedCode, Transactions
from oddone.testing._detectors import DetectorSuite
from oddone.testing._samples import EXTRAS, N_ITEMS, THEMES, UNSEEN, baskets, table
from oddone.testing._suite import case, require, require_same

_PROBES = [*baskets(20, seed=1), [1, 71, 141], [*EXTRAS], [0, *UNSEEN], [], [*range(N_ITEMS)]]


def _rows(rows: Iterable[Iterable[int]]) -> Transactions:
    return Transactions.from_rows(rows, N_ITEMS)


class _ItemSuite(DetectorSuite):
    def check_scores_ignore_weights(self) -> None:
        record, rows = self.fit(), self.probes()
        weighted = attrs.evolve(rows, weights=np.arange(1.0, len(rows) + 1))
        fault = "a row's bits depend on its weight"
        require_same(self.score(record, rows), self.score(record, weighted), fault)

    def check_size_is_positive_if_offered(self) -> None:
        if isinstance(code := self.fit(), SizedCode):
            size = code.total_bits
            require(isfinite(size) and size > 0, f"total_bits is {size}")

    def check_covers_are_exact_if_offered(self) -> None:
        if not isinstance(code := self.fit(), CoveringCode):
            return
        lengths = {frozenset(pattern.items): pattern.bits for pattern in code.patterns()}
        require(
            all(frozenset([item]) in lengths for item in range(self.probes().n_items)),
            "patterns() needs a singleton for every item, seen or not",
        )
        for row, bits in zip(self.probes(), self.outcome(code), strict=True):
            with case(f"the row {row.tolist()}"):
                cover = code.cover(row)
                require(
                    sorted(item for pattern in cover for item in pattern.items) == row.tolist(),
                    "a cover must hold each of the row's items once, and no other",
                )
                require(
                    all(lengths.get(frozenset(part.items)) == part.bits for part in cover),
                    "a cover must be made of the entries of patterns()",
                )
                require(
                    isclose(sum(pattern.bits for pattern in cover), bits, abs_tol=1e-9),
                    "a cover's bits must sum to the row's",
                )


_CODED = [[0, 0, 0], [1, 1, 0], [2, 1, 1]]
_CODED_PROBES = [*_CODED, [0, 3, 0], [2, 0, 1], [3, 3, 3]]


class CodedTableSuite(_ItemSuite):
    def sample(self) -> tuple[Transactions]:
        return (table(_CODED * 30),)

    def probes(self, rows: Iterable[int] | None = None) -> Transactions:
        return table(_CODED_PROBES if rows is None else [_CODED_PROBES[row] for row in rows])

    def check_unseen_items_are_not_free(self) -> None:
        usual, unseen = self.score(self.fit(), table([[0, 0, 0], [0, 3, 0]]))
        require(unseen > usual, "a value that training never showed must cost more than the usual")

    def check_weights_count_as_repeats(self) -> None:
        if not self.labelled:
            weighted = attrs.evolve(table(_CODED * 10), weights=[5, 1, 1] * 10)
            repeated = table([*[_CODED[0]] * 5, *_CODED[1:]] * 10)
            fault = "a row of weight 5 must count as 5 such rows"
            require_same(self.outcome(self.fit(repeated)), self.outcome(self.fit(weighted)), fault)


class BasketSuite(_ItemSuite):
    def sample(self) -> tuple[Transactions]:
        return (_rows(baskets(200)),)

    def probes(self, rows: Iterable[int] | None = None) -> Transactions:
        return _rows(_PROBES if rows is None else (_PROBES[row] for row in rows))

    def check_odd_rows_score_higher(self) -> None:
        *usual, odd = self.score(self.fit(), _rows([*THEMES, EXTRAS[:4]]))
        require(
            odd > max(usual), "four rare items must cost more than four that are often together"
        )

    def check_unseen_items_are_not_free(self) -> None:
        rows = _rows([THEMES[0], *([*THEMES[0], item] for item in UNSEEN)])
        usual, *unseen = self.score(self.fit(), rows)
        require(min(unseen) > usual, "adding an item that training never showed must add bits")

    def check_weights_count_as_repeats(self) -> None:
        if self.labelled:
            return
        rows = baskets(80)
        weights = [5 if row[:4] == THEMES[0] else 1 for row in rows]
        repeated = [row for row, weight in zip(rows, weights, strict=True) for _ in range(weight)]
        require_same(
            self.outcome(self.fit(_rows(repeated))),
            self.outcome(self.fit(Transactions.from_rows(rows, N_ITEMS, weights))),
            "a row of weight 5 must count as 5 such rows",
        )

    def check_fractional_weights_count(self) -> None:
        def bits(weight: float) -> float:
            rows = Transactions.from_rows(THEMES[:2] * 32, N_ITEMS, [weight, 1] * 32)
            return float(self.score(self.fit(rows), _rows(THEMES[:1]))[0])

        require(
            self.labelled or bits(1 / 16) > bits(7 / 16) > bits(1),
            "rows of less weight must cost more bits",
        )

    def check_empty_rows_are_coded(self) -> None:
        with case("empty rows among others"):
            record = self.fit(_rows([[], *baskets(50), [], []]))
            self.outcome(record)
            self.score(record, _rows([[]]))
        with case("empty rows alone", may_refuse=True):
            self.outcome(self.fit(_rows([[]] * 10)))

    def check_awkward_data_is_fitted_or_refused(self) -> None:
        for description, rows in [
            ("one row", THEMES[:1]),
            ("identical rows", THEMES[:1] * 30),
            ("no item in two rows", [[item] for item in range(30)]),
        ]:
            with case(description, may_refuse=True):
                self.outcome(self.fit(_rows(rows)))
