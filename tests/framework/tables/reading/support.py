"""Reading as the tests need it: with notes kept, and rows said again in words."""

from oddone._tables.options import DataOptions
from oddone._tables.reading import read_batches, read_training
from oddone._tables.words import show
from oddone.contracts import Context, Monitor


class Reader(Monitor):
    def __init__(self, folder):
        self.folder = folder
        self.notes = []

    def note(self, message):
        self.notes.append(message)

    def noted(self, text):
        return sum(text in note for note in self.notes)

    def file(self, content, name="data.csv"):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def _data(self, data):
        return self.file(data) if isinstance(data, str | bytes) else data

    def fit(self, data, roles=None, labels=None, **options):
        """Read training data. A text is first saved as a CSV file."""
        context = Context(monitor=self)
        return read_training(self._data(data), DataOptions(**options), roles or {}, labels, context)

    def batches(self, training, data, size=1000, **options):
        context = Context(monitor=self)
        data, options = self._data(data), DataOptions(**options)
        return list(read_batches(data, training.schema, options, context, size))

    def score(self, training, data, size=1000, **options):
        return spoken(training.schema, *self.batches(training, data, size, **options))

    def rows(self, data, **options):
        training = self.fit(data, **options)
        return spoken(training.schema, training.batch)

    def roles(self, data, **options):
        return [column.role for column in self.fit(data, **options).schema.columns]


def spoken(schema, *batches):
    """Each row as words. Whatever the schema does not know starts with an exclamation mark."""
    rows = []
    for batch in batches:
        names = [*schema.items, *(f"!{name}" for name in batch.new_items)]
        for row in range(len(batch)):
            if schema.baskets:
                rows.append([names[item] for item in batch.rows[row]])
                continue
            cells = enumerate(zip(schema.modelled, batch.rows.values[row], strict=True))
            words = batch.words
            rows.append([f"!{words[row, j]}" if (row, j) in words else show(*c) for j, c in cells])
    return rows
