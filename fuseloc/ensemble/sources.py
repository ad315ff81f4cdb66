"""The evidence options, which mean the same in every command."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

import pandas as pd

from fuseloc.data.evidence import Evidence
from fuseloc.data.locations import SCHEMES, Scheme
from fuseloc.data.storage.files import FilePath

Table: TypeAlias = FilePath | pd.DataFrame | pd.Series
Tables: TypeAlias = Table | Sequence[Table] | None
Predictions: TypeAlias = Table | Evidence | Sequence[Table | Evidence] | None
Words: TypeAlias = str | Iterable[str] | None  # a list, or one text with commas


class SourceOptions(TypedDict, total=False):
    predictions: Predictions
    run: Words
    network: Tables
    known: Tables
    ids: Tables
    organism: str | None
    ontology: FilePath | None
    locations: FilePath | Scheme | None
    exclude: Tables
    predictors: Words
    columns: Words
    class_map: FilePath | None
    evidence_codes: Words


@dataclass(frozen=True, kw_only=True)
class Sources:
    """What a run has besides the sequences. Once made, the repeatable options are all tuples.

    >>> sources = Sources(known="sgd.gaf", network=["a.tsv", "b.tsv"], run="cello, yloc", locations="lowres")
    >>> [path.name for path in sources.files], sources.run
    (['a.tsv', 'b.tsv', 'sgd.gaf'], ('cello', 'yloc'))
    """

    predictions: Any = ()  # the accepted types are those of SourceOptions
    run: Any = ()
    network: Any = ()
    known: Any = ()
    ids: Any = ()
    organism: str | None = None
    ontology: FilePath | None = None
    locations: FilePath | Scheme | None = None
    exclude: Any = None
    predictors: Any = None
    columns: Any = None
    class_map: FilePath | None = None
    evidence_codes: Any = None

    def __post_init__(self) -> None:
        for name in ("predictions", "network", "known", "ids", "exclude"):
            object.__setattr__(self, name, _several(getattr(self, name)))
        for name in ("predictors", "columns", "evidence_codes"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, words(getattr(self, name)))
        object.__setattr__(self, "run", words(self.run))

    @property
    def files(self) -> list[Path]:
        """Every input file."""
        scheme = None if str(self.locations).lower() in SCHEMES else self.locations
        given = [*self.predictions, *self.network, *self.known, *self.ids, *self.exclude]
        given += [self.ontology, scheme, self.class_map]
        return list(dict.fromkeys(Path(item) for item in given if isinstance(item, str | PathLike)))


def _several(given: Predictions) -> tuple[Table | Evidence, ...]:
    if given is None:
        return ()
    return (given,) if isinstance(given, str | PathLike | pd.DataFrame | pd.Series | Evidence) else tuple(given)


def words(given: Words) -> tuple[str, ...]:
    if given is None:
        return ()
    listed = given.split(",") if isinstance(given, str) else given
    return tuple(dict.fromkeys(word.strip() for word in listed if word.strip()))
