"""The fused method: observe every source, learn how far to trust each, and weigh them on the term graph."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import NDArray

from fuseloc.connectors import builtin
from fuseloc.connectors.builtin import Material, make_predictor
from fuseloc.data.evidence import Evidence
from fuseloc.data.known import Known, Labels
from fuseloc.data.locations import COMPARTMENTS
from fuseloc.data.ontology import members
from fuseloc.ensemble.inputs import Inputs
from fuseloc.ensemble.model.fused import Model, References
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
from fuseloc.fgga.fused.observed import CALLED, SEQUENCE, Observed, observe, observe_sequence
from fuseloc.fgga.fused.reasons import Verdict
from fuseloc.fgga.graph import MIN_POSITIVES, TermGraph, supported_terms
from fuseloc.fgga.sum_product import Beliefs, sum_product

PREDICTED_SEEDS = "netloc-predicted"  # netloc, seeded with what the sequence says of each partner
LEARNERS = ("embedding", "netloc", "homology")  # the others add little, and run only when named
_CAUTIOUS_WEIGHT = 0.2  # shared among the predictors that the model has no weights for
_MOST_FOLDS_AT_ONCE = 2  # each holds its own evidence in memory
Folds = NDArray[np.int64]


def wanted(inputs: Inputs, name: str) -> bool:
    return name in (inputs.predictors or (SEQUENCE, *LEARNERS))


def reads_sequence(model: Model, inputs: Inputs) -> bool:
    return model.reads_sequence and wanted(inputs, SEQUENCE)


def wanted_learners(inputs: Inputs, references: References | None = None, learns: bool = True) -> list[str]:
    """The trainable predictors to run. Without labels to learn from, only those that the model was trained with."""
    trained = references.predictors if references else ()
    chosen = inputs.predictors or {*LEARNERS, *trained}
    possible = (name for name in builtin.NAMES if inputs.network is not None or name not in builtin.NEED_NETWORK)
    return [name for name in possible if name in chosen and (learns or name in trained)]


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


class Annotator:
    """One set of proteins with all that can be observed of them without labels."""

    def __init__(
        self, model: Model, inputs: Inputs, material: Material, graph: TermGraph, learners: Sequence[str] = ()
    ) -> None:
        self.model, self.inputs, self.material, self.graph = model, inputs, material, graph
        locations = dict.fromkeys([*COMPARTMENTS.places.values(), *inputs.scheme.places.values()])
        self.places = with_sets(graph, list(locations))
        self.locations = [place for place in locations if place in self.places]
        self.learners = learners
        for name in learners:
            make_predictor(name, material)  # their set-up, once, before the folds' threads all want it
        self.has_sequence = reads_sequence(model, inputs) and material.embeddings is not None
        self.uninformed = self._observe_heads(model.base_odds[:, None])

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
        if self.inputs.network is None or not self.has_sequence or not wanted(self.inputs, "netloc"):
            return None
        seeds = products(self.graph, self.sequence.own[:, 0]).astype(np.float32)
        seeds[[not sequence for sequence in self.inputs.proteins.sequences]] = np.nan
        # The folds serve only the base rate, which must not hold a protein's own seed.
        folds = np.array([key[0] % 2 for key in self.inputs.proteins.digests])
        found = make_predictor("netloc", self.material).fit(seeds, self.graph.nodes, folds).predict(support=True)
        return replace(found, predictor=PREDICTED_SEEDS)

    def given(self, known_too: bool) -> list[Observed]:
        """The sources that need no labels. Scores count as bare calls where only those have weights to go by."""
        observations = [self.sequence]
        for evidence in self.inputs.external:
            name = evidence.predictor
            by_calls = not known_too and self._stored(name) is None and self._stored(f"{name} calls") is not None
            observations.append(self._observe(evidence.hardened() if by_calls else evidence, external=True))
        if self.predicted_seeds is not None:
            observations.append(self._observe(self.predicted_seeds))
        return observations

    def _stored(self, name: str) -> Weights | None:
        """Weights that were fitted as additions to the sequence are far too weak without it."""
        suitable = self.has_sequence == self.model.reads_sequence
        return self.model.weights_for(self.inputs.organism, name) if suitable else None

    def starting_factors(self, observations: Sequence[Observed], labels: Labels | None = None) -> Factors:
        """The model's weights; cautious ones for a tool that it does not know; base rates for new terms."""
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

    def labels(self, known: Known) -> Labels:
        return known.labels(self.places, self.inputs.ontology)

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

    def verdict(self, factors: Factors, observations: Sequence[Observed], rows: NDArray | slice) -> Verdict:
        verdict = Verdict.of(factors, [observed.take(rows) for observed in observations], self.uninformed)
        if not self.has_sequence:
            del verdict.falls[SEQUENCE], verdict.called[SEQUENCE]
        return verdict

    def beliefs(self, verdict: Verdict) -> Beliefs:
        """Runs the graph, with what the organism cannot have ruled out."""
        odds = verdict.odds.T.copy()
        odds[:, self.graph.columns_among(self.inputs.organism.absent)] = -np.inf
        return sum_product(self.graph, conditional=odds, jobs=self.material.jobs)

    def apply(self, known: Known, folds: Folds) -> tuple[Verdict, list[Evidence]]:
        """The verdict under the model's own weights. `known` is what it was trained on, if it keeps that."""
        evidence = self.learned_evidence(self.labels(known), folds, support=True) if self.learners else []
        observations = [*self.given(known_too=False), *self.observed(evidence)]
        return self.verdict(self.starting_factors(observations), observations, slice(None)), evidence

    def learn(
        self, given: list[Observed], labels: Labels, folds: Folds, rows: NDArray | slice, support: bool = False
    ) -> tuple[Verdict, list[Evidence]]:
        """Fits everything to the labels, and gives the verdict on some proteins."""
        evidence = self.learned_evidence(labels, folds, support)
        observations = [*given, *self.observed(evidence)]
        supporting = [replace(part, scores=pd.DataFrame()) for part in evidence if support]
        del evidence  # its scores are large
        factors = self.fit(self.starting_factors(observations, labels), observations, labels)
        return self.verdict(factors, observations, rows), supporting

    def cross_fit(self, known: Known, folds: Folds) -> tuple[Verdict, list[Evidence]]:
        """The verdict on every protein, and what supports it.

        A known protein's comes from a fit that saw no label of its fold, as seed, homologue or anything else.
        """
        given, labels = self.given(known_too=True), self.labels(known)
        labelled = np.isfinite(labels).sum(axis=1) > 0
        hidden = [np.flatnonzero(labelled & (folds == fold)) for fold in np.unique(folds[labelled])]

        def without(rows: NDArray[np.int64]) -> tuple[Verdict, list[Evidence]]:
            shown = labels.copy()
            shown[rows] = np.nan
            verdict, evidence = self.learn(given, shown, folds, rows if len(rows) else slice(None), support=True)
            ids = np.array(self.inputs.proteins.ids, dtype=object)[rows if len(rows) else ~labelled]
            return verdict, [_support_of(part, ids) for part in evidence]

        parallel = Parallel(min(self.material.jobs, _MOST_FOLDS_AT_ONCE), backend="threading", return_as="generator")
        self.material.progress("Weighing the evidence", 0, len(hidden) + 1)
        results = parallel(delayed(without)(rows) for rows in [np.empty(0, np.int64), *hidden])
        verdict, support = next(results)
        for done, (rows, (part, evidence)) in enumerate(zip(hidden, results, strict=True), 2):
            verdict.put(rows, part)
            support += evidence
            self.material.progress("Weighing the evidence", done, len(hidden) + 1)
        return verdict, support


def _support_of(evidence: Evidence, ids: NDArray) -> Evidence:
    """With the partners or homologues of these proteins alone."""
    support = evidence.support
    return evidence if support is None else replace(evidence, support=support[support["id"].isin(ids)])
