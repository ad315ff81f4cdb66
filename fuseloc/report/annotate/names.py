"""Finds a result's proteins by any of their names. names.js follows the same rules in the report."""

import re
from functools import cached_property

from fuseloc.data.proteins import accession
from fuseloc.ensemble.result import Annotation

_YEAST_PROTEIN = re.compile(r"([A-Z][a-z]{2}\d+)p")  # Kar2p is the product of KAR2


def display_name(protein_id: str, gene: str) -> str:
    """
    >>> display_name("YJL034W", "KAR2"), display_name("YAL068C", "")
    ('KAR2 (YJL034W)', 'YAL068C')
    """
    return f"{gene} ({protein_id})" if gene and gene != protein_id else protein_id


class _Names:
    """One kind of name: a cell for each protein, with its names between separators."""

    def __init__(self, cells: list[str], separator: str = "\t") -> None:
        self._cells, self._separator = cells, separator

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, cell in enumerate(self._cells):
            for name in filter(None, set(cell.lower().split(self._separator))):
                rows.setdefault(name, []).append(row)
        return rows

    def find(self, name: str) -> list[int]:
        rows = self._rows.get(name.lower(), [])
        return [row for row in rows if name in self._cells[row].split(self._separator)] or rows


class NameIndex:
    """An id comes before a gene's name, and that before an alias. Letter case only decides between equals."""

    def __init__(self, annotation: Annotation) -> None:
        self.ids, genes = annotation.locations["id"].tolist(), annotation.locations["gene"].tolist()
        aliases = annotation.proteins.set_index("id")["aliases"].reindex(self.ids, fill_value="").tolist()
        self._kinds = [_Names(self.ids), _Names(genes), _Names(self.ids, "|"), _Names(aliases, ";")]

    def find(self, name: str) -> list[int]:
        """The rows of `locations` that a name fits: none, one or, if it is ambiguous, several."""
        name = name.strip()
        yeast_gene = _YEAST_PROTEIN.fullmatch(name)
        spellings = (name, yeast_gene[1] if yeast_gene else accession(name))
        return next(filter(None, (kind.find(spelling) for spelling in spellings for kind in self._kinds)), [])
