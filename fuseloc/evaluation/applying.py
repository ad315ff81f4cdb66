"""A chosen scheme's calls: for the table that it was chosen on, and for any other."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.data.readers.call_table import CallTable, score_owners
from fuseloc.ensemble.folds import each_fold
from fuseloc.ensemble.schemes import CallClassifier
from fuseloc.ensemble.schemes.fitted import FittedScheme
from fuseloc.errors import InputError, some
from fuseloc.evaluation.labelled_calls import LabelledCalls
from fuseloc.evaluation.spellings import find_predictor, meaning, respelled
from fuseloc.selection.coding import Subset

log = logging.getLogger(__name__)


def _scores(table: CallTable, column: str, wanted: Sequence[str]) -> dict[str, pd.Series]:
    """The scores of the predictor in `column`, under the titles that the fit has for them."""
    own = [title for title, owner in score_owners(table.cells.columns).items() if owner == column]
    by_meaning, scores = {meaning(title.partition(":")[2]): title for title in own}, {}
    for title in wanted:
        if (found := title if title in own else by_meaning.get(meaning(title.partition(":")[2]))) is None:
            problem = f"lacks the scores {title!r}, which the scheme reads"
            raise InputError(table.source, f"{problem}; make it as the first table was made, with the same --locations")
        scores[title] = values = table.numbers(found)
        if len(odd := values.index[(values < 0) | (values > 1)]):
            raise InputError(table.source, f"the score in {found!r} is not between 0 and 1", odd[0])
    return scores


def apply_to_table(fit: FittedScheme, table: CallTable) -> pd.DataFrame:
    """`location` and `probability` for every row. The table needs each of the fit's predictors, under any name."""
    coding, titles = fit.coding, [title for title in table.cells if title not in score_owners(table.cells.columns)]
    columns = {name: column for name in coding.predictors if (column := find_predictor(name, titles))}
    if missing := [name for name in coding.predictors if name not in columns]:
        raise InputError(table.source, f"lacks {some(missing)}; the scheme combines {some(coding.predictors, 100)}")
    if table.cells.empty:
        raise InputError(table.source, "has no rows of data")
    labels = list(map(str, coding.labels))
    calls = pd.DataFrame({name: table.labels(column) for name, column in columns.items()})
    calls = respelled(calls, labels[: len(coding.classes)], labels[len(coding.classes) :])
    if unseen := sorted(set(pd.unique(calls.to_numpy().ravel())) - {"", *labels}):
        log.warning("Calls that the scheme never saw in training count as no call: %s", some(unseen, 10))
    if silent := int((~calls.isin(labels)).all(axis=1).sum()):
        log.warning("Rows with no call from the scheme's predictors, whose location is a guess: %s", f"{silent:,}")
    scores = [
        pd.DataFrame(_scores(table, columns[name], wanted)) for name, wanted in coding.predictors.items() if wanted
    ]
    return fit.call(coding.encode(pd.concat([calls, *scores], axis=1))).set_axis(table.cells.index)


def fit_choice(
    labelled: LabelledCalls, name: str, scheme: CallClassifier, subset: Subset, by_fold: Sequence[Subset]
) -> tuple[FittedScheme, pd.DataFrame]:
    """Fits a scheme on all labelled rows, and calls every row of the table.

    A labelled row's call is held out: its fold is fitted apart, on the predictors that `by_fold` gives for it.
    """

    def fitted(chosen: Subset, rows: NDArray[np.bool_]) -> FittedScheme:
        columns = {p: labelled.coding.predictors[p] if scheme.reads_scores else [] for p in labelled.names(chosen)}
        coding = replace(labelled.coding, predictors=columns)
        return FittedScheme.fit(scheme, coding, labelled.calls.of(chosen).rows(rows), labelled.truth[rows])

    def predict(test: NDArray[np.bool_]) -> pd.DataFrame:
        chosen = by_fold[labelled.folds[test][0]]
        return fitted(chosen, ~test).call(labelled.calls.of(chosen).rows(test)).set_axis(np.flatnonzero(test))

    held_out = pd.concat(part for _, part in each_fold(predict, labelled.folds)).sort_index()
    accuracy = float((held_out["location"] == labelled.coding.classes[labelled.truth]).mean())
    about = {"scheme": name, "truth": labelled.facts["truth"], "proteins": len(held_out), "accuracy": accuracy}
    fit = replace(fitted(subset, np.ones(len(held_out), dtype=bool)), about=about)

    cells, has_truth = labelled.table.cells, labelled.row_of >= 0
    parts = [held_out.iloc[labelled.row_of[has_truth]].set_axis(cells.index[has_truth])]
    if not has_truth.all():
        parts.append(apply_to_table(fit, replace(labelled.table, cells=cells[~has_truth])))
    predictions = pd.concat([labelled.ids, pd.concat(parts)], axis=1).assign(held_out=has_truth)
    return fit, predictions.reset_index(drop=True)
