"""The default recipe."""

from collections.abc import Mapping

from oddone.contracts import NamedRecipe, hookimpl
from oddone_auto import _choice


@hookimpl
def oddone_recipes() -> Mapping[str, NamedRecipe]:
    return {"auto": _choice.auto}
