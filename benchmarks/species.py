"""A whole species left out of the heads, the weights and the library, as for a new genome.

python -m benchmarks.species [--preset default] [mouse] [arabidopsis] [fly] [yeast] [pombe]

`annotations` is off, since some sequences occur in several species. The best hit is DIAMOND's, if that is installed.
"""

import argparse
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.scores import NAMES, calibration_of_calls, marks, right
from benchmarks.training.heads import PLACES, common_terms, labels_of
from benchmarks.training.models import sequence_model
from benchmarks.training.proteomes import library_proteins, species_rows
from benchmarks.training.refits import kept_model
from fuseloc import Localizer
from fuseloc.data.library import Library, load_library
from fuseloc.data.library.annotations import CURATED, OBSERVED, PHYLOGENY, UNIPROT
from fuseloc.fgga.measures import fmax
from fuseloc.runtime import Runtime, running

SPECIES = ("mouse", "arabidopsis", "fly", "yeast", "pombe")


def best_hits(library: Library, rows: NDArray, targets: NDArray, runtime: Runtime) -> NDArray[np.int64]:
    """For each row, DIAMOND's best hit among the targets, or -1."""
    with tempfile.TemporaryDirectory() as folder:
        for name, some in (("queries", rows), ("targets", targets)):
            Path(folder, name).write_text("".join(f">{row}\n{library.sequences[row]}\n" for row in some))
        search = "blastp -q queries -d targets --mid-sensitive -k 1 -o hits --outfmt 6 qseqid sseqid"
        for command in ("makedb --in targets -d targets", search):
            subprocess.run(["diamond", *command.split(), "--quiet", "-p", str(runtime.jobs)], cwd=folder, check=True)
        hits = pd.read_csv(Path(folder, "hits"), sep="\t", header=None, index_col=0)[1]
    return hits[~hits.index.duplicated()].reindex(rows, fill_value=-1).to_numpy()


def run(organism: str, preset: str, runtime: Runtime) -> tuple[pd.DataFrame, NDArray, pd.DataFrame]:
    whole, rows = load_library(), np.flatnonzero(species_rows(organism))
    library, graph = whole.without(species_rows(organism)), common_terms(whole, 1)
    model = kept_model(f"{preset}-without-{organism}", lambda: sequence_model(preset, library, runtime))
    terms = [node for node in graph.nodes[1:] if node.startswith("GO:")]
    curated, observed = labels_of(whole, graph, (CURATED,), PLACES), labels_of(whole, graph, OBSERVED, terms)
    placed, in_go = curated[rows].any(axis=1), observed[rows].any(axis=1)

    def scores(compartments: NDArray, components: NDArray) -> dict[str, float]:
        accuracy = right(curated[rows][placed], compartments[placed]).mean()
        return {"right": accuracy, "Fmax": fmax(observed[rows][in_go].astype(np.float32), components[in_go])}

    inferred = library.components["evidence"].isin([PHYLOGENY, UNIPROT])
    runs = {
        "heads and homologues": (library, "sequence,library"),
        "no votes from inferred rows": (replace(library, components=library.components[~inferred]), "sequence,library"),
        "heads alone": (library, "sequence"),
    }
    found = {}
    for name, (own, predictors) in runs.items():
        localizer = Localizer(model, library=own, jobs=runtime.jobs)
        table = localizer.predict_proba(library_proteins(rows), organism=organism, predictors=predictors)
        found[name] = scores(table[PLACES].to_numpy(), table.reindex(columns=terms).to_numpy(np.float32, na_value=0))
    if shutil.which("diamond"):
        hits = (best_hits(whole, rows[tested], np.flatnonzero(labels.any(axis=1) & ~library.hidden), runtime)
                for tested, labels in ((placed, curated), (in_go, observed)))  # fmt: skip
        transferred = [np.zeros(labels[rows].shape, np.float32) for labels in (curated, observed)]
        for values, tested, labels, best in zip(transferred, (placed, in_go), (curated, observed), hits, strict=True):
            values[tested] = labels[best] * (best >= 0)[:, None]
        found["DIAMOND's best hit"] = scores(*transferred)
    localizer = Localizer(model, library=library, signals=False, jobs=runtime.jobs)
    table = localizer.predict(
        library_proteins(rows[placed]), organism=organism, predictors="sequence,library"
    ).locations
    return pd.DataFrame(found).T, marks(whole.table["compartments"].iloc[rows[placed]]), table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("organisms", nargs="*", default=SPECIES)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--jobs", type=int)
    arguments, truths, tables = parser.parse_args(), [], []
    with running(arguments.jobs) as runtime:
        for organism in arguments.organisms:
            found, truth, table = run(organism, arguments.preset, runtime)
            print(f"\n{organism}: {len(truth):,} with curated compartments\n{found.round(3)}", flush=True)
            truths.append(truth)
            tables.append(table[[*NAMES, "basis"]])
    print(f"\nAll these species\n{calibration_of_calls(np.vstack(truths), pd.concat(tables)).round(3)}")


if __name__ == "__main__":
    main()
