"""Typed rows together with what is needed to speak of them in the file's own words."""

from collections.abc import Mapping

import pandas as pd
from attrs import field, frozen

from oddone._tables.rows import Rows
from oddone._tables.schema import Schema
from oddone.contracts import BoolArray


@frozen(eq=False)
class Batch:
    """Consecutive rows of the input."""

    rows: Rows
    identifiers: pd.DataFrame
    """The identifier columns, unchanged, on a frame's own index or else on places from 0."""
    start: int = 0
    """How many rows came before."""
    words: Mapping[tuple[int, int], str] = field(factory=dict)
    """The text of each unseen category and stray word, by its row and column in `rows`."""
    new_items: tuple[str, ...] = ()
    """The names of the items numbered beyond the schema's."""

    def __len__(self) -> int:
        return len(self.rows)


@frozen(eq=False)
class Training:
    """A whole training file."""

    schema: Schema
    batch: Batch
    anomalous: BoolArray
    classes: "pd.Series[str] | None" = None
    """Each row's label, with one spelling for each class, where labels were read; "" if blank."""
