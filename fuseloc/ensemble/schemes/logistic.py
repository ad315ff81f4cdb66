"""Logistic regression over the calls, or over the scores behind them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.special import softmax

from fuseloc.ensemble.schemes.base import CallClassifier, FoldCalls, Shares
from fuseloc.ensemble.schemes.softmax import FIRM_RIDGE, Array, Softmax
from fuseloc.ensemble.schemes.wide_softmax import fit_masked
from fuseloc.selection.coding import Calls, Codes, Subset

_WEAKEST_RIDGE = 1e-8  # Weka's
_TIE = 1e-5  # in log odds: above the solver's error
_MOST_FOR_NEWTON = 400  # weights
_SUBSETS_AT_ONCE = 8
_CLOSE_CALL = 0.005  # in log odds: a rough fit could get it wrong


def _principal_axes(features: Array) -> tuple[Array, Array]:
    """The mean and the principal axes. Projecting on them gives the same fit with fewer columns."""
    mean = features.mean(axis=0)
    spreads, axes = np.linalg.eigh((features - mean).T @ (features - mean))
    return mean, axes[:, spreads > 1e-7]


def _design(blocks: Sequence[Array]) -> Array:
    return np.vstack([np.ones(len(blocks[0])), *(block.T for block in blocks)])


def _weight_count(calls: Calls) -> int:
    return (calls.class_count - 1) * calls.predictor_count * len(calls.labels)


def _all_logits(logits: Array) -> Array:
    """Adds the last class, and gives ties to the first of the classes that tie."""
    logits = np.concatenate([logits, np.zeros_like(logits[..., :1, :])], axis=-2)
    best = logits.max(axis=-2, keepdims=True)
    return np.where(logits > best - _TIE, best, logits)


def _merged_rows(kinds: Sequence[Codes]) -> tuple[Codes, Codes]:
    """One example of each distinct row of these columns, and which example each row equals."""
    key = np.zeros_like(kinds[0])
    for kind in kinds:
        if key.max() > 2**40:
            key = np.unique(key, return_inverse=True)[1]
        key = key * (kind.max() + 1) + kind
    _, examples, merged = np.unique(key, return_index=True, return_inverse=True)
    return examples, merged


class Logistic(CallClassifier):
    """Multinomial logistic regression, the best scheme in Lin et al. 2012 (BMC Bioinformatics 13:157).

    Args:
        C: The inverse of the penalty, as in scikit-learn. `np.inf` is Weka's unpenalised fit.
        scores: Read a predictor that has columns of scores by their logarithms, in place of its bare call.
    """

    def __init__(self, C: float = 1.0, scores: bool = False) -> None:
        self.C, self.scores = C, scores

    def _features(self, calls: Calls) -> Iterator[Array]:
        for predictor, scores in enumerate(calls.scores):
            if self.scores and scores.size:
                yield np.column_stack([np.log10(1 + 100 * np.nan_to_num(scores)), np.isnan(scores).all(axis=1)])
            else:
                yield calls.of([predictor]).indicators()

    @property
    def reads_scores(self) -> bool:
        return self.scores

    def _blocks(self, calls: Calls, axes: Sequence[tuple[Array, Array]]) -> list[Array]:
        return [(block - mean) @ turn for block, (mean, turn) in zip(self._features(calls), axes, strict=True)]

    @property
    def _ridge(self) -> float:
        if not self.C > 0:
            raise ValueError(f"C must be above 0, not {self.C}")
        return max(1 / self.C, _WEAKEST_RIDGE)

    def learn(self, calls: Calls, truth: Codes) -> None:
        if calls.class_count < 2:
            raise ValueError("the truth has only one class")
        axes = [_principal_axes(block) for block in self._features(calls)]
        design, members = _design(self._blocks(calls, axes)), np.eye(calls.class_count)[truth].T
        if self._is_wide(calls):
            weights = fit_masked(design, members, self._ridge, np.ones((1, len(design)), dtype=bool))[0]
        else:
            weights = Softmax(design, self._ridge).fit(members)
        means, turns = zip(*axes, strict=True)
        edges = pairwise(np.cumsum([1, *(turn.shape[1] for turn in turns)]))
        self.coef_ = np.hstack([weights[:, a:b] @ turn.T for (a, b), turn in zip(edges, turns, strict=True)])
        self.intercept_ = weights[:, 0] - self.coef_ @ np.concatenate(means)

    def _is_wide(self, calls: Calls, sharing: int = 1) -> bool:
        """Whether a Hessian that serves `sharing` fits would cost more than it saves."""
        return self._ridge >= FIRM_RIDGE and _weight_count(calls) > _MOST_FOR_NEWTON * sharing**0.5

    def shares(self, calls: Calls) -> Shares:
        logits = np.hstack(list(self._features(calls))) @ self.coef_.T + self.intercept_
        return softmax(_all_logits(logits.T).T, axis=1)

    def call_subsets(self, training: Calls, truth: Codes, test: Calls, subsets: Sequence[Subset]) -> Iterator[Codes]:
        """Neighbouring subsets are fitted together and roughly. One with a close call is then fitted exactly."""
        if self._ridge < FIRM_RIDGE:
            yield from super().call_subsets(training, truth, test, subsets)
            return
        axes = [_principal_axes(block) for block in self._features(training)]
        seen, unseen = self._blocks(training, axes), self._blocks(test, axes)
        members = np.eye(training.class_count)[truth].T
        for start in range(0, len(subsets), _SUBSETS_AT_ONCE):
            batch = subsets[start : start + _SUBSETS_AT_ONCE]
            used = sorted(set().union(*batch))
            owners = np.repeat(used, [seen[i].shape[1] for i in used])
            masks = np.array([[True, *np.isin(owners, subset)] for subset in batch])
            design, tested = _design([seen[i] for i in used]), _design([unseen[i] for i in used])
            logits = fit_masked(design, members, self._ridge, masks, rough=True).astype(float) @ tested
            best_two = np.sort(_all_logits(logits), axis=1)[:, -2:]
            if (close := np.ptp(best_two, axis=1).min(axis=1) < _CLOSE_CALL).any():
                logits[close] = fit_masked(design, members, self._ridge, masks[close]) @ tested
            yield from _all_logits(logits).argmax(axis=1)

    def effort(self, calls: Calls) -> float:
        weights = _weight_count(calls)
        return 2e-4 + 2e-9 * len(calls) * weights * (1 + weights / 200)

    def cross_validate(
        self, calls: Calls, truth: Codes, folds: Codes, subsets: Sequence[Subset]
    ) -> Iterator[FoldCalls]:
        """Rows with the same calls are merged, and each subset starts from the weights of the one before."""
        blocks = self._blocks(calls, [_principal_axes(block) for block in self._features(calls)])
        kinds = [
            np.unique(np.nan_to_num(scores, nan=-1), axis=0, return_inverse=True)[1].ravel()
            if self.scores and scores.size
            else said + 1
            for scores, said in zip(calls.scores, calls.codes.T, strict=True)
        ]
        edges = np.cumsum([1, *(block.shape[1] for block in blocks)])
        fold_count, classes = folds.max() + 1, calls.class_count
        latest = np.zeros((classes - 1, edges[-1]))
        for subset in subsets:
            if self._is_wide(calls.of(subset), sharing=fold_count):
                yield from super().cross_validate(calls, truth, folds, [subset])
                continue
            examples, merged = _merged_rows([kinds[i] for i in subset])
            cells = (folds * classes + truth) * len(examples) + merged
            tested = np.bincount(cells, minlength=fold_count * classes * len(examples)).reshape(fold_count, classes, -1)
            counts = (tested.sum(axis=0) - tested).astype(float)
            columns = np.concatenate([[0], *(np.arange(edges[i], edges[i + 1]) for i in subset)])
            problem = Softmax(_design([blocks[i][examples] for i in subset]), self._ridge)
            weights, overall = problem.fit_folds(counts, latest[:, columns])
            latest[:] = 0
            latest[:, columns] = overall
            called = _all_logits(problem.logits(weights)).argmax(axis=1)
            right = np.take_along_axis(counts, called[:, None], axis=1).sum(axis=(1, 2))
            yield called[folds, merged], right / counts.sum(axis=(1, 2))
