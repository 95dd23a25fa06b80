from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from framework.reading.support import Reader, spoken
from oddone.contracts import InputError

KINDS = {
    "number": st.integers(-(10**7), 10**7).map(lambda n: n / 100) | st.integers(-99, 99),
    "category": st.sampled_from(["red", "dark blue", 'a "b", c', "x;y", "Zürich", "None", "=1+1"]),
    "date": st.dates(pd.Timestamp("1900").date(), pd.Timestamp("2100").date()),
}
ODD_CELLS = [
    *'a7?-,;\t" \n\r\0',
    "1.5",
    "1,234",
    "NA",
    "inf",
    "true",
    "1/2/2024",
    "Total",
    "9" * 400,
]


@pytest.fixture(scope="module")
def shared_reader(tmp_path_factory):
    return Reader(tmp_path_factory.mktemp("tables"))


@st.composite
def tables(draw):
    """A frame of any shape with blanks, and its roles. Two full columns keep every row."""
    rows = draw(st.integers(1, 12))
    roles = dict(enumerate(draw(st.lists(st.sampled_from(list(KINDS)), max_size=5))))
    columns = {
        f"c{place}": draw(st.lists(st.none() | KINDS[role], min_size=rows, max_size=rows))
        for place, role in roles.items()
    }
    frame = pd.DataFrame({**columns, "full": np.arange(rows) + 0.5, "same": "k"})
    return frame, {f"c{place}": role for place, role in roles.items()}


@given(tables(), st.sampled_from([",.", ";,", ";.", "\t,", "\t."]), st.sampled_from(["\n", "\r\n"]))
def test_a_saved_table_reads_as_its_frame(shared_reader, table, marks, ending):
    read, (frame, roles) = shared_reader, table
    content = frame.to_csv(index=False, sep=marks[0], decimal=marks[1], lineterminator=ending)
    training, saved = read.fit(frame, roles), read.fit(content, roles)
    assert saved.schema.columns == training.schema.columns
    np.testing.assert_array_equal(saved.batch.rows.values, training.batch.rows.values)
    assert read.score(training, content) == spoken(training.schema, training.batch)


@given(tables(), st.randoms(use_true_random=False), st.integers(1, 5))
def test_a_row_does_not_depend_on_its_batch_or_the_order(shared_reader, table, random, size):
    read, (frame, _) = shared_reader, table
    training = read.fit(frame)
    expected = spoken(training.schema, training.batch)
    rows = random.choices(range(len(frame)), k=random.randint(1, 8))
    shuffled = frame.iloc[rows, random.sample(range(frame.shape[1]), frame.shape[1])]
    for data in (shuffled, shuffled.to_csv(index=False)):
        assert read.score(training, data, size) == [expected[row] for row in rows]


@given(st.lists(st.sets(st.integers(0, 200)), min_size=1).filter(any), st.integers(1, 5))
def test_baskets_come_back(shared_reader, baskets, size):
    path = shared_reader.file("".join(" ".join(map(str, b)) + "\n" for b in baskets), "data.dat")
    expected = [[str(item) for item in sorted(basket)] for basket in baskets]
    assert shared_reader.rows(path) == expected
    assert shared_reader.score(shared_reader.fit(baskets), path, size) == expected


@given(
    st.lists(st.lists(st.sampled_from(ODD_CELLS), max_size=3).map(",".join), max_size=6),
    st.sampled_from(["", "a,b\n"]),
)
def test_untidy_text_is_read_or_refused(shared_reader, lines, header):
    read, content = shared_reader, header + "\n".join(lines)
    with suppress(InputError):
        training = read.fit(content)
        assert len(training.anomalous) == len(training.batch.identifiers) == len(training.batch)
    for trained_on in ("a,b\n1.5,2024-01-31\n", [["a", "b"]]):
        with suppress(InputError):
            batches = read.batches(read.fit(trained_on), content)
            assert all(len(batch.identifiers) == len(batch) for batch in batches)
