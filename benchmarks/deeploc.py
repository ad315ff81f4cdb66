"""DeepLoc 2's five partitions and its HPA test set, from models trained on the Swiss-Prot set alone.

python -m benchmarks.deeploc [fast] [default] [accurate]

For each partition, the heads, weights and threshold are fitted on the other four, and the calls are those of
`fuseloc.annotate`. HPA is scored by the mean of those five models' probabilities.
"""

import numpy as np
import pandas as pd

from benchmarks.build_model import with_heads, with_weights
from benchmarks.corpus import Corpus, hpa_test, proteome, swissprot, swissprot_table
from benchmarks.datasets import DATA
from benchmarks.presets import presets_and_jobs
from benchmarks.refits import yeast_table
from benchmarks.vectors import vectors_of
from fuseloc import annotate
from fuseloc.data.locations import COMPARTMENTS, LOWRES
from fuseloc.data.organisms import ANY_EUKARYOTE
from fuseloc.ensemble.model.fused import Model
from fuseloc.ensemble.thresholds import called_locations
from fuseloc.fgga.measures import calibration_error, multilabel_measures
from fuseloc.runtime import running


def swissprot_model(preset: str, training: Corpus, jobs: int) -> Model:
    return with_weights(with_heads(preset, training, {}, jobs), training, ANY_EUKARYOTE.name)


def annotated(model: Model, corpus: Corpus, **options) -> pd.DataFrame:
    vectors_of(model.embedder, corpus.inputs.proteins.sequences)
    return annotate(corpus.inputs.proteins, model=model, **options).locations


def truth(corpus: Corpus) -> np.ndarray:
    return corpus.inputs.known.labels(list(COMPARTMENTS.places.values()), corpus.inputs.ontology)


def calls(table: pd.DataFrame) -> np.ndarray:
    return table["locations"].str.get_dummies(";").reindex(columns=COMPARTMENTS.locations, fill_value=0).to_numpy(bool)


def figures(labels: np.ndarray, called: np.ndarray, probabilities: np.ndarray) -> pd.Series:
    scores = multilabel_measures(labels, called)._asdict()
    by_class = dict(zip(COMPARTMENTS.locations, scores.pop("mcc"), strict=True))
    return pd.Series(scores | {"calibration": calibration_error(labels, probabilities)} | by_class)


def run(preset: str, jobs: int) -> pd.DataFrame:
    partitions, hpa = swissprot_table()["Partition"].to_numpy(), hpa_test()
    rows, on_hpa, thresholds = [], [], []
    for partition in np.unique(partitions):
        model = swissprot_model(preset, swissprot().take(partitions != partition), jobs)
        test = swissprot().take(partitions == partition)
        table = annotated(model, test)
        rows.append(figures(truth(test), calls(table), table[COMPARTMENTS.locations].to_numpy()))
        on_hpa.append(annotated(model, hpa)[COMPARTMENTS.locations].to_numpy())
        thresholds.append(list(model.thresholds.values()))
        print(f"{preset} {partition}: thresholds {thresholds[-1]}, {rows[-1].iloc[:4].round(3).to_dict()}", flush=True)
    scored = np.mean(on_hpa, axis=0) * ~np.isnan(truth(hpa))  # the six compartments that HPA's paper scores
    on_hpa = figures(truth(hpa), called_locations(scored, np.mean(thresholds, axis=0)), scored)
    folds = pd.DataFrame(rows)
    return pd.DataFrame({"five-fold": folds.mean(), "deviation": folds.std(), "HPA": on_hpa})


def on_yeast(preset: str, jobs: int) -> dict[str, float]:
    """Accuracy on `lowres`, from a model that knows none of its proteins' clusters, and WoLF PSORT's."""
    yeast, truths = proteome("yeast", predictions=DATA / "yeast/wolfpsort.txt"), yeast_table("lowres")["location"]
    test = yeast.take(pd.Index(yeast.inputs.proteins.ids).get_indexer(truths.index))
    model = swissprot_model(preset, swissprot().without(test.clusters), jobs)
    ours = annotated(model, test, organism="yeast", locations="lowres").set_index("id")["location"]
    theirs = yeast.inputs.external[0].calls(LOWRES, yeast.inputs.ontology).reindex(truths.index)
    return {preset: (ours == truths).mean().round(3), "WoLF PSORT": (theirs == truths).mean().round(3)}


def main() -> None:
    arguments = presets_and_jobs(__doc__)
    with running(arguments.jobs) as jobs:
        for preset in arguments.presets:
            print(f"\n{preset} (each compartment's row is its MCC)\n{run(preset, jobs).round(3)}")
            print(f"yeast lowres: {on_yeast(preset, jobs)}", flush=True)


if __name__ == "__main__":
    main()
