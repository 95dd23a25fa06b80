"""Scores, p-values and flags for a batch of rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from attrs import frozen

from oddone._fitting.model import Fitted, Usual
from oddone._fitting.scorer import Scorer
from oddone._tables.batch import Batch
from oddone.contracts import BoolArray, Calibration, Context, FloatArray, IntArray


@frozen(eq=False)
class Judge:
    """The model that scored some rows: the saved one, or a fold's."""

    scorer: Scorer
    usual: Usual


@frozen(eq=False)
class Verdicts:
    fitted: Fitted
    batch: Batch
    shares: FloatArray
    """Each detector's share of each row's score, one line for each detector."""
    judges: tuple[Judge, ...]
    judge_of: IntArray

    def __len__(self) -> int:
        return len(self.batch)

    @property
    def scores(self) -> FloatArray:
        return np.asarray(self.shares.sum(axis=0))

    @property
    def flags(self) -> BoolArray:
        # Whatever a detector makes of it, an infinity or a stray word never passes.
        return self.fitted.threshold.flags(self.scores) | self.batch.rows.broken()

    @property
    def p_values(self) -> FloatArray:
        return Calibration(self.fitted.state.normal_scores).p_values(self.scores)

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"score": self.scores, "p_value": self.p_values, "anomaly": self.flags},
            index=self.batch.identifiers.index,
        )

    def by_judge(self, rows: IntArray) -> Iterator[tuple[Judge, IntArray]]:
        for number in np.unique(self.judge_of[rows]):
            yield self.judges[number], rows[self.judge_of[rows] == number]


def judge(fitted: Fitted, batch: Batch, context: Context) -> Verdicts:
    state = fitted.state
    shares = state.scorer.shares(batch.rows, context)
    only = Judge(state.scorer, state.usual)
    return Verdicts(fitted, batch, shares, (only,), np.zeros(len(batch), np.intp))
