"""Lays out the GO subgraphs of all proteins at once, in rows by depth (Sugiyama et al. 1981).

The arithmetic is in integers, so a protein's layout does not depend on which others are laid out with it.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fuseloc.fgga.graph import TermGraph

_GAP = 12  # between the nodes of a row
_PROTEIN_STRIDE = 1 << 24  # wider than any drawing, so that one sort or running maximum serves all proteins


def is_waypoint(node: str) -> bool:
    return "+" in node


def layered(parents: Mapping[str, Sequence[str]]) -> TermGraph:
    """The graph without links that others imply, and with a waypoint wherever a link crosses a row.

    >>> layered({"b": ["a"], "c": ["a", "b"], "d": ["a"], "e": ["c", "d"]}).named_parents
    {'a': [], 'b': ['a'], 'd': ['a'], 'c': ['b'], 'd+1': ['d'], 'e': ['c', 'd+1']}
    """
    graph = TermGraph.from_parents(parents)
    steps: dict[str, list[str]] = {name: [] for name in graph.nodes}
    for node, above in enumerate(graph.parents):
        for parent in above:
            if graph.lineage[list(above), parent].sum() == 1:
                name, rows = graph.nodes[parent], graph.depths[node] - graph.depths[parent]
                path = [name, *(f"{name}+{row}" for row in range(1, rows))]
                steps.update({lower: [upper] for upper, lower in pairwise(path)})
                steps[graph.nodes[node]].append(path[-1])
    return TermGraph.from_parents(steps)


def _spread(wanted: NDArray, room: NDArray, proteins: NDArray) -> NDArray:
    """The x of each node in one row, as near to those wanted as they can be without overlapping."""
    wanted = wanted + proteins * _PROTEIN_STRIDE
    order = np.argsort(wanted, kind="stable")
    packed = np.cumsum(room[order]) - room[order] // 2
    slack = wanted[order] - packed
    places = np.empty_like(wanted)
    places[order] = packed + (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) // 2
    return places - proteins * _PROTEIN_STRIDE


def _links(graph: TermGraph, proteins: NDArray, nodes: NDArray) -> csr_array:
    """A matrix over the drawn nodes, with a 1 where the column is a parent of the row."""
    starts = np.cumsum([0, *map(len, graph.parents)])
    above = np.array([parent for parents in graph.parents for parent in parents], dtype=np.int64)
    links = csr_array((np.ones(len(above), dtype=np.int64), above, starts), shape=(len(graph), len(graph)))[nodes]
    keys = proteins * len(graph) + nodes
    order = np.argsort(keys, kind="stable")
    wanted = np.repeat(proteins, np.diff(links.indptr)) * len(graph) + links.indices
    return csr_array((links.data, order[np.searchsorted(keys[order], wanted)], links.indptr), (len(keys), len(keys)))


def lay_out(graph: TermGraph, widths: NDArray, proteins: NDArray, terms: NDArray) -> pd.DataFrame:
    """Places each protein's terms, and all above them.

    Args:
        graph: A graph from `layered`.
        widths: The width of each of its nodes, an even number.
        proteins, terms: Pairs of a protein's number and a node's.

    Returns:
        `protein`, `node` and the node's centre `x`, sorted by protein and then by depth.
    """
    shape = (int(proteins.max(initial=0)) + 1, len(graph))
    drawn = csr_array((np.ones(len(terms), dtype=bool), (proteins, terms)), shape) @ csr_array(graph.lineage)
    drawn.sort_indices()
    by_depth = np.argsort(graph.depths.astype(np.int16)[drawn.indices], kind="stable")
    proteins, nodes = np.repeat(np.arange(shape[0]), np.diff(drawn.indptr))[by_depth], drawn.indices[by_depth]
    room = widths[nodes] + _GAP
    rows = [slice(*ends) for ends in pairwise(np.cumsum([0, *np.bincount(graph.depths[nodes])]))]

    # Each node moves to the mean place of its parents, then of its children, and so on.
    parents = _links(graph, proteins, nodes)
    children = parents.T.tocsr()
    down, up = [(row, parents[row]) for row in rows], [(row, children[row]) for row in reversed(rows)]
    x = np.zeros(len(nodes), dtype=np.int64)
    for row, linked in down + up + down + up + down:
        count = np.diff(linked.indptr)
        x[row] = _spread(np.where(count, (linked @ x) // np.maximum(count, 1), x[row]), room[row], proteins[row])

    left = np.full(shape[0], _PROTEIN_STRIDE)
    np.minimum.at(left, proteins, x - room // 2)
    placed = pd.DataFrame({"protein": proteins, "node": nodes, "x": x - left[proteins]})
    return placed.sort_values("protein", kind="stable", ignore_index=True)
