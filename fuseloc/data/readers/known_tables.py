"""Reads known locations: a GAF, or a table such as Huh et al.'s, the Human Protein Atlas's or UniProt's."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache
from itertools import takewhile

from fuseloc.data.ids.headers import Species
from fuseloc.data.ids.matching import Names
from fuseloc.data.location_names import ELSEWHERE, GO_ID
from fuseloc.data.locations import Scheme
from fuseloc.data.ontology import Ontology
from fuseloc.data.readers.gaf import is_gaf_row, read_gaf
from fuseloc.data.readers.id_tables import NameColumns
from fuseloc.data.readers.known_facts import ALL_CODES, CURATED, SCREEN, UNIPROT, Annotations, Claim
from fuseloc.data.readers.rows import Row, TableSource
from fuseloc.data.readers.tables import Table, is_missing, is_name_column, plain
from fuseloc.errors import InputError, some

# The titles of columns that hold labels, without case or punctuation. The first kind that a table has is read.
_LABEL_COLUMNS = [
    re.compile(titles)
    for titles in (
        "localizationsummary",  # Huh et al.
        "(main|additional)location",  # the Human Protein Atlas
        "geneontology(cellularcomponent|biologicalprocess|go|ids)",  # UniProt
        "go(term)?(ids?|accession)",
        "truth",
        r"(known|true|primary|second|secondary)?(subcellular)?(locations?|locali[sz]ations?|compartments?)\d?",
        "go|goterms?|terms?|labels?|class|known",
    )
]
_PREDICTIONS = ({"locations", "known", "note"}, {"goid", "probability", "called"}, {"localizations", "signals"})
_ABSENT = re.compile(r"0([.,]0*)?|no|false", re.IGNORECASE)
_NO_TERM = {"punctatecomposite", "other", "others"}
_ASPECTS = {"c": "C", "cc": "C", "p": "P", "bp": "P", "f": "F", "mf": "F"}
_ASPECT_WORDS = {"component": "C", "process": "P", "function": "F"}


def read_known(
    source: TableSource, ontology: Ontology, scheme: Scheme, species: Species, codes: Collection[str] | None = None
) -> Annotations:
    table = Table(source)
    found = Annotations(table.bad, ontology, scheme, codes)
    if table.has_row(is_gaf_row):
        read_gaf(found, table, species)
    else:
        _LabelTable(found, scheme, table.find_header(_is_header)).read()
    return found


def _titled_label_columns(header: list[str]) -> list[int]:
    kinds = ([place for place, title in enumerate(header) if kind.fullmatch(plain(title))] for kind in _LABEL_COLUMNS)
    return next(filter(None, kinds), [])


def _is_header(cells: list[str]) -> bool:
    return len(cells) > 1 and bool(_titled_label_columns(cells) or any(map(is_name_column, cells)))


@cache
def _aspect(text: str) -> str:
    worded = (aspect for word, aspect in _ASPECT_WORDS.items() if word in text.lower())
    return _ASPECTS.get(text.lower()) or next(worded, "")


class _LabelTable:
    def __init__(self, found: Annotations, scheme: Scheme, table: Table) -> None:
        self.found, self.scheme, self.table, self.header = found, scheme, table, table.header
        self._places = cache(self._places_named)
        if any(titles <= set(map(plain, self.header)) for titles in _PREDICTIONS):
            raise InputError(table.source, "holds predictions, not known locations")
        self._labels = _titled_label_columns(self.header) or [self._untitled_label_column(table.sample)]
        self._evidence = self._evidence_column(table.sample)
        first = next(place for place in range(len(self._labels) + 1) if place not in self._labels)
        self._names = NameColumns(table, [] if any(map(is_name_column, self.header)) else [first])

    def _evidence_column(self, sample: list[Row]) -> int | None:
        """The column of GO's evidence codes. One that says "GFP" or "microscopy" is only a note."""
        titled = self.table.columns(".*evidence.*")
        for _, cells in sample:
            for place, cell in enumerate(cells):
                may_be = place in titled if self.header else place > self._labels[0]
                if may_be and (cell.upper() in ALL_CODES or cell.startswith("ECO:")):
                    return place
        return None

    def _untitled_label_column(self, sample: list[Row]) -> int:
        """The one column that mostly holds locations. Of GO ids and their names, the ids."""
        named: dict[int, int] = defaultdict(int)
        coded: dict[int, int] = defaultdict(int)
        for _, cells in sample:
            for place, cell in enumerate(cells):
                coded[place] += bool(GO_ID.search(cell))
                named[place] += any(self._places(cell).values())
        mostly = ([place for place in counts if 2 * counts[place] >= len(sample)] for counts in (coded, named))
        columns = next(filter(None, mostly), [])
        if len(columns) > 1:
            titles = some((self.header[place:] or [f"column {place + 1}"])[0] for place in columns)
            raise InputError(self.found.bad.path, f"has locations in {titles}; title the one to read 'location'")
        if not columns or len(named) < 2:
            problem = "has no column of location names or GO ids; give a GAF, or a table of id and location"
            raise InputError(self.found.bad.path, problem)
        return columns[0]

    def _place(self, name: str) -> str | None:
        return self.scheme.place_named(name, self.found.ontology) or (ELSEWHERE if plain(name) in _NO_TERM else None)

    def _places_named(self, cell: str) -> dict[str, str | None]:
        """The place for each name in a cell; None for a name that is not understood."""
        # Some of GO's names have commas of their own.
        names = [name for part in re.split("[;|]", cell) for name in ([part] if self._place(part) else part.split(","))]
        return {name.strip(): self._place(name) for name in names if not is_missing(name)}

    def _with_overflow(self, label: str, after: list[str]) -> str:
        """Rejoins a last cell that was split because it holds the table's separator without quotes."""
        whole = " ".join([label, *after])
        if not GO_ID.search(whole) and all(self._places(whole).values()):
            return whole
        return ";".join([label, *takewhile(self._place, after)])

    def _add_named(self, names: Names, claim: Claim, cell: str, uncertain: str, go_ids: str) -> None:
        for name, place in self._places(cell).items():
            if name in self._places(uncertain):
                continue
            # The Atlas gives a GO id after each name, which serves for names that are newer than fuseloc.
            glossed = (part for part in go_ids.split(";") if part.strip().startswith(f"{name} ("))
            if place := place or self._place(next(glossed, "")):
                self.found.add_place(names, claim, place)
            else:
                self.found.add_unread(names, claim, f"{name!r} is not a location that fuseloc knows, so give its GO id")

    def read(self) -> None:
        found, find = self.found, self.table.column
        others = [self._evidence, find("qualifier", "relation"), find("aspect", "ontology", "category")]
        others += [find("reliability"), find("uncertain"), find("goid")]
        presence = find("score", "value", "present", "observed")
        width = max(self._labels[0], self._evidence or 0, self._names.columns[0]) + 1
        last = self._labels[-1]
        names_in = cache(lambda *texts: self._names.names(dict(zip(self._names.columns, texts, strict=True))))
        proteins: dict[Names, Names] = {}
        evidence = UNIPROT if self.table.columns("geneontology.*") else CURATED
        if self.table.columns("localizationsummary|mainlocation"):
            evidence = SCREEN
        for line, cells in self.table.rows(width, "a table of ids and locations"):
            cell = defaultdict(str, enumerate(cells))
            names = names_in(*[cell[place] for place in self._names.columns])
            if not names.primary:
                found.bad.add(line, "the row has no id")
                continue
            code, qualifier, aspect, reliability, uncertain, go_ids = ["" if p is None else cell[p] for p in others]
            proteins[names], claim = names, Claim(line, code.upper(), qualifier, evidence=evidence)
            if presence is not None and _ABSENT.fullmatch(cell[presence]):
                continue
            if len(cells) > last + 1 >= len(self.header):
                cell[last] = self._with_overflow(cells[last], cells[last + 1 :])
            for place in self._labels:
                text, title = cell[place], "".join(self.header[place : place + 1])
                if terms := GO_ID.findall(text):
                    for term in terms:
                        found.add_go_id(names, claim, f"GO:{term}", _aspect(aspect or title))
                elif found.counts(claim) and reliability.lower() != "uncertain":
                    self._add_named(names, claim, text, uncertain, go_ids)
        found.finish(proteins)
