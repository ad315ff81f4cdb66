"""FGGA-CC+ as published (Spetale et al. 2018), reimplemented, and the simpler methods that it was compared with."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from fuseloc.data.evidence import Evidence
from fuseloc.data.known import Known
from fuseloc.data.ontology import Ontology
from fuseloc.data.proteins import Proteins
from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.inputs import Inputs
from fuseloc.errors import FuselocError, some
from fuseloc.features.published import DEFAULT_FEATURES
from fuseloc.features.published.characterization import FEATURE_SETS, LANGUAGE_MODEL, characterize, takes_in
from fuseloc.fgga.graph import MIN_POSITIVES, TermGraph, supported_terms
from fuseloc.fgga.published.gaussian import ScoreNodes, SvmNodes
from fuseloc.fgga.published.screening import Link, with_boundary_terms
from fuseloc.fgga.published.training_sets import balanced_set, inclusive_labels
from fuseloc.fgga.sum_product import Beliefs, sum_product
from fuseloc.runtime import SERIAL, Runtime

log = logging.getLogger(__name__)
WITH_BOUNDARY = "fgga-cc+"
PUBLISHED_METHODS = ("flat", "flat-propagated", "fgga-cc", WITH_BOUNDARY)


def term_graph(known: Known, ontology: Ontology, min_count: int, boundary: bool) -> tuple[TermGraph, list[Link]]:
    """The terms that enough proteins have, and the links that screening deleted."""
    if not known.labelled.any():
        raise FuselocError("there are no known locations to learn from; give some with --known")
    if boundary and not any(map(ontology.occurs_in, ontology.terms)):
        raise FuselocError(
            "FGGA-CC+ needs go.obo: this ontology has no occurs_in links (go-basic leaves them out); "
            "give go.obo, leave out --ontology, or use --method fgga-cc"
        )
    terms = supported_terms(known, ontology, max(min_count, 1))
    components = TermGraph.from_ontology(ontology, filter(ontology.is_component, terms))
    if len(components) < 2:
        raise FuselocError(f"no location has {min_count} known proteins; give more, or lower --min-count")
    if not boundary:
        return components, []
    graph, deleted = with_boundary_terms(components, terms, ontology)
    if len(graph) == len(components):
        log.warning("No boundary term has %d known proteins, so fgga-cc+ is the same as fgga-cc.", min_count)
    if deleted:
        log.info("Screening deleted these links: %s.", some(" ".join(link) for link in deleted))
    return graph, deleted


def infer(method: str, graph: TermGraph, odds: NDArray, runtime: Runtime = SERIAL) -> Beliefs:
    """Each term's probability, from the observed nodes' log odds. Only `flat` can put a term above its parent."""
    if method.startswith("fgga"):
        return sum_product(graph, odds, runtime=runtime)
    flat = expit(odds)
    return Beliefs(flat if method == "flat" else graph.raised(flat), np.ones(len(odds), dtype=bool))


def term_scores(evidence: Evidence, graph: TermGraph, proteins: Proteins, ontology: Ontology) -> NDArray[np.float64]:
    """A predictor's scores, protein by term, with NaN where it says nothing."""
    return evidence.at(graph.nodes, ontology).reindex(proteins.ids).to_numpy(float)


@dataclass(frozen=True)
class Observers:
    """Every observed node of a graph. A term's nodes do not depend on which other terms there are."""

    svms: SvmNodes
    predictors: Mapping[str, ScoreNodes]

    @classmethod
    def fit(
        cls,
        graph: TermGraph,
        inputs: Inputs,
        known: Known,
        table: pd.DataFrame,
        scores: Mapping[str, NDArray],
        runtime: Runtime,
    ) -> "Observers":
        """`table` has the features, and `scores` each predictor's `term_scores`."""
        rows = inputs.proteins.canonical_order
        labels = inclusive_labels(graph, known, inputs.ontology)[rows]
        sets = [balanced_set(node, labels[:, term]) for term, node in enumerate(graph.nodes)]
        return cls(
            SvmNodes.fit(table.to_numpy()[rows], labels, sets, runtime),
            {name: ScoreNodes.fit(scores[name][rows], labels) for name in sorted(scores)},
        )

    def odds(self, table: pd.DataFrame, scores: Mapping[str, NDArray], runtime: Runtime) -> NDArray[np.float64]:
        others = (nodes.odds(scores[name]) for name, nodes in self.predictors.items() if name in scores)
        return sum(others, self.svms.odds(table.to_numpy(), runtime))


def node_scores(
    features: str, external: Sequence[Evidence], graph: TermGraph, proteins: Proteins, ontology: Ontology
) -> dict[str, NDArray[np.float64]]:
    """The scores of the predictors that are observed nodes. One that is among the features must not count twice."""
    apart = (evidence for evidence in external if not takes_in(features, evidence))
    return {evidence.predictor: term_scores(evidence, graph, proteins, ontology) for evidence in apart}


@dataclass(frozen=True)
class PublishedModel:
    """What `train --method flat|fgga-cc|fgga-cc+` learns."""

    graph: TermGraph
    observers: Observers
    feature_names: Sequence[str]
    summary: dict[str, Any]  # method, features, predictors, counts, and the links that screening deleted

    @classmethod
    def fit(
        cls,
        inputs: Inputs,
        method: str = WITH_BOUNDARY,
        features: str = DEFAULT_FEATURES,
        min_count: int = MIN_POSITIVES,
        prosite: FilePath | None = None,
        embeddings: NDArray | None = None,
        runtime: Runtime = SERIAL,
    ) -> "PublishedModel":
        """`embeddings` are needed for the features `language-model` alone."""
        if inputs.network is not None:
            log.warning("%s does not use a network; the method fused does.", method)
        proteins, ontology, known = inputs.proteins, inputs.ontology, inputs.usable_known()
        graph, deleted = term_graph(known, ontology, min_count, method == WITH_BOUNDARY)
        table = characterize(features, proteins, inputs.external, prosite, embeddings)
        scores = node_scores(features, inputs.external, graph, proteins, ontology)
        observers = Observers.fit(graph, inputs, known, table, scores, runtime)
        summary = {
            "method": method,
            "features": features,
            "min_count": min_count,
            "predictors": sorted(evidence.predictor for evidence in inputs.external),
            "proteins": int(known.labelled.sum()),
            "terms": len(graph),
            "boundary_terms": [node for node in graph.nodes if not ontology.is_component(node)],
            "deleted_links": [link._asdict() for link in deleted],
        }
        return cls(graph, observers, list(table.columns), summary)

    @property
    def needs_embeddings(self) -> bool:
        return bool(self.summary["features"] == LANGUAGE_MODEL)

    def predict(
        self,
        proteins: Proteins,
        external: Sequence[Evidence],
        ontology: Ontology,
        embeddings: NDArray | None = None,
        prosite: FilePath | None = None,
        runtime: Runtime = SERIAL,
    ) -> Beliefs:
        """Probabilities, protein by term. A protein that it was trained on is scored as any other."""
        features, learned = self.summary["features"], set(self.summary["predictors"])
        given = {evidence.predictor for evidence in external}
        if given - learned:
            log.warning("The model was trained without %s, and cannot use it.", some(sorted(given - learned)))
        if learned - given:
            log.warning(
                "The model was trained with %s; add its results with --predictions.", some(sorted(learned - given))
            )
        if unknown := [node for node in self.graph.nodes if node not in ontology.terms]:
            raise FuselocError(
                f"the ontology lacks the model's {some(unknown, 3)}; give the one that it was trained with"
            )
        table = characterize(features, proteins, external, prosite, embeddings, self.feature_names)
        odds = self.observers.odds(table, node_scores(features, external, self.graph, proteins, ontology), runtime)
        return infer(self.summary["method"], self.graph, odds, runtime)

    def to_parts(self) -> tuple[dict[str, Any], dict[str, NDArray]]:
        """The model as JSON and plain arrays."""
        predictors = self.observers.predictors
        meta = {
            "summary": self.summary,
            "graph": self.graph.named_parents,
            "feature_names": list(self.feature_names),
            "observed": list(predictors),
        }
        scores = np.array(list(predictors.values())).reshape(len(predictors), 2, len(self.graph))
        return meta, {**self.observers.svms._asdict(), "scores": scores}

    @classmethod
    def from_parts(cls, meta: Mapping[str, Any], arrays: Mapping[str, NDArray]) -> "PublishedModel":
        """The reverse of `to_parts`. Damaged parts raise KeyError, TypeError or ValueError."""
        graph, summary = TermGraph.from_parents(meta["graph"]), dict(meta["summary"])
        svms = SvmNodes(*(arrays[name] for name in SvmNodes._fields))
        width, count, terms = len(meta["feature_names"]), len(svms.support), len(graph)
        shapes = [(width,), (width,), (count, width), (count, terms), (terms,), (terms,)]
        shapes.append((len(meta["observed"]), 2, terms))
        parts = [arrays[name] for name in (*SvmNodes._fields, "scores")]
        if [part.shape for part in parts] != shapes or not all(np.isfinite(part).all() for part in parts):
            raise ValueError("its arrays do not fit its terms and features")
        if summary["method"] not in PUBLISHED_METHODS or summary["features"] not in FEATURE_SETS:
            raise ValueError("its method or features are unknown")
        predictors = {name: ScoreNodes(*nodes) for name, nodes in zip(meta["observed"], arrays["scores"], strict=True)}
        return cls(graph, Observers(svms, predictors), meta["feature_names"], summary)
