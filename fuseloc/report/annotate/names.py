"""Finds a result's proteins by any of their names. names.js follows the same rules in the report."""

import re
from collections import defaultdict

from fuseloc.data.proteins import accession
from fuseloc.ensemble.result import Annotation

_YEAST_PROTEIN = re.compile(r"([A-Z][a-z]{2}\d+)p")  # Kar2p is the product of KAR2


def display_name(protein_id: str, gene: str) -> str:
    """
    >>> display_name("YJL034W", "KAR2"), display_name("YAL068C", "")
    ('KAR2 (YJL034W)', 'YAL068C')
    """
    return f"{gene} ({protein_id})" if gene and gene != protein_id else protein_id


class NameIndex:
    """An id comes before a gene's name, and that before an alias. Letter case only decides between equals."""

    def __init__(self, annotation: Annotation) -> None:
        self.ids, self.genes = annotation.locations["id"].tolist(), annotation.locations["gene"].tolist()
        aliases = dict(zip(annotation.proteins["id"].tolist(), annotation.proteins["aliases"].tolist(), strict=True))
        self._kinds: list[defaultdict[str, list[tuple[int, str]]]] = [defaultdict(list) for _ in range(4)]
        for row, (own, gene) in enumerate(zip(self.ids, self.genes, strict=True)):
            names_by_kind = ([own], [gene], own.split("|"), aliases.get(own, "").split(";"))
            for index, names in zip(self._kinds, names_by_kind, strict=True):
                for name in filter(None, names):
                    index[name.lower()].append((row, name))

    def find(self, name: str) -> list[int]:
        """The rows of `locations` that a name fits: none, one or, if it is ambiguous, several."""
        name = name.strip()
        yeast_gene = _YEAST_PROTEIN.fullmatch(name)
        for spelling in (name, yeast_gene[1] if yeast_gene else accession(name)):
            for index in self._kinds:
                if found := index.get(spelling.lower()):
                    same_case = {row for row, spelt in found if spelt == spelling}
                    return sorted(same_case or {row for row, _ in found})
        return []
