"""CPU time of `select`: exhaustive search against a scikit-learn loop, many predictors, and CFS alone.

python -m benchmarks.selection_speed

The loop is timed on a seeded sample of the 511 subsets, and its time is extrapolated.
"""

import json
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from benchmarks.datasets import SHARED
from benchmarks.timing import timed
from fuseloc import select
from fuseloc.data.locations import COMPARTMENTS
from fuseloc.data.readers.tables import read_table
from fuseloc.ensemble.schemes import Logistic
from fuseloc.runtime import running
from fuseloc.selection import PredictorSelector

NINE = SHARED / "reference" / "weka" / "nine_1200.arff"
SAMPLE = 40


def made_up(predictors: int, rows: int, classes: int = 4) -> pd.DataFrame:
    """Predictors of rising skill, which can also say Others. Like real ones, they tend to share their mistakes."""
    rng = np.random.default_rng(0)
    labels = np.array([*COMPARTMENTS.locations[:classes], "Others"], dtype=object)
    truth = rng.choice(labels[:classes], rows)
    apparent = np.where(rng.random(rows) < 0.7, truth, rng.choice(labels[:classes], rows))
    skills = np.linspace(0.25, 0.7, predictors)
    calls = {f"p{i}": np.where(rng.random(rows) < s, apparent, rng.choice(labels, rows)) for i, s in enumerate(skills)}
    return pd.DataFrame({**calls, "truth": truth})


def against_scikit_learn(strength: float) -> None:
    folds = json.loads(NINE.with_suffix(".logistic.json").read_text())["fold_of_row"]
    table = read_table(NINE).assign(fold=folds)
    result, seconds = timed(lambda: select(table, "class", scheme=Logistic(C=strength), jobs=1))
    sample = result.exhaustive.sample(SAMPLE, random_state=0)

    def accuracy(predictors: str) -> float:
        features = pd.get_dummies(table[predictors.split(",")]).to_numpy(float)
        peer = LogisticRegression(C=min(strength, 1e8), tol=1e-8, max_iter=10_000)
        return (cross_val_predict(peer, features, truth, cv=PredefinedSplit(folds)) == truth).mean()

    truth = pd.factorize(table["class"], sort=True)[0]
    accuracies, peer_seconds = timed(lambda: sample["predictors"].map(accuracy))
    peer_seconds *= len(result.exhaustive) / SAMPLE
    print(
        f"511 subsets, C={strength:g}: all of select {seconds:.1f} s; scikit-learn {peer_seconds:.0f} s, extrapolated "
        f"from {SAMPLE} subsets ({peer_seconds / seconds:.0f} times as long); "
        f"the same accuracy on {(accuracies == sample['accuracy']).sum()} of those"
    )


def main() -> None:
    with running(1):
        against_scikit_learn(np.inf)
        against_scikit_learn(1)

        thirteen = made_up(13, 1200)
        result, seconds = timed(lambda: select(thirteen, jobs=1))
        print(f"13 predictors, 1,200 made-up rows, {len(result.exhaustive):,} subsets: all of select {seconds:.0f} s")

        for predictors, classes in product((30, 100), (4, 10)):
            _, seconds = timed(partial(select, made_up(predictors, 1000, classes), jobs=1))
            print(f"{predictors} predictors, {classes} classes, 1,000 made-up rows: all of select {seconds:.1f} s")

        fifty = made_up(50, 100_000)
        _, seconds = timed(lambda: PredictorSelector(k=1).fit(fifty.drop(columns="truth"), fifty["truth"]))
        print(f"CFS from 50 predictors down to 1, 100,000 made-up rows of text labels: {seconds:.1f} s")


if __name__ == "__main__":
    main()
