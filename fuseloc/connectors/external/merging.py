"""Makes one predictor of several results from one tool."""

import logging
from collections.abc import Sequence

import pandas as pd

from fuseloc.data.evidence import Evidence
from fuseloc.data.ontology import members
from fuseloc.errors import some

log = logging.getLogger(__name__)


def fill_gaps(scores: pd.DataFrame, scored: bool) -> pd.DataFrame:
    """Gives 0 to the classes that a protein's result did not list.

    Where runs at low and high resolution are mixed, a coarse class and its members fill each other's gaps.
    """
    filled = scores.copy()
    for coarse in [name for name in scores.columns if scored and len(members(name)) > 1]:
        if parts := [node for node in members(coarse) if node in scores.columns]:
            filled[coarse] = scores[coarse].fillna(scores[parts].sum(axis=1).clip(upper=1))
            for part in parts:
                filled[part] = filled[part].fillna(scores[coarse] / len(members(coarse)))
    return filled.fillna(0)


def merge(parts: Sequence[Evidence]) -> Evidence:
    """One predictor's evidence from several. A protein that is in more than one gets the mean of its scores."""
    if len(parts) == 1:
        return parts[0]
    name = parts[0].predictor
    with_scores = {protein for part in parts if part.scored for protein in part.scores.index}
    tables = [part.scores if part.scored else part.scores[~part.scores.index.isin(with_scores)] for part in parts]
    scored = not any(len(table) for part, table in zip(parts, tables, strict=True) if not part.scored)
    if with_scores and not scored:
        log.warning("Some results of %s have no scores, so all of them are read as bare calls.", name)
        tables = [part.hardened().scores if part.scored else table for part, table in zip(parts, tables, strict=True)]
    rows = fill_gaps(pd.concat([table for table in tables if len(table)] or tables), scored).sort_index(axis=1)
    by_protein = rows.groupby(level=0)
    differing = ((by_protein.max() - by_protein.min()) > 0.01).any(axis=1)
    if differing.any():
        log.warning("The results of %s disagree on %s; their mean is used.", name, some(differing.index[differing]))
    scores = by_protein.mean()
    reasons = {protein: why for part in parts for protein, why in part.reasons.items() if protein not in scores.index}
    times = [part.seconds for part in parts if part.seconds is not None]
    seconds = sum(times) if len(times) == len(parts) else None
    return Evidence(name, scores, scored, reasons, seconds=seconds, partial=parts[0].partial)
