import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuseloc.errors import FuselocError, InputError
from fuseloc.fgga.graph import TermGraph
from fuseloc.report.annotate.explain import explain
from fuseloc.report.annotate.layout import is_waypoint, lay_out, layered
from fuseloc.report.annotate.overview import FIGURES
from fuseloc.report.annotate.reading import COLUMNS, read_annotation
from tests.made_up_results import AWKWARD_IDS, IDS, KAR2, P53, made_up, write_results
from tests.support import FIXTURES, fuseloc


@pytest.fixture(scope="module")
def annotation():
    return made_up([*IDS[:20], "empty", "a|twin", "b|twin"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory, annotation):
    return write_results(tmp_path_factory.mktemp("explained"), annotation)


def test_a_folder_reads_back_as_it_was_written(folder, annotation):
    read = read_annotation(folder)
    for name in COLUMNS:
        pd.testing.assert_frame_equal(getattr(read, name), getattr(annotation, name), check_dtype=False)
    assert (read.graph, read.run) == (annotation.graph, annotation.run)


def test_a_folder_of_the_first_release_is_explained():
    explanation = explain("sodm_human", FIXTURES / "results-0.1.0")
    assert explanation.locations.iloc[0, :3].tolist() == ["Mitochondrion", 0.9552, True]
    assert "transit peptide" in str(explanation)
    assert not any(word in str(explanation) for word in ("Basis", "Blind", "nan"))


@pytest.mark.parametrize(
    ("name", "protein"),
    [
        *((name, P53) for name in ("tp53", "P53_human", " p04637 ", "7157")),  # TP53 is also an alias of KAR2 here
        *((name, KAR2) for name in ("Kar2", "Kar2p", "yjl034w", "grp78")),
        ("Dl", "p1"),  # two genes of the fly
        ("dl", "p2"),
    ],
)
def test_any_name_finds_a_protein_in_memory_and_in_a_folder(folder, annotation, name, protein):
    from_folder, from_memory = explain(name, folder), explain(name, annotation)
    assert from_folder.id == protein
    assert (str(from_memory), from_memory.subgraph) == (str(from_folder), from_folder.subgraph)


def test_the_text_says_what_a_call_rests_on(annotation):
    def said(name):
        return " ".join(str(explain(name, annotation)).split())

    assert said("kar2").startswith("KAR2 (YJL034W) ATPase that acts as a chaperone")
    for part in (
        "Endoplasmic reticulum 0.97 (threshold 0.30) called, known",
        "Basis: known",
        "annotations: Endoplasmic reticulum, 0.84",
        "Membrane: soluble",
        "Hspa5 (P20029) Mus musculus 67% identical weight 0.61 Endoplasmic reticulum, Cytoplasm",
    ):
        assert part in said("kar2")
    assert "Cytoplasm 0.12 (threshold 0.30) called only as the likeliest" in said("p5")
    assert "Peroxisome 0.20 (threshold 0.30) called only as known" in said("p6")
    assert "signal peptide residues 1-42 0.98" in said(P53)


def test_the_command_prints_the_reasons_and_saves_the_subgraph(folder, tmp_path):
    done = fuseloc("explain", "p04637", folder, "--svg", tmp_path / "p53.svg")
    assert done.returncode == 0, done.stderr
    for reason in pd.read_csv(folder / "reasons.tsv", sep="\t").query("id == @IDS[0]").itertuples():
        assert reason.target in done.stdout
        assert f"{reason.netloc:+.2f}" in done.stdout
    assert all(part in done.stdout for part in ("No call from library", "KAR2 (YJL034W)", "residues 397-400"))
    called = pd.read_csv(folder / "go_terms.tsv", sep="\t").query("id == @IDS[0] and called")["go_id"]
    assert set(ElementTree.parse(tmp_path / "p53.svg").getroot().itertext()) >= set(called) != set()


@pytest.mark.parametrize("protein", AWKWARD_IDS)
def test_an_id_is_text(folder, protein):
    explanation = explain(protein, folder)
    row = pd.read_csv(folder / "locations.tsv", sep="\t").iloc[IDS.index(protein)]
    assert explanation.id == protein
    assert tuple(explanation.locations.iloc[0, :2]) == (row["location"], row[row["location"]])
    assert explanation.support["other"].tolist() == ["P20029", *IDS[1:5]]


def test_what_cannot_be_explained_says_why(folder, annotation, tmp_path):
    assert str(explain("empty", folder)) == "empty (no sequence)"
    with pytest.raises(InputError, match=r"could be a\|twin, b\|twin"):
        explain("twin", folder)
    with pytest.raises(InputError, match="no protein is named 'p'"):
        explain("p", folder)
    with pytest.raises(FuselocError, match="'DL' could be p1, p2"):
        explain("DL", annotation)
    with pytest.raises(FuselocError, match="not a DataFrame"):
        explain("p1", annotation.locations)
    with pytest.raises(InputError, match="name the folder"):
        explain("p1", tmp_path)
    shutil.copytree(folder, tmp_path / "cut")
    (tmp_path / "cut" / "go_terms.tsv").write_text("id\tprobability\np1\thigh\n")
    with pytest.raises(InputError, match=r"go_terms\.tsv"):
        explain("p1", tmp_path / "cut")
    (tmp_path / "cut" / "locations.tsv").write_text("id,location\np1,Nucleus\n")
    with pytest.raises(InputError, match="not the tab-separated table"):
        explain("p1", tmp_path / "cut")


def test_a_subgraph_replaces_only_a_subgraph(folder, tmp_path):
    first, second = explain("p1", folder), explain("p2", folder)
    first.save_subgraph(tmp_path / "graph.svg")
    second.save_subgraph(tmp_path / "graph.svg")
    assert (tmp_path / "graph.svg").read_text(encoding="utf-8") == second.subgraph != first.subgraph
    (tmp_path / "mine.svg").write_text("<svg/>")
    with pytest.raises(FuselocError, match="did not write"):
        first.save_subgraph(tmp_path / "mine.svg")
    assert (tmp_path / "mine.svg").read_text() == "<svg/>"


def test_the_report_is_the_same_each_time(folder, annotation):
    def written():
        write_results(folder, annotation)
        return [(folder / name).read_bytes() for name in (*FIGURES, "report.html")]

    first = written()
    assert first == written()
    assert all(ElementTree.fromstring(svg).tag.endswith("svg") for svg in first[:-1])


@st.composite
def graphs_and_terms(draw):
    count = draw(st.integers(1, 12))
    above = [draw(st.sets(st.integers(0, node - 1), min_size=1, max_size=3)) if node else () for node in range(count)]
    chosen = draw(st.lists(st.sets(st.integers(0, count - 1), min_size=1), min_size=1, max_size=3))
    return {f"t{node}": [f"t{parent}" for parent in parents] for node, parents in enumerate(above)}, chosen


@settings(max_examples=40)
@given(graphs_and_terms())
def test_layouts_keep_the_graph_never_overlap_and_stand_alone(case):
    parents, chosen = case
    graph, original = layered(parents), TermGraph.from_parents(parents)
    real = [graph.column[node] for node in original.nodes]
    assert (graph.lineage[np.ix_(real, real)] == original.lineage).all()
    assert all(graph.depths[p] == graph.depths[node] - 1 for node, above in enumerate(graph.parents) for p in above)

    pairs = np.array([(protein, graph.column[f"t{term}"]) for protein, terms in enumerate(chosen) for term in terms])
    widths = np.array([0 if is_waypoint(node) else 120 + 30 * (int(node[1:]) % 3) for node in graph.nodes])
    together = lay_out(graph, widths, *pairs.T)
    for protein, placed in together.groupby("protein"):
        terms = pairs[pairs[:, 0] == protein, 1]
        alone = lay_out(graph, widths, 0 * terms, terms)
        assert placed[["node", "x"]].values.tolist() == alone[["node", "x"]].values.tolist()
        assert set(placed["node"]) == set(np.flatnonzero(graph.lineage[terms].any(axis=0)))
        for _, row in placed.sort_values("x").groupby(lambda line, all=placed: graph.depths[all["node"][line]]):
            half = widths[row["node"]] / 2
            assert (row["x"].to_numpy() - half > np.r_[0, (row["x"].to_numpy() + half)[:-1]]).all()
