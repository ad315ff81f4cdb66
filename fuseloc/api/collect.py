"""`fuseloc collect`: every predictor's calls and scores in one table, for `compare` and `select`."""

import logging
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.connectors.builtin import Material
from fuseloc.connectors.registry import ANNOTATIONS, BUILT_IN, LIBRARY, TRAINABLE, choose_built_in
from fuseloc.data.evidence import SEQUENCE
from fuseloc.data.limits import MAX_PROTEINS_COMBINED
from fuseloc.data.locations import Scheme
from fuseloc.data.readers.fasta import as_proteins
from fuseloc.data.readers.tables import plain
from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.collect import builtin_evidence, tabulate, timed_embedding, timed_library_search
from fuseloc.ensemble.folds import cluster_folds, homology_clusters
from fuseloc.ensemble.inputs import Inputs, Sequences, load_inputs
from fuseloc.ensemble.model.files import load_model
from fuseloc.ensemble.model.fused import Model
from fuseloc.ensemble.run_record import inputs_record
from fuseloc.ensemble.sources import Sources, takes_sources
from fuseloc.errors import FuselocError
from fuseloc.runtime import Progress, running, silent

log = logging.getLogger(__name__)
FOLDS = 10
_ON_LANGUAGE_MODEL = (SEQUENCE, "embedding")
_OWN_COLUMNS = ("id", "truth", "fold")
_SEVERAL = ";"  # no location can have this name


@takes_sources
def collect(
    proteins: Sequences,
    *,
    nonredundant: bool = False,
    model: FilePath | Model | None = None,
    preset: str = "default",
    esm_dir: FilePath | None = None,
    scheduler: str | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
    **sources: Any,
) -> pd.DataFrame:
    """Gathers every predictor's calls and scores in one table, for `compare` and `select`.

    Args:
        proteins: A FASTA file, or sequences by id.
        nonredundant: Keep one protein of a single known location from each homology cluster.
        model, preset, esm_dir, scheduler, jobs, progress: As for `Localizer`.

    Returns:
        A row for each protein: `id`, `truth`, `fold`, each predictor's call, and its `predictor:Location` scores.
        A trainable predictor's row comes from a fit without that row's whole fold. The table's `attrs` has `seconds`
        by predictor, `counts` of proteins, each file's `matches`, and the tools' `failures`.
    """
    options = Sources(**sources)
    if nonredundant and not options.known:
        raise FuselocError("--nonredundant chooses among known proteins; give their locations with --known")
    loaded = load_model(model, preset)
    proteins = as_proteins(proteins)
    if len(proteins) > MAX_PROTEINS_COMBINED:
        raise FuselocError(f"collect takes at most {MAX_PROTEINS_COMBINED:,} proteins: one proteome")

    with running(jobs, progress=progress, esm_dir=esm_dir, scheduler=scheduler) as runtime:
        inputs = load_inputs(proteins, options, runtime, literal=loaded.literal)
        if ANNOTATIONS in (inputs.predictors or ()):
            raise FuselocError("collect cannot use annotations: a protein's own label would be among its predictors")
        default = [name for name in BUILT_IN if name != ANNOTATIONS and (loaded.library or name != LIBRARY)]
        taught = TRAINABLE if options.known else ()
        names = choose_built_in(inputs.predictors, bool(options.network), taught, default, predicted_seeds=False)
        imported = [evidence.predictor for evidence in inputs.external]
        if clashes := [name for name in imported if plain(name) in _OWN_COLUMNS or ":" in name]:
            raise FuselocError(f"a predictor in the table cannot be called {clashes[0]!r}; rename that column")
        names = [name for name in names if name not in imported]  # as when an earlier table is imported
        truth = _truth(inputs)
        if nonredundant:
            inputs = replace(inputs, scheme=_without_rest(inputs.scheme))
        usable = ~inputs.excluded & np.isin(truth, inputs.scheme.locations)
        if options.known and not usable.any():
            raise FuselocError("no protein that is not excluded has exactly one known location; see --locations")

        material = Material(proteins, inputs.network, None, runtime)
        shared = {"homology": material.hits.seconds}
        if set(names) & set(_ON_LANGUAGE_MODEL):
            material.embeddings, seconds = timed_embedding(loaded.embedder, proteins.sequences, runtime)
            shared |= dict.fromkeys(_ON_LANGUAGE_MODEL, seconds)
        if loaded.library and (searchers := [name for name in (LIBRARY, SEQUENCE) if name in names]):
            seconds = timed_library_search(proteins.sequences, loaded.library.close_only, runtime)
            shared[searchers[0]] = shared.get(searchers[0], 0) + seconds  # one search serves both
        clusters = homology_clusters(material.hits, proteins)

        kept = _one_per_cluster(usable, clusters, material) if nonredundant else ~inputs.excluded
        folds = cluster_folds(clusters, proteins, FOLDS, kept & usable)
        evidence = [*inputs.external, *builtin_evidence(names, inputs, material, folds, loaded, shared)]
    table = tabulate(evidence, inputs, folds)
    if options.known:
        table.insert(1, "truth", np.where(usable, truth, np.nan))
    table = table[kept].reset_index(drop=True)
    table.attrs = {
        "seconds": {part.predictor: part.seconds for part in evidence if part.seconds is not None},
        "counts": _counted(table, inputs, truth, nonredundant),
        **inputs_record(inputs),
    }
    return table


def _truth(inputs: Inputs) -> NDArray[np.object_]:
    """Each protein's one known location, `_SEVERAL`, or `""`."""
    found = inputs.known.locations(inputs.scheme, inputs.ontology)
    return np.array([_SEVERAL if len(names) > 1 else "".join(names) for names in found], dtype=object)


def _without_rest(scheme: Scheme) -> Scheme:
    return Scheme(scheme.name, {name: place for name, place in scheme.places.items() if name != scheme.rest})


def _one_per_cluster(usable: NDArray[np.bool_], clusters: NDArray[np.intp], material: Material) -> NDArray[np.bool_]:
    """Chooses by the sequence's hash, which favours no kind of protein and no order of input."""
    members = pd.DataFrame({"cluster": clusters, "sequence": material.distinct.of, "id": material.proteins.ids})
    members = members[usable & material.proteins.has_sequence]
    return np.isin(np.arange(len(usable)), members.sort_values(["sequence", "id"]).drop_duplicates("cluster").index)


def _counted(table: pd.DataFrame, inputs: Inputs, truth: NDArray[np.object_], nonredundant: bool) -> dict[str, int]:
    """How many proteins were kept, and how many left out for each reason."""
    kinds = Counter(truth[~inputs.excluded])
    single = sum(kinds[location] for location in inputs.scheme.locations)
    counts = {"proteins": len(truth), "excluded": int(inputs.excluded.sum())}
    if "truth" in table:
        counts |= {"one known location": single, "several known locations": kinds[_SEVERAL]}
        counts["no known location"] = kinds.total() - single - kinds[_SEVERAL]
    if nonredundant:
        counts["redundant"] = single - len(table)
    counts["rows"] = len(table)
    log.info("%s.", "; ".join(f"{what}: {count:,}" for what, count in counts.items()).capitalize())
    return counts
