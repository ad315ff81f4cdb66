"""Single predictors and ensemble schemes side by side, on the same folds."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.schemes import ON_SCORES, SCHEMES, CallClassifier, scheme_named
from fuseloc.ensemble.schemes.fitted import FittedScheme
from fuseloc.ensemble.sources import Words, words
from fuseloc.errors import some
from fuseloc.evaluation.applying import fit_choice
from fuseloc.evaluation.labelled_calls import LabelledCalls, load_labelled_calls
from fuseloc.evaluation.run_warnings import records_warnings
from fuseloc.evaluation.statistics import accuracy_with_interval, holm, mcnemar, paired_difference
from fuseloc.fgga.measures import multilabel_measures
from fuseloc.runtime import Progress, running, silent
from fuseloc.selection.coding import NO_CALL, Codes

log = logging.getLogger(__name__)

SIGNIFICANT = 0.05
NOT_CALLED = "no call"


@dataclass(frozen=True)
class Comparison:
    schemes: pd.DataFrame  # a row for each predictor and scheme, the most accurate first
    tests: pd.DataFrame  # a row for each pair of them
    confusion: pd.DataFrame  # method, truth, called, proteins
    run: dict[str, Any]
    predictions: pd.DataFrame  # the best scheme's call for every row of the table
    fit: FittedScheme  # that scheme, for `apply`

    @property
    def recommendation(self) -> str:
        best, leaders = self.schemes.iloc[0], self.schemes.groupby("kind").first()
        against = self.tests[self.tests["first"] == best["method"]].set_index("second")
        alike = list(against.index[~against["significant"]])
        text = (
            f"{best['method']} is the most accurate: {best['accuracy']:.3f} "
            f"(95% interval {best['accuracy_low']:.3f} to {best['accuracy_high']:.3f})."
        )
        rival = leaders.loc["predictor" if best["kind"] == "scheme" else "scheme"]
        named = f"{rival['method']} ({rival['accuracy']:.3f})"
        if best["kind"] != "scheme":
            text += f" No scheme improves on this single predictor; the best is {named}."
        elif rival["method"] in alike:
            alike.remove(rival["method"])
            text += f" These proteins cannot tell it from the best single predictor, {named}"
            return f"{text}, nor from {some(alike, 10)}." if alike else f"{text}."
        else:
            gain = against.loc[rival["method"]]
            text += (
                f" It beats the best single predictor, {named}, by {gain['difference']:.3f}"
                f" ({gain['difference_low']:.3f} to {gain['difference_high']:.3f})."
            )
        if alike:
            return f"{text} These proteins cannot tell {best['method']} from {some(alike, 10)}."
        return f"{text} The lead of {best['method']} over every other method is significant."


def _measures(labelled: LabelledCalls, called: Codes) -> dict[str, float]:
    classes = np.arange(len(labelled.classes))
    mcc = multilabel_measures(labelled.truth[:, None] == classes, called[:, None] == classes).mcc
    by_class = {f"mcc:{name}": value for name, value in zip(labelled.classes, mcc, strict=True)}
    return {**accuracy_with_interval(called == labelled.truth), "coverage": (called != NO_CALL).mean(), **by_class}


def _confusion(labelled: LabelledCalls, method: str, called: Codes) -> Iterator[tuple[str, object, object, int]]:
    names = [*labelled.calls.labels, NOT_CALLED]
    pairs, counts = np.unique(np.column_stack([labelled.truth, called]), axis=0, return_counts=True)
    for (true, said), count in zip(pairs, counts, strict=True):
        yield method, names[true], names[said], count


def _paired_tests(correct: dict[str, np.ndarray]) -> pd.DataFrame:
    tests = pd.DataFrame(
        [
            (a, b, *paired_difference(correct[a], correct[b]), mcnemar(correct[a], correct[b]))
            for a, b in combinations(correct, 2)
        ],
        columns=["first", "second", "difference", "difference_low", "difference_high", "p_value"],
    )
    corrected = holm(tests["p_value"])
    return tests.assign(p_holm=corrected, significant=corrected < SIGNIFICANT)


@records_warnings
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

    Args:
        table: A table of calls such as `collect` makes: a file or a data frame.
        truth: The column of true locations.
        columns: The columns that are predictors. By default, all that name a class of the truth.
        schemes: The only schemes to run. By default, all.
        seed: Makes the folds, unless the table has a `fold` column.
        jobs, progress: As for `Localizer`.

    Returns:
        The `recommendation`, the tables `schemes`, `tests` and `confusion`, and the best scheme's `predictions` and
        `fit`. `save_comparison` writes them.
    """
    schemes = words(schemes)
    estimators = dict(map(scheme_named, schemes or SCHEMES))
    labelled = load_labelled_calls(table, truth, columns, seed)
    if not schemes and not any(scores.size for scores in labelled.calls.scores):
        log.info("The table has no scores, so %s is left out: it would repeat logistic.", ON_SCORES)
        del estimators[ON_SCORES]
    called = {
        f"{name} (column)" if name in estimators else name: said
        for name, said in zip(labelled.predictors, labelled.calls.codes.T, strict=True)
    }

    def held_out(scheme: CallClassifier) -> Codes:
        return next(scheme.cross_validate(labelled.calls, labelled.truth, labelled.folds, [labelled.everything]))[0]

    with running(jobs, progress=progress) as runtime:
        called |= zip(
            estimators, runtime.map(held_out, list(estimators.values()), "Cross-validating schemes"), strict=True
        )

    ranked = sorted(called, key=lambda name: -(called[name] == labelled.truth).sum())
    measures = [
        {"method": name, "kind": "scheme" if name in estimators else "predictor", **_measures(labelled, called[name])}
        for name in ranked
    ]
    confusion = [row for name in ranked for row in _confusion(labelled, name, called[name])]
    winner, everything = next(name for name in ranked if name in estimators), labelled.everything
    fit, predictions = fit_choice(labelled, winner, estimators[winner], everything, [everything] * labelled.fold_count)
    return Comparison(
        pd.DataFrame(measures),
        _paired_tests({name: called[name] == labelled.truth for name in ranked}),
        pd.DataFrame(confusion, columns=["method", "truth", "called", "proteins"]),
        labelled.facts,
        predictions,
        fit,
    )
