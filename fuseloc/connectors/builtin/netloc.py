"""The default network predictor: proteins that share partners tend to share locations.

Three estimates are added in log odds. Ridge regression on each protein's list of partners learns which
partners tell of a location, and which, like hubs, tell nothing. The location's share among the proteins two
steps away is cruder, but steadier. Its share among the proteins with nearly the same partners finds small complexes.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, qr, solve_triangular
from scipy.sparse import csr_array, diags_array, vstack
from scipy.special import expit, logit

from fuseloc.connectors.builtin import Material
from fuseloc.connectors.builtin.network import NetworkPredictor
from fuseloc.connectors.builtin.predictor import Floats, Training

_RANK = 1024
_PENALTY = 3.0
_PRIOR_MASS, _PRIOR_LIKENESS = 0.1, 3e-4  # of the base rate, in the two shares
_SHARE_FLOOR = 1e-3
_RATE_WEIGHT, _RIDGE_WEIGHT, _SHARE_WEIGHT, _ALIKE_WEIGHT = 1.15, 0.9, 0.66, 0.5
_LEAST_COSINE, _SHARPNESS = 0.15, 6  # a pair's likeness is this power of the cosine of its partner lists
_ROWS_AT_ONCE = 256
_MOST_PRODUCTS, _MOST_ALIKE = (
    2e9,
    40_000_000,
)  # bounds on time and memory, well above what BioGRID's human network takes
_LEAST_MASS = 1e-5  # less is rounding, left over from a protein's own label


def _partner_lists(adjacency: csr_array, degrees: Floats) -> csr_array:
    """Each protein's partners, itself among them and hubs weighted down, as a vector of length 1."""
    mean_weights = adjacency.sum(axis=1) / np.maximum(np.diff(adjacency.indptr), 1)
    lists = (adjacency + diags_array(mean_weights)) @ diags_array(degrees**-0.25)
    return csr_array(diags_array(np.maximum(lists.power(2).sum(axis=1), 1e-12) ** -0.5) @ lists, dtype=np.float32)


def _profiles(lists: csr_array) -> Floats:
    """The lists in their `_RANK` main directions, by a randomised range finder (Halko et al. 2011)."""
    count, connected = lists.shape[0], lists.sum(axis=1) > 0
    probes = np.random.default_rng(0).standard_normal((count, min(_RANK, count)), dtype=np.float32)
    directions = qr(lists.T @ (lists @ (lists.T @ probes)), mode="economic", check_finite=False)[0]
    profiles = lists @ directions
    length = np.sqrt(np.square(profiles).sum(dtype=float) / max(connected.sum(), 1)) or 1
    return np.column_stack([profiles / np.float32(length), np.float32(0.5) * connected])


def _strongest(cosines: csr_array, most: int) -> None:
    """Keeps at most so many in each row."""
    for row in np.flatnonzero(np.diff(cosines.indptr) > most):
        own = cosines.data[cosines.indptr[row] : cosines.indptr[row + 1]]
        own[np.argpartition(own, -most)[:-most]] = 0
    cosines.eliminate_zeros()


def _likeness(lists: csr_array) -> csr_array:
    """Between different proteins. In most networks few pairs are alike, but the preys of one bait all are.

    So the largest hubs are passed over if comparing their partners would take too long, and each protein keeps only
    its most alike.
    """
    sizes = np.bincount(lists.indices, minlength=lists.shape[1]).astype(float)
    ascending = np.sort(sizes)
    largest = ascending[np.cumsum(ascending**2) > _MOST_PRODUCTS].min(initial=np.inf)
    others, blocks = csr_array(diags_array(sizes < largest, dtype=np.float32) @ lists.T), []
    for start in range(0, lists.shape[0], _ROWS_AT_ONCE):
        cosines = lists[start : start + _ROWS_AT_ONCE] @ others
        cosines.data[cosines.data < _LEAST_COSINE] = 0
        cosines.eliminate_zeros()
        _strongest(cosines, max(_MOST_ALIKE // lists.shape[0], 1))
        blocks.append(cosines.sorted_indices().power(_SHARPNESS))
    likeness = csr_array(vstack(blocks))
    return likeness - diags_array(likeness.diagonal())


class NetLoc(NetworkPredictor):
    """All estimates are linear in the labels, so a protein's own label is taken out exactly."""

    links: csr_array
    _whitened: tuple[NDArray, NDArray] = (np.empty(0), np.empty(0))  # kept for a refit to the same rows

    def __init__(self, name: str, material: Material) -> None:
        super().__init__(name, material)
        degrees = np.maximum(self.adjacency.sum(axis=1), np.float32(1e-3))
        lists = _partner_lists(self.adjacency, degrees)
        self._profiles, self._likeness = _profiles(lists), _likeness(lists)
        self.links = csr_array(self.adjacency @ diags_array(degrees**-0.5))  # a hub's word counts for little
        self._second_step = csr_array(self.adjacency @ diags_array(1 / degrees))
        self._returns = self._second_step.multiply(self.links.T).sum(axis=1)[:, None]

    def _ridge(self, targets: Floats, labelled: NDArray[np.bool_]) -> Floats:
        """Each row's prediction from a fit to all other labelled rows."""
        if not np.array_equal(labelled, self._whitened[0]):
            known = self._profiles[labelled]
            gram = known.T @ known
            gram[np.diag_indices_from(gram)] += _PENALTY
            solved = solve_triangular(cholesky(gram, lower=True), self._profiles.T, lower=True, check_finite=False)
            self._whitened = labelled, solved.T
        whitened = self._whitened[1]
        leverage = (np.einsum("ij,ij->i", whitened, whitened) * labelled)[:, None]
        return (whitened @ (whitened.T @ targets) - leverage * targets) / (1 - leverage)

    def _probabilities(self, training: Training) -> tuple[Floats, NDArray[np.bool_]]:
        places, rates = training.values.shape[1], training.rates[training.folds]
        labels = np.hstack([training.values, training.patterns])
        base = logit(training.rates)[training.folds]

        fitted = self._ridge(labels, training.labelled)
        excess = fitted[:, :places] - rates * fitted[:, places:][:, training.pattern_of]
        ridge = np.arcsinh(2 * excess * training.scales[training.folds])  # linear near 0, tempered far from it

        def share(mass: Floats, prior: float) -> Floats:
            shares = (mass[:, :places] + prior * rates) / (mass[:, places:] + prior)[:, training.pattern_of]
            return _floored_logit(shares) - _floored_logit(training.rates)[training.folds]

        near = np.maximum(self._second_step @ (self.links @ labels) - self._returns * labels, 0)
        odds = _RATE_WEIGHT * base + _RIDGE_WEIGHT * ridge + _SHARE_WEIGHT * share(near, _PRIOR_MASS)
        odds += _ALIKE_WEIGHT * share(self._likeness @ labels, _PRIOR_LIKENESS)
        return expit(odds), (near[:, places:] > _LEAST_MASS).any(axis=1) | (self.adjacency @ training.labelled > 0)


def _floored_logit(shares: Floats) -> Floats:
    return np.log((shares + _SHARE_FLOOR) / (1 - shares + _SHARE_FLOOR))
