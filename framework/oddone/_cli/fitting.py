"""`oddone run` and `oddone fit`."""

from pathlib import Path
from typing import Any

import click

from oddone._cli.options import PATH, READING, job, plan_of, shared


@click.command()
@click.argument("recipe")
@click.option(
    "--out", type=PATH, default="oddone-out", show_default=True, metavar="DIR", help="The folder."
)
@shared(f"set {READING} seed jobs scheduler json")
def run(recipe: str, out: Path, **flags: Any) -> None:
    """Fit and score the data that a recipe names.

    Writes scores.csv, report.html and model.oddone. Without a test file, the training rows are
    judged, each by a model that never saw it.
    """
    from oddone._api.results import deliver
    from oddone._api.scoring import verdicts_of
    from oddone._api.training import train
    from oddone._cli import summaries, terminal
    from oddone._recipes.registry import installed
    from oddone._reports.scores_file import scores_writer
    from oddone._storage.model_file import write_model
    from oddone._storage.outputs import Outputs
    from oddone.contracts import InputError

    plan = plan_of(recipe, flags)
    data = plan.data
    if data.train is None:
        raise InputError('The recipe names no data. Add train = "FILE" under [data].')
    if data.test and not Path(data.test).exists():
        raise InputError(f"The test file {data.test} does not exist.")
    paths = [out / name for name in ("scores.csv", "report.html", "model.oddone")]
    with (
        Outputs([recipe, data.train, data.test, data.label_file]) as outputs,
        job(flags) as context,
    ):
        scores, report, model = map(outputs.draft, paths)
        result = train(data.train, plan, None, context)
        fitted = result.fitted
        write_model(fitted, model, installed())
        stream = (
            verdicts_of(fitted, data.test, context) if data.test else [result.out_of_fold(context)]
        )
        with scores_writer(scores) as write:
            tally = deliver(
                fitted, stream, context, write, report, Path(data.test or data.train).name
            )
        for note in fitted.notes:
            context.note(note)
    if flags["json"]:
        terminal.print_json(summaries.model_facts(fitted) | summaries.tally_facts(tally))
        return
    if plan.adaptive:
        summaries.print_recipe(fitted)
    summaries.print_model(fitted)
    summaries.print_count(tally)
    summaries.print_oddest(tally)
    terminal.say(f"Wrote {', '.join(map(str, paths))}.")


@click.command()
@click.argument("file", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, metavar="MODEL", help="The model file.")
@shared(f"recipe set {READING} report seed jobs scheduler json")
def fit(file: Path, output: Path, **flags: Any) -> None:
    """Learn what is normal from FILE, and save the model.

    The recipe is auto unless you name one. The report judges the training rows, out of fold.
    """
    from oddone._api.results import deliver
    from oddone._api.training import DEFAULT_RECIPE, train
    from oddone._cli import summaries, terminal
    from oddone._recipes.registry import installed
    from oddone._storage.model_file import write_model
    from oddone._storage.outputs import Outputs

    plan = plan_of(flags["recipe"] or DEFAULT_RECIPE, flags)
    with Outputs([file, flags["recipe"], plan.data.label_file]) as outputs, job(flags) as context:
        model, report = outputs.draft(output), flags["report"] and outputs.draft(flags["report"])
        result = train(file, plan, None, context)
        fitted = result.fitted
        write_model(fitted, model, installed())
        if report:
            deliver(fitted, [result.out_of_fold(context)], context, None, report, file.name)
        for note in fitted.notes:
            context.note(note)
    if flags["json"]:
        terminal.print_json(summaries.model_facts(fitted))
        return
    if plan.adaptive:
        summaries.print_recipe(fitted)
    summaries.print_model(fitted)
    terminal.say(f"Wrote {output}.")
