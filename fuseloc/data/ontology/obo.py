"""Reads OBO files."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import networkx as nx

from fuseloc.data.ontology import COMPONENT_ROOT, Ontology, Term
from fuseloc.data.storage.files import FilePath, read_lines
from fuseloc.errors import InputError

SHIPPED_ONTOLOGY = Path(__file__).parent / "go-components.obo.gz"
_TAGS = {
    "id",
    "name",
    "namespace",
    "is_a",
    "relationship",
    "alt_id",
    "is_obsolete",
    "replaced_by",
    "consider",
    "subset",
}


def _stanzas(path: FilePath) -> Iterator[tuple[int, str, dict[str, list[str]]]]:
    start, kind = 1, "header"
    tags: dict[str, list[str]] = defaultdict(list)
    for number, raw in read_lines(path):
        tag, _, value = raw.strip().partition(":")
        if tag.startswith("["):
            yield start, kind, tags
            start, kind, tags = number, tag.lower(), defaultdict(list)
        elif (tag in _TAGS or tag == "data-version") and value.strip():
            tags[tag].append(value.strip())
    yield start, kind, tags


def _term(path: FilePath, line: int, tags: dict[str, list[str]]) -> Term:
    def ids(tag: str) -> tuple[str, ...]:
        return tuple(value.split()[0] for value in tags[tag])

    relationships = [value.split() for value in tags["relationship"]]
    if not tags["id"] or any(len(words) < 2 for words in relationships):
        raise InputError(path, "the term lacks its id, or a relationship lacks its target", line)
    return Term(
        id=ids("id")[0],
        name=next(iter(tags["name"]), ""),
        namespace=next(iter(ids("namespace")), ""),
        links=(*(("is_a", parent) for parent in ids("is_a")), *((w[0], w[1]) for w in relationships)),
        alt_ids=ids("alt_id"),
        obsolete="true" in ids("is_obsolete"),
        replaced_by=ids("replaced_by"),
        consider=ids("consider"),
        subsets=ids("subset"),
    )


def read_obo(path: FilePath) -> Ontology:
    terms, lines, version = {}, {}, ""
    for line, kind, tags in _stanzas(path):
        if kind == "header":
            version = next(iter(tags["data-version"]), "")
        elif kind == "[term]":
            term = _term(path, line, tags)
            terms[term.id], lines[term.id] = term, line
    if COMPONENT_ROOT not in terms:
        raise InputError(path, f"is not a Gene Ontology OBO file: it has no term {COMPONENT_ROOT}")
    for term in terms.values():
        for _, parent in term.links:
            if parent not in terms:
                problem = f"{term.id} has the parent {parent}, which is not in the file; is it cut short?"
                raise InputError(path, problem, lines[term.id])
    ontology = Ontology(terms, version)
    if not nx.is_directed_acyclic_graph(ontology.graph):
        node = nx.find_cycle(ontology.graph)[0][0]
        raise InputError(path, f"{node} is its own ancestor", lines.get(node))
    return ontology


@cache
def _shipped() -> Ontology:
    return read_obo(SHIPPED_ONTOLOGY)


def load_ontology(path: FilePath | None = None) -> Ontology:
    """The user's ontology, or the shipped one: all components, boundary terms and what lies below those."""
    return _shipped() if path is None else read_obo(path)
