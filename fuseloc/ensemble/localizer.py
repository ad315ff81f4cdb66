"""`Localizer`: the estimator behind every command that predicts locations."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import KW_ONLY, dataclass, field, replace
from os import PathLike
from typing import Any, Self

import pandas as pd
from numpy.typing import ArrayLike

from fuseloc.data.library import Library
from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.batches import Batches, read_batches
from fuseloc.ensemble.folds import Folds, folds_for
from fuseloc.ensemble.inputs import Inputs, Sequences, load_inputs
from fuseloc.ensemble.model.files import Published, load_model, model_files, read_model
from fuseloc.ensemble.model.fused import FUSED, Model
from fuseloc.ensemble.prediction import Prediction
from fuseloc.ensemble.result import Annotation
from fuseloc.ensemble.result_tables import Tabulator
from fuseloc.ensemble.sources import Sources, takes_sources
from fuseloc.ensemble.steps.cohort import Cohort
from fuseloc.ensemble.steps.fusion import Fusion
from fuseloc.ensemble.steps.method import FusedMethod
from fuseloc.errors import FuselocError, some
from fuseloc.features.published import DEFAULT_FEATURES
from fuseloc.fgga.graph import MIN_POSITIVES
from fuseloc.runtime import Progress, Runtime, running, silent

log = logging.getLogger(__name__)


def _fused_method(cohort: Cohort, blind: bool, folds: Folds | None = None) -> Iterator[Prediction]:
    """The default method, as docs/method.md tells it. With `folds`, only their proteins are predicted."""
    # 1. Read each sequence, by the head that never saw its family.
    method = FusedMethod(Fusion(cohort))
    # 2. Ask the network where its partners are.
    method.ask_partners()
    # 3. Weigh those and the external tools: by the model's weights, or by a fit to the other folds' known locations.
    method.weigh_sources(folds)
    for rows in method.pieces(folds):
        # 4. Pass the evidence down the GO graph.
        prediction = method.propagate(rows, blind)
        # 5. Revise it by what is known of the protein's homologues and, unless blind, of its family and itself.
        yield method.revise(prediction, rows, blind)


@dataclass
class Localizer:
    """Predicts where proteins live. It is ready to `predict` as it is; `fit` adapts it to your annotations.

    Args:
        model: A model from `train`, or its folder, in place of the preset.
        preset: The shipped model: `fast`, `default` or `accurate`.
        threshold: Call only what reaches this probability. By default, the model's thresholds and the likeliest.
        blind: Use no annotation of a protein or of its family for that protein's row.
        signals: Whether to find the sorting signals and the membrane type too.
        library: A part of the shipped library, in place of all of it, as benchmarks need.
        method: What `fit` trains: `fused`, or as published `flat`, `flat-propagated`, `fgga-cc` or `fgga-cc+`.
        from_scratch: Whether `fit` trains the sequence heads too, and uses no shipped weight and no library.
        features: What the published methods' SVMs see.
        min_count: The fewest known proteins with which `fit` learns a GO term.
        prosite: PROSITE's patterns or a scan, for the features that need them.
        jobs: How many cores to use; by default, all.
        progress: Called with a task's name, the count done and the total.
        esm_dir: A folder with ESM-2's weights, in place of the download.
        scheduler: The address of a Dask scheduler to run on.

    Attributes:
        model_: What `fit` learned, for `save_model`.

    >>> insulin = "MALWMRLLPLLALLALWGPDPAAAFVNQHLCGSHLVEALYLVCGERGFFYTPKTRREAEDLQVGQVELGGGPGAGSLQPLALEGSLQKRG"
    >>> Localizer(preset="fast").predict({"INS": insulin}).locations.loc[0, ["location", "basis"]].tolist()
    ['Extracellular', 'homologue']
    """

    model: FilePath | Model | Published | None = None
    _: KW_ONLY
    preset: str = "default"
    threshold: float | None = None
    blind: bool = False
    signals: bool = True
    library: Library | None = None
    method: str = FUSED
    from_scratch: bool = False
    features: str = DEFAULT_FEATURES
    min_count: int = MIN_POSITIVES
    prosite: FilePath | None = None
    jobs: int | None = None
    progress: Progress = silent
    esm_dir: FilePath | None = None
    scheduler: str | None = None
    model_: Model | Published | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        self.method, self.features = self.method.lower(), self.features.lower()
        if self.threshold is not None and not 0 < self.threshold <= 1:
            raise FuselocError(f"--threshold is a probability above 0 and up to 1, not {self.threshold}")

    @takes_sources
    def fit(self, proteins: Sequences | Inputs, known: Any = None, **sources: Any) -> Self:
        """Learns from known locations, and keeps the model for later calls of `predict`.

        Args:
            proteins: A FASTA file, or sequences by id.
            known: Their known locations.

        Returns:
            This localizer.
        """
        from fuseloc.ensemble.training import Trainer

        with self._running() as runtime:
            trainer = Trainer(self, runtime)
            self.model_ = trainer.fit(_labelled(proteins, Sources(known=known, **sources), runtime))
        return self

    @takes_sources
    def predict(self, proteins: Sequences | Inputs, **sources: Any) -> Annotation:
        """Each protein's locations and GO terms.

        Args:
            proteins: A FASTA file, or sequences by id.

        Returns:
            The tables that `fuseloc annotate` writes.
        """
        return Annotation.joined(self.predict_in_pieces(proteins, **sources))

    def predict_in_pieces(self, proteins: Sequences | Inputs, **sources: Any) -> Iterator[Annotation]:
        """`predict`, 2,048 proteins at a time. The last piece's `run` and `graph` are those of the whole."""
        given, model = Sources(**sources), self._model()
        with self._running() as runtime, read_batches(proteins, given, runtime, model) as batches:
            tabulator = self._tabulator(model, given, runtime, batches.checksums)
            yield from tabulator.annotations(self._predictions(model, batches, runtime))

    def predict_proba(self, proteins: Sequences | Inputs, **sources: Any) -> pd.DataFrame:
        """As `predict`, but gives the unrounded probabilities, by id and term. A protein with no call has NaN."""
        model = self._model()
        with self._running() as runtime, read_batches(proteins, Sources(**sources), runtime, model) as batches:
            return pd.concat(prediction.table() for prediction in self._predictions(model, batches, runtime))

    @takes_sources
    def cross_val_predict(
        self, proteins: Sequences | Inputs, known: Any = None, *, folds: int | ArrayLike = 5, **sources: Any
    ) -> Annotation:
        """Predicts each protein blind, from a fit that saw no known location of its fold.

        The shipped weights have seen most annotated proteins, so for a figure to publish use `from_scratch`.

        Args:
            proteins: A FASTA file, or sequences by id.
            known: Their known locations.
            folds: How many folds of whole families to make, or each protein's fold. -1 is never tested.

        Returns:
            The tables of `predict`, for the proteins that were tested.
        """
        given = Sources(known=known, **sources)
        with self._running() as runtime:
            inputs = _labelled(proteins, given, runtime)
            tabulator = replace(self, blind=True)._tabulator(self._model(), given, runtime, {})
            return Annotation.joined(tabulator.annotations(self.held_out(inputs, folds))).in_order(inputs.proteins.ids)

    def held_out(
        self, inputs: Inputs, folds: int | ArrayLike, clusters: ArrayLike | None = None
    ) -> Iterator[Prediction]:
        """`cross_val_predict` before the tables are made. `clusters` take the place of the computed families."""
        from fuseloc.ensemble.training import Trainer

        with self._running() as runtime:
            trainer = Trainer(self, runtime)
            cohort = trainer.gather(inputs, clusters)
            outer = folds_for(folds, cohort.families, cohort.inputs.proteins, cohort.row_of)
            trains_all = self.from_scratch or self.method != FUSED
            yield from trainer.cross_validate(cohort, outer) if trains_all else _fused_method(cohort, True, outer)

    def _running(self) -> AbstractContextManager[Runtime]:
        return running(self.jobs, progress=self.progress, esm_dir=self.esm_dir, scheduler=self.scheduler)

    def _model(self) -> Model | Published:
        model = self.model_ or self.model or load_model(preset=self.preset)
        return read_model(model) if isinstance(model, str | PathLike) else model

    def _tabulator(self, model: Model | Published, given: Sources, runtime: Runtime, read: dict[str, str]) -> Tabulator:
        named = self.model_ or self.model
        options = {"model": named, "preset": None if named else self.preset, "threshold": self.threshold}
        options |= {"prosite": self.prosite, "blind": self.blind}
        files = [*given.files, self.prosite, *model_files(named)]
        thresholds = model.thresholds if isinstance(model, Model) else {}
        return Tabulator(thresholds, vars(given) | options, files, read, runtime, self.signals)

    def _predictions(self, model: Model | Published, batches: Batches, runtime: Runtime) -> Iterator[Prediction]:
        inputs, done = batches.inputs, 0
        # With a network or known locations the proteins inform one another, and cannot be taken in batches.
        together = bool(inputs.network is not None or inputs.known.labelled.any() or inputs.excluded.any())
        if isinstance(model, Published) and (inputs.network is not None or inputs.known.labelled.any()):
            raise FuselocError("a model of a published method cannot use --known or --network; one of fused can")
        if isinstance(model, Model):
            batches.inputs = inputs = _as_trained(model, inputs)
            together = together or model.training_proteins is not None
        groups: Iterable[Inputs] = [inputs] if together else batches
        for group in groups:
            own = runtime if together else runtime.for_batch(done, len(group.proteins), batches.count)
            if isinstance(model, Model):
                yield from _fused_method(
                    Cohort.gather(model, group, own, self.library, screens_teach=False), self.blind
                )
            else:
                yield model.predict(group, self.prosite, own)
            done += len(group.proteins)


def _labelled(proteins: Sequences | Inputs, sources: Sources, runtime: Runtime) -> Inputs:
    if not (sources.known or isinstance(proteins, Inputs)):
        raise FuselocError("training needs known locations to learn from; give them with --known")
    inputs = load_inputs(proteins, sources, runtime)
    if not inputs.usable_known().labelled.any():
        raise FuselocError("no protein with a known location is left to learn from")
    return inputs


def _as_trained(model: Model, inputs: Inputs) -> Inputs:
    """With only the external predictors that the model was confined to, unless others are named now."""
    given = {evidence.predictor for evidence in inputs.external}
    if inputs.predictors is None and (lacking := sorted(set(model.about.get("tools", ())) - given)):
        log.warning("The model was trained with %s; add those results with --predictions.", some(lacking))
    if inputs.predictors is not None or not model.predictors:
        return inputs
    if unused := sorted(given - set(model.predictors)):
        log.warning("The model was trained without %s; to use that anyway, name it in --predictors.", some(unused))
    return replace(
        inputs, external=[evidence for evidence in inputs.external if evidence.predictor in model.predictors]
    )
