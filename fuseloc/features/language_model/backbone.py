"""Runs the language model on one protein, and pools its states into a vector."""

import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from fuseloc.data.storage.cache import models_folder
from fuseloc.data.storage.outputs import atomic_file
from fuseloc.errors import FuselocError
from fuseloc.features.language_model.checkpoints import CHECKPOINTS, GRAPH_VERSION, converted_graph

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

POOLING = ("mean", "first 25", "last 5", "max")
LONGEST_CUT = 1022
_START, _END, _FIRST_RESIDUE = 0, 2, 4
_RESIDUES = b"LAGVSERTIDPKQNFYMHWCXBUZO"
_TOKENS = np.full(256, _FIRST_RESIDUE + _RESIDUES.index(b"X"))
_TOKENS[list(_RESIDUES)] = _FIRST_RESIDUE + np.arange(len(_RESIDUES))
_loading = threading.Lock()


@dataclass(frozen=True)
class Backbone:
    """Which ESM-2 is run, which of its layers are read, and how much of a long protein it sees."""

    name: str
    layers: tuple[int, ...]
    first: int  # residues kept from the N terminus
    last: int  # and from the C terminus

    def __post_init__(self) -> None:
        layers_exist = self.layers and set(self.layers) <= set(range(1, CHECKPOINTS[self.name].depth + 1))
        if not (layers_exist and self.first > 0 and 0 < self.last <= LONGEST_CUT - self.first):
            raise ValueError(f"{self.name} cannot be run with these layers and this cut")

    @property
    def width(self) -> int:
        return len(self.layers) * len(POOLING) * CHECKPOINTS[self.name].width

    def cut(self, sequence: str) -> str:
        """The residues that the model sees: both ends of the sequence, where the sorting signals are."""
        if len(sequence) <= self.first + self.last:
            return sequence
        return sequence[: self.first] + sequence[-self.last :]

    def session(self, folder: str | None = None) -> "InferenceSession":
        with _loading:
            return _session(self.name, self.layers, folder)

    def states(self, sequence: str, folder: str | None = None) -> list[NDArray[np.float32]]:
        """For each layer read, a standardised vector for each residue of the cut."""
        residues = _TOKENS[np.frombuffer(self.cut(sequence).encode(), np.uint8)]
        # One protein a call: quantisation takes its scale from the batch, so other proteins would change the result.
        tokens = np.concatenate([[_START], residues, [_END]])[None]
        return [layer[0, 1:-1] for layer in self.session(folder).run(None, {"tokens": tokens})]

    def pooled(self, sequence: str, folder: str | None = None) -> NDArray[np.float16]:
        return pool(self.states(sequence, folder))


def pool(states: Sequence[NDArray[np.float32]]) -> NDArray[np.float16]:
    """Each layer's states, summarised in the ways of POOLING."""
    parts = [
        part
        for layer in states
        for part in (layer.mean(axis=0), layer[:25].mean(axis=0), layer[-5:].mean(axis=0), layer.max(axis=0))
    ]
    return np.concatenate(parts).astype(np.float16)


@lru_cache(maxsize=3)
def _session(name: str, layers: tuple[int, ...], folder: str | None) -> "InferenceSession":
    # ONNX Runtime 1.29 and later queue a device id as they are imported. This runs in each Dask worker too.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a protein for each core is faster than all cores on one protein
    options.log_severity_level = 3
    stem = f"{name.split('/')[1]}-{CHECKPOINTS[name].revision[:8]}-layers-{'-'.join(map(str, layers))}"
    kept = models_folder() / f"{stem}-v{GRAPH_VERSION}.onnx"
    with suppress(Exception):  # not converted yet, or cut short; ONNX Runtime's errors share no other base class
        return onnxruntime.InferenceSession(kept.read_bytes(), options, providers=["CPUExecutionProvider"])
    graph = converted_graph(name, layers, folder)
    with suppress(FuselocError), atomic_file(kept) as partial:
        partial.write_bytes(graph)
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
