"""The report as a whole, and the pages of the other commands."""

from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
from playwright.sync_api import expect

from fuseloc.report.annotate.explain import explain
from fuseloc.report.annotate.overview import FIGURES, MOST_PROTEINS, ProteomeReport
from fuseloc.report.annotate.reading import COLUMNS
from fuseloc.report.page import Section, write_page
from fuseloc.report.style import new_figure
from tests.browser import downloaded, fits_a_phone, go_to, scale_of
from tests.made_up_results import AWKWARD_IDS, IDS

_LIGHTNESS = """([selector, property]) => {
  const [red, green, blue] = getComputedStyle(document.querySelector(selector))[property].match(/\\d+/g).map(Number);
  return (red + green + blue) / 765;
}"""
_CUT_OFF = """() => [...document.querySelectorAll(".scroll, html")]
  .filter((box) => box.scrollWidth > box.clientWidth + 1 || (box.id && box.scrollHeight > box.clientHeight + 1))
  .map((box) => box.id || box.tagName)"""


def test_the_overview_has_the_runs_figures_its_baseline_and_each_files_line(opened, results):
    with opened(results) as page:
        text = page.inner_text("main")
        for part in (
            "82.5%",
            "commonest location would give 31.2%",
            "48 blind probabilities near 0.80, 76%",
            "=<b>mine</b>",
        ):
            assert part in text
        expect(page.locator("#matches li")).to_contain_text(["<i>net.tsv (network): 110 of 130 ids matched"])
        assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") == len(FIGURES)
        assert page.locator("#back").count() == 0
        assert fits_a_phone(page)
    assert "someone" not in (results / "report.html").read_text(encoding="utf-8")


def test_it_has_a_dark_theme_and_prints_whole_on_white(opened, results):
    def lightness(page):
        return page.evaluate(_LIGHTNESS, [".card", "backgroundColor"]), page.evaluate(_LIGHTNESS, ["body", "color"])

    with opened(results, "#proteins") as page:
        expect(page.locator("#table tbody tr")).to_have_count(50)
        page.emulate_media(color_scheme="dark")
        paper, ink = lightness(page)
        assert paper < 0.2 and ink > 0.8

        page.set_viewport_size({"width": 718, "height": 1000})  # A4, within its margins
        assert "rows" in page.evaluate(_CUT_OFF)
        page.emulate_media(media="print")
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        paper, ink = lightness(page)
        assert paper == 1 and ink < 0.2
        expect(page.locator("#table tbody tr")).to_have_count(len(IDS))
        assert page.evaluate(_CUT_OFF) == []
        go_to(page, "#protein=p20")
        expect(page.locator("#terms")).to_be_visible()
        assert page.evaluate(_CUT_OFF) == []


def test_a_report_of_pieces_is_that_of_the_whole_and_can_link_back(opened, made_up_annotation, results, tmp_path):
    report, whole = ProteomeReport(), made_up_annotation
    for ids in (IDS[:7], IDS[7:-1], IDS[-1:]):  # the last piece has no call
        tables = {name: getattr(whole, name) for name in COLUMNS}
        report.add(replace(whole, **{name: table[table["id"].isin(ids)] for name, table in tables.items()}))
    report.write(tmp_path, back="../form?a=1&b=2")
    with opened(tmp_path, "#proteins") as page:
        expect(page.locator("#count")).to_contain_text(f"of {len(IDS)}")
        expect(page.locator("#back")).to_have_attribute("href", "../form?a=1&b=2")
        assert fits_a_phone(page)
        for protein in ("NA", "p50"):
            go_to(page, f"#protein={protein}")
            assert downloaded(page, "#save-subgraph") == explain(protein, results).subgraph


def test_a_large_run_gets_a_summary_and_keeps_no_protein(opened, made_up_annotation, tmp_path):
    run = made_up_annotation.run | {"proteins": MOST_PROTEINS + 1, "failures": {"cello": "<b>timed out"}}
    ProteomeReport().add(made_up_annotation).add(replace(made_up_annotation, run=run)).write(tmp_path)
    with opened(tmp_path) as page:
        assert all(part in page.inner_text("main") for part in ("50,001 proteins", "this summary", "<b>timed out"))
        assert page.locator("#data").count() == 0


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
        assert scale_of(page, "figure img") > 0.74  # it scrolls, and its 9-point labels stay legible
