"""Which proteins `evaluate` holds out, and when."""

import datetime
import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.connectors.builtin import Material
from fuseloc.data.ids.matching import Identifiers, Names
from fuseloc.data.known import Known
from fuseloc.data.proteins import Proteins
from fuseloc.data.readers.rows import read_rows
from fuseloc.data.readers.tables import ID_COLUMN, plain, read_table
from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.folds import FOLDS, UNTESTED, cluster_folds, homology_clusters
from fuseloc.ensemble.inputs import Inputs
from fuseloc.errors import FuselocError, InputError, some

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Split:
    """In each round, the methods learn from `training` without that round's proteins, and then predict them."""

    rounds: NDArray[np.intp]  # for each protein, from 0, or UNTESTED
    clusters: NDArray[np.intp]
    training: Known
    truth: Known
    description: str

    @property
    def tested(self) -> NDArray[np.bool_]:
        return self.rounds != UNTESTED


def _cluster_table(path: FilePath) -> pd.DataFrame:
    def is_header(cells: list[str]) -> bool:
        return len(cells) > 1 and not {"cluster", "fold"}.isdisjoint(map(plain, cells))

    rows = [(number, cells) for number, cells in read_rows(path) if len(list(filter(None, cells))) > 1]
    if any(is_header(cells) for _, cells in rows[:20]):
        table = read_table(path, is_header).rename(columns=plain)
        others = [name for name in table.columns if name not in ("set", "cluster", "fold")]
        if ids := [name for name in others if ID_COLUMN.fullmatch(name)] or others:
            return table[[ids[0], *table.columns.intersection(["set", "cluster", "fold"])]].rename(
                columns={ids[0]: "id"}
            )
    elif rows and all(len(cells) == 2 for _, cells in rows):
        table = pd.DataFrame([cells for _, cells in rows], [number for number, _ in rows], ["cluster", "id"])
        if table["cluster"].isin(table["id"]).all():  # as MMseqs2 writes it: a representative, then a member
            return table
    raise InputError(path, "needs a header with `id` and `cluster` or `fold`, or the two columns that MMseqs2 writes")


def read_clusters(path: FilePath, proteins: Proteins) -> pd.DataFrame:
    """The `cluster` or `fold`, or both, of the proteins that a file names, as text and indexed by their rows."""
    table = _cluster_table(path)
    table["row"] = Identifiers(proteins).rows(Names((name,)) for name in table["id"])
    found = table[table["row"] >= 0]
    if found.empty:
        raise InputError(path, f"none of its ids ({some(table['id'], 3) or 'it has none'}) matches a protein")
    if "set" in found:  # one clustering of several sets of sequences, which can share ids
        found = found[found["set"] == found["set"].mode()[0]]
    groups = [name for name in ("cluster", "fold") if name in found and (found[name] != "").any()]
    if not groups:
        raise InputError(path, "gives none of the proteins a cluster or fold")
    if "fold" in groups:
        found = found[~found["fold"].map(plain).isin(["na", "nan", "none"])]
    found = found[(found[groups] != "").all(axis=1)].drop_duplicates(["row", *groups])
    if len(twice := found[found["row"].duplicated()]):
        raise InputError(path, f"{twice['id'].iloc[0]} is in two clusters or folds", twice.index[0])
    return found.set_index("row")[groups]


def _numbered(groups: pd.Series, material: Material) -> NDArray[np.intp]:
    """The groups from 0, and UNTESTED for a protein in none. Identical sequences stay together."""
    numbers = pd.to_numeric(groups, errors="coerce")
    codes = pd.Series(pd.factorize(numbers if numbers.notna().all() else groups, sort=True)[0], groups.index)
    every = codes.reindex(range(len(material.proteins))).groupby(material.distinct.of).transform("min")
    return every.fillna(UNTESTED).to_numpy(np.intp)


def _by_date(
    inputs: Inputs, date: datetime.date, truth: Known, clusters: NDArray[np.intp], material: Material
) -> Split:
    training = inputs.usable_known(date).without(clusters == UNTESTED)
    # A copy of a training sequence is not tested, and neither is a protein with an undated label.
    undated = np.array([any(not fact.date for fact in facts) for facts in inputs.facts])
    seen = np.isin(material.distinct.of, material.distinct.of[training.labelled | undated])
    tested = truth.labelled & ~seen
    if not tested.any():
        raise FuselocError(f"no protein got its first location after {date}; choose an earlier date")
    description = f"trained on what was known on {date}, and tested on proteins that got their first location later"
    return Split(np.where(tested, 0, UNTESTED), clusters, training, truth, description)


def make_split(
    inputs: Inputs,
    material: Material,
    folds: int | None = None,
    clusters: FilePath | None = None,
    date: datetime.date | None = None,
) -> Split:
    """Folds of whole clusters, from the sequences or from a file, or else a split by date.

    A file's own folds are kept, and merged if `folds` asks for fewer.
    """
    proteins, known = inputs.proteins, inputs.usable_known()
    if clusters is None:
        given, source = pd.DataFrame(), "homology cluster"
        groups = homology_clusters(material.hits, proteins)
    else:
        given, source = read_clusters(clusters, proteins), "the given clusters"
        groups = _numbered(given["cluster" if "cluster" in given else "fold"], material)
        if len(missing := np.flatnonzero(known.labelled & (groups == UNTESTED))):
            names = some(proteins.ids[row] for row in missing)
            log.warning("%s lacks %s, which are left out of training and scoring.", clusters, names)
        known = known.without(groups == UNTESTED)
    if date:
        return _by_date(inputs, date, known, groups, material)
    if "fold" in given:
        rounds, source = _numbered(given["fold"], material), "the given folds"
        rounds = rounds % folds if folds else rounds
    else:
        rounds = cluster_folds(groups, proteins, folds or FOLDS, known.labelled)
    rounds = np.where(known.labelled, rounds, UNTESTED)
    count = len(np.unique(rounds[known.labelled]))
    if count < 2:
        raise FuselocError("the known proteins are all in one cluster or fold, so none can be held out")
    return Split(rounds, groups, known, known, f"{count}-fold cross-validation by {source}")
