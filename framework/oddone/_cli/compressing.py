"""`oddone compress`."""

from pathlib import Path
from typing import Any

import click

import oddone
from oddone._cli.options import PATH, READING, arguments, shared, showing

_PATTERNS_SHOWN = 20


@click.command()
@click.argument("file", type=PATH)
@shared(f"recipe set {READING} seed jobs json")
def compress(file: Path, **flags: Any) -> None:
    """Show the code table and compressed size of FILE.

    Uses the recipe's first compressor; the recipe is oc3 unless you name one. With labels and
    --normal, only the normal rows are compressed.
    """
    from oddone._cli.terminal import print_json, print_table, say

    with showing(flags):
        result = oddone.compress(file, **arguments(flags))
    if flags["json"]:
        print_json(result.to_dict())
        return
    say(
        f"{result.compressor} compressed {result.rows:,} rows from {result.standard_bits:,.0f} to "
        f"{result.total_bits:,.0f} bits ({result.total_bits / (result.standard_bits or 1):.1%})"
        f"{'' if result.counts_model else ', its model not counted,'} in {result.seconds:.2f} s."
    )
    used = sorted((p for p in result.patterns if p["usage"]), key=lambda p: -p["usage"])
    if used:
        say(f"The most used of its {len(used):,} patterns (--json lists all):")
        print_table(
            ["usage", "support", "bits", "items"],
            (
                (p["usage"], p["support"], f"{p['bits']:.2f}", ", ".join(p["items"]))
                for p in used[:_PATTERNS_SHOWN]
            ),
        )
