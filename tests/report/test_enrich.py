import io
import json
from math import comb
from xml.etree import ElementTree

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect
from scipy.stats import false_discovery_control, fisher_exact

import fuseloc
from fuseloc.errors import FuselocError
from tests import support
from tests.browser import downloaded, fits_a_phone, go_to
from tests.made_up_results import IDS, KAR2, P53

THREE = [P53, KAR2, "p3"]
PASTES = {
    "lines": "tp53\r\n\r\n Kar2 \r\nESR1\r\nTP53\r\n",
    "commas": "TP53, Kar2p; ESR1.",
    "wrapped": "TP53, KAR2,\nESR1\n",
    "one long line among short ones": "Gene\nTP53\nKAR2, ESR1\nTP53\nTP53\n",
    "R": 'c("TP53", "KAR2",\n"ESR1")',
    "Python": "['TP53', 'KAR2', 'ESR1']",
    "numbered": "# my hits\n1. TP53\n2. KAR2\n3. ESR1\n",
    "bullets": "- TP53\n- KAR2\n- ESR1\n",
    "ids": "7157\nS000003571\np3\n",
    "FASTA": f">{P53} p53\nMEEPQ\n>KAR2\nNA\n>p3\nMTMTL\n",
    "table": "rank\tGene\tnote\tER\n1\tTP53\tbinds PEX5\t7157\n2\tKAR2\tNA\t3\n3\tESR1\tnew\t4\n",
    "two kinds of name": "Entry\tGene names\nP04637\tTP53\nYJL034W\tKAR2\np3\tESR1\n",
}
PAIRS = "bait\tprey\nTP53\tp10\nKAR2\tp11\nESR1\tp12\n"


@pytest.fixture(scope="module")
def hits(made_up_annotation):
    """Most mitochondrial proteins, those in the ribosome, and a few others."""
    locations, terms = made_up_annotation.locations, made_up_annotation.go_terms
    mitochondrial = locations["id"][locations["locations"].str.contains("Mitochondrion")]
    ribosomal = terms.query("name == 'ribosome' and called")["id"]
    return [name for name in dict.fromkeys([*mitochondrial[1:], *ribosomal, "p20", "p21"]) if name[0] == "p"]


def counted(enrichment):
    return enrichment.genes.query("status == 'counted'")["id"].drop_duplicates().tolist()


def test_a_worked_case(made_up_annotation):
    """Of these five, p6, p7 and p8 are nuclear. Two drawn at random are both nuclear in 3 of 10 ways."""
    enrichment = fuseloc.enrich(["p6", "p7"], made_up_annotation, background=["KAR2", "p5", "p8", "p7"])
    nucleus = enrichment.locations.iloc[0]
    assert nucleus[["location", "observed", "proteins"]].tolist() == ["Nucleus", 2, "p6;p7"]
    assert nucleus[["expected", "p_value"]].tolist() == pytest.approx([2 * 3 / 5, comb(3, 2) / comb(5, 2)])
    assert nucleus["q_value"] == pytest.approx(4 * 0.4 / 2)  # of four tests, the second has p = 0.4
    assert enrichment.run["remarks"] == ["The background: 1 added from the list: p6"]


@settings(max_examples=5, deadline=None, derandomize=True)
@given(st.sets(st.sampled_from(IDS[:-1]), min_size=1), st.sets(st.sampled_from(IDS[:-1]), min_size=1), st.booleans())
def test_it_agrees_with_scipys_fisher_test(made_up_annotation, listed, others, blind):
    whole, everyone = made_up_annotation, listed | others
    calls = set(whole.go_terms.query("called")[["id", "go_id"]].itertuples(index=False, name=None))
    calls |= {(row.id, place) for row in whole.locations.itertuples() for place in row.locations.split(";")}
    calls = set(whole.blind_calls.itertuples(index=False, name=None)) if blind else calls
    enrichment = fuseloc.enrich(listed, whole, background=everyone, blind=blind)
    tested = {*enrichment.locations["location"], *enrichment.go_terms["go_id"]}
    assert tested == {target for protein, target in calls if protein in everyone} - {"GO:0005575"}
    for table in (enrichment.locations, enrichment.go_terms):
        for row in table.itertuples(index=False):
            inside, outside = (sum((one, row[0]) in calls for one in group) for group in (listed, others - listed))
            counts = [[inside, len(listed) - inside], [outside, len(others - listed) - outside]]
            assert row.observed == inside
            assert row.p_value == pytest.approx(fisher_exact(counts, alternative="greater").pvalue)
        assert table["p_value"].is_monotonic_increasing
        assert table["q_value"].tolist() == pytest.approx(false_discovery_control(table["p_value"]))


@pytest.mark.parametrize("kind", PASTES)
def test_a_list_is_read_as_people_paste_it(made_up_annotation, tmp_path, kind):
    (tmp_path / "list.txt").write_text(PASTES[kind], encoding="utf-8-sig")
    enrichment = fuseloc.enrich(tmp_path / "list.txt", made_up_annotation)
    assert counted(enrichment) == THREE
    assert set(enrichment.genes["status"]) == {"counted"}


def test_a_workbook_says_which_sheet_and_column_were_read(made_up_annotation, tmp_path):
    table = pd.DataFrame({"fold change": [2.5, 7157, 3], "hit": ["TP53", "KAR2", "ESR1"], "note": "new"})
    with pd.ExcelWriter(book := tmp_path / "screen.xlsx") as writer:
        table.head(1).to_excel(writer, sheet_name="best")
        table.to_excel(writer, sheet_name="all")
    assert fuseloc.enrich(book, made_up_annotation).run["remarks"] == [
        "The list: read from the column hit of the sheet best (not all)"
    ]
    assert counted(fuseloc.enrich(book, made_up_annotation, use_column=["sheet=all", "id=hit"])) == THREE
    assert counted(fuseloc.enrich(table, made_up_annotation)) == THREE


def test_what_is_unclear_is_named_and_never_guessed(made_up_annotation, tmp_path):
    enrichment = fuseloc.enrich(["KAR2", "BRCA9", "2-Sep", "twin", "empty"], made_up_annotation)
    assert enrichment.genes["status"].tolist() == ["counted", "not found", "not found", "ambiguous", "no prediction"]
    assert [remark.rpartition(": ")[2] for remark in enrichment.run["remarks"]] == [
        "BRCA9, 2-Sep",
        "2-Sep",
        "twin",
        "empty",
    ]

    (pairs := tmp_path / "pairs.tsv").write_text(PAIRS)
    assert counted(fuseloc.enrich(pairs, made_up_annotation, use_column="Bait")) == THREE
    (tmp_path / "empty.txt").touch()
    for genes, options, problem in (
        (pairs, {}, "bait, prey name different proteins"),
        (pairs, {"use_column": "gene"}, "no column 'gene'"),
        (["BRCA9"], {}, "names none of the results' proteins.*BRCA9"),
        (["KAR2"], {"background": ["BRCA9"]}, "The background: names none"),
        (tmp_path / "empty.txt", {}, "it is empty"),
        (tmp_path / "absent.txt", {}, "cannot be read"),
        (pairs, {"use_column": "sheet=hits"}, "no sheet 'hits'"),
        (7157, {}, "not 7157"),
    ):
        with pytest.raises(FuselocError, match=problem):
            fuseloc.enrich(genes, made_up_annotation, **options)


def test_a_folder_of_the_first_release_has_calls_but_no_blind_ones():
    folder = support.FIXTURES / "results-0.1.0"
    assert fuseloc.enrich(["P04179"], folder).locations.iloc[0, :2].tolist() == ["Mitochondrion", 1]
    with pytest.raises(FuselocError, match="no blind calls"):
        fuseloc.enrich(["P04179"], folder, blind=True)


def test_the_command_writes_tables_figures_and_a_page(opened, results, hits, tmp_path):
    done = support.fuseloc("enrich", "-", results, "-o", tmp_path, input="\n".join([*hits, "<b>BRCA9"]))
    assert done.returncode == 0, done.stderr
    assert "enriched in Mitochondrion" in done.stdout
    assert done.stderr == "The list: 1 not found: <b>BRCA9\n"
    table = pd.read_csv(tmp_path / "locations.tsv", sep="\t")
    assert table.columns.tolist() == ["location", "observed", "expected", "p_value", "q_value", "proteins"]
    assert json.loads((tmp_path / "run.json").read_text())["background"] == len(IDS) - 1
    assert "ribosome" in ElementTree.parse(tmp_path / "go_terms.svg").getroot().itertext()
    with opened(tmp_path) as page:
        assert "<b>BRCA9" in page.inner_text(".warning")
        expect(page.locator("tbody tr").first).to_contain_text(f"Mitochondrion{table['observed'][0]}")
        assert fits_a_phone(page)


def test_the_report_does_the_same_for_a_pasted_list(opened, results, hits, tmp_path):
    def tested(page, genes):
        page.fill("#genes", genes)
        with page.expect_navigation():
            page.click("#test")
        page.evaluate("new Promise((shown) => setTimeout(shown))")

    with opened(results, "#enrich") as page:
        for options in ({}, {"background": IDS[30:90], "blind": True}):
            enrichment = fuseloc.enrich([*hits, "BRCA9"], results, **options)
            fuseloc.save_enrichment(enrichment, tmp_path)
            page.fill("#background", "\n".join(options.get("background", [])))
            page.set_checked("#blind", bool(options))
            tested(page, "\n".join([*hits, "BRCA9"]))
            expect(page.locator("#remarks p")).to_have_text(enrichment.run["remarks"])
            for button, table in (("locations", enrichment.locations), ("terms", enrichment.go_terms)):
                exported = pd.read_csv(io.StringIO(downloaded(page, f"#export-{button}")), keep_default_na=False)
                pd.testing.assert_frame_equal(exported, table, check_dtype=False, rtol=1e-9, atol=0)
            expect(page.locator("#enriched-terms tbody th")).to_have_text(enrichment.specific_terms["name"].tolist())
            assert downloaded(page, "#charts button") == (tmp_path / "locations.svg").read_text(encoding="utf-8")
        assert fits_a_phone(page)

        go_to(page, "#enrich")
        for kind, text in PASTES.items():
            tested(page, text)
            assert "the list of 3 " in page.inner_text("#conclusion"), kind
            assert "not found" not in page.text_content("#remarks"), kind
        tested(page, PAIRS)
        expect(page.locator("#remarks")).to_contain_text("several columns name different proteins")
        expect(page.locator("#enriched")).to_be_hidden()
