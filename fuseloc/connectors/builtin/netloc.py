"""The default network predictor: proteins that share partners tend to share locations.

Two estimates are added in log odds. Ridge regression on each protein's list of partners learns which
partners tell of a location, and which, like hubs, tell nothing. The location's share among the proteins two
steps away is cruder, but steadier.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, qr, solve_triangular
from scipy.sparse import csr_array, diags_array
from scipy.special import expit, logit

from fuseloc.connectors.builtin import Material
from fuseloc.connectors.builtin.network import NetworkPredictor
from fuseloc.connectors.builtin.predictor import Floats, Training

# These were chosen on yeast and human proteins outside lowres, highres and the SubCons test rows.
_RANK = 1024
_PENALTY = 3.0
_PRIOR_MASS = 0.1  # of the base rate, in a share
_SHARE_FLOOR = 1e-3
_RATE_WEIGHT, _RIDGE_WEIGHT, _SHARE_WEIGHT = 1.25, 1.5, 1.1
_LEAST_MASS = 1e-5  # less is rounding, left over from a protein's own label


def _partner_profiles(adjacency: csr_array, degrees: Floats) -> Floats:
    """Each protein's partners, itself among them, as a vector of length 1 in the `_RANK` main directions."""
    mean_weights = adjacency.sum(axis=1) / np.maximum(np.diff(adjacency.indptr), 1)
    lists = (adjacency + diags_array(mean_weights)) @ diags_array(degrees**-0.25)
    lists = csr_array(diags_array(np.maximum(lists.power(2).sum(axis=1), 1e-12) ** -0.5) @ lists, dtype=np.float32)
    # A randomised range finder with one power step (Halko et al. 2011).
    probes = np.random.default_rng(0).standard_normal((len(degrees), min(_RANK, len(degrees))), dtype=np.float32)
    directions = qr(lists.T @ (lists @ (lists.T @ probes)), mode="economic", check_finite=False)[0]
    profiles = lists @ directions
    length = np.sqrt(np.square(profiles).sum(dtype=float) / max(np.count_nonzero(mean_weights), 1)) or 1
    intercept = np.where(mean_weights > 0, 0.5, 0)
    return np.column_stack([profiles / np.float32(length), intercept.astype(np.float32)])


class NetLoc(NetworkPredictor):
    """Both estimates are linear in the labels, so a protein's own label is taken out exactly."""

    links: csr_array

    def __init__(self, name: str, material: Material) -> None:
        super().__init__(name, material)
        degrees = np.maximum(self.adjacency.sum(axis=1), np.float32(1e-3))
        self._profiles = _partner_profiles(self.adjacency, degrees)
        self.links = csr_array(self.adjacency @ diags_array(degrees**-0.5))  # a hub's word counts for little
        self._second_step = csr_array(self.adjacency @ diags_array(1 / degrees))
        self._returns = self._second_step.multiply(self.links.T).sum(axis=1)[:, None]

    def _ridge(self, targets: Floats, labelled: NDArray[np.bool_]) -> Floats:
        """Each row's prediction from a fit to all other labelled rows."""
        known = self._profiles[labelled]
        gram = known.T @ known
        gram[np.diag_indices_from(gram)] += _PENALTY
        whitened = solve_triangular(cholesky(gram, lower=True), self._profiles.T, lower=True, check_finite=False).T
        leverage = (np.einsum("ij,ij->i", whitened, whitened) * labelled)[:, None]
        return (whitened @ (whitened[labelled].T @ targets[labelled]) - leverage * targets) / (1 - leverage)

    def _probabilities(self, training: Training) -> tuple[Floats, NDArray[np.bool_]]:
        places, rates = training.values.shape[1], training.rates[training.folds]
        labels = np.hstack([training.values, training.patterns])
        base = logit(training.rates)[training.folds]

        fitted = self._ridge(labels, training.labelled)
        excess = fitted[:, :places] - rates * fitted[:, places:][:, training.pattern_of]
        ridge = np.arcsinh(2 * excess * training.scales[training.folds])  # linear near 0, tempered far from it

        mass = np.maximum(self._second_step @ (self.links @ labels) - self._returns * labels, 0)
        looked = mass[:, places:]
        shares = (mass[:, :places] + _PRIOR_MASS * rates) / (looked + _PRIOR_MASS)[:, training.pattern_of]
        share = _floored_logit(shares) - _floored_logit(training.rates)[training.folds]

        reached = (looked > _LEAST_MASS).any(axis=1) | (self.adjacency @ training.labelled > 0)
        return expit(_RATE_WEIGHT * base + _RIDGE_WEIGHT * ridge + _SHARE_WEIGHT * share), reached


def _floored_logit(shares: Floats) -> Floats:
    return np.log((shares + _SHARE_FLOOR) / (1 - shares + _SHARE_FLOOR))
