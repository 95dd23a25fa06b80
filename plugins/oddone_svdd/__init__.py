"""Support vector data description, with labelled anomalies and memberships."""

from collections.abc import Mapping
from pathlib import Path

from oddone.contracts import BoundaryLearner, NamedRecipe, hookimpl
from oddone_svdd import _learners


@hookimpl
def oddone_boundary_learners() -> Mapping[str, type[BoundaryLearner]]:
    return {
        "svdd": _learners.Svdd,
        "soft-svdd": _learners.SoftSvdd,
        "bi-soft-svdd": _learners.BiSoftSvdd,
        "cuckoo-svdd": _learners.CuckooSvdd,
    }


@hookimpl
def oddone_recipes() -> Mapping[str, NamedRecipe]:
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("recipes/*.toml"))}
