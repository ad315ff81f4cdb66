"""The predictors that learn from known locations. Importing this package loads none of them."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from fuseloc.runtime import SERIAL, Runtime

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from scipy.sparse import csr_array

    from fuseloc.connectors.builtin.predictor import Predictor
    from fuseloc.data.proteins import Proteins
    from fuseloc.features.homology.distinct import Distinct
    from fuseloc.features.homology.similarity import Hits


@dataclass
class Material:
    """What the predictors share. None of it depends on labels."""

    proteins: Proteins
    network: csr_array | None = None
    embeddings: NDArray | None = None  # the language model's projected vectors
    runtime: Runtime = SERIAL
    ready_hits: Hits | None = None  # of these proteins, or of any set that holds them
    sought: int | None = None  # if given, only so many of the first proteins need their homologues
    format_1: bool = False  # whether to find the very homologues that a model of that format expects
    prepared: dict[str, Predictor] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def hits(self) -> Hits:
        from fuseloc.features.homology.similarity import find_hits

        return self.ready_hits or find_hits(self.proteins, self.runtime, self.sought, self.format_1)

    @cached_property
    def distinct(self) -> Distinct:
        from fuseloc.features.homology.distinct import Distinct

        return Distinct(self.proteins)
