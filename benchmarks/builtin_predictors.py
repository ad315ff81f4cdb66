"""The trainable predictors alone, the homology clusters, and `collect --nonredundant`.

`python -m benchmarks.builtin_predictors [yeast] [human]`. Times are CPU seconds on one core.
"""

import os
import sys
import tempfile
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.metrics import pair_confusion_matrix

import fuseloc
from benchmarks.datasets import DATA
from benchmarks.timing import timed
from benchmarks.training.proteomes import NETWORKS, given_clusters, go_labelled, proteome
from fuseloc.connectors.builtin import Material
from fuseloc.connectors.registry import TRAINABLE, make_predictor
from fuseloc.ensemble.collect import builtin_evidence, tabulate
from fuseloc.ensemble.folds import homology_clusters
from fuseloc.ensemble.inputs import Inputs
from fuseloc.features.homology.similarity import Hits, find_hits
from fuseloc.fgga.graph import supported_terms
from fuseloc.runtime import running

HUH = DATA / "yeast/allOrfData.txt"
WITHOUT_LANGUAGE_MODEL = [name for name in TRAINABLE if name != "embedding"]


def search(inputs: Inputs) -> Hits:
    """Times the search without a cache, and sets its clusters against those of MMseqs2."""
    proteins, theirs = inputs.proteins, given_clusters(inputs.organism.name, inputs.proteins)["cluster"]
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, FUSELOC_RESULT_CACHE=folder):
        find_hits(proteins.take(range(10)))  # compiles
        hits, seconds = timed(lambda: find_hits(proteins))
    clusters = homology_clusters(hits, proteins)
    (_, ours_only), (theirs_only, both) = pair_confusion_matrix(theirs, clusters)
    print(f"search: {seconds:.1f} s, {len(hits.pairs):,} hits")
    print(f"clusters: {len(set(clusters)):,}, the largest of {np.bincount(clusters).max()}")
    print(f"MMseqs2's: {len(set(theirs)):,}, the largest of {np.bincount(theirs).max()}")
    print(f"of its pairs, {both / (both + theirs_only):.3f} are ours; of ours, {both / (both + ours_only):.3f} are its")
    return hits


def refits(inputs: Inputs, hits: Hits) -> None:
    """What `annotate` pays once, and then for each fold. The probe's time does not depend on its vectors' values."""
    folds = given_clusters(inputs.organism.name, inputs.proteins)["fold"].to_numpy()
    vectors = np.random.default_rng(0).standard_normal((len(inputs.proteins), 512), dtype=np.float32)
    material = Material(inputs.proteins, inputs.network, vectors, ready_hits=hits)
    terms = list(supported_terms(inputs.known, inputs.ontology))
    labels = inputs.known.labels(terms, inputs.ontology)
    for name in ("netloc", "homology", "embedding"):
        predictor, set_up = timed(partial(make_predictor, name, material))
        fit = timed(partial(predictor.fit, labels, terms, folds))[1] + timed(predictor.predict)[1]
        print(f"{name}: set-up {set_up:.1f} s; fit and predict for {len(terms)} terms {fit:.2f} s")


def yeast_benchmarks(hits: Hits) -> None:
    """Each test fold's clusters are hidden, and all other labels of Huh et al. teach."""
    material = None
    for scheme in ("lowres", "highres"):
        inputs = proteome("yeast", known=HUH, network=NETWORKS["yeast"], locations=scheme)
        folds = given_clusters("yeast", inputs.proteins)["fold"].to_numpy()
        reference = pd.read_csv(DATA / f"yeast/{scheme}.tsv", sep="\t", index_col="id")
        material = material or Material(inputs.proteins, inputs.network, ready_hits=hits)
        evidence = builtin_evidence(WITHOUT_LANGUAGE_MODEL, inputs, material, folds)
        calls = tabulate(evidence, inputs, folds).set_index("id").loc[reference.index, WITHOUT_LANGUAGE_MODEL]
        right = calls.eq(reference["location"], axis=0)
        print(pd.DataFrame({f"{scheme} accuracy": right.mean(), "coverage": calls.notna().mean()}).round(3))

        table = fuseloc.collect(
            inputs.proteins, known=HUH, locations=scheme, exclude=DATA / "yeast/wolfpsort_training_overlap.txt",
            nonredundant=True, predictors="homology", jobs=1,
        )  # fmt: skip
        shared = table.merge(reference, on="id")
        agreeing = (shared["truth"] == shared["location"]).sum()
        print(f"--nonredundant: {len(table):,} rows for {len(reference):,}; {len(shared):,} shared, {agreeing:,} alike")


def main() -> None:
    with running(1):
        for organism in sys.argv[1:] or ("yeast", "human"):
            print(f"== {organism}")
            inputs = go_labelled(organism)
            hits = search(inputs)
            refits(inputs, hits)
            if organism == "yeast":
                yeast_benchmarks(hits)


if __name__ == "__main__":
    main()
