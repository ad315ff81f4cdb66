"""The most specific calls, as GAF 2.2: https://geneontology.org/docs/go-annotation-file-gaf-format-2.2/"""

import datetime
import re
from collections.abc import Mapping
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

from fuseloc import __version__
from fuseloc.data.ids.headers import header_symbols
from fuseloc.data.locations import COMPLEX
from fuseloc.data.ontology import COMPONENT_ROOT, RETIRED
from fuseloc.data.ontology.obo import load_ontology
from fuseloc.data.proteins import Protein, accession
from fuseloc.data.storage.outputs import spreadsheet_text
from fuseloc.ensemble.result import Annotation

_REFERENCE = "DOI:10.1038/s41598-018-26041-z"  # Spetale et al. 2018, for the method
_VAGUE = {COMPONENT_ROOT, COMPLEX, "GO:0043226"}  # the last is "organelle"
_TAXON = re.compile(r"\bOX=(\d+)")
_SGD = re.compile(r"\bSGDID:(S\d+)")
_REFSEQ = re.compile(r"(?:gi\|\d+\|)?ref\|([^|]+)\|.*")
_UNIPROT = re.compile(r"([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(-\d+)?")


class _GeneProduct(NamedTuple):
    database: str
    id: str
    synonym: str = ""
    isoform: str = ""


def _gene_product(name: str, description: str) -> _GeneProduct:
    """
    >>> _gene_product("sp|P04637-2|P53_HUMAN", "")
    _GeneProduct(database='UniProtKB', id='P04637', synonym='', isoform='UniProtKB:P04637-2')
    """
    if found := _SGD.search(description):
        return _GeneProduct("SGD", found[1], synonym=name)
    if found := _UNIPROT.fullmatch(accession(name)):
        return _GeneProduct("UniProtKB", found[1], isoform=f"UniProtKB:{found[0]}" if found[2] else "")
    if found := _REFSEQ.fullmatch(name):
        return _GeneProduct("RefSeq", found[1])
    return _GeneProduct("fuseloc", name)


def _cell(text: str) -> str:
    """A pipe would make a list of two values, so it is escaped as in GFF3."""
    return spreadsheet_text(text.replace("|", "%7C"))


class _AllowedTerms:
    """Chooses the terms that GO allows in an annotation, by the shipped ontology and by the run's own."""

    def __init__(self, graph: Mapping[str, Mapping[str, Any]]) -> None:
        self._graph, self._shipped = graph, load_ontology()
        self.ancestors, self._nearest = cache(self._ancestors), cache(self._nearest_allowed)

    def _parents(self, term: str) -> list[str]:
        listed = self._graph[term]["parents"] if term in self._graph else self._shipped.parents(term)
        return [parent for parent in listed if parent.startswith("GO:")]

    def _ancestors(self, term: str) -> frozenset[str]:
        return frozenset().union(*({parent} | self.ancestors(parent) for parent in self._parents(term)))

    def _nearest_allowed(self, term: str) -> frozenset[str]:
        current = RETIRED.get(term) or self._shipped.resolve(term) or term
        if current != term:
            return self._nearest(current)
        shipped = self._shipped.terms.get(term)
        if (shipped is None or shipped.annotatable) and self._graph.get(term, {}).get("annotatable", True):
            return frozenset({term})
        return frozenset().union(*map(self._nearest, self._parents(term))) - _VAGUE

    def for_calls(self, terms: list[str]) -> list[str]:
        """Each term or its nearest allowed ancestors, less those that another of them implies."""
        allowed = dict.fromkeys(near for term in terms for near in sorted(self._nearest(term)))
        implied = frozenset().union(*map(self.ancestors, allowed))
        return [term for term in allowed if term not in implied]


def gaf_header(annotation: Annotation, day: datetime.date) -> str:
    release = re.search(r"\d{4}-\d\d-\d\d", annotation.run["versions"]["ontology"])
    version = f"http://purl.obolibrary.org/obo/go/releases/{release[0]}/go.owl" if release else "not stated"
    return f"!gaf-version: 2.2\n!generated-by: fuseloc\n!date-generated: {day}\n!go-version: {version}\n"


def gaf_rows(annotation: Annotation, day: datetime.date) -> str:
    """The evidence code is IEA, so these predictions never come back as labels."""
    lines, date, allowed = [], f"{day:%Y%m%d}", _AllowedTerms(annotation.graph)
    calls = zip(*(annotation.most_specific[column].tolist() for column in ("id", "description", "go_id")), strict=True)
    for (name, description), own in groupby(calls, lambda call: call[:2]):
        product, own_taxon = _gene_product(name, description), _TAXON.search(description)
        symbol = next(iter(header_symbols(Protein(name, "", description))), product.id)
        taxon = own_taxon[1] if own_taxon else annotation.run["taxon"]
        before = f"{product.database}\t{_cell(product.id)}\t{_cell(symbol)}"
        after = (
            *(_REFERENCE, "IEA", f"fuseloc:{__version__}", "C", "", _cell(product.synonym), "protein"),
            *(f"taxon:{taxon}", date, "fuseloc", "", product.isoform),
        )
        for term in allowed.for_calls([call[2] for call in own]):
            relation = "part_of" if term == COMPLEX or COMPLEX in allowed.ancestors(term) else "located_in"
            lines.append("\t".join((before, relation, term, *after)) + "\n")
    return "".join(lines)
