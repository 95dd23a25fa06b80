"""Sends verdicts to the output files, and keeps a tally of them."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeAlias

import pandas as pd

from oddone._explain.cell_scores import suspect_cells
from oddone._files.opening import file_name
from oddone._files.outputs import Outputs, StrPath
from oddone._files.scores_file import Write, scores_format, scores_writer
from oddone._model.fitted import Fitted
from oddone._model.verdicts import Verdicts
from oddone._reports.scores_table import scores_table
from oddone._rows.protocols import Training
from oddone.contracts import Context

Target: TypeAlias = StrPath | IO[str]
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
    write_cells: Write | None = None,
    training: Training | None = None,
) -> Tally:
    tally, page = NOTHING, None
    if report:
        from oddone._reports.report import Report

        page = Report(fitted, title, training)
    for verdicts in stream:
        table = scores_table(verdicts)
        if write:
            write(table)
        if write_cells:
            write_cells(suspect_cells(verdicts))
        if page:
            page.add(verdicts, table)
        tally = tally.plus(Tally(len(table), int(table["anomaly"].sum()), table[table["anomaly"]]))
    if page and report:
        page.write(report, context)
    return tally


class Destinations:
    """Claims the output files before any work, and then delivers to them."""

    def __init__(
        self,
        outputs: Outputs,
        scores: Target | None,
        report: StrPath | None,
        cells: Target | None = None,
    ) -> None:
        self._scores, self._cells = (_claimed(outputs, target) for target in (scores, cells))
        self._report = outputs.draft(report) if report else None

    def deliver(
        self,
        fitted: Fitted,
        stream: Iterable[Verdicts],
        data: Any,
        context: Context,
        training: Training | None = None,
    ) -> Tally:
        with ExitStack() as stack:
            scores, cells = (
                stack.enter_context(scores_writer(target)) if target else None
                for target in (self._scores, self._cells)
            )
            return deliver(
                fitted,
                stream,
                context,
                scores,
                self._report,
                file_name(data) or "",
                cells,
                training,
            )


def _claimed(outputs: Outputs, target: Target | None) -> Path | IO[str] | None:
    if not isinstance(target, str | os.PathLike):
        return target
    scores_format(Path(target))
    return outputs.draft(target)
