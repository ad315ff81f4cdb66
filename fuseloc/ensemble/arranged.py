"""A run's inputs, made ready for fitting."""

import datetime
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fuseloc.data.known import Known
from fuseloc.data.proteins import Proteins
from fuseloc.ensemble.inputs import Inputs


def usable_known(inputs: Inputs, until: datetime.date | None = None) -> Known:
    """What is known, or was on some day, but for the proteins that are excluded or have no sequence."""
    known = inputs.known_until(until) if until else inputs.known
    return known.without(inputs.excluded | np.array([not s for s in inputs.proteins.sequences], dtype=bool))


def some_of(inputs: Inputs, rows: NDArray[np.int64]) -> Inputs:
    return replace(
        inputs,
        proteins=inputs.proteins.take(rows),
        known=inputs.known.take(rows),
        excluded=inputs.excluded[rows],
        network=None if inputs.network is None else inputs.network[rows][:, rows].sorted_indices(),
        facts=[inputs.facts[row] for row in rows] if inputs.facts else (),
    )


def canonical_order(proteins: Proteins) -> NDArray[np.int64]:
    """The rows, sorted by sequence, so that no sum or sample can depend on the order of the file."""
    keys = list(zip(proteins.digests, proteins.ids, strict=True))
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)


def in_canonical_order(inputs: Inputs) -> tuple[Inputs, NDArray[np.int64]]:
    """The sorted inputs, and the rows taken."""
    order = canonical_order(inputs.proteins)
    return some_of(inputs, order), order
