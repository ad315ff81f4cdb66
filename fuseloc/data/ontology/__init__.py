"""The Gene Ontology, with the two compartment nodes that it lacks.

A *node* is a GO id or one of those two. A *place* is a node, or several joined by `|` to mean
"in at least one of these".
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import networkx as nx

from fuseloc.data.readers.tables import plain

COMPONENT_ROOT = "GO:0005575"
PROCESS_ROOT = "GO:0008150"
TRUE_PATH_RELATIONS = ("is_a", "part_of")

# GO's cytoplasm includes the organelles, and its extracellular region includes the cargo of exosomes.
# A localizer means neither, so each gets a node of its own.
CYTOPLASM = "fuseloc:cytoplasm"
EXTRACELLULAR = "fuseloc:extracellular"
GO_CYTOPLASM = "GO:0005737"
GO_CYTOSOL = "GO:0005829"
GO_EXTRACELLULAR_REGION = "GO:0005576"
GO_EXTRACELLULAR_VESICLE = "GO:1903561"


def place_of(nodes: Iterable[str]) -> str:
    """The place that means "in any of these".

    >>> place_of(["GO:0005794", "GO:0005783"])
    'GO:0005783|GO:0005794'
    """
    return "|".join(sorted({member for node in nodes for member in members(node)}))


def members(place: str) -> list[str]:
    return place.split("|")


@dataclass(frozen=True)
class Term:
    id: str
    name: str
    namespace: str = "cellular_component"
    links: tuple[tuple[str, str], ...] = ()  # (relation, parent), for every relation
    alt_ids: tuple[str, ...] = ()
    obsolete: bool = False
    replaced_by: tuple[str, ...] = ()
    consider: tuple[str, ...] = ()


@dataclass
class Ontology:
    terms: Mapping[str, Term]
    version: str = ""
    _ancestors: dict[str, frozenset[str]] = field(default_factory=dict, repr=False, compare=False)

    def __post_init__(self) -> None:
        terms = dict(self.terms)
        for node, name, parent in (
            (CYTOPLASM, "cytoplasm, outside the organelles", GO_CYTOPLASM),
            (EXTRACELLULAR, "extracellular, outside vesicles", GO_EXTRACELLULAR_REGION),
        ):
            if parent in terms:
                terms[node] = Term(node, name, links=(("is_a", parent),))
        self.terms = terms
        self._primary = {alt: term.id for term in terms.values() for alt in term.alt_ids}

    def __contains__(self, node: str) -> bool:
        return node in self.terms and not self.terms[node].obsolete

    @cached_property
    def components_by_name(self) -> dict[str, str]:
        current = (term for term in self.terms.values() if term.id in self and self.is_component(term.id))
        return {plain(term.name): term.id for term in current}

    def name(self, place: str) -> str:
        return " or ".join(self.terms[node].name for node in members(place))

    def is_component(self, place: str) -> bool:
        return self.terms[members(place)[0]].namespace == "cellular_component"

    def resolve(self, go_id: str) -> str | None:
        """The current id for an alternative or replaced one; None if it is unknown or simply obsolete."""
        for _ in range(10):  # replacements can chain
            term = self.terms.get(self._primary.get(go_id, go_id))
            if term and not term.obsolete:
                return term.id
            if not term or len(term.replaced_by) != 1:
                break
            go_id = term.replaced_by[0]
        return None

    def parents(self, node: str) -> list[str]:
        """The terms that a node `is_a` or is `part_of`, within its own aspect."""
        term = self.terms[node]
        linked = [parent for relation, parent in term.links if relation in TRUE_PATH_RELATIONS]
        if node == GO_CYTOSOL and CYTOPLASM in self.terms:
            linked.append(CYTOPLASM)
        return sorted({parent for parent in linked if self.terms[parent].namespace == term.namespace})

    def occurs_in(self, node: str) -> list[str]:
        """The components in which a process takes place. A process with any is a boundary term."""
        return [
            parent
            for relation, parent in self.terms[node].links
            if relation == "occurs_in" and parent in self and self.is_component(parent)
        ]

    @cached_property
    def graph(self) -> nx.DiGraph:
        """Every term, with an edge to each of its `parents`."""
        return nx.DiGraph({node: self.parents(node) for node in self.terms})

    def ancestors(self, node: str) -> frozenset[str]:
        """A node with everything above it by `parents`."""
        if node not in self._ancestors:
            self._ancestors[node] = frozenset(nx.dfs_preorder_nodes(self.graph, node))
        return self._ancestors[node]

    def implied(self, place: str) -> frozenset[str]:
        """The nodes that hold for a protein which is annotated directly to this place."""
        return frozenset.intersection(*map(self._implied_by_node, members(place)))

    def _implied_by_node(self, node: str) -> frozenset[str]:
        above = self.ancestors(node)
        if node == GO_CYTOPLASM:
            return above | {CYTOPLASM}
        if GO_EXTRACELLULAR_REGION in above and GO_EXTRACELLULAR_VESICLE not in above:
            return above | {EXTRACELLULAR}
        return above

    def within(self, inner: str, outer: str) -> bool:
        """Whether a protein annotated to the place `inner` is surely in the place `outer`."""
        return all(not self._implied_by_node(node).isdisjoint(members(outer)) for node in members(inner))
