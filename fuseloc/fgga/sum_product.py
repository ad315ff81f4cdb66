"""Loopy sum-product over the published true-path factors.

Each term has a binary variable with its observed nodes, and one factor over it and all its parents:

    any parent is 0:    1 if the term is 0, and 0 if it is 1
    all parents are 1:  1

Messages are log odds. The fused factors need no loop: see `fused.factors.products`.
"""

import logging
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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


def _structure(graph: TermGraph) -> _Structure:
    flat = np.array([parent for parents in graph.parents for parent in parents], dtype=np.int64)
    return _Structure(np.cumsum([0, *map(len, graph.parents)]), flat)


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
def _solve(graph: _Structure, observed: Floats, sweeps: int, tolerance: float, out: Floats) -> bool:
    count = len(observed)
    belief, down = observed.copy(), np.zeros(count)
    up, log_true = np.zeros(len(graph.parents)), np.zeros(len(graph.parents))
    best = np.inf
    for sweep in range(sweeps):
        for node in range(count):
            message = min(_log_parents_true(graph, node, belief, up, log_true), 0.0)
            belief[node] += message - down[node]
            down[node] = message

        change = 0.0
        for node in range(count - 1, -1, -1):
            first, last = graph.parent_starts[node], graph.parent_starts[node + 1]
            gain = _log_sum(0.0, belief[node] - down[node])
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
    graph: TermGraph, observed: NDArray, *, sweeps: int = MAX_SWEEPS, tolerance: float = 1e-4, runtime: Runtime = SERIAL
) -> Beliefs:
    """Each term's probability, for each protein.

    Args:
        graph: The terms.
        observed: The summed log odds of each variable's observed nodes, protein by term.
        sweeps: The most passes down and up the graph.
        tolerance: The change of a message below which it has settled.
        runtime: For the cores.

    Returns:
        The beliefs. A protein whose messages do not settle gets those of its steadiest sweep, made consistent.

    >>> graph = TermGraph.from_parents({"nucleolus": ["nucleus"]})
    >>> sum_product(graph, np.zeros((1, 2))).probabilities.round(2).tolist()
    [[0.67, 0.33]]
    """
    structure, shape = _structure(graph), np.shape(observed)
    if shape[1:] != (len(graph),):
        raise ValueError(f"expected a column for each of {len(graph)} terms, not the shape {shape}")
    beliefs = Beliefs(np.empty(shape), np.empty(shape[0], dtype=bool))

    def solve(rows: slice) -> None:
        out, converged = beliefs.probabilities[rows], beliefs.converged[rows]
        for row, own in enumerate(np.ascontiguousarray(observed[rows], dtype=float).clip(-_SURE, _SURE)):
            converged[row] = _solve(structure, own, sweeps, tolerance, out[row])

    starts = range(0, shape[0], _PROTEINS_PER_TASK)
    list(runtime.map(solve, [slice(start, start + _PROTEINS_PER_TASK) for start in starts]))
    if unsettled := int((~beliefs.converged).sum()):
        log.warning("Sum-product did not converge for %d proteins; they have its best consistent answer.", unsettled)
    return beliefs
