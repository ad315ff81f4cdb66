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
from fuseloc.ensemble.prediction import HOMOLOGUE, KNOWN, PREDICTED, Prediction
from fuseloc.ensemble.steps.fusion import Fusion, Rows, Weighed
from fuseloc.ensemble.steps.knowledge import Knowledge
from fuseloc.ensemble.steps.reading import foreign_notes
from fuseloc.ensemble.steps.seeds import Partners, Seeds
from fuseloc.fgga.fused.factors import products
from fuseloc.fgga.fused.reasons import Step

_FOREIGN_SHARE = 0.75  # of its probabilities, which a doubtful sequence keeps; a confident call starts at 0.8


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
        self.weighed: Sequence[Weighed] = ()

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
        self.weighed = self.fusion.weigh(folds)

    def pieces(self, folds: Folds | None = None) -> Iterator[Rows]:
        """The rows to predict, in the run's order, a few hundred at a time."""
        rows = self.cohort.row_of if folds is None else self.cohort.row_of[folds[self.cohort.row_of] != UNTESTED]
        return (rows[piece] for piece in batch_rows(len(rows), PIECE))

    def propagate(self, rows: Rows) -> Prediction:
        """Some rows' probabilities from the factors, with what the organism cannot have ruled out."""
        fusion, inputs, graph, model = self.fusion, self.cohort.inputs, self.fusion.graph, self.fusion.model
        odds = fusion.odds(self.weighed, rows)
        absent, conditional = (
            inputs.organism.absent_in_format_1 if model.literal else inputs.organism.absent,
            odds.odds.copy(),
        )
        conditional[graph.columns_among(absent)] = -np.inf
        own = replace(inputs, network=None).take(rows)
        usable = odds.heard & np.array(list(map(bool, own.proteins.sequences)))
        return Prediction(
            own, graph, products(graph, conditional), usable, odds=odds, odds_graph=graph, support=self._partners(rows),
            labels=self.cohort.known.take(rows) if fusion.has_labels else None,
            embedder=model.embedder if self.cohort.material.embeddings is not None else None,
        )  # fmt: skip

    def _partners(self, rows: Rows) -> list[pd.DataFrame]:
        inputs, tables = self.cohort.inputs, [table for part in self.weighed for table in part.support]
        if not tables:
            return []
        ids = pd.Index(inputs.proteins.ids)
        support = pd.concat([table[table["id"].isin(ids[rows])] for table in tables])
        return [support.assign(gene=[inputs.names[row].gene for row in ids.get_indexer(support["other"])])]

    def revise(self, prediction: Prediction, rows: Rows, blind: bool) -> Prediction:
        """Adds the homologues' annotations and, unless `blind`, those of the protein and its family."""
        if not (knowledge := self.knowledge):
            return prediction
        has_sequence = np.array(list(map(bool, prediction.inputs.proteins.sequences)))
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
            probabilities=_doubted(revised.final, foreign),
            usable=prediction.usable | voted & has_sequence | own,
            blind=_doubted(remote.final, self.foreign[rows]),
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


def _doubted(probabilities: NDArray, foreign: NDArray) -> NDArray[np.float64]:
    if not foreign.astype(bool).any():
        return probabilities
    scaled = probabilities * np.where(foreign.astype(bool), _FOREIGN_SHARE, 1)[:, None]
    scaled[:, 0] = probabilities[:, 0]
    return scaled
