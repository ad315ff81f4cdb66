"""Fits all predictors' weights together, so that predictors which repeat one another count once.

The fit starts from given weights and is pulled back to them, which is why a few labels do no harm. Each term's
change is also pulled towards the change that all terms share, which is what rare terms live on.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize

from fuseloc.data.known import Labels
from fuseloc.data.ontology import members
from fuseloc.fgga.fused.factors import Factors, feature_names, summand
from fuseloc.fgga.fused.likelihood import LOCATION_IMPORTANCE, Likelihood
from fuseloc.fgga.fused.observed import Observed

# How firmly each kind of weight is held, as the precision of a Gaussian prior.
HOLD_OWN, HOLD_CONTEXT, HOLD_CALLED, HOLD_SHARED = 150.0, 300.0, 10.0, 100.0
HOLD_UNLABELLED = 3.0  # times firmer, for a term that is labelled only through its descendants
_ITERATIONS = 30
_CURVATURE_SAMPLE = 2000


@dataclass
class _Block:
    """One predictor's part of the problem, with its features centred so that weights and biases part."""

    observed: Observed
    means: NDArray[np.float32]  # term by feature
    columns: slice  # of the table of all changes

    @classmethod
    def of(cls, observed: Observed, first: int) -> "_Block":
        called = observed.context[0]
        own_means = observed.own @ called / called.sum()
        context_means = np.r_[np.float32(0), observed.context[1:] @ called / called.sum()]
        for own, means in zip(observed.own, own_means, strict=True):
            own -= means[:, None] * called  # in place: it is the fit's own copy, and large
        centred = replace(observed, context=observed.context - context_means[:, None] * called)
        means = np.hstack([own_means, np.tile(context_means, (len(own_means), 1))])
        return cls(centred, means, slice(first, first + means.shape[1]))

    @property
    def own_count(self) -> int:
        return self.observed.own.shape[1]

    def gradient(self, slope: NDArray[np.float32]) -> NDArray[np.float32]:
        slope = slope[self.observed.terms]
        return np.hstack([(self.observed.own @ slope[:, :, None])[:, :, 0], slope @ self.observed.context.T])

    def uncentred(self, change: NDArray) -> NDArray:
        change = change[self.observed.terms, self.columns]
        change[:, self.own_count] -= (change * self.means).sum(axis=1)
        return change


class _Problem:
    def __init__(self, likelihood: Likelihood, start: NDArray, labels: Labels, free: Sequence[Observed]) -> None:
        self.likelihood, self.start, self.labels = likelihood, start.astype(np.float32), labels
        self.blocks: list[_Block] = []
        for observed in free:
            self.blocks.append(_Block.of(observed, self.blocks[-1].columns.stop if self.blocks else 0))
        self.hold = np.zeros((len(start), self.blocks[-1].columns.stop))
        self.shared = np.zeros(self.hold.shape[1], dtype=bool)
        for block in self.blocks:
            contexts = len(block.observed.context) - 1
            holds = [HOLD_OWN] * block.own_count + [HOLD_CALLED] + [HOLD_CONTEXT] * contexts
            self.hold[block.observed.terms, block.columns] = holds
            self.shared[block.columns][: block.own_count] = True
        self.hold[np.isnan(labels[: len(start)]).all(axis=1)] *= HOLD_UNLABELLED

    def odds(self, change: NDArray) -> NDArray[np.float32]:
        odds = self.start.copy()
        for block in self.blocks:
            terms = block.observed.terms
            odds[terms] += summand(block.observed, change[terms, block.columns].astype(np.float32))
        return odds

    def loss(self, change: NDArray) -> tuple[float, NDArray]:
        loss, slope = self.likelihood(self.odds(change), self.labels)
        shared = self.shared * (self.hold * change).sum(axis=0) / (self.hold.sum(axis=0) + HOLD_SHARED)
        gradient = self.hold * (change - shared)
        loss += ((gradient * (change - shared)).sum() + HOLD_SHARED * shared @ shared) / 2
        for block in self.blocks:
            gradient[block.observed.terms, block.columns] += block.gradient(slope)
        return loss, gradient

    def whitening(self) -> NDArray[np.float32]:
        """For each term, the change of variables that makes its curvature about 1 in every direction."""
        count = self.labels.shape[1]
        sample = slice(None, None, -(-count // _CURVATURE_SAMPLE))
        curvature = self.likelihood.curvature(self.start[:, sample], self.labels[:, sample])
        roots = np.sqrt(curvature * np.float32(count / curvature.shape[1]))
        whitening = np.zeros((*self.hold.shape, self.hold.shape[1]), np.float32)
        for term in np.flatnonzero(self.hold.any(axis=1)):
            parts = [
                part[:, sample]
                for observed in (block.observed for block in self.blocks)
                for row in np.flatnonzero(observed.terms == term)
                for part in (observed.own[row], observed.context)
            ]
            scaled, used = np.vstack(parts) * roots[term], np.flatnonzero(self.hold[term])
            upper = cholesky(scaled @ scaled.T + np.diag(self.hold[term, used]), check_finite=False)
            whitening[term][np.ix_(used, used)] = solve_triangular(upper, np.eye(len(used)), check_finite=False)
        return whitening

    def solve(self) -> NDArray:
        whitening, used = self.whitening(), self.hold > 0

        def change(steps: NDArray) -> NDArray:
            table = np.zeros(used.shape, np.float32)
            table[used] = steps
            return (whitening @ table[:, :, None])[:, :, 0].astype(float)

        def loss(steps: NDArray) -> tuple[float, NDArray]:
            value, gradient = self.loss(change(steps))
            return value, (gradient.astype(np.float32)[:, None] @ whitening)[:, 0][used].astype(float)

        options = {"maxiter": _ITERATIONS, "ftol": 1e-6}
        return change(minimize(loss, np.zeros(used.sum()), jac=True, method="L-BFGS-B", options=options).x)


def _narrowed(observed: Observed, kept: NDArray[np.bool_], rows: NDArray[np.int64]) -> Observed:
    """For some proteins, on the part of the graph that is kept, leaving the root alone."""
    stays = kept[observed.terms] & (observed.terms > 0)
    terms = (np.cumsum(kept) - 1)[observed.terms[stays]]
    return replace(observed, terms=terms, own=observed.own[stays].take(rows, axis=2), context=observed.context[:, rows])


def fit_factors(
    start: Factors,
    observations: Sequence[Observed],
    labels: Labels,
    places: Sequence[str],
    locations: Collection[str],
    frozen: Collection[str] = (),
) -> Factors:
    """Weights fitted to labels (protein by place: the graph's nodes, then any sets), from out-of-fold evidence."""
    graph = start.graph
    # A place with one kind of label, as in a list of mitochondrial proteins, could teach only a bias.
    labels = np.where((labels == 1).any(axis=0) & (labels == 0).any(axis=0), labels, np.float32("nan"))
    unseen = np.isnan(labels)
    rows, taught = np.flatnonzero(~unseen.all(axis=1)), np.asarray(~unseen.all(axis=0))
    nodes = [graph.column[node] for place, seen in zip(places, taught, strict=True) if seen for node in members(place)]
    kept = graph.lineage[nodes].sum(axis=0) > 0
    free = [_narrowed(observed, kept, rows) for observed in observations if observed.predictor not in frozen]
    free = [observed for observed in free if len(observed.terms) and observed.called.any()]
    if not free:
        return start

    part, _ = graph.subgraph(kept)
    columns = np.flatnonzero(np.r_[kept, taught[len(graph) :]])
    problem = _Problem(
        Likelihood(
            part, [places[column] for column in columns.tolist()], dict.fromkeys(locations, LOCATION_IMPORTANCE)
        ),
        start.odds(observations)[np.ix_(kept, rows)],
        np.ascontiguousarray(labels[np.ix_(rows, columns)].T),
        free,
    )
    change, weights = problem.solve(), dict(start.weights)
    for block in problem.blocks:
        observed = block.observed
        table = pd.DataFrame(block.uncentred(change), [part.nodes[t] for t in observed.terms], feature_names(observed))
        weights[observed.predictor] = table.add(weights.get(observed.predictor, table * 0), fill_value=0).fillna(0)
    return Factors(graph, weights)
