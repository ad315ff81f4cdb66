"""How well conditional probabilities explain labels, for fitting them.

Under the fused factors, a term's probability is the product of the conditional probabilities of itself and its
ancestors. The labels are scored on those products, so a protein that is labelled only by compartment still counts,
and the probabilities that users see are the ones that are calibrated.

Arrays here are term by protein, which is the fast layout for this work.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fuseloc.data.ontology import members
from fuseloc.fgga.graph import TermGraph

LOCATION_IMPORTANCE = 3.0  # where the graph cannot serve a location and its ancestors at once, the location wins
_TINY = np.float32(1e-6)
# A term with no labels should not hold back labelled ones below it. With none below it, it is never called.
_PASSING_ODDS, _NEVER_SEEN_ODDS = 3.0, -9.0
Floats = NDArray[np.float32]


class Likelihood:
    """Cross-entropy over `places`: the graph's nodes, in order, followed by any sets of them.

    Each place counts once, or as often as `importance` says.
    """

    def __init__(self, graph: TermGraph, places: Sequence[str], importance: Mapping[str, float]) -> None:
        self.terms = len(graph)
        self.lineage = graph.sparse_lineage
        self.descent = csr_array(self.lineage.T)
        self.sets = [[graph.column[node] for node in members(place)] for place in places[self.terms :]]
        self.importance = np.array([[importance.get(place, 1)] for place in places], np.float32)

    def _forward(self, odds: Floats) -> tuple[Floats, Floats, Floats]:
        """One minus each conditional; each place's probability; and one minus that."""
        against = np.exp(-odds.clip(-30, 30))
        false = -np.expm1(self.lineage @ -np.log1p(against))
        false = np.maximum(false, _TINY)
        if self.sets:
            false = np.vstack([false, *(np.maximum(false[nodes].prod(axis=0), _TINY) for nodes in self.sets)])
        return against / (1 + against), np.maximum(1 - false, _TINY), false

    def _slope(self, labels: Floats, unless: Floats, true: Floats, false: Floats) -> Floats:
        slope = self.importance * ~np.isnan(labels) * (true - (labels == 1)) / false  # in each probability's log
        for row, nodes in enumerate(self.sets, self.terms):
            slope[nodes] += slope[row] * false[row] / true[row] * true[nodes] / false[nodes]
        return (self.descent @ slope[: self.terms]) * unless

    def gradient(self, odds: Floats, labels: Floats) -> Floats:
        """In the conditional log odds. NaN labels are passed over."""
        return self._slope(labels, *self._forward(odds))

    def __call__(self, odds: Floats, labels: Floats) -> tuple[float, Floats]:
        """The loss, and its gradient."""
        _, true, false = forward = self._forward(odds)
        losses = self.importance * ~np.isnan(labels) * np.log(np.where(labels == 1, true, false))
        return -float(losses.sum(dtype=float)), self._slope(labels, *forward)

    def curvature(self, odds: Floats, labels: Floats) -> Floats:
        """Roughly how fast the gradient changes with each log odds."""
        unless, true, false = self._forward(odds)
        information = self.importance * ~np.isnan(labels) * true / false
        for row, nodes in enumerate(self.sets, self.terms):
            information[nodes] += information[row] * (false[row] / true[row] * true[nodes] / false[nodes]) ** 2
        return (self.descent @ information[: self.terms]) * unless**2


def base_odds(graph: TermGraph, labels: Floats, places: Sequence[str]) -> NDArray[np.float64]:
    """Each term's log odds among the proteins that have its parents, from labels that are protein by place."""
    taught, odds = ~np.isnan(labels).all(axis=0), np.full(len(graph), _NEVER_SEEN_ODDS)
    sets = {c: [graph.column[node] for node in members(places[c])] for c in np.flatnonzero(taught).tolist()}
    for nodes in sets.values():
        odds[graph.lineage[nodes].any(axis=0)] = _PASSING_ODDS
    for column, nodes in reversed(sets.items()):  # a term's own labels come last, and overrule its share of a set
        parents = list(graph.parents[column]) if column < len(graph) else []
        given = labels[(labels[:, parents] != 0).all(axis=1), column]
        odds[nodes] = np.log(((given == 1).sum() + 0.5) / ((given == 0).sum() + 0.5) / len(nodes))
    return odds
