"""Packs a proteome's results into the few megabytes that the report carries."""

import base64
import zlib
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fuseloc.data.location_names import place_named
from fuseloc.data.locations import COMPARTMENTS, SCHEMES
from fuseloc.data.ontology import members
from fuseloc.data.ontology.obo import load_ontology
from fuseloc.ensemble.result import Annotation
from fuseloc.report.annotate.subgraph import Subgraphs
from fuseloc.report.style import SHADES

_MISSING = -32768


def _array(values: ArrayLike, kind: str) -> dict[str, str]:
    """The values, compressed, for a JavaScript typed array of that kind, such as Uint16."""
    raw = np.asarray(values).astype(np.dtype(kind.lower()).newbyteorder("<")).tobytes()
    return {"kind": kind, "packed": base64.b64encode(zlib.compress(raw, 1)).decode()}


def _decimals(values: pd.DataFrame, scale: int) -> dict[str, str]:
    """Row after row, as whole numbers of 1/scale."""
    scaled = (values.to_numpy(dtype=float) * scale).round().clip(_MISSING + 1, -_MISSING - 1)
    return _array(np.nan_to_num(scaled, nan=_MISSING), "Int16")


def _texts(column: pd.Series) -> dict[str, Any]:
    codes, labels = pd.factorize(column.mask(column == ""))
    return {"labels": [*labels, ""], "codes": _array(codes % (len(labels) + 1), "Int32")}


def _cell_parts(locations: list[str]) -> dict[str, int]:
    """For each compartment in the drawing of the cell, the location that shades it."""
    scheme = next((scheme for scheme in SCHEMES.values() if scheme.locations == locations), None)
    places = [scheme.places[name] if scheme else place_named(name, load_ontology()) or "" for name in locations]
    return {
        part: column
        for column, place in sorted(enumerate(places), key=lambda item: -len(members(item[1])))  # the narrowest wins
        for part, node in COMPARTMENTS.places.items()
        if node in members(place)
    }


def pack(annotation: Annotation) -> dict[str, Any]:
    """What report.js reads. In a table, the rows of protein `p` run from `starts[p]` to `starts[p + 1]`."""
    proteins, locations, subgraphs = annotation.locations, annotation.run["locations"], Subgraphs.of(annotation)
    terms, placed = subgraphs.terms, subgraphs.placed
    reasons, support, signals = annotation.reasons, annotation.support, annotation.signals
    shifts = reasons.drop(columns=["id", "target"])

    def table(rows: pd.DataFrame, **columns: Any) -> dict[str, Any]:
        owners = rows["protein"] if "protein" in rows else pd.Index(proteins["id"]).get_indexer(rows["id"])
        return {"starts": _array(np.searchsorted(owners, np.arange(len(proteins) + 1)), "Int32"), **columns}

    return {
        "ids": proteins["id"].tolist(),
        "locations": locations,
        "sources": shifts.columns.tolist(),
        "parts": _cell_parts(locations),
        "shades": SHADES,
        "missing": _MISSING,
        "drawing": subgraphs.drawing,
        "go": [[node, annotation.graph.get(node, {}).get("name")] for node in subgraphs.graph.nodes],
        "proteins": {
            "probabilities": _decimals(proteins[locations], 10_000),
            **{name: _texts(proteins[name]) for name in ("location", "locations", "known", "note")},
        },
        "terms": table(
            terms,
            node=_array(terms["node"], "Uint16"),
            percent=_array(terms["percent"], "Uint8"),
            called=_array(terms["called"], "Uint8"),
        ),
        "placed": table(placed, node=_array(placed["node"], "Uint16"), x=_array(placed["x"], "Uint16")),
        "reasons": table(reasons, target=_texts(reasons["target"]), shifts=_decimals(shifts, 100)),
        "support": table(
            support,
            source=_texts(support["source"]),
            other=_texts(support["other"]),
            weight=_array(support["weight"], "Float32"),
        ),
        "signals": table(
            signals,
            signal=_texts(signals["signal"]),
            start=_array(signals["start"], "Int32"),
            end=_array(signals["end"], "Int32"),
        ),
    }
