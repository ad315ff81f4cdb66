"""Reads a network file of any kind. Lists of pairs, STRING's among them, are read here."""

import re

import numpy as np

from fuseloc.data.ids.headers import Species
from fuseloc.data.ids.matching import Names
from fuseloc.data.network import Pairs
from fuseloc.data.proteins import Proteins
from fuseloc.data.readers.id_tables import IdTable, is_string_aliases, read_string_aliases
from fuseloc.data.readers.network_databases import is_biogrid_header, is_mitab_row, read_biogrid, read_mitab
from fuseloc.data.readers.rows import TableSource
from fuseloc.data.readers.tables import Table, number, plain
from fuseloc.errors import InputError

_NAME = r"(protein|gene|orf|node|id|name|symbol|entrez|uniprot|ensembl|interactor|partner|item|preferred|official)+"
_END_COLUMN = re.compile(rf"{_NAME}[ab12]?|source|target|from|to|bait|prey")
_WEIGHT_COLUMNS = ("combinedscore", "weight", "score", "confidence")
_STRING_SCALE = 1000


def read_network(source: TableSource, species: Species, proteins: Proteins) -> Pairs | IdTable:
    """BioGRID, MITAB, STRING's links or a list of pairs. STRING's alias file gives its aliases."""
    table = Table(source, lambda member: species.name.replace(" ", "_") in member)
    if table.has_row(is_biogrid_header):
        return read_biogrid(table, species, proteins)
    if table.has_row(is_mitab_row):
        return read_mitab(table, species, proteins)
    if table.has_row(is_string_aliases):
        return read_string_aliases(table)
    if table.has_row(lambda cells: cells[0].startswith((">", "!gaf", "[Term]"))):
        raise InputError(source, "is not a network: give BioGRID, STRING's links, or two ids on each row")
    ids = set(proteins.ids)  # which may be gene1 and gene2
    return _read_pairs(table.find_header(lambda cells: len(_end_columns(cells)) > 1 and ids.isdisjoint(cells)))


def _end_columns(header: list[str]) -> list[int]:
    ends = [place for place, title in enumerate(header) if _END_COLUMN.fullmatch(plain(title))]
    for place in ends:  # of several, those that go together, such as symbol_a and symbol_b
        title = plain(header[place])
        partners = [other for other in ends if plain(header[other]) in (title[:-1] + "b", title[:-1] + "2")]
        if title[-1] in "a1" and partners:
            return [place, partners[0]]
    return ends[-2:] if len(ends) == 3 and plain(header[ends[0]]) == "id" else ends[:2]


def _weight_column(table: Table) -> int | None:
    if table.header:
        return table.column(*_WEIGHT_COLUMNS)
    # A larger number is more likely a year or a PubMed id.
    numbers = sum(
        len(cells) > 2 and number(cells[2]) <= _STRING_SCALE and not any(cells[3:]) for _, cells in table.sample
    )
    return 2 if 2 * numbers > len(table.sample) else None


def _read_pairs(table: Table) -> Pairs:
    first, second = _end_columns(table.header) or (0, 1)
    weighted, pairs = _weight_column(table), Pairs(table.bad)
    places: dict[str, int] = {}
    for line, cells in table.rows(max(first, second, weighted or 0) + 1, "a network, with two ids on each row"):
        a, b = cells[first], cells[second]
        weight = 1.0 if weighted is None else number(cells[weighted])
        if a in ("", "-") or b in ("", "-"):
            pairs.bad.add(line, "the pair lacks an id")
        elif not 0 <= weight < 1e30:
            pairs.bad.add(line, f"the weight {cells[weighted or 0]!r} is not a number from 0 up")
        else:
            pairs.ends.append(places.setdefault(a, len(places)))
            pairs.ends.append(places.setdefault(b, len(places)))
            pairs.weights.append(weight)
    pairs.subjects = [Names((name,)) for name in places]
    if (highest := max(pairs.weights)) > 1:
        np.asarray(pairs.weights)[:] /= max(highest, _STRING_SCALE) if table.columns(_WEIGHT_COLUMNS[0]) else highest
    return pairs
