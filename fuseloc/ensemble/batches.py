"""Hands a run's proteins over in batches, so that memory does not grow with a file of sequences alone."""

import itertools
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from fuseloc.data.known import Known
from fuseloc.data.organisms import settle_organism
from fuseloc.data.proteins import Proteins
from fuseloc.data.readers.fasta import stream_fasta
from fuseloc.data.readers.objects import is_path
from fuseloc.data.storage.files import checksum, spooled
from fuseloc.ensemble.inputs import Inputs, Sequences, load_inputs
from fuseloc.ensemble.sources import Sources
from fuseloc.runtime import Runtime

if TYPE_CHECKING:
    from fuseloc.ensemble.model.files import Published
    from fuseloc.ensemble.model.fused import Model

BATCH = 2048  # proteins that are read, searched and written at once
PIECE = 512  # proteins whose probabilities for all terms are in memory at once


def batch_rows(count: int, size: int = 0) -> Iterator[NDArray[np.int64]]:
    size = min(size or BATCH, BATCH)
    return (np.arange(start, min(start + size, count)) for start in range(0, count, size))


@dataclass
class Batches:
    inputs: Inputs  # without proteins, if those are streamed
    count: int
    stream: Path | None = None
    checksums: dict[str, str] = field(default_factory=dict)  # of the FASTA file

    def __iter__(self) -> Iterator[Inputs]:
        if self.stream is None:
            yield from (self.inputs.take(rows) for rows in batch_rows(self.count))
            return
        records = stream_fasta(self.stream)
        while batch := list(itertools.islice(records, BATCH)):
            nothing = Known.nothing(len(batch))
            yield replace(self.inputs, proteins=Proteins(batch), known=nothing, excluded=nothing.labelled, facts=())


@contextmanager
def read_batches(
    proteins: Sequences | Inputs, sources: Sources, runtime: Runtime, model: "Model | Published"
) -> Iterator[Batches]:
    """Reads the inputs. A FASTA file is streamed, unless a table or the model's own proteins must be matched to it."""
    with ExitStack() as stack:
        checksums, stream, counter = {}, None, itertools.count()
        if isinstance(proteins, str | PathLike) and is_path(proteins):
            name, proteins = str(proteins), stack.enter_context(spooled(proteins))
            checksums[name] = checksum(proteins)
            if not (getattr(model, "training_proteins", None) or sources.tables or sources.run):
                stream, proteins = proteins, Proteins([])
        inputs = load_inputs(proteins, sources, runtime, model.literal)
        count = len(inputs.proteins)
        if stream:  # read through once, which also finds a fault on the last line before the long work
            headers = (protein.description for protein, _ in zip(stream_fasta(stream), counter, strict=False))
            if not model.literal:
                inputs = replace(inputs, organism=settle_organism(sources.organism, headers))
            deque(headers, maxlen=0)
            count = next(counter)
        yield Batches(inputs, count, stream, checksums)
