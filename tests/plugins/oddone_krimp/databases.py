"""Random databases with overlapping patterns planted in them."""

import numpy as np
from hypothesis import strategies as st

from oddone.contracts import Transactions


def planted(seed, n_rows, n_items, length, *, n_patterns=5, weighted=False):
    """Rows that join up to three patterns and a stray item. The last two items never occur."""
    rng = np.random.default_rng(seed)
    patterns = [rng.choice(n_items, rng.integers(1, length + 1)) for _ in range(n_patterns)]
    rows = [
        [item for pick in rng.choice(n_patterns, rng.integers(4)) for item in patterns[pick]]
        + rng.choice(n_items, rng.integers(2)).tolist()
        for _ in range(n_rows)
    ]
    weights = rng.integers(1, 33, n_rows) / 16 if weighted else None
    return Transactions.from_rows(rows, n_items + 2, weights)


def _planted(max_rows, n_items, length):
    seeds, n_rows = st.integers(0, 2**32), st.integers(1, max_rows)
    return st.builds(planted, seeds, n_rows, n_items, st.just(length), weighted=st.booleans())


narrow = _planted(100, st.integers(3, 10), 4)
# Rows of the widest hold more items than a word has bits, and more than two words have.
any_width = (
    narrow | _planted(40, st.integers(65, 128), 40) | _planted(30, st.integers(129, 400), 150)
)


def itemsets(code):
    """The code table without its singletons."""
    return [frozenset(pattern.items) for pattern in code.patterns() if len(pattern.items) > 1]
