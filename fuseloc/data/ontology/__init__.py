"""The Gene Ontology, with the two compartment nodes that it lacks.

A *node* is a GO id or one of those two. A *place* is a node, or several joined by `|` to mean
"in at least one of these".
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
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
NUCLEUS = "GO:0005634"
MITOCHONDRION = "GO:0005739"
PLASTID = "GO:0009536"
VACUOLE = "GO:0005773"  # in GO, a lysosome is a vacuole
CYTOSKELETON = "GO:0005856"
THYLAKOID = "GO:0009579"

# Where curators put the terms that GO's graph, which must hold for bacteria too, ties to no compartment.
_CURATED_COMPARTMENTS = {
    "GO:0005694": NUCLEUS,  # chromosome, with chromatin and nucleosomes
    CYTOSKELETON: CYTOPLASM,
    "GO:0036464": CYTOPLASM,  # P-bodies and stress granules
    "GO:0005938": CYTOPLASM,  # cell cortex
    "GO:0030016": CYTOPLASM,  # myofibril
    "GO:0005618": EXTRACELLULAR,  # cell wall
    "GO:0031012": EXTRACELLULAR,  # extracellular matrix
    THYLAKOID: PLASTID,
}
_EXCEPTIONS = (NUCLEUS, MITOCHONDRION, PLASTID, VACUOLE)  # a mitochondrial chromosome or a lamin stays where GO has it
# The root, "cellular anatomical entity" and "organelle": a list that has one of these holds every ancestor.
PROPAGATED = frozenset([COMPONENT_ROOT, "GO:0110165", "GO:0043226"])
RETIRED = {"GO:0005615": GO_EXTRACELLULAR_REGION, "GO:0062023": "GO:0031012"}  # since the shipped release
DO_NOT_ANNOTATE = "gocheck_do_not_annotate"  # the subset of terms that are too broad for a GAF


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
    subsets: tuple[str, ...] = ()

    @property
    def annotatable(self) -> bool:
        """Whether GO allows it in a GAF."""
        return not self.obsolete and DO_NOT_ANNOTATE not in self.subsets


@dataclass(eq=False)
class Ontology:
    terms: Mapping[str, Term]
    version: str = ""
    is_literal: bool = False  # see `literal`

    def __post_init__(self) -> None:
        terms = dict(self.terms)
        for node, name, parent in (
            (CYTOPLASM, "cytoplasm, outside the organelles", GO_CYTOPLASM),
            (EXTRACELLULAR, "extracellular, outside vesicles", GO_EXTRACELLULAR_REGION),
        ):
            if parent in terms:
                terms[node] = Term(node, name, links=(("is_a", parent),))
        self.terms = terms
        self._ancestors: dict[str, frozenset[str]] = {}
        self._implied: dict[str, frozenset[str]] = {}
        self._primary = {alt: term.id for term in terms.values() for alt in term.alt_ids}

    def literal(self) -> "Ontology":
        """The same terms as models of format 1 read them: by GO's links alone, and with negatives from any term."""
        return Ontology(self.terms, self.version, is_literal=True)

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
            successors = [RETIRED[go_id]] if go_id in RETIRED else term.replaced_by if term else ()
            if len(successors) != 1:
                break
            go_id = successors[0]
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

    def descendants(self, node: str) -> set[str]:
        """The terms below a node by `parents`."""
        return nx.ancestors(self.graph, node)  # the graph's edges point up

    def implied(self, place: str) -> frozenset[str]:
        """The nodes that hold for a protein which is annotated directly to this place.

        These are its ancestors, and the compartment in which curators put it: chromatin is in the nucleus.
        """
        return frozenset.intersection(*map(self._implied_by_node, members(place)))

    def _implied_by_node(self, node: str) -> frozenset[str]:
        if node not in self._implied:
            above = self.ancestors(node)
            compartments = [own for own in self._compartments_beyond_links(node, above) if own in self]
            self._implied[node] = above.union(*map(self.ancestors, compartments))
        return self._implied[node]

    def _compartments_beyond_links(self, node: str, above: frozenset[str]) -> list[str]:
        if node == GO_CYTOPLASM:
            return [CYTOPLASM]
        if GO_EXTRACELLULAR_REGION in above:
            return [] if GO_EXTRACELLULAR_VESICLE in above else [EXTRACELLULAR]
        if self.is_literal or not above.isdisjoint(_EXCEPTIONS):
            return []
        return [compartment for term, compartment in _CURATED_COMPARTMENTS.items() if term in above]

    def inherited(self, scores: Mapping[str, float]) -> set[str]:
        """The terms of a protein that are there only as ancestors, if its list holds every ancestor.

        GO's cytoplasm comes with each organelle, and would otherwise be read as the compartment.
        """
        if PROPAGATED.isdisjoint(scores):
            return set()
        nodes = [node for node in scores if node in self]
        return {
            above
            for node in nodes
            for above in self.ancestors(node) - {node}
            if above in scores and scores[above] <= scores[node]
        }

    def within(self, inner: str, outer: str) -> bool:
        """Whether a protein annotated to the place `inner` is surely in the place `outer`."""
        return all(not self._implied_by_node(node).isdisjoint(members(outer)) for node in members(inner))
