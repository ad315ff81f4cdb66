"""The published term graph: components, boundary terms, and the screening of their links for transitive closure."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fuseloc.data.ontology import TRUE_PATH_RELATIONS, Ontology
from fuseloc.fgga.graph import TermGraph

_REGULATION = ("regulates", "negatively_regulates", "positively_regulates")
_RELATIONS = (*TRUE_PATH_RELATIONS, "occurs_in", *_REGULATION)


class Link(NamedTuple):
    child: str
    relation: str
    parent: str


def composes(first: str, second: str) -> bool:
    """The paper's h: whether a link, and then its parent's link, say anything of the child and the grandparent.

    >>> composes("occurs_in", "part_of"), composes("regulates", "occurs_in")
    (True, False)
    """
    if "is_a" in (first, second):
        return True
    if first == "capable_of_part_of":
        return second in _REGULATION
    if second == "part_of":  # what holds for a part holds for the whole
        return True
    return (first, second) in (("part_of", "occurs_in"), ("occurs_in", "capable_of_part_of"))


def screen(links: Sequence[Link]) -> tuple[list[Link], list[Link]]:
    """The links that compose with every link of their parent, and those that are deleted.

    Going up from the leaves, a link is judged before any above it is deleted, so one pass does the same.
    """
    above: dict[str, set[str]] = {}
    for link in links:
        above.setdefault(link.child, set()).add(link.relation)
    kept: list[Link] = []
    deleted: list[Link] = []
    for link in links:
        passes = all(composes(link.relation, relation) for relation in above.get(link.parent, ()))
        (kept if passes else deleted).append(link)
    return kept, deleted


def with_boundary_terms(
    components: TermGraph, terms: Iterable[str], ontology: Ontology
) -> tuple[TermGraph, list[Link]]:
    """The graph of FGGA-CC+, with those of `terms` that occur in one of its components, and the deleted links."""
    boundary = {term for term in terms if any(place in components.column for place in ontology.occurs_in(term))}
    nodes = boundary.union(components.nodes)
    links = [
        Link(child, relation, parent)
        for child in sorted(nodes)
        for relation, parent in ontology.terms[child].links
        if parent in nodes and relation in (_RELATIONS if child in boundary else TRUE_PATH_RELATIONS)
    ]
    kept, deleted = screen(links)
    parents: dict[str, list[str]] = components.named_parents | {term: [] for term in boundary}
    for link in kept:
        if link.child in boundary:
            parents[link.child].append(link.parent)
    return TermGraph.from_parents(parents), deleted
