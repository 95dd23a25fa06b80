"""Nearest-neighbour data description."""

from collections.abc import Mapping
from pathlib import Path

from oddone.contracts import BoundaryLearner, NamedRecipe, hookimpl
from oddone_nndd import _learner, _sampled


@hookimpl
def oddone_boundary_learners() -> Mapping[str, type[BoundaryLearner]]:
    return {"nndd": _learner.Nndd, "lesinn": _sampled.Lesinn}


@hookimpl
def oddone_recipes() -> Mapping[str, NamedRecipe]:
    return {"nndd": Path(__file__).parent / "recipes" / "nndd.toml"}
