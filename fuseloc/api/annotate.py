"""`fuseloc.annotate`: from sequences and whatever else is at hand, to locations and GO terms."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.connectors import builtin
from fuseloc.data.proteins import Proteins
from fuseloc.data.readers.fasta import stream_fasta
from fuseloc.data.storage.files import FilePath, checksum, spooled
from fuseloc.ensemble.annotation import Annotation, Answer, Tables, described_graph
from fuseloc.ensemble.answers import PIECE, Answerer, check_predictors, pieces
from fuseloc.ensemble.inputs import Inputs, SourceOptions, Sources, load_inputs
from fuseloc.ensemble.model.files import MODEL_FILES, Published, load_model, read_model
from fuseloc.ensemble.model.fused import Model
from fuseloc.ensemble.run_record import RunRecord
from fuseloc.ensemble.thresholds import Rule
from fuseloc.errors import FuselocError
from fuseloc.features.language_model.embedding import Embedder
from fuseloc.runtime import Progress, limited_threads, silent

Sequences: TypeAlias = FilePath | Proteins | pd.Series | Mapping[str, str]


class AnnotateOptions(SourceOptions, total=False):
    model: FilePath | Model | Published | None
    preset: str
    threshold: float | None
    prosite: FilePath | None
    esm_dir: FilePath | None
    scheduler: str | None
    jobs: int | None
    progress: Progress


@dataclass
class _Embedding:
    """Embeds a run's proteins, in one go or piece after piece, under one progress bar."""

    total: int
    jobs: int
    progress: Progress
    esm_dir: FilePath | None
    scheduler: str | None
    done: int = 0

    def __call__(self, embedder: Embedder, proteins: Proteins) -> NDArray[np.float32]:
        def progress(task: str, done: int, total: int) -> None:
            self.progress(task, self.done + len(proteins) * done // max(total, 1), self.total)

        vectors = embedder.embed(proteins.sequences, self.jobs, progress, self.esm_dir, self.scheduler)
        self.done += len(proteins)
        return vectors


def _names_proteins(sources: Sources) -> bool:
    """Whether some source must be matched to the proteins, which then are all read at once."""
    return any((sources.predictions, sources.run, sources.network, sources.known, sources.ids, sources.exclude))


def _streamed(path: Path) -> Iterator[Proteins]:
    records = stream_fasta(path)
    while piece := list(islice(records, PIECE)):
        yield Proteins(piece)


def _plain(value: object) -> Any:
    """An option as JSON."""
    if isinstance(value, tuple):
        return list(map(_plain, value))
    if isinstance(value, PathLike):
        return str(value)
    return value if isinstance(value, str | float | int | None) else f"<{type(value).__name__}>"


def _answers(answerer: Answerer, inputs: Inputs, stream: Path | None) -> Iterator[Answer]:
    model, has_labels = answerer.model, bool(inputs.known.labelled.any())
    if isinstance(model, Published) and (has_labels or inputs.network is not None):
        raise FuselocError("a model of a published method cannot use --known or --network; one of fused can")
    stored = model.references.predictors if isinstance(model, Model) and model.references else ()
    check_predictors(inputs, builtin.NAMES if has_labels else stored)
    if isinstance(model, Model) and (has_labels or model.references or inputs.network is not None):
        return answerer.together(model, inputs)
    groups = _streamed(stream) if stream else map(inputs.proteins.take, pieces(len(inputs.proteins)))
    return (answerer.alone(inputs, proteins) for proteins in groups)


def annotate_in_pieces(
    proteins: Sequences,
    *,
    model: FilePath | Model | Published | None = None,
    preset: str = "default",
    threshold: float | None = None,
    prosite: FilePath | None = None,
    esm_dir: FilePath | None = None,
    scheduler: str | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
    **options: Unpack[SourceOptions],
) -> Iterator[Annotation]:
    """`annotate`, a few thousand proteins at a time. The last piece's `run` is that of the whole."""
    if threshold is not None and not 0 < threshold <= 1:
        raise FuselocError(f"--threshold is a probability above 0 and up to 1, not {threshold}")
    sources = Sources(**options)
    trained = read_model(model) if isinstance(model, str | PathLike) else model or load_model(preset=preset)
    files = [*sources.files, *([Path(prosite)] if prosite else [])]
    files += [Path(model) / name for name in MODEL_FILES] if isinstance(model, str | PathLike) else []
    given = vars(sources) | {
        "model": model,
        "preset": None if model else preset,
        "threshold": threshold,
        "prosite": prosite,
    }

    with ExitStack() as stack:
        jobs = stack.enter_context(limited_threads(jobs))
        checksums, stream, count = {}, None, 0
        if isinstance(proteins, str | PathLike):
            name, proteins = str(proteins), stack.enter_context(spooled(proteins))
            checksums[name] = checksum(proteins)
            if not _names_proteins(sources) and not (isinstance(trained, Model) and trained.references):
                # Read through once, so that a fault on the last line is found before the long work.
                stream, count, proteins = proteins, sum(1 for _ in stream_fasta(proteins)), Proteins([])
        inputs = load_inputs(proteins, sources, jobs, progress)
        checksums |= {str(path): checksum(path) for path in files if path.is_file()}

        rule = Rule.of(inputs.scheme, trained.thresholds if isinstance(trained, Model) else {}, threshold)
        record = RunRecord(inputs, {name: _plain(value) for name, value in given.items()}, checksums, rule)
        embedding = _Embedding(count or len(inputs.proteins), jobs, progress, esm_dir, scheduler)
        answerer = Answerer(trained, embedding, prosite, jobs, progress)
        for answer in _answers(answerer, inputs, stream):
            tables = Tables(answer, inputs.ontology, inputs.scheme, rule)
            locations, reasons = tables.locations(), tables.reasons()
            record.add(locations, reasons)
            yield Annotation(
                locations,
                tables.term_table(boundary=False),
                tables.term_table(boundary=True),
                tables.most_specific(),
                reasons,
                tables.support(),
                tables.signals(),
                described_graph(answer.graph, inputs.ontology),
                record.so_far() | {"validation": answerer.validation},
            )


def annotate(proteins: Sequences, **options: Unpack[AnnotateOptions]) -> Annotation:
    """Each protein's locations and GO components, from a FASTA file or from sequences by id.

    The options are those of `fuseloc annotate`; a table can be a path or a data frame.
    """
    return Annotation.joined(annotate_in_pieces(proteins, **options))
