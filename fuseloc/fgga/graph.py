"""The graph of terms over which probabilities are kept consistent."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fuseloc.data.known import Known
from fuseloc.data.ontology import COMPONENT_ROOT, Ontology, members

MIN_POSITIVES = 50


@dataclass(frozen=True)
class TermGraph:
    """Terms, each after its parents. Arrays of probabilities have a column for each, in this order."""

    nodes: Sequence[str]
    parents: Sequence[Sequence[int]]

    @classmethod
    def from_parents(cls, parents: Mapping[str, Iterable[str]]) -> "TermGraph":
        """
        >>> TermGraph.from_parents({"nucleolus": ["nucleus"], "nucleus": ["cell"]}).nodes
        ['cell', 'nucleus', 'nucleolus']
        """
        graph = nx.DiGraph()
        for node in sorted(parents):  # the order of insertion settles ties, so that columns never change
            graph.add_node(node)
            graph.add_edges_from((parent, node) for parent in sorted(parents[node]))
        column = {node: place for place, node in enumerate(nx.topological_sort(graph))}
        return cls(list(column), [[column[parent] for parent in graph.predecessors(node)] for node in column])

    @classmethod
    def from_ontology(cls, ontology: Ontology, places: Iterable[str]) -> "TermGraph":
        """The nodes of these places and all above them. A boundary term hangs from where it occurs."""
        nodes = {COMPONENT_ROOT, *(node for place in places for node in members(place))}
        boundary = {node: ontology.occurs_in(node) for node in nodes if not ontology.is_component(node)}
        components = set().union(*map(ontology.ancestors, nodes.difference(boundary).union(*boundary.values())))
        return cls.from_parents({node: ontology.parents(node) for node in components} | boundary)

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def column(self) -> dict[str, int]:
        return {node: place for place, node in enumerate(self.nodes)}

    def columns_among(self, nodes: Iterable[str]) -> list[int]:
        """The columns of those nodes that the graph has."""
        return [self.column[node] for node in nodes if node in self.column]

    @property
    def named_parents(self) -> dict[str, list[str]]:
        return {node: [self.nodes[p] for p in above] for node, above in zip(self.nodes, self.parents, strict=True)}

    @cached_property
    def lineage(self) -> NDArray[np.bool_]:
        """`lineage[t, a]` says whether `a` is `t` or one of its ancestors."""
        lineage = np.eye(len(self), dtype=bool)
        for node, parents in enumerate(self.parents):
            lineage[node] |= lineage[list(parents)].any(axis=0)
        return lineage

    @cached_property
    def sparse_lineage(self) -> csr_array:
        return csr_array(self.lineage, dtype=np.float32)

    @cached_property
    def depths(self) -> NDArray[np.int64]:
        """The longest path from the root to each term."""
        depths = np.zeros(len(self), dtype=np.int64)
        for node, parents in enumerate(self.parents):
            depths[node] = max((depths[parent] + 1 for parent in parents), default=0)
        return depths

    def subgraph(self, wanted: NDArray[np.bool_]) -> tuple["TermGraph", NDArray[np.intp]]:
        """The wanted terms with their ancestors, and their columns in this graph."""
        kept = np.flatnonzero(wanted @ self.sparse_lineage)
        column = dict(zip(kept.tolist(), range(len(kept)), strict=True))
        parents = [[column[parent] for parent in self.parents[term]] for term in column]
        return TermGraph([self.nodes[term] for term in column], parents), kept

    def raised(self, values: NDArray) -> NDArray:
        """Each parent raised to its likeliest child. On calls, this propagates them to the root."""
        values = np.array(values, order="F")
        for node in reversed(range(len(self))):
            for parent in self.parents[node]:
                np.maximum(values[:, parent], values[:, node], out=values[:, parent])
        return values

    def leaves(self, called: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Of each protein's called terms, which must be consistent, those with no called child."""
        leaves = np.array(called, order="F")
        for node, parents in enumerate(self.parents):
            for parent in parents:
                leaves[:, parent] &= ~called[:, node]
        return leaves


def supported_terms(known: Known, ontology: Ontology, minimum: int = MIN_POSITIVES) -> list[str]:
    """The components and boundary terms that at least `minimum` proteins have, the commonest first."""
    reached = {node for place in frozenset().union(*known.places) for node in ontology.implied(place)}
    candidates = sorted(node for node in reached if ontology.is_component(node) or ontology.occurs_in(node))
    counts = (known.labels(candidates, ontology) == 1).sum(axis=0)
    return [candidates[term] for term in np.argsort(-counts, kind="stable") if counts[term] >= minimum]
