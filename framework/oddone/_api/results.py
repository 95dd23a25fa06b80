"""Sends verdicts to the scores file and the report, and keeps a tally of them."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from attrs import frozen

from oddone._explain import Explainer
from oddone._fitting.model import Fitted
from oddone._fitting.verdicts import Verdicts
from oddone._reports.scores_file import Write, scores_table
from oddone.contracts import Context

ODDEST = 20


@frozen(eq=False)
class Tally:
    rows: int
    flagged: int
    oddest: pd.DataFrame
    """The first lines of the scores file, were it cut to flagged rows and sorted by score."""

    def __add__(self, other: "Tally") -> "Tally":
        both = [tally.oddest for tally in (self, other) if len(tally.oddest)] or [other.oddest]
        oddest = pd.concat(both).nlargest(ODDEST, "score")
        return Tally(self.rows + other.rows, self.flagged + other.flagged, oddest)


NOTHING = Tally(0, 0, pd.DataFrame({"score": []}))


def deliver(
    fitted: Fitted,
    stream: Iterable[Verdicts],
    context: Context,
    write: Write | None = None,
    report: Path | None = None,
    title: str = "",
) -> Tally:
    explainer, tally, page = Explainer(fitted), NOTHING, None
    if report:
        from oddone._reports.report import Report

        page = Report(fitted, explainer, title)
    for verdicts in stream:
        table = scores_table(verdicts, explainer)
        if write:
            write(table)
        if page:
            page.add(verdicts, table)
        tally += Tally(len(table), int(table["anomaly"].sum()), table[table["anomaly"]])
    if page and report:
        page.write(report, context)
    return tally
