"""The two steps of `collect`: each built-in predictor's out-of-fold scores, and the call table."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.connectors.builtin import Material
from fuseloc.connectors.builtin.predictor import Predictor
from fuseloc.connectors.registry import TRAINABLE, make_predictor
from fuseloc.data.evidence import Evidence
from fuseloc.data.known import Known, Labels
from fuseloc.ensemble.folds import out_of_fold
from fuseloc.ensemble.inputs import Inputs
from fuseloc.ensemble.localizer import Localizer
from fuseloc.ensemble.model.fused import Model
from fuseloc.ensemble.steps.homologues import library_targets
from fuseloc.features.homology.search import search, seconds_per_query
from fuseloc.features.language_model.embedding import Embedder
from fuseloc.runtime import Runtime

_TIMED_PER_JOB = 16  # proteins


def timed_embedding(embedder: Embedder, sequences: Sequence[str], runtime: Runtime) -> tuple[NDArray, float]:
    """The vectors, and the seconds that they take without a cache. Cached ones are estimated from a sample."""
    cached, started = sorted(embedder.cached(filter(None, sequences)), key=len), time.perf_counter()
    vectors = embedder.embed(sequences, runtime)
    seconds = time.perf_counter() - started
    if cached:
        stride = max(len(cached) // (_TIMED_PER_JOB * runtime.jobs), 1)
        folder = str(runtime.esm_dir) if runtime.esm_dir else None
        embedder.backbone.session(folder)  # loading the model is no cost of each protein
        started = time.perf_counter()
        timed = len(list(runtime.map(partial(embedder.backbone.pooled, folder=folder), cached[stride // 2 :: stride])))
        seconds += (time.perf_counter() - started) * len(cached) / timed
    return vectors, seconds


def timed_library_search(sequences: Sequence[str], close_only: bool, runtime: Runtime) -> float:
    """Searches the library, which leaves the hits in the cache, and gives the seconds that this takes without one."""
    started = time.perf_counter()
    search(sequences, library_targets(), runtime, close_only)
    return max(time.perf_counter() - started, len(set(sequences)) * seconds_per_query(library_targets(), close_only))


def builtin_evidence(
    names: Sequence[str],
    inputs: Inputs,
    material: Material,
    folds: NDArray[np.integer],
    model: Model | None = None,
    seconds_before: Mapping[str, float] | None = None,
) -> list[Evidence]:
    """The built-in predictors' scores, out of these folds. `sequence` and `library` are those of `model`, blind."""
    places, labels = _training_labels(inputs)
    found = []
    for done, name in enumerate(names, 1):
        started = time.perf_counter()
        if name not in TRAINABLE:
            evidence = alone(name, inputs, Localizer(model, blind=True, signals=False, **vars(material.runtime)))
        else:
            evidence = _out_of_fold(make_predictor(name, material), labels, places, folds)
        found.append(replace(evidence, seconds=time.perf_counter() - started + (seconds_before or {}).get(name, 0)))
        material.runtime.progress("Built-in predictors", done, len(names))
    return found


def alone(name: str, inputs: Inputs, localizer: Localizer) -> Evidence:
    """What `annotate` says with this one predictor."""
    nothing = Known.nothing(len(inputs.proteins))
    inputs = replace(inputs, known=nothing, facts=(), network=None, external=[], predictors=frozenset([name]))
    table = localizer.predict(inputs).locations.set_index("id")[inputs.scheme.locations]
    return Evidence(name, table.set_axis(list(inputs.scheme.places.values()), axis=1).dropna())


def _out_of_fold(predictor: Predictor, labels: Labels, places: Sequence[str], folds: NDArray[np.integer]) -> Evidence:
    """Each protein's scores from a fit in which all labels of its fold were hidden."""
    if predictor.cross_fitted:
        return predictor.fit(labels, places, folds).predict()
    ids = pd.Index(predictor.material.proteins.ids, dtype=object)

    def predict(hidden: NDArray[np.bool_]) -> NDArray:
        found = predictor.fit(np.where(hidden[:, None], np.float32("nan"), labels), places, folds).predict()
        return found.scores.reindex(ids[hidden]).to_numpy()

    return Evidence(predictor.name, pd.DataFrame(out_of_fold(predict, folds), ids, list(places)).dropna(how="all"))


def tabulate(evidence: Sequence[Evidence], inputs: Inputs, folds: NDArray[np.integer] | None = None) -> pd.DataFrame:
    """`id`, `fold`, calls and scores, with a row for every protein. Bare calls have no columns of scores."""
    ids, scheme, ontology = inputs.proteins.ids, inputs.scheme, inputs.ontology
    columns: dict[str, Sequence | NDArray] = {"id": ids} if folds is None else {"id": ids, "fold": folds}
    columns |= {part.predictor: part.calls(scheme, ontology).reindex(ids).to_numpy() for part in evidence}
    for part in evidence:
        if part.scored:
            scores = part.by_location(scheme, ontology).reindex(ids).round(4)
            columns |= {f"{part.predictor}:{location}": scores[location].to_numpy() for location in scores}
    return pd.DataFrame(columns)


def _training_labels(inputs: Inputs) -> tuple[list[str], Labels]:
    """The term sets with any known protein, and their labels. Proteins with several locations are included."""
    scheme, known = inputs.scheme, inputs.known.without(inputs.excluded)
    places = list(dict.fromkeys(scheme.places.values()))
    labels = known.labels(places, inputs.ontology)
    if scheme.rest:  # such as Others: every location that the scheme does not name
        elsewhere = [scheme.rest in names if names else np.nan for names in known.locations(scheme, inputs.ontology)]
        labels[:, places.index(scheme.places[scheme.rest])] = elsewhere
    taught = np.flatnonzero((labels == 1).any(axis=0))
    return [places[column] for column in taught], labels[:, taught]
