"""The predictors that learn from known locations. Importing this package loads none of them."""

from __future__ import annotations

import copy
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from fuseloc.errors import FuselocError
from fuseloc.runtime import Progress, silent

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from scipy.sparse import csr_array

    from fuseloc.connectors.builtin.predictor import Predictor
    from fuseloc.data.proteins import Proteins
    from fuseloc.features.homology.distinct import Distinct
    from fuseloc.features.homology.similarity import Hits

# Each name's module, class and description.
_PREDICTORS = {
    "embedding": ("embedding", "EmbeddingProbe", "ridge regression on the language model's vectors"),
    "netloc": ("netloc", "NetLoc", "the known locations of interaction partners, and of their partners"),
    "netloc-diffusion": ("diffusion", "DiffusionNetLoc", "a reimplementation of NetLoc, on a diffusion kernel"),
    "homology": ("homology", "Homology", "the known locations of homologues, in the manner of KnowPred"),
    "residue-svm": ("composition", "ResidueSvm", "an SVM on residues, reimplemented in the manner of SubLoc"),
    "pair-svm": ("composition", "PairSvm", "an SVM on residue pairs, reimplemented in the manner of CELLO"),
    "gapped-svm": ("composition", "GappedSvm", "an SVM on gapped pairs, reimplemented in the manner of Subcell"),
}
NAMES = tuple(_PREDICTORS)
DESCRIPTIONS = {name: description for name, (_, _, description) in _PREDICTORS.items()}
NEED_NETWORK = ("netloc", "netloc-diffusion")


@dataclass
class Material:
    """What the predictors share. None of it depends on labels."""

    proteins: Proteins
    network: csr_array | None = None
    embeddings: NDArray | None = None  # the language model's projected vectors
    jobs: int = 1
    progress: Progress = silent
    ready_hits: Hits | None = None  # of these proteins, or of any set that holds them
    sought: int | None = None  # if given, only so many of the first proteins need their homologues
    prepared: dict[str, Predictor] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def hits(self) -> Hits:
        from fuseloc.features.homology.similarity import find_hits

        return self.ready_hits or find_hits(self.proteins, self.jobs, self.progress, self.sought)

    @cached_property
    def distinct(self) -> Distinct:
        from fuseloc.features.homology.distinct import Distinct

        return Distinct(self.proteins)


def make_predictor(name: str, material: Material) -> Predictor:
    """An unfitted predictor. Its label-free set-up is done once for the material, so each fit is cheap."""
    if name not in _PREDICTORS:
        raise FuselocError(f"there is no trainable predictor {name!r}; there are {', '.join(NAMES)}")
    if name not in material.prepared:
        module, kind, _ = _PREDICTORS[name]
        material.prepared[name] = getattr(import_module(f"{__name__}.{module}"), kind)(name, material)
    return copy.copy(material.prepared[name])
