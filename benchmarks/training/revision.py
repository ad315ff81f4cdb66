"""The weights of homologues' and own annotations, and the thresholds, from the heads' out-of-fold predictions."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array, diags_array
from scipy.special import expit, logit

from benchmarks.training.altered import FRAGMENTS, fragment, sample
from benchmarks.training.heads import PLACES, labels_of
from fuseloc.data.library import Library
from fuseloc.data.library.annotations import CURATED, KINDS, OBSERVED, UNIPROT, AnnotationTable
from fuseloc.data.organisms import organism_named
from fuseloc.data.proteins import Protein, Proteins
from fuseloc.ensemble.batches import PIECE, batch_rows
from fuseloc.ensemble.inputs import Inputs, load_inputs
from fuseloc.ensemble.model.fused import Model
from fuseloc.ensemble.sources import Sources
from fuseloc.ensemble.steps.cohort import Cohort
from fuseloc.ensemble.steps.fusion import Fusion
from fuseloc.ensemble.steps.knowledge import Knowledge, voting
from fuseloc.ensemble.thresholds import best_thresholds
from fuseloc.fgga.fused.factors import products
from fuseloc.fgga.fused.revision import OWN_POOLS, TERM_NODES, Revision, log_odds
from fuseloc.runtime import Runtime

_HOLD_SHARED, _HOLD_OWN = 1.0, 60.0  # precisions of the priors: each compartment's weights keep near the shared ones
_EXACTNESS = 0.6  # what getting the whole set of compartments right counts for, beside micro and macro F1
_EVERY_FOR_TERMS = 8  # of the proteins; the few weights of the terms need no more


def by_kingdom(library: Library, rows: NDArray, sequences: list[str]) -> Iterator[tuple[NDArray[np.intp], Inputs]]:
    """The positions in `rows` of each kingdom's proteins, and those proteins as the input of a run."""
    kingdoms = library.table["kingdom"].to_numpy(object)[rows]
    for kingdom in sorted(set(kingdoms)):
        at = np.flatnonzero(kingdoms == kingdom)
        # A cut sequence is marked as a gene caller would mark it, since it may start with M by chance.
        marks = ["" if sequences[one] == library.sequences[rows[one]] else "type:5prime_partial" for one in at]
        proteins = Proteins(
            [Protein(str(rows[one]), sequences[one], mark) for one, mark in zip(at, marks, strict=True)]
        )
        yield at, replace(load_inputs(proteins, Sources()), organism=organism_named(kingdom or None))


class Group(NamedTuple):
    """Some library proteins on their way through a run. `rows` has the library row of each row of the cohort."""

    rows: NDArray[np.int64]
    fusion: Fusion
    knowledge: Knowledge

    def prior(self, rows: NDArray | slice = slice(None)) -> NDArray[np.float64]:
        graph = self.fusion.graph
        return products(graph, self.fusion.sequence.own[:, 0, rows], graph.columns_among(PLACES))

    def voters(self, remote_only: bool = False) -> csr_array:
        found = self.knowledge.homologues
        return found.matrix(voting(found.hits, remote=True, family=not remote_only))


def _groups(model: Model, library: Library, rows: NDArray, sequences: list[str], runtime: Runtime) -> list[Group]:
    groups = []
    for _, inputs in by_kingdom(library, rows, sequences):
        cohort = Cohort.gather(model, inputs, runtime, library)
        fusion = Fusion(cohort)
        groups.append(Group(np.array(cohort.inputs.proteins.ids, int), fusion, Knowledge(cohort, fusion.graph)))
    return groups


def _logit(probabilities: NDArray) -> NDArray:
    return logit(probabilities.clip(1e-6, 1 - 1e-6))


def fit_logistic(offset: NDArray, nodes: NDArray, labels: NDArray, start: NDArray | float = 0.0) -> NDArray:
    """Weights, class by node, that add to the offset. `nodes` is protein by class by node."""
    classes, count = nodes.shape[1:]
    nodes = np.ascontiguousarray(nodes.swapaxes(0, 1), np.float32)
    offset, labels = offset.T.astype(np.float32), labels.T.astype(np.float32)
    scale = 1 / np.sqrt(np.square(nodes).sum(axis=1, dtype=float) / 20 + _HOLD_OWN)

    def loss(flat: NDArray) -> tuple[float, NDArray]:
        change = flat.reshape(classes, count) * scale
        odds = offset + (nodes @ (start + change).astype(np.float32)[:, :, None])[:, :, 0]
        shared = change.sum(axis=0) * _HOLD_OWN / (classes * _HOLD_OWN + _HOLD_SHARED)
        value = (np.logaddexp(0, odds) - labels * odds).sum(dtype=float)
        value += (_HOLD_OWN * np.square(change - shared).sum() + _HOLD_SHARED * shared @ shared) / 2
        gradient = ((expit(odds) - labels)[:, None] @ nodes)[:, 0] + _HOLD_OWN * (change - shared)
        return value, (gradient * scale).ravel()

    found = minimize(loss, np.zeros(classes * count), jac=True, method="L-BFGS-B", options={"maxiter": 120})
    return start + found.x.reshape(classes, count) * scale


def _without_kinds(table: AnnotationTable, kinds: set[str]) -> AnnotationTable:
    kept = np.tile([kind not in kinds for kind in KINDS], len(table.places)).astype(np.float32)
    direct = csr_array(table.direct @ diags_array(kept))
    direct.eliminate_zeros()
    return replace(table, direct=direct)


def _fit_own(groups: list[Group], prior: NDArray, truth: NDArray) -> tuple[NDArray, NDArray]:
    """Curated compartments are the truth, so they are hidden; and so are the `uniprot` rows of every second protein."""
    nodes, start = [], 0
    for group in groups:
        reviser, found = group.knowledge.reviser, group.knowledge.homologues
        own, before, both = found.matrix(found.hits["own"]), prior[start : start + len(group.rows)], []
        for hidden in ({CURATED}, {CURATED, UNIPROT}):
            annotated = reviser.annotated._replace(table=_without_kinds(reviser.annotated.table, hidden))
            both.append(replace(reviser, annotated=annotated).own_nodes(before, own))
        nodes.append(np.where(group.rows[:, None, None] % 2, *both))
        start += len(group.rows)
    nodes = np.concatenate(nodes)
    named = nodes[:, :, : len(OWN_POOLS)]
    reliability = (named * truth[:, :, None]).sum(axis=(0, 1)) / np.maximum(named.sum(axis=(0, 1)), 1)
    return fit_logistic(_logit(prior), nodes, truth), reliability


def _fit_terms(model: Model, library: Library, homologues: NDArray, runtime: Runtime) -> NDArray:
    """Against the annotations that CAFA counts."""
    observed = labels_of(library, model.graph, OBSERVED, list(model.graph.nodes[:1]))[:, 0]
    rows = np.flatnonzero(observed)[::_EVERY_FOR_TERMS]
    if not len(rows):
        return np.zeros(TERM_NODES)
    offsets, nodes, labels = [], [], []
    for group in _groups(model, library, rows, [library.sequences[row] for row in rows], runtime):
        knowledge, reviser, voters = group.knowledge, group.knowledge.reviser, group.voters()
        for some in batch_rows(len(group.rows), PIECE):
            prior = knowledge.widened(products(group.fusion.graph, group.fusion.sequence.own[:, 0, some]))
            before = prior[:, reviser.compartments]
            after = expit(_logit(before) + (reviser.compartment_votes(before, voters[some]) * homologues).sum(axis=2))
            cells, own = reviser.term_votes(prior, after, voters[some])
            offsets.append(_logit(np.maximum(prior[cells], 1e-3)))
            nodes.append(own.astype(np.float32))
            labels.append(knowledge.annotated.at(group.rows[some], [OBSERVED]).toarray()[cells])
    offset, truth = np.concatenate(offsets)[:, None], np.concatenate(labels)[:, None]
    return fit_logistic(offset, np.concatenate(nodes)[:, None], truth)[0]


def _fit_fragments(model: Model, library: Library, truth: NDArray, start: NDArray, runtime: Runtime) -> tuple:
    """On library proteins without their first residues. Their own entries do not vote."""
    rows = np.array([row for row in sample(FRAGMENTS) if truth[row].any()])
    groups = _groups(model, library, rows, [fragment(library.sequences[row]) for row in rows], runtime)
    labels, prior = np.concatenate([truth[g.rows] for g in groups]), np.concatenate([g.prior() for g in groups])
    inputs = np.pad(log_odds(prior), ((0, 0), (0, 1)), constant_values=1)
    identity = np.eye(len(PLACES), len(PLACES) + 1)
    nodes = np.repeat(inputs[:, None], len(PLACES), axis=1)
    # The bias is scaled up, so that the prior, which is meant for slopes, leaves it free.
    stretch = np.r_[np.ones(len(PLACES)), 5.0]
    mixing = (fit_logistic(np.zeros(labels.shape), nodes * stretch, labels, 0.6 * identity) * stretch).T
    mixed, nodes = np.split(expit(inputs @ mixing), np.cumsum([len(g.rows) for g in groups])[:-1]), []
    for group, before in zip(groups, mixed, strict=True):
        found = group.knowledge.homologues
        pairs = zip(group.rows[found.hits["query"]], found.hits["target"], strict=True)
        own = np.array([library.sequences[row] == library.sequences[target] for row, target in pairs], bool)
        nodes.append(group.knowledge.reviser.compartment_votes(before, found.matrix(found.hits["votes"] & ~own)))
    return mixing, fit_logistic(_logit(np.concatenate(mixed)), np.concatenate(nodes), labels, start)


def fit_revision(model: Model, library: Library, runtime: Runtime) -> tuple[Revision, dict[str, float]]:
    """Each protein is read by the head that never saw its family, so the weights hold for new proteins too."""
    truth = labels_of(library, model.graph, (CURATED,), PLACES)
    rows = np.flatnonzero(truth.any(axis=1))
    groups = _groups(model, library, rows, [library.sequences[row] for row in rows], runtime)
    labels, prior = np.concatenate([truth[g.rows] for g in groups]), np.concatenate([g.prior() for g in groups])
    everyone, remote = (
        np.concatenate([g.knowledge.reviser.compartment_votes(g.prior(), g.voters(only)) for g in groups])
        for only in (False, True)
    )
    homologues = fit_logistic(np.tile(_logit(prior), (2, 1)), np.r_[everyone, remote], np.tile(labels, (2, 1)))
    informed, blind = (expit(_logit(prior) + (nodes * homologues).sum(axis=2)) for nodes in (everyone, remote))
    own, reliability = _fit_own(groups, informed, labels)
    del groups
    terms = _fit_terms(model, library, homologues, runtime)
    revision = Revision(
        homologues, terms, own, reliability, *_fit_fragments(model, library, truth, homologues, runtime)
    )
    # Thresholds matter where the probabilities are middling, which is for proteins with no known family.
    thresholds = best_thresholds(labels, blind, _EXACTNESS)
    return revision, dict(zip(PLACES, thresholds, strict=True))
