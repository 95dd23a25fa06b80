"""A boundary in a module that workers can import."""

import os
import time
from pathlib import Path

import numpy as np
from attrs import frozen


@frozen
class Fuse:
    """Kills the first worker that scores a far row."""

    marker: str

    def distances(self, features):
        if features.values.max() > 100 and not Path(self.marker).exists():
            Path(self.marker).touch()
            os._exit(1)
        return np.abs(features.values).sum(axis=1)


@frozen
class Fused:
    marker: str = ""

    def fit(self, features, labels, context) -> Fuse:
        return Fuse(self.marker)


@frozen
class Hold(Fuse):
    """Marks that it has met a far row, and then waits to be killed."""

    def distances(self, features):
        if features.values.max() > 100:
            Path(self.marker).touch()
            time.sleep(100)
        return np.abs(features.values).sum(axis=1)


@frozen
class Stuck(Fused):
    def fit(self, features, labels, context) -> Hold:
        return Hold(self.marker)
