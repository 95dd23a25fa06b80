"""Runs benchmarks and prints their tables: `python tests/benchmarks [NAME]...`."""

import ast
import importlib
import json
import logging
import sys
from pathlib import Path

import click
from rich import box
from rich.console import Console
from rich.table import Table

HERE = Path(__file__).parent
sys.path.insert(1, str(HERE.parent))


def benchmarks():
    """The modules here that have a `run`, each with its summary."""
    trees = {
        path.stem: ast.parse(path.read_text("utf-8")) for path in sorted(HERE.glob("[!_]*.py"))
    }
    return {
        name: (ast.get_docstring(tree) or "").partition("\n")[0]
        for name, tree in trees.items()
        if any(getattr(node, "name", "") == "run" for node in tree.body)
    }


def cell(value):
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.4g}"
    return "" if value is None else str(value)


# Together these end within ten minutes.
HEADLINE = ("streaming", "one_row", "start", "sequence_speed", "growth")


@click.command(epilog="\b\n" + "\n".join(f"{k:20} {v}" for k, v in benchmarks().items()))
@click.argument("names", nargs=-1, type=click.Choice(list(benchmarks())), metavar="[NAME]...")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each table.")
@click.option("--headline", is_flag=True, help="Run those that give the headline ratios of speed.")
def main(names, as_json, headline):
    """Run the named benchmarks, or all. They read the public data sets in ../shared."""
    from shared_data import SHARED

    logging.getLogger("oddone").setLevel(logging.ERROR)
    if not SHARED.exists():
        raise click.ClickException(f"The benchmarks need the public data sets in {SHARED}.")
    for name in names + HEADLINE * headline or benchmarks():
        rows = importlib.import_module(name).run()
        if as_json:
            click.echo(json.dumps({name: rows}, default=float))
            continue
        columns = list(dict.fromkeys(key for row in rows for key in row))
        table = Table(*map(str, columns), box=box.MARKDOWN)
        for row in rows:
            table.add_row(*(cell(row.get(column)) for column in columns))
        click.echo(f"## {name}: {benchmarks()[name]}")
        Console(width=400, markup=False).print(table)


if __name__ == "__main__":
    main()
