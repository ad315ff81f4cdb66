"""Reads a network file of any kind. Lists of pairs, such as STRING's, BioPlex's and SAINT's, are read here."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.data.ids.headers import Species
from fuseloc.data.ids.matching import Names
from fuseloc.data.network import Pairs
from fuseloc.data.readers.columns import ColumnChooser, ambiguous, option
from fuseloc.data.readers.id_tables import IdTable, is_string_aliases, read_string_aliases
from fuseloc.data.readers.network_databases import is_biogrid_header, is_mitab_row, read_biogrid, read_mitab
from fuseloc.data.readers.rows import TableSource
from fuseloc.data.readers.tables import Table, is_missing, is_name_column, is_number, most_pass, number, plain
from fuseloc.errors import InputError

# Column titles, once they are `plain`. A partner's title is words for a name, with the mark of its side among them.
_WORD = (
    "(?:protein|gene|orf|node|id|name|symbol|entrez|uniprot(?:kb)?|ensembl|ensg|refseq|string|accession|acc|interactor"
    "|partner|item|preferred|official|systematic)"
)
_SIDES = [("a", "b"), ("1", "2"), ("from", "to"), ("source", "target"), ("bait", "prey"), ("target", "prey|interactor")]
_WEIGHT = r"weight|score|confidence|probability|pint|pinteraction|(confidence|interaction|edge|mi)(score|weight|value)"
# Formats with several scores, of which one sums up the others.
_OVERALL_SCORES = {"combinedscore": "STRING", "saintscore": "SAINT", "avgp": "SAINT", "pint": "BioPlex"}
_STRING_SCALE = 1000
_MOST_UNTITLED_COLUMNS = 20
_RELATION = re.compile(r"p[pdr]|gl|interacts([ _-]with)?", re.IGNORECASE)
_ISOFORM_OR_CHAIN = re.compile(r"([A-Z]\d[A-Z\d]{3}\d(?:[A-Z\d]{3}\d)?)-(?:\d+|PRO_\d+)")
_KIND = "a network, with two ids on each row"


def read_network(source: TableSource, species: Species, chooser: ColumnChooser) -> Pairs | IdTable:
    """BioGRID, MITAB, STRING's links, SIF or a list of pairs. STRING's alias file gives its aliases."""
    table = chooser.open(source, lambda member: bool(species.name) and species.name.replace(" ", "_") in member)
    if table.has_row(is_string_aliases):
        return read_string_aliases(table)
    if table.has_row(lambda cells: cells[0].startswith((">", "!gaf", "[Term]"))):
        raise InputError(source, "is not a network: give BioGRID, STRING's links, or two ids on each row")
    if table.has_row(is_biogrid_header):
        pairs = read_biogrid(table, species, chooser.proteins)
    elif table.has_row(is_mitab_row):
        pairs = read_mitab(table, species, chooser.proteins)
    else:
        chooser.find_header(table, lambda cells: bool(_sides(cells)) or sum(map(_is_partner_title, cells)) > 1)
        is_sif = not table.header and ".sif" in str(source).lower()[-8:]
        is_sif |= not table.header and table.has_row(lambda cells: len(cells) > 2 and _RELATION.fullmatch(cells[1]))
        pairs = _read_sif(table) if is_sif else _read_pairs(table, chooser)

    def own(name: str) -> str:
        """An isoform or chain stands for its protein, unless it is among the proteins itself."""
        part = _ISOFORM_OR_CHAIN.fullmatch(name)
        return part[1] if part and not chooser.is_protein(name) else name

    pairs.subjects = [Names(tuple(map(own, ids)), *others) for ids, *others in pairs.subjects]
    return pairs


def _read_sif(table: Table) -> Pairs:
    """Each row has a protein, a kind of interaction, and any number of partners."""
    table.account.format, pairs = "SIF", Pairs(table.account)
    subjects: dict[str, int] = {}
    for line, (first, *others) in table.rows(1, "SIF"):
        partners = list(filter(None, others[1:]))
        if any(others) and not (first and partners):
            table.account.add_bad_row(line, "the row lacks a protein, its kind of interaction or its partner")
        for partner in partners if first else ():
            pairs.ends.extend(subjects.setdefault(name, len(subjects)) for name in (first, partner))
            pairs.weights.append(1)
            pairs.lines.append(line)
    pairs.subjects = [Names((name,)) for name in subjects]
    return pairs


def _is_partner_title(title: str) -> bool:
    return is_name_column(title) or bool(re.fullmatch(f"{_WORD}+", plain(title)))


def _sides(header: list[str]) -> list[list[list[int]]]:
    """For each way of titling the two sides that the header has: the columns of each side."""

    def side(mark: str) -> list[int]:
        titles = f"{_WORD}{'+' if mark.isdigit() else '*'}(?:{mark}){_WORD}*"
        return [column for column, title in enumerate(header) if re.fullmatch(titles, plain(title)[:60])]

    found = ([side(first), side(second)] for first, second in _SIDES)
    return [[first, second] for first, second in found if first and second and not set(first) & set(second)]


def _titled_partners(table: Table) -> list[list[int]]:
    """The columns of each side. Several of one side, such as GeneA and SymbolA, are names of one protein."""
    found = _sides(table.header)
    titled = [column for column, title in enumerate(table.header) if _is_partner_title(title)]
    if len(found) == 1:
        return found[0]
    if len(titled) == 3:
        titled = [column for column in titled if plain(table.header[column]) != "id"]  # that of the pair
    if found or len(titled) > 2:
        raise ambiguous(table, "partner", sorted({c for sides in found for side in sides for c in side}) or titled)
    return [[column] for column in titled] if len(titled) == 2 else []


def _holds(cells: pd.Categorical, test: Callable[[str], object]) -> bool:
    return most_pass(cells.value_counts().to_dict(), test)


def _untitled_partners(table: Table, cells: dict[int, pd.Categorical], chooser: ColumnChooser) -> list[list[int]]:
    """The two columns that hold ids. Bare numbers are ids only where they can be nothing else."""
    filled = [column for column in cells if any(cells[column].categories)]
    words = [column for column in filled if not _holds(cells[column], is_number)]
    if len(words) > 2:
        naming = [column for column in words if any(map(chooser.is_protein, cells[column].categories))]
        words = naming if len(naming) > 1 else words
    if len(filled) < 3 and not table.header:
        return [[column] for column in (filled if len(filled) == 2 else (0, 1))]
    whole = [column for column in filled if column in words or _holds(cells[column], str.isdigit)]
    found = words if len(words) > 1 or table.header else whole
    if len(found) == 2:
        return [[column] for column in found]
    raise ambiguous(table, "partner", found if len(found) > 2 else filled or [0])


def _weight_candidates(table: Table, chooser: ColumnChooser) -> list[int]:
    overall = next(
        ((columns, name) for title, name in _OVERALL_SCORES.items() if (columns := table.columns(title))), None
    )
    table.account.format = overall[1] if overall else "list of pairs"
    if chooser.without_weights():
        return []
    if named := chooser.named(table, "weight"):
        return named
    if not table.header:
        return list(range(table.width))
    return overall[0] if overall else table.columns(_WEIGHT)


def _weight_column(table: Table, cells: dict[int, pd.Categorical], candidates: Sequence[int]) -> list[int]:
    numeric = [column for column in candidates if _holds(cells[column], is_number)]
    if not table.header:  # a larger number is more likely a year or a PubMed id
        numeric = [column for column in numeric if _holds(cells[column], lambda cell: number(cell) <= _STRING_SCALE)]
    elif candidates and not numeric:
        table.account.notes.append(f"the pairs have no weights, as {table.title(candidates[0])} does not hold numbers")
    if len(numeric) > 1:
        raise InputError(table.source, f"{ambiguous(table, 'weight', numeric).problem}, or weight=none")
    return numeric


def _subjects(table: Table, cells: dict[int, pd.Categorical], side: list[int], found: dict[Names, int]) -> NDArray:
    """Each row's index into `found` for one side, or -1 if it has no name."""
    is_symbol = [bool(re.search("symbol|name|gene$", plain(table.title(c)))) for c in side]
    rows = np.zeros(len(cells[side[0]]), np.int64)
    for column in side:
        rows, _ = pd.factorize(rows * len(cells[column].categories) + cells[column].codes)
    examples = np.zeros(rows.max(initial=-1) + 1, np.int64)
    examples[rows] = np.arange(len(rows))
    distinct = zip(*(cells[column][examples].tolist() for column in side), strict=True)
    indices = []
    for row in distinct:
        names = Names.of(row)
        if len(side) > 1:  # such as BioPlex's, which has UNKNOWN for a name that it lacks
            listed = sorted(pair for pair in zip(row, is_symbol, strict=True) if not is_missing(pair[0]))
            names = Names.of(*([name for name, kind in listed if kind == own] for own in (False, True)))
        indices.append(found.setdefault(names, len(found)) if names.primary else -1)
    return np.array(indices, np.int32)[rows]


def _read_pairs(table: Table, chooser: ColumnChooser) -> Pairs:
    named = chooser.named(table, "partner")
    if len(named) not in (0, 2):
        raise InputError(table.source, f"needs two partners, each named as in {option('partner', table, named[0])}")
    sides = [[column] for column in named] or _titled_partners(table)
    candidates = _weight_candidates(table, chooser)
    needed = [column for side in sides for column in side]
    wanted = (
        {*needed, *candidates} if sides else {*range(min(max(table.width, 2), _MOST_UNTITLED_COLUMNS)), *candidates}
    )
    lines, cells = table.take(sorted(wanted), max(needed, default=1) + 1, _KIND)
    sides = sides or _untitled_partners(table, cells, chooser)
    partners = table.use("partner", [column for side in sides for column in side])
    weighted = table.use("weight", _weight_column(table, cells, [c for c in candidates if c not in partners]))

    subjects: dict[Names, int] = {}
    ends = np.column_stack([_subjects(table, cells, side, subjects) for side in sides])
    weights = np.ones(len(lines), np.float32)
    if weighted:
        values = cells[weighted[0]]
        weights = np.array([number(cell) for cell in values.categories]).clip(-1, 1e31).astype(np.float32)[values.codes]
    good = (ends >= 0).all(axis=1) & (weights >= 0) & (weights < 1e30)
    for row in np.flatnonzero(~good):
        problem = (
            "the pair lacks an id" if min(ends[row]) < 0 else f"the weight {values[row]!r} is not a number from 0 up"
        )
        table.account.add_bad_row(int(lines[row]), problem)
    table.account.check(int(lines[-1]), _KIND)
    if (highest := weights[good].max()) > 1:
        weights /= max(highest, _STRING_SCALE) if table.account.format == "STRING" else highest
    return Pairs.of(table.account, list(subjects), ends[good], weights[good])
