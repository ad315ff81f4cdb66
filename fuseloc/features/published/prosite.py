"""Which PROSITE entries each protein has, from the user's prosite.dat or from a scan that they ran."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from fuseloc.data.ids.matching import Identifiers
from fuseloc.data.proteins import Proteins
from fuseloc.data.readers.rows import read_rows
from fuseloc.data.storage.files import FilePath, read_lines
from fuseloc.errors import InputError, some
from fuseloc.features.published.patterns import Element, PatternSearch, parse_pattern

log = logging.getLogger(__name__)
_ENTRY = re.compile(r"\bPS\d{5}\b", re.IGNORECASE)
_BETWEEN_WORDS = re.compile(r'[\s,;"]+')
_FROM_REGEX = str.maketrans("{}.^$", "()x<>")
_WrittenPattern = tuple[int, str, str]  # line, entry, pattern


def _database_patterns(path: FilePath) -> Iterator[_WrittenPattern]:
    entry, start, pattern = "", 0, ""
    for number, line in read_lines(path):
        code, text = line.strip()[:2], line.strip()[2:].strip()
        if code == "AC":
            if pattern:
                raise InputError(path, f"{entry} does not end with //", number)
            entry = text.rstrip(";")
        elif code == "PA":
            start, pattern = start if pattern else number, pattern + text
        elif code == "//":
            if pattern:
                yield start, entry, pattern
            entry, pattern = "", ""
    if entry:
        raise InputError(path, f"is cut short in {entry}; download it again")


def _table_patterns(path: FilePath) -> Iterator[_WrittenPattern]:
    """Rows of an entry and its regular expressions."""
    for number, (entry, *cells) in read_rows(path):
        if _ENTRY.fullmatch(entry):
            yield from ((number, entry.upper(), c.translate(_FROM_REGEX)) for c in cells if c not in ("", "&"))


def _parsed(path: FilePath, written: Iterator[_WrittenPattern]) -> dict[str, list[list[Element]]]:
    patterns: dict[str, list[list[Element]]] = {}
    unread = []
    for number, entry, text in written:
        if pattern := parse_pattern(text):
            patterns.setdefault(entry, []).append(pattern)
        else:
            unread.append(number)
    if len(unread) >= len(patterns):
        problem = "has no patterns that can be read; for profiles, give the results of ScanProsite or InterProScan"
        raise InputError(path, problem, next(iter(unread), None))
    if unread:
        log.warning("%s: skipped the patterns on lines %s, which cannot be read.", path, some(unread))
    return patterns


def _scan_hits(path: FilePath) -> Iterator[tuple[str, str]]:
    """ScanProsite's layouts and InterProScan's all start a hit's line with the protein, and name the entry later."""
    for _, line in read_lines(path):
        protein, *rest = _BETWEEN_WORDS.split(line.lstrip('>" '), maxsplit=1)
        if (entry := _ENTRY.search("".join(rest))) and not protein.startswith("#"):
            yield re.sub(r"/\d+-\d+$", "", protein), entry[0].upper()


def _as_scanned(name: str) -> list[str]:
    """A scanner may write `sp|P04637|P53_HUMAN` with hyphens or underscores."""
    return [name.replace("|", "-"), name.replace("|", "_")]


def _from_scan(path: FilePath, proteins: Proteins) -> pd.DataFrame:
    hits = pd.DataFrame(_scan_hits(path), columns=["protein", "entry"])
    if hits.empty:
        raise InputError(path, "is not prosite.dat, and has no PROSITE hits of ScanProsite or InterProScan")
    names = hits["protein"].unique().tolist()
    matched = Identifiers(proteins).result_rows(names, _as_scanned)
    rows = hits["protein"].map(dict(zip(names, matched, strict=True))).to_numpy()
    if (rows < 0).all():
        raise InputError(path, f"names none of the proteins in the FASTA file; it has {some(names, 3)}")
    if (rows < 0).any():
        log.warning("%s: the FASTA file does not have %s.", path, some(hits["protein"][rows < 0].unique(), 3))
    columns, entries = pd.factorize(hits["entry"][rows >= 0], sort=True)
    present = np.zeros((len(proteins), len(entries)), dtype=bool)
    present[rows[rows >= 0], columns] = True
    return pd.DataFrame(present, columns=entries)


def prosite_features(path: FilePath, proteins: Proteins, entries: Sequence[str] | None = None) -> pd.DataFrame:
    """Presence, protein by entry: of the `entries` that a model learned from, or of all that the file has."""
    head = [line.strip() for _, line in islice(read_lines(path), 500)]
    if any(re.match(r"AC\s+PS\d{5};", line) for line in head):
        patterns = _parsed(path, _database_patterns(path))
    elif any(_ENTRY.match(line) for line in head):
        patterns = _parsed(path, _table_patterns(path))
    else:
        present = _from_scan(path, proteins)
        return present if entries is None else present.reindex(columns=entries, fill_value=False)
    entries = sorted(patterns) if entries is None else entries
    if lacking := [entry for entry in entries if entry not in patterns]:
        log.warning("%s has no pattern for %s, which the model learned from.", path, some(lacking))
    search = PatternSearch(proteins.sequences)
    return pd.DataFrame({entry: search.matches(patterns.get(entry, ())) for entry in entries})
