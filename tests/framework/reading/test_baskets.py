import pandas as pd
import pytest

from oddone.contracts import InputError

NAMES = "whole milk,eggs,tea\ntea\n\neggs,whole milk\ntea,eggs\n"
ROWS = [["eggs", "tea", "whole milk"], ["tea"], [], ["eggs", "whole milk"], ["eggs", "tea"]]
VARIATIONS = {
    "clean": NAMES,
    "semicolons": NAMES.replace(",", ";"),
    "tabs": NAMES.replace(",", "\t"),
    "Windows": "\ufeff" + NAMES.replace("\n", "\r\n"),
    "spaces": NAMES.replace(",", " , "),
    "case": NAMES.replace("tea,eggs", "TEA,Eggs"),
    "repeats": NAMES.replace("tea,eggs", "tea,eggs,tea"),
    "quotes": NAMES.replace("whole milk", '"whole milk"'),
    "padded": "whole milk,eggs,tea\ntea,,\n,,\neggs,whole milk,\ntea,eggs,\n",
    "heading": "Item 1,Item 2,Item 3\n" + NAMES,
    "comment": "# exported on Monday\n" + NAMES,
}
LONG = "till,thing,kind\n007,tea,ok\n010,eggs,odd\n007,eggs,\n011,,ok\n"


@pytest.mark.parametrize("name", VARIATIONS)
def test_a_variation_gives_the_clean_result(read, name):
    assert read.rows(VARIATIONS[name]) == ROWS
    assert read.score(read.fit(NAMES), VARIATIONS[name], size=2) == ROWS


@pytest.mark.parametrize("name", ["data.dat", "data.txt"])
def test_numbered_items(read, name):
    assert read.rows(read.file("10 2 9 \n\n2\t10\n", name)) == [["2", "9", "10"], [], ["2", "10"]]


def test_new_items_are_named(read):
    training = read.fit(read.file("a b c\n", "train.dat"))
    path = read.file("a b c new\n\nNEW other\n", "test.txt")
    assert read.score(training, path) == [["a", "b", "c", "!new"], [], ["!new", "!other"]]


def test_items_that_keep_their_places(read):
    assert read.rows("a,b,c\na,b,c\na,b\n" * 5)[2] == ["a", "b"]


def test_a_lone_name_is_not_cut_at_its_spaces(read):
    assert read.score(read.fit(NAMES), "green tea\n") == [["!green tea"]]


def test_baskets_of_one_length_need_the_option(read):
    content = "a,b\nb,a\na,b\na,c\n"
    with pytest.raises(InputError, match=r"data\.format=baskets"):
        read.fit(content)
    assert read.rows(content, format="baskets")[3] == ["a", "c"]
    assert read.rows(content.replace(",", " "), format="baskets")[3] == ["a", "c"]


def test_a_title_needs_the_option(read):
    content = "Till report\n\n" + NAMES
    with pytest.raises(InputError, match=r"data\.header=2"):
        read.fit(content)
    training = read.fit(content, header=2)
    assert read.score(training, content, header=2) == read.score(training, NAMES, header=2) == ROWS


def test_a_table_with_blank_ends_is_no_basket_file(read):
    assert read.roles("first,second,third\na,b,c\nb,,\nc,a,\na,,\n") == ["category"] * 3


def test_measurements_in_a_dat_file_need_the_option(read):
    path = read.file("1.5 2\n3 4.5\n", "data.dat")
    with pytest.raises(InputError, match=r"data\.format=table"):
        read.fit(path)
    assert read.rows(path, format="table", separator="space") == [["1.5", "2"], ["3", "4.5"]]


def test_lists(read):
    training = read.fit([["b", "a"], set(), ("a", 3)])
    assert training.schema.items == ("3", "a", "b")
    [batch] = read.batches(training, pd.Series([["a"], ["b"]], index=["x", "y"]))
    assert batch.identifiers.index.tolist() == ["x", "y"]
    assert read.score(training, []) == []


def test_an_item_can_be_ignored(read):
    training = read.fit(NAMES, ignore=("Tea",))
    assert read.score(training, "tea,eggs\n", ignore=("Tea",)) == [["eggs"]]


def test_long_form(read):
    options = {"basket": "till", "item": "thing"}
    training = read.fit(LONG, label="kind", normal=("ok",), **options)
    assert training.batch.identifiers["till"].tolist() == ["007", "010", "011"]
    assert training.anomalous.tolist() == [False, True, False]
    assert read.score(training, LONG.upper(), **options) == [["eggs", "tea"], ["eggs"], []]
    assert read.score(training, "tea,eggs\ntea\n", **options) == [["eggs", "tea"], ["tea"]]


def test_long_form_is_known_by_its_header(read):
    assert read.rows("order_id,product\n1,a\n1,b\n2,a\n") == [["a", "b"], ["a"]]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (LONG, {"basket": "till"}, "needs both"),
        (LONG, {"basket": "til", "item": "things"}, "Did you mean 'till'"),
        (LONG + ",tea,\n", {"basket": "till", "item": "thing"}, "Line 6 .* names no basket"),
        (LONG + "010,tea,ok\n", {"basket": "till", "item": "thing", "label": "kind"}, "'010'"),
        (NAMES, {"label": "class"}, "--label-file"),
        (NAMES, {"ignore": ("tee",)}, "Did you mean 'tea'"),
    ],
)
def test_bad_options_are_refused(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read.fit(content, **options)
