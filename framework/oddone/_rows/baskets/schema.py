"""The row kind baskets."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
from attrs import frozen

from oddone._files.options import Role
from oddone._files.sniff.word_lists import likely_long_form, long_form_columns
from oddone._files.source import Grid, Source, Trained
from oddone._rows.baskets.guide import BasketGuide
from oddone._rows.baskets.reading import batches_of, gather, learn_items
from oddone._rows.baskets.rows import Baskets
from oddone._rows.baskets.views import BasketFeatures, BasketItems
from oddone._rows.baskets.watch import BasketWatch
from oddone._rows.edits import NO_PART
from oddone._rows.labels import read_labels
from oddone._rows.options import EncodeOptions, Variation
from oddone._rows.protocols import Batch, Encoder, Training, Usual
from oddone._saved import saved
from oddone._text import counted, quoted
from oddone.contracts import BoolArray, Features, InputError, IntArray, Profile, Transactions


@saved("basket-schema", "items long_form")
@frozen
class BasketSchema:
    items: tuple[str, ...]
    long_form: tuple[str, ...] = ()
    """The columns that named the basket and the item, if the training file had them."""

    name: ClassVar[str] = "baskets"
    parts: ClassVar[str] = "items"
    numbering: ClassVar[str] = (
        "Rows count from 1 at the first basket, one to a line, and an empty line counts too. "
        "With one item to a line, baskets count in the order in which their ids first occur."
    )
    views: ClassVar[tuple[type, ...]] = (Transactions, Features)
    ragged: ClassVar[bool] = True
    part_names: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def learn(cls, source: Source, roles: Mapping[str, Role], labels: Any) -> Training | None:
        request, options = source.request, source.request.options
        columns, classes = tuple[str, ...](), None
        if isinstance(source, Grid):
            if not (columns := _long_form(source)):
                return None
            label = None if options.label is None else source.place_of(options.label, "--label")
            source, classes = gather(source, columns, label)
        elif named := options.label or next(iter(roles), None):
            raise InputError(
                f"{request.name} holds baskets, so it has no column {quoted(named)}. "
                "Give labels with --label-file, or use --set data.format=table"
            )
        if options.focus or options.within or options.side != "both":
            raise InputError(
                f"--focus, --within and --side need a table, but {request.name} holds baskets."
            )
        if isinstance(options.group, str) or isinstance(options.time, str):
            request.context.note("data.group and data.time are not used for baskets.")
        batch, items = learn_items(source, bool(columns))
        return Training(
            cls(items, columns), batch, *read_labels(request, len(batch), labels, classes)
        )

    @property
    def roles(self) -> dict[str, Role]:
        return dict(zip(self.long_form, ("identifier", "ignored"), strict=False))

    @property
    def summary(self) -> str:
        return counted(len(self.items), "distinct item")

    @property
    def trained(self) -> Trained:
        return Trained(self.long_form, self.items, word_lists=True)

    def batches(self, source: Source, size: int) -> Iterator[Batch]:
        if isinstance(source, Grid):
            if not (columns := long_form_columns(source.names, source.request) or self.long_form):
                raise InputError(
                    f"The model was fitted on baskets, but {source.request.name} is a table. If it "
                    "is in long form, use --set data.basket=COLUMN --set data.item=COLUMN"
                )
            source = gather(source, columns)[0]
        return batches_of(source, self.items, size)

    def profile(self, rows: Baskets) -> Profile:
        return Profile(
            rows=len(rows),
            items=len(self.items),
            features=BasketFeatures.fit(len(self.items), rows, Variation()).width,
            baskets=True,
            even_length=len(np.unique(rows.lengths())) <= 1,
        )

    def gross(self, rows: Baskets, dirty: bool) -> IntArray:
        return np.full(len(rows), NO_PART)

    def encoder(
        self,
        view: type,
        rows: Baskets,
        normal: BoolArray,
        options: EncodeOptions,
        variation: Variation,
    ) -> Encoder:
        if view is Features:
            return BasketFeatures.fit(len(self.items), rows, variation)
        return BasketItems.fit(len(self.items), rows.take(np.flatnonzero(normal)), variation)

    def guide(self, usual: Usual) -> BasketGuide:
        return BasketGuide(self.items, usual.rows, usual.complete)

    def watch(self, usual: Usual) -> BasketWatch:
        return BasketWatch(self.items, usual.rows)

    def spell(self, row: Baskets) -> list[tuple[str, str]]:
        return [("", row.name(item, self.items)) for item in row.items.tolist()]


def _long_form(grid: Grid) -> tuple[str, ...]:
    """The basket and item columns of a training grid, as it spells them; none if it is a table."""
    request = grid.request
    if named := long_form_columns(grid.names, request):
        basket = grid.names[grid.place_of(named[0], "data.basket")]
        item = grid.names[grid.place_of(named[1], "data.item")]
        if not request.options.basket:
            request.context.note(
                f"{request.name} is read as baskets of {quoted(item)}, one for each "
                f"{quoted(basket)}; --set data.format=table changes that."
            )
        return basket, item
    if request.options.format is None and (named := likely_long_form(grid.names)):
        request.context.note(
            f"{request.name} is read as a table. If it is baskets in long form, set "
            f"data.basket to {quoted(named[0])} and data.item to {quoted(named[1])}."
        )
    return ()
