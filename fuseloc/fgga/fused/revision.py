"""The observed nodes for annotations: those of a protein's homologues, and its own.

Each node adds to a term's log odds, with a weight for its kind of evidence. With nothing observed, nothing changes.
These nodes are on the terms themselves, not on their factors, so the terms are made consistent again afterwards. The
compartments come first in that: no term is raised above the compartment that it lies in.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit

from fuseloc.data.library.annotations import (
    CURATED,
    EXPERIMENT,
    KINDS,
    OBSERVED,
    PHYLOGENY,
    SCREEN,
    STATEMENT,
    UNIPROT,
    UNSTATED,
    AnnotationTable,
)
from fuseloc.fgga.graph import TermGraph

Floats = NDArray[np.float64]
# A protein's own curated location is UniProt's, so it takes the weight that is learned for `uniprot` rows.
OWN_POOLS = ((CURATED, UNIPROT), (EXPERIMENT,), (UNSTATED,), (STATEMENT,), (SCREEN,), (PHYLOGENY,))
_COMPARTMENT_POOLS = (*((kind,) for kind in KINDS), KINDS)
_TERM_POOLS = (OBSERVED, (CURATED, UNIPROT, PHYLOGENY))
# Homologues vote twice: the power of their similarity, and the weight that the earlier probability has beside theirs.
_BALLOTS = ((1.5, 0.1), (8, 0.02))
TERM_NODES = 2 * len(_TERM_POOLS) * len(_BALLOTS) + 3
CURATED_PROBABILITY = 0.95  # at least; it is above every threshold of a model
_INHERITED = tuple(kind for kind in KINDS if kind != SCREEN)
_NEAR_COPY, _FADING = 0.9, 12  # a similarity, and its power by which a near copy inherits terms
_PASSED_OVER = np.array(-2.0)  # log odds, for a compartment that a curated list leaves out
_LEAST, _LEAST_PRIOR = 1e-4, 1e-3  # a term below the second, with no vote, is hopeless and left as it is


def log_odds(probabilities: NDArray, least: float = _LEAST) -> Floats:
    return np.log((probabilities + least) / (1 - probabilities + least))


def _moved(probabilities: NDArray, shift: NDArray) -> Floats:
    odds = probabilities * np.exp(shift.clip(-30, 30))
    return odds / (odds + 1 - probabilities)


def _vote_shift(prior: NDArray, votes: NDArray, total: NDArray, prior_weight: float) -> Floats:
    """How far the log odds move when the earlier probability is averaged with the homologues' labels."""
    return log_odds((votes + prior_weight * prior) / (total + prior_weight), 0.01) - log_odds(prior, 0.01)


class Annotated(NamedTuple):
    """Annotated proteins, as the nodes see them. Each matrix has a block of columns for each pool of kinds."""

    table: AnnotationTable
    implied: csr_array  # the table's places by the graph's terms

    def at(self, rows: NDArray[np.integer], pools: Sequence[Sequence[str]], terms: Sequence[int] = ()) -> csr_array:
        return self.table.take(rows).at(self.implied[:, terms] if len(terms) else self.implied, pools)


@dataclass(frozen=True)
class Revision:
    """The weights of those nodes.

    Attributes:
        homologues: For each compartment, a weight for each kind of vote.
        homologue_terms: The weights of the votes for any other term.
        own: For each compartment, the weights of the protein's own annotations.
        reliability: For each of `OWN_POOLS`, how often its compartments are curated ones. Other terms go by this.
        fragment: How the compartments' log odds are mixed, with a bias, where the N terminus is missing.
        fragment_homologues: `homologues` for such a protein.
    """

    homologues: Floats
    homologue_terms: Floats
    own: Floats
    reliability: Floats
    fragment: Floats
    fragment_homologues: Floats


@dataclass(frozen=True)
class Reviser:
    """Revises probabilities, protein by term, on one graph."""

    graph: TermGraph
    compartments: list[int]
    annotated: Annotated

    @cached_property
    def _inside(self) -> list[NDArray[np.intp]]:
        """For each compartment, the terms strictly below it."""
        return [np.flatnonzero(self.graph.lineage[:, column])[1:] for column in self.compartments]

    def _voters(self, similarity: csr_array) -> tuple[NDArray[np.intp], list[csr_array]]:
        """The annotated proteins that are anyone's homologue, and their weights on each ballot."""
        rows, columns = np.unique(similarity.indices, return_inverse=True)
        weights = csr_array(
            (similarity.data.astype(float), columns, similarity.indptr), (similarity.shape[0], len(rows))
        )
        return rows, [weights.power(power) for power, _ in _BALLOTS]

    def compartment_votes(self, prior: NDArray, similarity: csr_array) -> Floats:
        """The homologues' nodes, protein by compartment by kind of vote. `prior` has the compartments alone."""
        rows, ballots = self._voters(similarity)
        shape = (len(_COMPARTMENT_POOLS), len(self.compartments))
        labels = self.annotated.at(rows, _COMPARTMENT_POOLS, self.compartments).toarray()
        placed, nodes = labels.reshape(len(rows), *shape).max(axis=2), []
        for weights, (_, prior_weight) in zip(ballots, _BALLOTS, strict=True):
            votes, total = (weights @ labels).reshape(len(prior), *shape), (weights @ placed)[:, :, None]
            nodes.append(_vote_shift(prior[:, None], votes, total, prior_weight))
            # The mean is as sure of two homologues as of twenty, so the lead of the votes is a node too.
            nodes.append(np.log1p(votes[:, [0, -1]] / prior_weight) / 2)
            nodes.append(np.log1p((total - votes)[:, [0, -1]].clip(0) / prior_weight) / 2)
        return np.concatenate(nodes, axis=1).swapaxes(1, 2)

    def term_votes(self, prior: NDArray, moved: NDArray, similarity: csr_array) -> tuple[tuple[NDArray, ...], Floats]:
        """The cells that have hope, and their nodes. `moved` has the compartments after their own votes."""
        rows, ballots = self._voters(similarity)
        labels, count = self.annotated.at(rows, _TERM_POOLS), len(self.graph)
        votes = [[weights @ labels[:, pool * count : (pool + 1) * count] for weights in ballots] for pool in (0, 1)]
        hopeful = prior >= _LEAST_PRIOR
        for table, _ in votes:
            hopeful[table.nonzero()] = True
        hopeful[np.diff(similarity.indptr) == 0] = False
        hopeful[:, [0, *self.compartments]] = False
        cells = row, term = np.nonzero(hopeful)
        before, dense, nodes = np.maximum(prior[cells], _LEAST_PRIOR), np.empty(prior.shape), []
        for tables in votes:
            for table, (_, prior_weight) in zip(tables, _BALLOTS, strict=True):
                table.toarray(out=dense)  # the root's column has the weight of all who voted
                own = dense[cells]
                nodes += [_vote_shift(before, own, dense[:, 0][row], prior_weight), np.log1p(own / prior_weight)]
        ratios = np.log((moved + _LEAST) / (prior[:, self.compartments] + _LEAST))
        holder = np.full(count, len(self.compartments))
        for compartment, inside in enumerate(self._inside):
            holder[inside] = compartment
        # A term in a compartment follows it, and is annotated more often than the curators' compartment suggests.
        followed = (ratios, np.log(moved + 0.01), np.ones(moved.shape))
        nodes += [np.pad(own, ((0, 0), (0, 1)))[row, holder[term]] for own in followed]
        return cells, np.column_stack(nodes)

    def by_homologues(self, weights: Revision, prior: NDArray, similarity: csr_array, partial: NDArray) -> Floats:
        """`similarity` is protein by annotated protein. `partial` marks the proteins that lack their N terminus."""
        revised, before = prior.copy(), prior[:, self.compartments]
        if partial.any():
            mixed = expit(np.pad(log_odds(before[partial]), ((0, 0), (0, 1)), constant_values=1) @ weights.fragment)
            before[partial] = mixed * (before[partial] > 0)
        nodes = self.compartment_votes(before, similarity)
        own_weights = np.where(partial[:, None, None], weights.fragment_homologues, weights.homologues)
        revised[:, self.compartments] = after = _moved(before, (nodes * own_weights).sum(axis=2))
        cells, nodes = self.term_votes(prior, after, similarity)
        revised[cells] = _moved(np.maximum(prior[cells], _LEAST_PRIOR), (nodes * weights.homologue_terms).sum(axis=1))
        self._inherit(revised, similarity, weights.reliability.min())
        revised[:, self.compartments] = after
        return revised

    def _inherit(self, probabilities: NDArray, similarity: csr_array, reliability: float) -> None:
        """A near copy takes over a protein's terms almost as that does, however thinly its family is annotated."""
        hits = similarity.tocoo()
        near = hits.data > _NEAR_COPY
        labels = self.annotated.at(hits.col[near], [_INHERITED]).tocoo()
        cells, shares = (hits.row[near][labels.row], labels.col), hits.data[near][labels.row] ** _FADING
        np.maximum.at(probabilities, cells, reliability * shares)

    def own_nodes(self, prior: NDArray, own: csr_array) -> Floats:
        """The nodes of each protein's own annotations, protein by compartment by node.

        For each kind: that it names this compartment, and that it names only others.
        """
        rows = np.unique(own.indices)
        labels = own[:, rows] @ self.annotated.at(rows, OWN_POOLS, self.compartments)
        named = (labels.toarray() > 0).reshape(len(prior), len(OWN_POOLS), -1).swapaxes(1, 2)
        placed = named.any(axis=1, keepdims=True)
        among = named.sum(axis=1, keepdims=True).clip(1)
        # Homologues and annotations often rest on the same papers, so the earlier log odds can be discounted.
        earlier = placed.any(axis=2, keepdims=True) * log_odds(prior)[:, :, None]
        most = np.sqrt(named.sum(axis=2, keepdims=True))  # kinds that agree often copy one another
        return np.concatenate([named, named / among, placed & ~named, most, earlier], axis=2)

    def by_own(self, weights: Revision, prior: NDArray, own: csr_array) -> Floats:
        """`own` is 1 for each protein's own rows among the annotated proteins."""
        revised, before, count = prior.copy(), prior[:, self.compartments], len(self.graph)
        rows = np.unique(own.indices)
        named = (own[:, rows] @ self.annotated.at(rows, OWN_POOLS)).tocoo()
        for pool, reliability in enumerate(weights.reliability):
            cells = named.row[named.col // count == pool], named.col[named.col // count == pool] % count
            revised[cells] += reliability * (1 - revised[cells])
        shift = (self.own_nodes(before, own) * weights.own).sum(axis=2)
        revised[:, self.compartments] = _moved(before, shift)
        return revised

    def curated(self, own: csr_array) -> tuple[NDArray, NDArray]:
        """The cells that are curated for the protein itself."""
        rows = np.unique(own.indices)
        return (own[:, rows] @ self.annotated.at(rows, [[CURATED]])).nonzero()

    def consistent(self, probabilities: NDArray, curated: tuple[NDArray, NDArray] | None = None) -> Floats:
        """With no term above its parents, and the `curated` cells above all other compartments."""
        probabilities = np.asfortranarray(probabilities)
        if curated:
            row, term = curated
            kept = probabilities[curated]
            rivals = np.ix_(np.unique(row[np.isin(term, self.compartments)]), np.array(self.compartments))
            probabilities[rivals] = _moved(probabilities[rivals], _PASSED_OVER).clip(max=CURATED_PROBABILITY - 0.01)
            probabilities[curated] = CURATED_PROBABILITY + (1 - CURATED_PROBABILITY) * kept
        for column, inside in zip(self.compartments, self._inside, strict=True):
            probabilities[:, inside] = np.minimum(probabilities[:, inside], probabilities[:, [column]])
        return self.graph.raised(probabilities)
