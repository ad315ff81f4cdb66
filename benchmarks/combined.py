"""Accuracy with combined evidence, on yeast `lowres` and `highres` and on the human `TEST` rows.

python -m benchmarks.combined [--preset default] [--studies] [lowres] [highres] [human]

Each of ten folds is predicted blind, by a model and a library that lack its families, and by a fit that lacks its
labels. With `--studies`, the schemes of `compare` run too, on the table that `collect` makes.
"""

import argparse
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.datasets import DATA
from benchmarks.training.presets import DEFAULT, DESIGNS
from benchmarks.training.proteomes import GO_LABELS, NETWORKS, proteome
from benchmarks.training.refits import REFITS, kept_in, proteome_folds, refit, refit_library, refit_with_network
from benchmarks.training.tools import SUBCONS
from benchmarks.training.vectors import take_ready_made, vectors_of
from fuseloc import Localizer, compare
from fuseloc.connectors.builtin import Material
from fuseloc.connectors.registry import LIBRARY, TRAINABLE
from fuseloc.data.evidence import SEQUENCE
from fuseloc.data.known import Known
from fuseloc.data.proteins import accession
from fuseloc.data.storage.outputs import atomic_file
from fuseloc.ensemble.collect import alone, builtin_evidence, tabulate
from fuseloc.ensemble.folds import UNTESTED
from fuseloc.ensemble.inputs import Inputs
from fuseloc.fgga.fused.factors import at_places
from fuseloc.runtime import Runtime, running

NAMES = ("lowres", "highres", "human")
PARTNERS = [0, 10, 50, 200, np.inf]


@dataclass(frozen=True)
class Benchmark:
    inputs: Inputs
    folds: NDArray[np.int64]  # of all proteins
    truth: pd.Series  # each tested protein's location, by id

    @property
    def rows(self) -> NDArray[np.intp]:
        return pd.Index(self.inputs.proteins.ids).get_indexer(self.truth.index)


@cache
def benchmark(name: str) -> Benchmark:
    if name == "human":
        table = pd.read_csv(SUBCONS, index_col="ID", keep_default_na=False)
        golden = table["GOLDEN"][table["GOLDEN"] != "None"]
        inputs = proteome(name, known=[GO_LABELS[name], golden], network=NETWORKS[name], predictions=SUBCONS)
        scheme, ontology, codes = inputs.scheme, inputs.ontology, golden[table["TRAIN/TEST"] == "TEST"]
        truth = codes.map(lambda code: scheme.containing(scheme.place_named(code, ontology), ontology)[0])
    else:
        huh, wolf = DATA / "yeast/allOrfData.txt", DATA / "yeast/wolfpsort.txt"
        inputs = proteome("yeast", known=huh, network=NETWORKS["yeast"], predictions=wolf, locations=name)
        truth = pd.read_csv(DATA / "yeast" / f"{name}.tsv", sep="\t", index_col="id")["location"]
    ids = {accession(own): own for own in inputs.proteins.ids}
    return Benchmark(inputs, proteome_folds(inputs.organism.name)[0], truth[truth.index.isin(ids)].rename(ids))


def likeliest(test: Benchmark, inputs: Inputs, preset: str, runtime: Runtime) -> pd.Series:
    """Each tested protein's likeliest location."""
    found, scheme = [], inputs.scheme
    for number in range(REFITS):
        model = refit_with_network(number, preset, runtime)
        localizer = Localizer(model, library=refit_library(number), jobs=runtime.jobs)
        for prediction in localizer.held_out(inputs, np.where(test.folds % REFITS == number, test.folds, UNTESTED)):
            probabilities = at_places(prediction.graph, prediction.probabilities, list(scheme.places.values()))
            found.append(pd.DataFrame(probabilities, prediction.inputs.proteins.ids, scheme.locations).idxmax(axis=1))
    return pd.concat(found)[test.truth.index]


def _collected(test: Benchmark, runtime: Runtime) -> pd.DataFrame:
    inputs, from_models = test.inputs, []
    for name in (SEQUENCE, LIBRARY):
        parts = []
        for number in range(REFITS):
            model, rows = refit(number, "default", runtime), test.rows[test.folds[test.rows] % REFITS == number]
            localizer = Localizer(model, library=refit_library(number), blind=True, signals=False, jobs=runtime.jobs)
            parts.append(alone(name, inputs.take(rows), localizer))
        from_models.append(replace(parts[0], scores=pd.concat(part.scores for part in parts)))
    material = Material(inputs.proteins, inputs.network, vectors_of(DEFAULT, inputs.proteins.sequences), runtime)
    learned = builtin_evidence(TRAINABLE, inputs, material, test.folds)
    table = tabulate([*inputs.external, *from_models, *learned], inputs, test.folds).iloc[test.rows]
    return table.assign(truth=test.truth.to_numpy())[["id", "truth", *table.columns[1:]]].reset_index(drop=True)


def call_table(name: str) -> pd.DataFrame:
    """Every predictor's out-of-fold calls, in the layout of `collect`."""
    path = kept_in() / f"{name}-calls.tsv"
    if not path.exists():
        with atomic_file(path) as partial, running(1) as runtime:
            _collected(benchmark(name), runtime).to_csv(partial, sep="\t", index=False)
    return pd.read_csv(path, sep="\t")


def scheme_accuracies(name: str) -> dict[str, float]:
    table, tools = call_table(name), [evidence.predictor for evidence in benchmark(name).inputs.external]

    def accuracy(columns: list[str], scheme: str) -> float:
        return compare(table, columns=[*tools, *columns], schemes=[scheme]).schemes.set_index("method")["accuracy"][
            scheme
        ]

    return {
        "best tool alone": max((table[tool] == table["truth"]).mean() for tool in tools),
        "Lin et al.: tools and NetLoc": accuracy(["netloc-diffusion"], "logistic"),
        "logistic regression on scores": accuracy(
            [SEQUENCE, LIBRARY, "embedding", "netloc", "homology"], "logistic-scores"
        ),
    }


def report(name: str, preset: str, studies: bool, runtime: Runtime) -> None:
    test = benchmark(name)
    inputs, partners = test.inputs, np.diff(test.inputs.network.indptr)[test.rows]
    for reader in filter(None, DESIGNS[preset][:2]):
        take_ready_made(reader, inputs.proteins.sequences)
    unlabelled = replace(inputs, known=Known.nothing(len(inputs.proteins)), facts=(), external=[])
    runs = {"everything": inputs}
    if preset == "default":
        runs = {"sequence and library": replace(unlabelled, network=None), "and the network": unlabelled} | runs
    hits = pd.DataFrame({run: likeliest(test, own, preset, runtime) == test.truth for run, own in runs.items()})
    by_partners = hits.groupby(pd.cut(partners, PARTNERS, right=False), observed=True)
    print(f"\n{name}, {len(hits):,} proteins\n{hits.mean().round(4)}")
    print(by_partners.mean().assign(proteins=by_partners.size()).round(3), flush=True)
    if studies:
        print(pd.Series(scheme_accuracies(name)).round(4), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--studies", action="store_true")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    with running(arguments.jobs) as runtime:
        for name in arguments.names:
            report(name, arguments.preset, arguments.studies, runtime)


if __name__ == "__main__":
    main()
