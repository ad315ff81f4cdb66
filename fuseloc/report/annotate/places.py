"""Ties a run's locations to the parts of the drawn cell, and to the words that people search for."""

from collections.abc import Collection

from fuseloc.data.location_names import COMMON_NAMES, place_named
from fuseloc.data.locations import DETAILED, SCHEMES
from fuseloc.data.ontology import members
from fuseloc.data.ontology.obo import load_ontology

_DRAWN = DETAILED.places  # by their `data-part` in cell.svg


def places_of(locations: list[str]) -> dict[str, str]:
    """What each location covers. In a user's scheme that goes by its name, and is empty for an uncommon one."""
    scheme = next((scheme for scheme in SCHEMES.values() if scheme.locations == locations), None)
    return dict(scheme.places) if scheme else {name: place_named(name, load_ontology()) or "" for name in locations}


def cell_parts(places: dict[str, str]) -> dict[str, str]:
    """For each part of the drawn cell, the narrowest location that covers it."""
    widest_first = sorted(places, key=lambda name: -len(members(places[name])))
    covers = {name: set(members(places[name])) for name in widest_first}
    return {part: name for name in widest_first for part, own in _DRAWN.items() if covers[name] >= set(members(own))}


def location_words(places: dict[str, str], go_ids: Collection[str]) -> dict[str, str]:
    """The location or, failing that, the GO term that each common word, such as "ER", means in this run."""
    targets = {go_id: go_id for go_id in go_ids} | {place: name for name, place in places.items()}
    return {word: targets[place] for word, place in COMMON_NAMES.items() if place in targets}
