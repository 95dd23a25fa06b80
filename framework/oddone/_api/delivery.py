"""Sends verdicts to the scores file and the report, and keeps a tally of them."""

import os
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any, NamedTuple

import pandas as pd

from oddone._explain.explainer import Explainer
from oddone._files.opening import file_name
from oddone._files.outputs import Outputs, StrPath
from oddone._files.scores_file import Write, scores_format, scores_writer
from oddone._model.fitted import Fitted
from oddone._model.verdicts import Verdicts
from oddone._reports.scores_table import scores_table
from oddone.contracts import Context

ODDEST = 20


class Tally(NamedTuple):
    rows: int
    flagged: int
    oddest: pd.DataFrame
    """The flagged lines of the scores file that score highest."""

    def plus(self, other: "Tally") -> "Tally":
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
        tally = tally.plus(Tally(len(table), int(table["anomaly"].sum()), table[table["anomaly"]]))
    if page and report:
        page.write(report, context)
    return tally


class Destinations:
    """Claims the scores file and the report before any work, and then delivers to them."""

    def __init__(
        self, outputs: Outputs, scores: StrPath | IO[str] | None, report: StrPath | None
    ) -> None:
        self._scores = outputs.draft(scores) if isinstance(scores, str | os.PathLike) else scores
        self._report = outputs.draft(report) if report else None
        if isinstance(self._scores, Path):
            scores_format(self._scores)

    def deliver(
        self, fitted: Fitted, stream: Iterable[Verdicts], data: Any, context: Context
    ) -> Tally:
        with scores_writer(self._scores) if self._scores else nullcontext() as write:
            return deliver(fitted, stream, context, write, self._report, file_name(data) or "")
