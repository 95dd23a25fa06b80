"""`oddone explain`."""

from pathlib import Path
from typing import Any

import click

from oddone._cli.options import PATH, job, settings_of, shared


@click.command()
@click.argument("model", type=PATH)
@click.argument("file", type=PATH)
@click.option("--row", "rows", type=int, multiple=True, metavar="N", help="A row, from 1. Repeats.")
@click.option(
    "--delta",
    type=int,
    metavar="N",
    help="Allow N changes. Default: 3 in a repair, 1 in the fault-tolerant cover.",
)
@shared("set encoding jobs json")
def explain(
    model: Path, file: Path, rows: tuple[int, ...], delta: int | None, **flags: Any
) -> None:
    """Say why rows of FILE are odd, and what would clear them.

    Explains the flagged rows, unless you name rows.
    """
    from oddone._api.scoring import adjusted, explanations
    from oddone._cli.terminal import print_json
    from oddone._explain.records import Explanations
    from oddone._recipes.registry import installed
    from oddone._storage.model_file import read_model

    saved = read_model(model, installed())
    with job(flags) as context:
        fitted = adjusted(saved, settings_of(flags))
        found = Explanations(explanations(fitted, file, context, rows or None, not rows, delta))
    if flags["json"]:
        print_json([explanation.to_dict() for explanation in found])
    else:
        click.echo(found or "No row is flagged. Name one with --row to explain it anyway.")
