"""Trains from nothing on one set of proteins and annotates another: yeast to human, and plants to held-out plants.

python -m benchmarks.other_species
"""

import numpy as np
import pandas as pd

from benchmarks.corpus import GO_LABELS, Corpus, proteome, swissprot, swissprot_table
from benchmarks.deeploc import calls, figures, truth
from benchmarks.go_terms import component_graph, measures
from fuseloc import annotate, train
from fuseloc.data.locations import COMPARTMENTS

HUMAN_SAMPLE = 4  # every fourth cluster, which keeps the homology search short
METHODS = {"fused": {"from_scratch": True}, "fgga-cc+": {"method": "fgga-cc+"}}


def yeast_to_human() -> pd.DataFrame:
    yeast, human = (proteome(organism, known=GO_LABELS[organism]) for organism in ("yeast", "human"))
    human = human.take(human.inputs.known.labelled & (human.clusters % HUMAN_SAMPLE == 0))
    in_human, in_yeast = component_graph(human), component_graph(yeast)
    graph = in_human.from_ontology(human.inputs.ontology, set(in_human.nodes) & set(in_yeast.nodes))
    labels, known = human.inputs.known.labels(graph.nodes, human.inputs.ontology), truth(human) == 1

    def scored(terms: np.ndarray, likeliest: np.ndarray) -> dict[str, float]:
        right = known[np.arange(len(known)), likeliest][known.any(axis=1)]
        return measures(graph, labels, terms) | {"likeliest is known": right.mean()}

    shares = np.nanmean(yeast.inputs.known.labels(graph.nodes, yeast.inputs.ontology), axis=0)
    rows = {"yeast's frequencies": scored(np.tile(shares, (len(labels), 1)), np.nanmean(truth(yeast), axis=0).argmax())}
    for name, options in METHODS.items():
        model = train(yeast.inputs.proteins, known=GO_LABELS["yeast"], organism="yeast", **options)
        found = annotate(human.inputs.proteins, model=model, organism="human")
        terms = found.go_terms.pivot(index="id", columns="go_id", values="probability")
        terms = terms.reindex(index=human.inputs.proteins.ids, columns=graph.nodes).fillna(0).to_numpy()
        rows[name] = scored(terms, found.locations[COMPARTMENTS.locations].to_numpy().argmax(axis=1))
    return pd.DataFrame(rows).T.drop(columns="above a parent")


def as_table(corpus: Corpus) -> pd.Series:
    names = corpus.inputs.known.locations(COMPARTMENTS, corpus.inputs.ontology)
    return pd.Series(names, corpus.inputs.proteins.ids, name="location").explode()


def plants() -> pd.DataFrame:
    table = swissprot_table()
    plant, held_out = (table["Kingdom"] == "Viridiplantae").to_numpy(), (table["Partition"] == 4).to_numpy()
    training, test = swissprot().take(plant & ~held_out), swissprot().take(plant & held_out)
    print(f"plants: {len(training.folds):,} to train on, {len(test.folds):,} to annotate")
    model = train(training.inputs.proteins, known=as_table(training), organism="plant", from_scratch=True)
    found = annotate(test.inputs.proteins, model=model, organism="plant").locations
    return figures(truth(test), calls(found), found[COMPARTMENTS.locations].to_numpy()).to_frame("fused")


if __name__ == "__main__":
    print(plants().round(3).to_string(), flush=True)
    print(yeast_to_human().round(3).to_string())
