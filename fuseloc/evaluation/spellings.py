"""The different ways in which call tables name one predictor, or one location."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Sequence

import pandas as pd

from fuseloc.connectors.external import tool_named
from fuseloc.connectors.registry import BUILT_IN
from fuseloc.data.location_names import COMMON_NAMES, ELSEWHERE, place_named
from fuseloc.data.locations import Scheme
from fuseloc.data.ontology.obo import load_ontology
from fuseloc.data.readers.tables import plain

log = logging.getLogger(__name__)
# Names such as "late Golgi" and "40S ribosome" are read as a wider location, but are not spellings of it.
_NARROWER = re.compile(r"\b(early|late|medial|cis|trans|to|rim|inner|outer|lumen|matrix|\d+s)\b")


def known_predictor(column: str) -> str | None:
    """fuseloc's name for the predictor in a column, if it knows that predictor."""
    return {plain(name): name for name in BUILT_IN}.get(plain(column)) or tool_named(column)


def standard_name(column: str) -> str:
    return known_predictor(column) or column


def find_predictor(name: str, columns: Iterable[str]) -> str | None:
    """The one column that holds a predictor, under any of its names."""
    alike = [column for column in columns if plain(standard_name(column)) == plain(standard_name(name))]
    return name if name in alike else alike[0] if len(alike) == 1 else None


def folded(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def meaning(label: str) -> str:
    """What all spellings of a location share.

    >>> meaning("nucl") == meaning("NUCLEUS"), meaning("Golgi") == meaning("late Golgi")
    (True, False)
    """
    if not label or _NARROWER.search(folded(label)):
        return folded(label)
    place = COMMON_NAMES.get(plain(label)) or place_named(label, load_ontology())  # which is slow to load
    return place if place and place != ELSEWHERE else folded(label)


def commonest_first(labels: pd.Series) -> list[str]:
    return [label for label, _ in sorted(labels.value_counts().items(), key=lambda item: (-item[1], item[0]))]


def one_spelling(truth: pd.Series) -> pd.Series:
    """The true locations, each in its commonest spelling."""
    first: dict[str, str] = {}
    spelling = {label: first.setdefault(meaning(label), label) for label in commonest_first(truth)}
    for label, kept in spelling.items():
        if plain(label) != plain(kept):
            log.warning("%r and %r in %s name one location, and count as one class.", kept, label, truth.name)
    return truth.map(spelling)


def _holder(label: str, classes: Sequence[str]) -> str | None:
    """The one class that a location lies in, as the ER does in Secretory."""
    ontology = load_ontology()
    if not (place := place_named(label, ontology)):
        return None
    scheme = Scheme("truth", {name: own for name in classes if (own := place_named(name, ontology))})
    holders = [name for name, own in scheme.places.items() if own == place] or scheme.containing(place, ontology)
    return holders[0] if len(holders) == 1 else None


def respelled(calls: pd.DataFrame, classes: Sequence[str], others: Sequence[str] = ()) -> pd.DataFrame:
    """The calls, spelt as the class that each names or lies in. The rest take one spelling, from `others` if there."""
    first = {"": ""} | {meaning(name): name for name in reversed([*classes, *others])}

    def spelt(label: str) -> str:
        if (key := meaning(label)) not in first:
            first[key] = _holder(label, classes) or label
        return first[key]

    return calls.apply(lambda column: column.map({label: spelt(label) for label in commonest_first(column)}))
