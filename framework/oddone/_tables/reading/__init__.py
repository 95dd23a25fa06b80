"""From a file, a frame, an array or a list of baskets to typed rows."""

from oddone._tables.reading.scoring import read_batches
from oddone._tables.reading.training import read_training

__all__ = ["read_batches", "read_training"]
