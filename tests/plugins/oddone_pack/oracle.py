"""GreedyPack at its plainest. A leaf is its tree's item and a path of (item, held) pairs."""

from math import log2, pi, sqrt


def reaches(row, path):
    return all((item in row) == held for item, held in path)


def counts(rows, target, path):
    return [
        sum(weight for row, weight in rows if reaches(row, [*path, (target, held)]))
        for held in (False, True)
    ]


def leaf_bits(rows, target, path):
    pair = counts(rows, target, path)
    n = sum(pair)
    regret = log2(sqrt(pi * n / 2) + 2 / 3 + sqrt(2 * pi / n) / 24)
    return 1 + regret - sum(count * log2(count / n) for count in pair if count)


def depends(leaves, item, other):
    tested = {test for target, path in leaves if target == item for test, _ in path}
    return item == other or any(depends(leaves, test, other) for test in tested)


def greedy_pack(rows):
    """The leaves as (target, path), and the total bits, for (set of items, weight) rows."""
    items = sorted(set().union(*(row for row, _ in rows)))
    price = 1 + log2(max(len(items), 1))
    leaves = [(item, ()) for item in items]
    while True:
        splits = []
        for target, path in leaves:
            for test in items:
                paths = [(*path, (test, held)) for held in (False, True)]
                if depends(leaves, test, target):
                    continue
                if all(sum(counts(rows, target, child)) for child in paths):
                    after = price + sum(leaf_bits(rows, target, child) for child in paths)
                    gain = round(leaf_bits(rows, target, path) - after, 6)
                    splits.append((gain, target, path, paths))
        gain, target, path, paths = max(splits, key=lambda s: s[0], default=(0, 0, (), ()))
        if gain <= 0:
            data_bits = sum(leaf_bits(rows, *leaf) for leaf in leaves)
            return leaves, data_bits + price * (len(leaves) - len(items))
        leaves.remove((target, path))
        leaves += [(target, child) for child in paths]


def nodes_testing_the_rarest(rows, leaves):
    supports = {target: counts(rows, target, ())[1] for target, _ in leaves}
    nodes = {
        (target, path[:depth], test)
        for target, path in leaves
        for depth, (test, _) in enumerate(path)
    }
    rarest = [item for item in supports if supports[item] == min(supports.values())]
    return max((sum(test == item for *_, test in nodes) for item in rarest), default=0)


def bits(rows, leaves, row, n_items):
    unseen = [(item, ()) for item in set(range(n_items)) - {target for target, _ in leaves}]
    total = 0
    for target, path in leaves + unseen:
        if reaches(row, path):
            pair = counts(rows, target, path)
            new = target in row and (target, path) in unseen
            times = 1 + nodes_testing_the_rarest(rows, leaves) if new else 1
            total -= times * log2((pair[target in row] + 0.5) / (sum(pair) + 1))
    return total
