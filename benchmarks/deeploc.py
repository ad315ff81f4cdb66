"""DeepLoc 2's five partitions and its HPA test set.

python -m benchmarks.deeploc [fast] [default] [accurate] [--parts library alone hpa]

For each partition, the heads, the weights and the thresholds are fitted without it. `library` also learns from the
library's other proteins and from GO annotations, less every family of the test partition. `alone` has only the other
four partitions' compartments, and is not told the kingdom, as DeepLoc was not.
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.datasets import DATA
from benchmarks.scores import NAMES, figures, marks
from benchmarks.training.models import sequence_model
from benchmarks.training.presets import DESIGNS
from benchmarks.training.proteomes import library_proteins, species_rows, test_folds
from benchmarks.training.refits import kept_model
from benchmarks.training.vectors import take_ready_made
from fuseloc import Localizer
from fuseloc.data.library import Library, load_library
from fuseloc.data.library.annotations import SCREEN, UNSTATED
from fuseloc.data.proteins import Protein, Proteins
from fuseloc.ensemble.model.fused import Model
from fuseloc.runtime import Runtime, running

HPA_CLASSES = [name for name in NAMES if name not in ("Extracellular", "Plastid", "Lysosome/Vacuole", "Peroxisome")]


def partitions() -> NDArray[np.int64]:
    """For each row of the library, its partition, or -1."""
    table = pd.read_csv(DATA / "swissprot/deeploc2_cv.csv.gz", keep_default_na=False, index_col="ACC")
    return table["Partition"].reindex(load_library().table["accession"], fill_value=-1).to_numpy()


def training_library(partition: NDArray, test: NDArray[np.bool_], alone: bool) -> Library:
    library = load_library()
    if alone:
        table = library.table.assign(kingdom="")
        return replace(library, table=table, components=library.components[:0]).without(test | (partition < 0))
    related = np.isin(library.families, library.families[test])
    components = library.components[~related[library.components["row"]]]
    return replace(library, components=components).without(test | related & (partition < 0))


def cross_validated(preset: str, alone: bool, runtime: Runtime) -> pd.DataFrame:
    whole, partition, found = load_library(), partitions(), []
    for number in range(partition.max() + 1):
        library, rows = training_library(partition, partition == number, alone), np.flatnonzero(partition == number)
        model = kept_model(
            f"{preset}-deeploc-{number}-{alone}", lambda own=library: sequence_model(preset, own, runtime)
        )
        localizer = Localizer(model, library=library, signals=False, jobs=runtime.jobs)
        kingdoms = library.table["kingdom"].to_numpy(object)[rows]
        groups = {kingdom: rows[kingdoms == kingdom] for kingdom in sorted(set(kingdoms))}
        table = pd.concat(
            localizer.predict(library_proteins(own), organism=kingdom or None, predictors="sequence,library").locations
            for kingdom, own in groups.items()
        )
        truth = marks(whole.table["compartments"].iloc[np.concatenate(list(groups.values()))])
        found.append(figures(truth, marks(table["locations"]), table[NAMES].to_numpy()))
        print(preset, number, found[-1].iloc[:4].round(3).to_dict(), flush=True)
    return pd.DataFrame(found).agg(["mean", "std"]).T


def hpa_test() -> tuple[Proteins, pd.DataFrame]:
    table = pd.read_csv(DATA / "swissprot/hpa_test.csv.gz")
    return Proteins(list(map(Protein, table["sid"], table["fasta"]))), table


def without_the_atlas() -> Library:
    """Without the families of the HPA test set, and without the human rows that may be the Atlas's."""
    library, components = load_library(), load_library().components
    its_own = species_rows("human")[components["row"]] & components["evidence"].isin([SCREEN, UNSTATED])
    hidden = np.any(test_folds("hpa", hpa_test()[0])[1], axis=0)
    return replace(library, components=components[~its_own]).without(hidden)


def atlas_model(preset: str, library: Library, runtime: Runtime) -> Model:
    return kept_model(f"{preset}-without-atlas", lambda: sequence_model(preset, library, runtime))


def on_hpa(preset: str, runtime: Runtime) -> pd.DataFrame:
    """All ten compartments are predicted, and the six that DeepLoc's paper scores are counted.

    DeepLoc's scoring code calls what reaches each threshold. `annotate` also calls the likeliest of the ten.
    """
    (proteins, labels), library, design = hpa_test(), without_the_atlas(), DESIGNS[preset]
    for reader in filter(None, design[:2]):
        take_ready_made(reader, proteins.sequences)
    localizer = Localizer(atlas_model(preset, library, runtime), library=library, signals=False, jobs=runtime.jobs)
    found = localizer.predict(proteins, organism="human", predictors="sequence,library")
    truth, probabilities = labels[HPA_CLASSES].reindex(columns=NAMES).to_numpy(float), found.locations[NAMES].to_numpy()
    calls = {"thresholds alone": probabilities >= list(found.run["thresholds"].values())}
    calls["annotate's calls"] = marks(found.locations["locations"])
    return pd.DataFrame({name: figures(truth, called, probabilities) for name, called in calls.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=list(DESIGNS))
    parser.add_argument("--parts", nargs="+", default=["library", "alone", "hpa"])
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    with running(arguments.jobs) as runtime:
        for part in arguments.parts:
            for preset in arguments.presets:
                found = on_hpa(preset, runtime) if part == "hpa" else cross_validated(preset, part == "alone", runtime)
                print(f"\n{preset}, {part} (each compartment's row is its MCC)\n{found.round(4)}", flush=True)


if __name__ == "__main__":
    main()
