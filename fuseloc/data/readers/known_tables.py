"""Reads known locations: a GAF, a database's table, or a user's own."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import takewhile
from operator import itemgetter
from typing import NamedTuple

from fuseloc.data.ids.headers import Species
from fuseloc.data.ids.matching import Names
from fuseloc.data.library.annotations import CURATED
from fuseloc.data.location_names import ELSEWHERE, GO_ID
from fuseloc.data.locations import Scheme
from fuseloc.data.ontology import Ontology
from fuseloc.data.readers.columns import ColumnChooser, ambiguous, option
from fuseloc.data.readers.gaf import is_gaf_row, read_gaf
from fuseloc.data.readers.id_tables import NameColumns
from fuseloc.data.readers.known_databases import ATLAS, COMMENT_START, DATABASES, Verdict, comment_locations
from fuseloc.data.readers.known_facts import ALL_CODES, Annotations, Claim
from fuseloc.data.readers.network_databases import is_biogrid_header, is_mitab_row
from fuseloc.data.readers.rows import TableSource
from fuseloc.data.readers.tables import NO_TITLE, Table, is_missing, is_name_column, is_number, number, plain
from fuseloc.errors import InputError

# Column titles, once they are `plain`.
_LOCATION = r"(subcellular)?(locations?|locali[sz]ations?|compartments?|organelles?)"
_MAIN_TITLES = rf"(known|true|main|primary)?{_LOCATION}|markers?|labels?|class|known"
_FURTHER_TITLES = rf"(second|secondary|additional|other|alternative){_LOCATION}\d?|{_LOCATION}\d"
_GO_TITLES = r"go(terms?)?(ids?|acc|accession)?|gos|terms?"
_HEADER_TITLES = "|".join(["truth", _MAIN_TITLES, _FURTHER_TITLES, _GO_TITLES, *(d.locations for d in DATABASES)])
_PRESENCE_TITLES = "score|value|present|presence|observed|detected"
_DETAIL_TITLES = {
    "qualifier": "qualifier|relation",
    "aspect": "(go)?(aspect|ontology|category|domain|namespace|termtype)",
    "reference": "references?|pmid|pubmed(id)?",
    "reliability": "reliability(if)?",
    "description": "(gene|protein)?description|proteinnames?",
}
_ATLAS_TITLES = {"uncertain": "uncertain", "GO id": "goid"}
_GUESS_TITLES = r".*(pred|svm|knn|tagm|bandle|classif).*"
_PREDICTION_TITLES = ({"locations", "known", "note"}, {"probability"}, {"localizations", "signals"})
_NO_TERM = {"punctatecomposite", "other", "others"}
_PRESENT = re.compile(r"y|yes|t|true|\++|x|present|observed|detected|positive", re.IGNORECASE)
_ABSENT = re.compile(r"n|no|f|false|absent|nd|not \w+|negative", re.IGNORECASE)
_ASPECTS = {"c": "C", "cc": "C", "p": "P", "bp": "P", "f": "F", "mf": "F"}
_ASPECT_WORDS = {"component": "C", "process": "P", "function": "F"}


def read_known(
    source: TableSource,
    ontology: Ontology,
    scheme: Scheme,
    species: Species,
    codes: Collection[str] | None = None,
    chooser: ColumnChooser | None = None,
    predictor_of: Callable[[str], str | None] = lambda start: None,
) -> Annotations:
    """The facts in a file for `--known`.

    Args:
        source: A GAF or a table.
        ontology: Gives the meaning of GO ids and names.
        scheme: Its locations' names may be used.
        species: That of the proteins. Another's records match by id alone.
        codes: The GO evidence codes that count, in place of the default ones.
        chooser: Knows the proteins, and the columns that the user has named.
        predictor_of: Names the tool that wrote a file, given its first lines. Such a file is refused.
    """
    chooser = chooser or ColumnChooser()
    table = chooser.open(source, lambda sheet: bool(re.match(r"A \w+ MitoCarta", sheet)))
    found = Annotations(table.account, ontology, scheme, codes)
    if table.has_row(is_gaf_row):
        read_gaf(found, table, species)
    elif table.has_row(lambda cells: is_biogrid_header(cells) or is_mitab_row(cells)):
        raise InputError(source, "holds interactions, not known locations; give it to --network")
    elif tool := predictor_of(table.start):
        raise InputError(source, f"holds predictions of {tool}, not known locations; give it to --predictions")
    else:
        _LabelTable(found, table, chooser).read()
    return found


def _has_titles(cells: list[str]) -> bool:
    return len(cells) > 1 and any(is_name_column(cell) or re.fullmatch(_HEADER_TITLES, plain(cell)) for cell in cells)


@cache
def _aspect(text: str) -> str:
    worded = (aspect for word, aspect in _ASPECT_WORDS.items() if word in text.lower())
    return _ASPECTS.get(text.lower()) or next(worded, "")


def _is_present(cell: str) -> bool | None:
    """What a cell of a column such as `present` or `score` says; None if it is not understood."""
    if _PRESENT.fullmatch(cell) or number(cell) > 0:
        return True
    return False if _ABSENT.fullmatch(cell) or number(cell) == 0 or is_missing(cell) else None


def _codes(cells: Iterable[str]) -> list[str]:
    """The evidence codes in some cells, or else one that is empty."""
    listed = {code for cell in cells for code in re.split(r"\s*[;,|/]\s*", cell.upper()) if not is_missing(cell)}
    return sorted(listed) or [""]


class _Stated(NamedTuple):
    go_ids: list[tuple[str, str]]  # each with its aspect, if the table gives it
    named: list[tuple[str, str | None, str]]  # each name with its place, if it is understood, and its kind of evidence


class _LabelTable:
    def __init__(self, found: Annotations, table: Table, chooser: ColumnChooser) -> None:
        self.found, self.table, self._places = found, table, cache(self._places_named)
        self._words: dict[str, str] = {}

        def has_location(cells: list[str]) -> bool:
            return any(map(self._is_location, cells[1:]))

        def is_header(cells: list[str]) -> bool:  # a row of data may have a word such as "protein" too
            return _has_titles(cells) and not (has_location(cells) and chooser.is_protein(cells[0]))

        chooser.find_header(table, is_header, has_location)
        if table.separator == " " and len(table.header) in (0, 2):
            table.edit(self._rejoined)
        self._database = next((database for database in DATABASES if database.recognised(table)), None)
        self._words = dict(self._database.words) if self._database else {}
        self._places.cache_clear()
        table.account.format = self._database.name if self._database else "table of locations"
        named = chooser.named(table, "location")
        self._labels = table.use("location", named or self._label_columns())
        self._may_overflow = max(self._labels) + 1 >= len(table.header) and bool(table.header or not named)
        self._evidence = table.use("evidence", self._evidence_columns())
        ids = chooser.named(table, "id")
        if not (ids or any(map(is_name_column, table.header))):
            located = [column for column in range(table.width) if table.holds(column, self._is_location)]
            ids = [chooser.untitled_id_column(table, {*self._labels, *self._evidence, *located})]
        self._names = NameColumns(table, ids or table.row_names(), titled=not ids, taken=self._labels)

    def _place(self, name: str) -> str | None:
        place = self._words.get(plain(name)) or self.found.scheme.place_named(name, self.found.ontology)
        return place or (ELSEWHERE if plain(name) in _NO_TERM else None)

    def _places_named(self, cell: str) -> dict[str, str | None]:
        """The place for each name in a cell; None for a name that is not understood."""
        # Some of GO's names have commas of their own.
        parts = (part.strip() for part in re.split("[;|]", cell))
        names = [
            name for part in parts for name in ([part] if self._place(part) else re.split(",| and | & |\\+", part))
        ]
        return {name.strip(): self._place(name) for name in names if self._place(name) or not is_missing(name)}

    def _is_location(self, cell: str) -> bool:
        if cell.startswith(COMMENT_START) or GO_ID.search(cell):
            return True
        return not is_number(cell) and any(self._places(cell).values())

    def _rejoined(self, cells: list[str]) -> list[str]:
        """An id and a location whose name has spaces, in a table that is split at spaces."""
        whole = " ".join(cells[1:])
        return [cells[0], whole] if len(cells) > 2 and not GO_ID.search(whole) and self._place(whole) else cells

    def _label_columns(self) -> list[int]:
        table = self.table
        if self._database:
            return table.columns(self._database.locations) or self._refuse()
        titles = set(map(plain, table.header))
        if any(predicted <= titles for predicted in _PREDICTION_TITLES):
            problem = "holds predictions, not known locations; give it to --predictions, or name the column of known"
            raise InputError(table.source, f"{problem} ones with --use-column location=TITLE")
        if truth := table.columns("truth"):
            return truth
        titled = table.columns(f"{_MAIN_TITLES}|{_FURTHER_TITLES}|{_GO_TITLES}")
        # A title is not enough: `location` may be on a chromosome, and `class` that of an enzyme.
        located = [column for column in titled if any(map(self._is_location, set(table.cells(column))))]
        main = [column for column in table.columns(_MAIN_TITLES) if column in located]
        if len({plain(table.header[column]) for column in main}) > 1:
            raise ambiguous(table, "location", main)
        return located or self._untitled_label_column() or titled or self._refuse()

    def _untitled_label_column(self) -> list[int]:
        """The one column that mostly holds locations, if there is one. Of GO ids and their names, the ids."""
        table = self.table
        columns = range(table.width) if table.width > 1 else ()
        # Without a header, a column that few rows reach is the overflow of the one before it.
        full = [c for c in columns if table.header or c < 2 or 2 * sum(map(bool, table.cells(c))) > len(table.cells(c))]
        found = [c for c in full if table.holds(c, GO_ID.search)] or [
            c for c in full if table.holds(c, self._is_location)
        ]
        if len(found) > 1:
            raise ambiguous(table, "location", found)
        if found and found[0] in table.columns(_GUESS_TITLES):
            problem = f"has locations only in {table.title(found[0])}, which seem to be predictions; give the file to "
            raise InputError(
                table.source, f"{problem}--predictions, or insist with {option('location', table, found[0])}"
            )
        return found

    def _refuse(self) -> list[int]:
        problem = "has no column of location names or GO ids; give a GAF, or a table of id and location"
        raise InputError(self.table.source, problem)

    def _evidence_columns(self) -> list[int]:
        """The columns of GO's evidence codes. One that says "GFP" or "microscopy" is only a note."""
        table = self.table
        titled = (
            table.columns(".*evidence.*|code|eco(id)?") if table.header else range(self._labels[0] + 1, table.width)
        )
        values = {column: set(table.cells(column)) for column in titled}
        coded = [c for c in titled if any(set(_codes([cell])) <= set(ALL_CODES) for cell in values[c])]
        return coded or [column for column in titled if any(cell.startswith("ECO:") for cell in values[column])]

    def _with_overflow(self, label: str, after: list[str]) -> str:
        """Rejoins a last cell that was split because it holds the table's separator without quotes."""
        if not self.table.header:  # the cells that follow may be of other columns
            after = list(takewhile(self._place, after))
        return ";".join([label, *after])

    def _stated(self, texts: tuple[str, ...], aspect: str, uncertain: str, glosses: str) -> _Stated:
        """What a row's cells of locations say. The last two arguments are the Atlas's columns."""
        stated, evidence = _Stated([], []), self._database.evidence if self._database else CURATED
        has_ids = any(map(GO_ID.search, texts))
        for column, text in zip(self._labels, texts, strict=True):
            title = self.table.title(column)
            if text.startswith(COMMENT_START):
                stated.named.extend(comment_locations(text, self.found.ontology))
                continue
            stated.go_ids.extend((f"GO:{digits}", _aspect(aspect or title)) for digits in GO_ID.findall(text))
            if has_ids and (re.fullmatch(_GO_TITLES, plain(title)) or not self._is_location(text)):
                continue  # the id's name, which may be that of a process
            places = self._places(";".join(part for part in re.split("[;|]", text) if not GO_ID.search(part)))
            for name in sorted(places.keys() - self._places(uncertain).keys()):
                # The Atlas gives a GO id after each name, which serves for names that are newer than fuseloc.
                glossed = (part for part in glosses.split(";") if part.strip().startswith(f"{name} ("))
                stated.named.append((name, places[name] or self._place(next(glossed, "")), evidence))
        return stated

    def _add(self, protein: Names, claim: Claim, stated: _Stated) -> None:
        found = self.found
        for go_id, aspect in stated.go_ids:
            found.add_go_id(protein, claim, go_id, aspect)
        for name, place, evidence in stated.named if stated.named and found.counts(claim) else ():
            if place:
                found.add_place(protein, claim._replace(evidence=evidence), place)
            else:
                found.add_unread(protein, claim, f"{name!r} is not a location that fuseloc knows, so give its GO id")

    def _says_present(self, line: int, cells: Sequence[str], presence: Mapping[int, Verdict]) -> bool:
        for column, says_present in presence.items():
            if (present := says_present(cells[column])) is None:
                problem = f"{cells[column]!r} in {self.table.title(column)} is not understood"
                self.found.add_problem(line, problem)
            if not present:
                return False
        return True

    def read(self) -> None:
        found, table, database = self.found, self.table, self._database
        titles = _DETAIL_TITLES | {
            role: title if database is ATLAS else NO_TITLE for role, title in _ATLAS_TITLES.items()
        }
        details = [table.use(role, sorted(table.columns(own), key=table.title)[:1]) for role, own in titles.items()]
        if not table.header:  # as TAIR's table has none
            negated = (c for c in range(table.width) if any(re.match(r"NOT\b", cell) for cell in set(table.cells(c))))
            details[0] = table.use("qualifier", [column for column in negated if column not in self._names.columns])
        presence: dict[int, Verdict] = dict.fromkeys(
            table.use("presence", table.columns(_PRESENCE_TITLES)), _is_present
        )
        if database and database.grade:
            presence |= dict.fromkeys(table.use("grade", table.columns(database.grade[0])), database.grade[1])
        # Each row gets an empty cell at its end, which stands for the columns that the table lacks.
        details_in = itemgetter(*(columns[0] if columns else -1 for columns in details))
        names_in, codes_in = itemgetter(*self._names.columns, -1), itemgetter(*self._evidence, -1, -1)
        labels_in, last = itemgetter(*self._labels, -1), max(self._labels)
        protein_named = cache(lambda texts: self._names.names(dict(zip(self._names.columns, texts, strict=False))))
        stated, codes = cache(self._stated), cache(_codes)
        evidence = database.evidence if database else CURATED
        width = max(min(self._labels), self._names.columns[0]) + 1
        for line, own in table.rows(width, "a table of ids and locations"):
            cells = own + [""] * (table.width + 1 - len(own)) + [""]
            if not (protein := protein_named(names_in(cells))).primary:
                table.account.add_bad_row(line, "the row has no id")
                continue
            qualifier, aspect, reference, reliability, description, uncertain, glosses = details_in(cells)
            found.descriptions[protein] = max(description, found.descriptions.get(protein, ""))
            if len(own) > last + 1 and self._may_overflow:
                cells[last] = self._with_overflow(own[last], own[last + 1 :])
            if reliability.lower() != "uncertain" and self._says_present(line, cells, presence):
                locations = stated(labels_in(cells)[:-1], aspect, uncertain, glosses)
                for code in codes(codes_in(cells)):
                    self._add(protein, Claim(line, code, qualifier, "", reference, evidence), locations)
            found.end_row(protein)
        found.finish({protein: protein for protein in found.descriptions})
