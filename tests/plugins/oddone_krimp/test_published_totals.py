from functools import cache

import pytest

import oddone
from oddone.contracts import Context
from oddone_krimp._compressors import Krimp, Slim
from shared_data import shared

from .published import PUBLISHED, geometric_mean, read_baskets, standard_bits


@cache
def baskets(name):
    return read_baskets(shared(f"data/transactions/{name}.dat"))


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_standard_size_is_the_authors_to_the_bit(name):
    assert round(standard_bits(baskets(name))) == PUBLISHED[name].standard


@pytest.mark.parametrize("name", [name for name in PUBLISHED if name != "penDigits"])
def test_krimp_is_at_most_two_percent_above_the_authors(name):
    theirs = PUBLISHED[name]
    code = Krimp(candidates=theirs.candidates, minsup=theirs.minsup).fit(baskets(name), Context())
    assert code.total_bits <= 1.02 * theirs.krimp


def test_slim_is_no_worse_than_the_authors_on_average_and_nowhere_three_percent_above():
    ratios = {
        name: Slim().fit(baskets(name), Context()).total_bits / theirs.slim
        for name, theirs in PUBLISHED.items()
    }
    assert max(ratios.values()) < 1.03, ratios
    assert geometric_mean([*ratios.values()]) < 1


def test_slim_gives_the_same_total_on_a_file_as_on_its_rows():
    from_file = oddone.compress(shared("data/transactions/mushroom.dat"), "slim", jobs=1)
    from_rows = Slim().fit(baskets("mushroom"), Context())
    assert from_file.total_bits == pytest.approx(from_rows.total_bits)
