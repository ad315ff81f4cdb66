"""The proteins that the signal models learn from and are tested on, with their clusters, folds and states."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from benchmarks.datasets import DATA
from fuseloc.data.proteins import digest
from fuseloc.data.storage.cache import results_folder
from fuseloc.features.language_model.backbone import Backbone
from fuseloc.features.signals.scoring import PEPTIDES

FOLDS = 5
KEPT = results_folder() / "signal-benchmark"  # about 5 GB of states, which take a quarter of an hour
NOT_SORTED = ["Cytoplasm", "Nucleus", "Cytoplasm;Nucleus"]
_PEPTIDE_NAMES = dict(zip(("SIGNAL", "Mitochondrion", "chloroplast"), PEPTIDES, strict=True))
_CORE_REACH = 15  # residues; a signal peptide is seldom shorter
_KINGDOMS = {"ANIMALS": "Metazoa", "FUNGI": "Fungi", "PLANTS": "Viridiplantae"}


def shuffled(table: pd.DataFrame) -> pd.DataFrame:
    """In an order that depends on nothing but the sequences, so that its head is a random sample."""
    return table.sort_values("sequence", key=lambda column: column.map(digest), kind="stable")


@cache
def source(name: str) -> pd.DataFrame:
    return shuffled(pd.read_csv(DATA / f"{name}.tsv.gz", sep="\t"))


def _clusters(sequences: pd.Series, known: pd.Series) -> NDArray[np.int64]:
    """As in the library: the cluster of the best hit at 30% identity over half of both, or else a new one."""
    new, hits_file = sequences.index[known.isna()], KEPT / "hits.tsv"
    if not hits_file.exists():
        KEPT.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as folder:
            for name, rows in (("all", sequences.index), ("new", new)):
                Path(folder, name).write_text("".join(f">{row}\n{sequences[row]}\n" for row in rows))
            search = "diamond blastp -q new -d all -o hits --mid-sensitive --id 30 --query-cover 50 --subject-cover 50"
            subprocess.run([*search.split(), "--quiet", "-p1", "-f6", "qseqid", "sseqid"], cwd=folder, check=True)
            hits_file.write_text(Path(folder, "hits").read_text())
    hits = pd.read_csv(hits_file, sep="\t", names=["query", "hit"])
    joined = known.fillna(hits.assign(cluster=known[hits["hit"]].to_numpy()).groupby("query")["cluster"].first())
    among = hits[joined[hits["query"]].isna().to_numpy() & known[hits["hit"]].isna().to_numpy()]
    links = coo_array((np.ones(len(among)), (among["query"], among["hit"])), shape=(len(known),) * 2)
    groups = pd.Series(connected_components(links, directed=False)[1])
    return joined.fillna(joined.groupby(groups).transform("first")).fillna(-1 - groups).to_numpy(np.int64)


@cache
def all_proteins() -> pd.DataFrame:
    """A row for each distinct sequence of the library and the two signal sets, with every label that it has.

    `peptide` and `site` are the annotated N-terminal peptide and its length. TMbed's proteins keep TMbed's folds, and
    the rest of their clusters follow them.
    """
    library, motifs, topology = (
        source(name).drop_duplicates("sequence").set_index("sequence")
        for name in ("library/proteins", "signals/motifs", "signals/topology")
    )
    table = library.reindex(library.index.union(motifs.index).union(topology.index))
    table = table.join(motifs["motifs"]).join(topology[["class", "blacklisted", "per_residue"]])
    table["kingdom"] = table["kingdom"].fillna(motifs["kingdom"].map(_KINGDOMS))
    table["tmbed_fold"] = topology["fold"]
    table = shuffled(table.reset_index()).reset_index(drop=True)

    found = table["motifs"].str.extract(rf"(?:^|\|)1-(\d+):({'|'.join(_PEPTIDE_NAMES)})")
    in_topology = table["per_residue"].str.rfind("S").add(1).where(lambda site: site > 0)
    table["site"] = found[0].astype(float).fillna(in_topology)
    table["peptide"] = found[1].map(_PEPTIDE_NAMES).mask(found[1].isna() & in_topology.notna(), PEPTIDES[0])

    # A structure may leave out the N terminus, and with it a signal peptide that TMbed then does not mark.
    table["start_known"] = table["per_residue"].str[:_CORE_REACH].str.contains("[^U]", na=False)

    table["cluster"] = _clusters(table["sequence"], table["cluster"])
    of_cluster = table.groupby("cluster")[["tmbed_fold", "fold"]].transform("first")
    fold = table["tmbed_fold"].fillna(of_cluster["tmbed_fold"]).fillna(of_cluster["fold"]).fillna(table["cluster"])
    return table.assign(fold=fold.astype(int) % FOLDS)


def _rows_of(*parts: pd.DataFrame) -> pd.Series:
    return all_proteins()["sequence"].isin(pd.concat(parts)["sequence"])


@cache
def samples() -> pd.DataFrame:
    """Which rows of `all_proteins` are in each sample. The backbone is run on these alone."""
    library, motifs, topology = (source(name) for name in ("library/proteins", "signals/motifs", "signals/topology"))
    curated, soluble = library[library["compartments"].notna()], topology["class"] == "soluble"

    def diverse(rows: pd.Series, count: int) -> pd.DataFrame:
        return curated[rows].drop_duplicates("cluster").head(count)

    parts = {
        "annotated": [motifs[motifs["motifs"].str.contains("SIGNAL|Mitochondrion|chloroplast|Thylakoid")]],
        "tmbed": [topology[~soluble], topology[soluble].head(1200)],
        "random": [library[library["membrane"].notna()].head(3000)],
        "diverse": [
            diverse(curated["compartments"].isin(NOT_SORTED), 3000),
            diverse(curated["membrane"] == "transmembrane", 1500),
            diverse(curated["membrane"] == "peripheral", 400),
            diverse(curated["compartments"].isin(["Mitochondrion", "Plastid"]), 1200),
            library[library["membrane"] == "gpi-anchored"],
        ],
    }
    return pd.DataFrame({name: _rows_of(*tables) for name, tables in parts.items()})


def training_rows(fold: int | None) -> pd.Series:
    """The rows of `all_proteins` that share no cluster with a fold; all of them for None."""
    proteins = all_proteins()
    return ~proteins["cluster"].isin(proteins.loc[proteins["fold"] == fold, "cluster"])


def states_of(backbone: Backbone, sequence: str) -> NDArray[np.float16]:
    """The states of the backbone's last layer, kept on disk."""
    path = KEPT / backbone.name.split("/")[1] / f"{digest(sequence).hex()}.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, backbone.states(sequence)[-1].astype(np.float16))
    return np.load(path)
