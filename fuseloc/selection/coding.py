"""Predictors' calls as integer codes, which is how every scheme and search works on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, column_or_1d

from fuseloc.data.readers.call_table import score_owners
from fuseloc.data.readers.tables import plain

NO_CALL = -1
Codes = NDArray[np.intp]
Subset = tuple[int, ...]  # columns of `Calls.codes`, ascending


@dataclass(frozen=True)
class Calls:
    codes: Codes  # proteins x predictors: an index into `labels`, or NO_CALL
    labels: Sequence[object]  # the true classes first, then what only predictors say, such as Others
    class_count: int
    scores: Sequence[NDArray[np.float64]]  # for each predictor, proteins x its columns of scores (perhaps none)
    scored_classes: Sequence[dict[int, int]]  # for each predictor, the column of scores that is named after a class

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def predictor_count(self) -> int:
        return self.codes.shape[1]

    def of(self, subset: Sequence[int]) -> "Calls":
        scores, scored_classes = [self.scores[i] for i in subset], [self.scored_classes[i] for i in subset]
        return replace(self, codes=self.codes[:, list(subset)], scores=scores, scored_classes=scored_classes)

    def rows(self, chosen: NDArray) -> "Calls":
        return replace(self, codes=self.codes[chosen], scores=[scores[chosen] for scores in self.scores])

    def accuracies(self, truth: Codes) -> NDArray[np.float64]:
        """Each predictor's share of right calls. No call counts as wrong."""
        return (self.codes == truth[:, None]).mean(axis=0)

    def votes(self, weights: NDArray[np.float64] | None = None) -> NDArray:
        """Proteins x labels: the count, or the total weight, of the predictors that call each."""
        width = len(self.labels) + 1
        cells = self.codes + 1 + width * np.arange(len(self))[:, None]
        spread = None if weights is None else np.tile(weights, len(self))
        return np.bincount(cells.ravel(), spread, width * len(self)).reshape(-1, width)[:, 1:]

    def counts(self, truth: Codes) -> NDArray[np.intp]:
        """Predictors x calls x true classes. The last call is "none", so that NO_CALL indexes it."""
        width = len(self.labels) + 1
        cells = (self.codes % width + width * np.arange(self.predictor_count)) * self.class_count + truth[:, None]
        shape = (self.predictor_count, width, self.class_count)
        return np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)

    def indicators(self) -> NDArray[np.float64]:
        """One column of 0 and 1 for each predictor and each thing that it can say, "none" included."""
        return np.eye(len(self.labels) + 1)[self.codes].reshape(len(self), -1)


def named_table(table: ArrayLike) -> pd.DataFrame:
    """A data frame as it is, or an array with the column names that scikit-learn would give it."""
    if isinstance(table, pd.DataFrame):
        return table.rename(columns=str)
    array = np.asarray(table, dtype=object)
    if array.ndim != 2:
        raise ValueError(f"expected a table with a column for each predictor, not {array.ndim}-dimensional input")
    return pd.DataFrame(array, columns=[f"x{index}" for index in range(array.shape[1])])


@dataclass(frozen=True)
class Coding:
    """How a table of labels becomes `Calls`. None, NaN and "" are no call, as is a label that it has not seen.

    >>> table = pd.DataFrame({"a": ["Nucleus", None], "b": ["Others", "Cytosol"], "b:Cytosol": [0.1, 0.8]})
    >>> coding, truth = Coding.learn(table, ["Nucleus", "Cytosol"])
    >>> coding.labels, truth.tolist(), coding.encode(table).codes.tolist()
    (['Cytosol', 'Nucleus', 'Others'], [1, 0], [[1, 2], [-1, 0]])
    """

    predictors: dict[str, list[str]]  # each with its columns of scores
    classes: NDArray
    labels: list[object]

    @classmethod
    def learn(cls, table: ArrayLike, truth: ArrayLike) -> tuple["Coding", Codes]:
        frame, truth = named_table(table), column_or_1d(truth)
        check_consistent_length(frame, truth)
        if pd.isna(truth).any() or np.any(truth == ""):
            raise ValueError("every row needs its true class; leave out those that have none")
        check_classification_targets(truth)
        owners = score_owners(frame.columns)
        predictors = {name: [c for c in owners if owners[c] == name] for name in frame.columns if name not in owners}
        classes, truth_codes = np.unique(truth, return_inverse=True)
        said = {call for name in predictors for call in frame[name].unique() if pd.notna(call)}
        return cls(predictors, classes, [*classes.tolist(), *sorted(said - {"", *classes}, key=str)]), truth_codes

    def encode(self, table: ArrayLike) -> Calls:
        frame, labels = named_table(table), pd.Index(self.labels, dtype=object)
        codes = np.empty((len(frame), len(self.predictors)), dtype=np.intp, order="F")
        for index, name in enumerate(self.predictors):
            codes[:, index] = labels.get_indexer(frame[name].astype(object))
        scores = [frame[columns].to_numpy(float, na_value=np.nan) for columns in self.predictors.values()]
        if any((values < 0).any() or (values > 1).any() for values in scores):
            raise ValueError("scores must lie between 0 and 1")
        classes = {plain(str(name)): code for code, name in enumerate(self.classes)}
        suffixes = ([plain(column.partition(":")[2]) for column in columns] for columns in self.predictors.values())
        scored = [{classes[name]: i for i, name in enumerate(names) if name in classes} for names in suffixes]
        return Calls(codes, self.labels, len(self.classes), scores, scored)
