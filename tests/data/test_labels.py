"""What an annotation means: its compartment, its negatives and its kind of evidence."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuseloc.data.known import Known
from fuseloc.data.locations import COMPARTMENTS, DETAILED
from fuseloc.data.ontology import COMPONENT_ROOT, DO_NOT_ANNOTATE, RETIRED, Ontology
from fuseloc.data.ontology.obo import load_ontology
from fuseloc.data.proteins import Protein, Proteins
from fuseloc.errors import InputError
from fuseloc.fgga.graph import TermGraph
from tests.input_files import MITOCHONDRION, NUCLEUS, UNIPROT, gaf, gaf_row, labels, load, locations, tsv

GO = load_ontology()
TEN = set(COMPARTMENTS.locations)


def term(name):
    return next(term.id for term in GO.terms.values() if term.name == name and not term.obsolete)


def not_negative(*names, ontology=GO):
    known = Known([frozenset(map(term, names))], [frozenset([COMPONENT_ROOT])])
    (row,) = known.labels(list(COMPARTMENTS.places.values()), ontology)
    return {name for name, label in zip(COMPARTMENTS.locations, row, strict=True) if label != 0}


@pytest.mark.parametrize(
    ("name", "compartment", "literally"),
    [
        ("nucleosome", "Nucleus", False),
        ("mitochondrial chromosome", "Mitochondrion", True),
        ("actin filament", "Cytoplasm", False),
        ("lamin filament", "Nucleus", True),
        ("cytosolic ribosome", "Cytoplasm", True),
        ("fungal-type cell wall", "Extracellular", False),
        ("basement membrane", "Extracellular", False),
        ("thylakoid lumen", "Plastid", False),
    ],
)
def test_terms_count_for_the_compartment_that_curators_give(name, compartment, literally):
    assert COMPARTMENTS.containing(term(name), GO) == [compartment]
    assert COMPARTMENTS.containing(term(name), GO.literal()) == [compartment] * literally


def test_a_vague_term_makes_no_negative_for_what_it_leaves_open():
    assert not_negative("membrane") >= TEN - {"Cytoplasm", "Extracellular"}
    assert not_negative("proteasome complex") == TEN
    assert not_negative("endosome") >= {"Lysosome/Vacuole"} and "Nucleus" not in not_negative("endosome")
    assert not_negative("membrane", "endoplasmic reticulum") == {"Endoplasmic reticulum"}
    assert not_negative("proteasome complex", "nucleus") == {"Nucleus"}
    assert not_negative("membrane", ontology=GO.literal()) == set()


_TERMS = [node for node in sorted(GO.terms)[::20] if node in GO and GO.is_component(node)]
_GRAPH = TermGraph.from_ontology(GO, [*_TERMS, *DETAILED.places.values()])


@given(st.frozensets(st.sampled_from(_TERMS), min_size=1, max_size=3))
def test_positives_are_the_implied_terms_and_reach_the_root(places):
    (row,) = Known([places], [frozenset([COMPONENT_ROOT])]).labels(_GRAPH.nodes, GO) == 1
    assert set(np.array(_GRAPH.nodes)[row]) == set().union(*map(GO.implied, places)) & set(_GRAPH.nodes)
    assert (_GRAPH.raised(row[None]) == row).all()


def test_a_name_that_is_not_understood_makes_no_negative(tmp_path):
    found = labels(load(tmp_path, known="id,location\nYA1,cytosol\nYA1,blob\nYA2,nucleus\nYA3,cytosol\n"))
    assert (found[1], found[3]) == ({"Cytoplasm": 1}, {"Cytoplasm": 1, "Nucleus": 0})
    rows = [gaf_row(1, NUCLEUS), gaf_row(1, "GO:9999999"), gaf_row(2, NUCLEUS)]
    assert labels(load(tmp_path, known=gaf(*rows)))[1] == {"Nucleus": 1}


def kinds(inputs):
    return [{(fact.evidence, fact.from_go) for fact in facts} for facts in inputs.facts]


def test_kinds_of_evidence(tmp_path):
    codes = {"IDA": "experiment", "HDA": "screen", "TAS": "statement", "IEA": "uniprot", "ISS": "phylogeny"}
    text = gaf(*(gaf_row(n, NUCLEUS, code) for n, code in enumerate(codes, 1)))
    assert kinds(load(tmp_path, known=text, evidence_codes=codes)) == [{(kind, True)} for kind in codes.values()]
    assert kinds(load(tmp_path, known="YA1,nucleus\n"))[0] == {("curated", False)}
    assert kinds(load(tmp_path, known=tsv(("yORF", "localization summary"), ("YA1", "ER"))))[0] == {("screen", False)}


@pytest.mark.parametrize(("size", "kind"), [(149, "experiment"), (150, "screen")])
def test_a_large_paper_is_a_screen(tmp_path, size, kind):
    text = gaf(*(gaf_row(n, place) for n in range(1, size + 1) for place in (NUCLEUS, MITOCHONDRION)))
    assert kinds(load(tmp_path, known=text))[0] == {(kind, True)}


def test_a_row_about_one_isoform_is_no_label_for_the_others(tmp_path):
    def row(place, form):
        return ["UniProtKB", "P1", *gaf_row(1, place)[2:16], form]

    text = gaf(row(NUCLEUS, ""), row(MITOCHONDRION, "UniProtKB:P1-2"))
    assert locations(load(tmp_path, UNIPROT, known=text)) == {1: ["Nucleus"]}
    both = Proteins([UNIPROT.records[0], Protein("sp|P1-2|E1_YEAST", "MK", "GN=GEN1")])
    assert locations(load(tmp_path, both, known=text)) == {1: ["Nucleus"], 2: ["Mitochondrion"]}


@pytest.mark.parametrize("dropped", [False, True])
def test_retired_ids_are_read_with_a_newer_ontology(dropped):
    terms = {node: replace(term, obsolete=True) if node in RETIRED else term for node, term in GO.terms.items()}
    newer = Ontology({node: term for node, term in terms.items() if not (dropped and node in RETIRED)})
    assert {node: newer.resolve(node) for node in RETIRED} == RETIRED
    assert GO.resolve("GO:0005615") == "GO:0005615"


def test_the_shipped_ontology_knows_which_terms_not_to_annotate():
    assert DO_NOT_ANNOTATE in GO.terms[term("cellular anatomical entity")].subsets


def test_a_file_of_which_almost_no_ids_match_is_refused(tmp_path):
    def known(proteins, rows):
        records = Proteins([Protein(f"P{n}", "MKV", f"GN=GEN{n}") for n in proteins])
        return load(tmp_path, records, known=tsv(("id", "symbol", "location"), *rows)).known.labelled.sum()

    assert known(range(3), [(f"P{n}", "", "ER") for n in range(2, 4000)]) == 1
    assert known(range(4000), [(f"P{n}", "", "ER") for n in range(3)]) == 3
    with pytest.raises(InputError, match="only 2 of its 500 ids match"):
        known(range(500), [(f"P{n}", "", "ER") for n in range(498, 998)])
    with pytest.raises(InputError, match="only 50 of its 500 ids match"):
        known(range(4000), [(f"Q{n}", f"GEN{n}", "ER") for n in range(3950, 4450)])
