"""Reads GO annotation files, versions 2.0 to 2.2."""

import re
from collections import defaultdict
from collections.abc import Iterable

from fuseloc.data.ids.headers import Species
from fuseloc.data.ids.matching import Names
from fuseloc.data.location_names import GO_ID
from fuseloc.data.readers.known_facts import Annotations, Fact
from fuseloc.data.readers.tables import Table

_WIDTH = 15  # the last two of the 17 columns are optional
_NOT_PROTEIN = re.compile("rna|complex", re.IGNORECASE)
_DATE = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)")


def is_gaf_row(cells: list[str]) -> bool:
    if cells[0].lower().replace(" ", "").startswith("!gaf-version"):
        return True
    return len(cells) >= _WIDTH and bool(GO_ID.fullmatch(cells[4])) and cells[8].upper() in ("C", "P", "F")


def _names(object_id: str, rows: Iterable[tuple[str, ...]], species: Species) -> Names:
    ids, symbols, synonyms = [object_id], [], []
    for database, symbol, listed, taxon, *form in sorted(rows):
        if species.taxa and taxon.split("|")[0].partition(":")[2] not in (*species.taxa, ""):
            continue  # species share their symbols, so another's proteins match by id alone
        others = listed.split("|")
        # SGD gives the systematic name as the first synonym, and the UniProt accession as the product's form.
        if database.upper() == "SGD":
            ids += [others[0], *(name.partition(":")[2] for name in form)]
        symbols.append(symbol)
        synonyms += others
    return Names.of(ids, symbols, synonyms)


def read_gaf(found: Annotations, table: Table, species: Species) -> None:
    """Adds a GAF's annotations to `found`."""
    facts: dict[str, set[Fact]] = defaultdict(set)
    described: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    table.start_at(lambda cells: any(map(GO_ID.search, cells)))
    for line, cells in table.rows(_WIDTH, "a GAF"):
        object_id, term, code = cells[1], GO_ID.fullmatch(cells[4]), cells[6].upper()
        if not (term and code and object_id not in ("", "-")):
            found.bad.add(line, "the row lacks its id, GO id or evidence code")
            continue
        described[object_id].add((cells[0], cells[2], cells[10], cells[12], *cells[16:17]))
        if _NOT_PROTEIN.search(cells[11]):
            continue
        date = "".join(day.groups()) if (day := _DATE.match(cells[13])) else ""
        if fact := found.go_fact(line, f"GO:{term[1]}", cells[8].upper(), code, cells[3], date):
            facts[object_id].add(fact)
    for object_id, descriptions in described.items():
        found.facts[_names(object_id, descriptions, species)] |= facts[object_id]
