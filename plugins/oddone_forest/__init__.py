"""A forest that learns from labelled anomalies."""

from collections.abc import Mapping

from oddone.contracts import BoundaryLearner, hookimpl
from oddone_forest import _forest


@hookimpl
def oddone_boundary_learners() -> Mapping[str, type[BoundaryLearner]]:
    return {"forest": _forest.Forest}
