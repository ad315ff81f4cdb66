"""The reference proteomes, with their networks, and the library's labels for their proteins."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.datasets import DATA
from benchmarks.training.heads import PLACES, labels_of
from fuseloc.data.known import Labels
from fuseloc.data.library import FOLDS, Library, load_library
from fuseloc.data.library.annotations import CURATED, EXPERIMENT, OBSERVED, UNIPROT
from fuseloc.data.organisms import ORGANISMS
from fuseloc.data.proteins import Protein, Proteins, accession
from fuseloc.ensemble.folds import merged_groups
from fuseloc.ensemble.inputs import Inputs, load_inputs
from fuseloc.ensemble.sources import Sources
from fuseloc.ensemble.steps.homologues import Homologues
from fuseloc.fgga.graph import TermGraph

GO_LABELS = {"yeast": DATA / "yeast/sgd.2025.gaf.gz", "human": DATA / "human/go_annotations.tsv.gz"}
NETWORKS = {"yeast": DATA / "yeast/biogrid_physical.tsv.gz", "human": DATA / "human/biogrid_all_2024.tsv.gz"}
NETWORKS |= {name: DATA / f"library/networks/{name}.tsv.gz" for name in ("mouse", "fly", "pombe", "arabidopsis")}


def species_rows(organism: str) -> NDArray[np.bool_]:
    """The library's proteins of a species, in all its strains."""
    return (load_library().table["species"] == ORGANISMS[organism].species).to_numpy()


def library_proteins(rows: NDArray[np.integer]) -> Proteins:
    library = load_library()
    names = library.table["accession"].to_numpy(object)
    return Proteins([Protein(names[row], library.sequences[row]) for row in rows])


def proteome(organism: str, **sources: Any) -> Inputs:
    """The whole proteome of yeast or human, and for any other organism its proteins in the library."""
    fasta = DATA / organism / "proteome.fasta.gz"
    proteins = fasta if fasta.exists() else library_proteins(np.flatnonzero(species_rows(organism)))
    return load_inputs(proteins, Sources(organism=organism, **sources))


@cache
def with_network(organism: str) -> Inputs:
    return proteome(organism, network=NETWORKS[organism])


def library_rows(proteins: Proteins) -> NDArray[np.int64]:
    """The library's row with each protein's sequence, a curated one if there is any, or else -1."""
    library = load_library()
    order = np.argsort((library.table["compartments"] != "").to_numpy(), kind="stable")
    row_of = {library.sequences[row]: row for row in order.tolist()}
    return np.array([row_of.get(sequence, -1) for sequence in proteins.sequences])


def test_folds(name: str, proteins: Proteins) -> tuple[NDArray[np.int64], list[NDArray[np.bool_]]]:
    """Ten folds for one of the sets in clusters.tsv.gz, and for each the library rows that a test of it must hide.

    Proteins go together if they share a cluster there, or a family in the library. They take that family's fold.
    """
    library, given = load_library(), given_clusters(name, proteins)["cluster"].to_numpy()
    hits = Homologues.find(proteins.sequences, library).hits.query("family")
    in_clusters = pd.read_csv(DATA / "library/proteins.tsv.gz", sep="\t", usecols=["cluster"])
    links = pd.DataFrame({"query": range(len(given)), "cluster": given}).merge(
        in_clusters.assign(library_family=library.families)
    )
    links = pd.concat([hits, links])[["query", "library_family"]].drop_duplicates()
    rows, families = links["query"].to_numpy(), links["library_family"].to_numpy()
    groups = merged_groups(pd.factorize(given)[0], rows, families)
    keys = (
        pd.Series(families)
        .groupby(groups[rows])
        .min()
        .reindex(groups)
        .fillna(pd.Series(groups, groups).drop_duplicates())
    )
    folds = keys.to_numpy(np.int64) % FOLDS
    return folds, [np.isin(library.families, families[folds[rows] == fold]) for fold in range(FOLDS)]


def curators_labels(
    library: Library, rows: NDArray, graph: TermGraph, terms: list[str], or_experiments: bool
) -> Labels:
    """Labels for some library rows, on a graph's nodes: curated compartments, and the `terms` that agree with those.

    With `or_experiments`, a protein that has no curated compartment takes those of experiments and `uniprot` rows.
    """
    placed = labels_of(library, graph, (CURATED,))[rows]
    compartments = graph.columns_among(PLACES)
    if or_experiments:
        placed = np.where(placed[:, :1], placed, labels_of(library, graph, (EXPERIMENT, UNIPROT))[rows])
    seen, labels = labels_of(library, graph, OBSERVED)[rows], np.full(placed.shape, np.nan, np.float32)
    for column in compartments:
        seen[np.ix_(~placed[:, column], graph.lineage[:, column])] = False
    columns = graph.columns_among(terms)
    labels[:, columns] = np.where((seen[:, :1] | placed)[:, columns], (seen | placed)[:, columns], np.nan)
    labels[:, compartments] = placed[:, compartments]
    labels[(rows < 0) | ~placed[:, compartments].any(axis=1)] = np.nan
    return labels


def given_clusters(name: str, proteins: Proteins) -> pd.DataFrame:
    """The `cluster` and `fold` of the proteins of one of the sets in clusters.tsv.gz."""
    table = pd.read_csv(DATA / "clusters.tsv.gz", sep="\t", keep_default_na=False)
    return table[table["set"] == name].set_index("id").loc[list(map(accession, proteins.ids)), ["cluster", "fold"]]


@cache
def go_labelled(organism: str) -> Inputs:
    """Yeast or human, with its GO annotations and its network."""
    return proteome(organism, known=GO_LABELS[organism], network=NETWORKS[organism])
