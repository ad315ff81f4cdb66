"""What a network adds, with no `--known`: in each organism, by weights from the other five; and against the Atlas.

python -m benchmarks.networks [organisms] [atlas]
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.combined import PARTNERS
from benchmarks.datasets import DATA
from benchmarks.deeploc import HPA_CLASSES, atlas_model, without_the_atlas
from benchmarks.scores import NAMES, marks, right
from benchmarks.training.heads import PLACES
from benchmarks.training.network import examples, with_network_weights
from benchmarks.training.proteomes import NETWORKS, library_rows, proteome, with_network
from benchmarks.training.refits import REFITS, refit_library, refit_with_network
from fuseloc import Localizer
from fuseloc.data.library import load_library
from fuseloc.ensemble.folds import UNTESTED
from fuseloc.ensemble.inputs import Inputs
from fuseloc.fgga.measures import mean_aupr
from fuseloc.runtime import Runtime, running


def without_and_with(localizer: Localizer, inputs: Inputs, rows: NDArray[np.intp]) -> dict[str, NDArray]:
    """The compartments' blind probabilities for some rows."""
    ids, folds = pd.Index(inputs.proteins.ids)[rows], np.full(len(inputs.proteins), UNTESTED)
    folds[rows] = 0
    return {
        "without": localizer.predict_proba(replace(inputs, network=None).take(rows))[PLACES].to_numpy(),
        "with": pd.concat(part.table()[PLACES] for part in localizer.held_out(inputs, folds)).loc[ids].to_numpy(),
    }


def left_out(organism: str, runtime: Runtime) -> dict[str, float]:
    """On the proteins that have curated compartments and a partner."""
    inputs, library = with_network(organism), load_library()
    own = library_rows(inputs.proteins)
    truth = marks(library.table["compartments"].iloc[own])
    testable, hits = (own >= 0) & truth.any(axis=1) & (np.diff(inputs.network.indptr) > 0), []
    for number in range(REFITS):
        rows = np.flatnonzero(testable & (library.families[own] % REFITS == number))
        model = refit_with_network(number, "default", runtime, left_out=organism)
        localizer = Localizer(model, library=refit_library(number), blind=True, jobs=runtime.jobs)
        found = without_and_with(localizer, inputs, rows)
        hits.append(pd.DataFrame({run: right(truth[rows], values) for run, values in found.items()}))
    table = pd.concat(hits)
    gain = table["with"].astype(int) - table["without"]
    return {"proteins": len(table), **table.mean(), "gain": gain.mean(), "standard error": gain.sem()}


def against_the_atlas(runtime: Runtime) -> pd.DataFrame:
    """By number of partners, on the human proteins whose families the model of `deeploc`'s HPA test lacks."""
    library, inputs = without_the_atlas(), with_network("human")
    model = atlas_model("default", library, runtime)
    model = with_network_weights(model, [examples(model, library, organism, runtime) for organism in NETWORKS])
    atlas = proteome("human", known=DATA / "human/hpa_subcellular_location.tsv.gz", ids=DATA / "human/ids.tsv")
    truth, own = atlas.known.labels(PLACES, atlas.ontology) == 1, library_rows(inputs.proteins)
    rows = np.flatnonzero(truth.any(axis=1) & (own >= 0) & library.hidden[own])
    found = without_and_with(Localizer(model, library=library, blind=True, jobs=runtime.jobs), inputs, rows)
    partners, scored = np.diff(inputs.network.indptr)[rows], np.isin(NAMES, HPA_CLASSES)
    groups = pd.Series(np.arange(len(rows))).groupby(pd.cut(partners, PARTNERS, right=False), observed=True)
    table = {}
    for name, at in [*groups, ("all", np.arange(len(rows)))]:
        labels, table[name] = truth[rows[at]], {"proteins": len(at)}
        for run, values in found.items():
            table[name][f"right {run}"] = right(labels, values[at]).mean()
            table[name][f"AP {run}"] = mean_aupr(labels[:, scored].astype(float), values[at][:, scored])
    return pd.DataFrame(table).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["organisms", "atlas"])
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    with running(arguments.jobs) as runtime:
        for organism in NETWORKS if "organisms" in arguments.parts else ():
            print(organism, {name: round(float(v), 4) for name, v in left_out(organism, runtime).items()}, flush=True)
        if "atlas" in arguments.parts:
            print(against_the_atlas(runtime).round(3).to_string())


if __name__ == "__main__":
    main()
