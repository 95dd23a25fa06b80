"""`oddone evaluate`."""

import math
from pathlib import Path
from typing import Any

import click

from oddone._cli.options import PATH, READING, job, settings_of, shared

_MAX_FLIP = 0.5


def _shares(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> tuple[float, ...]:
    shares = set()
    for word in ",".join(texts or ["0"]).split(","):
        try:
            share = float(word)
        except ValueError:
            share = math.nan
        if not 0 <= share <= _MAX_FLIP:
            raise click.BadParameter(
                f"{word!r} is not a share from 0 to {_MAX_FLIP}. Write 0,0.1 for none and 10%."
            )
        shares.add(share)
    return tuple(sorted(shares))


def _sweeps(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> dict[str, list[Any]]:
    from oddone._recipes.settings import parse_value

    words: dict[str, list[str]] = {}
    for text in texts:
        key, _equals, values = map(str.strip, text.partition("="))
        listed = [word.strip() for word in values.split(",")]
        if not all(listed):
            raise click.BadParameter(f"{text!r} must look like boundary.nu=0.1,0.2.")
        words.setdefault(key, []).extend(listed)
    return {key: list(map(parse_value, dict.fromkeys(own))) for key, own in words.items()}


@click.command()
@click.argument("file", type=PATH)
@click.option(
    "--recipe",
    "recipes",
    multiple=True,
    metavar="NAME|PATH",
    help="A named recipe or a TOML file. Repeats. Default: auto.",
)
@click.option(
    "--sweep",
    "sweeps",
    multiple=True,
    metavar="TABLE.KEY=A,B",
    callback=_sweeps,
    help="Try each of these values. Repeats, for every combination.",
)
@click.option(
    "--folds",
    type=click.IntRange(2),
    default=5,
    show_default=True,
    metavar="N",
    help="Split the rows into N folds.",
)
@click.option(
    "--repeats",
    type=click.IntRange(1),
    default=1,
    show_default=True,
    metavar="N",
    help="Split them N times, each time anew.",
)
@click.option("--each-class", is_flag=True, help="Take each class in turn as the normal one.")
@click.option("--one-class", is_flag=True, help="Train on the rows labelled normal alone.")
@click.option(
    "--flip",
    "flips",
    multiple=True,
    metavar="SHARE,SHARE",
    callback=_shares,
    help="Flip these shares of each class's training labels, as in 0,0.1,0.3.",
)
@shared(f"set {READING} report seed jobs scheduler json")
def evaluate(
    file: Path, recipes: tuple[str, ...], sweeps: dict[str, list[Any]], **flags: Any
) -> None:
    """Compare recipes on FILE by cross-validation.

    All recipes meet the same stratified splits, and each model is fitted and calibrated on its
    training rows alone. Without labels, only the false-alarm rate is measured.
    """
    import attrs

    from oddone._api import evaluating
    from oddone._api.training import DEFAULT_RECIPE
    from oddone._cli.terminal import print_json, print_table, say
    from oddone._evaluation.trials import Design
    from oddone._storage.outputs import Outputs

    if flags["each_class"] and flags["normal"]:
        raise click.UsageError("Give either --normal or --each-class, not both.")
    design = Design(**{name: flags[name] for name in attrs.fields_dict(Design)})
    variants = evaluating.variants_of(recipes or [DEFAULT_RECIPE], settings_of(flags), sweeps)
    inputs = [file, *recipes, variants[0].plan.data.label_file]
    with Outputs(inputs) as outputs, job(flags) as context:
        report = flags["report"] and outputs.draft(flags["report"])
        evaluation = evaluating.evaluate(file, variants, design, context)
        if report:
            from oddone._reports.evaluation import write_report

            write_report(evaluation, file.name, report)
        for note in evaluation.notes:
            context.note(note)
    if flags["json"]:
        print_json(evaluation.to_dict())
        return
    say(evaluation.method())
    if design.each_class:
        say()
        say("Each class, over its folds:")
        print_table(*evaluation.table(by_class=True))
    say()
    print_table(*evaluation.table())
    say()
    say(evaluation.legend())
    if report:
        say(f"Wrote {flags['report']}.")
