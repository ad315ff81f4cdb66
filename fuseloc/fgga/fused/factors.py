"""The fused factors: P(term | all its parents, what was observed), as a weighted sum of observed nodes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import log_expit, logit

from fuseloc.data.ontology import members
from fuseloc.fgga.fused.observed import OWN, Observed
from fuseloc.fgga.graph import TermGraph

ROOT_ODDS = 30.0
# One predictor's weights: a row for each term, and a column for each thing that a factor sees.
Weights: TypeAlias = pd.DataFrame


def feature_names(observed: Observed) -> list[str]:
    return [*OWN[: observed.own.shape[1]], *observed.context_names]


def summand(observed: Observed, weights: NDArray) -> NDArray:
    """What one predictor adds to the log odds of the terms that it speaks for."""
    count = observed.own.shape[1]
    return np.einsum("tk,tkn->tn", weights[:, :count], observed.own) + weights[:, count:] @ observed.context


def plain_weights(graph: TermGraph, weight: float) -> Weights:
    """Weights that take a predictor's word for each term, this strongly, and nothing else."""
    return pd.DataFrame({OWN[0]: weight}, index=list(graph.nodes))


def replacing_weights(graph: TermGraph, share: float) -> Weights:
    """Weights that put a predictor's word in the place of this share of the sequence's."""
    return plain_weights(graph, share).assign(overlap=-share)


@dataclass(frozen=True)
class Factors:
    """Weights by predictor. They are kept by name, so they carry over to a larger graph; what is missing is 0."""

    graph: TermGraph
    weights: Mapping[str, Weights]

    def aligned(self, observed: Observed) -> NDArray[np.float64]:
        """A predictor's weights, in the order of its terms and features."""
        nodes = [self.graph.nodes[term] for term in observed.terms]
        weights = self.weights.get(observed.predictor, pd.DataFrame())
        return weights.reindex(index=nodes, columns=feature_names(observed)).to_numpy(float, na_value=0.0)

    def odds(self, observations: Sequence[Observed]) -> NDArray[np.float64]:
        """Each factor's conditional log odds, term by protein."""
        odds = np.zeros((len(self.graph), observations[0].context.shape[1]))
        for observed in observations:
            odds[observed.terms] += summand(observed, self.aligned(observed))
        odds[0] = ROOT_ODDS
        return odds


def with_sets(graph: TermGraph, locations: Sequence[str]) -> list[str]:
    """The places that labels are fitted on: every node, then the locations that are sets of them."""
    within = (place for place in locations if graph.column.keys() >= set(members(place)))
    return list(dict.fromkeys([*graph.nodes, *within]))


def at_places(graph: TermGraph, probabilities: NDArray, places: Sequence[str]) -> NDArray[np.float64]:
    """Probabilities, protein by term, for other places. A set holds unless none of its nodes does.

    A node that the graph lacks has a probability of 0.
    """
    columns = [graph.columns_among(members(place)) for place in places]
    return np.column_stack(
        [probabilities[:, c[0]] if len(c) == 1 else 1 - (1 - probabilities[:, c]).prod(axis=1) for c in columns]
    )


def products(graph: TermGraph, odds: NDArray, terms: Sequence[int] | None = None) -> NDArray[np.float64]:
    """Probabilities, protein by term, or for some `terms` alone.

    While every observed node is on a factor, sum-product comes to this in one pass: a term's probability is the
    product of its own conditional and its ancestors'.
    """
    lineage = graph.sparse_lineage if terms is None else graph.sparse_lineage[list(terms)]
    needed = np.unique(lineage.indices)
    return np.exp(lineage[:, needed] @ log_expit(odds[needed], dtype=float)).T


def carried_over(source: TermGraph, odds: NDArray, target: TermGraph) -> NDArray[np.float64]:
    """Conditional log odds on another graph, which keep each term's probability as far as its new parents allow.

    A term that is new takes its likeliest descendant's probability or, if it has none of the old, log odds of 0.
    """
    if source == target:
        return odds
    rows, ours, theirs = (
        [source.column.get(node, -1) for node in target.nodes],
        target.named_parents,
        source.named_parents,
    )
    if (
        all(set(ours.get(node, ())) == set(parents) for node, parents in theirs.items())
        and theirs.keys() <= ours.keys()
    ):
        return np.where(np.array(rows)[:, None] >= 0, odds[rows], 0)  # the new terms are all below the old
    old = [node for node in target.nodes if node in source.column]
    probabilities = np.zeros((odds.shape[1], len(target)))
    probabilities[:, [target.column[node] for node in old]] = at_places(source, products(source, odds), old)
    probabilities = target.raised(probabilities).T
    carried, logs = np.zeros(probabilities.shape), np.zeros(probabilities.shape)
    for term in np.flatnonzero(probabilities.any(axis=1)):
        given_parents = probabilities[term] * np.exp(-logs[target.lineage[term]].sum(axis=0))
        carried[term] = logit(given_parents.clip(1e-9, 1 - 1e-7))
        logs[term] = log_expit(carried[term])
    return carried
