import math

import pytest

from oddone._rows.table.column import Column
from oddone._rows.table.words import show

NUMBER = Column("x", "number")
COLOUR = Column("colour", "category", ("blue", "red"))


@pytest.mark.parametrize(
    ("column", "value", "text"),
    [
        (NUMBER, 1e6, "1000000"),
        (NUMBER, -0.0, "0"),
        (NUMBER, 12345.678, "12345.678"),
        (NUMBER, 0.1 + 0.2, "0.3"),
        (NUMBER, 1 / 3, "0.333333"),
        (NUMBER, 1e6 / 3, "333333.33"),
        (NUMBER, 1e300, "1e+300"),
        (NUMBER, math.nan, "blank"),
        (NUMBER, -math.inf, "-inf"),
        (Column("x", "number", unit="kg"), 2.5, "2.5 kg"),
        (COLOUR, 1.0, "red"),
        (COLOUR, -1.0, "an unseen value"),
        (Column("day", "date"), 31.0, "1970-02-01"),
        (Column("day", "date"), -0.5, "1969-12-31 12:00:00"),
    ],
)
def test_show(column, value, text):
    assert show(column, value) == text
