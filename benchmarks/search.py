"""The homology search against DIAMOND `--mid-sensitive`: CPU time on one core, accuracy, and pairs found.

`python -m benchmarks.search [yeast] [pombe] [arabidopsis] [fly] [mouse]` needs `diamond` on the PATH.
A species' proteins are searched in the rest of the library. For yeast the queries are its whole proteome.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.datasets import DATA
from benchmarks.timing import measured, timed
from fuseloc.data.readers.fasta import read_fasta
from fuseloc.features.homology.engine import CLOSE_COVERAGE, CLOSE_IDENTITY
from fuseloc.features.homology.scoring import coded, self_scores
from fuseloc.features.homology.search import MOST_HITS, Targets, search

SPECIES = {"yeast": 4932, "pombe": 4896, "arabidopsis": 3702, "fly": 7227, "mouse": 10090}
DIAMOND_FIELDS = ["qseqid", "sseqid", "score", "pident", "qcovhsp", "scovhsp"]
SHUFFLED = 1000
ONE_PROTEIN = """
import pickle, sys, time
import fuseloc.data.proteins
started = time.process_time()
from fuseloc.features.homology.search import search
imported = time.process_time()
query, targets = pickle.load(open(sys.argv[1], "rb"))
loaded = time.process_time()
search([query], targets)
print(time.process_time() - loaded + imported - started)
"""


def diamond(queries: list[str], targets: list[str], folder: Path) -> tuple[pd.DataFrame, float]:
    """Its hits, with the columns of ours, and its CPU seconds. Making its database is not counted."""
    for name, sequences in (("queries", queries), ("targets", targets)):
        (folder / f"{name}.fasta").write_text("".join(f">{row}\n{s}\n" for row, s in enumerate(sequences)))
    options = ["--db", "targets", "--threads", "1", "--quiet"]
    subprocess.run(["diamond", "makedb", "--in", "targets.fasta", *options], cwd=folder, check=True)
    options += ["--query", "queries.fasta", "--out", "hits.tsv", "--outfmt", "6", *DIAMOND_FIELDS]
    cost = measured("diamond", "blastp", "--mid-sensitive", "-k", MOST_HITS, *options, cwd=folder)
    found = pd.read_csv(folder / "hits.tsv", sep="\t", names=DIAMOND_FIELDS)
    hits = pd.DataFrame({"query": found["qseqid"], "target": found["sseqid"], "identity": found["pident"] / 100})
    scale = np.sqrt(self_scores(coded(queries))[hits["query"]] * self_scores(coded(targets))[hits["target"]])
    hits["similarity"] = found["score"] / scale
    coverage = found[["qcovhsp", "scovhsp"]].min(axis=1) / 100
    return hits.assign(close=(hits["identity"] >= CLOSE_IDENTITY) & (coverage >= CLOSE_COVERAGE)), cost.cpu


def accuracy(hits: pd.DataFrame, truth: np.ndarray, labels: np.ndarray) -> float:
    """How often the hits' vote, by squared similarity, is a curated compartment. With no vote, the commonest wins."""
    votes = np.tile(1e-9 * labels.mean(axis=0), (len(truth), 1))
    np.add.at(votes, hits["query"], labels[hits["target"]] * hits[["similarity"]].to_numpy() ** 2)
    return truth[np.arange(len(truth)), votes.argmax(axis=1)][truth.any(axis=1)].mean()


def share_found(wanted: pd.DataFrame, hits: pd.DataFrame) -> float:
    return len(wanted.merge(hits, on=["query", "target"])) / len(wanted)


def compare(name: str, library: pd.DataFrame, folder: Path) -> None:
    left_out = (library["species"] == SPECIES[name]).to_numpy()
    labels = library["compartments"].fillna("").str.get_dummies(";").set_axis(library["sequence"])
    rest, own = labels[~left_out], labels[left_out].groupby("sequence").max()
    queries = list(read_fasta(DATA / "yeast/proteome.fasta.gz").sequences if name == "yeast" else own.index)
    truth, targets = own.reindex(queries, fill_value=0).to_numpy(), Targets.of(rest.index.tolist(), f"without {name}")
    print(f"== {name}: {len(queries):,} queries, {truth.any(axis=1).sum():,} of them curated; {len(rest):,} targets")

    runs = {"DIAMOND": diamond(queries, rest.index.tolist(), folder)}
    for label, close_only in (("fuseloc", False), ("close_only", True)):
        hits, seconds = timed(partial(search, queries, targets, close_only=close_only))
        runs[label] = pd.DataFrame(hits), seconds
    theirs, ours = (runs[label][0].query("close") for label in ("DIAMOND", "fuseloc"))
    table = {
        label: {
            "ms a query": 1000 * seconds / len(queries),
            "accuracy": accuracy(hits, truth, rest.to_numpy()),
            "with a hit": hits["query"].nunique() / len(queries),
            "DIAMOND's close pairs": share_found(theirs, hits),
            "from 50% identity": share_found(theirs.query("identity >= 0.5"), hits),
            "our close pairs": share_found(ours, hits),
        }
        for label, (hits, seconds) in runs.items()
    }
    print(pd.DataFrame(table).T.round(3).to_string())


def whole_library(library: pd.DataFrame, folder: Path) -> None:
    """What needs no peer: the yeast proteome, false hits, and one protein from a cold process."""
    targets = Targets.of(library["sequence"].tolist(), "all")
    yeast = read_fasta(DATA / "yeast/proteome.fasta.gz").sequences
    print("== the whole library")
    for close_only in (False, True):
        _, seconds = timed(partial(search, yeast, targets, close_only=close_only))
        print(f"yeast proteome, {close_only=}: {1000 * seconds / len(yeast):.2f} ms a query")
    random = np.random.default_rng(0)
    shuffled = ["".join(random.permutation(list(s))) for s in library["sequence"].sample(SHUFFLED, random_state=0)]
    hits = pd.DataFrame(search(shuffled, targets))
    print(f"of {SHUFFLED:,} shuffled proteins, {hits['query'].nunique()} have a hit")
    for label in ("with compiling", "compiled"):
        (folder / "job").write_bytes(pickle.dumps((yeast[0] + "A" * len(label), targets)))
        environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "numba")}
        seconds = subprocess.check_output([sys.executable, "-c", ONE_PROTEIN, folder / "job"], env=environment)
        print(f"one protein from a cold process, {label}: {float(seconds):.2f} s")


def main() -> None:
    library = pd.read_csv(DATA / "library/proteins.tsv.gz", sep="\t")
    taxa = pd.read_csv(DATA / "library/taxa.tsv", sep="\t", index_col="taxon")
    library["species"] = library["taxon"].map(taxa["species_taxon"])
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, FUSELOC_RESULT_CACHE=folder):
        search(["MKV"], Targets.of(["MKV"], "tiny"))  # loads the compiled code
        for name in sys.argv[1:] or ("yeast", "arabidopsis"):
            compare(name, library, Path(folder))
        whole_library(library, Path(folder))


if __name__ == "__main__":
    main()
