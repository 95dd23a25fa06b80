"""How rows become views: the recipe table `[encode]`, and the variations of an ensemble."""

from typing import Literal

import numpy as np
from attrs import frozen

from oddone.contracts import IntArray, option, within

# What an unseen value adds to a squared distance. Two known categories are 2 apart.
NOVELTY = 3.0
# What it costs beyond the longest code, so that it is dearer than the rarest seen value.
UNSEEN_BITS = 1.0


@frozen(kw_only=True)
class EncodeOptions:
    """How numbers become features for boundaries, and items for compressors."""

    scale: Literal["standard", "robust", "rank", "auto", "none"] = option(
        "standard",
        "Scale by mean and deviation, by median and quartiles, by normal scores of the ranks, "
        'or not at all. "auto" is rank for heavy-tailed columns, and standard for the others.',
    )
    bins: Literal["kmeans", "width", "quantile"] = option(
        "kmeans", "Cut numbers by k-means, into equal widths, or into equal counts."
    )
    max_bins: int = option(10, "The most bins in a column.", within(2, 1000))
    adjust_length: bool = option(
        False, "Score a basket by its bits beyond those expected at its length."
    )


@frozen
class Variation:
    """How one member of an ensemble sees the data."""

    seed: int = 0
    columns: float = 1.0
    shift_bins: bool = False

    def choose(self, count: int, rng: np.random.Generator) -> IntArray:
        """Which of so many columns or items it sees, ascending."""
        return np.sort(rng.permutation(count)[: max(min(2, count), round(self.columns * count))])
