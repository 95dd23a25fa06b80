"""Boundaries from Gaussians: of all the normal rows, of clusters, or of each row's neighbours."""

from collections.abc import Mapping

from oddone.contracts import BoundaryLearner, hookimpl
from oddone_gaussian import _clusters, _local


@hookimpl
def oddone_boundary_learners() -> Mapping[str, type[BoundaryLearner]]:
    return {"gaussian": _clusters.Gaussian, "local-gaussian": _local.LocalGaussian}
