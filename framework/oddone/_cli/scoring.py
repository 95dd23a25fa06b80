"""`oddone score`."""

import sys
from pathlib import Path
from typing import Any

import click

import oddone
from oddone._cli.options import PATH, settings_of, shared, showing


@click.command()
@click.argument("model", type=PATH)
@click.argument("file", type=PATH)
@click.option(
    "-o",
    "--output",
    type=PATH,
    metavar="CSV",
    help="The scores file: .csv, .parquet or .jsonl. Default: CSV on standard output.",
)
@shared("set encoding cells report jobs scheduler json")
def score(model: Path, file: Path, output: Path | None, **flags: Any) -> None:
    """Judge the rows of FILE with a saved model.

    --set threshold.rate=0.05 decides anew, with no refit. If FILE is a folder of parts, each part's
    scores go to a file of its own in the folder that -o names.
    """
    from oddone._cli import summaries, terminal

    streamed = output is None and not flags["json"]
    with showing(flags):
        adjusted = oddone.load(model).with_settings(settings_of(flags))
        target = sys.stdout if streamed else output
        summary = adjusted.score_to(
            file, target, report=flags["report"], cells=flags["cells"], jobs=flags["jobs"]
        )
    facts = {
        key: fact for key, fact in adjusted.info().items() if key in ("threshold", "landscape")
    }
    if flags["json"]:
        terminal.print_json(facts | summaries.counts(summary))
        return
    summaries.print_threshold(facts, err=streamed)
    summaries.print_count(summary, err=streamed)
    if output:
        summaries.print_oddest(summary)
    summaries.print_written(output, flags["cells"], err=streamed)
