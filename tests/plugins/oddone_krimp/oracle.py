"""Krimp in plain Python, straight from its definitions. Every trial covers every row again."""

from collections import Counter
from functools import cache
from itertools import combinations
from math import log2

TIE = 1e-6


class Oracle:
    def __init__(self, data):
        self.rows = [frozenset(row.tolist()) for row in data]
        self.weights = data.weights.tolist()
        self.support = cache(self._support)
        self.items = sorted(range(data.n_items), key=lambda item: -self._support({item}))
        self.rank = {item: rank for rank, item in enumerate(self.items)}
        supports = {item: self._support({item}) for item in self.items}
        total = sum(supports.values())
        self.standard = {item: log2(total / count) for item, count in supports.items() if count}

    def _support(self, itemset):
        return sum(w for row, w in zip(self.rows, self.weights, strict=True) if itemset <= row)

    def ranks(self, itemset):
        return sorted(self.rank[item] for item in itemset)

    def candidates(self, minsup, closed):
        """In the standard candidate order."""
        found = set()
        for row in self.rows:
            if closed:
                found |= {row} | {row & other for other in found}
            else:
                found |= {frozenset(c) for n in range(len(row) + 1) for c in combinations(row, n)}
        frequent = [x for x in found if len(x) > 1 and self.support(x) >= minsup]
        return sorted(frequent, key=lambda x: (-self.support(x), -len(x), self.ranks(x)))

    def in_cover_order(self, patterns):
        return sorted(patterns, key=lambda x: (-len(x), -self.support(x), self.ranks(x)))

    def cover(self, row, ordered):
        used, free = [], set(row)
        for pattern in ordered:
            if pattern <= free:
                used.append(pattern)
                free -= pattern
        return used + [frozenset({item}) for item in sorted(free, key=self.rank.get)]

    def usage(self, patterns):
        usage, ordered = Counter(), self.in_cover_order(patterns)
        for row, weight in zip(self.rows, self.weights, strict=True):
            for entry in self.cover(row, ordered):
                usage[entry] += weight
        return usage

    def total_bits(self, patterns):
        usage = self.usage(patterns)
        total = usage.total()
        return sum(
            (count + 1) * log2(total / count) + sum(self.standard[item] for item in entry)
            for entry, count in usage.items()
        )

    def prune(self, patterns, before):
        """Least used first; of equals, the one accepted last."""
        doubted = set()
        while True:
            usage = self.usage(patterns)
            doubted |= {x for x in patterns if usage[x] < before[x]}
            before = usage
            if not doubted:
                return patterns
            least = min(doubted, key=lambda x: (usage[x], -patterns.index(x)))
            doubted.remove(least)
            rest = [x for x in patterns if x != least]
            if self.total_bits(rest) < self.total_bits(patterns) + TIE:
                patterns = rest

    def krimp(self, minsup, closed):
        patterns, best = [], self.total_bits([])
        for candidate in self.candidates(minsup, closed):
            if self.total_bits([*patterns, candidate]) < best - TIE:
                patterns = self.prune([*patterns, candidate], self.usage(patterns))
                best = self.total_bits(patterns)
        return self.in_cover_order(patterns)
