"""`Localizer`: the estimator behind every command that predicts locations."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import KW_ONLY, dataclass, field, replace
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.batches import batch_rows, read_batches
from fuseloc.ensemble.fusion import Fusion
from fuseloc.ensemble.inputs import Inputs, Sequences, load_inputs
from fuseloc.ensemble.model.files import Published, load_model, model_files, read_model
from fuseloc.ensemble.model.fused import FUSED, Model
from fuseloc.ensemble.result import Annotation, Prediction, annotations
from fuseloc.ensemble.sources import Sources, takes_sources
from fuseloc.errors import FuselocError
from fuseloc.features.published import DEFAULT_FEATURES
from fuseloc.fgga.graph import MIN_POSITIVES
from fuseloc.runtime import Progress, Runtime, running, silent


def _fused_method(model: Model, inputs: Inputs, runtime: Runtime) -> Iterator[Prediction]:
    """The default method, as docs/method.md tells it."""
    # 1. Read the sequences with the language model, and choose the sources and the GO terms.
    fusion = Fusion.of(model, inputs, runtime)
    # 2. Weigh the sources: by the model's weights, or by weights that are refitted to the known locations.
    odds, support = fusion.cross_fit() if fusion.learns else fusion.apply()
    for batch in batch_rows(len(inputs.proteins)):
        # 3. Pass messages over the GO graph, for probabilities that agree with one another.
        rows = fusion.row_of[batch]
        yield fusion.propagate(odds.take(rows), rows, support)


@dataclass
class Localizer:
    """Predicts where proteins live. It is ready to `predict` as it is; `fit` adapts it to your annotations.

    Args:
        model: A model from `train`, or its folder, in place of the preset.
        preset: The shipped model: `fast`, `default` or `accurate`.
        threshold: Call only what reaches this probability. By default, the model's thresholds and the likeliest.
        method: What `fit` trains: `fused`, or as published `flat`, `flat-propagated`, `fgga-cc` or `fgga-cc+`.
        from_scratch: Whether `fit` trains the sequence heads too, and keeps no shipped weight.
        features: What the published methods' SVMs see.
        min_count: The fewest known proteins with which a GO term is learned.
        prosite: PROSITE's patterns or a scan, for the features that need them.
        jobs: How many cores to use; by default, all.
        progress: Called with a task's name, the count done and the total.
        esm_dir: A folder with ESM-2's weights, in place of the download.
        scheduler: The address of a Dask scheduler to run on.

    Attributes:
        model_: What `fit` learned, for `save_model`.

    >>> albumin = {"ALB": "MKWVTFISLLFLFSSAYSRGVFRRDAHKSEVAHRFKDLGEENFK"}
    >>> Localizer(preset="fast").predict(albumin).locations["location"][0]
    'Extracellular'
    """

    model: FilePath | Model | Published | None = None
    _: KW_ONLY
    preset: str = "default"
    threshold: float | None = None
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
            self.model_ = trainer.fit(self._labelled(proteins, Sources(known=known, **sources), runtime))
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
        """`predict`, a few thousand proteins at a time. The last piece's `run` is that of the whole."""
        given = Sources(**sources)
        return annotations(self._predictions(proteins, given), self.threshold, *self._record(given))

    def predict_proba(self, proteins: Sequences | Inputs, **sources: Any) -> pd.DataFrame:
        """As `predict`, but gives the unrounded probabilities, by id and term. A protein with no call has NaN."""
        return pd.concat(prediction.table() for prediction in self._predictions(proteins, Sources(**sources)))

    @takes_sources
    def cross_val_predict(
        self, proteins: Sequences | Inputs, known: Any = None, *, folds: int | ArrayLike = 5, **sources: Any
    ) -> Annotation:
        """Predicts each protein from a fit that saw no known location of its fold.

        The shipped models have seen most annotated proteins, so for a figure to publish use `from_scratch`.

        Args:
            proteins: A FASTA file, or sequences by id.
            known: Their known locations.
            folds: How many folds of whole homology clusters to make, or each protein's fold. -1 is never tested.

        Returns:
            The tables of `predict`, for the proteins that were tested.
        """
        given = Sources(known=known, **sources)
        with self._running() as runtime:
            inputs = self._labelled(proteins, given, runtime)
        pieces = annotations(self.held_out(inputs, folds), self.threshold, *self._record(given))
        return Annotation.joined(pieces).in_order(inputs.proteins.ids)

    def held_out(self, inputs: Inputs, folds: int | ArrayLike, clusters: ArrayLike | None = None) -> list[Prediction]:
        """`cross_val_predict` before the tables are made, by fold. `clusters` take the place of the computed ones."""
        from fuseloc.ensemble.training import Trainer

        with self._running() as runtime:
            return Trainer(self, runtime).cross_validate(inputs, folds, clusters)

    def _running(self) -> AbstractContextManager[Runtime]:
        return running(self.jobs, progress=self.progress, esm_dir=self.esm_dir, scheduler=self.scheduler)

    def _labelled(self, proteins: Sequences | Inputs, sources: Sources, runtime: Runtime) -> Inputs:
        if not (sources.known or isinstance(proteins, Inputs)):
            raise FuselocError("training needs known locations to learn from; give them with --known")
        inputs = load_inputs(proteins, sources, runtime)
        if not inputs.usable_known().labelled.any():
            raise FuselocError("no protein with a known location is left to learn from")
        return inputs

    def _record(self, sources: Sources) -> tuple[dict[str, Any], list[FilePath]]:
        """The options and the input files, for run.json."""
        preset = None if self.model or self.model_ else self.preset
        own = {"model": self.model_ or self.model, "preset": preset, "threshold": self.threshold}
        files = [*sources.files, *([self.prosite] if self.prosite else []), *model_files(own["model"])]
        return vars(sources) | own | {"prosite": self.prosite}, files

    def _predictions(self, proteins: Sequences | Inputs, sources: Sources) -> Iterator[Prediction]:
        model = self.model_ or self.model or load_model(preset=self.preset)
        model = read_model(model) if isinstance(model, str | PathLike) else model
        has_own_proteins = isinstance(model, Model) and model.training_proteins is not None
        literal = isinstance(self.model, str | PathLike)  # a stored model has format 1
        with self._running() as runtime, read_batches(proteins, sources, runtime, has_own_proteins, literal) as batches:
            inputs, done = batches.inputs, 0
            # With a network or known locations, the proteins inform one another, and cannot be taken in batches.
            together = has_own_proteins or inputs.network is not None or np.any(inputs.known.labelled)
            if together and isinstance(model, Published):
                raise FuselocError("a model of a published method cannot use --known or --network; one of fused can")
            for group in [inputs] if together else batches:
                own = runtime if together else runtime.for_batch(done, len(group.proteins), batches.count)
                if isinstance(model, Model):
                    found = _fused_method(model, group, own)
                else:
                    found = iter([model.predict(group, self.prosite, own)])
                yield from (replace(prediction, checksums=batches.checksums) for prediction in found)
                done += len(group.proteins)
