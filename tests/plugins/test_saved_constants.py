"""A constant that acts at score time is saved in the record, so tuning it spares saved models."""

import attrs
import numpy as np
import pytest

from oddone._model.records import pack_record, unpack_record
from oddone.contracts import Context, Features, Labels, Transactions
from oddone_forest import _forest
from oddone_gaussian import _clusters, _local
from oddone_krimp import _compressors, _state
from oddone_pack import _greedy, _pack
from oddone_svdd import _learners

RNG = np.random.default_rng(0)
VALUES = RNG.integers(4, size=(200, 3)).astype(float)
# SVDD's floor acts only where anomalies lie among the normal rows.
LABELS = Labels(VALUES.sum(axis=1) == 4)
PROBES = Features(np.vstack([VALUES, RNG.normal(2, 3, (200, 3))]))
BASKETS = Transactions.from_rows(map(np.flatnonzero, VALUES > 1))

# The component, its constant's module, the record's field, and the value that older files get.
CONSTANTS = [
    (_local.LocalGaussian(), _local, "ridge", 0.3),
    (_local.LocalGaussian(), _local, "least_square", 1e-8),
    (_local.LocalGaussian(), _local, "jitter", 1e-6),
    (_clusters.Gaussian(), _clusters, "least_square", 1e-8),
    (_forest.Forest(trees=4), _forest, "per_deviation", 0.25),
    (_learners.Svdd(), _learners, "floor", 1e-3),
    (_pack.Pack(), _greedy, "smoothing", 0.5),
    (_compressors.Krimp(), _state, "smoothing", 1.0),
    (_compressors.Slim(), _state, "smoothing", 1.0),
]
each_constant = pytest.mark.parametrize(
    ("component", "module", "field", "original"),
    CONSTANTS,
    ids=[f"{type(component).__name__}-{field}" for component, _, field, _ in CONSTANTS],
)


def fit(component):
    if isinstance(component, _pack.Pack | _compressors.Krimp | _compressors.Slim):
        return component.fit(BASKETS, Context())
    return component.fit(Features(VALUES), LABELS, Context())


def scores(record):
    return (record.bits(BASKETS) if hasattr(record, "bits") else record.distances(PROBES)).tolist()


@each_constant
def test_tuning_changes_new_records_only(component, module, field, original, monkeypatch):
    record = fit(component)
    before, saved = scores(record), pack_record(record)
    monkeypatch.setattr(module, f"_{field.upper()}", 0.125)
    assert scores(unpack_record(*saved, type(record))) == before
    assert getattr(fit(component), field) == 0.125
    assert scores(attrs.evolve(record, **{field: 0.125})) != before


@each_constant
def test_a_file_without_the_field_gets_the_original_value(component, module, field, original):
    record = fit(component)
    tree, arrays = pack_record(record)
    del tree[field]
    assert getattr(unpack_record(tree, arrays, type(record)), field) == original


@each_constant
def test_a_damaged_constant_is_refused(component, module, field, original):
    record = fit(component)
    for value in (-1.0, np.nan, np.inf):
        with pytest.raises(ValueError, match="finite"):
            attrs.evolve(record, **{field: value})
