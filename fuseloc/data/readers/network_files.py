"""Reads a network file of any kind. Lists of pairs, STRING's among them, are read here."""

import math
import re
from collections.abc import Iterable

import numpy as np

from fuseloc.data.ids.counts import BadRows
from fuseloc.data.ids.headers import Species
from fuseloc.data.ids.matching import Names
from fuseloc.data.network import Pairs
from fuseloc.data.proteins import Proteins
from fuseloc.data.readers.id_tables import IdTable, is_string_aliases, read_string_aliases
from fuseloc.data.readers.network_databases import is_biogrid_header, is_mitab_row, read_biogrid, read_mitab
from fuseloc.data.readers.tables import Row, below_header, peek, plain, read_rows
from fuseloc.data.storage.files import FilePath
from fuseloc.errors import InputError

_NAME = r"(protein|gene|orf|node|id|name|symbol|entrez|uniprot|ensembl|interactor|partner|item|preferred|official)+"
_END_COLUMN = re.compile(rf"{_NAME}[ab12]?|source|target|from|to|bait|prey")
_WEIGHT_COLUMNS = ("combinedscore", "weight", "score", "confidence")
_STRING_SCALE = 1000


def read_network(path: FilePath, species: Species, proteins: Proteins) -> Pairs | IdTable:
    """BioGRID, MITAB, STRING's links or a list of pairs. STRING's alias file gives its aliases."""
    latin = species.name.replace(" ", "_")
    sample, rows = peek(read_rows(path, lambda member: latin in member))
    if any(is_biogrid_header(cells) for _, cells in sample):
        return read_biogrid(path, *below_header(sample, rows, is_biogrid_header), species, proteins)
    if any(is_mitab_row(cells) for _, cells in sample):
        return read_mitab(path, rows, species, proteins)
    if any(is_string_aliases(cells) for _, cells in sample):
        return read_string_aliases(path, below_header(sample, rows, is_string_aliases)[1])
    if any(cells[0].startswith((">", "!gaf", "[Term]")) for _, cells in sample):
        raise InputError(path, "is not a network: give BioGRID, STRING's links, or two ids on each row")
    ids = set(proteins.ids)  # which may be gene1 and gene2
    header, body = below_header(sample, rows, lambda cells: len(_end_columns(cells)) > 1 and ids.isdisjoint(cells))
    return _read_pairs(path, header, *peek(body))


def _end_columns(header: list[str]) -> list[int]:
    ends = [place for place, title in enumerate(header) if _END_COLUMN.fullmatch(plain(title))]
    for place in ends:  # of several, those that go together, such as symbol_a and symbol_b
        title = plain(header[place])
        partners = [other for other in ends if plain(header[other]) in (title[:-1] + "b", title[:-1] + "2")]
        if title[-1] in "a1" and partners:
            return [place, partners[0]]
    return ends[-2:] if len(ends) == 3 and plain(header[ends[0]]) == "id" else ends[:2]


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def _weight_column(header: list[str], sample: list[Row]) -> int | None:
    titles = [plain(title) for title in header]
    if header:
        return next((titles.index(title) for title in _WEIGHT_COLUMNS if title in titles), None)
    # A larger number is more likely a year or a PubMed id.
    numbers = sum(len(cells) > 2 and _number(cells[2]) <= _STRING_SCALE and not any(cells[3:]) for _, cells in sample)
    return 2 if 2 * numbers > len(sample) else None


def _read_pairs(path: FilePath, header: list[str], sample: list[Row], rows: Iterable[Row]) -> Pairs:
    first, second = _end_columns(header) or (0, 1)
    weighted = _weight_column(header, sample)
    width = max(first, second, weighted or 0) + 1
    pairs, count, line = Pairs(BadRows(path)), 0, 0
    places: dict[str, int] = {}
    for line, cells in rows:
        count += 1
        if len(cells) < width:
            pairs.bad.add_short(line, len(cells), width)
            continue
        a, b = cells[first], cells[second]
        weight = 1.0 if weighted is None else _number(cells[weighted])
        if a in ("", "-") or b in ("", "-"):
            pairs.bad.add(line, "the pair lacks an id")
        elif not 0 <= weight < 1e30:
            pairs.bad.add(line, f"the weight {cells[weighted or 0]!r} is not a number from 0 up")
        else:
            pairs.ends.append(places.setdefault(a, len(places)))
            pairs.ends.append(places.setdefault(b, len(places)))
            pairs.weights.append(weight)
    pairs.bad.check(count, line, "a network, with two ids on each row")
    pairs.subjects = [Names((name,)) for name in places]
    if (highest := max(pairs.weights)) > 1:
        from_string = weighted is not None and header and plain(header[weighted]) == _WEIGHT_COLUMNS[0]
        scale = max(highest, _STRING_SCALE) if from_string else highest
        np.asarray(pairs.weights)[:] /= scale
    return pairs
