import csv
import io
from urllib.parse import quote
from xml.etree import ElementTree

import pandas as pd
import pytest
from playwright.sync_api import expect

from fuseloc.data.locations import COMPARTMENTS, LOWRES, Scheme
from fuseloc.report.annotate import overview as proteome
from fuseloc.report.annotate.explain import explain
from fuseloc.report.annotate.overview import FIGURES, write_proteome_report
from fuseloc.report.annotate.reading import read_annotation
from fuseloc.report.page import Section, write_page
from fuseloc.report.style import SHADES, new_figure
from tests.browser import browser_fixture, downloaded, fits_a_phone, watched  # noqa: F401
from tests.made_up_results import AWKWARD_IDS, IDS, write_results


@pytest.fixture
def opened(browser):
    return lambda folder, view="": watched(browser, (folder / "report.html").as_uri() + view)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    written = write_results(tmp_path_factory.mktemp("report"))
    write_proteome_report(read_annotation(written), written)
    return written


@pytest.fixture(scope="module")
def locations(folder):
    table = pd.read_csv(folder / "locations.tsv", sep="\t", dtype={"id": str}, keep_default_na=False, na_values=[""])
    return table.assign(id=IDS, top=table[COMPARTMENTS.locations].max(axis=1), known=table["known"].fillna(""))


def listed(page):
    return page.locator("#table tbody th").all_text_contents()


def show(page, protein):
    page.evaluate("hash => location.hash = hash", f"#protein={quote(protein, safe='')}")
    expect(page.locator("#name")).to_have_text(protein)


def test_the_overview_has_the_runs_figures_and_the_ready_lists(opened, folder, locations):
    confident = locations[locations["top"] >= 0.8]
    new = confident[confident["known"] == ""]
    disagreeing = confident[(confident["known"] != "") & (confident["known"] != confident["location"])]
    assert len(new) and len(disagreeing)
    with opened(folder) as page:
        expect(page.locator("#count-new")).to_have_text(str(len(new)))
        text = page.inner_text("main")
        assert all(part in text for part in ("82.5%", "48 probabilities near 0.80, 76%", "<i>net.tsv", "=<b>mine</b>"))
        assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") == len(FIGURES)
        assert fits_a_phone(page)
        for label, wanted in (("nothing known", new), ("disagreements", disagreeing)):
            page.click("nav >> text=Overview")
            page.click(f".tiles >> text={label}")
            expect(page.locator("#table tbody th")).to_have_text(wanted["id"].tolist())
        assert fits_a_phone(page)
    assert "someone" not in (folder / "report.html").read_text(encoding="utf-8")


def test_the_table_searches_filters_sorts_and_pages(opened, folder, locations):
    with opened(folder, "#proteins") as page:
        expect(page.locator("#count")).to_have_text(f"1\u201350 of {len(IDS)}")
        assert listed(page) == IDS[:50]
        page.click("#next")
        assert listed(page) == IDS[50:100]
        for typed, wanted in (("p53_h", IDS[:1]), ("p7, p04637 yal001c", [*IDS[:2], "p7"]), ("nowhere", [])):
            page.fill("#search", typed)
            assert listed(page) == wanted
        page.fill("#search", "")

        page.select_option("#place", label="Peroxisome")
        assert listed(page) == locations["id"][locations["locations"].str.contains("Peroxisome", na=False)].tolist()
        page.select_option("#place", label="nucleolus")
        terms = pd.read_csv(folder / "go_terms.tsv", sep="\t")
        assert len(listed(page)) == ((terms["name"] == "nucleolus") & terms["called"]).sum() > 0
        page.select_option("#place", label="Anywhere")

        page.click("#table thead >> text=Nucleus")
        assert listed(page)[:10] == locations.nlargest(10, "Nucleus")["id"].tolist()
        page.click("#table thead >> text=Nucleus")
        assert listed(page)[0] == "empty"


def test_the_export_is_the_table_with_no_formula(opened, folder):
    with opened(folder, "#proteins") as page:
        expect(page.locator("#count")).not_to_be_empty()
        exported = downloaded(page, "#export")
        page.fill("#search", "hyperlink")
        assert [row[0] for row in csv.reader(io.StringIO(downloaded(page, "#export")))] == ["id", '\'=HYPERLINK("x")']
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(exported)), pd.read_csv(folder / "locations.tsv", sep="\t"))


def test_a_protein_shows_what_explain_gives(opened, folder):
    with opened(folder) as page:
        for protein in IDS[:3]:
            explanation = explain(protein, folder)
            show(page, protein)
            assert downloaded(page, "#save-subgraph") == explanation.subgraph
            assert page.locator("#subgraph g[transform]").count() == explanation.subgraph.count("<title>")
            top, probability = explanation.locations.iloc[0, :2]
            part = page.locator(f'#cell [data-part="{top}"]')
            assert part.get_attribute("fill") == SHADES[int(100 * probability + 0.5)][0]
            cells = page.locator("#why tbody tr").first.locator("th, td").all_text_contents()
            shifts = [float(cell.replace("\u2212", "-").replace("\u2013", "nan")) for cell in cells[2:]]
            assert cells[0] == top
            assert shifts == pytest.approx(explanation.reasons.loc[top].tolist(), abs=0.051, nan_ok=True)
            assert page.locator("#support a").all_text_contents() == explanation.support["other"].tolist()
        assert top in ElementTree.tostring(ElementTree.fromstring(downloaded(page, "#save-cell")), "unicode")
        assert fits_a_phone(page)

        show(page, IDS[0])
        expect(page.locator("#signals")).to_have_text("signal peptide: residues 1\u201322")
        expect(page.locator("#facts >> text=UniProt")).to_have_attribute(
            "href", "https://www.uniprot.org/uniprotkb/P04637/entry"
        )
        show(page, "YAL001C")
        expect(page.locator("#facts a")).to_have_attribute("href", "https://www.yeastgenome.org/locus/YAL001C")
        for protein, fact in (("empty", "no sequence"), ("absent", "no such protein")):
            show(page, protein)
            expect(page.locator("#facts")).to_contain_text(fact)
            expect(page.locator("#details")).to_be_hidden()


def test_awkward_ids_stay_text_and_the_keyboard_reaches_them(opened, folder):
    with opened(folder, "#proteins") as page:
        expect(page.locator("#count")).not_to_be_empty()
        page.focus("#table tbody a >> nth=1")
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator("#name")).to_have_text(AWKWARD_IDS[0])
        expect(page.locator("#name")).to_be_focused()
        for protein in AWKWARD_IDS:
            show(page, protein)
            expect(page.locator("#facts")).to_contain_text("Called in")
        assert page.locator("main img[onerror], #why b, #facts a").count() == 0


@pytest.mark.parametrize(
    ("scheme", "labels"),
    [
        (LOWRES, {"Golgi apparatus": "Secretory", "Cytoplasm": "Cytosol", "Peroxisome": "Others"}),
        (Scheme("custom", {"mito": "GO:0005739", "=bud": "GO:0005933"}), {"Mitochondrion": "mito", "Nucleus": ""}),
    ],
)
def test_one_protein_in_another_scheme_with_empty_tables(opened, tmp_path, scheme, labels):
    write_results(tmp_path, ["only"], scheme, validated=False)
    for name in ("reasons.tsv", "support.tsv", "signals.tsv"):
        (tmp_path / name).write_text((tmp_path / name).read_text().splitlines()[0] + "\n")
    write_proteome_report(read_annotation(tmp_path), tmp_path)
    assert not (tmp_path / "calibration.svg").exists()
    assert "does not give reasons" in str(explain("only", tmp_path))
    with opened(tmp_path) as page:
        expect(page.locator("#why")).to_contain_text("does not give reasons")
        for part, label in labels.items():
            assert page.text_content(f'#cell [data-part="{part}"] text').partition(" ")[0] == label


def test_a_large_run_gets_a_summary_from_run_json_alone(opened, folder, tmp_path):
    annotation = read_annotation(folder, tables=[])
    annotation.run.update(proteins=proteome.MOST_PROTEINS + 1, failures={"cello": "<b>timed out"})
    write_proteome_report(annotation, tmp_path)
    with opened(tmp_path) as page:
        assert all(part in page.inner_text("main") for part in ("50,001 proteins", "this summary", "<b>timed out"))


def test_a_page_of_figures_and_tables(opened, tmp_path):
    def write(folder):
        figure = new_figure(8, 3)
        figure.subplots().barh([AWKWARD_IDS[0], "$x^^$"], [1, 1000], log=True)
        table = pd.DataFrame({AWKWARD_IDS[1]: AWKWARD_IDS, "accuracy": 0.85712, **dict.fromkeys("abcdefgh", 1200)})
        folder.mkdir()
        write_page(folder, "Title", "Use `--predictors <a>`.", [Section("Accuracy", "Text", figure, "bars", table)])
        return {path.name: path.read_text(encoding="utf-8") for path in folder.iterdir()}

    first = write(tmp_path / "first")
    assert first == write(tmp_path / "second")
    assert {AWKWARD_IDS[0], "$x^^$", "1,000"} <= set(ElementTree.fromstring(first["bars.svg"]).itertext())
    with opened(tmp_path / "first") as page:
        assert page.locator("h2").all_text_contents() == ["Recommendation", "Accuracy"]
        assert page.inner_text(".answer code") == "--predictors <a>"
        assert page.locator("tbody tr >> nth=0 >> td").all_text_contents()[:3] == [AWKWARD_IDS[0], "0.857", "1,200"]
        assert page.evaluate("document.images[0].naturalWidth") > 0
        assert fits_a_phone(page)
