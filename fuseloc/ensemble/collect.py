"""`fuseloc collect`: every predictor's calls and scores in one table, for `compare` and `select`."""

import logging
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.connectors import builtin
from fuseloc.connectors.builtin import Material, make_predictor
from fuseloc.connectors.builtin.predictor import Predictor
from fuseloc.data.evidence import Evidence
from fuseloc.data.known import Labels
from fuseloc.data.limits import MAX_PROTEINS_COMBINED
from fuseloc.data.locations import Scheme
from fuseloc.data.proteins import Proteins
from fuseloc.data.readers.fasta import as_proteins
from fuseloc.data.readers.tables import plain
from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.folds import cluster_folds, homology_clusters
from fuseloc.ensemble.inputs import Inputs, SourceOptions, Sources, load_inputs
from fuseloc.ensemble.model.files import load_model
from fuseloc.ensemble.model.fused import Model
from fuseloc.errors import FuselocError
from fuseloc.fgga.fused.observed import SEQUENCE
from fuseloc.runtime import Progress, limited_threads, silent

log = logging.getLogger(__name__)
FOLDS = 10
_ON_LANGUAGE_MODEL = (SEQUENCE, "embedding")
_OWN_COLUMNS = ("id", "truth", "fold")
_SEVERAL = ";"  # no location can have this name


def collect(
    proteins: FilePath | Proteins | pd.Series | Mapping[str, str],
    *,
    nonredundant: bool = False,
    model: FilePath | Model | None = None,
    preset: str = "default",
    esm_dir: FilePath | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
    **sources: Unpack[SourceOptions],
) -> pd.DataFrame:
    """A row for each protein: `id`, `truth`, `fold`, each predictor's call, and its `predictor:Location` scores.

    A trainable predictor's row comes from a fit without that row's whole fold. With `nonredundant`, the rows
    are one protein of a single known location from each homology cluster. The table's `attrs` has `seconds`
    by predictor, `counts` of proteins, each file's `matches`, and the tools' `failures`.
    """
    options = Sources(**sources)
    names = _builtin_names(options)
    if nonredundant and not options.known:
        raise FuselocError("--nonredundant chooses among known proteins; give their locations with --known")
    loaded = load_model(model, preset) if set(names) & set(_ON_LANGUAGE_MODEL) else None
    proteins = as_proteins(proteins)
    if len(proteins) > MAX_PROTEINS_COMBINED:
        raise FuselocError(f"collect takes at most {MAX_PROTEINS_COMBINED:,} proteins: one proteome")

    with limited_threads(jobs) as jobs:
        inputs = load_inputs(proteins, options, jobs, progress)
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

        material, started = Material(proteins, inputs.network, None, jobs, progress), time.perf_counter()
        if loaded and set(names) & set(_ON_LANGUAGE_MODEL):
            material.embeddings = loaded.embedder.embed(proteins.sequences, jobs, progress, esm_dir)
        embedded = time.perf_counter()
        clusters = homology_clusters(material.hits, proteins)
        shared = dict.fromkeys(_ON_LANGUAGE_MODEL, embedded - started) | {"homology": time.perf_counter() - embedded}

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
        "matches": [asdict(match) for match in inputs.matches],
        "failures": inputs.failures,
    }
    return table


def builtin_evidence(
    names: Sequence[str],
    inputs: Inputs,
    material: Material,
    folds: NDArray[np.integer],
    model: Model | None = None,
    seconds_before: Mapping[str, float] | None = None,
) -> list[Evidence]:
    """The built-in predictors' scores, out of these folds. `sequence` needs `model` and the material's vectors."""
    places, labels = _training_labels(inputs)
    found = []
    for done, name in enumerate(names, 1):
        started = time.perf_counter()
        if name != SEQUENCE:
            evidence = out_of_fold(make_predictor(name, material), labels, places, folds)
        elif model is None or material.embeddings is None:
            raise FuselocError("the predictor sequence needs a model and the language model's vectors")
        else:
            evidence = model.sequence_evidence(inputs.proteins, material.embeddings)
        found.append(replace(evidence, seconds=time.perf_counter() - started + (seconds_before or {}).get(name, 0)))
        material.progress("Built-in predictors", done, len(names))
    return found


def out_of_fold(predictor: Predictor, labels: Labels, places: Sequence[str], folds: NDArray[np.integer]) -> Evidence:
    """Each protein's scores from a fit in which all labels of its fold were hidden."""
    if predictor.cross_fitted:
        return predictor.fit(labels, places, folds).predict()
    ids = pd.Index(predictor.material.proteins.ids, dtype=object)
    scores = []
    reasons: dict[str, str] = {}
    for fold in np.unique(folds):
        hidden = folds == fold
        found = predictor.fit(np.where(hidden[:, None], np.float32("nan"), labels), places, folds).predict()
        scores.append(found.scores[found.scores.index.isin(ids[hidden])])
        reasons |= {name: found.reasons[name] for name in ids[hidden] if name in found.reasons}
    return Evidence(predictor.name, pd.concat(scores).reindex(ids[~ids.isin(reasons)]), reasons=reasons)


def tabulate(evidence: Sequence[Evidence], inputs: Inputs, folds: NDArray[np.integer]) -> pd.DataFrame:
    """`id`, `fold`, calls and scores, with a row for every protein. Bare calls have no columns of scores."""
    ids, scheme, ontology = inputs.proteins.ids, inputs.scheme, inputs.ontology
    columns: dict[str, Sequence | NDArray] = {"id": ids, "fold": folds}
    columns |= {part.predictor: part.calls(scheme, ontology).reindex(ids).to_numpy() for part in evidence}
    for part in evidence:
        if part.scored:
            scores = part.by_location(scheme, ontology).reindex(ids).round(4)
            columns |= {f"{part.predictor}:{location}": scores[location].to_numpy() for location in scores}
    return pd.DataFrame(columns)


def _builtin_names(options: Sources) -> list[str]:
    """The built-in predictors that were named, or else all that the options allow."""
    lacking = {name: "--network" for name in builtin.NEED_NETWORK if not options.network}
    lacking |= {name: "--known" for name in builtin.NAMES if not options.known}
    every = [SEQUENCE, *builtin.NAMES]
    if options.predictors is None:
        return [name for name in every if name not in lacking]
    named = [name for name in every if name in map(str.lower, options.predictors)]
    for name in named:
        if name in lacking:
            raise FuselocError(f"the predictor {name} needs {lacking[name]}")
    return named


def _truth(inputs: Inputs) -> NDArray[np.object_]:
    """Each protein's one known location, `_SEVERAL`, or `""`."""
    found = inputs.known.locations(inputs.scheme, inputs.ontology)
    return np.array([_SEVERAL if len(names) > 1 else "".join(names) for names in found], dtype=object)


def _without_rest(scheme: Scheme) -> Scheme:
    return Scheme(scheme.name, {name: place for name, place in scheme.places.items() if name != scheme.rest})


def _training_labels(inputs: Inputs) -> tuple[list[str], Labels]:
    """The places at which any protein is known, and their labels. Proteins with several locations teach too."""
    scheme, known = inputs.scheme, inputs.known.without(inputs.excluded)
    places = list(dict.fromkeys(scheme.places.values()))
    labels = known.labels(places, inputs.ontology)
    if scheme.rest:  # it stands for more than its place
        elsewhere = [scheme.rest in names if names else np.nan for names in known.locations(scheme, inputs.ontology)]
        labels[:, places.index(scheme.places[scheme.rest])] = elsewhere
    taught = np.flatnonzero((labels == 1).any(axis=0))
    return [places[column] for column in taught], labels[:, taught]


def _one_per_cluster(usable: NDArray[np.bool_], clusters: NDArray[np.intp], material: Material) -> NDArray[np.bool_]:
    """The choice goes by digest, so it favours no kind of protein and no order of input."""
    members = pd.DataFrame({"cluster": clusters, "sequence": material.distinct.of, "id": material.proteins.ids})
    members = members[usable & np.array([bool(sequence) for sequence in material.proteins.sequences])]
    return np.isin(np.arange(len(usable)), members.sort_values(["sequence", "id"]).drop_duplicates("cluster").index)


def _counted(table: pd.DataFrame, inputs: Inputs, truth: NDArray[np.object_], nonredundant: bool) -> dict[str, int]:
    """Where the proteins went, for the record and for the summary."""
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
