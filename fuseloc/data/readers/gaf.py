"""Reads GO annotation files, versions 2.0 to 2.2."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from fuseloc.data.ids.headers import Species
from fuseloc.data.ids.matching import Names
from fuseloc.data.location_names import GO_ID
from fuseloc.data.readers.known_facts import Annotations, Claim
from fuseloc.data.readers.tables import Table

_WIDTH = 15  # the last two of the 17 columns are optional
_NOT_PROTEIN = re.compile("rna|complex", re.IGNORECASE)
_ISOFORM = re.compile(r"(?:UniProt(?:KB)?|PR):([A-Z][A-Z0-9]+-\d+)", re.IGNORECASE)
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


def _isoform(database: str, object_id: str, form: str = "") -> str | None:
    found = _ISOFORM.fullmatch(form) or _ISOFORM.fullmatch(f"{database}:{object_id}")
    return found[1] if found else None


def _date(text: str) -> str:
    return "".join(day.groups()) if (day := _DATE.match(text)) else ""


def read_gaf(found: Annotations, table: Table, species: Species) -> None:
    """Adds a GAF's annotations to `found`."""
    described: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    titles: dict[str, str] = {}
    isoform_of, date_of, is_not_protein = cache(_isoform), cache(_date), cache(_NOT_PROTEIN.search)
    table.account.format = "GAF"
    table.start_at(lambda cells: any(map(GO_ID.search, cells)))
    for line, cells in table.rows(_WIDTH, "a GAF"):
        object_id, term, code = cells[1], GO_ID.fullmatch(cells[4]), cells[6].upper()
        if not (term and code and object_id not in ("", "-")):
            table.account.add_bad_row(line, "the row lacks its id, GO id or evidence code")
            continue
        protein = object_id
        if isoform := isoform_of(cells[0], object_id, *cells[16:17]):
            protein = isoform  # it matches by this id alone, since the gene's other names are those of all isoforms
            described.setdefault(protein, set())
        else:
            described[protein].add((cells[0], cells[2], cells[10], cells[12], *cells[16:17]))
            titles[protein] = max(cells[9], titles.get(protein, ""))
        if not is_not_protein(cells[11]):
            found.add_go_id(
                protein, Claim(line, code, cells[3], date_of(cells[13]), cells[5]), f"GO:{term[1]}", cells[8].upper()
            )
            found.end_row(protein)
    names = {protein: _names(protein, rows, species) for protein, rows in described.items()}
    found.descriptions = {names[protein]: title for protein, title in titles.items()}
    found.finish(names)
