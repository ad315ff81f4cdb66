"""The proteins of a run that are predicted together, with what is found out about them without labels."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fuseloc.connectors.builtin import Material
from fuseloc.connectors.registry import BUILT_IN, DEFAULT, FROM_LIBRARY, TRAINABLE, choose_built_in
from fuseloc.data.evidence import SEQUENCE
from fuseloc.data.ids.headers import is_decoy
from fuseloc.data.known import Known
from fuseloc.data.library import Library, load_library
from fuseloc.data.limits import MAX_PROTEINS_COMBINED
from fuseloc.data.proteins import Protein, Proteins
from fuseloc.data.sequence_checks import lacks_start, mostly_unknown
from fuseloc.ensemble.folds import Folds, homology_clusters, merged_groups
from fuseloc.ensemble.inputs import Inputs
from fuseloc.ensemble.model.fused import Model
from fuseloc.ensemble.model.training_proteins import joined
from fuseloc.ensemble.steps.homologues import Homologues
from fuseloc.errors import FuselocError
from fuseloc.runtime import Runtime


def _checked(protein: Protein) -> Protein:
    """Without its sequence, if that is no protein's."""
    problem = "marked as a decoy" if is_decoy(protein) else "mostly X" if mostly_unknown(protein.sequence) else ""
    return protein._replace(sequence="", note="; ".join(filter(None, [protein.note, problem]))) if problem else protein


def chosen_sources(model: Model, inputs: Inputs, has_labels: bool) -> list[str]:
    """The built-in predictors to run. Without labels, the only trainable ones are those that the model stores."""
    trained = model.training_proteins.predictors if model.training_proteins else ()
    named = inputs.predictors or frozenset()
    if not model.library and (lacking := sorted(named & set(FROM_LIBRARY))):
        raise FuselocError(f"--predictors names {lacking[0]}, which only a model that is built on the library has")
    default = [name for name in model.predictors or (*DEFAULT, *trained) if model.library or name not in FROM_LIBRARY]
    return choose_built_in(inputs.predictors, inputs.network is not None, TRAINABLE if has_labels else trained, default)


@dataclass
class Cohort:
    """A run's proteins in canonical order, followed by the known proteins that a trained model brings.

    Attributes:
        known: The labels that the trainable predictors learn from.
        has_labels: Whether the run itself has any known location.
        sources: The built-in predictors that run.
        row_of: For each protein of the run, in its order, its row here.
        stored: What a trained model knows of its own proteins, and `stored_folds` the folds that they had.
    """

    model: Model
    inputs: Inputs
    material: Material
    known: Known
    has_labels: bool
    sources: list[str]
    row_of: NDArray[np.int64]
    stored: Known | None
    stored_folds: Folds
    library: Library | None

    @classmethod
    def gather(
        cls, model: Model, inputs: Inputs, runtime: Runtime, library: Library | None = None, screens_teach: bool = True
    ) -> "Cohort":
        """Sorts the proteins, and reads their sequences with the language model if a source needs that.

        Unless `screens_teach`, screens among GO annotations are evidence for their own protein, and not labels.
        """
        if len(inputs.proteins) > MAX_PROTEINS_COMBINED:
            raise FuselocError(f"a model with known proteins takes at most {MAX_PROTEINS_COMBINED:,} proteins at once")
        if model.library and model.library.name != (library or load_library()).name:
            raise FuselocError(f"the model is built on the library {model.library.name}, which this fuseloc lacks")
        if not model.literal:
            inputs = replace(inputs, proteins=Proteins(list(map(_checked, inputs.proteins))))
        order = inputs.proteins.canonical_order
        inputs = inputs.take(order)
        stored, folds = None, np.zeros(len(order), np.int64)
        has_labels = bool(inputs.usable_known().labelled.any())
        sources = chosen_sources(model, inputs, has_labels)
        reads_sequence = model.reads_sequence and SEQUENCE in sources
        keeps_screens = screens_teach or not (model.library and reads_sequence)
        needs_vectors = reads_sequence or "embedding" in sources
        vectors = model.embedder.embed(inputs.proteins.sequences, runtime) if needs_vectors else None
        if model.training_proteins and set(sources) & set(TRAINABLE):
            inputs, vectors, stored, folds, same_organism = joined(inputs, vectors, model.training_proteins)
            stored = stored.without(inputs.excluded)
            if not (has_labels or same_organism):
                sources = [name for name in sources if name not in TRAINABLE or not BUILT_IN[name].needs_network]
        known = (inputs if keeps_screens else inputs.without_screens()).usable_known()
        known = known | stored if stored else known
        sought = None if has_labels or (inputs.network is not None and model.library) else len(order)
        material = Material(inputs.proteins, inputs.network, vectors, runtime, sought=sought, format_1=model.literal)
        library = (library or load_library()) if model.library else None
        return cls(model, inputs, material, known, has_labels, sources, np.argsort(order), stored, folds, library)

    def __len__(self) -> int:
        return len(self.inputs.proteins)

    @cached_property
    def partial(self) -> NDArray[np.bool_]:
        """Which proteins lack their N terminus."""
        return np.array([lacks_start(protein) and not self.model.literal for protein in self.inputs.proteins], bool)

    @cached_property
    def homologues(self) -> Homologues:
        """In the library. A trained model's own proteins get no row of results, and so no search."""
        assert self.library and self.model.library
        sequences = self.inputs.proteins.sequences[: len(self.row_of)] + [""] * (len(self) - len(self.row_of))
        return Homologues.find(sequences, self.library, self.model.library.close_only, self.material.runtime)

    @cached_property
    def families(self) -> NDArray[np.intp]:
        """Groups that no fold may split: homologues in the run, and those with the same family in the library."""
        clusters = homology_clusters(self.material.hits, self.inputs.proteins)
        if not self.library:
            return clusters
        hits = self.homologues.hits.query("family")
        return merged_groups(clusters, hits["query"].to_numpy(), hits["library_family"].to_numpy())
