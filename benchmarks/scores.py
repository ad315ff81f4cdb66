"""The measures that several benchmarks share."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.data.locations import COMPARTMENTS
from fuseloc.fgga.measures import calibration_error, multilabel_measures

NAMES = COMPARTMENTS.locations


def marks(joined: pd.Series) -> NDArray[np.bool_]:
    """Protein by compartment, from names that are joined by `;`."""
    return joined.astype(str).str.get_dummies(";").reindex(columns=NAMES, fill_value=0).to_numpy(bool)


def right(truth: NDArray[np.bool_], probabilities: NDArray) -> NDArray[np.bool_]:
    """Whether each protein's likeliest compartment is a true one. A protein with no call is wrong."""
    return truth[np.arange(len(truth)), np.nan_to_num(probabilities).argmax(axis=1)] & (probabilities > 0).any(axis=1)


def figures(truth: NDArray, called: NDArray, probabilities: NDArray) -> pd.Series:
    """DeepLoc's measures, the calibration error, and each compartment's MCC."""
    scores = multilabel_measures(truth.astype(float), called)._asdict()
    by_class = dict(zip(NAMES, scores.pop("mcc"), strict=True))
    return pd.Series(scores | {"calibration": calibration_error(truth.astype(float), probabilities)} | by_class)


def calibration_of_calls(truth: NDArray[np.bool_], table: pd.DataFrame) -> pd.DataFrame:
    """Among probabilities of 0.5 and more, their mean and the share that is true, by compartment and by basis."""
    rows, columns = np.nonzero(table[NAMES].to_numpy() >= 0.5)
    calls = pd.DataFrame({"predicted": table[NAMES].to_numpy()[rows, columns], "observed": truth[rows, columns]})
    groups = (np.array(NAMES)[columns], table["basis"].to_numpy()[rows])
    found = pd.concat(calls.groupby(by).mean().assign(calls=calls.groupby(by).size()) for by in groups)
    return found.assign(gap=found["predicted"] - found["observed"])
