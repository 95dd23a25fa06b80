from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from oddone._files import limits
from oddone.contracts import InputError


def test_columns(read):
    names = [f"c{place}" for place in range(limits.COLUMNS + 1)]
    arff = "@relation r\n" + "".join(f"@attribute {name} real\n" for name in names) + "@data\n"
    for data in (",".join(names) + "\n", np.zeros((1, len(names))), read.file(arff, "data.arff")):
        with pytest.raises(InputError, match="more than 25,000 columns"):
            read.fit(data)


@pytest.mark.parametrize("extra", [1, limits.CELL])
@pytest.mark.parametrize("rows_before", [0, 3])
def test_cell_length(read, extra, rows_before):
    content = "a,b\n" + "1.5,x\n" * rows_before + "2," + "x" * (limits.CELL + extra) + "\n"
    with pytest.raises(InputError, match=f"cell on line {rows_before + 2} .* 100,000 characters"):
        read.fit(content)


def test_a_cell_at_the_limit_is_read(read):
    assert len(read.rows("a,b\n1.5," + "x" * limits.CELL + "\n")[0][1]) == limits.CELL


def test_line_length(read):
    with pytest.raises(InputError, match=r"Line 2 .* 10,000,000 characters"):
        read.fit(read.file("1 2\n" + "1 " * limits.LINE, "data.dat"))


def test_distinct_items(read, monkeypatch):
    monkeypatch.setattr(limits, "ITEMS", 3)
    assert len(read.fit([[1, 2, 3]]).schema.items) == 3
    with pytest.raises(InputError, match="more than 3 distinct items"):
        read.fit([[1, 2], [3, 4]])


def test_a_sparse_matrix_too_large_to_hold_dense(read):
    with pytest.raises(InputError, match="500,000,000 cells"):
        read.fit(sparse.csr_array((100_000, 10_000)))


def test_the_manual_states_every_limit():
    page = (Path(__file__).parents[3] / "docs" / "files.md").read_text(encoding="utf-8")
    for name in filter(str.isupper, vars(limits)):
        assert f"| {getattr(limits, name):,} " in page
