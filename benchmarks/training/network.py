"""The network's weights, and how far it is trusted: one set for all organisms."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.training.heads import PLACES
from benchmarks.training.proteomes import curators_labels, library_rows, with_network
from fuseloc.connectors.registry import NETLOC_PREDICTED
from fuseloc.data.evidence import SEQUENCE
from fuseloc.data.known import Labels
from fuseloc.data.library import Library
from fuseloc.data.organisms import ANY_EUKARYOTE
from fuseloc.ensemble.model.fused import Model
from fuseloc.ensemble.steps.cohort import Cohort
from fuseloc.ensemble.steps.fusion import Fusion
from fuseloc.ensemble.steps.method import FusedMethod
from fuseloc.fgga.fused.factors import Factors, plain_weights, products, summand
from fuseloc.fgga.fused.fitting import fit_factors
from fuseloc.fgga.fused.observed import Observed, observe, observe_sequence
from fuseloc.fgga.graph import TermGraph
from fuseloc.runtime import Runtime

_FIRST_TRUST = np.array([-2.0, 0.2, 0.4, 2.0])
_MOST_PER_ORGANISM = 3000  # so that human, with its many labels and partners, does not decide for all
_prepared: dict[str, dict] = {}  # NetLoc's set-up needs no labels, and so serves every refit


class Examples(NamedTuple):
    """An organism's labelled proteins that have partners, on the graph of the network's terms."""

    graph: TermGraph
    sequence: Observed
    network: Observed
    neighbourhood: NDArray
    labels: Labels


def examples(model: Model, library: Library, organism: str, runtime: Runtime) -> Examples:
    cohort = Cohort.gather(model, with_network(organism), runtime, library)
    cohort.material.prepared = _prepared.setdefault(organism, {})
    fusion, inputs = Fusion(cohort), cohort.inputs
    FusedMethod(fusion).ask_partners()
    found = fusion.partners.out_of_fold()
    graph, terms = fusion.graph.subgraph(np.isin(fusion.graph.nodes, model.library.network_terms))
    labels = curators_labels(library, library_rows(inputs.proteins), graph, list(graph.nodes), or_experiments=False)
    rows = np.flatnonzero(np.isfinite(labels).any(axis=1) & (found.neighbourhood[:, 1] > 0))[:_MOST_PER_ORGANISM]
    sequence = observe_sequence(graph, fusion.sequence.own[np.ix_(terms, [0], rows)][:, 0], PLACES)
    ids = [inputs.proteins.ids[row] for row in rows]
    network = observe(found.evidence, ids, graph, inputs.ontology, PLACES, sequence, external=False)
    return Examples(graph, sequence, network, found.neighbourhood[rows], labels[rows])


def _pooled(parts: Sequence[Observed]) -> Observed:
    own, context = np.concatenate([p.own for p in parts], axis=2), np.hstack([p.context for p in parts])
    return replace(parts[0], own=own, context=context)


def with_network_weights(model: Model, organisms: Sequence[Examples]) -> Model:
    """Fits the weights, then the trust, and then the weights again."""
    graph, sequence = organisms[0].graph, _pooled([own.sequence for own in organisms])
    network, labels = _pooled([own.network for own in organisms]), np.vstack([own.labels for own in organisms])
    neighbourhood, start = np.vstack([own.neighbourhood for own in organisms]), {SEQUENCE: plain_weights(graph, 1.0)}

    def fitted(trust: NDArray, labels: Labels) -> Factors:
        trusted = network.scaled(expit(neighbourhood @ trust).astype(np.float32))
        return fit_factors(Factors(graph, start), [sequence, trusted], labels, graph.nodes, PLACES, frozen=[SEQUENCE])

    columns = graph.columns_among(PLACES)
    first = fitted(_FIRST_TRUST, np.where(graph.lineage[columns].any(axis=0), labels, np.float32("nan")))
    shift = np.zeros(sequence.own[:, 0].shape)
    shift[network.terms] = summand(network, first.aligned(network))
    small, terms = graph.subgraph(np.isin(graph.nodes, PLACES))

    def loss(trust: NDArray) -> float:
        odds = sequence.own[terms, 0] + shift[terms] * expit(neighbourhood @ trust)
        probabilities = products(small, odds, small.columns_among(PLACES)).clip(1e-6, 1 - 1e-6)
        return -np.log(np.where(labels[:, columns] == 1, probabilities, 1 - probabilities)).sum() + trust @ trust

    trust = minimize(loss, _FIRST_TRUST, method="L-BFGS-B", options={"maxiter": 15}).x
    weights = {ANY_EUKARYOTE.name: {NETLOC_PREDICTED: fitted(trust, labels).weights[NETLOC_PREDICTED]}}
    return replace(model, weights={**model.weights, **weights}, library=model.library._replace(trust=trust))
