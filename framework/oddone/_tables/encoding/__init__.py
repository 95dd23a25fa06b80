"""Typed rows as transactions for compressors, or as features for boundaries."""

from oddone._tables.encoding.features import FeatureEncoder, fit_features
from oddone._tables.encoding.items import Encoded, ItemEncoder, Variation, fit_items
from oddone._tables.encoding.options import EncodeOptions

__all__ = [
    "EncodeOptions",
    "Encoded",
    "FeatureEncoder",
    "ItemEncoder",
    "Variation",
    "fit_features",
    "fit_items",
]
