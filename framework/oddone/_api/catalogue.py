"""What is installed, and adding to it."""

from typing import Any

from oddone._recipes.catalogue import components, named_recipes
from oddone._recipes.plan import RecipeSource, make_plan
from oddone._recipes.recipe import Recipe
from oddone._recipes.registry import installed
from oddone.contracts import Profile


def register(name: str, component: type, *, kind: str) -> None:
    """Let recipes in this process name a component that is not packaged, as in a notebook."""
    installed().register(kind, name, component)


def plugins() -> list[dict[str, Any]]:
    """Each installed component: its name, kind, distribution, version, summary and options."""
    return components(installed())


def recipes() -> list[dict[str, str]]:
    """Each named recipe: its name, distribution and summary."""
    return named_recipes(installed())


def recipe(source: RecipeSource) -> Recipe:
    """A recipe with every default filled in. `auto` chooses for 1,000 rows of 10 numbers."""
    return make_plan(source, {}, installed()).choose(Profile(rows=1000, numbers=10))
