"""How good predictions are. Arrays are protein by term, and `labels` always come first.

A label is 1, 0, or NaN where nobody has looked. Such a cell counts for nothing, whatever was predicted there.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.fgga.graph import TermGraph

THRESHOLDS = np.arange(0.01, 1, 0.01)  # CAFA's
CALIBRATION_BINS = 10
Floats = NDArray[np.float64]


def _ratio(part: NDArray, whole: NDArray) -> Floats:
    return np.divide(part, whole, out=np.zeros(np.shape(part)), where=np.asarray(whole) > 0)


def _harmonic(precision: NDArray, recall: NDArray) -> Floats:
    return _ratio(2 * precision * recall, precision + recall)


def _weighted_counts(labels: NDArray, scores: NDArray, weights: NDArray) -> tuple[Floats, Floats, Floats]:
    """Per annotated protein: the summed weights of its correct and all calls at each threshold, and of its terms."""
    annotated = (labels == 1).any(axis=1)
    labels, scores = labels[annotated], scores[annotated]
    width = len(THRESHOLDS) + 1
    cells = np.searchsorted(THRESHOLDS, np.nan_to_num(scores), side="right") + width * np.arange(len(labels))[:, None]

    def at_least(counted: NDArray) -> Floats:
        sums = np.bincount(cells.ravel(), (counted * weights).ravel(), width * len(labels)).reshape(-1, width)
        return sums[:, ::-1].cumsum(axis=1)[:, ::-1]

    right = at_least(labels == 1)
    return right[:, 1:], at_least(~np.isnan(labels))[:, 1:], right[:, :1]


def threshold_curve(labels: NDArray, scores: NDArray) -> pd.DataFrame:
    """CAFA's protein-centred precision, recall and F at each threshold. Precision is over proteins with a call."""
    right, called, true = _weighted_counts(labels, scores, np.ones(labels.shape[1]))
    precision = _ratio(_ratio(right, called).sum(axis=0), (called > 0).sum(axis=0))
    recall = _ratio(right, true).sum(axis=0) / max(len(true), 1)
    return pd.DataFrame(
        {"threshold": THRESHOLDS.round(2), "precision": precision, "recall": recall, "f": _harmonic(precision, recall)}
    )


def fmax(labels: NDArray, scores: NDArray) -> float:
    """The best protein-centred F over all thresholds. Pass the root's column too, to count it as cafaeval does.

    >>> fmax(np.array([[1, 0, np.nan], [1, 1, 0]]), np.array([[0.9, 0.2, 0.9], [0.9, 0.5, 0.1]]))
    1.0
    """
    return float(threshold_curve(labels, scores)["f"].max())


def information_accretion(graph: TermGraph, labels: NDArray) -> Floats:
    """Each term's information in bits, given its parents (Clark and Radivojac 2013)."""
    bits = np.zeros(len(graph))
    for node, parents in enumerate(graph.parents):
        eligible = labels[(labels[:, list(parents)] == 1).all(axis=1), node]
        bits[node] = np.log2((np.sum(~np.isnan(eligible)) + 1) / (np.sum(eligible == 1) + 1))
    return bits


def smin(labels: NDArray, scores: NDArray, information: NDArray) -> float:
    """The least semantic distance: remaining uncertainty against misinformation, with terms weighted so."""
    right, called, true = _weighted_counts(labels, scores, information)
    distance = np.hypot((true - right).sum(axis=0), (called - right).sum(axis=0))
    return float(distance.min() / max(len(true), 1))


def ranking_curve(labels: NDArray, scores: NDArray) -> tuple[Floats, Floats, Floats]:
    """Recall, precision and false-positive rate at each distinct score, from the highest, over all cells."""
    seen = ~np.isnan(labels)
    ranked = np.nan_to_num(scores[seen])
    order = np.argsort(-ranked)
    last_of_tie = np.flatnonzero(np.diff(ranked[order], append=-np.inf))
    right = np.cumsum(labels[seen][order] == 1)[last_of_tie]
    wrong = last_of_tie + 1 - right
    return _ratio(right, right[-1:]), right / (last_of_tie + 1), _ratio(wrong, wrong[-1:])


def term_areas(labels: NDArray, scores: NDArray) -> pd.DataFrame:
    """Each term's `positives`, `auc` and `aupr` (average precision). The areas are NaN without both labels."""
    positives = (labels == 1).sum(axis=0)
    areas = np.full((labels.shape[1], 2), np.nan)
    for term in np.flatnonzero((positives > 0) & (labels == 0).any(axis=0)):
        recall, precision, false_rate = ranking_curve(labels[:, term], scores[:, term])
        areas[term] = np.trapezoid(np.r_[0, recall], np.r_[0, false_rate]), np.diff(recall, prepend=0) @ precision
    return pd.DataFrame({"positives": positives, "auc": areas[:, 0], "aupr": areas[:, 1]})


def mean_aupr(labels: NDArray, scores: NDArray) -> float:
    """The mean over the terms that have both labels, which leaves the root out."""
    return float(term_areas(labels, scores)["aupr"].mean())


def calibration_table(labels: NDArray, probabilities: NDArray) -> pd.DataFrame:
    """For each tenth of probability that is used: the mean `predicted`, the share `observed`, and the `count`."""
    seen = ~np.isnan(labels) & ~np.isnan(probabilities)
    predicted = probabilities[seen]
    bins = np.minimum((predicted * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    count = np.bincount(bins)
    table = {
        "predicted": _ratio(np.bincount(bins, predicted), count),
        "observed": _ratio(np.bincount(bins, labels[seen]), count),
        "count": count,
    }
    return pd.DataFrame(table)[count > 0].reset_index(drop=True)


def calibration_error(labels: NDArray, probabilities: NDArray) -> float:
    """The mean gap between predicted and observed, over all cells.

    >>> calibration_error(np.array([1.0, 1, 1, 0]), np.full(4, 0.5))
    0.25
    """
    table = calibration_table(labels, probabilities)
    if table.empty:
        return np.nan
    return float(np.average((table["predicted"] - table["observed"]).abs(), weights=table["count"]))


class ProteinScores(NamedTuple):
    """One value for each protein. A protein with no call scores 0, and is not skipped."""

    precision: Floats
    recall: Floats
    f: Floats


def _truth_and_calls(labels: NDArray, called: NDArray) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    return labels == 1, called.astype(bool) & ~np.isnan(labels)


def flat_measures(labels: NDArray, called: NDArray) -> ProteinScores:
    """Precision, recall and F over each protein's terms, with no regard to the graph."""
    true, called = _truth_and_calls(labels, called)
    right = (true & called).sum(axis=1)
    precision, recall = _ratio(right, called.sum(axis=1)), _ratio(right, true.sum(axis=1))
    return ProteinScores(precision, recall, _harmonic(precision, recall))


def hierarchical_measures(graph: TermGraph, labels: NDArray, called: NDArray) -> ProteinScores:
    """HP, HR and HF of Spetale et al. 2018, between the leaves of the called and the true subgraphs."""
    true, called = _truth_and_calls(labels, called)
    lineage = graph.lineage.astype(float)
    shared = lineage @ lineage.T
    covered = shared / shared.diagonal()[:, None]  # the share of the row's ancestors that the column has too
    precision, recall = np.zeros(len(labels)), np.zeros(len(labels))
    for row, leaves in enumerate(zip(graph.leaves(called), graph.leaves(true), strict=True)):
        calls, truths = map(np.flatnonzero, leaves)
        if len(calls) and len(truths):
            precision[row] = covered[calls[:, None], truths].max(axis=1).mean()
            recall[row] = covered[truths[:, None], calls].max(axis=1).mean()
    return ProteinScores(precision, recall, _harmonic(precision, recall))


def matthews(both: NDArray, called: NDArray, true: NDArray, total: NDArray | int) -> Floats:
    """MCC, from the counts of proteins that are called in a location, truly there, and both. 0 where undefined."""
    spread = np.sqrt(called * (total - called) * 1.0 * true * (total - true))
    return (both * total - called * true) / np.maximum(spread, 1)


class MultiLabelScores(NamedTuple):
    accuracy: float  # the share of proteins whose whole set is right
    jaccard: float
    micro_f1: float
    macro_f1: float  # over the classes that some protein has
    mcc: Floats  # for each class


def multilabel_measures(labels: NDArray, called: NDArray) -> MultiLabelScores:
    """DeepLoc 2's measures, over the proteins that have any label.

    >>> multilabel_measures(np.array([[1, 0], [1, 1]]), np.array([[1, 0], [1, 0]]))[:3]
    (0.5, 0.75, 0.8)
    """
    looked = ~np.isnan(labels).all(axis=1)
    if not looked.any():
        return MultiLabelScores(np.nan, np.nan, np.nan, np.nan, np.full(labels.shape[1], np.nan))
    true, called = _truth_and_calls(labels[looked], called[looked])
    both, calls, truths = (true & called).sum(axis=0), called.sum(axis=0), true.sum(axis=0)
    f1 = _ratio(2 * both, calls + truths)[truths > 0]
    return MultiLabelScores(
        accuracy=float((true == called).all(axis=1).mean()),
        jaccard=float(1 - _ratio((true ^ called).sum(axis=1), (true | called).sum(axis=1)).mean()),
        micro_f1=float(_ratio(2 * both.sum(), (calls + truths).sum())),
        macro_f1=float(f1.mean()) if len(f1) else np.nan,
        mcc=matthews(both, calls, truths, (~np.isnan(labels)).sum(axis=0)),
    )
