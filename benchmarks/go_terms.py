"""The GO components that 50 proteins have, five-fold by family, from refits of the shipped model.

python -m benchmarks.go_terms [yeast] [human]
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.training.proteomes import go_labelled
from benchmarks.training.refits import REFITS, proteome_folds, refit_library, refit_with_network
from fuseloc import Localizer
from fuseloc.data.known import Known, Labels
from fuseloc.ensemble.folds import UNTESTED
from fuseloc.ensemble.inputs import Inputs
from fuseloc.fgga.graph import TermGraph, supported_terms
from fuseloc.fgga.measures import calibration_error, fmax, mean_aupr
from fuseloc.runtime import Runtime, running


def component_graph(inputs: Inputs) -> TermGraph:
    ontology = inputs.ontology
    return TermGraph.from_ontology(ontology, filter(ontology.is_component, supported_terms(inputs.known, ontology)))


def measures(graph: TermGraph, labels: Labels, probabilities: NDArray) -> dict[str, float]:
    """Over GO's own terms, without the root, which every protein has."""
    scored = [term for term, node in enumerate(graph.nodes) if term and node.startswith("GO:")]
    labels, probabilities = labels[:, scored], probabilities[:, scored]
    return {
        "proteins": len(labels),
        "terms": len(scored),
        "Fmax": fmax(labels, probabilities),
        "mean AUPR": mean_aupr(labels, probabilities),
        "calibration error": calibration_error(labels, probabilities),
    }


def cross_validated(organism: str, runtime: Runtime) -> pd.DataFrame:
    everything, folds = go_labelled(organism), proteome_folds(organism)[0] % REFITS
    graph, ids = component_graph(everything), pd.Index(everything.proteins.ids)
    labels = everything.known.labels(graph.nodes, everything.ontology)
    unlabelled = replace(everything, known=Known.nothing(len(ids)), facts=())
    runs = {"sequence and library": replace(unlabelled, network=None), "network": unlabelled, "and known": everything}
    found = {name: np.zeros(labels.shape) for name in ("frequency", *runs)}
    for number in range(REFITS):
        model, test = refit_with_network(number, "default", runtime), folds == number
        localizer = Localizer(model, library=refit_library(number), jobs=runtime.jobs)
        found["frequency"][test] = np.nanmean(labels[~test], axis=0)
        for name, inputs in runs.items():
            parts = localizer.held_out(inputs, np.where(test, 0, UNTESTED))
            table = pd.concat(part.table().reindex(columns=graph.nodes) for part in parts)
            found[name][test] = table.loc[ids[test]].fillna(0)
    rows = everything.known.labelled
    return pd.DataFrame({name: measures(graph, labels[rows], values[rows]) for name, values in found.items()}).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("organisms", nargs="*", default=["yeast", "human"])
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    with running(arguments.jobs) as runtime:
        for name in arguments.organisms:
            print(f"\n{name}\n{cross_validated(name, runtime).round(4).to_string()}", flush=True)


if __name__ == "__main__":
    main()
