"""The shipped models, trained again without a benchmark's test proteins: heads, weights and thresholds alike."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import fuseloc
from benchmarks.training.models import sequence_model
from benchmarks.training.network import Examples, examples, with_network_weights
from benchmarks.training.proteomes import NETWORKS, test_folds, with_network
from fuseloc.data.library import FOLDS, Library, load_library
from fuseloc.data.storage.cache import results_folder
from fuseloc.ensemble.model.files import load_model, save_model
from fuseloc.ensemble.model.fused import HEADS, Model
from fuseloc.runtime import Runtime

REFITS = HEADS  # refit `k` knows nothing of the folds `k` and `k + 5`


@cache
def kept_in() -> Path:
    """A folder in the result cache for whatever is made from this code and this library, and from no other."""
    package, key = Path(fuseloc.__file__).parent, hashlib.sha256()
    folders = [package / name for name in ("data", "features", "connectors", "fgga", "ensemble")]
    for folder in (*folders, Path(__file__).parent):
        for path in sorted([*folder.rglob("*.py"), *folder.rglob("*.zst")]):
            key.update(path.read_bytes())
    return results_folder() / "benchmarks" / key.hexdigest()[:16]


def kept_model(name: str, train: Callable[[], Model]) -> Model:
    if not (kept_in() / name / "model.json").exists():
        save_model(train(), kept_in() / name)
    return load_model(kept_in() / name)


@cache
def proteome_folds(organism: str) -> tuple[NDArray[np.int64], list[NDArray[np.bool_]]]:
    return test_folds(organism, with_network(organism).proteins)


@cache
def refit_library(number: int) -> Library:
    """Without two of the library's ten folds, and all relatives of those folds of yeast and human."""
    library = load_library()
    hidden = [proteome_folds(name)[1][fold] for name in ("yeast", "human") for fold in range(number, FOLDS, REFITS)]
    return library.without(np.any([library.families % REFITS == number, *hidden], axis=0))


def refit(number: int, preset: str, runtime: Runtime) -> Model:
    """With no weights for a network."""
    return kept_model(f"{preset}-{number}", lambda: sequence_model(preset, refit_library(number), runtime))


@cache
def _examples(number: int, runtime: Runtime) -> dict[str, Examples]:
    model = refit(number, "default", runtime)
    return {organism: examples(model, refit_library(number), organism, runtime) for organism in NETWORKS}


def refit_with_network(number: int, preset: str, runtime: Runtime, left_out: str = "") -> Model:
    """With the network's weights from all six organisms, or from all but one."""

    def train() -> Model:
        others = [own for organism, own in _examples(number, runtime).items() if organism != left_out]
        return with_network_weights(refit(number, preset, runtime), others)

    return kept_model(f"{preset}-{number}-network-{left_out}", train)
