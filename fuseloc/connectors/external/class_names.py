"""What the class names in a result file mean: by `--class-map`, by the tool's own use, or by common use."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from fuseloc.connectors.external.tool import Tool
from fuseloc.data.location_names import EITHER, GO_ID
from fuseloc.data.locations import Scheme, named_places
from fuseloc.data.ontology import Ontology, place_of
from fuseloc.data.readers.objects import as_tables
from fuseloc.data.readers.rows import TableSource
from fuseloc.data.readers.tables import is_missing, plain
from fuseloc.data.storage.files import FilePath
from fuseloc.errors import InputError, some

log = logging.getLogger(__name__)
ClassMap = FilePath | Mapping[str, str] | None


@dataclass
class ClassNames:
    ontology: Ontology
    scheme: Scheme
    mapped: dict[str, str] = field(default_factory=dict)  # the user's own meanings, by plain name

    def place(self, name: str, tool: Tool | None = None) -> str | None:
        """The place that a name means; "" if it means no call, and None if it is unknown."""
        own = {plain(known): place for known, place in tool.classes.items()} if tool else {}
        for meanings in (self.mapped, own):
            if plain(name) in meanings:
                return meanings[plain(name)]
        if is_missing(name):
            return ""
        if place := self.scheme.place_named(name, self.ontology):
            return place if self.ontology.is_component(place) else ""
        parts = [self.place(part, tool) for part in EITHER.split(name) if part != name]
        return place_of(filter(None, parts)) if parts and all(parts) else None  # a pair of the tool's own names

    def places(self, names: Sequence[str], path: TableSource, tool: Tool | None = None) -> list[str]:
        found = [self.place(name, tool) for name in names]
        unknown = sorted(name for name, place in zip(names, found, strict=True) if place is None)
        # The shipped ontology has few processes and no functions, and FFPred3 lists those too.
        if unknown and any(found) and all(map(GO_ID.search, unknown)):
            log.warning("%s: skipped GO ids that are no current cellular component: %s.", path, some(unknown))
        elif bacterial := [name for name in unknown if plain(name).startswith(("periplasm", "outermembrane"))]:
            raise InputError(path, f"has the class {bacterial[0]!r}, so is for bacteria; fuseloc is for eukaryotes")
        elif unknown:
            raise InputError(
                path,
                f"has unknown class names: {some(map(repr, unknown), 20)}. Say what they mean with --class-map FILE "
                "(on each row, the name and then a location, a GO id or 'none'), or pick other columns with --columns",
            )
        return [place or "" for place in found]


def load_class_names(ontology: Ontology, scheme: Scheme, class_map: ClassMap) -> ClassNames:
    """With `class_map`'s rows: a name, then the locations or GO ids that it covers, or `none`."""
    common = ClassNames(ontology, scheme)
    if class_map is None:
        return common
    rows = pd.DataFrame(class_map.items()) if isinstance(class_map, Mapping) else class_map
    (path,) = as_tables("class_map", rows)
    mapped: dict[str, str] = {}
    for line, name, places in named_places(path, common.place):
        place = place_of(filter(None, places))
        if mapped.setdefault(plain(name), place) != place:
            raise InputError(path, f"{name!r} has another meaning on an earlier line", line)
    return ClassNames(ontology, scheme, mapped)
