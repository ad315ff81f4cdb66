"""A small proteome in which sequence, homology, vectors and network all tell of three locations."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from fuseloc.data.location_names import MITOCHONDRION, NUCLEUS
from fuseloc.data.ontology import CYTOPLASM
from fuseloc.data.proteins import Protein, Proteins
from fuseloc.features.composition import RESIDUES

LOCATIONS = {"Cytoplasm": CYTOPLASM, "Nucleus": NUCLEUS, "Mitochondrion": MITOCHONDRION}
FAMILY = 3  # consecutive proteins that are homologues


def random_sequence(random, length, favoured=""):
    return "".join(random.choice(list(RESIDUES + favoured), length))


def mutated(random, sequence, share):
    return "".join(random.choice(list(RESIDUES)) if random.random() < share else residue for residue in sequence)


class Proteome(NamedTuple):
    proteins: Proteins
    classes: np.ndarray
    network: csr_array
    vectors: np.ndarray

    @property
    def labels(self):
        return np.eye(len(LOCATIONS), dtype=np.float32)[self.classes]

    @property
    def families(self):
        return np.arange(len(self.classes)) // FAMILY


def made_up_proteome(families=45):
    random = np.random.default_rng(0)
    classes = np.repeat(np.arange(families) % len(LOCATIONS), FAMILY)
    founders = [random_sequence(random, 120, ("DDEE", "KKPP", "LLFF")[kind]) for kind in classes[::FAMILY]]
    sequences = [mutated(random, founder, 0.15) for founder in founders for _ in range(FAMILY)]
    chance = np.where(classes[:, None] == classes, 0.15, 0.01)
    edges = np.triu(random.random(chance.shape) < chance, 1)
    vectors = random.standard_normal((len(classes), 12)) + 3 * np.eye(12)[classes]
    proteins = Proteins([Protein(f"p{row:03}", sequence) for row, sequence in enumerate(sequences)])
    return Proteome(proteins, classes, csr_array(edges | edges.T, dtype=np.float32), vectors)
