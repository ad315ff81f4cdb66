from dataclasses import replace
from urllib.parse import quote
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from fuseloc.data.locations import DETAILED, LOWRES, Scheme
from fuseloc.report.annotate.explain import explain
from fuseloc.report.annotate.names import NameIndex
from fuseloc.report.style import SHADES
from tests.browser import downloaded, fits_a_phone, go_to, scale_of
from tests.made_up_results import AWKWARD_IDS, IDS, KAR2, LONG_TERM, P53, made_up, write_results


def show(page, name):
    expect(page.locator("#count-new")).not_to_have_text("…")
    go_to(page, f"#protein={quote(name, safe='')}")


def words_of(svg):
    return " ".join(" ".join(ElementTree.fromstring(svg).itertext()).split())


def test_a_protein_shows_what_explain_gives(opened, results):
    with opened(results) as page:
        for protein in IDS[:3]:
            explanation = explain(protein, results)
            show(page, protein)
            assert downloaded(page, "#save-subgraph") == explanation.subgraph
            top, probability = explanation.locations.iloc[0, :2]
            part = page.locator(f'#cell [data-part="{top}"]')
            assert part.get_attribute("fill") == SHADES[int(100 * probability + 0.5)][0]
            cells = page.locator("#why tbody tr").first.locator("th, td").all_text_contents()
            shifts = [float(cell.replace("\u2212", "-").replace("\u2013", "nan")) for cell in cells[2:]]
            assert cells[0] == top
            assert shifts == pytest.approx(explanation.reasons.loc[top].tolist(), abs=0.051, nan_ok=True)
            assert page.locator("#support a").all_text_contents() == ["Hspa5", "KAR2", *IDS[2:5]]


def test_it_says_what_the_call_rests_on(opened, results):
    with opened(results, "#protein=kar2") as page:
        expect(page.locator("#name")).to_have_text(f"KAR2 {KAR2}")
        expect(page.locator("#description")).to_contain_text("chaperone, <i>BiP</i>")
        expect(page.locator("#aliases a")).to_have_attribute("href", f"https://www.yeastgenome.org/locus/{KAR2}")
        facts = ["Endoplasmic reticulum", "known", "Endoplasmic reticulum (0.84)", "Soluble"]
        expect(page.locator("#facts dd")).to_contain_text(facts)
        homologue = page.locator("#support tbody tr").first.locator("th, td")
        expect(homologue).to_have_text(["Hspa5", "Mus musculus", "67%", "Endoplasmic reticulum, Cytoplasm", "0.61"])
        expect(page.locator("#sources")).to_contain_text("netlocthe known locations of interaction partners")

        show(page, "p5")
        weak = "Cytoplasm (0.12) is below its threshold of 0.30, and is called only because it is the likeliest."
        expect(page.locator("#facts p")).to_have_text(weak)
        first_row = page.locator("#where tbody tr").first.locator("th, td")
        expect(first_row).to_have_text(["Cytoplasm", "", "0.12", "0.30", "called, below threshold"])
        assert page.locator("#facts b, #where .called, #why .called").count() == 0
        show(page, "p6")
        expect(page.locator("#facts p")).to_contain_text(["Called in Nucleus (0.90).", "only because it is known"])


def test_any_name_in_the_address_finds_what_explain_finds(opened, results, made_up_annotation):
    names = NameIndex(made_up_annotation)
    with opened(results) as page:
        for name in ("tp53", "P53_human", "7157", "Kar2p", "grp78", "Dl", "dl", *AWKWARD_IDS):
            show(page, name)
            [row] = names.find(name)
            assert page.inner_text("#name").endswith(IDS[row])
        assert page.locator("main img[onerror], #why b, #aliases a").count() == 0
        for name, fact in (("DL", "fits Dl (p1), dl (p2)"), ("empty", "no sequence"), ("absent", "no such protein")):
            show(page, name)
            expect(page.locator("#facts")).to_contain_text(fact)
            expect(page.locator("#details")).to_be_hidden()


def test_the_track_and_the_saved_figures_are_whole_and_legible_on_a_phone(opened, results, made_up_annotation):
    with opened(results, "#protein=TP53") as page:
        signals = [
            "signal peptide: residues 1\u201342 (probability 0.98)",
            "301\u2013320",
            "KDEL: residues 397\u2013400",
        ]
        expect(page.locator("#signals li")).to_contain_text(signals)
        expect(page.locator("#aliases a").first).to_have_attribute(
            "href", "https://www.uniprot.org/uniprotkb/P04637/entry"
        )
        assert fits_a_phone(page)
        chain, segment = (page.locator(f"#track {part}").bounding_box() for part in (".chain", "[title^=trans]"))
        assert (segment["x"] - chain["x"]) / chain["width"] == pytest.approx(300 / 400, abs=0.005)
        assert segment["width"] / chain["width"] == pytest.approx(20 / 400, abs=0.005)
        assert scale_of(page, "#subgraph svg") > 0.84

        cell, subgraph = downloaded(page, "#save-cell"), downloaded(page, "#save-subgraph")
        for svg in (cell, subgraph):
            assert words_of(svg).startswith(f"TP53 ({P53})")
            assert "Probability 0 1" in words_of(svg)
            assert all(int(ElementTree.fromstring(svg).get(side)) > 400 for side in ("width", "height"))
        drawn = words_of(subgraph).replace("- ", "-")
        called = made_up_annotation.go_terms.query("id == @P53 and called")
        assert LONG_TERM in set(called["go_id"])
        assert all(f"{term.name} {term.go_id}" in drawn for term in called.itertuples())


@pytest.mark.parametrize(
    ("scheme", "labels"),
    [
        (DETAILED, {name: name for name in DETAILED.locations}),
        (LOWRES, {"Golgi apparatus": "Secretory", "Cytoplasm": "Cytosol", "Peroxisome": "Others", "Plastid": None}),
        (
            Scheme("custom", {"mito": "GO:0005739", "=bud": "GO:0005933", "nucleoli": "GO:0005730"}),
            {"Mitochondrion": "mito", "Nucleus": "", "Nucleolus": "nucleoli", "Thylakoid": None, "Endosome": None},
        ),
    ],
    ids=["detailed", "lowres", "custom"],
)
def test_one_protein_in_another_scheme_with_empty_tables(opened, tmp_path, scheme, labels):
    annotation = made_up(["only"], scheme, validated=False)
    annotation.locations[scheme.locations] = [[0.04 * (place + 1) for place in range(len(scheme.locations))]]
    emptied = {name: getattr(annotation, name).head(0) for name in ("reasons", "support", "signals")}
    write_results(tmp_path, replace(annotation, **emptied))
    assert not (tmp_path / "calibration.svg").exists()
    assert "does not give reasons" in str(explain("only", tmp_path))
    with opened(tmp_path) as page:
        expect(page.locator("#why")).to_contain_text("does not give reasons")
        cell = ElementTree.fromstring(downloaded(page, "#save-cell"))
    for part, location in labels.items():
        group = cell.find(f".//*[@data-part='{part}']")
        assert (group is None) == (location is None)
        if location:
            percent = 4 * (scheme.locations.index(location) + 1)
            assert group.get("fill") == SHADES[percent][0]
            assert f"{location} {percent / 100:.2f}" in "".join(cell.itertext())
