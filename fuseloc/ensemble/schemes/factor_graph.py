"""The fused factors of `annotate`, on a table of calls."""

from typing import Any

import numpy as np
import pandas as pd

from fuseloc.data.evidence import Evidence
from fuseloc.data.ontology import COMPONENT_ROOT, Ontology, Term
from fuseloc.ensemble.schemes.base import CallClassifier, Shares
from fuseloc.fgga.fused.factors import Factors, plain_weights, products
from fuseloc.fgga.fused.fitting import fit_factors
from fuseloc.fgga.fused.likelihood import base_odds
from fuseloc.fgga.fused.observed import CALLED, SEQUENCE, Observed, observe, observe_sequence
from fuseloc.fgga.graph import TermGraph
from fuseloc.selection.coding import NO_CALL, Calls, Codes

_STARTING_WEIGHT = 1.0  # shared among the predictors, so that the fit starts from their mean log odds


def _star(classes: int) -> TermGraph:
    return TermGraph(
        [COMPONENT_ROOT, *(f"class {code}" for code in range(classes))], [[], *([0] for _ in range(classes))]
    )


def _evidence(calls: Calls, predictor: int, terms: list[str]) -> Evidence:
    said, columns = calls.codes[:, predictor], calls.scored_classes[predictor]
    scores = pd.DataFrame(said[:, None] == np.arange(len(terms)), columns=terms, dtype=float)
    if columns:
        given = {terms[code]: calls.scores[predictor][:, column] for code, column in columns.items()}
        scores = pd.DataFrame(given).fillna(scores)
    return Evidence(str(predictor), scores[said != NO_CALL].rename(index=str), scored=bool(columns))


class FactorGraph(CallClassifier):
    """Each class is a term under the root, and each predictor an observed node on every term's factor.

    The graph is that of Spetale et al. 2018 (Sci Rep 8:7757), with the factors and the fit that `annotate` uses. Scores
    are read where there are any. Unlike `annotate`, it has no deeper GO terms and starts from no shipped weights.
    """

    def _observations(self, calls: Calls) -> list[Observed]:
        graph, ids = self.graph_, [str(row) for row in range(len(calls))]
        terms = list(graph.nodes[1:])
        ontology = Ontology({COMPONENT_ROOT: Term(COMPONENT_ROOT, "")} | {t: Term(t, t) for t in terms})
        bias = observe_sequence(graph, np.zeros((len(graph), len(calls))), [])
        evidence = (_evidence(calls, predictor, terms) for predictor in range(calls.predictor_count))
        return [
            bias,
            *(observe(part, ids, graph, ontology, terms, bias, external=not part.scored) for part in evidence),
        ]

    def learn(self, calls: Calls, truth: Codes) -> None:
        self.graph_ = graph = _star(calls.class_count)
        terms = list(graph.nodes[1:])
        labels = np.column_stack([np.ones(len(truth)), np.eye(len(terms))[truth]]).astype(np.float32)
        observations = self._observations(calls)
        weight = _STARTING_WEIGHT / calls.predictor_count
        start = {observed.predictor: plain_weights(graph, weight) for observed in observations}
        start[SEQUENCE] = pd.DataFrame({CALLED: base_odds(graph, labels, graph.nodes)}, index=list(graph.nodes))
        self.factors_ = fit_factors(Factors(graph, start), observations, labels, graph.nodes, terms)

    def shares(self, calls: Calls) -> Shares:
        probabilities = products(self.graph_, self.factors_.odds(self._observations(calls)))[:, 1:]
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    @property
    def reads_scores(self) -> bool:
        return True

    def parameters(self) -> dict[str, Any]:
        weights = {name: table.to_dict("split") for name, table in self.factors_.weights.items()}
        return {"classes": len(self.graph_) - 1, "weights": weights}

    def restore(self, parameters: dict[str, Any]) -> None:
        self.graph_ = _star(parameters["classes"])
        self.factors_ = Factors(self.graph_, {name: pd.DataFrame(**t) for name, t in parameters["weights"].items()})

    def effort(self, calls: Calls) -> float:
        return calls.predictor_count * (0.005 + 7e-7 * len(calls) * calls.class_count)
