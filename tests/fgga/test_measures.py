import json

import numpy as np
import pytest
from cafaeval.evaluation import cafa_eval
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from fuseloc.fgga import measures
from fuseloc.fgga.graph import TermGraph
from tests.support import SHARED, needs_shared

seeds = st.integers(0, 10_000)


def random_case(seed, proteins=40, terms=5):
    random = np.random.default_rng(seed)
    labels = (random.random((proteins, terms)) < 0.4).astype(float)
    labels[0], labels[1] = 1, 0
    return labels, (0.3 * labels + 0.7 * random.random(labels.shape)).round(1)


@needs_shared
def test_hierarchical_measures_match_the_authors():
    for case in json.loads((SHARED / "reference/fgga/hierarchical_measures.json").read_text())["sets"]:
        edges, proteins = case["edges_parent_child"], case["proteins"]
        graph = TermGraph.from_parents({node: [p for p, child in edges if child == node] for node in case["nodes"]})
        truth, called = (np.array([np.isin(graph.nodes, p[key]) for p in proteins]) for key in ("truth", "predicted"))
        found = measures.hierarchical_measures(graph, truth.astype(float), called)
        np.testing.assert_allclose(np.transpose(found), [[p["HP"], p["HR"], p["HF"]] for p in proteins], atol=1e-12)


def test_hierarchical_measures_give_credit_for_a_sibling_and_none_for_silence():
    graph = TermGraph.from_parents({"a": ["root"], "b": ["a"], "c": ["a"]})
    truth = np.array([np.isin(graph.nodes, ["root", "a", "b"])] * 2, dtype=float)
    called = np.array([np.isin(graph.nodes, ["root", "a", "c"]), [False] * 4])
    np.testing.assert_allclose(measures.hierarchical_measures(graph, truth, called), [[2 / 3, 0]] * 3)


def test_fmax_and_smin_equal_cafaevals(tmp_path):
    random = np.random.default_rng(1)
    names = [f"GO:{number:07}" for number in range(25)]
    graph = TermGraph.from_parents({n: random.choice(names[:i], 2).tolist() for i, n in enumerate(names) if i})
    direct = random.random((80, 25)) < 0.06
    direct[np.arange(80), random.integers(0, 25, 80)] = True
    labels = graph.raised(direct).astype(float)
    scores = graph.raised((0.35 * direct + 0.65 * random.random(direct.shape) ** 2).round(2))
    scores[:9] = 0  # proteins with no call lower recall, but not precision
    bits = measures.information_accretion(graph, labels)

    def write(name, lines):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("\n".join(lines) + "\n")
        return str(tmp_path / name)

    stanzas = (
        "\n".join(["[Term]", f"id: {node}", "name: x", "namespace: cc", *(f"is_a: {p}" for p in parents), ""])
        for node, parents in graph.named_parents.items()
    )
    write("calls/ours.tsv", (f"p{p}\t{graph.nodes[t]}\t{scores[p, t]}" for p, t in np.argwhere(scores)))
    table, _ = cafa_eval(
        write("go.obo", stanzas),
        str(tmp_path / "calls"),
        write("truth.tsv", (f"p{p}\t{graph.nodes[t]}" for p, t in np.argwhere(direct))),
        ia=write("ia.tsv", (f"{node}\t{value}" for node, value in zip(graph.nodes, bits, strict=True))),
    )
    assert measures.fmax(labels, scores) == pytest.approx(table["f"].max(), abs=1e-12)
    assert measures.smin(labels, scores, bits) == pytest.approx(table["s_w"].min(), abs=1e-12)


@given(seeds)
def test_areas_equal_scikit_learns_with_ties(seed):
    labels, scores = random_case(seed, terms=1)
    areas = measures.term_areas(labels, scores).iloc[0]
    assert areas["auc"] == pytest.approx(metrics.roc_auc_score(labels, scores))
    assert areas["aupr"] == pytest.approx(metrics.average_precision_score(labels, scores))


def test_multilabel_and_flat_measures_equal_scikit_learns():
    labels, scores = random_case(3)
    called = scores > 0.5
    found = measures.multilabel_measures(labels, called)
    assert found[:4] == pytest.approx(
        (
            metrics.accuracy_score(labels, called),
            metrics.jaccard_score(labels, called, average="samples", zero_division=1),
            metrics.f1_score(labels, called, average="micro"),
            metrics.f1_score(labels, called, average="macro"),
        )
    )
    assert found.mcc == pytest.approx(list(map(metrics.matthews_corrcoef, labels.T, called.T)))
    expected = metrics.precision_recall_fscore_support(labels, called, average="samples", zero_division=0)
    assert np.mean(measures.flat_measures(labels, called), axis=1) == pytest.approx(expected[:3])


@given(seeds)
def test_what_is_predicted_where_nobody_looked_changes_nothing(seed):
    labels, scores = random_case(seed)
    unseen = np.random.default_rng(seed + 1).random(labels.shape) < 0.3
    labels[unseen] = np.nan
    graph = TermGraph.from_parents({node: ["a"] for node in "bcde"})

    def all_measures(scores):
        return np.hstack(
            [
                measures.fmax(labels, scores),
                measures.smin(labels, scores, np.arange(5.0)),
                measures.mean_aupr(labels, scores),
                measures.calibration_error(labels, scores),
                *measures.flat_measures(labels, scores > 0.5),
                *measures.hierarchical_measures(graph, labels, scores > 0.5),
                *measures.multilabel_measures(labels, scores > 0.5),
            ]
        )

    np.testing.assert_array_equal(all_measures(scores), all_measures(np.where(unseen, 1 - scores, scores)))


def test_calibration_table():
    table = measures.calibration_table(np.array([0, 1, 1, 1, np.nan]), np.array([0.2, 0.2, 0.9, 1.0, 0.5]))
    assert table.to_dict("list") == {"predicted": [0.2, 0.95], "observed": [0.5, 1], "count": [2, 2]}
