"""The learned models of sorting signals, which score a protein from the backbone's states (docs/signals.md)."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuseloc.data.storage.cache import ResultCache
from fuseloc.features.language_model.backbone import Backbone
from fuseloc.features.language_model.checkpoints import GRAPH_VERSION
from fuseloc.features.signals.convolution import ConvolutionalNetwork, Floats
from fuseloc.features.signals.descriptors import DESCRIPTOR_RANGE
from fuseloc.features.signals.physics import residues
from fuseloc.features.signals.segments import membrane_segments

WEIGHTS = Path(__file__).with_name("weights")
BACKBONES = {
    "default": Backbone("facebook/esm2_t12_35M_UR50D", (2, 4, 6), 192, 192),
    "fast": Backbone("facebook/esm2_t6_8M_UR50D", (2,), 48, 12),
}
PEPTIDES = ("signal peptide", "mitochondrial transit peptide", "plastid transit peptide")
MEMBRANE_TYPES = ("transmembrane", "gpi-anchored", "peripheral", "soluble")
LONGEST_PEPTIDE, LONGEST_SIGNAL = 110, 60  # residues, of any of PEPTIDES and of a signal peptide
KIND_REACH, ANCHOR_REACH = 50, 30  # the first residues, which tell a peptide's kind; the last, which tell a GPI anchor
_NO_PERCEPTRON = np.log([0.25, 0.25, 0.1, 0.4], dtype=np.float32)
_SCORES_VERSION = 1  # raise it when `SignalModel.scores` changes, so that caches start again


class SignalScores(NamedTuple):
    """What the models say of one protein, or of several with a row each, before anything is called."""

    peptides: Floats  # the log-odds of each of PEPTIDES against none
    sites: Floats  # the likeliest last residue of each
    membrane: Floats  # the logits of MEMBRANE_TYPES, from the pooled states
    anchor: Floats  # the log-odds of a GPI anchor, from the last residues
    segments: Floats  # as `membrane_segments` gives them

    def to_bytes(self) -> bytes:
        return np.concatenate([*self[:-1], self.segments.ravel()], dtype="<f4").tobytes()

    @classmethod
    def from_bytes(cls, packed: bytes) -> "SignalScores":
        values = np.frombuffer(packed, "<f4")
        return cls(values[:3], values[3:6], values[6:10], values[10:11], values[11:].reshape(-1, 3))


class MembraneHead(NamedTuple):
    """A perceptron from a protein's pooled states and its descriptors to the logits of MEMBRANE_TYPES."""

    centre: Floats
    spread: Floats
    hidden: Floats
    hidden_bias: Floats
    outputs: Floats
    output_bias: Floats

    def logits(self, pooled: NDArray, descriptors: Floats) -> Floats:
        standard = (np.concatenate([pooled, descriptors]) - self.centre) / self.spread
        standard[len(pooled) :] = np.minimum(np.maximum(standard[len(pooled) :], -DESCRIPTOR_RANGE), DESCRIPTOR_RANGE)
        return np.maximum(standard @ self.hidden + self.hidden_bias, 0) @ self.outputs + self.output_bias


def cleavage_logits(outputs: Floats, site_prior: Floats) -> Floats:
    """For each residue and each of PEPTIDES, the log-odds that such a peptide ends there, against having none."""
    start = outputs[:KIND_REACH, len(PEPTIDES) :]
    return outputs[:, : len(PEPTIDES)] + site_prior[: len(outputs)] + start.sum(axis=0) / len(start)


@dataclass(frozen=True)
class SignalModel:
    """The models that read one backbone."""

    backbone: Backbone
    peptide: ConvolutionalNetwork  # on the N terminus; for each of PEPTIDES a score of the site, then one of the kind
    site_prior: Floats  # the log frequency of each length, for each of PEPTIDES
    cleavage: ConvolutionalNetwork  # on the N terminus; a second score of a signal peptide's site
    topology: ConvolutionalNetwork  # on the whole protein; the log-odds of a helix, a strand and a GPI anchor
    membrane: MembraneHead

    def scores(self, sequence: str, states: Floats, pooled: NDArray, descriptors: Floats) -> SignalScores:
        """Scores one protein.

        Args:
            sequence: At least one residue.
            states: Those of the last layer of `backbone`.
            pooled: `backbone.pooled` of the sequence.
            descriptors: Its row of `signal_features`.

        Returns:
            Scores that do not depend on the organism, nor on whether the protein is whole.
        """
        return self._scores(sequence, states, self.membrane.logits(pooled, descriptors))

    def scores_from_letters(self, sequence: str) -> SignalScores:
        """Scores a protein without the language model, and so without the perceptron."""
        return self._scores(sequence, np.empty((0, len(self.peptide.from_states)), np.float32), _NO_PERCEPTRON)

    def _scores(self, sequence: str, states: Floats, membrane: Floats) -> SignalScores:
        codes, first = residues(sequence), self.backbone.first
        start = self.peptide.scores(codes[:LONGEST_PEPTIDE], states[: min(first, LONGEST_PEPTIDE)], first)
        logits = cleavage_logits(start, self.site_prior).T.copy()
        best, sites = logits.max(axis=1), logits.argmax(axis=1)
        peptides = best + np.log(np.exp(logits - best[:, None]).sum(axis=1))
        if peptides[0] > 0:  # otherwise no signal peptide can be called
            second = self.cleavage.scores(codes[:LONGEST_SIGNAL], states[: min(first, LONGEST_SIGNAL)], first)
            sites[0] = (logits[0, :LONGEST_SIGNAL] + second[:, 0]).argmax()
        along = self.topology.scores(codes, states, first)
        end = along[-ANCHOR_REACH:, 2:]
        return SignalScores(
            peptides,
            sites.astype(np.float32) + 1,
            membrane,
            end.sum(axis=0) / len(end),
            membrane_segments(along),
        )

    def is_fed_by(self, backbone: Backbone) -> bool:
        """Whether a pass of that backbone has all that this model reads: it may only add deeper layers."""
        own = self.backbone
        return own == Backbone(backbone.name, backbone.layers[: len(own.layers)], backbone.first, backbone.last)

    def save(self, path: Path) -> None:
        parts = {name: getattr(self, name) for name in ("peptide", "cleavage", "topology", "membrane")}
        arrays = {f"{name}.{field}": array for name, part in parts.items() for field, array in part._asdict().items()}
        arrays["membrane.hidden"] = self.membrane.hidden.astype(np.float16)  # most of the file
        np.savez(path, site_prior=self.site_prior, **arrays)


def model_name(backbone: Backbone) -> str:
    """The key of BACKBONES whose signal model goes with a backbone: `fast` for any cut of its small ESM-2."""
    return "fast" if backbone.name == BACKBONES["fast"].name else "default"


@cache
def shipped_model(name: str) -> SignalModel:
    with np.load(WEIGHTS / f"{name}.npz") as arrays:

        def part(prefix: str, fields: tuple[str, ...]) -> list[Floats]:
            return [arrays[f"{prefix}.{field}"].astype(np.float32) for field in fields]

        return SignalModel(
            BACKBONES[name],
            ConvolutionalNetwork(*part("peptide", ConvolutionalNetwork._fields)),
            arrays["site_prior"],
            ConvolutionalNetwork(*part("cleavage", ConvolutionalNetwork._fields)),
            ConvolutionalNetwork(*part("topology", ConvolutionalNetwork._fields)),
            MembraneHead(*part("membrane", MembraneHead._fields)),
        )


@cache
def _cache_settings(name: str) -> str:
    weights = hashlib.sha256((WEIGHTS / f"{name}.npz").read_bytes()).hexdigest()
    return f"{BACKBONES[name]} {GRAPH_VERSION} {_SCORES_VERSION} {weights}"


def scores_cache(name: str) -> ResultCache:
    """A shipped model's `SignalScores`, by the digest of the sequence."""
    return ResultCache("signals", _cache_settings(name))
