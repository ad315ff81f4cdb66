"""Location schemes: a few named places, onto which every predictor and label is mapped."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from fuseloc.data.location_names import (
    CELL_MEMBRANE,
    ELSEWHERE,
    ER,
    GO_ID,
    GOLGI,
    MITOCHONDRION,
    NUCLEUS,
    PEROXISOME,
    PLASTID,
    SECRETORY,
    VACUOLE,
    place_named,
)
from fuseloc.data.ontology import CYTOPLASM, CYTOSKELETON, EXTRACELLULAR, THYLAKOID, Ontology, members, place_of
from fuseloc.data.readers.rows import TableSource
from fuseloc.data.readers.tables import Table, plain
from fuseloc.data.storage.files import FilePath
from fuseloc.errors import FuselocError, InputError

COMPLEX = "GO:0032991"


@dataclass(frozen=True)
class Scheme:
    name: str
    places: Mapping[str, str]  # by location name, in output order
    rest: str | None = None  # the location that takes whatever lies in no other
    cytoskeleton_apart: bool = False  # whether the cytoskeleton is not counted as cytoplasm

    @property
    def locations(self) -> list[str]:
        return list(self.places)

    def containing(self, place: str, ontology: Ontology) -> list[str]:
        """The locations in which a protein at `place` surely is."""
        found = [name for name, outer in self.places.items() if ontology.within(place, outer)]
        if self.cytoskeleton_apart and ontology.within(place, CYTOSKELETON):
            found = [name for name in found if self.places[name] != CYTOPLASM]
            if not found:
                return [self.rest] if self.rest else []
        named = [name for name in found if name != self.rest]
        if named or self.rest is None:
            return named
        return found or ([] if self.spanned(place, ontology) or self._is_vague(place, ontology) else [self.rest])

    def _is_vague(self, place: str, ontology: Ontology) -> bool:
        """Whether a place may well lie in a named location, as "membrane" and a protein complex may."""
        if place == ELSEWHERE:
            return False
        nodes = [node for other in self.places.values() for node in members(other)]
        return ontology.within(place, COMPLEX) or any(place in ontology.ancestors(node) for node in nodes)

    def spanned(self, place: str, ontology: Ontology) -> list[str]:
        """The locations that any of a place's nodes is in, or that lie inside the place."""
        return [
            name
            for name, other in self.places.items()
            if any(ontology.within(node, other) for node in members(place))
            or (len(members(place)) > 1 and ontology.within(other, place))
        ]

    def place_named(self, name: str, ontology: Ontology) -> str | None:
        """The place that a user means by a name or GO id; this scheme's own names come first."""
        return self._by_plain_name.get(plain(name)) or place_named(name, ontology)

    @cached_property
    def _by_plain_name(self) -> dict[str, str]:
        return {plain(location): place for location, place in self.places.items()}


COMPARTMENTS = Scheme(
    "compartments",
    {
        "Cytoplasm": CYTOPLASM,
        "Nucleus": NUCLEUS,
        "Extracellular": EXTRACELLULAR,
        "Cell membrane": CELL_MEMBRANE,
        "Mitochondrion": MITOCHONDRION,
        "Plastid": PLASTID,
        "Endoplasmic reticulum": ER,
        "Lysosome/Vacuole": VACUOLE,
        "Golgi apparatus": GOLGI,
        "Peroxisome": PEROXISOME,
    },
)

# The two schemes of Lin et al. 2012. Others takes every remaining class and label; its probability is
# that of the two compartments which it holds.
LOWRES = Scheme(
    "lowres",
    {
        "Cytosol": CYTOPLASM,
        "Mitochondrion": MITOCHONDRION,
        "Nucleus": NUCLEUS,
        "Secretory": SECRETORY,
        "Others": place_of([PEROXISOME, PLASTID]),
    },
    rest="Others",
    cytoskeleton_apart=True,
)
HIGHRES = Scheme(
    "highres",
    {
        "Cytosol": CYTOPLASM,
        "Nucleus": NUCLEUS,
        "Mitochondrion": MITOCHONDRION,
        "ER": ER,
        "Vacuole": VACUOLE,
        "Golgi": GOLGI,
        "Cell Periphery": place_of([CELL_MEMBRANE, EXTRACELLULAR]),
    },
    cytoskeleton_apart=True,
)
DETAILED = Scheme(
    "detailed",
    {
        **COMPARTMENTS.places,
        "Endosome": "GO:0005768",
        "Cytoskeleton": CYTOSKELETON,
        "Cell wall": "GO:0005618",
        "Lipid droplet": "GO:0005811",
        "Nucleolus": "GO:0005730",
        "Mitochondrial outer membrane": "GO:0005741",
        "Mitochondrial intermembrane space": "GO:0005758",
        "Mitochondrial inner membrane": "GO:0005743",
        "Mitochondrial matrix": "GO:0005759",
        "Plastid envelope": "GO:0009526",
        "Plastid stroma": "GO:0009532",
        "Thylakoid": THYLAKOID,
    },
)
SCHEMES = {scheme.name: scheme for scheme in (COMPARTMENTS, DETAILED, LOWRES, HIGHRES)}
# The other columns of locations.tsv. Those of the second set clash only in lower case: Membrane is a fine location.
_RESERVED = ("id", "location", "locations", "known", "note")
_RESERVED_IN_LOWER_CASE = ("gene", "description", "basis", "blind_location", "blind_probability", "membrane")
_HEADING = re.compile(r"(go|ids?|terms?|names?|locations?|compartments?|places?|covers?|means|meaning|maps|to|or)+\d?")


def _outermost(place: str, ontology: Ontology) -> str:
    """The place without those of its nodes that lie inside others, which would count twice."""
    above = {node: (ontology.ancestors(node) - {node}) & set(members(place)) for node in members(place)}
    return place_of(node for node, outer in above.items() if not any(ontology.within(node, one) for one in outer))


def _places_in(cell: str, meaning: Callable[[str], str | None]) -> dict[str, str | None]:
    """The meaning of each name and GO id in a cell. A name with its id in brackets is that id."""
    listed = GO_ID.sub(r";\g<0>;", re.sub(r"[^;,|]*[(\[](GO[:_]\d{7})[)\]]", r"\1", cell, flags=re.IGNORECASE))
    parts = [part.strip(" /+&") for part in re.split(r"[;|]", listed)]
    names = [name.strip() for part in parts for name in ([part] if meaning(part) else re.split(r"[,+]|\band\b", part))]
    return {name: meaning(name) for name in names if name not in ("", "or")}


def named_places(source: TableSource, meaning: Callable[[str], str | None]) -> Iterator[tuple[int, str, list[str]]]:
    """Each row's line, name and places, in a table with a name and then the locations or GO ids that it covers."""
    table = Table(source).find_header(
        lambda cells: any(cells[1:]) and all(_HEADING.fullmatch(plain(cell)) for cell in cells[1:] if cell),
        is_data=lambda cells: any(map(meaning, filter(None, cells[-1:] if len(cells) > 1 else cells))),
    )
    for line, (name, *cells) in table.rows(1, "a table of names and locations"):
        whole = " ".join(cells)  # a name with spaces, in a table that is split at them
        cells = [whole] if table.separator == " " and not GO_ID.search(whole) and meaning(whole) else cells
        places = {part: place for cell in cells for part, place in _places_in(cell, meaning).items()}
        if unknown := [repr(part) for part, place in places.items() if place is None] or ["nothing"] * (not places):
            raise InputError(source, f"{name} covers {unknown[0]}; give current GO ids or location names", line)
        yield line, name, [place or "" for place in places.values()]


def read_scheme(path: FilePath, ontology: Ontology) -> Scheme:
    """A user's scheme: on each row, a location's name and then the GO ids or names that it covers."""
    nodes: dict[str, list[str]] = {}
    for number, name, places in named_places(path, lambda name: place_named(name, ontology)):
        if name.lower() in _RESERVED or ";" in name or not name:
            raise InputError(path, f"{name!r} cannot be the name of a location", number)
        if name in _RESERVED_IN_LOWER_CASE:
            raise InputError(path, f"the results have a column {name!r}; call the location {name.title()!r}", number)
        nodes.setdefault(name, []).extend(places)
    if len(nodes) < 2:
        raise InputError(path, "a scheme needs two or more rows, each a location's name and its GO ids")
    scheme = Scheme("custom", {name: _outermost(place_of(found), ontology) for name, found in nodes.items()})
    names = {place: name for name, place in scheme.places.items()}
    for name, place in scheme.places.items():
        if names[place] != name:
            raise InputError(path, f"{name} and {names[place]} cover the same place; is this a file for --known?")
    return scheme


def load_scheme(choice: FilePath | Scheme | None, ontology: Ontology) -> Scheme:
    """What `--locations` names: the ten compartments by default, `detailed`, `lowres`, `highres` or a file."""
    if not isinstance(choice, Scheme):
        named = SCHEMES.get(str(choice or COMPARTMENTS.name).lower())
        if not (named or os.path.exists(str(choice))):  # noqa: PTH110 (never raises)
            raise FuselocError(f"--locations takes detailed, lowres, highres or a file, and there is no file {choice}")
        choice = named or read_scheme(str(choice), ontology)
    for name, place in choice.places.items():
        if missing := [node for node in members(place) if node not in ontology]:
            raise FuselocError(f"the ontology has no term {missing[0]}, which the location {name} needs")
    return choice
