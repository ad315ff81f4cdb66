"""Writes fuseloc/data/library from the reference data: `python -m benchmarks.build_library`.

Give the library a new `NAME` when its sequences or families change, and train the models again.
"""

import json
import shutil

import numpy as np
import pandas as pd
from xopen import xopen

from benchmarks.datasets import DATA
from fuseloc.data.library import FOLDER, FORMAT_VERSION, Library, load_library
from fuseloc.data.organisms import KINGDOMS
from fuseloc.ensemble.folds import merged_groups
from fuseloc.ensemble.steps.homologues import is_family, library_hits
from fuseloc.runtime import Runtime, running

NAME = "library-1"
SOURCE = DATA / "library"


def write(name: str, content: bytes) -> None:
    """Only if it has changed, since each new copy of these files adds to every clone."""
    if (FOLDER / name).exists():
        with xopen(FOLDER / name, "rb") as file:
            if file.read() == content:
                return
    with xopen(FOLDER / name, "wb", compresslevel=19, threads=0) as file:
        file.write(content)


def families(library: Library, clusters: pd.Series, runtime: Runtime) -> np.ndarray:
    """The given clusters, merged wherever two proteins are family. The largest is number 0, so folds are even."""
    hits, groups = library_hits(library.sequences, library, runtime, close_only=False), pd.factorize(clusters)[0]
    links = hits[is_family(hits)]
    rows, keys = np.r_[np.arange(len(groups)), links["query"]], np.r_[groups, groups[links["target"]]]
    merged = merged_groups(groups, rows, keys)
    return np.argsort(np.argsort(-np.bincount(merged), kind="stable"))[merged]


def main() -> None:
    source = pd.read_csv(SOURCE / "proteins.tsv.gz", sep="\t", keep_default_na=False, dtype=str)
    table = source[["accession", "gene", "taxon", "kingdom", "compartments", "membrane"]]
    table = table.assign(
        kingdom=table["kingdom"].map(KINGDOMS).fillna(""), family=0, length=source["sequence"].str.len()
    )
    components = pd.read_csv(SOURCE / "components.tsv.gz", sep="\t")
    components.insert(0, "row", pd.Index(table["accession"]).get_indexer(components.pop("accession")))

    (FOLDER / "library.json").write_text(json.dumps({"format": FORMAT_VERSION, "name": NAME}) + "\n")
    shutil.copyfile(SOURCE / "taxa.tsv", FOLDER / "taxa.tsv")
    write("sequences.zst", "".join(source["sequence"]).encode())
    write("components.tsv.zst", components.sort_values(list(components)).to_csv(sep="\t", index=False).encode())
    write("proteins.tsv.zst", table.to_csv(sep="\t", index=False).encode())  # the search for families reads it
    with running() as runtime:
        table["family"] = families(load_library(), source["cluster"], runtime)
    write("proteins.tsv.zst", table.to_csv(sep="\t", index=False).encode())
    sizes = table["family"].value_counts()
    print(f"{len(table):,} proteins in {len(sizes):,} families; the largest has {sizes.max():,}")


if __name__ == "__main__":
    main()
