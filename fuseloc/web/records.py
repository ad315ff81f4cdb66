"""A job's locations.tsv, as plain values for JSON."""

import math
from pathlib import Path
from typing import Any

from fuseloc.report.annotate.reading import read_annotation


def location_records(folder: Path) -> list[dict[str, Any]]:
    """One record for each protein. What only a call has is None for a protein without one."""
    annotation = read_annotation(folder, tables=["locations"])
    return [
        {
            **{name: row[name] for name in ("id", "gene", "description", "note")},
            **{name: row[name] or None for name in ("location", "basis", "blind_location", "membrane")},
            **{name: list(filter(None, row[name].split(";"))) for name in ("locations", "known")},
            "probabilities": {name: row[name] for name in annotation.run["locations"]} if row["location"] else None,
            "blind_probability": None if math.isnan(row["blind_probability"]) else row["blind_probability"],
        }
        for row in annotation.locations.to_dict("records")
    ]
