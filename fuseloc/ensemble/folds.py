"""Homology clusters, cross-validation folds that keep each cluster whole, and the loop over those folds."""

import heapq
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_array

from fuseloc.data.proteins import Proteins
from fuseloc.errors import FuselocError
from fuseloc.features.homology.distinct import Distinct
from fuseloc.runtime import SERIAL, Runtime

if TYPE_CHECKING:
    from fuseloc.features.homology.similarity import Hits

FOLDS = 5
UNTESTED = -1  # the fold of a protein that is never held out
Folds = NDArray[np.int64]
Result = TypeVar("Result")


def homology_clusters(hits: "Hits", proteins: Proteins) -> NDArray[np.intp]:
    """Each protein's cluster, by single linkage at 30% identity over half of both sequences.

    Identical sequences are always together, and the numbers do not depend on the input's order.
    """
    distinct = Distinct(proteins)
    pairs = hits.among(distinct.digests)
    links = pairs[pairs["close"]]
    return _connected(len(distinct), links["first"], links["second"])[distinct.of]


def merged_groups(groups: NDArray[np.intp], rows: NDArray[np.integer], keys: NDArray[np.integer]) -> NDArray[np.intp]:
    """The groups, with those merged whose `rows` share a key."""
    count = groups.max(initial=-1) + 1
    return _connected(count + keys.max(initial=-1) + 1, groups[rows], count + keys)[groups]


def _connected(count: int, first: NDArray, second: NDArray) -> NDArray[np.intp]:
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(first), bool), (first, second)), (count, count))
    return connected_components(links, directed=False)[1].astype(np.intp)


def folds_for(given: int | ArrayLike, families: NDArray[np.intp], proteins: Proteins, row_of: NDArray) -> Folds:
    """So many folds of whole families, or else the given ones, which are in the order of `row_of`."""
    if isinstance(given, int | np.integer):
        if given < 2:
            raise FuselocError(f"cross-validation needs 2 folds or more, not {given}")
        return cluster_folds(families, proteins, int(given))
    if np.shape(given) != row_of.shape:
        raise FuselocError(f"folds must be a number, or have one entry for each of the {len(row_of):,} proteins")
    folds = np.full(len(proteins), UNTESTED)
    folds[row_of] = given
    return folds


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


def fold_masks(folds: NDArray[np.integer]) -> list[NDArray[np.bool_]]:
    """The rows of each fold that is tested."""
    return [folds == fold for fold in np.unique(folds[folds != UNTESTED])]


def each_fold(
    predict: Callable[[NDArray[np.bool_]], Result],
    folds: NDArray[np.integer],
    task: str = "",
    runtime: Runtime = SERIAL,
) -> Iterator[tuple[NDArray[np.bool_], Result]]:
    """Each fold's rows, with what `predict` makes of them. `predict` must hide those rows' labels from its fit."""
    tests = fold_masks(folds)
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
