"""A metric under which a normal row is about equally far from its neighbours in each direction."""

import numpy as np

from oddone.contracts import BoolArray, Context, FloatArray
from oddone.kernels import Neighbours, distinct_rows

_NEIGHBOURS = 5
_SAMPLE = 2_000
# The share of the mean variance that is added to each direction's, so that none is stretched
# without bound: in the first guess, which finds the neighbours, and in the metric itself.
_FIRST_RIDGE, _RIDGE = 0.01, 0.05


def local_metric(rows: FloatArray, indicators: BoolArray, context: Context) -> FloatArray:
    """It mixes only the numbers that vary, and keeps their total variance."""
    metric, mixed = np.eye(rows.shape[1]), ~indicators & (np.ptp(rows, axis=0) > 0)
    numbers = rows[:, mixed]
    distinct = numbers[context.rng().permutation(distinct_rows(rows)[0])[:_SAMPLE]]
    if mixed.sum() < 2 or len(distinct) <= 4 * _NEIGHBOURS:
        return metric
    white = distinct @ _whitener(numbers - numbers.mean(axis=0), _FIRST_RIDGE)
    # The nearest is the row itself.
    near = Neighbours(white).nearest(white, _NEIGHBOURS + 1)[0][:, 1:]
    whitener = _whitener(distinct - distinct[near].mean(axis=1), _RIDGE)
    growth = (numbers @ whitener).var(axis=0).sum() / numbers.var(axis=0).sum()
    metric[np.ix_(mixed, mixed)] = whitener / np.sqrt(growth)
    return metric


def _whitener(gaps: FloatArray, ridge: float) -> FloatArray:
    variances, directions = np.linalg.eigh(gaps.T @ gaps / len(gaps))
    return np.asarray(directions / np.sqrt(variances.clip(0) + ridge * variances.mean() + 1e-12))
