import numpy as np
import pandas as pd
import pytest
from scipy.linalg import expm
from scipy.sparse import csr_array

from fuseloc.connectors.builtin import Material, netloc
from fuseloc.connectors.builtin.diffusion import diffuse
from fuseloc.connectors.registry import BUILT_IN, TRAINABLE, make_predictor
from fuseloc.data.proteins import Protein, Proteins
from fuseloc.errors import FuselocError
from tests.made_up_proteome import LOCATIONS, made_up_proteome

PLACES = list(LOCATIONS.values())
NEED_NETWORK = [name for name in TRAINABLE if BUILT_IN[name].needs_network]
WORLD = made_up_proteome()
FOLDS = WORLD.families % 4
MATERIAL = Material(WORLD.proteins, WORLD.network, WORLD.vectors)
each_predictor = pytest.mark.parametrize("name", TRAINABLE)


def predict(name, labels, material=MATERIAL, folds=FOLDS):
    return make_predictor(name, material).fit(labels, PLACES, folds).predict(support=True)


def accuracy(evidence, classes):
    return np.mean(
        evidence.scores.to_numpy().argmax(axis=1) == pd.Series(classes, WORLD.proteins.ids)[evidence.scores.index]
    )


def with_sequences(changes):
    records = [
        protein._replace(sequence=changes.get(row, protein.sequence)) for row, protein in enumerate(WORLD.proteins)
    ]
    return Material(Proteins(records), WORLD.network, WORLD.vectors)


@each_predictor
@pytest.mark.parametrize("softness", [0, 0.3])
def test_it_learns_from_hard_and_soft_labels(name, softness):
    labels = WORLD.labels * (1 - softness) + softness / 3
    labels[::3] = np.nan
    evidence = predict(name, labels)
    assert len(evidence.scores) > 130 and accuracy(evidence, WORLD.classes) > 0.8
    assert ((evidence.scores > 0) & (evidence.scores < 1)).all(axis=None)


@each_predictor
def test_shuffled_labels_give_chance(name):
    shuffles = [np.random.default_rng(seed).permutation(len(FOLDS)) for seed in range(3)]
    found = [accuracy(predict(name, WORLD.labels[order]), WORLD.classes[order]) for order in shuffles]
    assert 0.2 < np.mean(found) < 0.43


@each_predictor
@pytest.mark.parametrize("other", [[0, 1, 1], [np.nan] * 3, [np.nan, 0.5, np.nan]])
def test_a_label_reaches_other_rows_but_not_its_own(name, other):
    labels = WORLD.labels
    labels[40:60, 2] = np.nan
    before = predict(name, labels).scores
    labels[0] = other
    change = (predict(name, labels).scores - before).abs().max(axis=1)
    assert change["p000"] < 2e-5 and change.max() > 1e-3


@each_predictor
def test_identical_sequences_do_not_vouch_for_each_other(name):
    twin = next(row for row in WORLD.network[[0]].indices if FOLDS[row] != FOLDS[0])
    material, labels = with_sequences({twin: WORLD.proteins.sequences[0]}), WORLD.labels
    before = predict(name, labels, material).scores.loc["p000"]
    labels[twin] = 1 - labels[twin]
    assert np.allclose(predict(name, labels, material).scores.loc["p000"], before, rtol=0, atol=2e-5)


@pytest.mark.parametrize("name", [*TRAINABLE, "netloc of low rank"])
def test_the_order_of_proteins_changes_nothing(name, monkeypatch):
    if name not in TRAINABLE:
        name = "netloc"
        monkeypatch.setattr(netloc, "_RANK", 20)

    def in_order(order):
        material = Material(WORLD.proteins.take(order), WORLD.network[order][:, order], WORLD.vectors[order])
        return predict(name, WORLD.labels[order], material, FOLDS[order])

    first, second = in_order(np.arange(len(FOLDS))), in_order(np.random.default_rng(0).permutation(len(FOLDS)))
    assert first.scores.equals(second.scores.sort_index()) and accuracy(first, WORLD.classes) > 0.8
    if first.support is not None:
        assert first.support.equals(second.support.sort_values("id", kind="stable", ignore_index=True))


@each_predictor
def test_no_labels_is_no_call(name):
    evidence = predict(name, WORLD.labels * np.nan)
    assert evidence.scores.empty and evidence.reason("p000").startswith("no known")


@each_predictor
@pytest.mark.parametrize("sequences", [["M"], ["M", "M"], ["", "MK", "XXX"]])
def test_the_smallest_proteomes(name, sequences):
    count = len(sequences)
    proteins = Proteins([Protein(str(row), sequence) for row, sequence in enumerate(sequences)])
    material = Material(proteins, csr_array(1 - np.eye(count, dtype=np.float32)), np.zeros((count, 4)))
    evidence = predict(name, np.eye(count, 3), material, np.arange(count))
    assert np.isfinite(evidence.scores).all(axis=None)
    assert sorted([*evidence.scores.index, *evidence.reasons]) == proteins.ids


@pytest.mark.parametrize("name", NEED_NETWORK)
def test_outside_the_network_is_no_call(name):
    edges = WORLD.network.toarray()
    edges[5] = edges[:, 5] = 0
    evidence = predict(name, WORLD.labels, Material(WORLD.proteins, csr_array(edges)))
    assert evidence.reasons == {"p005": "not in the network"}
    with pytest.raises(FuselocError, match="needs --network"):
        make_predictor(name, Material(WORLD.proteins))


def test_support_names_known_partners_and_homologues():
    labels = WORLD.labels
    labels[[1, 3, 4]] = np.nan
    homology = predict("homology", labels)
    assert homology.support.query("id == 'p000'")[["other", "weight"]].to_numpy().tolist() == [["p002", 1]]
    assert homology.reasons == {"p005": "no known homologue"}
    partners = predict("netloc", labels).support
    rows, others = (partners[column].str[1:].astype(int).to_numpy() for column in ("id", "other"))
    assert WORLD.network[rows, others].all() and not {1, 3, 4} & set(others) and np.bincount(rows).max() == 5


def test_no_sequence_is_no_call():
    assert predict("pair-svm", WORLD.labels, with_sequences({7: ""})).reasons == {"p007": "no sequence"}


def test_diffusion_is_the_matrix_exponential():
    edges = WORLD.network.toarray()
    edges[0, 1:] = edges[1:, 0] = 0.7  # a hub
    taus = (0.01, 0.1, 1.0)
    expected = [expm(tau * (edges - np.diag(edges.sum(axis=1)))) @ WORLD.labels for tau in taus]
    assert np.allclose(diffuse(csr_array(edges), WORLD.labels, taus), expected, atol=1e-4)
