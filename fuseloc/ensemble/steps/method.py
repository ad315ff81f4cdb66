"""The default method, from a cohort to its predictions. docs/method.md follows one protein through it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.connectors.registry import ANNOTATIONS, LIBRARY, NETLOC_PREDICTED
from fuseloc.data.locations import COMPARTMENTS
from fuseloc.ensemble.batches import PIECE, batch_rows
from fuseloc.ensemble.folds import UNTESTED, Folds
from fuseloc.ensemble.prediction import HOMOLOGUE, KNOWN, MOST_IF_DOUBTED, PREDICTED, Prediction
from fuseloc.ensemble.steps.fusion import Fusion, Rows, Weighed, Weighings
from fuseloc.ensemble.steps.knowledge import Knowledge
from fuseloc.ensemble.steps.reading import foreign_notes
from fuseloc.ensemble.steps.seeds import Partners, Seeds
from fuseloc.fgga.fused.factors import products
from fuseloc.fgga.fused.reasons import FactorOdds, Step

_FOREIGN_SHARE = 0.75  # of its probabilities, which a doubtful sequence keeps


class FusedMethod:
    """The steps that `Localizer` takes with a model of the method `fused`."""

    def __init__(self, fusion: Fusion) -> None:
        self.fusion, self.cohort, model = fusion, fusion.cohort, fusion.model
        taught = frozenset([*fusion.supported, *model.added_terms, *fusion.locations]) - set(
            COMPARTMENTS.places.values()
        )
        taught -= {place for place in fusion.locations if place in model.graph.column} - set(fusion.supported)
        self.knowledge = Knowledge(self.cohort, fusion.graph, taught) if model.library else None
        self.foreign = foreign_notes(self.cohort)
        self.weighings = Weighings([])

    def _seeds(self) -> Seeds:
        fusion, graph, parts = self.fusion, self.fusion.graph, self.fusion.model.library
        terms = [term for term in parts.network_terms if term in graph.column] if parts else list(graph.nodes)
        predicted = np.empty((len(self.cohort), len(terms)), np.float32)
        best, known = predicted.copy() if parts else predicted, np.zeros(len(predicted), bool)
        for rows in batch_rows(len(predicted), PIECE):
            probabilities = products(graph, fusion.sequence.own[:, 0, rows])
            predicted[rows] = probabilities[:, graph.columns_among(terms)]
            if self.knowledge:
                # Remote homologues are left out, so that a seed rests on no annotation outside its own family.
                revised = self.knowledge.revise(probabilities, rows, remote=False, family=True)
                best[rows] = revised.final[:, self.knowledge.graph.columns_among(terms)]
                known[rows] = self.knowledge.counted(rows, blind=False)["own"]
        return Seeds(terms, predicted, best, known)

    def ask_partners(self) -> None:
        if self.fusion.has_sequence and NETLOC_PREDICTED in self.cohort.sources:
            self.fusion.partners = Partners(self.cohort, self._seeds())

    def weigh_sources(self, folds: Folds | None = None) -> None:
        self.weighings = self.fusion.weigh(folds)

    def pieces(self, folds: Folds | None = None) -> Iterator[Rows]:
        """The rows to predict, in the run's order, a few hundred at a time."""
        rows = self.cohort.row_of if folds is None else self.cohort.row_of[folds[self.cohort.row_of] != UNTESTED]
        return (rows[piece] for piece in batch_rows(len(rows), PIECE))

    def _probabilities(self, weighed: Sequence[Weighed], rows: Rows) -> tuple[FactorOdds, NDArray, NDArray[np.bool_]]:
        """With what the organism cannot have ruled out, and whether any source made a call."""
        inputs, graph, odds = self.cohort.inputs, self.fusion.graph, self.fusion.odds(weighed, rows)
        absent = inputs.organism.absent_for(self.fusion.model.literal)
        conditional = odds.odds.copy()
        conditional[graph.columns_among(absent)] = -np.inf
        return odds, products(graph, conditional), odds.heard & inputs.proteins.has_sequence[rows]

    def propagate(self, rows: Rows, blind: bool) -> Prediction:
        """Some rows' probabilities from the factors."""
        cohort, graph, (by_fold, informed) = self.cohort, self.fusion.graph, self.weighings
        weighed = by_fold if blind or not informed else [informed, *by_fold]
        odds, probabilities, usable = self._probabilities(weighed, rows)
        prediction = Prediction(
            replace(cohort.inputs, network=None).take(rows), graph, probabilities, usable, odds=odds, odds_graph=graph,
            support=self._partners(weighed, rows), labels=cohort.known.take(rows) if cohort.has_labels else None,
            embedder=cohort.model.embedder if cohort.material.embeddings is not None else None,
        )  # fmt: skip
        if weighed is by_fold:
            return prediction
        _, probabilities, usable = self._probabilities(by_fold, rows)
        return replace(prediction, blind=probabilities, blind_usable=usable)

    def _partners(self, weighed: Sequence[Weighed], rows: Rows) -> list[pd.DataFrame]:
        inputs, ids, tables = self.cohort.inputs, pd.Index(self.cohort.inputs.proteins.ids), []
        for part in weighed:
            own, rows = ids[np.intersect1d(rows, part.rows)], np.setdiff1d(rows, part.rows)
            tables += [table[table["id"].isin(own)] for table in part.support]
        return [t.assign(gene=[inputs.names[row].gene for row in ids.get_indexer(t["other"])]) for t in tables]

    def revise(self, prediction: Prediction, rows: Rows, blind: bool) -> Prediction:
        """Adds the homologues' annotations and, unless `blind`, those of the protein and its family."""
        if not (knowledge := self.knowledge):
            return prediction
        has_sequence = prediction.inputs.proteins.has_sequence
        remote = knowledge.revise(prediction.probabilities, rows, remote=True, family=False)
        revised = remote if blind else knowledge.revise(prediction.probabilities, rows, remote=True, family=True)
        counted_blind = knowledge.counted(rows, blind=True)
        counted = counted_blind if blind else knowledge.counted(rows, blind=False)
        own, voted = counted["own"].to_numpy(), counted["homologue"].to_numpy()
        steps = {
            LIBRARY: Step(revised.before, revised.by_homologues, voted),
            ANNOTATIONS: Step(revised.by_homologues, revised.final, own),
        }
        foreign = np.where(own, "", self.foreign[rows])
        return replace(
            prediction,
            graph=knowledge.graph,
            probabilities=_doubted(
                revised.final, foreign, self.cohort.partial[rows] & ~own & ~counted["family"].to_numpy()
            ),
            usable=prediction.usable | voted & has_sequence | own,
            blind=_doubted(remote.final, self.foreign[rows], self.cohort.partial[rows]),
            blind_usable=prediction.usable | counted_blind["homologue"].to_numpy() & has_sequence,
            basis=np.select([own, counted["family"]], [KNOWN, HOMOLOGUE], PREDICTED),
            foreign=self.foreign[rows],
            curated=knowledge.curated(rows),
            forces_curated=not blind,
            genes=knowledge.genes(rows),
            steps={
                name: s
                for name, s in steps.items()
                if name in self.cohort.sources and not (blind and name == ANNOTATIONS)
            },
            support=[*prediction.support, knowledge.support(rows, blind)],
        )


def _doubted(probabilities: NDArray, foreign: NDArray, bare_fragment: NDArray[np.bool_]) -> NDArray[np.float64]:
    """With no confident call for a doubtful sequence, or for a fragment that has no family to speak for it."""
    if not (foreign.astype(bool) | bare_fragment).any():
        return probabilities
    doubted = probabilities * np.where(foreign.astype(bool), _FOREIGN_SHARE, 1)[:, None]
    doubted[bare_fragment] = np.interp(doubted[bare_fragment], (0, 0.6, 1), (0, 0.6, MOST_IF_DOUBTED))
    doubted[:, 0] = probabilities[:, 0]
    return doubted
