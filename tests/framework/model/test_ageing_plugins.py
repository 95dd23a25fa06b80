"""Models whose plugins have changed or gone since they were saved."""

import tomllib
from collections.abc import Sequence

import attrs
import numpy as np
import pytest
from attrs import frozen

import oddone
from oddone._recipes.registry import Entry, installed
from oddone.contracts import FloatArray, Labels, Threshold, option
from samples import animals, oddone_json

pytestmark = pytest.mark.usefixtures("folder", "registry")


@frozen(eq=False)
class Code:
    lengths: FloatArray

    def bits(self, data):
        return data.total(self.lengths)


@frozen(eq=False)
class Doubled(Code):
    def bits(self, data):
        return 2 * data.total(self.lengths)


@frozen(eq=False)
class Grown(Code):
    added: float = 0.0


@frozen(eq=False)
class Renamed:
    sizes: FloatArray


def release(record, version, extra=()):
    @frozen
    class Compressor:
        def fit(self, data, context) -> record:
            fits.append(len(data))
            return record(-np.log2((data.supports() + 1) / len(data.items)), *extra)

    fits = []
    installed()._claims["compressor", "mine"] = [
        Entry("compressor", "mine", Compressor, "oddone-mine", version)
    ]
    return fits


@pytest.mark.parametrize(
    ("record", "words"), [(Doubled, "scores the stored rows otherwise"), (Renamed, "lengths|sizes")]
)
def test_a_changed_plugin_is_named_with_both_versions(record, words):
    release(Code, "1.0")
    oddone.fit(animals(), "mine", out="m")
    release(record, "2.0")
    with pytest.raises(
        oddone.InputError, match=f'"mine" of oddone-mine 1.0, .* oddone-mine 2.0: .*({words})'
    ):
        oddone.load("m")


def test_a_new_field_with_a_default_keeps_the_model_and_its_record_can_be_reached():
    release(Code, "1.0")
    model = oddone.fit(animals(), "mine", out="m")
    release(Grown, "2.0")
    (record,) = (loaded := oddone.load("m")).records("mine")
    assert (record.added, record.lengths.tolist()) == (0, model.records()[0].lengths.tolist())
    assert loaded.score(animals(9)).equals(model.score(animals(9)))
    with pytest.raises(oddone.InputError, match='Did you mean "mine"'):
        loaded.records("mien")


def test_a_record_that_cannot_be_saved_ends_the_fit_at_once_but_serves_in_memory():
    fits = release(Grown, "1.0", [print])
    refused = r'"mine" of oddone-mine .* Grown.added may hold'
    with pytest.raises(oddone.InputError, match=refused):
        oddone.fit(animals(), "mine", out="m", jobs=1)
    assert len(fits) == 1
    with pytest.raises(oddone.InputError, match=refused):
        oddone.fit(animals(), "mine").save("m")


@frozen
class Trusting:
    trust: float = option(1.0, "Unused.")

    def fit(self, features, labels, context):
        return Labels(labels.anomalous)


@frozen
class Highest:
    def fit(self, calibration, context):
        return Threshold(calibration.normal[-1], 0.01)


@frozen
class PerFile(Highest):
    def for_file(self, calibration, counts, context):
        return self.fit(calibration, context)


def saved_with(strategy):
    oddone.register("trusting", Trusting, kind="membership")
    oddone.register("mine", strategy, kind="threshold")
    recipe = {"extends": "nndd", "membership": {"use": "trusting"}, "threshold": {"use": "mine"}}
    model = oddone.fit(animals(), recipe, out="m")
    installed.cache_clear()
    return model


def test_a_model_scores_without_its_membership_and_threshold_plugins():
    model = saved_with(Highest)
    loaded = oddone.load("m")
    assert loaded.score(animals(9, 1)).equals(model.score(animals(9, 1)))
    assert loaded.info() == model.info()
    assert loaded.with_threshold("conformal", rate=0.5).threshold.value < model.threshold.value
    animals(9, 1).to_csv("a.csv", index=False)
    assert oddone_json("score", "m", "a.csv")["rows"] == 9


def test_but_not_without_a_threshold_that_decides_for_each_file():
    saved_with(PerFile)
    with pytest.raises(oddone.InputError, match='needs the threshold "mine"'):
        oddone.load("m")


@pytest.mark.parametrize(
    ("kind", "given", "held"),
    [
        (list[str], ["a", 1], ["a", "1"]),
        (list[str], "a", ["a"]),
        (list[float] | None, [1, 2.5], [1.0, 2.5]),
        (Sequence[int | str], [1, "a"], (1, "a")),
        (frozenset[int], [3], frozenset({3})),
        (dict[str, float], {"a": 1}, {"a": 1.0}),
        (dict[str, frozenset[int]], {"a": [3]}, {"a": frozenset({3})}),
    ],
)
def test_an_option_may_be_a_collection(kind, given, held):
    @frozen
    class Listing:
        names: kind = option(None, "Some names.")

        def fit(self, data, context) -> Code:
            assert self.names == held
            return Code(np.arange(data.n_items) + 1.0)

    oddone.register("listing", Listing, kind="compressor")
    model = oddone.fit(animals(), "listing", settings={"compressor.names": given}, out="m")
    for recipe in (oddone.load("m").recipe, oddone.recipe(tomllib.loads(str(model.recipe)))):
        assert attrs.astuple(recipe.detectors[0].component, recurse=False) == (held,)
    with pytest.raises(oddone.InputError, match=r"must be a (list|table)"):
        oddone.fit(animals(), "listing", settings={"compressor.names": [[{}]]})


def test_a_set_is_written_in_one_order_whatever_the_process():
    @frozen
    class Listing(Highest):
        names: frozenset[str] = option(frozenset("hgfedcba"), "Some names.")

    oddone.register("listing", Listing, kind="threshold")
    recipe = oddone.recipe({"extends": "nndd", "threshold": {"use": "listing"}})
    assert recipe.to_dict()["threshold"]["names"] == list("abcdefgh")
