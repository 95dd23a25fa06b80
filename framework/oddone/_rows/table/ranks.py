"""The rank scale: a number's normal score, which no skew, tie or far value distorts."""

from typing import Self

import numpy as np
from attrs import frozen

from oddone._saved import saved
from oddone.contracts import FloatArray

# More knots follow the distribution more closely, and make a larger model file.
_KNOTS = 256
_RANK_SHARE = 0.7
_BEND = 3.0


@saved("ranks", "knots scores share bend")
@frozen(eq=False)
class Ranks:
    knots: FloatArray
    """Some of the training values, ascending, in deviations from their mean."""
    scores: FloatArray
    """The normal score of each one's mid-rank."""
    share: float
    """The normal score's share. The rest is the deviation, so that a wide gap stays wide."""
    bend: float
    """Beyond about this many deviations, that counts by its logarithm."""

    @classmethod
    def of(cls, z: FloatArray) -> Self:
        from scipy.special import ndtri

        seen, counts = np.unique(z, return_counts=True)
        scores = ndtri((np.cumsum(counts) - counts / 2) / len(z))
        # Even steps in the score keep every value of the tails, where ranks lie far apart.
        even = np.searchsorted(scores, np.linspace(scores[0], scores[-1], _KNOTS))
        kept = np.unique(even.clip(max=len(seen) - 1)) if len(seen) > _KNOTS else slice(None)
        return cls(seen[kept], scores[kept], _RANK_SHARE, _BEND)

    def apply(self, z: FloatArray) -> FloatArray:
        beyond = z - z.clip(self.knots[0], self.knots[-1])
        score = np.interp(z, self.knots, self.scores) + np.sign(beyond) * np.log1p(np.abs(beyond))
        return np.asarray(
            self.share * score + (1 - self.share) * self.bend * np.arcsinh(z / self.bend)
        )
