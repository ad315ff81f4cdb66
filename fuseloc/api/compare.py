"""Single predictors and ensemble schemes side by side, on the same folds."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.schemes import ON_SCORES, SCHEMES, CallClassifier, scheme_named
from fuseloc.ensemble.schemes.statistics import accuracy_interval, holm, matthews, mcnemar, paired_difference
from fuseloc.ensemble.sources import Words, words
from fuseloc.errors import some
from fuseloc.evaluation.calls import Pool, load_pool
from fuseloc.runtime import Progress, running, silent
from fuseloc.selection.calls import NO_CALL, Codes

log = logging.getLogger(__name__)

SIGNIFICANT = 0.05
NOT_CALLED = "no call"


@dataclass(frozen=True)
class Comparison:
    schemes: pd.DataFrame  # a row for each predictor and scheme, the most accurate first
    tests: pd.DataFrame  # a row for each pair of them
    confusion: pd.DataFrame  # method, truth, called, proteins
    run: dict[str, Any]

    @property
    def recommendation(self) -> str:
        best = self.schemes.iloc[0]
        against = self.tests[self.tests["first"] == best["method"]].set_index("second")
        text = (
            f"{best['method']} is the most accurate: {best['accuracy']:.3f} "
            f"(95% interval {best['accuracy_low']:.3f} to {best['accuracy_high']:.3f})."
        )
        if best["kind"] == "scheme":
            single = self.schemes["method"][self.schemes["kind"] == "predictor"].iloc[0]
            gain = against.loc[single]
            text += (
                f" It gains {gain['difference']:.3f} ({gain['difference_low']:.3f} to {gain['difference_high']:.3f})"
                f" on the best single predictor, {single}."
            )
        else:
            text += " No scheme improves on this single predictor."
        if len(alike := against.index[~against["significant"]]):
            return f"{text} These proteins cannot tell it from {some(alike, 10)}."
        return f"{text} Its lead over every other method is significant."


def _out_of_fold(scheme: CallClassifier, pool: Pool) -> Codes:
    everything = tuple(range(len(pool.predictors)))
    return next(scheme.cross_validate(pool.calls, pool.truth, pool.folds, [everything]))[0]


def _measures(pool: Pool, called: Codes) -> dict[str, float]:
    classes = np.arange(len(pool.classes))[:, None]
    said, true, hits = called == classes, pool.truth == classes, called == pool.truth
    mcc = matthews((said & true).sum(axis=1), said.sum(axis=1), true.sum(axis=1), len(called))
    low, high = accuracy_interval(hits)
    return {
        "accuracy": hits.mean(),
        "accuracy_low": low,
        "accuracy_high": high,
        "coverage": (called != NO_CALL).mean(),
        **{f"mcc:{name}": value for name, value in zip(pool.classes, mcc, strict=True)},
    }


def _confusion(pool: Pool, method: str, called: Codes) -> Iterator[tuple[str, object, object, int]]:
    names = [*pool.calls.labels, NOT_CALLED]
    pairs, counts = np.unique(np.column_stack([pool.truth, called]), axis=0, return_counts=True)
    for (true, said), count in zip(pairs, counts, strict=True):
        yield method, names[true], names[said], count


def _paired_tests(hits: dict[str, np.ndarray]) -> pd.DataFrame:
    tests = pd.DataFrame(
        [(a, b, *paired_difference(hits[a], hits[b]), mcnemar(hits[a], hits[b])) for a, b in combinations(hits, 2)],
        columns=["first", "second", "difference", "difference_low", "difference_high", "p_value"],
    )
    corrected = holm(tests["p_value"])
    return tests.assign(p_holm=corrected, significant=corrected < SIGNIFICANT)


def compare(
    table: FilePath | pd.DataFrame,
    truth: str = "truth",
    *,
    columns: Words = None,
    schemes: Words = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Comparison:
    """Cross-validates every scheme on a table of calls, beside the single predictors.

    `truth` names the column of true locations, and `columns` the predictors. `schemes` names the only ones to run.
    `seed` makes the folds, unless the table has a `fold` column.
    """
    schemes = words(schemes)
    judged = dict(map(scheme_named, schemes or SCHEMES))
    pool = load_pool(table, truth, columns, seed)
    if not schemes and not any(scores.size for scores in pool.calls.scores):
        log.info("The table has no scores, so %s is left out: it would repeat logistic.", ON_SCORES)
        del judged[ON_SCORES]
    called = {
        f"{name} (column)" if name in judged else name: said
        for name, said in zip(pool.predictors, pool.calls.codes.T, strict=True)
    }
    with running(jobs) as runtime:
        tasks = (delayed(_out_of_fold)(scheme, pool) for scheme in judged.values())
        results = Parallel(runtime.jobs, prefer="threads", return_as="generator")(tasks)
        for done, (said, name) in enumerate(zip(results, judged, strict=True), 1):
            called[name] = said
            progress("Cross-validating schemes", done, len(judged))

    ranked = sorted(called, key=lambda name: -(called[name] == pool.truth).sum())
    measures = [
        {"method": name, "kind": "scheme" if name in judged else "predictor", **_measures(pool, called[name])}
        for name in ranked
    ]
    confusion = [row for name in ranked for row in _confusion(pool, name, called[name])]
    return Comparison(
        pd.DataFrame(measures),
        _paired_tests({name: called[name] == pool.truth for name in ranked}),
        pd.DataFrame(confusion, columns=["method", "truth", "called", "proteins"]),
        pool.facts,
    )
