"""Sum-product over true-path factors: the one engine for the published factors and the fused ones.

Each term has a binary variable, and one factor over it and all its parents:

    any parent is 0:    1 if the term is 0, and 0 if it is 1
    all parents are 1:  `if_false` if the term is 0, and `if_true` if it is 1

The published method sets both to 1 and attaches observed nodes to the variables. The fused method sets them
to a conditional probability. Messages are log odds.
"""

import logging
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_expit

from fuseloc.compiled import compiled
from fuseloc.fgga.graph import TermGraph
from fuseloc.runtime import SERIAL, Runtime

log = logging.getLogger(__name__)
MAX_SWEEPS = 50
_SURE = 600.0  # log odds are held within this, so that they can be subtracted again
_DAMPING_STARTS = 20
_PROTEINS_PER_TASK = 512
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


class Beliefs(NamedTuple):
    probabilities: Floats  # protein by term; no term is above any of its parents
    converged: NDArray[np.bool_]


class _Structure(NamedTuple):
    """The graph as flat arrays; a node's entries run from `starts[node]` to `starts[node + 1]`."""

    parent_starts: Ints
    parents: Ints
    shared_starts: Ints
    shared: Ints  # ancestors that a node reaches through more than one parent
    surplus: Floats  # and how many times too often


def _structure(graph: TermGraph) -> _Structure:
    surplus = np.array([graph.lineage[list(parents)].sum(axis=0) - 1 for parents in graph.parents]).clip(0)
    nodes, shared = np.nonzero(surplus)
    return _Structure(
        np.cumsum([0, *map(len, graph.parents)]),
        np.array([parent for parents in graph.parents for parent in parents], dtype=np.int64),
        np.searchsorted(nodes, np.arange(len(graph) + 1)),
        np.ascontiguousarray(shared),
        surplus[nodes, shared].astype(float),
    )


@compiled
def _log_sum(a: float, b: float) -> float:
    return max(a, b) + math.log1p(math.exp(-abs(a - b)))


@compiled
def _log_complement(log_p: float) -> float:
    return math.log(-math.expm1(log_p)) if log_p < -1e-250 else -_SURE


@compiled
def _log_parents_true(graph: _Structure, node: int, belief: Floats, up: Floats, log_true: Floats) -> float:
    """Fills in what each parent tells this node's factor, and sums it."""
    total = 0.0
    for edge in range(graph.parent_starts[node], graph.parent_starts[node + 1]):
        log_true[edge] = -_log_sum(0.0, up[edge] - belief[graph.parents[edge]])
        total += log_true[edge]
    return total


@compiled
def _solve(
    graph: _Structure,
    observed: Floats,
    if_true: Floats,
    if_false: Floats,
    sweeps: int,
    tolerance: float,
    out: Floats,
) -> bool:
    count = len(observed)
    belief, down = observed.copy(), np.zeros(count)
    up, log_true = np.zeros(len(graph.parents)), np.zeros(len(graph.parents))
    best = np.inf
    for sweep in range(sweeps):
        for node in range(count):
            all_true = _log_parents_true(graph, node, belief, up, log_true)
            # Loopy messages count a shared ancestor's factor once for each path. Taking out the surplus makes
            # the fused marginals exact, and changes nothing for the published factors, whose log is 0.
            for entry in range(graph.shared_starts[node], graph.shared_starts[node + 1]):
                all_true -= graph.surplus[entry] * if_true[graph.shared[entry]]
            all_true = min(all_true, 0.0)
            message = all_true + if_true[node]
            if if_false[node] != 0.0:
                message -= _log_sum(all_true + if_false[node], _log_complement(all_true))
            belief[node] += message - down[node]
            down[node] = message

        change = 0.0
        for node in range(count - 1, -1, -1):
            first, last = graph.parent_starts[node], graph.parent_starts[node + 1]
            gain = _log_sum(if_false[node], if_true[node] + belief[node] - down[node])
            several = last - first > 1 and abs(gain) > 1e-13
            all_true = _log_parents_true(graph, node, belief, up, log_true) if several else 0.0
            for edge in range(first, last):
                message = gain
                if several:
                    others = min(all_true - log_true[edge], 0.0)
                    message = _log_sum(_log_complement(others), others + gain)
                step = message - up[edge]
                change = max(change, abs(step))
                step *= 0.5 if sweep >= _DAMPING_STARTS else 1.0
                up[edge] += step
                belief[graph.parents[edge]] += step

        if change < best:
            best = change
            out[:] = belief
        if change < tolerance:
            break

    for node in range(count):
        out[node] = 1 / (1 + math.exp(-out[node]))
        for edge in range(graph.parent_starts[node], graph.parent_starts[node + 1]):
            out[node] = min(out[node], out[graph.parents[edge]])
    return best < tolerance


def sum_product(
    graph: TermGraph,
    observed: NDArray | None = None,
    conditional: NDArray | None = None,
    *,
    sweeps: int = MAX_SWEEPS,
    tolerance: float = 1e-4,
    runtime: Runtime = SERIAL,
) -> Beliefs:
    """Each term's probability, for each protein. Both inputs are log odds, protein by term.

    `observed` is the sum of the observed nodes on each variable, as published. `conditional` is the fused
    P(term | all its parents, what was observed). A protein whose messages do not settle gets the beliefs of
    its steadiest sweep, made consistent, and is marked.

    >>> graph = TermGraph.from_parents({"nucleolus": ["nucleus"]})
    >>> sum_product(graph, conditional=np.zeros((1, 2))).probabilities.round(2).tolist()
    [[0.5, 0.25]]
    """
    structure = _structure(graph)
    shape = np.shape(conditional if observed is None else observed)  # type: ignore[arg-type]
    if shape[1:] != (len(graph),):
        raise ValueError(f"expected a column for each of {len(graph)} terms, not the shape {shape}")
    beliefs = Beliefs(np.empty(shape), np.empty(shape[0], dtype=bool))

    def solve(rows: slice) -> None:
        def bounded(values: NDArray) -> Floats:
            return np.ascontiguousarray(values[rows], dtype=float).clip(-_SURE, _SURE)

        out, converged = beliefs.probabilities[rows], beliefs.converged[rows]
        unary = if_true = if_false = np.zeros(out.shape)
        if observed is not None:
            unary = bounded(observed)
        if conditional is not None:
            if_true = log_expit(bounded(conditional))
            if_false = if_true - bounded(conditional)
        for row in range(len(out)):
            converged[row] = _solve(structure, unary[row], if_true[row], if_false[row], sweeps, tolerance, out[row])

    starts = range(0, shape[0], _PROTEINS_PER_TASK)
    list(runtime.map(solve, [slice(start, start + _PROTEINS_PER_TASK) for start in starts]))
    if unsettled := int((~beliefs.converged).sum()):
        log.warning("Sum-product did not converge for %d proteins; they have its best consistent answer.", unsettled)
    return beliefs
