"""The recipe table `[encode]`."""

from typing import Literal

from attrs import frozen

from oddone.contracts import option, within


@frozen(kw_only=True)
class EncodeOptions:
    """How numbers become features for boundaries, and items for compressors."""

    scale: Literal["standard", "robust", "none"] = option(
        "standard", "Scale by mean and deviation, by median and quartiles, or not at all."
    )
    bins: Literal["kmeans", "width", "quantile"] = option(
        "kmeans", "Cut numbers by k-means, into equal widths, or into equal counts."
    )
    max_bins: int = option(10, "The most bins in a column.", within(2, 1000))
    adjust_length: bool = option(
        False, "Score a basket by its bits beyond those expected at its length."
    )
