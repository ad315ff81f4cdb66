"""GO components, five-fold by cluster, from refits of the shipped model; and yeast's split by time.

python -m benchmarks.go_terms [yeast] [human] [time]
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
from fuseloc.ensemble.annotator import Annotator, term_graph, wanted_learners
from numpy.typing import NDArray

from benchmarks.build_model import material_of
from benchmarks.corpus import GO_LABELS, NETWORKS, Corpus, go_labelled, proteome
from benchmarks.datasets import DATA
from benchmarks.refits import REFITS, refit
from benchmarks.vectors import embedder_of
from fuseloc.data.known import Labels
from fuseloc.ensemble.training import fused_from_scratch
from fuseloc.fgga.graph import TermGraph, supported_terms
from fuseloc.fgga.measures import calibration_error, fmax, mean_aupr
from fuseloc.runtime import running


def component_graph(corpus: Corpus) -> TermGraph:
    ontology = corpus.inputs.ontology
    return TermGraph.from_ontology(
        ontology, filter(ontology.is_component, supported_terms(corpus.inputs.known, ontology))
    )


def measures(graph: TermGraph, labels: Labels, probabilities: NDArray) -> dict[str, float]:
    """Over GO's own terms, without the root, which every protein has."""
    above = sum((probabilities[:, t] > probabilities[:, p]).sum() for t, own in enumerate(graph.parents) for p in own)
    scored = [term for term, node in enumerate(graph.nodes) if term and node.startswith("GO:")]
    labels, probabilities = labels[:, scored], probabilities[:, scored]
    return {
        "proteins": len(labels),
        "terms": len(scored),
        "Fmax": fmax(labels, probabilities),
        "mean AUPR": mean_aupr(labels, probabilities),
        "calibration error": calibration_error(labels, probabilities),
        "above a parent": above,
    }


def cross_validated(organism: str) -> pd.DataFrame:
    corpus = go_labelled(organism)
    scored, everything = component_graph(corpus), corpus.inputs
    labels, material = (
        everything.known.labels(scored.nodes, everything.ontology),
        material_of(refit(0).embedder, corpus),
    )
    runs = {
        "sequence alone": (replace(everything, network=None), False),
        "network, nothing known": (everything, False),
        "network and known": (everything, True),
    }
    found = {name: np.zeros(labels.shape) for name in ("frequency", *runs)}
    for fold in range(REFITS):
        model, test = refit(fold), corpus.folds % REFITS == fold
        found["frequency"][test] = np.nanmean(labels[~test], axis=0)
        for name, (inputs, learns) in runs.items():
            known = inputs.known.without(test | (not learns))
            graph = term_graph(model, inputs, known)
            annotator = Annotator(model, inputs, material, graph, wanted_learners(inputs, learns=learns))
            if learns:
                verdict, _ = annotator.learn(
                    annotator.given(True), annotator.labels(known), corpus.folds, test.nonzero()[0]
                )
            else:
                verdict = annotator.apply(known, corpus.folds)[0].take(test.nonzero()[0])
            # A term that this fold's training proteins are too few to support is scored as never called.
            table = pd.DataFrame(annotator.beliefs(verdict).probabilities, columns=graph.nodes)
            found[name][test] = table.reindex(columns=scored.nodes, fill_value=0)
    rows = everything.known.labelled
    return pd.DataFrame({name: measures(scored, labels[rows], values[rows]) for name, values in found.items()}).T


def by_time() -> pd.DataFrame:
    """Heads and weights from the 2017 annotations alone: the shipped model has later labels."""
    then = proteome("yeast", known=DATA / "yeast/sgd.2017.gaf.gz", network=NETWORKS["yeast"])
    now, inputs, graph = proteome("yeast", known=GO_LABELS["yeast"]).inputs.known, then.inputs, component_graph(then)
    before, after = (known.labels(graph.nodes, inputs.ontology) for known in (inputs.known, now))
    gained = np.where(before == 1, np.float32("nan"), after)
    groups = {
        "proteins first annotated": now.labelled & ~inputs.known.labelled,
        "terms gained by annotated proteins": inputs.known.labelled & (gained == 1).any(axis=1),
    }
    material = material_of(embedder_of("default"), then)
    found = {
        "frequency": np.tile(np.nanmean(before, axis=0), (len(before), 1)),
        "network and known": fused_from_scratch(inputs, material, graph, inputs.known, then.folds),
    }
    return pd.DataFrame(
        {
            (group, name): measures(graph, gained[rows], values[rows])
            for group, rows in groups.items()
            for name, values in found.items()
        }
    ).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["yeast", "human", "time"])
    with running(None):
        for name in parser.parse_args().names:
            print(
                f"\n{name}\n{(by_time() if name == 'time' else cross_validated(name)).round(4).to_string()}", flush=True
            )


if __name__ == "__main__":
    main()
