"""Homology clusters, cross-validation folds that keep each cluster whole, and the loop over those folds."""

import heapq
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

from fuseloc.data.proteins import Proteins
from fuseloc.features.homology.distinct import Distinct
from fuseloc.runtime import SERIAL, Runtime

if TYPE_CHECKING:
    from fuseloc.features.homology.similarity import Hits

FOLDS = 5
UNTESTED = -1  # the fold of a protein that is never held out
Folds = NDArray[np.int64]
Result = TypeVar("Result")
# A cluster stops growing at the larger of these, so that one family cannot fill a fold.
_LARGEST_SHARE, _LARGEST_COUNT = 0.05, 100


def homology_clusters(hits: "Hits", proteins: Proteins) -> NDArray[np.intp]:
    """Each protein's cluster, by single linkage at 30% identity over half of both sequences.

    Identical sequences are always together, and the numbers do not depend on the input's order.
    """
    from scipy.cluster.hierarchy import DisjointSet

    distinct = Distinct(proteins)
    pairs = hits.among(distinct.digests)
    links = pairs[pairs["close"]]
    links = links[np.argsort(-links["similarity"], kind="stable")]
    largest = max(_LARGEST_SHARE * len(distinct), _LARGEST_COUNT)
    clusters = DisjointSet(range(len(distinct)))
    for first, second in zip(links["first"].tolist(), links["second"].tolist(), strict=True):
        if clusters.subset_size(first) + clusters.subset_size(second) <= largest:
            clusters.merge(first, second)
    return np.unique([clusters[index] for index in range(len(distinct))], return_inverse=True)[1][distinct.of]


def cluster_folds(
    clusters: NDArray[np.integer], proteins: Proteins, count: int, labelled: NDArray[np.bool_] | None = None
) -> NDArray[np.intp]:
    """A fold from 0 to `count - 1` for every protein. The folds are even in labelled proteins, then in all."""
    names, cluster_of = np.unique(clusters, return_inverse=True)
    sizes = np.bincount(cluster_of, minlength=len(names))
    labels = sizes if labelled is None else np.bincount(cluster_of[labelled], minlength=len(names))
    # Digests break ties: they shuffle the clusters, in the same way for any order of input.
    shuffle = np.full(len(names), len(proteins))
    np.minimum.at(shuffle, cluster_of, Distinct(proteins).of)
    order = np.lexsort((shuffle, -np.where(labels > 0, labels, sizes)))

    folds = np.zeros(len(names), dtype=np.intp)
    with_labels, without = order[labels[order] > 0], order[labels[order] == 0]
    folds[with_labels] = _deal(labels[with_labels], np.zeros(count))
    folds[without] = _deal(sizes[without], np.bincount(folds[with_labels], sizes[with_labels], minlength=count))
    return folds[cluster_of]


def stratified_folds(classes: NDArray[np.integer], count: int, seed: int) -> NDArray[np.intp]:
    """Random folds that are even in each class, for rows without sequences. A class may have fewer rows than folds."""
    return np.argsort(np.lexsort((np.random.default_rng(seed).random(len(classes)), classes))) % count


def _deal(sizes: NDArray, loads: NDArray) -> list[int]:
    """Gives each cluster in turn to the fold that holds least."""
    heap = sorted((load, fold) for fold, load in enumerate(loads.tolist()))
    return [heapq.heapreplace(heap, (heap[0][0] + size, heap[0][1]))[1] for size in sizes.tolist()]


def each_fold(
    predict: Callable[[NDArray[np.bool_]], Result],
    folds: NDArray[np.integer],
    task: str = "",
    runtime: Runtime = SERIAL,
) -> Iterator[tuple[NDArray[np.bool_], Result]]:
    """Each fold's rows, with what `predict` makes of them. `predict` must hide those rows' labels from its fit."""
    tests = [folds == fold for fold in np.unique(folds[folds != UNTESTED])]
    for done, test in enumerate(tests, 1):
        yield test, predict(test)
        if task:
            runtime.progress(task, done, len(tests))


def out_of_fold(
    predict: Callable[[NDArray[np.bool_]], NDArray],
    folds: NDArray[np.integer],
    task: str = "",
    runtime: Runtime = SERIAL,
) -> NDArray:
    """`each_fold` for a `predict` that gives a row for each held-out protein: all those rows, in order."""
    tests, parts = zip(*each_fold(predict, folds, task, runtime), strict=True)
    return np.concatenate(parts)[np.argsort(np.concatenate([np.flatnonzero(test) for test in tests]))]
