"""The record of a run, which goes into run.json."""

import json
import platform
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc import __version__
from fuseloc.data.storage.files import FilePath, checksum
from fuseloc.ensemble.inputs import Inputs
from fuseloc.fgga.measures import calibration_error, calibration_table

_FEWEST_CHECKED = 30  # known proteins, for an accuracy to be reported
_NARROWEST = 0.85  # nor is it if the commonest location has more than this share of them
_LIBRARIES = ("numpy", "scipy", "pandas", "numba", "onnxruntime")


def run_record(files: Iterable[FilePath | None], read: Mapping[str, str] | None = None) -> dict[str, Any]:
    """How every command's record starts: the versions, and the input files with those that were `read` already."""
    checksums = {**(read or {}), **{str(file): checksum(file) for file in files if file and Path(file).is_file()}}
    return {
        "fuseloc": __version__,
        "versions": {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES},
        "inputs": [{"path": path, "sha256": sha256} for path, sha256 in checksums.items()],
    }


def write_record(path: Path, run: Mapping[str, Any], files: Iterable[FilePath | None]) -> None:
    path.write_text(json.dumps(run_record(files) | dict(run), indent=2) + "\n", encoding="utf-8")


def inputs_record(inputs: Inputs) -> dict[str, Any]:
    """What was read from each file, and the tools that failed."""
    return {"matches": [asdict(match) for match in inputs.matches], "failures": inputs.failures}


def as_json(option: object) -> Any:
    if isinstance(option, tuple):
        return list(map(as_json, option))
    if isinstance(option, PathLike):
        return str(option)
    return option if isinstance(option, str | float | int | None) else f"<{type(option).__name__}>"


class Tally:
    """The counts in `annotate`'s record, which grow as the pieces of a run go by."""

    def __init__(self, locations: list[str]) -> None:
        self._locations = locations
        self._likeliest: Counter[str] = Counter()
        self._calls: Counter[str] = Counter()
        self._moved: defaultdict[str, float] = defaultdict(float)
        self._checked: list[NDArray] = [np.empty((2, 0, len(locations)))]

    def add(self, locations: pd.DataFrame, reasons: pd.DataFrame) -> None:
        self._likeliest.update(locations["location"].tolist())
        best = reasons.merge(locations[["id", "location"]], left_on=["id", "target"], right_on=["id", "location"])
        for source in reasons.columns[2:]:
            self._calls[source] += int(best[source].count())
            self._moved[source] += float(best[source].abs().sum())

    def check(self, labels: NDArray, probabilities: NDArray) -> None:
        """Takes known proteins' labels, and their blind probabilities."""
        self._checked.append(np.array([labels, probabilities]))

    def _validation(self, folds: int) -> dict[str, Any] | None:
        labels, probabilities = np.concatenate(self._checked, axis=1)
        placed = (labels == 1).any(axis=1)
        baseline = (labels == 1).sum(axis=0).max() / max(placed.sum(), 1)
        if placed.sum() < _FEWEST_CHECKED or baseline > _NARROWEST:
            return None
        likeliest = labels[np.arange(len(labels)), probabilities.argmax(axis=1)]
        return {
            "proteins": int(placed.sum()),
            "folds": folds,
            "accuracy": round(float((likeliest[placed] == 1).mean()), 4),
            "baseline": round(float(baseline), 4),
            "calibration_error": round(calibration_error(labels, probabilities), 4),
            "calibration": calibration_table(labels, probabilities).round(4).to_dict("records"),
        }

    def so_far(self, folds: int) -> dict[str, Any]:
        return {
            "proteins": self._likeliest.total(),
            "unusable": self._likeliest[""],
            "counts": {name: self._likeliest[name] for name in self._locations},
            "sources": [
                {"name": name, "calls": calls, "influence": round(self._moved[name] / max(calls, 1), 3)}
                for name, calls in self._calls.items()
            ],
            "validation": self._validation(folds),
        }
