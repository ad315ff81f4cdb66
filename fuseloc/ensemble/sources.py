"""The options that name a run's sources. The commands, their help and the Python functions all take them from here."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from inspect import cleandoc
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from fuseloc.errors import FuselocError

Words: TypeAlias = str | Iterable[str] | None  # a list, or one text with commas
Documented = TypeVar("Documented")
TABLES, WORDS, CHOICES = "tables", "words", "choices"


def _option(metavar: str, description: str, holds: str = "", repeatable: bool = False) -> Any:
    return field(default=None, metadata={"metavar": metavar, "help": description, "holds": holds, "many": repeatable})


@dataclass(frozen=True, kw_only=True)
class Sources:
    """What a run has besides the sequences. Once it is made, the options that hold tables or words are tuples.

    >>> sources = Sources(known="sgd.gaf", network=["a.tsv", "b.tsv"], run="cello, yloc", locations="lowres")
    >>> [path.name for path in sources.files], sources.run
    (['a.tsv', 'b.tsv', 'sgd.gaf'], ('cello', 'yloc'))
    """

    organism: Any = _option("NAME", "A species, such as mouse, a taxon id, or fungi, animal or plant.")
    predictions: Any = _option("FILE", "A localizer's result file.", TABLES, repeatable=True)
    run: Any = _option("TOOL", "A localizer to run; see `fuseloc predictors`.", WORDS, repeatable=True)
    network: Any = _option("FILE", "BioGRID, STRING or a list of pairs.", TABLES, repeatable=True)
    known: Any = _option("FILE", "Known locations: a GAF or a table.", TABLES, repeatable=True)
    ids: Any = _option("FILE", "A table of aliases.", TABLES, repeatable=True)
    exclude: Any = _option("FILE", "Ids to keep out of fitting and scoring.", TABLES)
    locations: Any = _option("SCHEME", "detailed, lowres, highres or a file, in place of the ten compartments.")
    predictors: Any = _option("A,B,C", "Use these predictors alone.", WORDS)
    ontology: Any = _option("FILE", "An OBO file, in place of the shipped one.")
    evidence_codes: Any = _option("A,B,C", "The GO evidence codes that count, in place of the default.", WORDS)
    columns: Any = _option("A,B,C", "The columns of a table that are predictors.", WORDS)
    use_column: Any = _option(
        "ROLE=TITLE",
        "Which column to read as id, location, partner, weight or score, or which sheet.",
        CHOICES,
        repeatable=True,
    )
    class_map: Any = _option("FILE", "What unknown class names mean: name, then location.")

    def __post_init__(self) -> None:
        from fuseloc.data.readers.objects import as_tables

        for option in fields(self):
            given, holds = getattr(self, option.name), option.metadata["holds"]
            if holds == TABLES:
                object.__setattr__(self, option.name, as_tables(option.name, given))
            elif holds == CHOICES:
                object.__setattr__(self, option.name, _choices(given))
            elif holds == WORDS and (given is not None or option.metadata["many"]):
                object.__setattr__(self, option.name, words(given))

    @property
    def tables(self) -> list[Any]:
        """The files and data frames whose rows must be matched to the proteins."""
        return [table for own in fields(self) if own.metadata["holds"] == TABLES for table in getattr(self, own.name)]

    @property
    def files(self) -> list[Path]:
        """Every input file."""
        from fuseloc.data.locations import SCHEMES

        scheme = None if str(self.locations).lower() in SCHEMES else self.locations
        given = [*self.tables, self.ontology, scheme, self.class_map]
        return list(dict.fromkeys(Path(item) for item in given if isinstance(item, str | PathLike)))


def _choices(given: Any) -> tuple[str, ...]:
    """`ROLE=TITLE` texts, from a list, a mapping, or one text with commas between them.

    >>> _choices({"partner": ["a", "b"]}), _choices("id=Name, short, location=markers")
    (('partner=a', 'partner=b'), ('id=Name, short', 'location=markers'))
    """
    if isinstance(given, Mapping):
        listed = {role: own if isinstance(own, list | tuple) else [own] for role, own in given.items()}
        return tuple(f"{role}={title}" for role, titles in listed.items() for title in titles)
    texts = words([given] if isinstance(given, str) else given)
    return words(part for text in texts for part in re.split(r",(?=\s*\w+\s*=)", text))


def words(given: Words) -> tuple[str, ...]:
    """The distinct words of a list, or of one text with commas."""
    listed = given.split(",") if isinstance(given, str) else () if given is None else given
    listed = list(listed) if isinstance(listed, Iterable) else [listed]
    if not all(isinstance(word, str) for word in listed):
        raise FuselocError(f"expected names, as a list or as one text with commas, not {given!r}")
    return tuple(dict.fromkeys(word.strip() for word in listed if word.strip()))


def takes_sources(function: Documented) -> Documented:
    """Adds the source options to the docstring of a function that takes them as keywords."""
    lines = [f"    {option.name}: {option.metadata['help']}" for option in fields(Sources)]
    heading = "Source options (a table is a path, an open file, a data frame, a mapping or a list of rows):"
    function.__doc__ = "\n".join([cleandoc(function.__doc__ or ""), "", heading, *lines])
    return function
