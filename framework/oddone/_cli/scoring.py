"""`oddone score`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from oddone._cli.options import PATH, job, settings_of, shared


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
@shared("set encoding report jobs scheduler json")
def score(model: Path, file: Path, output: Path | None, **flags: Any) -> None:
    """Judge the rows of FILE with a saved model.

    --set threshold.rate=0.05 decides anew, with no refit. If FILE is a folder of parts, each part's
    scores go to a file of its own in the folder that -o names.
    """
    from oddone._api.parts import score_parts
    from oddone._api.results import deliver
    from oddone._api.scoring import adjusted, verdicts_of
    from oddone._cli import summaries, terminal
    from oddone._recipes.registry import installed
    from oddone._reports.scores_file import csv_writer, scores_writer
    from oddone._storage.model_file import read_model
    from oddone._storage.outputs import Outputs

    saved = read_model(model, installed())
    streamed = output is None and not flags["json"]
    with Outputs([model, file]) as outputs, job(flags) as context:
        fitted = adjusted(saved, settings_of(flags))
        for note in fitted.decision.notes:
            context.note(note)
        if file.is_dir():
            if output is None or flags["report"]:
                raise click.UsageError("A folder of parts needs -o FOLDER, and gets no report.")
            tally = score_parts(fitted, file, output, context)
        else:
            report = flags["report"] and outputs.draft(flags["report"])
            standard = nullcontext(csv_writer(sys.stdout) if streamed else None)
            with scores_writer(outputs.draft(output)) if output else standard as write:
                stream = verdicts_of(fitted, file, context)
                tally = deliver(fitted, stream, context, write, report, file.name)
    if flags["json"]:
        terminal.print_json(summaries.threshold_facts(fitted) | summaries.tally_facts(tally))
        return
    summaries.print_threshold(fitted, err=streamed)
    summaries.print_count(tally, err=streamed)
    if output:
        summaries.print_oddest(tally)
        terminal.say(f"Wrote {output}.")
