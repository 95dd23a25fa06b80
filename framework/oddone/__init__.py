"""Find the odd rows in a table or transaction file, at a chosen false-alarm rate, with reasons."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oddone._api.functions import fit, load, register, scan
    from oddone._api.model import Model
    from oddone._explain import Explanation
    from oddone._recipes.recipe import Recipe
    from oddone.contracts import InputError

__all__ = ["Explanation", "InputError", "Model", "Recipe", "fit", "load", "register", "scan"]

# Loaded on first use, so that `oddone --help` and importing a plugin stay quick.
_HOMES = {
    "Explanation": "_explain",
    "InputError": "contracts",
    "Model": "_api.model",
    "Recipe": "_recipes.recipe",
    "fit": "_api.functions",
    "load": "_api.functions",
    "register": "_api.functions",
    "scan": "_api.functions",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'oddone' has no attribute {name!r}")
    return getattr(import_module(f"oddone.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
