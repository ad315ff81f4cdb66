"""A fitted scheme, as `compare` and `select` save it and `apply` reads it: one JSON file, with a checksum."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from fuseloc.data.storage.files import FilePath, json_checksum, read_lines
from fuseloc.ensemble.schemes import SCHEMES, CallClassifier
from fuseloc.ensemble.schemes.base import Shares
from fuseloc.errors import InputError
from fuseloc.selection.coding import Calls, Codes, Coding

SCHEME_FILE = "scheme.json"
FORMAT = 1
_ESTIMATORS = {type(scheme).__name__: type(scheme) for scheme in SCHEMES.values()}


@dataclass(frozen=True)
class FittedScheme:
    """A scheme with the predictors and the labels that it was fitted on."""

    estimator: CallClassifier
    coding: Coding
    precisions: Shares  # for each class, the share of its calls that were right on the training rows
    about: dict[str, Any] = field(default_factory=dict)  # its name, the column of truth, and its held-out accuracy

    @classmethod
    def fit(cls, scheme: CallClassifier, coding: Coding, calls: Calls, truth: Codes) -> "FittedScheme":
        estimator = clone(scheme)
        estimator.learn(calls, truth)
        called = np.eye(calls.class_count)[estimator.shares(calls).argmax(axis=1)]
        right = called * np.eye(calls.class_count)[truth]
        return cls(estimator, coding, (right.sum(axis=0) + 1) / (called.sum(axis=0) + 2))

    def call(self, calls: Calls) -> pd.DataFrame:
        """Each row's `location` and its `probability`."""
        shares = self.estimator.shares(calls)
        best = shares.argmax(axis=1)
        probability = shares.max(axis=1) if self.estimator.gives_probabilities else self.precisions[best]
        return pd.DataFrame({"location": self.coding.classes[best], "probability": probability.round(4)})

    @property
    def can_be_saved(self) -> bool:
        """False for an estimator of the user's own, since the file holds no code."""
        return type(self.estimator) in _ESTIMATORS.values()

    def write(self, path: Path) -> None:
        content = {
            "about": self.about,
            "estimator": type(self.estimator).__name__,
            "settings": {name: np.asarray(value).item() for name, value in self.estimator.get_params().items()},
            "predictors": list(self.coding.predictors.items()),
            "classes": self.coding.classes.tolist(),
            "labels": self.coding.labels,
            "precisions": self.precisions.tolist(),
            "parameters": self.estimator.parameters(),
        }
        saved = {"format": FORMAT, "sha256": json_checksum(content), "content": content}
        path.write_text(json.dumps(saved) + "\n", encoding="utf-8")

    @classmethod
    def read(cls, source: FilePath) -> "FittedScheme":
        """`source` is the file, or the folder that has it."""
        path = Path(source) / SCHEME_FILE if Path(source).is_dir() else Path(source)
        if not path.is_file():
            raise InputError(path, "does not exist; give the folder that compare or select wrote")
        try:
            saved = json.loads("\n".join(line for _, line in read_lines(path)))
            if saved["format"] != FORMAT:
                raise InputError(
                    path, f"has format {saved['format']}, and this version reads {FORMAT}; upgrade fuseloc"
                )
            if json_checksum(content := saved["content"]) != saved["sha256"]:
                raise ValueError("its checksum does not match")
            estimator = _ESTIMATORS[content["estimator"]](**content["settings"])
            estimator.restore(content["parameters"])
            coding = Coding(dict(content["predictors"]), np.array(content["classes"], object), content["labels"])
            return cls(estimator, coding, np.array(content["precisions"]), content["about"])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(path, f"is damaged, or not a scheme from compare or select ({error})") from error
