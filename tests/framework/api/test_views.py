"""Components name their view. The first is a third party's, written from the manual alone."""

import io
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from attrs import frozen

import oddone
from oddone.contracts import Context, Features, FloatArray, Labels, Table, Transactions
from samples import animals, baskets, numbers


@frozen
class Spellings:
    counts: dict[tuple[str, str | None], float]

    def shares(self, table: Table) -> FloatArray:
        counts = [[self.counts.get(cell, 0) for cell in cells(c)] for c in table.columns]
        return 12 - np.log2(np.array(counts).T + 0.5)

    def bits(self, table: Table) -> FloatArray:
        return self.shares(table).sum(axis=1)


def cells(column):
    return [(column.name, spelling) for spelling in column.spellings()]


@frozen
class Counting:
    def fit(self, table: Table, context: Context) -> Spellings:
        counts = Counter()
        for column in table.columns:
            for cell, weight in zip(cells(column), table.weights, strict=True):
                counts[cell] += weight
        return Spellings(dict(counts))


@pytest.fixture
def shops(registry):
    oddone.register("counting", Counting, kind="compressor")
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"shop": [f"shop {n}" for n in rng.permutation(3000) % 300]})
    return frame.assign(till=rng.choice(["left", "right"], 3000))


def test_a_compressor_on_table_sees_names_and_every_category(shops):
    model = oddone.fit(shops, "counting")
    (member,) = model._fitted.blend.detectors[0].members
    assert member.record.counts == {
        (name, word): count for name in shops for word, count in shops[name].value_counts().items()
    }
    new = pd.DataFrame({"shop": ["shop 299", "shop 300"], "till": "left"})
    assert model.score(new)["anomaly"].tolist() == [False, True]
    assert model.score(shops)["anomaly"].mean() <= 0.01


def test_it_is_blended_saved_and_loaded(shops):
    recipe = {"compressor": {"use": "counting"}, "boundary": {"use": "nndd"}}
    model, file = oddone.fit(shops, recipe | {"ensemble": {"members": 2}}), io.BytesIO()
    model.save(file)
    new = pd.DataFrame({"shop": ["shop 7", "shop 7"], "till": ["left", "middle"]})
    scored = oddone.load(io.BytesIO(file.getvalue())).score(new, reasons=True)
    assert scored.equals(model.score(new, reasons=True))
    assert scored["reason"].tolist() == ["", "till = middle was never seen in training"]


@frozen
class Blame:
    name: str

    def distances(self, table):
        return np.abs(table["a"].values)

    def shares(self, table):
        return np.tile([column.name == self.name for column in table.columns], (len(table), 1))


@frozen
class Blaming:
    name: str = ""

    def fit(self, table: "Table", labels: Labels, context: Context) -> Blame:
        return Blame(self.name)


@pytest.mark.parametrize("name", "bc")
def test_the_shares_decide_the_reason(registry, name):
    oddone.register("blaming", Blaming, kind="boundary")
    model = oddone.fit(numbers(), {"boundary": {"use": "blaming", "name": name}})
    (odd,) = model.explain(pd.DataFrame({"a": [2.9], "b": [2.9], "c": [2.9]}))
    assert odd.reason.startswith(f"{name} = 2.9 ")


def test_a_view_that_the_rows_lack_is_refused_before_any_fit(shops):
    with pytest.raises(oddone.InputError, match=r'"counting" needs rows as a Table.* baskets'):
        oddone.fit(baskets(), "counting")


@frozen
class Seen:
    view: str

    def bits(self, data):
        assert type(data).__name__ == self.view
        return np.ones(len(data))


@frozen
class Either:
    def fit(self, data: Table | Transactions, context) -> Seen:
        return Seen(type(data).__name__)


@frozen
class OnPoints:
    def fit(self, data: Features, context) -> Seen:
        return Seen(type(data).__name__)


@pytest.mark.parametrize(
    ("component", "data", "view"),
    [
        (Either, animals, "Table"),
        (Either, baskets, "Transactions"),
        (OnPoints, baskets, "Features"),
    ],
)
def test_a_component_gets_the_first_of_its_views_that_is_offered(registry, component, data, view):
    oddone.register("mine", component, kind="compressor")
    assert oddone.fit(data(), "mine")._fitted.blend.detectors[0].members[0].record.view == view


def test_an_ensemble_varies_a_boundary_too():
    recipe = {"boundary": {"use": "nndd"}, "ensemble": {"members": 3, "columns": 0.5}}
    members = oddone.fit(numbers(columns="abcd"), recipe)._fitted.blend.detectors[0].members
    assert [member.record.numbers.shape for member in members] == [(200, 5), (140, 3), (140, 3)]
