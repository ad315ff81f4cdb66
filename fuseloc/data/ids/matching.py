"""Finds which protein each file means by a name, through the aliases that the files themselves carry."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from fuseloc.data.ids.headers import ProteinNames, header_ids, header_names, header_symbols, piped_ids, unversioned
from fuseloc.data.proteins import Protein, Proteins

UNMATCHED, AMBIGUOUS = -1, -2  # in place of a row

# How directly a name belongs to a protein. Names that other files add rank after these, by how many
# files lie between.
_EXACT_ID, _ID, _HEADER_ID, _HEADER_SYMBOL = range(4)
_MOST_ALIASES = 20  # STRING lists hundreds
_IDS, _SYMBOLS, _SYNONYMS = range(3)  # the fields of Names
_PREFIX = re.compile(r"^(?:\d+\.(?=[A-Z])|(?:UNIPROT(?:KB)?|SGD|ENSEMBL|REFSEQ|GENEID|NCBIGENE):)")
_VERSIONED = re.compile(r"(?:ENS[A-Z]+|[NXY]P_)\d+\.\d+")  # elsewhere, .1 and .2 may be two isoforms


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple({name: None for name in names if name not in ("", "-")})


class Names(NamedTuple):
    """A file's record of one protein or gene: all the names that it has there."""

    ids: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()

    @classmethod
    def of(cls, ids: Iterable[str], symbols: Iterable[str] = (), synonyms: Iterable[str] = ()) -> "Names":
        """The names without blanks and repeats."""
        return cls(_distinct(ids), _distinct(symbols), _distinct(synonyms))

    @property
    def primary(self) -> tuple[str, ...]:
        return self.ids + self.symbols

    @property
    def is_bare(self) -> bool:
        return len(self.primary) == 1 and not self.synonyms

    def __str__(self) -> str:
        return next(iter(self.primary + self.synonyms), "")


class FileNames(NamedTuple):
    """What the user's files call one protein."""

    records: list[Names]
    description: str


def all_names(protein: Protein, in_files: FileNames | None) -> ProteinNames:
    """A protein's names from its header and from the files. The header's gene and description come first."""
    header = header_names(protein)
    if not in_files:
        return header
    symbols = Counter(name for record in in_files.records for name in record.symbols if name not in record.ids)
    gene = header.gene or next((name for name, _ in symbols.most_common() if name != protein.id), "")
    others = (name for kind in zip(*in_files.records, strict=True) for listed in kind for name in listed)
    distinct = (name for name in dict.fromkeys([*header.aliases, *others]) if name not in (protein.id, gene))
    aliases = [name for name in distinct if " " not in name and ";" not in name][:_MOST_ALIASES]
    return ProteinNames(gene, header.description or in_files.description, tuple(aliases))


class _Hit(NamedTuple):
    rank: int
    rows: set[int]


@dataclass
class _File:
    waiting: set[Names]  # its records that match no protein yet
    taken: set[int]  # the proteins that one of its records has matched

    @cached_property
    def _waiting_ids(self) -> set[str]:
        return {_key(name) for names in self.waiting for name in names.ids}

    def contradicts(self, names: Names, row: int) -> bool:
        """Whether this file has the record and the protein as two different genes, as when a symbol was reused."""
        return row in self.taken and any(_key(name) in self._waiting_ids for name in names.ids)

    def after(self, placed: dict[Names, int]) -> "_File":
        return _File(self.waiting - placed.keys(), self.taken | {placed[n] for n in self.waiting & placed.keys()})


def _key(name: str) -> str:
    # pandas turns a column of Entrez ids into floats if it has a gap.
    return name[:-2] if name.endswith(".0") and name[:-2].isdigit() else name.upper()


def _spellings(name: str) -> Iterator[str]:
    """A name's key, and then its keys without what tools and databases put around it."""
    yield (key := _key(name))
    if key.isalnum():
        return
    yield (key := next(iter(key.lstrip("'>").split()), ""))
    for part in piped_ids(key) or [key]:
        yield (part := _PREFIX.sub("", part))
        if _VERSIONED.fullmatch(part):
            yield unversioned(part)


def _single(rows: Collection[int]) -> int:
    return next(iter(rows)) if len(rows) == 1 else AMBIGUOUS


class Identifiers:
    """The names of some proteins: those in their headers, and those that `files` tie to them.

    Ids beat symbols, and symbols beat synonyms. A name that fits two proteins equally fits neither.

    >>> from fuseloc.data.proteins import Protein
    >>> proteins = Proteins([Protein("sp|P10591|HSP71_YEAST", "MSK", "GN=SSA1")])
    >>> gaf = [Names(("S000000004",), ("SSA1",), ("YAL005C",))]
    >>> Identifiers(proteins, [gaf]).rows([Names(("4932.YAL005C",)), Names(("YAL001C",))])
    [0, -1]
    """

    def __init__(self, proteins: Proteins, files: Iterable[Iterable[Names]] = ()) -> None:
        self.proteins = proteins
        self._exact = {name: row for row, name in enumerate(proteins.ids)}
        self._primary: dict[str, _Hit] = {}
        self._learn(_ID, ((name, row) for name, row in self._exact.items()))
        self._learn(_HEADER_ID, ((name, row) for row, p in enumerate(proteins) for name in header_ids(p)))
        self._learn(_HEADER_SYMBOL, ((name, row) for row, p in enumerate(proteins) for name in header_symbols(p)))
        self._settled: dict[Names, int] = {}
        self._synonyms: dict[str, set[int]] = defaultdict(set)
        self._pool([_File({names for names in file if not names.is_bare}, set()) for file in files])

    def rows(self, subjects: Iterable[Names]) -> list[int]:
        """Each subject's row among the proteins, or else UNMATCHED or AMBIGUOUS."""
        return [self._row(names.primary[0]) if names.is_bare else self._settled[names] for names in subjects]

    def candidates(self, name: str) -> Collection[int]:
        """All the rows that a name may mean."""
        if hit := self._hit(name):
            return hit.rows
        rows = next((self._synonyms[key] for key in _spellings(name) if key in self._synonyms), ())
        return [row for row in rows if row >= 0]

    def fit(self, subjects: Sequence[Names]) -> tuple[int, int]:
        """How many of the subjects are known by an id, and how many by a symbol."""
        by_id = sum(any(map(self._hit, names.ids)) for names in subjects)
        return by_id, sum(any(map(self._hit, names.symbols)) for names in subjects)

    def has_id(self, names: Names) -> bool:
        """Whether a record has an id that is in a header. Symbols also match by chance, in another species."""
        return any((hit := self._hit(name)) and hit.rank <= _HEADER_ID for name in names.ids)

    def records(self) -> dict[str, list[Names]]:
        """By protein id: the files' records that add to its names."""
        found = defaultdict(list)
        for names, row in self._settled.items():
            if row >= 0:
                found[self.proteins.ids[row]].append(names)
        return found

    def result_rows(self, names: Sequence[str], altered: Callable[[str], Iterable[str]] | None = None) -> list[int]:
        """`rows` for a predictor's output. No row comes twice.

        Args:
            names: The ids or headers as the tool wrote them.
            altered: The ways in which this tool is known to change an id or a header.
        """
        rows = [self._row(name) for name in names]
        if altered and UNMATCHED in rows:
            written = defaultdict(set)
            for row, protein in enumerate(self.proteins):
                for text in (*altered(protein.id), *altered(f"{protein.id} {protein.description}")):
                    written[text.strip().upper()].add(row)
            for index, name in enumerate(names):
                if rows[index] == UNMATCHED and name.upper() in written:
                    rows[index] = _single(written[name.upper()])
        counts = Counter(rows)
        return [
            row if row < 0 or counts[row] == 1 or name == self.proteins.ids[row] else AMBIGUOUS
            for name, row in zip(names, rows, strict=True)
        ]

    def _learn(self, rank: int, pairs: Iterable[tuple[str, int]]) -> None:
        rows: dict[str, set[int]] = {}
        for name, row in pairs:
            if (key := _key(name)) not in self._primary:
                rows.setdefault(key, set()).add(row)
        self._primary.update({key: _Hit(rank, own) for key, own in rows.items()})

    def _hit(self, name: str) -> _Hit | None:
        if name in self._exact:
            return _Hit(_EXACT_ID, {self._exact[name]})
        for key in _spellings(name):
            if key in self._primary:
                return self._primary[key]
        return None

    def _best_hit(self, names: Iterable[str]) -> _Hit | None:
        """The proteins that all the best-ranked of several names match."""
        hits = [hit for name in names if (hit := self._hit(name))]
        if len(hits) < 2:
            return next(iter(hits), None)
        rank = min(hit.rank for hit in hits)
        return _Hit(rank, set.intersection(*(hit.rows for hit in hits if hit.rank == rank)))

    def _row(self, name: str) -> int:
        if hit := self._hit(name):
            return _single(hit.rows)
        return next((_single(self._synonyms[key]) for key in _spellings(name) if key in self._synonyms), UNMATCHED)

    def _ids_allow(self, names: Names, row: int, files: Sequence[_File]) -> bool:
        """Whether a record's ids do not contradict the protein that its symbol or synonym matches."""
        agreed = [row in hit.rows for name in names.ids if (hit := self._hit(name))]
        return (not agreed or any(agreed)) and not any(file.contradicts(names, row) for file in files)

    def _settle(self, file: _File, kind: int, rivals: Sequence[_File]) -> dict[Names, int]:
        """The file's records that match a protein through one kind of name. Of rival records, the most direct wins."""
        claims: dict[int, list[tuple[int, Names]]] = defaultdict(list)
        for names in file.waiting:
            hit = self._best_hit(names[kind])
            # One gene's old name is often another's symbol, so a synonym has to meet an id.
            if hit and (kind != _SYNONYMS or hit.rank <= _HEADER_ID):
                row = _single(hit.rows)
                if kind == _IDS or self._ids_allow(names, row, rivals):
                    claims[row].append((hit.rank, names))
        settled = {names: AMBIGUOUS for _, names in claims.pop(AMBIGUOUS, [])}
        for row in claims.keys() - file.taken:
            best = min(rank for rank, _ in claims[row])
            winners = [names for rank, names in claims[row] if rank == best]
            settled.update(dict.fromkeys(winners, AMBIGUOUS if kind == _SYNONYMS and len(winners) > 1 else row))
        return settled

    def _pool(self, files: list[_File]) -> None:
        """Matches records in rounds. Each match teaches new aliases, and ids are tried again before symbols are.

        All files see the same aliases in a round, so their order cannot matter.
        """
        self._settled = {names: UNMATCHED for file in files for names in file.waiting}
        kind, rank = _IDS, _HEADER_SYMBOL
        while kind <= _SYNONYMS:
            found = [self._settle(file, kind, files) for file in files]
            # An ambiguous record is tried again, as an id that is learnt later may decide it.
            self._settled.update({names: AMBIGUOUS for some in found for names in some})
            placed = {names: row for some in found for names, row in some.items() if row >= 0}
            self._settled.update(placed)
            kind, rank = _IDS if placed else kind + 1, rank + 1
            self._learn(rank, ((name, row) for names, row in placed.items() for name in names.primary))
            if placed:
                files = [file.after(placed) for file in files]
        for names, row in self._settled.items():
            for name in names.synonyms:
                self._synonyms[_key(name)].add(row)
        # The primary name of a protein that is not here must not pass for a synonym of one that is.
        for absent in (UNMATCHED, AMBIGUOUS):
            subjects = (names for names, row in self._settled.items() if row == absent)
            self._synonyms.update({_key(name): {absent} for names in subjects for name in names.primary})
