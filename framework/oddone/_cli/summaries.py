"""What the commands say of a model and of its verdicts."""

from collections import defaultdict
from typing import Any

import attrs
import click

from oddone._api.results import Tally
from oddone._cli.terminal import print_table, say
from oddone._fitting.model import Fitted
from oddone._text import printable

_NAMES_SHOWN = 12


def threshold_facts(fitted: Fitted) -> dict[str, Any]:
    threshold = attrs.asdict(fitted.threshold)
    landscape = threshold.pop("landscape")
    threshold |= {
        "use": fitted.recipe.threshold.use,
        "held_out_rate": fitted.held_out_rate,
        "held_out_rows": len(fitted.state.normal_scores),
    }
    return {"threshold": threshold} | ({"landscape": landscape} if landscape else {})


def model_facts(fitted: Fitted) -> dict[str, Any]:
    state = fitted.state
    return {
        "recipe": fitted.recipe.to_dict(),
        **threshold_facts(fitted),
        "suspect_labels": state.suspect_labels,
        "training_rows": state.rows,
        "labelled_anomalies": state.anomalies,
        "columns": {column.name: column.role for column in state.schema.columns},
        "notes": fitted.notes,
    }


def tally_facts(tally: Tally) -> dict[str, Any]:
    oddest = tally.oddest.astype(object).where(tally.oddest.notna(), None).to_dict("records")
    return {"rows": tally.rows, "flagged": tally.flagged, "oddest": oddest}


def _some(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def print_columns(fitted: Fitted) -> None:
    schema, roles = fitted.state.schema, defaultdict(list)
    for column in schema.columns:
        roles[column.role].append(column.name)
    if schema.baskets:
        say(f"  baskets of {len(schema.items):,} distinct items")
    for role, names in roles.items():
        say(f"  {role}: {_some(names)}")


def print_recipe(fitted: Fitted) -> None:
    lines = ["# The recipe chosen. Save it, edit it, and pass it to --recipe."]
    lines += str(fitted.recipe).split("\n")
    click.echo("\n".join(map(printable, lines)))


def print_model(fitted: Fitted) -> None:
    state = fitted.state
    detectors = " + ".join(step.use for step in fitted.recipe.detectors)
    labelled = f", {state.anomalies:,} of them labelled anomalies" if state.anomalies else ""
    say(f"Fitted {detectors} on {state.rows:,} rows{labelled}.")
    print_columns(fitted)
    print_threshold(fitted)
    if state.suspect_labels:
        rows = _some(list(map(str, state.suspect_labels)))
        say(f"Labels that look wrong, most doubtful first: rows {rows}.")


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def print_threshold(fitted: Fitted, err: bool = False) -> None:
    threshold = fitted.threshold
    say(
        f"Threshold {threshold.value:.4g} ({fitted.recipe.threshold.use}), for a false-alarm rate "
        f"of {percent(threshold.rate)}; it flags {percent(fitted.held_out_rate)} of the "
        f"{len(fitted.state.normal_scores):,} normal rows that set it.",
        err,
    )
    if landscape := threshold.landscape:
        say(f"Anomalies should score about {landscape.mean:.4g} (sd {landscape.sd:.3g}).", err)
    if threshold.miss_rate is not None:
        say(f"Expected miss rate: {percent(threshold.miss_rate)}.", err)


def print_count(tally: Tally, err: bool = False) -> None:
    share = percent(tally.flagged / max(tally.rows, 1))
    say(f"Flagged {tally.flagged:,} of {tally.rows:,} rows ({share}).", err)


def print_oddest(tally: Tally, limit: int = 10) -> None:
    if not tally.flagged:
        return
    table = tally.oddest.head(limit).drop(columns=["anomaly", "p_value"])
    table = table.assign(score=table["score"].map("{:.4g}".format))
    say()
    print_table(list(table.columns), table.astype(object).fillna("").itertuples(index=False))
    if tally.flagged > limit:
        say(f"... and {tally.flagged - limit:,} more.")
    say()
