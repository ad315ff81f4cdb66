"""The published ways to describe a protein to the SVMs, and the language model as one more."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.data.evidence import Evidence
from fuseloc.data.proteins import Proteins
from fuseloc.data.storage.files import FilePath
from fuseloc.errors import FuselocError
from fuseloc.features.published import DEFAULT_FEATURES
from fuseloc.features.published.physicochemical import PHYSICOCHEMICAL_FEATURES, physicochemical_features
from fuseloc.features.published.prosite import prosite_features
from fuseloc.features.signals.descriptors import SIGNAL_FEATURES, signal_features

LANGUAGE_MODEL = "language-model"
FEATURE_SETS = {
    "signal+": ("signals",),
    "prosite": ("prosite",),
    "signal++": ("signals", "prosite"),
    DEFAULT_FEATURES: ("signals", "physicochemical"),
    LANGUAGE_MODEL: (LANGUAGE_MODEL,),
}
_SIGNAL_TOOLS = ("signalp", "targetp", "wolfpsort")


def check_features(features: str, prosite: FilePath | None) -> None:
    if features not in FEATURE_SETS:
        raise FuselocError(f"there are no features {features!r}; choose from {', '.join(FEATURE_SETS)}")
    if "prosite" in FEATURE_SETS[features] and prosite is None:
        raise FuselocError(
            f"the features {features} need --prosite: your prosite.dat, or results of ScanProsite or InterProScan"
        )


def takes_in(features: str, evidence: Evidence) -> bool:
    """Whether a predictor's scores are among these features."""
    return "signals" in FEATURE_SETS[features] and evidence.predictor in _SIGNAL_TOOLS


def characterize(
    features: str,
    proteins: Proteins,
    external: Sequence[Evidence] = (),
    prosite: FilePath | None = None,
    embeddings: NDArray | None = None,
    names: Sequence[str] | None = None,
) -> pd.DataFrame:
    """A row for each protein, with NaN where a tool has no call. `names` are the columns that a model expects."""
    check_features(features, prosite)
    parts, tables = FEATURE_SETS[features], []
    if "signals" in parts:
        tables.append(pd.DataFrame(signal_features(proteins.sequences), columns=SIGNAL_FEATURES))
    if "physicochemical" in parts:
        tables.append(pd.DataFrame(physicochemical_features(proteins.sequences), columns=PHYSICOCHEMICAL_FEATURES))
    if "prosite" in parts and prosite is not None:
        entries = None if names is None else [name for name in names if name.startswith("PS")]
        tables.append(prosite_features(prosite, proteins, entries))
    if LANGUAGE_MODEL in parts:
        if embeddings is None:
            raise ValueError("the language model's features need `embeddings`")
        tables.append(pd.DataFrame(embeddings).add_prefix("embedding "))
    for evidence in sorted(external, key=lambda evidence: evidence.predictor):
        if takes_in(features, evidence):
            scores = evidence.scores.reindex(proteins.ids).sort_index(axis=1).reset_index(drop=True)
            tables.append(scores.add_prefix(f"{evidence.predictor} "))
    table = pd.concat(tables, axis=1).astype(np.float32)
    return table if names is None else table.reindex(columns=names)
