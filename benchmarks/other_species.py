"""Trains from nothing on one set of proteins and annotates another: yeast to human, and plants to held-out plants.

python -m benchmarks.other_species
"""

import numpy as np
import pandas as pd

from benchmarks.deeploc import partitions
from benchmarks.go_terms import component_graph, measures
from benchmarks.scores import figures, marks
from benchmarks.training.heads import PLACES
from benchmarks.training.proteomes import GO_LABELS, given_clusters, library_proteins, proteome
from fuseloc import Localizer, train
from fuseloc.data.library import load_library
from fuseloc.data.locations import COMPARTMENTS
from fuseloc.ensemble.inputs import Inputs

HUMAN_SAMPLE = 4  # every fourth cluster, which keeps the homology search short
METHODS = {"fused": {"from_scratch": True}, "fgga-cc+": {"method": "fgga-cc+"}}


def truth(inputs: Inputs) -> np.ndarray:
    return inputs.known.labels(PLACES, inputs.ontology)


def yeast_to_human() -> pd.DataFrame:
    yeast, human = (proteome(organism, known=GO_LABELS[organism]) for organism in ("yeast", "human"))
    clusters = given_clusters("human", human.proteins)["cluster"].to_numpy()
    human = human.take(np.flatnonzero(human.known.labelled & (clusters % HUMAN_SAMPLE == 0)))
    in_human, in_yeast = component_graph(human), component_graph(yeast)
    graph = in_human.from_ontology(human.ontology, set(in_human.nodes) & set(in_yeast.nodes))
    labels, known = human.known.labels(graph.nodes, human.ontology), truth(human) == 1

    def scored(terms: np.ndarray, likeliest: np.ndarray) -> dict[str, float]:
        right = known[np.arange(len(known)), likeliest][known.any(axis=1)]
        return measures(graph, labels, terms) | {"likeliest is known": right.mean()}

    shares = np.nanmean(yeast.known.labels(graph.nodes, yeast.ontology), axis=0)
    rows = {"yeast's frequencies": scored(np.tile(shares, (len(labels), 1)), np.nanmean(truth(yeast), axis=0).argmax())}
    for name, options in METHODS.items():
        model = train(yeast.proteins, known=GO_LABELS["yeast"], organism="yeast", **options)
        found = Localizer(model, signals=False).predict(human.proteins, organism="human")
        terms = found.go_terms.pivot(index="id", columns="go_id", values="probability")
        terms = terms.reindex(index=human.proteins.ids, columns=graph.nodes).fillna(0).to_numpy()
        rows[name] = scored(terms, found.locations[COMPARTMENTS.locations].to_numpy().argmax(axis=1))
    return pd.DataFrame(rows).T


def plants() -> pd.DataFrame:
    table, partition = load_library().table, partitions()
    plant = (table["kingdom"] == "plant").to_numpy() & (partition >= 0)
    training, test = np.flatnonzero(plant & (partition != 4)), np.flatnonzero(plant & (partition == 4))
    print(f"plants: {len(training):,} to train on, {len(test):,} to annotate")
    known = table.iloc[training].set_index("accession")["compartments"].astype(str).str.split(";").explode()
    localizer = Localizer(from_scratch=True, signals=False)
    localizer.fit(library_proteins(training), known.rename("location"), organism="plant")
    found = localizer.predict(library_proteins(test), organism="plant").locations
    labels = marks(table["compartments"].iloc[test])
    return figures(labels, marks(found["locations"]), found[COMPARTMENTS.locations].to_numpy()).to_frame("fused")


if __name__ == "__main__":
    print(plants().round(3).to_string(), flush=True)
    print(yeast_to_human().round(3).to_string())
