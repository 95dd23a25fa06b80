"""Prediction by partial matching (Cleary and Witten, 1984), with Witten and Bell's escapes (1991).

After a context c that was followed n(c) times, by t(c) distinct symbols, a symbol s has the chance

    P(s | c) = (n(c, s) + t(c) P(s | c without its oldest event)) / (n(c) + t(c))

and below the empty context all symbols are equally likely. The symbols are the events and the end.
"""

import numpy as np
from attrs import frozen

from oddone.contracts import Context, Sequences, option, within
from oddone_ppm._contexts import Contexts, Score


@frozen(kw_only=True)
class Ppm:
    """Codes each event of a sequence by the few events before it."""

    order: int = option(3, "The most events that make a context.", within(0, 16))
    score: Score = option(
        "total",
        "A sequence's bits, its bits for each event, or the bits of its costliest event less the "
        "log2 of its length. Only the total grows with the length.",
    )

    def fit(self, data: Sequences, context: Context) -> Contexts:
        # One more symbol ends each row. As a context, it stands for the row's start.
        size, lengths = data.n_events + 1, np.diff(data.indptr) + 1
        symbols = np.insert(data.events, data.indptr[1:], size - 1).astype(np.int64)
        weights = np.repeat(data.weights, lengths)
        places = np.arange(len(symbols)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
        # Each symbol's context so far, and its chance there. Context 0 is the empty one.
        states, chances = np.zeros(len(symbols), np.int64), np.full(len(symbols), 1 / size)
        shorter, escapes, keys, bits, targets = [np.array([-1])], [], [], [], []
        # Each round counts the contexts of one order, which are numbered from `first`. `growing`
        # lists the symbols whose context is that long.
        growing, first = np.arange(len(symbols)), 0
        for order in range(self.order + 1):
            pairs, where, which = np.unique(
                states[growing] * size + symbols[growing], return_index=True, return_inverse=True
            )
            # In the formula above: `counts` is n(c, s), `totals` is n(c), and `kinds` is t(c).
            counts, own = np.bincount(which, weights[growing]), pairs // size - first
            totals, kinds = np.bincount(own, counts), np.bincount(own)
            found = (counts + kinds[own] * chances[growing[where]]) / (totals + kinds)[own]
            chances[growing] = found[which]
            escapes.append(np.log2(1 + totals / kinds))
            keys.append(pairs)
            bits.append(-np.log2(found))
            # A pair leads to the context of the symbol after any one of its occurrences.
            following = (growing[where] + 1) % len(symbols)
            if order < self.order:
                # A context grows by the symbol before it, unless it reaches the start already.
                first, growing = first + len(totals), growing[places[growing] >= order]
                longer, numbers = np.unique(
                    states[growing] * size + symbols[growing - order - 1], return_inverse=True
                )
                states[growing] = first + numbers
                shorter.append(longer // size)
            targets.append(states[following])
            if not len(growing):
                break
        return Contexts(
            size,
            int(states[0]),
            np.concatenate(shorter),
            np.concatenate(escapes),
            np.concatenate(keys),
            np.concatenate(bits),
            np.concatenate(targets),
            self.score,
        )
