"""Trains the shipped models. Benchmarks use the same functions to refit them without their test proteins.

python -m benchmarks.build_model [fast] [default] [accurate]
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from fuseloc.ensemble.annotator import Annotator

from benchmarks.corpus import NETWORKS, Corpus, go_labelled, merged, proteome, swissprot, swissprot_table
from benchmarks.datasets import DATA
from benchmarks.presets import DESIGNS, presets_and_jobs
from benchmarks.vectors import embedder_of, vectors_of
from fuseloc.connectors.builtin import Material
from fuseloc.data.evidence import Evidence
from fuseloc.data.locations import COMPARTMENTS
from fuseloc.data.organisms import ANY_EUKARYOTE, ORGANISMS
from fuseloc.ensemble.model.files import SHIPPED, save_model
from fuseloc.ensemble.model.fused import Model
from fuseloc.ensemble.training import fit_heads, fit_thresholds, fit_weights
from fuseloc.features.language_model.embedding import Embedder
from fuseloc.fgga.graph import TermGraph, supported_terms
from fuseloc.runtime import running

KINGDOMS = {"fungi": "Fungi", "animal": "Metazoa", "plant": "Viridiplantae"}
PREDICTIONS = {
    "yeast": [DATA / "yeast/wolfpsort.txt", *sorted(DATA.glob("yeast/deeploc2.1/*"))],
    "human": [DATA / "human/subcons.csv.gz", *sorted(DATA.glob("human/deeploc2.1/*"))],
}


def material_of(embedder: Embedder, corpus: Corpus, jobs: int = 1) -> Material:
    proteins = corpus.inputs.proteins
    return Material(proteins, corpus.inputs.network, vectors_of(embedder, proteins.sequences), jobs)


def with_heads(preset: str, by_compartment: Corpus, by_term: Mapping[str, Corpus], jobs: int) -> Model:
    """Heads for the compartments, and for the components that 50 proteins of either organism have."""
    everything = merged([by_compartment, *by_term.values()])
    inputs, ontology = everything.inputs, everything.inputs.ontology
    terms = {term for corpus in by_term.values() for term in supported_terms(corpus.inputs.known, ontology)}
    graph = TermGraph.from_ontology(ontology, [*filter(ontology.is_component, terms), *inputs.scheme.places.values()])
    embedder = embedder_of(preset)
    material = material_of(embedder, everything, jobs)
    model = fit_heads(embedder, inputs, material, graph, inputs.known, everything.folds, DESIGNS[preset].recipe)
    return replace(model, about={"preset": preset, "proteins": len(model.relatives.digests), "terms": len(graph)})


def with_weights(model: Model, corpus: Corpus, organism: str) -> Model:
    """Adds an organism's weights, for the sequence and whatever other sources the corpus has."""
    inputs = replace(corpus.inputs, organism=ORGANISMS.get(organism, ANY_EUKARYOTE))
    annotator = Annotator(model, inputs, material_of(model.embedder, corpus), model.graph)
    weights = fit_weights(annotator, inputs.known, corpus.folds)
    if organism not in ORGANISMS:
        exactness = DESIGNS[model.about["preset"]].exactness
        model = replace(model, thresholds=fit_thresholds(annotator, weights, inputs.known, corpus.folds, exactness))
    return replace(model, weights={**model.weights, organism: weights})


def with_tools(organism: str) -> Corpus:
    """A proteome with the external tools' calls, but for the proteins that those may have been trained on.

    For WoLF PSORT on yeast that is its listed training set, and otherwise the Swiss-Prot set's sequences.
    """
    corpus, ids = go_labelled(organism), DATA / organism / "ids.tsv"
    external = proteome(organism, predictions=PREDICTIONS[organism], ids=ids).inputs.external
    proteins, in_swissprot = corpus.inputs.proteins, set(swissprot().inputs.proteins.sequences)
    seen = [protein.id for protein in proteins if protein.sequence in in_swissprot]
    listed = (DATA / "yeast/wolfpsort_training_overlap.txt").read_text().split()

    def unseen(evidence: Evidence) -> Evidence:
        trained_on = listed if (organism, evidence.predictor) == ("yeast", "wolfpsort") else seen
        return replace(evidence, scores=evidence.scores.drop(index=trained_on, errors="ignore"))

    return replace(corpus, inputs=replace(corpus.inputs, external=list(map(unseen, external))))


def with_secreted(corpus: Corpus) -> Corpus:
    """Adds Swiss-Prot's Extracellular. GO has few such experiments: weights from yeast's alone never call it."""
    table, known, place = swissprot_table(), corpus.inputs.known, COMPARTMENTS.places["Extracellular"]
    secreted = set(table["Sequence"][table["Extracellular"] == 1])
    rows = zip(corpus.inputs.proteins.sequences, known.places, known.labelled, strict=True)
    places = [own | {place} if labelled and sequence in secreted else own for sequence, own, labelled in rows]
    return corpus.knowing(replace(known, places=places))


def organisms() -> dict[str, Corpus]:
    return {organism: with_secreted(with_tools(organism)) for organism in NETWORKS}


def swissprot_first(by_compartment: Corpus, by_term: list[Corpus]) -> Corpus:
    """Compartments as Swiss-Prot has them, and GO terms from the proteins that it lacks."""
    has = set(by_compartment.inputs.proteins.sequences)
    rest = [corpus.take(np.array([s not in has for s in corpus.inputs.proteins.sequences])) for corpus in by_term]
    return merged([by_compartment, *rest])


def build(preset: str, jobs: int) -> Model:
    by_term = organisms()
    if preset == "accurate":  # its unlabelled human proteins would add a fifth to the hours that this takes
        by_term["human"] = by_term["human"].take(by_term["human"].inputs.known.labelled)
    model = with_heads(preset, swissprot(), by_term, jobs)
    model = with_weights(model, swissprot_first(swissprot(), list(by_term.values())), ANY_EUKARYOTE.name)
    for kingdom, name in KINGDOMS.items():
        own = swissprot().take((swissprot_table()["Kingdom"] == name).to_numpy())
        relatives = [corpus for organism, corpus in by_term.items() if ORGANISMS[organism].kingdom == kingdom]
        model = with_weights(model, swissprot_first(own, relatives), kingdom)
    for organism, corpus in by_term.items():
        model = with_weights(model, corpus, organism)
    return model


def main() -> None:
    arguments = presets_and_jobs(__doc__)
    with running(arguments.jobs) as jobs:
        for preset in arguments.presets:
            model = build(preset, jobs)
            for stale in (SHIPPED / preset).glob("*"):
                stale.unlink()
            save_model(model, SHIPPED / preset)
            (SHIPPED / preset / ".fuseloc-files").unlink()
            size = sum(path.stat().st_size for path in (SHIPPED / preset).iterdir())
            print(f"{preset}: {model.about}, thresholds {list(model.thresholds.values())}, {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
