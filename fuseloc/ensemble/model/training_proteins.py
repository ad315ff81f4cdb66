"""Puts a trained model's known proteins beside the ones to annotate, so that they can serve as homologues and seeds."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuseloc.data.known import Known
from fuseloc.data.ontology import Ontology, members
from fuseloc.data.proteins import Proteins
from fuseloc.ensemble.inputs import Inputs
from fuseloc.ensemble.model.fused import TrainingProteins


class Joined(NamedTuple):
    inputs: Inputs  # the user's proteins, then the model's that are not among them
    vectors: NDArray[np.float32] | None
    known: Known  # what the model knows of them
    folds: NDArray[np.int64]
    same_organism: bool


def _in_ontology(known: Known, ontology: Ontology) -> Known:
    def kept(places: frozenset[str]) -> frozenset[str]:
        return frozenset(place for place in places if all(node in ontology for node in members(place)))

    return Known([kept(places) for places in known.places], known.scopes)


def joined(inputs: Inputs, vectors: NDArray[np.float32] | None, training: TrainingProteins) -> Joined:
    own, count = set(inputs.proteins.digests), len(training.proteins)
    extra = [row for row, key in enumerate(training.proteins.digests) if key not in own]
    # No FASTA id has a space, so these cannot clash with the user's.
    added = [protein._replace(id=f"{protein.id} (model)") for protein in training.proteins.take(extra)]
    proteins = Proteins([*inputs.proteins, *added])
    row_of = {key: row for row, key in enumerate(training.proteins.digests)}
    rows = [row_of.get(key, count) for key in proteins.digests]
    stored = _in_ontology(training.known, inputs.ontology)
    known = Known([*stored.places, frozenset()], [*stored.scopes, frozenset()]).take(rows)

    network = None if inputs.network is None else inputs.network.copy()
    if network is not None:
        network.resize((len(proteins), len(proteins)))
    nothing = [frozenset[str]()] * len(extra)
    wider = replace(
        inputs,
        proteins=proteins,
        known=Known([*inputs.known.places, *nothing], [*inputs.known.scopes, *nothing]),
        excluded=np.pad(inputs.excluded, (0, len(extra))),
        network=network,
        facts=[*inputs.facts, *[()] * len(extra)] if inputs.facts else (),
    )
    both = None if vectors is None or training.vectors is None else np.vstack([vectors, training.vectors[extra]])
    # A protein that is new to the model has a fold of its own, and so is predicted from all that it knows.
    folds = np.append(training.folds, training.folds.max() + 1)[rows]
    return Joined(wider, both, known, folds, 2 * len(extra) <= count)
