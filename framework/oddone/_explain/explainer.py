"""Reasons and whole explanations for judged rows."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from oddone._explain.patterns import CodeReader
from oddone._explain.records import Certainty, Explanation, NamedPattern, Repair
from oddone._explain.repair import Attempt, descend
from oddone._model.blend import Detector
from oddone._model.covers import Coverer
from oddone._model.fitted import Fitted
from oddone._model.verdicts import Verdicts, batches, judge
from oddone._rows.hashing import row_keys
from oddone._rows.protocols import Guide, Rows
from oddone.contracts import Context, InputError, IntArray

DEFAULT_CHANGES = 3
MAX_CHANGES = 20
_BATCH = 2_000
# A row is borderline within this share of the way from the usual score to the threshold.
_BORDER = 0.2


class Explainer:
    """Explains one model's verdicts. It keeps what it reads off code tables between batches."""

    def __init__(self, fitted: Fitted) -> None:
        self._fitted = fitted
        self._readers: dict[Detector, CodeReader] = {}

    def reasons(self, verdicts: Verdicts, rows: IntArray) -> list[str]:
        """One line for each of the rows, from the detector that adds most to its score."""
        reasons: dict[int, str] = {}
        twins = _first_twins(verdicts, rows)
        for model, judged in verdicts.by_judge(np.unique(twins)):
            loudest = verdicts.shares[:, judged].argmax(axis=0)
            for number, detector in enumerate(model.blend.detectors):
                alarmed = judged[loudest == number]
                for start in range(0, len(alarmed), _BATCH):
                    some = alarmed[start : start + _BATCH]
                    found = self._reasons(model.guide, detector, verdicts.batch.rows.take(some))
                    reasons.update(zip(some.tolist(), found, strict=True))
        return [reasons[twin] for twin in twins.tolist()]

    def _reasons(self, guide: Guide, detector: Detector, rows: Rows) -> Iterator[str]:
        if (shares := detector.part_shares(rows)) is not None:
            edits = guide.edits_by_share(rows, shares)
        else:
            edits = guide.likely_edits(rows)
            # Rounded, so that the last bits of a matrix product break no tie.
            scores = detector.raw(rows.edited(edits)).astype(np.float32)
            edits = edits.take(np.lexsort((scores, edits.row)))
        bounds = np.searchsorted(edits.row, np.arange(len(rows) + 1))
        for row, (start, stop) in enumerate(pairwise(bounds)):
            yield guide.reason(rows.take(np.array([row])), edits.take(slice(start, stop)))

    def explain(
        self, verdicts: Verdicts, rows: IntArray, delta: int | None = None
    ) -> Iterator[Explanation]:
        """`delta` limits the changes of both the repair and the fault-tolerant cover."""
        if delta is not None and not 1 <= delta <= MAX_CHANGES:
            raise InputError(f"delta must be from 1 to {MAX_CHANGES}, not {delta}.")
        scores, flags, batch = verdicts.scores, verdicts.flags, verdicts.batch
        p_values = verdicts.p_values
        for row, reason in zip(rows.tolist(), self.reasons(verdicts, rows), strict=True):
            model = verdicts.judges[verdicts.judge_of[row]]
            guide, one = model.guide, batch.rows.take(np.array([row]))
            by_share = [model.blend.detectors[d] for d in np.argsort(-verdicts.shares[:, row])]
            reader = self._reader(by_share)
            cover, missing, tolerant = reader.read(one, delta or 1) if reader else ((), (), None)
            attempts = descend(model.blend, guide, one, delta or DEFAULT_CHANGES)
            passing = next((attempt for attempt in attempts if self._passes(attempt)), None)
            repair = None if flags[row] else Repair(float(scores[row]), ())
            if flags[row] and passing:
                pairs = zip(passing.edits.part.tolist(), passing.edits.value.tolist(), strict=True)
                repair = Repair(passing.score, tuple(guide.change(one, *p) for p in pairs))
            yield Explanation(
                row=batch.start + row + 1,
                index=batch.identifiers.index[[row]].tolist()[0],
                score=float(scores[row]),
                p_value=float(p_values[row]),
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
        reader = self._reader(self._fitted.blend.detectors)
        return reader.main_patterns(count) if reader else []

    def _passes(self, attempt: Attempt) -> bool:
        flagged = self._fitted.threshold.flags(np.array([attempt.score])) | attempt.row.broken()
        return not flagged[0]

    def _certainty(self, score: float, repair: Attempt | None, guide: Guide) -> Certainty:
        """Of a flagged row."""
        if repair is None or len(repair.edits) > 1 or guide.unheard_of(repair.row):
            return "true anomaly"
        threshold = self._fitted.threshold.value
        margin = _BORDER * (threshold - np.median(self._fitted.held_out.normal))
        return "borderline" if score < threshold + margin else "recording error"

    def _reader(self, detectors: Sequence[Detector]) -> CodeReader | None:
        for detector in detectors:
            if coverer := Coverer.of(detector):
                return self._readers.setdefault(detector, CodeReader(self._fitted.schema, coverer))
        return None


def _first_twins(verdicts: Verdicts, rows: IntArray) -> IntArray:
    """For each of the rows, the first among them that must get the same reason."""
    typed = verdicts.batch.rows.take(rows)
    hashes = row_keys(typed.part_keys(), typed.lengths())
    keys = zip(verdicts.judge_of[rows].tolist(), hashes.tolist(), strict=True)
    firsts: dict[object, int] = {}
    return np.array(list(map(firsts.setdefault, keys, rows.tolist())), int)


def explanations(
    fitted: Fitted,
    data: Any,
    context: Context,
    rows: Sequence[int] | None = None,
    flagged_only: bool = False,
    delta: int | None = None,
) -> Iterator[Explanation]:
    """In input order. `rows` count from 1."""
    explainer, total = Explainer(fitted), 0
    for batch in batches(fitted, data, context):
        total += len(batch)
        wanted = np.arange(len(batch))
        if rows is not None:
            wanted = np.intersect1d(wanted, np.array(rows) - 1 - batch.start).astype(np.intp)
        if not len(wanted):
            continue
        verdicts = judge(fitted, batch, context)
        wanted = wanted[verdicts.flags[wanted]] if flagged_only else wanted
        with context.progress("Explaining", len(wanted)) as advance:
            for explanation in explainer.explain(verdicts, wanted, delta):
                yield explanation
                advance(1)
    for row in rows or ():
        if not 1 <= row <= total:
            raise InputError(f"There is no row {row}: the data has {total:,}, numbered from 1.")
