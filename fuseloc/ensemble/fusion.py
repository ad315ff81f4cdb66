"""The fused method: observe every source, learn how far to trust each, and weigh them on the term graph."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.connectors.builtin import Material
from fuseloc.connectors.registry import (
    BUILT_IN,
    DEFAULT,
    NETLOC,
    NETLOC_PREDICTED,
    TRAINABLE,
    choose_built_in,
    make_predictor,
)
from fuseloc.data.evidence import SEQUENCE, Evidence
from fuseloc.data.known import Known, Labels
from fuseloc.data.limits import MAX_PROTEINS_COMBINED
from fuseloc.data.locations import COMPARTMENTS
from fuseloc.data.ontology import members
from fuseloc.ensemble.folds import FOLDS, Folds, cluster_folds, homology_clusters
from fuseloc.ensemble.inputs import Inputs
from fuseloc.ensemble.model.fused import Model
from fuseloc.ensemble.model.training_proteins import joined
from fuseloc.ensemble.result import Prediction
from fuseloc.errors import FuselocError
from fuseloc.fgga.fused.factors import (
    Factors,
    Weights,
    carried_over,
    plain_weights,
    products,
    replacing_weights,
    with_sets,
)
from fuseloc.fgga.fused.likelihood import base_odds
from fuseloc.fgga.fused.observed import CALLED, Observed, observe, observe_sequence
from fuseloc.fgga.fused.reasons import FactorOdds
from fuseloc.fgga.graph import MIN_POSITIVES, TermGraph, supported_terms
from fuseloc.fgga.sum_product import sum_product
from fuseloc.runtime import Runtime

_CAUTIOUS_WEIGHT = 0.2  # shared among the predictors that the model has no weights for
_MOST_FOLDS_AT_ONCE = 2  # each holds its own evidence in memory


def _chosen_sources(model: Model, inputs: Inputs, learns: bool) -> list[str]:
    """Without labels to learn from, the only trainable predictors are those that the model was trained with."""
    trained = model.training_proteins.predictors if model.training_proteins else ()
    with_labels, default = TRAINABLE if learns else trained, (*DEFAULT, *trained)
    return choose_built_in(inputs.predictors, inputs.network is not None, with_labels, default)


def weights_name(observed: Observed) -> str:
    """Weights that suit a tool's scores would overrate its bare calls, so each has its own."""
    return observed.predictor if observed.scored else f"{observed.predictor} calls"


def term_graph(model: Model, inputs: Inputs, known: Known, min_count: int = MIN_POSITIVES) -> TermGraph:
    """The model's terms, with those that the user's annotations support, linked as the user's ontology has it."""
    ontology, scheme = inputs.ontology, inputs.scheme
    learned = [node for node in (*model.graph.nodes, *model.added_terms) if node in ontology]
    graph = TermGraph.from_ontology(ontology, [*learned, *supported_terms(known, ontology, min_count)])
    for name, place in scheme.places.items():
        if not graph.column.keys() >= set(members(place)) and not (known.labels([place], ontology) == 1).any():
            raise FuselocError(f"the model has no term for the location {name}; give proteins there with --known")
    return TermGraph.from_ontology(ontology, [*graph.nodes, *scheme.places.values()])


class Fusion:
    """One set of proteins with all that is observed of them. `known` is what the trainable predictors learn from."""

    def __init__(
        self,
        model: Model,
        inputs: Inputs,
        material: Material,
        known: Known,
        graph: TermGraph | None = None,
        min_count: int = MIN_POSITIVES,
    ) -> None:
        self.model, self.inputs, self.material, self.known = model, inputs, material, known
        own = inputs.usable_known()
        self.learns = bool(own.labelled.any())
        self.graph = graph or term_graph(model, inputs, own, min_count)
        locations = dict.fromkeys([*COMPARTMENTS.places.values(), *inputs.scheme.places.values()])
        self.places = with_sets(self.graph, list(locations))
        self.locations = [place for place in locations if place in self.places]
        self.sources = _chosen_sources(model, inputs, self.learns)
        self.learners = tuple(name for name in self.sources if name in TRAINABLE)
        self.has_sequence = model.reads_sequence and SEQUENCE in self.sources and material.embeddings is not None
        self.uninformed = self._observe_heads(model.base_odds[:, None])
        self.row_of, self.folds = np.arange(len(known)), np.zeros(len(known), np.int64)

    @classmethod
    def of(cls, model: Model, inputs: Inputs, runtime: Runtime) -> "Fusion":
        """For a run's proteins, in canonical order, with the model's own known proteins after them."""
        if len(inputs.proteins) > MAX_PROTEINS_COMBINED:
            raise FuselocError(f"a model with known proteins takes at most {MAX_PROTEINS_COMBINED:,} proteins at once")
        order = inputs.proteins.canonical_order
        inputs = inputs.take(order)
        known, folds, same_organism = inputs.usable_known(), np.zeros(len(order), np.int64), True
        learns = bool(known.labelled.any())
        sources, graph = _chosen_sources(model, inputs, learns), term_graph(model, inputs, known)
        needs_vectors = (model.reads_sequence and SEQUENCE in sources) or "embedding" in sources
        vectors = model.embedder.embed(inputs.proteins.sequences, runtime) if needs_vectors else None
        if model.training_proteins and set(sources) & set(TRAINABLE):
            inputs, vectors, stored, folds, same_organism = joined(inputs, vectors, model.training_proteins)
            known = inputs.usable_known() | stored.without(inputs.excluded)
        material = Material(inputs.proteins, inputs.network, vectors, runtime, sought=None if learns else len(order))
        fusion = cls(model, inputs, material, known, graph)
        fusion.row_of, fusion.folds = np.argsort(order), folds
        if not (learns or same_organism):
            fusion.learners = tuple(name for name in fusion.learners if not BUILT_IN[name].needs_network)
        return fusion

    def _observe_heads(self, odds: NDArray) -> Observed:
        return observe_sequence(self.graph, carried_over(self.model.graph, odds, self.graph), self.locations)

    def _observe(self, evidence: Evidence, external: bool = False) -> Observed:
        inputs = self.inputs
        return observe(
            evidence, inputs.proteins.ids, self.graph, inputs.ontology, self.locations, self.sequence, external
        )

    @cached_property
    def sequence(self) -> Observed:
        if self.material.embeddings is None or not self.has_sequence:
            return self.uninformed.take(np.zeros(len(self.inputs.proteins), dtype=np.int64))
        return self._observe_heads(self.model.sequence_odds(self.inputs.proteins, self.material.embeddings))

    @cached_property
    def predicted_seeds(self) -> Evidence | None:
        if not self.has_sequence or NETLOC_PREDICTED not in self.sources:
            return None
        seeds = products(self.graph, self.sequence.own[:, 0]).astype(np.float32)
        seeds[[not sequence for sequence in self.inputs.proteins.sequences]] = np.nan
        # The folds serve only the base rate, which must not hold a protein's own seed.
        folds = np.array([key[0] % 2 for key in self.inputs.proteins.digests])
        found = make_predictor(NETLOC, self.material).fit(seeds, self.graph.nodes, folds).predict(support=True)
        return replace(found, predictor=NETLOC_PREDICTED)

    def given(self) -> list[Observed]:
        """The sources that need no labels. Scores count as bare calls where only those have weights to go by."""
        observations = [self.sequence]
        for evidence in self.inputs.external:
            name = evidence.predictor
            by_calls = not self.learns and self._stored(name) is None and self._stored(f"{name} calls") is not None
            observations.append(self._observe(evidence.hardened() if by_calls else evidence, external=True))
        if self.predicted_seeds is not None:
            observations.append(self._observe(self.predicted_seeds))
        return observations

    def _stored(self, name: str) -> Weights | None:
        """Weights that were fitted as additions to the sequence are far too weak without it."""
        suitable = self.has_sequence == self.model.reads_sequence
        return self.model.weights_for(self.inputs.organism, name) if suitable else None

    def starting_factors(self, observations: Sequence[Observed], labels: Labels | None = None) -> Factors:
        """The model's weights, with cautious ones for a tool that it does not know, and base rates for new terms."""
        stored = {observed.predictor: self._stored(weights_name(observed)) for observed in observations}
        weights = {name: table for name, table in stored.items() if table is not None}
        if self.has_sequence or weights:
            strangers = [evidence.predictor for evidence in self.inputs.external if evidence.predictor not in weights]
            weights |= {name: plain_weights(self.graph, _CAUTIOUS_WEIGHT / len(strangers)) for name in strangers}
        else:  # the mean of the sources takes the place of the base rates
            sources = [name for name in stored if name != SEQUENCE]
            weights = {name: replacing_weights(self.graph, 1 / len(sources)) for name in sources}

        sequence = plain_weights(self.graph, 1.0)
        if labels is not None:
            added = [node not in self.model.graph.column for node in self.graph.nodes]
            sequence[CALLED] = base_odds(self.graph, labels, self.places) * added * (self.uninformed.own[:, 0, 0] == 0)
        weights[SEQUENCE] = weights.get(SEQUENCE, pd.DataFrame()).combine_first(sequence)
        return Factors(self.graph, weights)

    @cached_property
    def labels(self) -> Labels:
        return self.known.labels(self.places, self.inputs.ontology)

    def learned_evidence(self, labels: Labels, folds: Folds, support: bool = False) -> list[Evidence]:
        """What the trainable predictors say; no protein's row depends on its own label."""
        taught = np.flatnonzero((labels == 1).any(axis=0) & (labels == 0).any(axis=0))
        places = [self.places[column] for column in taught]
        learners = self.learners if places else []
        return [
            make_predictor(name, self.material).fit(labels[:, taught], places, folds).predict(support)
            for name in learners
        ]

    def observed(self, evidence: Iterable[Evidence]) -> list[Observed]:
        return [self._observe(part) for part in evidence]

    def fit(
        self, start: Factors, observations: Sequence[Observed], labels: Labels, frozen: Collection[str] = ()
    ) -> Factors:
        from fuseloc.fgga.fused.fitting import fit_factors  # its optimiser is slow to import, and most runs fit nothing

        return fit_factors(start, observations, labels, self.places, self.inputs.scheme.places.values(), frozen)

    def _odds(self, factors: Factors, observations: Sequence[Observed], rows: NDArray | slice) -> FactorOdds:
        odds = FactorOdds.of(factors, [observed.take(rows) for observed in observations], self.uninformed)
        if not self.has_sequence:
            del odds.falls[SEQUENCE], odds.called[SEQUENCE]
        return odds

    def propagate(self, odds: FactorOdds, rows: NDArray[np.int64], support: Sequence[pd.DataFrame]) -> Prediction:
        """Runs the graph for some rows, with what the organism cannot have ruled out."""
        conditional = odds.odds.T.copy()
        conditional[:, self.graph.columns_among(self.inputs.organism.absent)] = -np.inf
        beliefs = sum_product(self.graph, conditional=conditional, runtime=self.material.runtime)
        inputs, tables = replace(self.inputs, network=None).take(rows), [*support, *_support([self.predicted_seeds])]
        return Prediction(inputs, self.graph, *beliefs, odds, tables, self.model.thresholds)

    def apply(self) -> tuple[FactorOdds, list[pd.DataFrame]]:
        """The log odds under the model's own weights, and the partners and homologues that support them."""
        evidence = self.learned_evidence(self.labels, self.folds, support=True) if self.learners else []
        observations = [*self.given(), *self.observed(evidence)]
        return self._odds(self.starting_factors(observations), observations, slice(None)), _support(evidence)

    def learn(self, labels: Labels, folds: Folds, rows: NDArray | slice) -> tuple[FactorOdds, list[pd.DataFrame]]:
        """Fits all weights to the labels, and gives the log odds of some rows."""
        evidence = self.learned_evidence(labels, folds, support=True)
        observations, support = [*self._given, *self.observed(evidence)], _support(evidence)
        del evidence  # its scores are large
        factors = self.fit(self.starting_factors(observations, labels), observations, labels)
        return self._odds(factors, observations, rows), support

    def cross_fit(self) -> tuple[FactorOdds, list[pd.DataFrame]]:
        """As `apply`, with refitted weights. A known protein's row comes from a fit that saw no label of its fold."""
        proteins, runtime = self.inputs.proteins, self.material.runtime
        folds = cluster_folds(homology_clusters(self.material.hits, proteins), proteins, FOLDS, self.known.labelled)
        labelled, ids = np.isfinite(self.labels).any(axis=1), np.array(proteins.ids, dtype=object)
        hidden = [np.flatnonzero(labelled & (folds == fold)) for fold in np.unique(folds[labelled])]
        for name in self.learners:
            make_predictor(name, self.material)  # their set-up, once, before the folds' threads all want it

        def without(rows: NDArray[np.int64]) -> tuple[FactorOdds, list[pd.DataFrame]]:
            shown = self.labels.copy()
            shown[rows] = np.nan
            odds, support = self.learn(shown, folds, rows if len(rows) else slice(None))
            return odds, [table[table["id"].isin(ids[rows if len(rows) else ~labelled])] for table in support]

        self._given  # noqa: B018
        threads = replace(runtime, jobs=min(runtime.jobs, _MOST_FOLDS_AT_ONCE))
        results = threads.map(without, [np.empty(0, np.int64), *hidden], "Weighing the evidence")
        odds, support = next(results)
        for rows, (part, tables) in zip(hidden, results, strict=True):
            odds.put(rows, part)
            support += tables
        return odds, support

    @cached_property
    def _given(self) -> list[Observed]:
        return self.given()


def _support(evidence: Iterable[Evidence | None]) -> list[pd.DataFrame]:
    return [part.support.assign(source=part.predictor) for part in evidence if part and part.support is not None]
