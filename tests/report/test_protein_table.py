import csv
import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser import downloaded, fits_a_phone, go_to
from tests.made_up_results import AWKWARD_IDS, IDS, KAR2, P53

NUCLEOLUS = "GO:0005730"


@pytest.fixture
def locations(made_up_annotation):
    table = made_up_annotation.locations
    return table.assign(top=table[made_up_annotation.run["locations"]].max(axis=1))


def listed(page):
    expect(page.locator("#count")).not_to_be_empty()
    return page.locator("#table tbody a").evaluate_all("links => links.map(link => link.title)")


def searched(page, typed):
    page.fill("#search", typed)
    return listed(page)


def called_in(locations, place):
    rows = locations[locations["locations"].str.contains(place)]
    return rows.sort_values(place, ascending=False, kind="stable")["id"].tolist()


def test_the_table_pages_and_sorts(opened, results, locations):
    with opened(results, "#proteins") as page:
        assert listed(page) == IDS[:50]
        page.click("#next")
        assert listed(page) == IDS[50:100]
        page.click("#table thead >> text=Nucleus")
        assert listed(page)[:10] == locations.nlargest(10, "Nucleus")["id"].tolist()
        page.keyboard.press("Enter")
        assert listed(page)[:10] == locations.nsmallest(10, "Nucleus")["id"].tolist()


def test_the_search_knows_names_descriptions_lists_and_words_for_locations(opened, results, locations):
    with opened(results, "#proteins") as page:
        expect(page.locator("#table tbody th").nth(1)).to_contain_text("KAR2 YJL034WATPase that acts as a chaperone")
        for typed in ("Kar2", "Kar2p", "chaperone", "grp78", "chaperone atpase"):
            assert searched(page, typed) == [KAR2]
        assert searched(page, "p53_h") == [P53]
        assert searched(page, "nowhere") == []
        assert searched(page, "p70, p04637 kar2 BRCA9") == ["p70", P53, KAR2]
        expect(page.locator("#hint")).to_contain_text("Not found: BRCA9")

        for word, place in (
            ("mitochondrial", "Mitochondrion"),
            ("Mitochondrion", "Mitochondrion"),
            ("ER", "Endoplasmic reticulum"),
        ):
            assert searched(page, word) == called_in(locations, place)
        expect(page.locator("#hint")).to_contain_text("It is also a name of ESR1")
        by_word = searched(page, "nucleolus")
        page.fill("#search", "")
        page.select_option("#place", label="nucleolus")
        assert listed(page) == by_word != []

        page.select_option("#place", label="Anywhere")
        page.fill("#search", "peroxisomal")
        page.click("text=Search names and descriptions instead")
        expect(page.locator("#table tbody a")).to_have_text(["PEX5"])


def test_a_filtered_list_shows_sorts_by_and_exports_the_filters_probability(
    opened, results, made_up_annotation, locations
):
    terms = made_up_annotation.go_terms.query("go_id == @NUCLEOLUS and called")
    expected = {
        "nucleolus": terms.set_index("id")["probability"].sort_values(ascending=False, kind="stable"),
        "Peroxisome": locations.set_index("id")["Peroxisome"][called_in(locations, "Peroxisome")],
    }
    with opened(results, "#proteins") as page:
        assert fits_a_phone(page)
        for label, probabilities in expected.items():
            page.select_option("#place", label=label)
            assert listed(page) == probabilities.index.tolist()
            expect(page.locator("#table thead .number")).to_have_text(f"Probability of {label}")
            cells = page.locator("#table td.number")
            expect(cells.first).to_be_in_viewport(ratio=0.99)
            assert list(map(float, cells.all_text_contents())) == pytest.approx(probabilities.tolist(), abs=0.0051)
            exported = pd.read_csv(io.StringIO(downloaded(page, "#export")))
            assert exported[f"probability of {label}"].tolist() == probabilities.tolist()


def test_the_ready_lists_leave_out_notes_and_calls_that_agree(opened, results, locations, made_up_annotation):
    blind = made_up_annotation.blind_calls.merge(locations, left_on=["id", "target"], right_on=["id", "known"])
    plain = locations[locations["note"] == ""]
    new = plain.query("top >= 0.8 and known == ''")["id"].tolist()
    disagreeing = set(plain.query("blind_probability >= 0.8 and known != ''")["id"]) - set(blind["id"])
    assert "p7" not in new and "p6" in disagreeing and "p8" not in disagreeing
    with opened(results) as page:
        expect(page.locator("#count-new")).to_have_text(str(len(new)))
        page.click(".tiles >> text=nothing known")
        assert listed(page) == new != []
        go_to(page, "#proteins=disagree")
        assert set(listed(page)) == disagreeing
        expect(page.locator("#table thead")).to_contain_text("Blind call")
        go_to(page, "#proteins")
        expect(page.locator("tr:has(a[title=p7])")).to_contain_text("only 2 residues")
        expect(page.locator("tr:has(a[title=p5])")).to_contain_text("below its threshold")


def test_the_address_keeps_the_table_and_back_returns_to_the_same_place(opened, results):
    with opened(results, "#proteins") as page:
        page.select_option("#list", "known")
        page.fill("#search", "p")
        page.click("#table thead >> text=Nucleus")
        page.click("#next")
        before = listed(page)
        page.reload()
        assert listed(page) == before
        expect(page.locator("#count")).to_contain_text("51\u2013")

        assert fits_a_phone(page)
        link, place = page.locator("#table tbody a").last, "[scrollY, document.getElementById('rows').scrollTop]"
        link.focus()
        page.evaluate("scrollTo(0, 60)")
        left = page.evaluate(place)
        page.keyboard.press("Enter")
        expect(page.locator("#name")).to_be_focused()
        page.go_back()
        expect(link).to_be_focused()
        assert listed(page) == before
        assert page.evaluate(place) == left and min(left) > 0

        go_to(page, "#proteins=nothing&in=nowhere&sort=-none&page=99")
        assert listed(page) == IDS[100:]


def test_the_sticky_header_never_covers_the_focused_row(opened, results):
    gap = """document.activeElement.getBoundingClientRect().top
        - document.querySelector("#table thead th").getBoundingClientRect().bottom"""
    with opened(results, "#proteins") as page:
        page.focus("#table tbody a >> nth=40")
        for _ in range(10):
            page.keyboard.press("Shift+Tab")
            assert page.evaluate(gap) >= 0


def test_the_export_is_the_table_with_no_formula(opened, results):
    with opened(results, "#proteins") as page:
        assert listed(page)[2:10] == AWKWARD_IDS
        exported = downloaded(page, "#export")
        page.fill("#search", "hyperlink")
        assert [row[0] for row in csv.reader(io.StringIO(downloaded(page, "#export")))] == ["id", '\'=HYPERLINK("x")']
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(exported)), pd.read_csv(results / "locations.tsv", sep="\t"))
