"""The account of a run that goes into run.json."""

import platform
from collections import Counter, defaultdict
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc import __version__
from fuseloc.data.known import Labels
from fuseloc.ensemble.inputs import Inputs
from fuseloc.ensemble.thresholds import Rule
from fuseloc.fgga.measures import calibration_error, calibration_table

_LIBRARIES = ("numpy", "scipy", "pandas", "numba", "onnxruntime")


def validation(labels: Labels, probabilities: NDArray, folds: int) -> dict[str, Any] | None:
    """How the out-of-fold probabilities of the locations did on the proteins that are known to be in one."""
    placed = (labels == 1).any(axis=1)
    if not placed.any():
        return None
    likeliest = labels[np.arange(len(labels)), probabilities.argmax(axis=1)]
    return {
        "proteins": int(placed.sum()),
        "folds": folds,
        "accuracy": round(float((likeliest[placed] == 1).mean()), 4),
        "calibration_error": round(calibration_error(labels, probabilities), 4),
        "calibration": calibration_table(labels, probabilities).round(4).to_dict("records"),
    }


class RunRecord:
    """Counts that grow as the pieces of a run go by."""

    def __init__(self, inputs: Inputs, options: dict[str, Any], checksums: dict[str, str], rule: Rule) -> None:
        self.fixed: dict[str, Any] = {
            "fuseloc": __version__,
            "versions": {"python": platform.python_version(), "ontology": inputs.ontology.version}
            | {name: version(name) for name in _LIBRARIES},
            "options": options,
            "inputs": [{"path": path, "sha256": sha256} for path, sha256 in checksums.items()],
            "matches": [asdict(match) for match in inputs.matches],
            "failures": inputs.failures,
            "taxon": inputs.organism.taxa[0],
            "locations": inputs.scheme.locations,
            "thresholds": dict(zip(inputs.scheme.locations, rule.locations.tolist(), strict=True)),
            "term_threshold": rule.terms,
        }
        self._likeliest: Counter[str] = Counter()
        self._calls: Counter[str] = Counter()
        self._moved: defaultdict[str, float] = defaultdict(float)

    def add(self, locations: pd.DataFrame, reasons: pd.DataFrame) -> None:
        self._likeliest.update(locations["location"].tolist())
        best = reasons.merge(locations[["id", "location"]], left_on=["id", "target"], right_on=["id", "location"])
        for source in reasons.columns[2:]:
            self._calls[source] += int(best[source].count())
            self._moved[source] += float(best[source].abs().sum())

    def so_far(self) -> dict[str, Any]:
        return self.fixed | {
            "proteins": self._likeliest.total(),
            "unusable": self._likeliest[""],
            "counts": {name: self._likeliest[name] for name in self.fixed["locations"]},
            "sources": [
                {"name": name, "calls": calls, "influence": round(self._moved[name] / max(calls, 1), 3)}
                for name, calls in self._calls.items()
            ],
        }
