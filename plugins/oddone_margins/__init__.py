"""A boundary that judges each feature alone."""

from collections.abc import Mapping

from oddone.contracts import BoundaryLearner, hookimpl
from oddone_margins import _margins


@hookimpl
def oddone_boundary_learners() -> Mapping[str, type[BoundaryLearner]]:
    return {"margins": _margins.Margins}
