"""The row kinds, and reading data as one of them."""

from collections.abc import Iterator, Mapping
from typing import Any

from attrs import evolve

from oddone._files.opening import file_name, open_source, open_training, paths_of, without_folders
from oddone._files.options import DataOptions, Role
from oddone._notes import keeping_notes
from oddone._rows.baskets.schema import BasketSchema
from oddone._rows.protocols import Batch, RowKind, Training
from oddone._rows.sequences.schema import SequenceSchema
from oddone._rows.table.schema import TableSchema
from oddone.contracts import Context

# Training data is offered to each in turn. A table takes any grid, so it comes last.
ROW_KINDS: tuple[type[RowKind], ...] = (SequenceSchema, BasketSchema, TableSchema)


def read_training(
    data: Any, options: DataOptions, roles: Mapping[str, Role], labels: Any, context: Context
) -> Training:
    """Read all rows, their labels, and the part that each column plays."""
    context, notes = keeping_notes(context)
    with open_training(data, options, context) as source:
        training = next(filter(None, (kind.learn(source, roles, labels) for kind in ROW_KINDS)))
    file = ", ".join(str(file_name(path)) for path in paths_of(data)) or None
    reviewed = 0 if source.request.verdicts is None else len(source.request.verdicts)
    # These notes go into model files and reports, which are passed on.
    paths = (*paths_of(data), options.label_file, options.reviewed)
    kept = tuple(without_folders(note, *paths) for note in notes)
    return evolve(training, file=file, notes=kept, reviewed=reviewed)


def read_batches(
    data: Any, schema: RowKind, options: DataOptions, context: Context, size: int
) -> Iterator[Batch]:
    """The rows in order, in one or more batches of at most `size`."""
    with open_source(data, options, context, schema.trained) as source:
        yield from schema.batches(source, size)
