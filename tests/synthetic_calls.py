"""Made-up tables of calls, whose right answers are known."""

import numpy as np
import pandas as pd

from fuseloc.selection.coding import Coding

CLASSES = np.array(["Cytosol", "Mitochondrion", "Nucleus", "Secretory"], dtype=object)


def noisy(truth, accuracy, rng):
    return np.where(rng.random(len(truth)) < accuracy, truth, rng.choice(CLASSES, len(truth)))


def noisy_table(rows=200, accuracies=(0.7, 0.6, 0.5, 0.3), missing=0.0, seed=0):
    """Independent predictors p0, p1, ... and the truth."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(CLASSES, rows)
    calls = {f"p{place}": noisy(truth, accuracy, rng) for place, accuracy in enumerate(accuracies)}
    table = pd.DataFrame(calls, dtype=object).mask(rng.random((rows, len(accuracies))) < missing, "")
    return table.assign(truth=truth)


def planted_table(rows=400):
    """`left` and `right` each know two classes, and together know all. The rest add nothing, though more accurate."""
    rng = np.random.default_rng(1)
    truth = rng.choice(CLASSES, rows)
    left = np.where(np.isin(truth, CLASSES[:2]), truth, "")
    right = np.where(np.isin(truth, CLASSES[2:]), truth, "")
    fair = noisy(truth, 0.5, rng)
    calls = {"fair": fair, "fair2": fair, "left": left, "right": right, "right2": right}
    return pd.DataFrame({"id": [f"P{row}" for row in range(rows)], "truth": truth, **calls})


def coded(table, truth="truth"):
    features = table.drop(columns=truth)
    coding, codes = Coding.learn(features, table[truth])
    return coding.encode(features), codes
