"""The weights of the external localizers whose calls are in the reference data."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.datasets import DATA
from benchmarks.training.heads import PLACES
from benchmarks.training.proteomes import curators_labels, library_rows, proteome
from fuseloc.data.evidence import SEQUENCE, Evidence
from fuseloc.data.library import Library, load_library
from fuseloc.data.ontology import EXTRACELLULAR
from fuseloc.data.proteins import accession
from fuseloc.ensemble.inputs import Inputs, load_inputs
from fuseloc.ensemble.model.fused import WITHOUT_SEQUENCE, Model
from fuseloc.ensemble.sources import Sources
from fuseloc.ensemble.steps.cohort import Cohort
from fuseloc.ensemble.steps.fusion import Fusion, share_without_sequence, weights_name
from fuseloc.ensemble.training import randomly_hidden
from fuseloc.fgga.fused.factors import Factors, Weights, plain_weights
from fuseloc.fgga.graph import TermGraph
from fuseloc.runtime import Runtime

SUBCONS = DATA / "human/subcons.csv.gz"
_AGREED_COUNTS, _SECRETED_COUNTS = 12, 5
PREDICTIONS = {
    "yeast": [DATA / "yeast/wolfpsort.txt", *sorted(DATA.glob("yeast/deeploc2.1/*"))],
    "human": [SUBCONS, *sorted(DATA.glob("human/deeploc2.1/*"))],
}


@cache
def with_tools(organism: str) -> Inputs:
    return proteome(organism, predictions=PREDICTIONS[organism], ids=DATA / organism / "ids.tsv")


def _unseen(organism: str, inputs: Inputs) -> Inputs:
    """Without the tools' calls for the proteins that they may have been trained on.

    For WoLF PSORT on yeast that is its listed training set, and otherwise the proteins with curated compartments.
    """
    rows, ids = library_rows(inputs.proteins), np.array(inputs.proteins.ids, dtype=object)
    curated = ids[(rows >= 0) & (load_library().table["compartments"].to_numpy(object)[rows] != "")]
    listed = (DATA / "yeast/wolfpsort_training_overlap.txt").read_text().split()

    def unseen(evidence: Evidence) -> Evidence:
        trained_on = listed if (organism, evidence.predictor) == ("yeast", "wolfpsort") else curated
        return replace(evidence, scores=evidence.scores.drop(index=trained_on, errors="ignore"))

    return replace(inputs, external=list(map(unseen, inputs.external)))


def _added_to_sequence(model: Model, library: Library, organism: str, runtime: Runtime) -> dict[str, Weights]:
    fusion = Fusion(Cohort.gather(model, _unseen(organism, with_tools(organism)), runtime, library))
    labels = curators_labels(library, library_rows(fusion.inputs.proteins), fusion.graph, PLACES, or_experiments=True)
    rows = np.flatnonzero(np.isfinite(labels).any(axis=1))
    sequence, start = fusion.sequence.take(rows), Factors(fusion.graph, {SEQUENCE: plain_weights(fusion.graph, 1.0)})
    tools = fusion.observe(fusion.inputs.external, None, rows, sequence)
    factors = fusion.fit(start, [sequence, *randomly_hidden(tools)], labels[rows], frozen=[SEQUENCE])
    return {weights_name(tool): factors.weights[tool.predictor] for tool in tools}


def _single_locations(inputs: Inputs, library: Library, graph: TermGraph) -> tuple[NDArray, NDArray[np.int64]]:
    """One compartment for each protein, as these tools name, and how often the protein counts.

    Human proteins have SubCons's references. Those on which its two experimental ones agree count most. Neither
    of those sees secreted proteins, which are counted up to about their share of a proteome.
    """
    if inputs.organism.name != "human":
        placed = curators_labels(library, library_rows(inputs.proteins), graph, PLACES, or_experiments=True)
        placed = placed[:, graph.columns_among(PLACES)] == 1
        return placed, 2 * (placed.sum(axis=1) == 1)
    table = pd.read_csv(SUBCONS, index_col="ID", na_values="None")
    located = table[["GOLDEN", "UNIPROT"]].bfill(axis=1)["GOLDEN"].dropna()
    placed = load_inputs(inputs.proteins, Sources(known=located)).known.labels(PLACES, inputs.ontology) == 1
    agreed = table["GOLDEN"].reindex(list(map(accession, inputs.proteins.ids))).notna().to_numpy()
    secreted = placed[:, PLACES.index(EXTRACELLULAR)]
    return placed, placed.any(axis=1) * np.where(agreed, _AGREED_COUNTS, np.where(secreted, _SECRETED_COUNTS, 1))


def without_sequence(model: Model, library: Library, runtime: Runtime, held_out: Collection[str] = ()) -> Model:
    """Adds the weights for any subset of the tools by themselves. Each example shows the fit a random subset."""
    weights, random = dict[str, Weights](), np.random.default_rng(0)
    for organism in ("human", "yeast"):
        inputs = with_tools(organism)
        external = [tool for tool in inputs.external if tool.predictor not in weights or not tool.scored]
        inputs = replace(inputs, predictors=frozenset(tool.predictor for tool in external))
        graph = TermGraph.from_ontology(inputs.ontology, PLACES)
        fusion = Fusion(Cohort.gather(model, inputs, runtime, library), graph)
        placed, counts = _single_locations(fusion.inputs, library, graph)
        rows = np.repeat(np.arange(len(counts)), counts * ~np.isin(fusion.inputs.proteins.ids, list(held_out)))
        labels = np.full((len(rows), len(graph)), np.nan, np.float32)
        labels[:, graph.columns_among(PLACES)] = placed[rows]
        sequence = fusion.sequence.take(rows)
        tools = fusion.observe(external, None, rows, sequence)
        order = random.random((len(tools), len(rows))).argsort(axis=0)
        shown = (order <= random.integers(len(tools), size=len(rows))) & [tool.called for tool in tools]
        share = share_without_sequence(shown.sum(axis=0)).astype(np.float32)
        start = Factors(graph, {SEQUENCE: weights.get(SEQUENCE, plain_weights(graph, 1.0))})
        scaled = [tool.scaled(own * share) for tool, own in zip(tools, shown, strict=True)]
        factors = fusion.fit(start, [sequence, *scaled], labels, frozen=[SEQUENCE] if weights else [])
        weights |= {weights_name(one): factors.weights[one.predictor] for one in (sequence, *tools)}
    return replace(model, weights={**model.weights, WITHOUT_SEQUENCE: weights})


def with_tool_weights(model: Model, library: Library, runtime: Runtime) -> Model:
    added = {organism: _added_to_sequence(model, library, organism, runtime) for organism in PREDICTIONS}
    return without_sequence(replace(model, weights={**model.weights, **added}), library, runtime)
