"""The labelled proteins that models are trained on, with their homology clusters."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache, reduce

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.datasets import DATA
from fuseloc.data.known import Known
from fuseloc.data.locations import COMPARTMENTS
from fuseloc.data.proteins import Protein, Proteins, accession
from fuseloc.ensemble.inputs import Inputs, load_inputs
from fuseloc.ensemble.sources import Sources

GO_LABELS = {"yeast": DATA / "yeast/sgd.2025.gaf.gz", "human": DATA / "human/go_annotations.tsv.gz"}
NETWORKS = {"yeast": DATA / "yeast/biogrid_physical.tsv.gz", "human": DATA / "human/biogrid_all_2024.tsv.gz"}


@dataclass(frozen=True)
class Corpus:
    inputs: Inputs
    clusters: NDArray[np.int64]
    folds: NDArray[np.int64]  # ten, by cluster

    def take(self, rows: NDArray) -> "Corpus":
        rows = np.arange(len(self.folds))[rows]
        return Corpus(self.inputs.take(rows), self.clusters[rows], self.folds[rows])

    def knowing(self, known: Known) -> "Corpus":
        return replace(self, inputs=replace(self.inputs, known=known))

    def without(self, clusters: Collection[int]) -> "Corpus":
        """The same proteins, with no label in these clusters."""
        return self.knowing(self.inputs.known.without(np.isin(self.clusters, list(clusters))))


@cache
def _cluster_table() -> pd.DataFrame:
    return pd.read_csv(DATA / "clusters.tsv.gz", sep="\t", index_col=["set", "id"], keep_default_na=False).sort_index()


def clustered(name: str, inputs: Inputs) -> Corpus:
    table = _cluster_table().loc[name].loc[list(map(accession, inputs.proteins.ids))]
    return Corpus(inputs, table["cluster"].to_numpy(), table["fold"].to_numpy())


def _by_compartment(name: str, ids: pd.Series, sequences: pd.Series, table: pd.DataFrame) -> Corpus:
    places = np.array([place for location, place in COMPARTMENTS.places.items() if location in table])
    marks = table[[location for location in COMPARTMENTS.locations if location in table]].to_numpy(bool)
    known = Known([frozenset(places[row].tolist()) for row in marks], [frozenset(places.tolist())] * len(table))
    return clustered(name, load_inputs(Proteins(list(map(Protein, ids, sequences))), Sources())).knowing(known)


@cache
def swissprot_table() -> pd.DataFrame:
    return pd.read_csv(DATA / "swissprot/deeploc2_cv.csv.gz", keep_default_na=False)


@cache
def swissprot() -> Corpus:
    table = swissprot_table()
    return _by_compartment("swissprot", table["ACC"], table["Sequence"], table)


def hpa_test() -> Corpus:
    table = pd.read_csv(DATA / "swissprot/hpa_test.csv.gz").drop(columns=["Lysosome/Vacuole", "Peroxisome"])
    return _by_compartment("hpa", table["sid"], table["fasta"], table)


def proteome(organism: str, **sources) -> Corpus:
    return clustered(
        organism, load_inputs(DATA / organism / "proteome.fasta.gz", Sources(organism=organism, **sources))
    )


@cache
def go_labelled(organism: str) -> Corpus:
    """A proteome with its GO annotations and its network."""
    return proteome(organism, known=GO_LABELS[organism], network=NETWORKS[organism])


def merged(parts: list[Corpus]) -> Corpus:
    """One protein for each labelled sequence, which has the labels of all its copies."""
    copies: dict[str, list[tuple[Corpus, int]]] = {}
    for part in parts:
        for row in np.flatnonzero(part.inputs.known.labelled):
            copies.setdefault(part.inputs.proteins.sequences[row], []).append((part, row))
    each = [reduce(Known.__or__, (part.inputs.known.take([row]) for part, row in own)) for own in copies.values()]
    known = Known([one.places[0] for one in each], [one.scopes[0] for one in each])
    proteins = Proteins([Protein(str(number), sequence) for number, sequence in enumerate(copies)])
    clusters, folds = np.array([(part.clusters[row], part.folds[row]) for (part, row), *_ in copies.values()]).T
    return Corpus(load_inputs(proteins, Sources()), clusters, folds).knowing(known)
