import itertools
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit

from fuseloc.fgga.fused.factors import products
from fuseloc.fgga.graph import TermGraph
from fuseloc.fgga.sum_product import sum_product
from tests.support import SHARED, needs_shared


@st.composite
def graphs(draw, most_parents):
    count = draw(st.integers(1, 9))
    parents = [[]] + [
        sorted(draw(st.sets(st.integers(0, node - 1), min_size=1, max_size=most_parents))) for node in range(1, count)
    ]
    odds = draw(st.lists(st.floats(-12, 12), min_size=count, max_size=count))
    return TermGraph([f"t{node}" for node in range(count)], parents), np.array([odds])


def enumerated(graph, observed, if_true, if_false):
    states = np.array(list(itertools.product([0, 1], repeat=len(graph))))
    weights = np.exp(states @ observed)
    for node, parents in enumerate(graph.parents):
        allowed = states[:, parents].all(axis=1)
        weights *= np.where(states[:, node], allowed * if_true[node], np.where(allowed, if_false[node], 1))
    return weights @ states / weights.sum()


@given(graphs(most_parents=1))
def test_published_factors_are_exact_on_trees(case):
    graph, odds = case
    ones = np.ones(len(graph))
    beliefs = sum_product(graph, odds, tolerance=1e-10)
    assert beliefs.converged.all()
    assert beliefs.probabilities[0] == pytest.approx(enumerated(graph, odds[0], ones, ones), abs=1e-8)


@given(graphs(most_parents=3))
def test_fused_factors_are_exact_on_any_graph(case):
    graph, odds = case
    exact = enumerated(graph, np.zeros(len(graph)), expit(odds[0]), expit(-odds[0]))
    assert products(graph, odds.T)[0] == pytest.approx(exact, abs=1e-8)


@given(graphs(most_parents=4), st.sampled_from([1, 2, 50]), st.sampled_from([1, 1000]))
def test_no_term_is_above_its_parent(case, sweeps, scale):
    graph, odds = case
    probabilities = sum_product(graph, odds * scale, sweeps=sweeps).probabilities[0]
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    assert all(probabilities[t] <= probabilities[p] for t, parents in enumerate(graph.parents) for p in parents)


def test_an_unsettled_answer_is_marked_and_is_not_zeros(caplog):
    graph = TermGraph.from_parents({"d": ["b", "c"], "b": ["a"], "c": ["a"]})
    beliefs = sum_product(graph, np.array([[3.0, 0.0, 0.0, 2.0]]), sweeps=2)
    assert not beliefs.converged[0]
    assert beliefs.probabilities.min() > 0.3
    assert "did not converge" in caplog.text


@needs_shared
@pytest.mark.parametrize("name", ["a_tree", "b_diamonds", "b_one_diamond", "c_cfdata", "d_gocc300"])
def test_matches_the_authors_package(name):
    reference = json.loads((SHARED / "reference" / "fgga" / f"{name}.json").read_text())
    edges = reference["edges_parent_child"]
    graph = TermGraph.from_parents({n: [p for p, child in edges if child == n] for n in reference["nodes"]})
    order = [reference["nodes"].index(node) for node in graph.nodes]
    compared = 0
    for case in reference["cases"]:
        ours = sum_product(graph, logit(np.array([case["input"]]))[:, order], sweeps=500, tolerance=1e-10)
        for run, tolerance in (("r_tight", 1e-6), ("r_default", 5e-3)):
            if run in case and case[run]["converged"]:
                assert ours.probabilities[0] == pytest.approx(np.array(case[run]["marginals"])[order], abs=tolerance)
                compared += 1
    assert compared >= len(reference["cases"]) - 1
