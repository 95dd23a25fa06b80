"""Reasons and whole explanations for judged rows."""

from collections.abc import Iterator

import numpy as np

from oddone._explain.baskets import BasketGuide
from oddone._explain.cells import CellGuide
from oddone._explain.guide import Guide
from oddone._explain.patterns import CodeReader
from oddone._explain.records import Certainty, Explanation, NamedPattern, Repair
from oddone._explain.repair import Attempt, descend
from oddone._fitting.covers import covering_member
from oddone._fitting.model import Fitted, Usual
from oddone._fitting.scorer import CodeMember, Detector
from oddone._fitting.verdicts import Judge, Verdicts
from oddone._tables.rows import Cells
from oddone.contracts import Calibration, InputError, IntArray

DEFAULT_CHANGES = 3
MAX_CHANGES = 20
_BATCH = 2_000
# A row is borderline within this share of the way from the usual score to the threshold.
_BORDER = 0.2


class Explainer:
    """Explains one model's verdicts. It keeps what it learns of the normal rows between batches."""

    def __init__(self, fitted: Fitted) -> None:
        self._fitted = fitted
        self._guides: dict[Usual, Guide] = {}
        self._readers: dict[CodeMember, CodeReader] = {}

    def reasons(self, verdicts: Verdicts, rows: IntArray) -> list[str]:
        """One line for each of the rows, from the detector that adds most to its score."""
        reasons: dict[int, str] = {}
        twins = _first_twins(verdicts, rows)
        for judge, judged in verdicts.by_judge(np.unique(twins)):
            loudest = verdicts.shares[:, judged].argmax(axis=0)
            for number, detector in enumerate(judge.scorer.detectors):
                alarmed = judged[loudest == number]
                for start in range(0, len(alarmed), _BATCH):
                    some = alarmed[start : start + _BATCH]
                    found = self._reasons(verdicts, judge, detector, some)
                    reasons.update(zip(some.tolist(), found, strict=True))
        return [reasons[twin] for twin in twins.tolist()]

    def _reasons(
        self, verdicts: Verdicts, judge: Judge, detector: Detector, places: IntArray
    ) -> Iterator[str]:
        guide, rows = self._guide(judge), verdicts.batch.rows.take(places)
        edits = guide.likely_edits(rows)
        # Rounded, so that the last bits of a matrix product break no tie.
        scores = detector.raw(edits.apply(rows)).astype(np.float32)
        edits = edits.take(np.lexsort((scores, edits.row)))
        bounds = np.searchsorted(edits.row, np.arange(len(rows) + 1))
        for place, start, stop in zip(places.tolist(), bounds, bounds[1:], strict=False):
            yield guide.reason(verdicts.batch, place, edits.take(slice(start, stop)))

    def explain(
        self, verdicts: Verdicts, rows: IntArray, delta: int | None = None
    ) -> Iterator[Explanation]:
        """`delta` limits the changes of both the repair and the fault-tolerant cover."""
        if delta is not None and not 1 <= delta <= MAX_CHANGES:
            raise InputError(f"delta must be from 1 to {MAX_CHANGES}, not {delta}.")
        scores, flags, batch = verdicts.scores, verdicts.flags, verdicts.batch
        calibration = Calibration(self._fitted.state.normal_scores)
        for row, reason in zip(rows.tolist(), self.reasons(verdicts, rows), strict=True):
            judge = verdicts.judges[verdicts.judge_of[row]]
            guide, one = self._guide(judge), batch.rows.take(np.array([row]))
            by_share = [judge.scorer.detectors[d] for d in np.argsort(-verdicts.shares[:, row])]
            reader = self._reader(by_share)
            cover, missing, tolerant = (
                reader.read(batch, row, delta or 1) if reader else ((), (), None)
            )
            attempts = descend(judge.scorer, guide, one, delta or DEFAULT_CHANGES)
            passing = next((attempt for attempt in attempts if self._passes(attempt)), None)
            repair = None if flags[row] else Repair(float(scores[row]), ())
            if flags[row] and passing:
                pairs = zip(passing.edits.part.tolist(), passing.edits.value.tolist(), strict=True)
                repair = Repair(passing.score, tuple(guide.change(batch, row, *p) for p in pairs))
            yield Explanation(
                row=batch.start + row + 1,
                score=float(scores[row]),
                p_value=float(calibration.p_values(scores[row : row + 1])[0]),
                threshold=self._fitted.threshold.value,
                anomaly=bool(flags[row]),
                detector=by_share[0].use,
                reason=reason,
                cover=cover,
                missing=missing,
                tolerant_cover=tolerant,
                repair=repair,
                descent=tuple(attempt.score for attempt in attempts),
                certainty=self._certainty(scores[row], passing, guide) if flags[row] else "normal",
            )

    def main_patterns(self, count: int) -> list[NamedPattern]:
        """The most used patterns of the model's first code table, if it has one."""
        reader = self._reader(list(self._fitted.state.scorer.detectors))
        return reader.main_patterns(count) if reader else []

    def _passes(self, attempt: Attempt) -> bool:
        return not (self._fitted.threshold.flags(np.array([attempt.score])) | attempt.row.broken())[
            0
        ]

    def _certainty(self, score: float, repair: Attempt | None, guide: Guide) -> Certainty:
        """Of a flagged row."""
        if repair is None or len(repair.edits) > 1 or guide.unheard_of(repair.row):
            return "true anomaly"
        threshold = self._fitted.threshold.value
        margin = _BORDER * (threshold - np.median(self._fitted.state.normal_scores))
        return "borderline" if score < threshold + margin else "recording error"

    def _guide(self, judge: Judge) -> Guide:
        if judge.usual not in self._guides:
            schema = self._fitted.state.schema
            kind = BasketGuide if schema.baskets else CellGuide
            self._guides[judge.usual] = kind(schema, judge.usual)
        return self._guides[judge.usual]

    def _reader(self, detectors: list[Detector]) -> CodeReader | None:
        member = next(filter(None, map(covering_member, detectors)), None)
        if member is None:
            return None
        return self._readers.setdefault(member, CodeReader(self._fitted.state.schema, member))


def _first_twins(verdicts: Verdicts, rows: IntArray) -> IntArray:
    """For each of the rows, the first among them that must get the same reason."""
    typed, firsts = verdicts.batch.rows, dict[object, int]()
    worded = {row for row, _ in verdicts.batch.words}
    keys = (
        row
        if row in worded
        else (
            verdicts.judge_of[row],
            (typed.values if isinstance(typed, Cells) else typed)[row].tobytes(),
        )
        for row in rows.tolist()
    )
    return np.array(
        [firsts.setdefault(*pair) for pair in zip(keys, rows.tolist(), strict=True)], int
    )
