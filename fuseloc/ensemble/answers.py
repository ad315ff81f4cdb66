"""The three ways in which a model answers: protein by protein, for a whole proteome at once, or as published."""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.connectors import builtin
from fuseloc.connectors.builtin import Material
from fuseloc.data.evidence import Evidence
from fuseloc.data.known import Known
from fuseloc.data.limits import MAX_PROTEINS_COMBINED
from fuseloc.data.proteins import Proteins
from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.annotation import Answer, location_probabilities
from fuseloc.ensemble.annotator import Annotator, Folds, reads_sequence, term_graph, wanted, wanted_learners
from fuseloc.ensemble.arranged import in_canonical_order, usable_known
from fuseloc.ensemble.inputs import Inputs
from fuseloc.ensemble.model.files import Published
from fuseloc.ensemble.model.fused import Model
from fuseloc.ensemble.model.references import joined
from fuseloc.ensemble.run_record import validation
from fuseloc.errors import FuselocError, some
from fuseloc.features.language_model.embedding import Embedder
from fuseloc.fgga.fused.observed import SEQUENCE
from fuseloc.fgga.fused.reasons import Verdict
from fuseloc.runtime import Progress

log = logging.getLogger(__name__)
FOLDS = 5
PIECE = 2048  # proteins whose tables are in memory at once
Embed = Callable[[Embedder, Proteins], NDArray[np.float32]]


def pieces(count: int) -> Iterator[range]:
    return (range(start, min(start + PIECE, count)) for start in range(0, count, PIECE))


def known_folds(material: Material, known: Known) -> Folds:
    from fuseloc.ensemble.folds import cluster_folds, homology_clusters

    return cluster_folds(homology_clusters(material.hits, material.proteins), material.proteins, FOLDS, known.labelled)


def check_predictors(inputs: Inputs, taught: Collection[str] = builtin.NAMES) -> None:
    """Refuses a `--predictors` that names what this run cannot compute. Only the `taught` have labels to go by."""
    named = sorted((inputs.predictors or set()) & set(builtin.NAMES))
    if inputs.network is None and (lacking := [name for name in named if name in builtin.NEED_NETWORK]):
        raise FuselocError(f"--predictors names {some(lacking)}, which needs --network")
    if lacking := [name for name in named if not (name in taught or (name == "netloc" and wanted(inputs, SEQUENCE)))]:
        raise FuselocError(f"--predictors names {some(lacking)}, which needs --known to learn from")


def _support(evidence: Sequence[Evidence | None]) -> pd.DataFrame | None:
    tables = [part.support.assign(source=part.predictor) for part in evidence if part and part.support is not None]
    return pd.concat(tables, ignore_index=True) if tables else None


@dataclass
class Answerer:
    model: Model | Published
    embed: Embed
    prosite: FilePath | None
    jobs: int
    progress: Progress
    validation: dict[str, Any] | None = None

    def alone(self, inputs: Inputs, proteins: Proteins) -> Answer:
        """For proteins that have no bearing on one another."""
        if isinstance(self.model, Published):
            embedder, published = self.model.embedder, self.model.model
            vectors = self.embed(embedder, proteins) if embedder else None
            beliefs = published.predict(
                proteins, inputs.external, inputs.ontology, embeddings=vectors, prosite=self.prosite, jobs=self.jobs
            )
            absent = published.graph.columns_among(inputs.organism.absent)
            beliefs.probabilities[:, published.graph.lineage[:, absent].any(axis=1)] = 0
            return Answer(proteins, published.graph, beliefs)
        inputs = replace(inputs, proteins=proteins)
        vectors = self.embed(self.model.embedder, proteins) if reads_sequence(self.model, inputs) else None
        graph = term_graph(self.model, inputs, Known.nothing(0))
        annotator = Annotator(self.model, inputs, Material(proteins, None, vectors, self.jobs), graph)
        verdict, _ = annotator.apply(Known.nothing(len(proteins)), np.zeros(len(proteins), np.int64))
        return Answer(proteins, graph, annotator.beliefs(verdict), verdict)

    def together(self, model: Model, inputs: Inputs) -> Iterator[Answer]:
        """For a proteome with a network, known annotations, or a model that has known proteins of its own."""
        if len(inputs.proteins) > MAX_PROTEINS_COMBINED:
            raise FuselocError(f"a model with known proteins takes at most {MAX_PROTEINS_COMBINED:,} proteins at once")
        proteins, (inputs, order) = inputs.proteins, in_canonical_order(inputs)
        known, folds = usable_known(inputs), np.zeros(len(order), np.int64)
        learns = bool(known.labelled.any())
        learners = wanted_learners(inputs, model.references, learns)
        graph = term_graph(model, inputs, known)
        needs_vectors = reads_sequence(model, inputs) or "embedding" in learners
        vectors = self.embed(model.embedder, inputs.proteins) if needs_vectors else None

        if model.references and learners:
            inputs, vectors, stored, folds, same_organism = joined(inputs, vectors, model.references)
            known = usable_known(inputs) | stored.without(inputs.excluded)
            learners = [name for name in learners if learns or same_organism or name not in builtin.NEED_NETWORK]
        sought = None if learns else len(proteins)
        material = Material(inputs.proteins, inputs.network, vectors, self.jobs, self.progress, sought=sought)
        annotator = Annotator(model, inputs, material, graph, learners)
        if learns:
            verdict, evidence = annotator.cross_fit(known, known_folds(material, known))
            self._validate(annotator, verdict)
        else:
            verdict, evidence = annotator.apply(known, folds)

        support = _support([*evidence, annotator.predicted_seeds])
        placed = inputs.known.locations(inputs.scheme, inputs.ontology)
        position = np.argsort(order)
        for piece in pieces(len(proteins)):
            rows = position[piece]
            part = verdict.take(rows)
            yield Answer(
                proteins.take(piece), graph, annotator.beliefs(part), part, [placed[row] for row in rows], support
            )

    def _validate(self, annotator: Annotator, verdict: Verdict) -> None:
        inputs, known = annotator.inputs, usable_known(annotator.inputs)
        rows = np.flatnonzero(known.labelled & verdict.heard)
        beliefs = annotator.beliefs(verdict.take(rows))
        probabilities = location_probabilities(annotator.graph, beliefs.probabilities, inputs.scheme)
        labels = known.take(rows).labels(list(inputs.scheme.places.values()), inputs.ontology)
        if not (labels == 0).any():
            log.warning("The known proteins are all in the same place, which says little about where others are.")
            return
        self.validation = validation(labels, probabilities, FOLDS)
