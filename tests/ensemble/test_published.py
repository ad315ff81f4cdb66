import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from fuseloc import Localizer
from fuseloc.data.evidence import Evidence
from fuseloc.data.known import Known
from fuseloc.data.ontology import Ontology, Term
from fuseloc.data.ontology.obo import load_ontology
from fuseloc.ensemble.inputs import load_inputs
from fuseloc.ensemble.model.published import PublishedModel, term_graph
from fuseloc.ensemble.sources import Sources
from fuseloc.errors import FuselocError
from fuseloc.features.published.physicochemical import PHYSICOCHEMICAL_FEATURES, physicochemical_features
from fuseloc.fgga.graph import TermGraph
from fuseloc.fgga.published.gaussian import ScoreNodes, SvmNodes
from fuseloc.fgga.published.screening import Link, composes, screen, with_boundary_terms
from fuseloc.fgga.published.training_sets import MOST_PER_CLASS, balanced_set, inclusive_labels, term_labels
from fuseloc.runtime import Runtime
from tests.published_world import ER, MITOCHONDRIAL_EXPRESSION, MITOCHONDRION, NUCLEOLUS, NUCLEUS, ROOT, World
from tests.support import SHARED, needs_shared


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return World(tmp_path_factory.mktemp("world"))


@pytest.fixture(scope="module")
def inputs(world):
    loaded = load_inputs(world.fasta, Sources(known=world.gaf, predictions=world.calls, columns="oracle"))
    return replace(loaded, excluded=np.arange(120) >= 100)


@pytest.fixture(scope="module")
def model(inputs):
    return PublishedModel.fit(inputs, min_count=10)


@needs_shared
def test_h_is_the_authors():
    table = pd.read_csv(SHARED / "reference/fgga/h_table_2021.tsv", sep="\t")
    assert [int(composes(first, second)) for first, second, _ in table.to_numpy()] == list(table["h"])


def test_one_grandparent_is_enough_to_delete_a_link():
    links = [Link("7", "regulates", "6"), Link("6", "is_a", "4"), Link("6", "regulates", "5")]  # the paper's figure 6
    assert screen(links) == (links[1:], links[:1])
    assert screen(links[:2]) == (links[:2], [])


def test_boundary_terms_hang_from_components_and_regulation_is_screened_out():
    def process(name, *links):
        return Term(name, name, "biological_process", links)

    terms = [
        Term(ROOT, "root"),
        Term("here", "here", links=(("is_a", ROOT),)),
        Term("rare", "rare", links=(("is_a", ROOT),)),
        process("a", ("occurs_in", "here")),
        process("b", ("occurs_in", "here"), ("regulates", "a")),
        process("c", ("occurs_in", "here"), ("part_of", "a")),
        process("d", ("occurs_in", "rare")),
    ]
    graph, deleted = with_boundary_terms(
        TermGraph.from_parents({"here": [ROOT]}), "abcd", Ontology({t.id: t for t in terms})
    )
    assert graph.named_parents == {ROOT: [], "here": [ROOT], "a": ["here"], "b": ["here"], "c": ["a", "here"]}
    assert deleted == [Link("b", "regulates", "a")]


def test_an_ontology_without_occurs_in_is_named(inputs):
    terms = inputs.ontology.terms.values()
    basic = Ontology({t.id: replace(t, links=tuple(x for x in t.links if x[0] != "occurs_in")) for t in terms})
    with pytest.raises(FuselocError, match=r"needs go\.obo"):
        term_graph(inputs.known, basic, 10, boundary=True)
    assert NUCLEOLUS in term_graph(inputs.known, basic, 10, boundary=False)[0].nodes


def test_the_inclusive_policy_takes_siblings_and_leaves_out_vaguer_proteins():
    ontology, envelope = load_ontology(), "GO:0005635"
    places = [{NUCLEOLUS}, {NUCLEUS}, {NUCLEUS, envelope}, {ER}]
    known = Known([frozenset(each) for each in places], [frozenset({ROOT})] * 4)
    graph = TermGraph.from_ontology(ontology, [NUCLEOLUS, ER])
    labels = inclusive_labels(graph, known, ontology)
    np.testing.assert_array_equal(labels[:, graph.column[NUCLEOLUS]], [1, np.nan, 0, 0])
    np.testing.assert_array_equal(labels[:, graph.column[NUCLEUS]], [1, 1, 1, 0])


def test_terms_above_a_tables_locations_follow_them():
    ontology, scope = load_ontology(), frozenset({NUCLEUS, ER})
    known = Known([frozenset({NUCLEUS}), frozenset({ER}), frozenset()], [scope, scope, frozenset()])
    graph = TermGraph.from_ontology(ontology, scope)
    endomembranes = graph.column["GO:0012505"]
    np.testing.assert_array_equal(term_labels(graph, known, ontology)[:, endomembranes], [0, 1, np.nan])


@pytest.mark.parametrize(("positives", "negatives", "size"), [(30, 500, 30), (4, 500, 0), (3000, 2000, MOST_PER_CLASS)])
def test_training_sets_are_balanced_and_capped(positives, negatives, size):
    labels = np.repeat([np.nan, 1, 0], [50, positives, negatives])
    rows, signs = balanced_set("term", labels)
    assert len(set(rows)) == 2 * size
    assert signs.sum() == 0
    np.testing.assert_array_equal(signs, 2 * labels[rows] - 1)


def test_the_shared_kernel_gives_a_plain_svms_margins_and_noise_is_measured_on_held_out_ones():
    random = np.random.default_rng(0)
    features = random.normal(size=(120, 20)) * np.arange(1, 21) + 3
    labels = np.column_stack([features[:, 0] > np.median(features[:, 0]), np.arange(120) % 2]).astype(float)
    nodes = SvmNodes.fit(features, labels, [balanced_set("term", column) for column in labels.T])
    scaled = StandardScaler().fit_transform(features)
    margins = SVC(gamma=1 / 20).fit(scaled, labels[:, 0]).decision_function(scaled)
    np.testing.assert_allclose(nodes.odds(features)[:, 0], 2 * margins / nodes.variances[0], atol=0.02)
    assert nodes.variances[0] < 0.7 < 0.95 < nodes.variances[1]


def test_a_predictors_node_is_the_gaussian_likelihood_ratio_and_silent_without_a_call():
    scores = np.array([0.6, 1.0] * 5 + [0.0, 0.4] * 5)[:, None]
    nodes = ScoreNodes.fit(scores, np.repeat([1.0, 0], 10)[:, None])
    assert nodes.odds(np.array([[0.8], [0.5], [np.nan]])).ravel() == pytest.approx([0.6**2 / 2 / 0.04, 0, 0])


def test_physicochemical_values():
    rows = physicochemical_features(["KKKKKKKK", "DEDEDEDE", "AVAVAVAV", "M", "XXU", ""])
    table = pd.DataFrame(rows, columns=PHYSICOCHEMICAL_FEATURES)
    assert np.isfinite(rows).all()
    assert table["isoelectric point"][1] < 3.5 < 11 < table["isoelectric point"][0]
    named = ["mean hydropathy", "entropy", "hydrophobicity steps GASTPHY to CLVIMFW", "hydropathy autocovariance 2"]
    assert list(table.loc[2, named]) == pytest.approx([3, np.log(2), 7 / 8, 1.2**2 * 6 / 8])


def test_held_out_proteins_get_their_terms_and_never_one_above_its_parent(world, inputs, model):
    probabilities = model.predict(inputs.proteins, [], inputs.ontology).probabilities
    assert model.summary["proteins"] == 100
    assert MITOCHONDRIAL_EXPRESSION in model.summary["boundary_terms"]
    np.testing.assert_array_equal(model.graph.raised(probabilities), probabilities)
    for term in (NUCLEOLUS, MITOCHONDRION, ER):
        right = (probabilities[:, model.graph.column[term]] > 0.5) == [p == term for p in world.places.values()]
        assert right[100:].mean() >= 0.9


def test_a_predictor_moves_only_the_proteins_that_it_calls(inputs, model):
    call = Evidence("oracle", pd.DataFrame({MITOCHONDRION: [1.0], NUCLEUS: [0.0]}, index=["p100"]))
    before, after = (model.predict(inputs.proteins, given, inputs.ontology).probabilities for given in ([], [call]))
    assert before[100, model.graph.column[MITOCHONDRION]] < 0.5 < after[100, model.graph.column[MITOCHONDRION]]
    np.testing.assert_array_equal(np.delete(before, 100, 0), np.delete(after, 100, 0))


def test_wolf_psort_is_a_feature_of_signal_plus_and_not_a_node_as_well(inputs, caplog):
    wolf = [replace(inputs.external[0], predictor="wolfpsort")]
    model = PublishedModel.fit(replace(inputs, external=wolf), method="flat", features="signal+", min_count=40)
    assert f"wolfpsort {NUCLEUS}" in model.feature_names
    assert not model.observers.predictors
    assert np.isfinite(model.predict(inputs.proteins, [], inputs.ontology).probabilities).all()
    assert "trained with wolfpsort" in caplog.text


def test_a_model_survives_json_and_plain_arrays_and_damage_is_noticed(inputs, model, tmp_path):
    meta, arrays = model.to_parts()
    np.savez(tmp_path / "arrays.npz", allow_pickle=False, **arrays)
    again = PublishedModel.from_parts(json.loads(json.dumps(meta)), dict(np.load(tmp_path / "arrays.npz")))
    first, second = (m.predict(inputs.proteins, inputs.external, inputs.ontology)[0] for m in (model, again))
    np.testing.assert_array_equal(first, second)
    with pytest.raises(ValueError, match="do not fit"):
        PublishedModel.from_parts(meta, arrays | {"weights": arrays["weights"][1:]})


def test_neither_order_nor_jobs_changes_a_model(inputs, model):
    rows = range(119, -1, -1)
    turned = replace(
        inputs, proteins=inputs.proteins.take(rows), known=inputs.known.take(rows), excluded=inputs.excluded[::-1]
    )
    np.testing.assert_equal(PublishedModel.fit(turned, min_count=10, runtime=Runtime(2)).to_parts(), model.to_parts())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "svm"}, "no method 'svm'"),
        ({"features": "signal", "min_count": 10}, "no features 'signal'"),
        ({"features": "signal++", "min_count": 10}, "need --prosite"),
        ({"min_count": 500}, "lower --min-count"),
    ],
)
def test_what_cannot_be_trained_is_refused(inputs, options, message):
    with pytest.raises(FuselocError, match=message):
        Localizer(**{"method": "fgga-cc+", "preset": "fast", **options}).fit(inputs)
