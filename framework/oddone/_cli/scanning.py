"""`oddone scan`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from oddone._cli.options import PATH, job, settings_of, shared


@click.command()
@click.argument("file", type=PATH)
@click.option("-o", "--output", type=PATH, metavar="CSV", help="Also write every row's score.")
@shared("recipe set ignore encoding report seed jobs scheduler json")
def scan(file: Path, output: Path | None, **flags: Any) -> None:
    """List the odd rows within FILE, oddest first, with no set-up.

    Each row is judged by a model of the other rows. A row is flagged when it lies beyond the reach
    of the scores' tail; no false-alarm rate is promised.
    """
    from oddone._api import scanning
    from oddone._api.results import ODDEST, deliver
    from oddone._api.training import DEFAULT_RECIPE
    from oddone._cli import summaries, terminal
    from oddone._reports.scores_file import scores_writer
    from oddone._storage.outputs import Outputs

    plan = scanning.scan_plan(flags["recipe"] or DEFAULT_RECIPE, settings_of(flags))
    with Outputs([file, flags["recipe"]]) as outputs, job(flags) as context:
        report = flags["report"] and outputs.draft(flags["report"])
        with scores_writer(outputs.draft(output)) if output else nullcontext() as write:
            verdicts = scanning.scan(file, plan, context)
            fitted = verdicts.fitted
            tally = deliver(fitted, [verdicts], context, write, report, file.name)
        for note in fitted.notes:
            context.note(note)
    if flags["json"]:
        terminal.print_json(summaries.model_facts(fitted) | summaries.tally_facts(tally))
        return
    detectors = " + ".join(step.use for step in fitted.recipe.detectors)
    terminal.say(f"Scanned {tally.rows:,} rows with {detectors}.")
    summaries.print_columns(fitted)
    if tally.flagged:
        summaries.print_count(tally)
        summaries.print_oddest(tally, ODDEST)
    else:
        terminal.say("Nothing stands out: every score is within the reach of ordinary rows.")
        terminal.say("To list the oddest 1% anyway, add --set threshold.use=quantile.")
    if output:
        terminal.say(f"Wrote {output}.")
