"""Accuracy with combined evidence, on yeast `lowres` and `highres` and on the human `TEST` rows.

python -m benchmarks.combined [lowres] [highres] [human]

Each of ten folds is called by the factor graph as `annotate` fits it, from a refit of the model, with all labels
of that fold's clusters hidden. The other schemes are those of `compare`, on the table that `collect` makes.
"""

import argparse
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from fuseloc.ensemble.annotator import Annotator, term_graph, wanted_learners
from numpy.typing import NDArray

from benchmarks.build_model import material_of
from benchmarks.corpus import GO_LABELS, NETWORKS, Corpus, proteome
from benchmarks.datasets import DATA
from benchmarks.refits import REFITS, kept_in, refit, yeast_folds, yeast_table
from fuseloc import compare
from fuseloc.connectors import builtin
from fuseloc.connectors.builtin import Material
from fuseloc.data.proteins import accession
from fuseloc.data.storage.outputs import atomic_file
from fuseloc.ensemble.collect import builtin_evidence, tabulate
from fuseloc.ensemble.result import location_probabilities
from fuseloc.runtime import running

NAMES = ("lowres", "highres", "human")
SUBCONS = DATA / "human/subcons.csv.gz"


@dataclass(frozen=True)
class Benchmark:
    corpus: Corpus
    material: Material
    folds: NDArray[np.int64]  # of all proteins
    truth: pd.Series  # each tested protein's location, by row

    def rows(self, fold: int) -> NDArray[np.int64]:
        return self.truth.index[self.folds[self.truth.index] == fold].to_numpy()


@cache
def benchmark(name: str) -> Benchmark:
    if name == "human":
        table = pd.read_csv(SUBCONS, index_col="ID", keep_default_na=False)
        golden = table["GOLDEN"][table["GOLDEN"] != "None"]
        corpus = proteome(name, known=[GO_LABELS[name], golden], network=NETWORKS[name], predictions=SUBCONS)
        scheme, ontology = corpus.inputs.scheme, corpus.inputs.ontology
        codes = golden[table["TRAIN/TEST"] == "TEST"]
        truth = codes.map(lambda code: scheme.containing(scheme.place_named(code, ontology), ontology)[0])
        folds = corpus.folds
    else:
        huh, wolf = DATA / "yeast/allOrfData.txt", DATA / "yeast/wolfpsort.txt"
        corpus = proteome("yeast", known=huh, network=NETWORKS["yeast"], predictions=wolf, locations=name)
        truth, folds = yeast_table(name)["location"], yeast_folds(name, corpus)
    rows = pd.Index(map(accession, corpus.inputs.proteins.ids)).get_indexer(truth.index)
    material = material_of(refit(0).embedder, corpus)
    return Benchmark(corpus, material, folds, truth.set_axis(rows)[rows >= 0])


def graph_calls(test: Benchmark, learns: bool = True, **changes) -> pd.Series:
    """The likeliest location of each tested protein, with these changes to the inputs."""
    inputs, calls = replace(test.corpus.inputs, **changes), []
    for fold in range(10):
        known, rows = inputs.known.without((test.folds == fold) | (not learns)), test.rows(fold)
        graph = term_graph(refit(fold), inputs, known)
        annotator = Annotator(refit(fold), inputs, test.material, graph, wanted_learners(inputs, learns=learns))
        if learns:
            verdict, _ = annotator.learn(annotator.given(True), annotator.labels(known), test.corpus.folds % 5, rows)
        else:
            verdict = annotator.apply(known, test.folds)[0].take(rows)
        probabilities = location_probabilities(graph, annotator.beliefs(verdict).probabilities, inputs.scheme)
        calls.append(pd.Series(np.array(inputs.scheme.locations)[probabilities.argmax(axis=1)], rows))
    return pd.concat(calls)[test.truth.index]


def _collected(test: Benchmark) -> pd.DataFrame:
    inputs = test.corpus.inputs
    by_refit = [refit(k).sequence_evidence(inputs.proteins, test.material.embeddings) for k in range(REFITS)]
    places = list(inputs.scheme.places.values())
    scores = pd.concat(e.at(places, inputs.ontology)[test.folds % REFITS == k] for k, e in enumerate(by_refit))
    learned = builtin_evidence(builtin.NAMES, inputs, test.material, test.folds)
    table = tabulate([*inputs.external, replace(by_refit[0], scores=scores), *learned], inputs, test.folds)
    table.insert(1, "truth", test.truth)
    return table.loc[test.truth.index].reset_index(drop=True)


def call_table(name: str) -> pd.DataFrame:
    """Every predictor's out-of-fold calls, in the layout of `collect`. Delete the cached file to repeat it."""
    path = kept_in() / f"{name}-calls.tsv"
    if not path.exists():
        with atomic_file(path) as partial, running(1):
            _collected(benchmark(name)).to_csv(partial, sep="\t", index=False)
    return pd.read_csv(path, sep="\t")


def scheme_accuracy(table: pd.DataFrame, columns: list[str], scheme: str) -> float:
    return compare(table, columns=columns, schemes=[scheme]).schemes.set_index("method")["accuracy"][scheme]


def report(name: str) -> pd.Series:
    test, table = benchmark(name), call_table(name)
    tools = [evidence.predictor for evidence in test.corpus.inputs.external]
    same = [*tools, "sequence", *wanted_learners(test.corpus.inputs)]
    runs = {
        "sequence alone": graph_calls(test, learns=False, network=None, external=[]),
        "with the tools": graph_calls(test, learns=False, network=None),
        "with the network, nothing known": graph_calls(test, learns=False, external=[]),
        "factor graph, everything": graph_calls(test),
    }
    figures = {"proteins": len(test.truth)} | {run: (calls == test.truth).mean() for run, calls in runs.items()}
    figures["best tool alone"] = max((table[tool] == table["truth"]).mean() for tool in tools)
    figures["Lin et al.: tools and NetLoc"] = scheme_accuracy(table, [*tools, "netloc-diffusion"], "logistic")
    figures["Lin et al.: all our sources"] = scheme_accuracy(table, [*tools, "sequence", *builtin.NAMES], "logistic")
    figures["logistic regression on the graph's scores"] = scheme_accuracy(table, same, "logistic-scores")
    return pd.Series(figures, name=name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=NAMES)
    with running(None):
        for name in parser.parse_args().names:
            print(report(name).round(3), flush=True)


if __name__ == "__main__":
    main()
