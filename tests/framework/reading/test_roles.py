import numpy as np
import pandas as pd
import pytest

from oddone.contracts import InputError

N = 200
RNG = np.random.default_rng(0)
CASES = {
    "running numbers": ("n", np.arange(1, N + 1), "identifier"),
    "shuffled running numbers": ("n", RNG.permutation(N), "identifier"),
    "a sample of running numbers": ("n", RNG.permutation(2 * N)[:N], "identifier"),
    "sparse numbers called id": ("customerId", RNG.permutation(10**5)[:N], "identifier"),
    "repeated numbers called id": ("shop_id", RNG.integers(1, 6, N), "category"),
    "running numbers with a repeat": ("n", np.minimum(np.arange(N), N - 2), "identifier"),
    "long numbers called id": ("id", 2**62 + np.arange(N), "identifier"),
    "the largest floats": ("x", [1e308, -1e308] * (N // 2), "number"),
    "codes": ("ref", [f"A-{n:04}" for n in range(N)], "identifier"),
    "padded numbers": ("code", [f"{7 * n:05}" for n in range(N)], "identifier"),
    "distinct whole measurements": ("paid", RNG.permutation(10**5)[:N], "number"),
    "sorted distinct measurements": ("income", np.sort(RNG.permutation(10**5)[:N]), "number"),
    "distinct fractions": ("weight", RNG.random(N), "number"),
    "postcodes": ("zip", ["02134", "10001"] * (N // 2), "category"),
    "digits beside a frequent word": ("doors", ["2", "3", "4", "5more"] * (N // 4), "category"),
    "a detection limit": ("dose", ["<0.1" if n < 20 else n / 8 for n in range(N)], "number"),
    "generations": ("net", ["3G", "4G"] * (N // 2), "category"),
    "versions": ("release", ["1.2.10", "1.3.11"] * (N // 2), "category"),
    "truths": ("ok", [True, False] * (N // 2), "category"),
    "distinct dates": ("day", pd.date_range("2024-01-01", periods=N), "date"),
    "free text": ("notes", [f"rang back about order {n} today" for n in range(N)], "ignored"),
    "a few long phrases": ("reply", ["does not agree at all", "agrees"] * (N // 2), "category"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_role_is_the_same_from_a_frame_and_from_its_file(read, case):
    name, cells, role = CASES[case]
    frame = pd.DataFrame({name: cells, "other": 1.5})
    assert read.roles(frame) == read.roles(frame.to_csv(index=False)) == [role, "number"]
    assert read.noted("left out of the model") == 2 * (role in ("identifier", "ignored"))


def test_an_array_has_no_identifiers(read):
    assert read.roles(np.arange(100).reshape(2, 50).T) == ["number", "number"]
    assert read.roles(np.array([[f"A-{n}"] for n in range(50)])) == ["category"]


def test_running_numbers_that_are_all_there_is_are_data(read):
    assert read.roles(pd.DataFrame({"value": range(50)})) == ["number"]


def test_roles_can_be_overridden(read):
    frame = pd.DataFrame({"n": range(20), "Zip": [1, 2] * 10, "x": 0.5, "y": 0.5})
    roles = {"n": "number", "zip": "category", "x": "identifier"}
    expected = ["number", "category", "identifier", "ignored"]
    assert read.roles(frame, roles=roles, ignore=("Y",)) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"roles": {"color": "category"}}, "no column 'color'.*Did you mean 'colour'"),
        ({"ignore": ("sise",)}, "--ignore names. Did you mean 'size'"),
        ({"label": "klass"}, "--label names. It has 'size', 'colour'"),
        ({"ignore": ("size", "colour")}, "No column .* left to model"),
        ({"roles": {"colour": "number"}}, "other words, such as 'red'"),
        ({"roles": {"colour": "date"}}, "other words, such as 'red'"),
    ],
)
def test_a_wrong_name_or_role_is_refused(read, options, message):
    with pytest.raises(InputError, match=message):
        read.fit("size,colour\n1.5,red\n2,blue\n", **options)
