import numpy as np
import pandas as pd
import pytest

from oddone.contracts import InputError

LABELLED = "x,Class\n1.5,Healthy\n2,sick\n3,\n4, healthy \n5,Healthy\n"
PLAIN = "x\n1.5\n2\n3\n"


def test_a_label_column(read):
    training = read.fit(LABELLED, label="class", normal=("HEALTHY",))
    assert training.anomalous.tolist() == [False, True, False, False, False]
    assert training.classes.tolist() == ["Healthy", "sick", "", "Healthy", "Healthy"]
    assert [column.name for column in training.schema.modelled] == ["x"]


def test_classes_without_normal(read):
    training = read.fit(LABELLED, label="class")
    assert not training.anomalous.any()
    assert training.classes[1] == "sick"


def test_a_minus_sign_is_a_class(read):
    training = read.fit("x,y\n1.5,+\n2,-\n", label="y", normal=("+",))
    assert training.anomalous.tolist() == [False, True]


@pytest.mark.parametrize("content", ["a\nb\n\n", "\ufeffa\r\nb\r\nA\r\n\r\n", "label\na\nb\na"])
def test_a_label_file(read, content):
    path = str(read.file(content, "labels.txt"))
    assert read.fit(PLAIN, label_file=path, normal=("a",)).anomalous.tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    "labels",
    [[False, True, False], np.array([[0], [1], [0]]), pd.Series([0, 1, None], index=[9, 8, 7])],
)
def test_labels_as_truths(read, labels):
    assert read.fit(PLAIN, labels=labels).anomalous.tolist() == [False, True, False]


def test_labels_as_classes(read):
    assert read.fit(PLAIN, labels=[1, -1, 1], normal=("1",)).anomalous.tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (LABELLED, {"label": "class", "normal": ("helthy",)}, "Did you mean 'Healthy'"),
        (LABELLED, {"label": "class", "label_file": "x"}, "not both"),
        (PLAIN, {"normal": ("a",)}, "--normal needs labels"),
        (PLAIN, {"labels": [0, 1]}, "2 labels .* 3 rows"),
        (PLAIN, {"labels": [1, -1, 1]}, "holds '-1'"),
        (PLAIN, {"labels": "class"}, "one value for each row"),
        (PLAIN, {"label_file": "absent.txt"}, "no file absent"),
    ],
)
def test_bad_labels_are_refused(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read.fit(content, **options)
