"""The report as a reader meets it, in headless Chromium."""

import numpy as np
import pandas as pd
import pytest

from framework.reports.browser import chromium, wait_for
from framework.reports.reporting import fit, fruit, report

MARKUP = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1>$\\a$"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    return fit(tmp_path_factory.mktemp("model"), fruit(600), "oc3")


@pytest.fixture(scope="module")
def page(fitted, tmp_path_factory):
    crates = fruit(120, seed=1).assign(grams=100.0)
    crates.loc[8, ["kind", "colour", "taste"]] = "cherry", "yellow", "sweet"
    crates.loc[9, "grams"] = 900
    crates.loc[99, "grams"] = 1e12
    crates.loc[100, ["kind", "colour"]] = "Açaí", "purple"
    return report(tmp_path_factory.mktemp("page") / "report.html", fitted, crates)


def sort_by(browser, heading):
    browser.driver.find_element("xpath", f"//th[.='{heading}']/button").click()
    return browser.texts(".line .place")


def search(browser, text):
    browser.one("#search").clear()
    browser.one("#search").send_keys(text)
    return sorted(browser.texts(".line .place"))


def test_the_page_loads_with_no_error_and_asks_for_nothing(browser, page):
    browser.open(page)
    assert browser.one("h1").text == "4 of 120 rows look odd."
    assert browser.errors() == []
    assert browser.requests() == [page.as_uri()]


def test_rows_sort_by_number_and_by_text(browser, page):
    browser.open(page)
    oddest_first = browser.texts(".line .place")
    assert oddest_first[0] == "100"
    assert sort_by(browser, "Row") == ["9", "10", "100", "101"]
    assert sort_by(browser, "Row") == ["101", "100", "10", "9"]
    assert sort_by(browser, "crate_id") == ["9", "10", "100", "101"]
    assert sort_by(browser, "Score") == oddest_first
    assert sort_by(browser, "Score") == oddest_first[::-1]
    assert browser.errors() == []


def test_search_finds_identifiers_reasons_and_values(browser, page):
    browser.open(page)
    assert search(browser, "c1-0010") == ["10"]
    assert search(browser, "far above") == ["10", "100"]
    assert search(browser, "acai") == ["101"]
    assert search(browser, "colour=yellow kind = cherry") == ["9"]
    assert browser.one("#shown").text.startswith("Filtered to 1 of 4")
    assert search(browser, "(.*") == []
    assert len(search(browser, " ")) == 4
    assert browser.errors() == []


def test_a_row_opens_to_its_cover_and_repair(browser, page):
    browser.open(page)
    assert browser.texts(".detail") == []
    browser.one("#row-9 .reason").click()
    assert "change colour from yellow to red" in browser.one("#row-9 .advice").text
    score = browser.one("#row-9 .score").text
    assert browser.one("#row-9 .own .total").text == f"{score} bits"
    assert browser.texts("#row-9 .values .marked") == ["colour = yellow"]
    widths = [
        bar.size["width"]
        for bar in browser.driver.find_elements("css selector", "#row-9 .own .bar")
    ]
    bits = [float(text) for text in browser.texts("#row-9 .own li:not(.total) .number")]
    assert np.divide(widths, widths[0]) == pytest.approx(np.divide(bits, bits[0]), abs=0.02)
    assert "1 fault forgiven" in browser.one("#row-9").text
    browser.one("#row-9 button").send_keys(" ")
    assert browser.texts(".detail") == []


def test_a_long_list_starts_short_and_is_searched_in_full(browser, fitted, tmp_path, monkeypatch):
    monkeypatch.setattr("oddone._reports.report.EXPLAINED", 2)
    crates = fruit(30, seed=1).assign(grams=np.arange(1030, 1000, -1))
    browser.open(report(tmp_path / "report.html", fitted, crates))
    assert len(browser.texts(".line")) == 20
    assert search(browser, "grams=1001") == ["30"]
    search(browser, " ")
    browser.one("#more").click()
    assert len(browser.texts(".line")) == 30
    assert browser.driver.switch_to.active_element.text == browser.texts(".line .place")[20]


def filter_by(browser, name):
    browser.one(f"#fault [data-name='{name}']").click()
    return sorted(browser.texts(".line .place"))


def test_plain_words_do_not_match_the_names_of_columns(browser, page):
    browser.open(page)
    assert search(browser, "grams") == ["10", "100"]
    assert search(browser, "crate_id") == []
    assert search(browser, "crate_id = c1-01") == ["100", "101"]


def test_every_column_is_shown_and_searched(browser, fitted, tmp_path):
    unscored = {f"note ({n})": [f"a{n}", f"b{n}"] for n in range(60)}
    crates = fruit(2, seed=1).assign(grams=999, **unscored)
    browser.open(report(tmp_path / "report.html", fitted, crates))
    assert search(browser, "b59") == ["2"]
    assert search(browser, "note (59) = a") == ["1"]
    browser.one("#row-1 button").click()
    assert len(browser.texts(".values bdi")) == 65
    assert browser.texts(".values .marked") == ["grams = 999"]


def test_the_filter_keeps_the_rows_with_that_column_at_fault(browser, page):
    browser.open(page)
    assert "grams (2)" in browser.one("#fault").text
    assert filter_by(browser, "grams") == ["10", "100"]
    assert search(browser, "c1-0100") == ["100"]
    assert browser.errors() == []


def test_the_faulty_item_of_a_basket_is_marked_and_filtered_by(browser, tmp_path):
    fitted = fit(tmp_path, [["tea", "milk"], ["gin", "lime"]] * 100, "oc3")
    baskets = [["tea", "milk", "glue"], ["gin", "lime", "nails"]]
    browser.open(report(tmp_path / "report.html", fitted, baskets))
    assert filter_by(browser, "nails") == ["2"]
    browser.one("#row-2 button").click()
    assert browser.texts(".values .marked") == ["nails"]


def test_after_back_the_list_agrees_with_the_search_box(browser, page, tmp_path):
    browser.open(page)
    search(browser, "c1-01")
    filter_by(browser, "grams")
    (tmp_path / "other.html").write_text("<p>Elsewhere")
    browser.driver.get((tmp_path / "other.html").as_uri())
    browser.driver.back()
    wait_for(lambda: browser.texts(".line .place") == ["100"])
    assert browser.one("#search").get_property("value") == "c1-01"


def test_paper_has_every_row_and_states_the_filter(browser, fitted, tmp_path, monkeypatch):
    monkeypatch.setattr("oddone._reports.report.EXPLAINED", 2)
    crates = fruit(70, seed=1).assign(grams=[999] * 40 + [100] * 30)
    crates.loc[40:, "taste"] = "bitter"
    browser.open(report(tmp_path / "report.html", fitted, crates))
    with browser.printing():
        assert len(browser.texts(".line")) == 70
        assert browser.texts("#more, .tools") == []
    filter_by(browser, "taste")
    assert len(search(browser, "bitter")) == 20
    with browser.printing():
        assert len(browser.texts(".line")) == 30
        assert browser.texts("#shown") == [
            "Filtered to 30 of 70: the rows that match the search “bitter” and have taste at fault."
        ]


def test_the_download_has_every_column_and_no_formula(browser, fitted, tmp_path):
    notes = ["=1+1", 'Açaí, "ripe"\n' + "x" * 900, "fine"]
    crates = fruit(3, seed=1).assign(grams=[5000, -900, 100], score=notes, tare=-1e-05)
    browser.open(report(tmp_path / "report.html", fitted, crates))
    saved = pd.read_csv(browser.download("#download", tmp_path / "crates-flagged.csv"))
    expected = crates[:2].rename(columns={"score": "input_score"}).replace("=1+1", "'=1+1")
    assert list(saved) == ["row", *expected, "score", "p_value", "reason"]
    assert saved["row"].tolist() == [1, 2]
    assert saved[list(expected)].to_numpy().tolist() == expected.to_numpy().tolist()
    assert browser.errors() == []


@pytest.mark.parametrize("width", [340, 700, 1200])
def test_nothing_overflows_and_one_chart_shows(browser, page, width):
    browser.open(page, width)
    browser.value("document.querySelectorAll('.line').forEach(line => line.click())")
    assert len(browser.texts(".detail")) == 4
    assert browser.value("document.documentElement.scrollWidth") <= width
    assert len(browser.texts("svg")) == 1
    heights = "[...document.querySelectorAll('text')].map(e => e.getBoundingClientRect().height)"
    assert min(filter(None, browser.value(heights))) >= 8


@pytest.mark.parametrize("baskets", [False, True])
def test_users_text_stays_text(browser, tmp_path, baskets):
    if baskets:
        train, test = [[MARKUP, "b", "c"], ["d", "e"]] * 100, [[MARKUP, "d", f"new{MARKUP}"]]
    else:
        train = fruit(300).replace("lemon", MARKUP).rename(columns={"taste": MARKUP})
        test = train[:2].assign(crate_id=MARKUP, colour=f"new{MARKUP}", grams=[MARKUP, "1"])
        test = pd.concat([test, train[2:50]])
    fitted = fit(tmp_path, train, "oc3")
    page = report(tmp_path / "report.html", fitted, test, title=f"</title>{MARKUP}\u202e\udcff.csv")
    browser.open(page, 360)
    browser.one(".line button").click()
    assert browser.value("[window.ran, document.scripts.length, document.images.length]") == [
        None,
        1,
        0,
    ]
    assert browser.one(".source bdi").text == f"</title>{MARKUP}\\u202e\\udcff.csv"
    assert MARKUP in browser.driver.title
    assert f"new{MARKUP}" in browser.one(".values").text
    assert MARKUP in browser.one("#patterns").text
    assert browser.value("document.documentElement.scrollWidth") <= 360
    assert (browser.errors(), browser.requests()) == ([], [page.as_uri()])
