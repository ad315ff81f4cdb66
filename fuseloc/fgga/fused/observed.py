"""Turns a predictor's `Evidence` into the observed nodes that the fused factors read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_expit

from fuseloc.data.evidence import SEQUENCE, Evidence
from fuseloc.data.ontology import Ontology
from fuseloc.fgga.graph import TermGraph

OWN = ("conditional", "marginal", "overlap")
CALLED = "called"
# Below these, a score is as good as zero. External scores are votes or bare calls, which are often exactly 0.
_FLOOR_EXTERNAL, _FLOOR_BUILT_IN, _FLOOR_CONTEXT = 0.02, 1e-3, 0.02


@dataclass(frozen=True)
class Observed:
    """One predictor, as seen by the factors of the terms that it speaks for. With no call, all is 0.

    A factor sees three things of its `own` term: the score given the parents, the score itself, and what the
    sequence said (a source that is correlated with the sequence can get a negative weight on that, so that shared
    evidence counts once). Every factor also sees the
    `context`: whether there is a call, and the scores for the locations, which compete with one another.
    """

    predictor: str
    scored: bool
    terms: NDArray[np.int64]  # the graph's columns that it speaks for
    own: NDArray[np.float32]  # term by `OWN` by protein
    context_names: Sequence[str]  # `CALLED`, then places
    context: NDArray[np.float32]  # name by protein

    @property
    def called(self) -> NDArray[np.bool_]:
        return self.context[0] > 0

    def take(self, rows: NDArray[np.int64] | slice) -> "Observed":
        return replace(self, own=np.ascontiguousarray(self.own[:, :, rows]), context=self.context[:, rows])

    def scaled(self, trust: NDArray) -> "Observed":
        """The same, but counting only so much for each protein. 0, or False, is no call."""
        return replace(self, own=self.own * trust, context=self.context * trust)


def _context(scores: NDArray, called: NDArray[np.bool_]) -> NDArray[np.float32]:
    logs = np.log((scores + _FLOOR_CONTEXT) / (0.1 + _FLOOR_CONTEXT))
    return (np.vstack([np.ones(len(called)), logs]) * called).astype(np.float32)


def observe_sequence(graph: TermGraph, odds: NDArray, locations: Sequence[str]) -> Observed:
    """The sequence heads give conditional log odds, term by protein, for every term and protein."""
    nodes = [place for place in locations if place in graph.column]
    lineage = graph.lineage[graph.columns_among(nodes)]
    scores = np.exp(lineage[:, lineage.any(axis=0)] @ log_expit(odds[lineage.any(axis=0)], dtype=float))
    own = odds.astype(np.float32, copy=False)[:, None]
    return Observed(
        SEQUENCE, True, np.arange(len(graph)), own, [CALLED, *nodes], _context(scores, np.ones(odds.shape[1], bool))
    )


def observe(
    evidence: Evidence,
    ids: Sequence[str],
    graph: TermGraph,
    ontology: Ontology,
    locations: Sequence[str],
    sequence: Observed,
    external: bool,
) -> Observed:
    """Any other predictor's scores for the proteins `ids`."""
    everywhere = list(dict.fromkeys([*graph.nodes, *locations]))
    # Most predictors speak for few of the terms, and one row is enough to find out which.
    sample = replace(evidence, scores=evidence.scores.max().to_frame().T).at(everywhere, ontology)
    places = sample.columns[1:][sample.notna().to_numpy()[0, 1:]].tolist()  # the root holds for every protein
    rows = evidence.scores.index.get_indexer(ids)
    called, row_of = rows >= 0, {place: row for row, place in enumerate(places)}
    scores = np.zeros((len(places) + 1, len(ids)), np.float32)
    table = replace(evidence, scores=evidence.scores.iloc[rows[called]]).at(places, ontology)
    scores[:-1, called], scores[-1] = np.nan_to_num(table.to_numpy(np.float32)).T, 1

    floor = np.float32(_FLOOR_EXTERNAL if external else _FLOOR_BUILT_IN)
    terms = np.array(graph.columns_among(places), np.int64)
    own = np.empty((len(terms), len(OWN), len(ids)), np.float32)
    for row, term in enumerate(terms.tolist()):
        above = [row_of.get(graph.nodes[parent], -1) for parent in graph.parents[term]]
        score, parents = scores[row], scores[above].min(axis=0)
        log_score = np.log(score + floor)
        own[row, 0] = log_score - np.log(np.maximum(parents - score, 0) + floor + 0.01 * parents)
        own[row, 1] = log_score - np.log(1 - score + floor)
        own[row, 2] = sequence.own[term, 0]
    own *= called
    context = [place for place in locations if place in row_of]
    context_scores = scores[[row_of[place] for place in context]]
    return Observed(
        evidence.predictor, evidence.scored, terms, own, [CALLED, *context], _context(context_scores, called)
    )
