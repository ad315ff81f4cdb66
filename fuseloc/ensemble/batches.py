"""Hands a run's proteins over in batches, so that memory does not grow with a file of sequences alone."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from os import PathLike
from pathlib import Path

import numpy as np

from fuseloc.data.known import Known
from fuseloc.data.proteins import Proteins
from fuseloc.data.readers.fasta import stream_fasta
from fuseloc.data.readers.objects import is_path
from fuseloc.data.storage.files import checksum, spooled
from fuseloc.ensemble.inputs import Inputs, Sequences, load_inputs
from fuseloc.ensemble.sources import Sources
from fuseloc.runtime import Runtime

BATCH = 2048  # proteins whose tables are in memory at once


def batch_rows(count: int) -> Iterator[range]:
    return (range(start, min(start + BATCH, count)) for start in range(0, count, BATCH))


@dataclass
class Batches:
    inputs: Inputs  # without proteins, if those are streamed
    count: int
    stream: Path | None = None
    checksums: dict[str, str] = field(default_factory=dict)  # of the FASTA file

    def __iter__(self) -> Iterator[Inputs]:
        if self.stream is None:
            yield from (self.inputs.take(np.array(rows)) for rows in batch_rows(self.count))
            return
        records = stream_fasta(self.stream)
        while batch := list(islice(records, BATCH)):
            nothing = Known.nothing(len(batch))
            yield replace(self.inputs, proteins=Proteins(batch), known=nothing, excluded=nothing.labelled, facts=())


@contextmanager
def read_batches(
    proteins: Sequences | Inputs, sources: Sources, runtime: Runtime, whole: bool, literal: bool = False
) -> Iterator[Batches]:
    """Reads the inputs. A FASTA file is streamed, unless it is needed `whole` or a table must be matched to it."""
    with ExitStack() as stack:
        checksums, stream, count = {}, None, 0
        if isinstance(proteins, str | PathLike) and is_path(proteins):
            name, proteins = str(proteins), stack.enter_context(spooled(proteins))
            checksums[name] = checksum(proteins)
            if not (whole or sources.tables or sources.run):
                # Read through once, so that a fault on the last line is found before the long work.
                stream, count, proteins = proteins, sum(1 for _ in stream_fasta(proteins)), Proteins([])
        inputs = load_inputs(proteins, sources, runtime, literal)
        yield Batches(inputs, count or len(inputs.proteins), stream, checksums)
