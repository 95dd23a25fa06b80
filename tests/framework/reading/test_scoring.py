import numpy as np
import pandas as pd
import pytest

from oddone.contracts import InputError


@pytest.fixture
def training(read):
    return read.fit("id,size,colour,class\n007,1.5,red,a\n008,2,blue,b\n", label="class")


def test_columns_are_matched_by_name(read, training):
    assert read.score(training, "COLOUR ,c,Size,d\nblue,x,3,y\n") == [["3", "blue"]]
    assert read.noted("'c', 'd'") == 1


def test_a_missing_column_is_refused(read, training):
    with pytest.raises(InputError, match=r"needs the column 'colour'.*Did you mean 'color'"):
        read.score(training, "size,color\n1,red\n")


def test_names_that_differ_in_case_stay_apart(read):
    training = read.fit("T,t\n1.5,2\n")
    assert read.score(training, "t,T\n3,4\n") == [["4", "3"]]
    with pytest.raises(InputError, match="column 't'"):
        read.score(training, "T\n3\n")


def test_batches_keep_order_identifiers_and_words(read, training):
    content = "id,size,colour\n001,1,red\n002,2,red\nNA,x,pink\n"
    first, second = read.batches(training, content, size=2)
    assert (first.start, first.words, first.identifiers["id"].tolist()) == (0, {}, ["001", "002"])
    assert (second.start, second.words) == (2, {(0, 0): "x", (0, 1): "pink"})
    assert second.identifiers.to_dict() == {"id": {2: "NA"}}


def test_a_frame_keeps_its_index_and_its_blank_rows(read, training):
    frame = pd.DataFrame({"size": [1, None, 3], "colour": ["red", None, "red"]}, ["p", "p", "q"])
    before = frame.copy()
    batches = read.batches(training, frame, size=2)
    assert [batch.identifiers.index.tolist() for batch in batches] == [["p", "p"], ["q"]]
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    "data", ["id,size,colour\n", pd.DataFrame(columns=["id", "size", "colour"])]
)
def test_no_rows_give_one_empty_batch(read, training, data):
    [batch] = read.batches(training, data)
    assert batch.rows.values.shape == (0, 2)
    assert batch.identifiers.columns.tolist() == ["id"]


def test_an_array_is_matched_by_position(read, training):
    assert read.score(training, np.array([[3, "red"]], object)) == [["3", "red"]]
    with pytest.raises(InputError, match=r"needs 2 columns .* has 5"):
        read.score(training, np.zeros((1, 5)))


def test_a_model_of_an_array_takes_named_columns_by_position(read):
    assert read.score(read.fit(np.eye(2)), "a,b\n3,4\n") == [["3", "4"]]
    assert read.noted("by position")


def test_tables_and_baskets_are_not_confused(read, training):
    with pytest.raises(InputError, match="fitted on baskets"):
        read.score(read.fit([["a", "b"]]), np.eye(2))
    with pytest.raises(InputError, match="fitted on a table"):
        read.score(training, read.file('["a"]\n', "baskets.jsonl"))
