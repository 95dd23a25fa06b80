"""Boundaries that give each value its own oddness, and add those of a row up."""

from collections.abc import Mapping

from oddone.contracts import BoundaryLearner, hookimpl
from oddone_margins import _cbrw, _margins


@hookimpl
def oddone_boundary_learners() -> Mapping[str, type[BoundaryLearner]]:
    return {"margins": _margins.Margins, "cbrw": _cbrw.Cbrw}
