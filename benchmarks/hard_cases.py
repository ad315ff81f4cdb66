"""A protein's own annotations, fragments, sequences that are no eukaryotic protein, and tools without the sequence.

python -m benchmarks.hard_cases [own] [fragments] [foreign] [tools]
"""

import argparse
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.combined import benchmark
from benchmarks.datasets import DATA
from benchmarks.scores import NAMES, calibration_of_calls, marks, right
from benchmarks.training.altered import CUT, SHUFFLED, fragment, sample, shuffled
from benchmarks.training.detector import bacteria
from benchmarks.training.heads import PLACES
from benchmarks.training.models import with_detector
from benchmarks.training.proteomes import library_proteins, with_network
from benchmarks.training.refits import REFITS, refit, refit_library
from benchmarks.training.tools import without_sequence
from fuseloc import Localizer, read_fasta
from fuseloc.data.known import Known
from fuseloc.data.library import Library, load_library
from fuseloc.data.library.annotations import UNIPROT
from fuseloc.data.proteins import Protein, Proteins
from fuseloc.ensemble.model.files import load_model
from fuseloc.ensemble.steps.reading import FOREIGN
from fuseloc.runtime import Runtime, running

_ROUNDS = 6  # in each, so many of a fold's proteins are hidden at once, and cannot be each other's homologues


def _each_round(rows: NDArray[np.intp]) -> list[tuple[NDArray[np.intp], NDArray[np.bool_]]]:
    """Some of the rows, and all of the library's entries with their sequences."""
    twins = pd.factorize(np.array(load_library().sequences, dtype=object))[0]
    parts = [rows[twins[rows] % _ROUNDS == number] for number in range(_ROUNDS)]
    return [(part, np.isin(twins, twins[part])) for part in parts if len(part)]


def _locations(number: int, library: Library, proteins: Proteins, preset: str, runtime: Runtime) -> pd.DataFrame:
    """From the refit that never saw fold `number`. No organism is given."""
    localizer = Localizer(refit(number, preset, runtime), library=library, signals=False, jobs=runtime.jobs)
    return localizer.predict(proteins).locations


def own(preset: str, runtime: Runtime) -> None:
    """With only a protein's curated compartments and `uniprot` rows hidden."""
    whole, truths, tables = load_library(), [], []
    for number in range(REFITS):
        tested = np.flatnonzero((whole.table["compartments"] != "") & (whole.families % REFITS == number))
        for rows, hidden in _each_round(tested):
            components = whole.components[
                ~(hidden[whole.components["row"]] & (whole.components["evidence"] == UNIPROT))
            ]
            table = whole.table.assign(compartments=whole.table["compartments"].astype(str).mask(hidden, ""))
            library = replace(whole, table=table, components=components)
            tables.append(_locations(number, library, library_proteins(rows), preset, runtime))
            truths.append(marks(whole.table["compartments"].iloc[rows]))
    truth, table = np.vstack(truths), pd.concat(tables)
    print(f"right: {right(truth, table[NAMES].to_numpy()).mean():.4f} of {len(truth):,}")
    print(calibration_of_calls(truth, table).round(3), flush=True)


def fragments(preset: str, runtime: Runtime) -> None:
    """Mitochondrial proteins without their first residues, marked as partial, with their own entries hidden."""
    whole, tables = load_library(), []
    chosen = (whole.table["compartments"] == "Mitochondrion") & (whole.table["length"] >= 2 * CUT)
    for number in range(REFITS):
        rows = np.flatnonzero(chosen & (whole.families % REFITS == number))[::4]
        for some, hidden in _each_round(rows):
            cut = [Protein(p.id, fragment(p.sequence), "type:5prime_partial") for p in library_proteins(some)]
            tables.append(_locations(number, whole.without(hidden), Proteins(cut), preset, runtime))
    table = pd.concat(tables)
    others = table[[name for name in NAMES if name != "Mitochondrion"]].max(axis=1)
    print(
        f"{len(table):,} fragments: called mitochondrial {table['locations'].str.contains('Mitochondrion').mean():.3f};"
    )
    print(f"another location at 0.8 or more {(others >= 0.8).mean():.3f}", flush=True)


def foreign(preset: str, runtime: Runtime) -> None:
    """The share that gets a note. Each fold's real proteins are missing from the library, with all their family."""
    whole, (foreigners, folds), noted = load_library(), bacteria(), []
    yeast = with_network("yeast").proteins
    for number in range(REFITS):
        library = refit_library(number)
        model = with_detector(refit(number, preset, runtime), library, runtime, held_out=number)
        in_fold = np.flatnonzero(whole.families % REFITS == number)
        sources = library_proteins(np.intersect1d(sample(SHUFFLED), in_fold))
        kinds = {
            "shuffled": (Proteins([Protein(p.id, shuffled(p.sequence)) for p in sources]), library),
            "bacterial": (foreigners.take(np.flatnonzero(folds == number)), whole),
            "eukaryotic, family hidden": (library_proteins(in_fold[::10]), library),
        }
        for kind, (proteins, own) in kinds.items():
            notes = Localizer(model, library=own, signals=False, jobs=runtime.jobs).predict(proteins).locations["note"]
            noted.append(pd.DataFrame({"kind": kind, "noted": notes.str.contains("|".join(FOREIGN))}))
    shipped = Localizer(preset=preset, signals=False, jobs=runtime.jobs)
    for kind, proteins in {"unlabelled": read_fasta(DATA / "unlabelled.fasta.gz"), "yeast": yeast}.items():
        notes = shipped.predict(proteins).locations["note"]
        noted.append(pd.DataFrame({"kind": f"{kind}, shipped model", "noted": notes.str.contains("|".join(FOREIGN))}))
    print(pd.concat(noted).groupby("kind")["noted"].agg(["mean", "size"]).round(4), flush=True)


def tools(preset: str, runtime: Runtime) -> None:
    """`--predictors` with each subset of SubCons's six tools, on its `TEST` rows, beside the subset's best tool."""
    test = benchmark("human")
    inputs = replace(test.inputs, network=None, known=Known.nothing(len(test.folds)), facts=())
    by_name, found = {tool.predictor: tool for tool in inputs.external}, []
    subsets = [own for size in range(1, len(by_name) + 1) for own in combinations(by_name, size)]
    for half in (0, 1):
        held_out = np.array(inputs.proteins.ids)[test.folds % 2 == half]
        model = without_sequence(load_model(preset=preset), load_library(), runtime, held_out)
        tested, calls = inputs.take(test.rows[test.folds[test.rows] % 2 == half]), {}
        for subset in subsets:
            chosen = replace(tested, external=[by_name[name] for name in subset], predictors=frozenset(subset))
            probabilities = Localizer(model, jobs=runtime.jobs).predict_proba(chosen)[PLACES].set_axis(NAMES, axis=1)
            calls[",".join(subset)] = probabilities.dropna().idxmax(axis=1)
        found.append(pd.DataFrame(calls))
    ours = pd.concat(found).reindex(test.truth.index).eq(test.truth, axis=0).mean()
    theirs = {
        name: (tool.calls(inputs.scheme, inputs.ontology).reindex(test.truth.index) == test.truth).mean()
        for name, tool in by_name.items()
    }
    table = pd.DataFrame({"annotate": ours, "best tool": [max(map(theirs.get, subset)) for subset in subsets]})
    table = table.eval("gain = annotate - `best tool`").sort_values("gain")
    print(table.round(3).head(6), table.loc[["loctree2,sherloc2"]].round(3), table.describe().round(3), sep="\n")


def main() -> None:
    parts = {part.__name__: part for part in (own, fragments, foreign, tools)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--preset", default="default")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    with running(arguments.jobs) as runtime:
        for name in arguments.parts:
            print(f"\n{name}: {parts[name].__doc__}")
            parts[name](arguments.preset, runtime)


if __name__ == "__main__":
    main()
