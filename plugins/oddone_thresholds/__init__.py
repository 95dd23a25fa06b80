"""Threshold strategies: cantelli, quantile, conformal, landscape, tail and fdr."""

from collections.abc import Mapping

from oddone.contracts import ThresholdStrategy, hookimpl
from oddone_thresholds._cantelli import Cantelli
from oddone_thresholds._fdr import Fdr
from oddone_thresholds._landscape import Balance
from oddone_thresholds._ranks import Conformal, Quantile
from oddone_thresholds._tail import Tail


@hookimpl
def oddone_threshold_strategies() -> Mapping[str, type[ThresholdStrategy]]:
    return {
        "cantelli": Cantelli,
        "conformal": Conformal,
        "fdr": Fdr,
        "landscape": Balance,
        "quantile": Quantile,
        "tail": Tail,
    }
