"""Trains the models of sorting signals, and writes them into the package.

python -m benchmarks.build_signals [default] [fast]
"""

import argparse
from functools import cache, partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit, softmax

from benchmarks.signal_fitting import AdamW, Example, Schedule, StateScale, fit_network
from benchmarks.signal_sets import NOT_SORTED, all_proteins, samples, states_of, training_rows
from fuseloc.ensemble.model.files import load_model
from fuseloc.features.language_model.embedding import Embedder
from fuseloc.features.signals.convolution import ConvolutionalNetwork, Floats
from fuseloc.features.signals.physics import residues
from fuseloc.features.signals.scoring import (
    ANCHOR_REACH,
    BACKBONES,
    KIND_REACH,
    LONGEST_PEPTIDE,
    LONGEST_SIGNAL,
    MEMBRANE_TYPES,
    PEPTIDES,
    WEIGHTS,
    MembraneHead,
    SignalModel,
    cleavage_logits,
)
from fuseloc.runtime import running

PEPTIDE_SCHEDULE = Schedule(width=32, blocks=5, epochs=12, rate=6e-3, blind=0.2)
CLEAVAGE_SCHEDULE = Schedule(width=32, blocks=3, epochs=24, rate=1e-2, decay=0.3, dropout=0.6, blind=0.3)
TOPOLOGY_SCHEDULE = Schedule(width=32, blocks=5, epochs=4, rate=6e-3, blind=0.2)
WITHOUT_PLASTIDS = ("Metazoa", "Fungi")
_UNKNOWN, _OUTSIDE, _HELIX, _STRAND = -1, 0, 1, 2
_CLASSES = np.full(256, _UNKNOWN)
_CLASSES[residues("12HhBb")] = _OUTSIDE, _OUTSIDE, _HELIX, _HELIX, _STRAND, _STRAND
_HELIX_CORE = 17  # residues
_SIGNAL_REACH = 35  # residues that may be a signal peptide, where none is annotated
_LONG_SIGNAL = 30  # residues
_SOLUBLE = 3000  # of the soluble proteins with states, which would otherwise take most of the time
_WITHOUT_STATES = 3000  # further proteins, from which the topology network learns to read the middles
_ANCHOR_WEIGHT = 3  # of a GPI-anchored protein, as they are rare


@cache
def state_scale(name: str) -> StateScale:
    some = all_proteins()["sequence"][samples()["random"]].head(200)
    states = np.vstack([states_of(BACKBONES[name], sequence) for sequence in some], dtype=np.float32)
    return StateScale(states.mean(axis=0), states.std(axis=0))


@cache
def _packed(name: str, sequence: str) -> NDArray[np.int8]:
    return state_scale(name).packed(states_of(BACKBONES[name], sequence))


def _peptide_gradient(
    allowed: NDArray[np.bool_],
    may_lack: bool,
    site: int,
    has_plastids: bool,
    prior: Floats,
    outputs: Floats,
    random: np.random.Generator,
) -> Floats:
    """Of the negative log-probability of an annotated site, or else of all that the protein's location allows."""
    logits = cleavage_logits(outputs, prior).astype(float)
    if not has_plastids and random.random() < 0.25:  # users name the organism only at times
        logits[:, -1] = -np.inf
    odds = np.exp(logits)
    by_logits = odds / (1 + odds.sum())
    if site:
        by_logits[site - 1] -= allowed
    else:
        by_logits -= odds * allowed / (may_lack + (odds * allowed).sum())
    gradient = np.zeros_like(outputs)
    gradient[:, : len(PEPTIDES)] = by_logits
    gradient[:KIND_REACH, len(PEPTIDES) :] = by_logits.sum(axis=0) / min(KIND_REACH, len(outputs))
    return gradient


def _must_be_secretory(proteins: pd.DataFrame) -> pd.Series:
    """GPI-anchored proteins, and those held in the ER's lumen, have a signal peptide even if none is annotated."""
    in_er = proteins["compartments"].str.contains("Endoplasmic", na=False) | proteins["motifs"].str.contains(
        ":ER", na=False
    )
    retained = in_er & proteins["sequence"].str.contains("[KHR][DE]EL$") & (proteins["membrane"] != "transmembrane")
    return proteins["peptide"].isna() & (retained | (proteins["membrane"] == "gpi-anchored"))


def _allowed_peptides(protein: pd.Series) -> NDArray[np.bool_]:
    """Unannotated is not negative: a protein may have any peptide that leads where it was found."""
    if pd.notna(protein.peptide):
        return np.array(PEPTIDES) == protein.peptide
    if pd.isna(protein.compartments):
        return np.array([not protein.start_known, True, True])
    found = set(protein.compartments.split(";"))
    secretory = not protein.start_known and bool(found - {"Cytoplasm", "Nucleus", "Mitochondrion", "Plastid"})
    return np.array([secretory, "Mitochondrion" in found, "Plastid" in found])


def fit_peptides(name: str, proteins: pd.DataFrame) -> tuple[ConvolutionalNetwork, Floats]:
    """The network for the N terminus, and the prior of each peptide's length."""
    proteins = proteins[~(proteins["site"] > LONGEST_PEPTIDE)]
    proteins = proteins[(proteins["peptide"] != PEPTIDES[0]) | (proteins.groupby("cluster").cumcount() < 4)]
    sites = [proteins["site"][proteins["peptide"] == kind].astype(int) for kind in PEPTIDES]
    proteins = proteins.assign(peptide=proteins["peptide"].mask(_must_be_secretory(proteins), PEPTIDES[0]))
    # Long signal peptides are few, and are the ones that pass for a membrane anchor or a transit peptide.
    long = proteins[(proteins["peptide"] == PEPTIDES[0]) & (proteins["site"] > _LONG_SIGNAL)]
    proteins = pd.concat([proteins, long, long])
    shares = np.array([np.bincount(ends - 1, minlength=LONGEST_PEPTIDE) / len(ends) for ends in sites])
    prior = np.log(gaussian_filter1d(shares, 3) + 1e-4).T.astype(np.float32, order="C")
    first, examples = BACKBONES[name].first, []
    for protein in proteins.fillna({"site": 0}).itertuples():
        allowed, has_plastids = _allowed_peptides(protein), protein.kingdom not in WITHOUT_PLASTIDS
        if not allowed.all():
            gradient = partial(
                _peptide_gradient, allowed, pd.isna(protein.peptide), int(protein.site), has_plastids, prior
            )
            states = _packed(name, protein.sequence)[: min(first, LONGEST_PEPTIDE)]
            examples.append(Example(residues(protein.sequence[:LONGEST_PEPTIDE]), states, gradient))
    return fit_network(examples, 2 * len(PEPTIDES), first, state_scale(name), PEPTIDE_SCHEDULE), prior


def _cleavage_gradient(site: int, outputs: Floats, random: np.random.Generator) -> Floats:
    gradient = softmax(outputs, axis=0)
    gradient[site - 1] -= 1
    return gradient


def fit_cleavage(name: str, proteins: pd.DataFrame) -> ConvolutionalNetwork:
    """A second opinion on where a signal peptide ends, from a network that learns nothing else."""
    proteins = proteins[(proteins["peptide"] == PEPTIDES[0]) & (proteins["site"] <= LONGEST_SIGNAL)]
    first, examples = BACKBONES[name].first, []
    for sequence, site in zip(proteins["sequence"], proteins["site"].astype(int), strict=True):
        states = _packed(name, sequence)[: min(first, LONGEST_SIGNAL)]
        examples.append(Example(residues(sequence[:LONGEST_SIGNAL]), states, partial(_cleavage_gradient, site)))
    return fit_network(examples, 1, first, state_scale(name), CLEAVAGE_SCHEDULE)


def _topology_gradient(
    classes: NDArray, helix_from: int | None, anchored: bool, outputs: Floats, random: np.random.Generator
) -> Floats:
    """Of the cross-entropy of the residues whose class is known, and of the GPI anchor.

    A protein that is only known to cross a membrane has its likeliest helix, after `helix_from`, taken as true.
    """
    if helix_from is not None and len(classes) >= helix_from + _HELIX_CORE:
        start = helix_from + np.convolve(outputs[helix_from:, 0], np.ones(_HELIX_CORE), "valid").argmax()
        classes = classes.copy()
        classes[start : start + _HELIX_CORE] = _HELIX
    gradient, known = np.zeros_like(outputs), classes != _UNKNOWN
    helix, strand = np.exp(np.minimum(outputs[:, 0], 30)), np.exp(np.minimum(outputs[:, 1], 30))
    gradient[:, 0] = known * (helix / (1 + helix + strand) - (classes == _HELIX)) / _HELIX_CORE
    gradient[:, 1] = known * (strand / (1 + helix + strand) - (classes == _STRAND)) / _HELIX_CORE
    end = outputs[-ANCHOR_REACH:, 2]
    gradient[-ANCHOR_REACH:, 2] = (expit(end.mean()) - anchored) / len(end)
    return gradient


def _topology_example(protein: pd.Series, states: NDArray[np.int8]) -> Example:
    """Signal peptides are left unknown: a segment there is dropped only once the peptide is called."""
    codes, helix_from = residues(protein.sequence), None
    peptide = int(protein.site) if protein.peptide == PEPTIDES[0] else 0
    if pd.notna(protein.per_residue):
        classes = _CLASSES[residues(protein.per_residue)]
    elif protein.membrane == "transmembrane":
        classes, helix_from = np.full(len(codes), _UNKNOWN), peptide
    else:
        classes = np.full(len(codes), _OUTSIDE)
        if pd.isna(protein.peptide) and protein.compartments not in NOT_SORTED:
            peptide = _SIGNAL_REACH
    classes[:peptide] = _UNKNOWN
    return Example(codes, states, partial(_topology_gradient, classes, helix_from, protein.membrane == "gpi-anchored"))


def fit_topology(name: str, sampled: pd.DataFrame, others: pd.DataFrame) -> ConvolutionalNetwork:
    """The network for the whole protein, from proteins with their states and from others by their letters alone."""
    sampled = sampled[sampled["per_residue"].notna() | sampled["membrane"].notna()]
    plain = sampled["membrane"].str.contains("soluble", na=False) | (sampled["class"] == "soluble")
    sampled = pd.concat([sampled[~plain], sampled[plain].drop_duplicates("cluster").head(_SOLUBLE)])
    others = others[others["membrane"].notna()].drop_duplicates("cluster").head(_WITHOUT_STATES)
    placed = sampled[sampled["class"].isin(["alpha", "beta"])]  # few, and the only ones that show where segments end
    no_states = np.empty((0, len(state_scale(name).centre)), np.int8)
    examples = [
        _topology_example(p, _packed(name, p.sequence)) for p in pd.concat([sampled, *[placed] * 3]).itertuples()
    ]
    examples += [_topology_example(p, no_states) for p in pd.concat([others, *[placed] * 5]).itertuples()]
    return fit_network(examples, 3, BACKBONES[name].first, state_scale(name), TOPOLOGY_SCHEDULE)


@cache
def embedder_of(name: str) -> Embedder:
    return load_model(preset=name).embedder


@cache
def library_vectors(name: str) -> pd.DataFrame:
    """The preset's vector of each protein of known membrane type."""
    sequences = all_proteins().dropna(subset="membrane")["sequence"]
    with running() as runtime:
        return pd.DataFrame(embedder_of(name).embed(sequences.tolist(), runtime), sequences.index)


def fit_membrane_layers(name: str, proteins: pd.DataFrame, hidden: int = 32, epochs: int = 15) -> list[Floats]:
    """A perceptron's two layers and their biases, on the vectors. `soluble|peripheral` allows either type."""
    proteins, random = proteins.dropna(subset="membrane"), np.random.default_rng(0)
    vectors = np.ascontiguousarray(library_vectors(name).loc[proteins.index])
    allowed = np.column_stack([proteins["membrane"].str.contains(kind) for kind in MEMBRANE_TYPES])
    weights = proteins.groupby("cluster")["cluster"].transform("size").to_numpy(np.float32) ** -0.5
    weights[allowed[:, 1]] *= _ANCHOR_WEIGHT
    starts = [((vectors.shape[1], hidden), 0.02), (hidden, 0), ((hidden, len(MEMBRANE_TYPES)), 0.05), (4, 0)]
    layers = [random.normal(0, size, shape).astype(np.float32) for shape, size in starts]
    batches, kept = len(vectors) // 256, np.float32(0.7)
    optimiser = AdamW(layers, epochs * batches, rate=4e-3, decay=0.5)
    for _ in range(epochs):
        for batch in np.array_split(random.permutation(len(vectors)), batches):
            inputs = vectors[batch] * (random.random((len(batch), vectors.shape[1]), np.float32) < kept) / kept
            inner = np.maximum(inputs @ layers[0] + layers[1], 0)
            predicted = softmax(inner @ layers[2] + layers[3], axis=1)
            wanted = (predicted + 1e-20) * allowed[batch]
            by_logits = (predicted - wanted / wanted.sum(axis=1, keepdims=True)) * weights[batch, None]
            by_inner = by_logits @ layers[2].T * (inner > 0)
            optimiser.step([inputs.T @ by_inner, by_inner.sum(axis=0), inner.T @ by_logits, by_logits.sum(axis=0)])
    return layers


def membrane_head(embedder: Embedder, layers: list[Floats]) -> MembraneHead:
    """The perceptron with the projection multiplied into it, so that it serves any model with this backbone."""
    components, descriptors = np.vsplit(layers[0], [len(embedder.axis_scales)])
    hidden = np.vstack([(embedder.axes * embedder.axis_scales) @ components, descriptors], dtype=np.float32)
    return MembraneHead(embedder.centre, embedder.spread, hidden, *layers[1:])


def fit_signals(name: str, fold: int | None = None) -> SignalModel:
    """The models for one of BACKBONES, from all proteins or from those that share no cluster with a fold."""
    proteins, sampled = all_proteins()[training_rows(fold)], samples().any(axis=1)[training_rows(fold)]
    return SignalModel(
        BACKBONES[name],
        *fit_peptides(name, proteins[sampled | _must_be_secretory(proteins)]),
        fit_cleavage(name, proteins[sampled]),
        fit_topology(name, proteins[sampled], proteins[~sampled]),
        membrane_head(embedder_of(name), fit_membrane_layers(name, proteins)),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(BACKBONES))
    WEIGHTS.mkdir(exist_ok=True)
    for name in parser.parse_args().names:
        with running(1):
            fit_signals(name).save(WEIGHTS / f"{name}.npz")
        print(f"{name}: {(WEIGHTS / f'{name}.npz').stat().st_size / 1e6:.2f} MB")
