"""Finds which protein each file means by a name, through the aliases that the files themselves carry."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from fuseloc.data.headers import header_ids, header_symbols, piped_ids, unversioned
from fuseloc.data.proteins import Proteins
from fuseloc.data.tables import plain

UNMATCHED, AMBIGUOUS = -1, -2  # in place of a row

# How directly a name belongs to a protein. Names that other files add rank after these, by how many
# files lie between.
_EXACT_ID, _ID, _HEADER_ID, _HEADER_SYMBOL = range(4)
_PREFIX = re.compile(r"^(?:\d+\.(?=[A-Z])|(?:UNIPROT(?:KB)?|SGD|ENSEMBL|REFSEQ|GENEID|NCBIGENE):)")
_VERSIONED = re.compile(r"(?:ENS[A-Z]+|[NXY]P_)\d+\.\d+")  # elsewhere, .1 and .2 may be two isoforms
_SHORTEST_CUT = 10  # no tool cuts names shorter than this


class Names(NamedTuple):
    """What one file calls one protein or gene."""

    ids: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()

    @classmethod
    def of(cls, ids: Iterable[str], symbols: Iterable[str] = (), synonyms: Iterable[str] = ()) -> "Names":
        """The names without blanks and repeats."""
        return cls(*(tuple(n for n in dict.fromkeys(kind) if n not in ("", "-")) for kind in (ids, symbols, synonyms)))

    @property
    def primary(self) -> tuple[str, ...]:
        return self.ids + self.symbols

    @property
    def is_bare(self) -> bool:
        return len(self.primary) == 1 and not self.synonyms

    def __str__(self) -> str:
        return next(iter(self.primary + self.synonyms), "")


class _Hit(NamedTuple):
    rank: int
    rows: frozenset[int]


def _spellings(name: str) -> Iterator[str]:
    """A name's key, and then its keys without what tools and databases put around it."""
    yield (key := name.upper())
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
        self._pool([{names for names in file if not names.is_bare} for file in files])

    def rows(self, subjects: Iterable[Names]) -> list[int]:
        """Each subject's row among the proteins, or else UNMATCHED or AMBIGUOUS."""
        return [self._row(names.primary[0]) if names.is_bare else self._settled[names] for names in subjects]

    def candidates(self, name: str) -> Collection[int]:
        """All the rows that a name may mean."""
        if hit := self._hit(name):
            return hit.rows
        rows = next((self._synonyms[key] for key in _spellings(name) if key in self._synonyms), ())
        return [row for row in rows if row >= 0]

    def fit(self, subjects: Iterable[Names]) -> tuple[int, int]:
        """How many of the subjects are known by an id, and how many at all."""
        hits = [hit for names in subjects if (hit := self._best_hit(names.primary))]
        return sum(hit.rank <= _HEADER_ID for hit in hits), len(hits)

    def result_rows(self, names: Sequence[str]) -> list[int]:
        """`rows` for a predictor's output, which may mangle a header or cut it short. No row comes twice."""
        width = max([_SHORTEST_CUT, *map(len, names)])
        rows = [self._row(name) for name in names]
        for place, name in enumerate(names):
            if rows[place] == UNMATCHED:
                rows[place] = self._mangled_row(plain(name), cut=len(name) == width)
        counts = Counter(rows)
        return [
            row if row < 0 or counts[row] == 1 or name == self.proteins.ids[row] else AMBIGUOUS
            for name, row in zip(names, rows, strict=True)
        ]

    def _learn(self, rank: int, pairs: Iterable[tuple[str, int]]) -> None:
        rows = defaultdict(set)
        for name, row in pairs:
            rows[name.upper()].add(row)
        self._primary.update({key: _Hit(rank, frozenset(rows[key])) for key in rows.keys() - self._primary.keys()})

    def _hit(self, name: str) -> _Hit | None:
        if name in self._exact:
            return _Hit(_EXACT_ID, frozenset([self._exact[name]]))
        for key in _spellings(name):
            if key in self._primary:
                return self._primary[key]
        return None

    def _best_hit(self, names: Iterable[str]) -> _Hit | None:
        """The rows on which the most direct of several names agree."""
        hits = [hit for name in names if (hit := self._hit(name))]
        if not hits:
            return None
        rank = min(hit.rank for hit in hits)
        return _Hit(rank, frozenset.intersection(*(hit.rows for hit in hits if hit.rank == rank)))

    def _row(self, name: str) -> int:
        if hit := self._hit(name):
            return _single(hit.rows)
        return next((_single(self._synonyms[key]) for key in _spellings(name) if key in self._synonyms), UNMATCHED)

    def _claim(self, names: Names) -> tuple[tuple[int, int], int]:
        """How strongly a subject is tied to a protein (less is stronger), and that protein's row."""
        for kind, some in enumerate(names):
            hit = self._best_hit(some)
            # One gene's old name is often another's symbol, so a synonym has to meet an id.
            if hit and (some is not names.synonyms or hit.rank <= _HEADER_ID):
                return (kind, hit.rank), _single(hit.rows)
        return (0, 0), UNMATCHED

    def _settle(self, waiting: set[Names], taken: set[int]) -> dict[Names, int]:
        """The subjects of one file that can now be placed. Each protein goes to its strongest claim."""
        claims: dict[int, list[tuple[tuple[int, int], Names]]] = defaultdict(list)
        for names in waiting:
            strength, row = self._claim(names)
            claims[row].append((strength, names))
        settled = {names: AMBIGUOUS for _, names in claims.pop(AMBIGUOUS, [])}
        for row in claims.keys() - taken - {UNMATCHED}:
            best = min(strength for strength, _ in claims[row])
            winners = [names for strength, names in claims[row] if strength == best]
            by_synonym = Names._fields[best[0]] == "synonyms"
            settled.update(dict.fromkeys(winners, AMBIGUOUS if by_synonym and len(winners) > 1 else row))
            taken.add(row)
        return settled

    def _pool(self, files: list[set[Names]]) -> None:
        """Spreads names in rounds. All files see the same names in a round, so their order cannot matter."""
        self._settled = dict.fromkeys(set().union(*files), UNMATCHED)
        taken: list[set[int]] = [set() for _ in files]
        for rank in range(_HEADER_SYMBOL + 1, _HEADER_SYMBOL + 1 + len(files)):
            settled: dict[Names, int] = {}
            for waiting, rows in zip(files, taken, strict=True):
                for names, row in self._settle(waiting, rows).items():
                    settled[names] = max(row, settled.get(names, row))
            if not settled:
                break
            files = [waiting - settled.keys() for waiting in files]
            self._settled.update(settled)
            self._learn(rank, ((name, row) for names, row in settled.items() if row >= 0 for name in names.primary))
        for names, row in self._settled.items():
            for name in names.synonyms:
                self._synonyms[name.upper()].add(row)
        # The primary name of a protein that is not here must not pass for a synonym of one that is.
        for names, row in self._settled.items():
            if row < 0:
                self._synonyms.update({name.upper(): {row} for name in names.primary})

    @cached_property
    def _plain_names(self) -> list[tuple[str, int]]:
        proteins = enumerate(self.proteins)
        return sorted({(plain(text), row) for row, p in proteins for text in (p.id, p.id + p.description)})

    def _mangled_row(self, key: str, cut: bool) -> int:
        """The protein whose id or header is this, but for case and punctuation, or starts so if it was cut."""
        start = bisect_left(self._plain_names, (key,))
        near = self._plain_names[start : start + 3]  # a protein has two entries at most
        rows = {row for text, row in near if text == key or (cut and text.startswith(key))}
        return _single(rows) if key and rows else UNMATCHED
