"""`fuseloc.annotate` and `fuseloc.train`: a `Localizer` in one call."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from fuseloc.ensemble.inputs import Sequences
from fuseloc.ensemble.localizer import Localizer
from fuseloc.ensemble.model.files import Published
from fuseloc.ensemble.model.fused import Model
from fuseloc.ensemble.result import Annotation
from fuseloc.ensemble.sources import takes_sources


def _localizer(options: dict[str, Any]) -> Localizer:
    """Takes the localizer's own options out, which leaves the sources."""
    return Localizer(**{own.name: options.pop(own.name) for own in fields(Localizer) if own.name in options})


@takes_sources
def annotate(proteins: Sequences, **options: Any) -> Annotation:
    """Gives each protein its locations and GO components.

    Args:
        proteins: A FASTA file, or sequences by id.
        **options: The source options below, and those of `Localizer`: `preset`, `model`, `blind`, `threshold`,
            `prosite`, `jobs`, `progress`, `esm_dir` and `scheduler`.

    Returns:
        The tables that `fuseloc annotate` writes, such as `.locations` and `.go_terms`. `save_annotation` writes them.
    """
    return _localizer(options).predict(proteins, **options)


def annotate_in_pieces(proteins: Sequences, **options: Any) -> Iterator[Annotation]:
    """`annotate`, with the same parameters, a few thousand proteins at a time. The last piece has the whole `run`."""
    return _localizer(options).predict_in_pieces(proteins, **options)


@takes_sources
def train(proteins: Sequences, **options: Any) -> Model | Published:
    """Learns a model from your own annotations, for a related species or a new assembly.

    Args:
        proteins: A FASTA file, or sequences by id.
        **options: The source options below, with `known` among them, and those of `Localizer`: `method`,
            `from_scratch`, `features`, `min_count`, `prosite`, `preset`, `jobs`, `progress`, `esm_dir` and `scheduler`.

    Returns:
        A model for `annotate(model=...)` and `save_model`.
    """
    model = _localizer(options).fit(proteins, **options).model_
    assert model
    return model
