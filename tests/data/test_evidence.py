import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuseloc.connectors.external import merge
from fuseloc.data.evidence import Evidence
from fuseloc.data.location_names import ER, GOLGI, MITOCHONDRION, NUCLEUS, PEROXISOME, SECRETORY
from fuseloc.data.locations import COMPARTMENTS, HIGHRES, LOWRES
from fuseloc.data.ontology import COMPONENT_ROOT, CYTOPLASM, GO_CYTOPLASM
from fuseloc.data.ontology.obo import load_ontology

GO = load_ontology()
NUCLEOLUS, NUCLEOPLASM, ORGANELLE = "GO:0005730", "GO:0005654", "GO:0043226"


def one(scores, name="p", **options):
    return Evidence("tool", pd.DataFrame([scores], [name], dtype=float), **options)


def at(evidence, *places):
    return pytest.approx(evidence.at(places, GO).iloc[0].tolist(), nan_ok=True)


def call(scores, scheme, **options):
    return one(scores, **options).calls(scheme, GO).iloc[0]


def test_a_place_takes_its_own_score_or_the_sum_of_its_outermost_classes():
    evidence = one({NUCLEUS: 0.5, NUCLEOLUS: 0.4, MITOCHONDRION: 0.2, CYTOPLASM: 0.1})
    assert at(evidence, NUCLEUS, ORGANELLE, GO_CYTOPLASM, CYTOPLASM, NUCLEOPLASM) == [0.5, 0.7, 0.3, 0.1, np.nan]


def test_a_coarse_class_is_shared_and_is_not_counted_beside_its_members():
    assert at(one({SECRETORY: 0.5, NUCLEUS: 0.5}), SECRETORY, ER, f"{ER}|{GOLGI}") == [0.5, 0.1, 0.2]
    assert at(one({SECRETORY: 0.5, ER: 0.3, GOLGI: 0.1}), ER, f"{ER}|{GOLGI}") == [0.3, 0.4]


def test_a_bare_call_counts_for_every_place_that_holds_it():
    assert at(one({NUCLEOLUS: 1, NUCLEUS: 0}, scored=False), NUCLEUS, NUCLEOLUS) == [1, 1]
    assert at(one({ER: 1, SECRETORY: 0}, scored=False), SECRETORY) == [1]
    assert at(one({ER: 0, SECRETORY: 1}, scored=False), ER) == [0.2]


def test_a_missing_score_spoils_no_other():
    assert at(one({NUCLEUS: np.nan, ER: 0.3}), NUCLEUS, SECRETORY, f"{NUCLEUS}|{PEROXISOME}") == [np.nan, 0.3, np.nan]


def test_a_partial_tool_votes_on_its_own_places_alone():
    weak, strong = one({SECRETORY: 0.1}, partial=True), one({SECRETORY: 0.9}, partial=True)
    assert at(weak, SECRETORY, NUCLEUS, ORGANELLE, COMPONENT_ROOT) == [0.1, np.nan, np.nan, np.nan]
    assert list(weak.by_location(LOWRES, GO)) == ["Secretory"]
    assert [e.calls(LOWRES, GO).iloc[0] for e in (weak, strong)] == [None, "Secretory"]
    assert [e.hardened().scores.iloc[0, 0] for e in (weak, strong)] == [0, 1]


def test_others_takes_the_remaining_classes():
    scores = one({"GO:0005933": 0.3, PEROXISOME: 0.2, NUCLEUS: 0.5}).by_location(LOWRES, GO)
    assert scores.iloc[0].to_dict() == {"Nucleus": 0.5, "Others": 0.5}


def test_calls():
    assert call({ER: 0.3, GOLGI: 0.3, NUCLEUS: 0.4}, LOWRES) == "Nucleus"
    assert call({SECRETORY: 0.9, NUCLEUS: 0.1}, LOWRES) == "Secretory"
    assert call({SECRETORY: 0.9, NUCLEUS: 0.1}, HIGHRES) is None
    assert call({f"{NUCLEUS}|{CYTOPLASM}": 1, NUCLEUS: 0}, LOWRES, scored=False) is None
    assert call({PEROXISOME: 0.9, NUCLEUS: 0.1}, HIGHRES) is None
    assert call({PEROXISOME: 0.9, NUCLEUS: 0.1}, LOWRES) == "Others"
    assert call({NUCLEUS: 0, ER: 0}, LOWRES) is None


def test_general_terms_do_not_outscore_the_locations_below_them():
    graph = {COMPONENT_ROOT: 1, ORGANELLE: 0.9, SECRETORY: 0.6, ER: 0.5, NUCLEUS: 0.3, NUCLEOLUS: 0.1}
    assert [call(graph, scheme) for scheme in (COMPARTMENTS, LOWRES)] == ["Endoplasmic reticulum", "Secretory"]
    assert call({**graph, PEROXISOME: 0.8}, HIGHRES) is None


@given(st.permutations(list(COMPARTMENTS.places.values())), st.lists(st.sampled_from([0, 0.3, 0.9]), min_size=10))
def test_the_order_of_the_classes_changes_nothing(order, values):
    scores = dict(zip(COMPARTMENTS.places.values(), values, strict=False))
    shuffled = {place: scores[place] for place in order}
    assert call(scores, HIGHRES) == call(shuffled, HIGHRES)
    assert at(one(scores), SECRETORY, ORGANELLE) == one(shuffled).at([SECRETORY, ORGANELLE], GO).iloc[0].tolist()


def test_evidence_with_no_rows_or_classes():
    empty = Evidence("tool", pd.DataFrame())
    assert empty.at([NUCLEUS], GO).shape == (0, 1) and empty.calls(LOWRES, GO).empty
    assert empty.reason("p") == "not among its results"


def test_merging_joins_resolutions_and_averages_repeats(caplog):
    low, high = one({SECRETORY: 0.5, NUCLEUS: 0.5}, "a"), one({ER: 0.3, GOLGI: 0.3, NUCLEUS: 0.4}, "b")
    merged = merge([low, high, one({ER: 0.1, GOLGI: 0.3, NUCLEUS: 0.6}, "b", reasons={"a": "x", "c": "short"})])
    assert merged.at([SECRETORY, ER, NUCLEUS], GO).to_numpy() == pytest.approx(
        np.array([[0.5, 0.1, 0.5], [0.5, 0.2, 0.5]])
    )
    assert merged.reasons == {"c": "short"} and "disagree on b" in caplog.text


def test_bare_calls_never_pass_for_scores_in_a_merge():
    scored = one({ER: 0.6, NUCLEUS: 0.4}, "a")
    same = merge([one({NUCLEUS: 1}, "a", scored=False), scored])
    assert same.scored and at(same, ER) == [0.6]
    more = merge([one({NUCLEUS: 1}, "b", scored=False), scored])
    assert not more.scored and more.scores[ER].to_dict() == {"a": 1, "b": 0}
