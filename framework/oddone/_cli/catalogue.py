"""`oddone plugins`, `oddone recipes` and `oddone new-plugin`."""

from pathlib import Path
from typing import Any

import click

from oddone._cli.options import shared

KINDS = ("compressor", "membership", "boundary", "threshold")


@click.command()
@shared("json")
def plugins(**flags: Any) -> None:
    """List the installed components and their options."""
    from oddone._cli.terminal import print_json, say
    from oddone._recipes.catalogue import components
    from oddone._recipes.registry import installed

    listed = components(installed())
    if flags["json"]:
        print_json(listed)
        return
    for one in listed:
        source = f"{one['distribution']} {one['version']}".strip()
        say(f"{one['name']} ({one['kind']}, from {source}): {one['summary']}")
        for option in one["options"]:
            say(f"    {option['name']} = {option['shown']}: {option['help']}")
        say()


@click.command()
@click.argument("name", required=False)
@shared("json")
def recipes(name: str | None, **flags: Any) -> None:
    """List the named recipes, or print one with every default filled in."""
    from oddone._cli.options import plan_of
    from oddone._cli.terminal import print_json, print_table, say
    from oddone._recipes.catalogue import named_recipes
    from oddone._recipes.registry import installed
    from oddone.contracts import Profile

    if name is None:
        listed = named_recipes(installed())
        if flags["json"]:
            print_json(listed)
        else:
            print_table(["recipe", "from", "what it is"], [[*one.values()] for one in listed])
        return
    plan = plan_of(name, flags)
    recipe = plan.choose(Profile(rows=1000, numbers=10))
    if flags["json"]:
        print_json(recipe.to_dict())
        return
    if plan.adaptive:
        say(f"# {name} adapts to the data. This is its choice for 1,000 rows of 10 numbers.")
    click.echo(recipe, nl=False)


@click.command("new-plugin")
@click.argument("name")
@click.option(
    "--kind",
    type=click.Choice(KINDS),
    default=KINDS[0],
    show_default=True,
    help="The kind of component.",
)
def new_plugin(name: str, kind: str) -> None:
    """Start a plugin in the folder NAME, with a working component and its tests."""
    from oddone import _scaffold
    from oddone._cli.terminal import say

    folder = _scaffold.new_plugin(name, kind, Path())
    say(f"Wrote {folder}. To install and test it:")
    say(f'  cd {folder} && python -m pip install -e ".[test]" && python -m pytest')
