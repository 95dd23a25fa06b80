"""Pack (Tatti and Vreeken, "Finding Good Itemsets by Packing Data", ICDM 2008)."""

from attrs import frozen

from oddone.contracts import Context, Transactions, at_least, option, within
from oddone_pack._trees import Trees


@frozen(kw_only=True)
class Pack:
    """Codes each item, present or absent, by a decision tree over the other items."""

    max_items: int = option(
        2000,
        "How many of the most frequent items the trees relate. The rest count as independent.",
        within(1, 20_000),
    )
    max_splits: int = option(
        10_000,
        "The most splits over all trees, best first. With 0, all items count as independent.",
        at_least(0),
    )

    def fit(self, data: Transactions, context: Context) -> Trees:
        from oddone_pack._greedy import greedy_pack

        return greedy_pack(data, self.max_items, self.max_splits, context)
