"""Puts a model together, from all of the library or from the part that a benchmark leaves."""

import hashlib
import inspect
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.training import heads as heads_module
from benchmarks.training.detector import train_detector
from benchmarks.training.heads import Tasks, common_terms, train_heads
from benchmarks.training.presets import DESIGNS, Reader
from benchmarks.training.revision import fit_revision
from benchmarks.training.vectors import embedder_of, vectors_of
from fuseloc.connectors.builtin import sequence
from fuseloc.connectors.builtin.sequence import FoldHeads, Perceptron
from fuseloc.data.library import Library
from fuseloc.data.storage.cache import results_folder
from fuseloc.data.storage.outputs import atomic_file
from fuseloc.ensemble.model.files import load_model
from fuseloc.ensemble.model.fused import HEADS, LibraryParts, Model, SecondReading
from fuseloc.ensemble.steps.reading import doubt
from fuseloc.ensemble.steps.seeds import TRUST_FEATURES
from fuseloc.fgga.fused import likelihood
from fuseloc.runtime import Runtime

_FEWEST_FOR_NETWORK = 300  # proteins with a term, for partners to be asked about it
_READ_AGAIN, _SECOND_SHARE = 0.5, 0.6  # the share of proteins that the larger model reads, and of its log odds


def _heads(library: Library, tasks: Tasks, reader: Reader, runtime: Runtime) -> FoldHeads:
    """Kept in the result cache, under everything that they are made from, the training code included."""
    key = hashlib.sha256(embedder_of(reader).cache_settings.encode())
    for array in (tasks.labels, library.hidden, library.families):
        key.update(array.tobytes())
    for module in (heads_module, sequence, likelihood):
        key.update(inspect.getsource(module).encode())
    path: Path = results_folder() / "heads" / f"{key.hexdigest()[:24]}.npz"
    if not path.exists():
        trained = train_heads(library, tasks, reader, runtime)
        with atomic_file(path) as partial, partial.open("wb") as file:
            np.savez(file, *zip(*trained.heads, strict=True))
    return FoldHeads([Perceptron(*parts) for parts in zip(*np.load(path).values(), strict=True)])


def sequence_model(preset: str, library: Library, runtime: Runtime) -> Model:
    """Heads, the weights of annotations, and thresholds, all from the library's rows that are not hidden.

    Its detector flags nothing; `with_detector` adds one.
    """
    design, tasks = DESIGNS[preset], Tasks.of(library)
    embedder, about = embedder_of(design.first), {"preset": preset, "proteins": int((~library.hidden).sum())}
    silent = Perceptron(np.zeros((embedder.width + 3, 1)), np.zeros(1), np.zeros((1, 2)), np.zeros(2))
    parts = LibraryParts(
        library.name, design.close_only, None, FoldHeads([silent] * HEADS), np.ones(2),
        tuple(common_terms(library, _FEWEST_FOR_NETWORK).nodes), np.zeros(len(TRUST_FEATURES)),
    )  # fmt: skip
    heads = _heads(library, tasks, design.first, runtime)
    model = Model(
        embedder, tasks.graph, heads, None, tasks.base_odds, about=about | {"terms": len(tasks.graph)}, library=parts
    )
    if design.second:
        rows = np.flatnonzero(~library.hidden)[::8]
        vectors = vectors_of(design.first, [library.sequences[row] for row in rows], runtime)
        odds = model.odds(
            heads, vectors, library.families[rows] % HEADS, library.table["kingdom"].to_numpy(object)[rows]
        )
        least = float(np.quantile(doubt(model, odds), 1 - _READ_AGAIN))
        second = _heads(library, tasks, design.second, runtime)
        parts = parts._replace(second=SecondReading(embedder_of(design.second), second, least, _SECOND_SHARE))
    revision, thresholds = fit_revision(replace(model, library=parts), library, runtime)
    return replace(model, thresholds=thresholds, library=parts._replace(revision=revision))


def with_detector(model: Model, library: Library, runtime: Runtime, held_out: int | None = None) -> Model:
    detector, above = train_detector(library, DESIGNS[model.about["preset"]], runtime, held_out)
    return replace(model, library=model.library._replace(detector=detector, foreign_above=above))


def with_shipped_weights(model: Model, preset: str) -> Model:
    """With the detector and the weights of the network and the tools from a shipped model."""
    shipped = load_model(preset=preset)
    kept = {name: getattr(shipped.library, name) for name in ("detector", "foreign_above", "network_terms", "trust")}
    return replace(model, weights=shipped.weights, library=model.library._replace(**kept))
