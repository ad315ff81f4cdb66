"""The shipped model, trained again without the test proteins' clusters, in every organism.

Five refits serve all benchmarks: refit `k` knows nothing of folds `k` and `k + 5` of any of them.
"""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import cpu_count
from numpy.typing import NDArray

from benchmarks.build_model import organisms, with_heads, with_weights
from benchmarks.corpus import Corpus, go_labelled, swissprot, swissprot_table
from benchmarks.datasets import DATA
from fuseloc.data.proteins import accession
from fuseloc.data.storage.cache import results_folder
from fuseloc.data.storage.files import checksum
from fuseloc.ensemble.model.files import ARRAYS, SHIPPED, load_model, save_model
from fuseloc.ensemble.model.fused import Model

REFITS = 5
NEVER_TESTED = 10


def yeast_table(name: str) -> pd.DataFrame:
    return pd.read_csv(DATA / "yeast" / f"{name}.tsv", sep="\t", index_col="id")


def yeast_folds(name: str, corpus: Corpus) -> NDArray[np.int64]:
    """The folds of `lowres` or `highres`, which each protein's whole cluster follows."""
    table = yeast_table(name)
    fold_of = dict(zip(pd.Series(corpus.clusters, corpus.inputs.proteins.ids)[table.index], table["fold"], strict=True))
    return np.array([fold_of.get(cluster, NEVER_TESTED) for cluster in corpus.clusters])


@cache
def _training() -> tuple[Corpus, dict[str, Corpus]]:
    return swissprot(), organisms()


def _refit(number: int) -> Model:
    (by_compartment, by_term), yeast = _training(), go_labelled("yeast")
    hidden = {c for part in (by_compartment, *by_term.values()) for c in part.clusters[part.folds % REFITS == number]}
    for name in ("lowres", "highres"):
        hidden.update(yeast.clusters[np.isin(yeast_folds(name, yeast), [number, number + REFITS])])
    # An isoform can lie in another cluster than its protein.
    human = by_term["human"].take(by_term["human"].folds % REFITS == number)
    canonical = swissprot_table()["ACC"].str.split("-").str[0]
    hidden.update(by_compartment.clusters[canonical.isin(map(accession, human.inputs.proteins.ids))])

    by_term = {organism: corpus.without(hidden) for organism, corpus in by_term.items()}
    model = with_heads("default", by_compartment.without(hidden), by_term, cpu_count())
    for organism, corpus in by_term.items():
        model = with_weights(model, corpus, organism)
    return model


def kept_in() -> Path:
    """Refits, and what is made from them, are kept for as long as the shipped model stays the same."""
    return results_folder() / "refits" / checksum(SHIPPED / "default" / ARRAYS)[:12]


@cache
def refit(fold: int) -> Model:
    """The model that may score a fold."""
    if fold >= REFITS:
        return refit(fold % REFITS)
    folder = kept_in() / str(fold)
    if not (folder / ARRAYS).exists():
        save_model(_refit(fold), folder)
    return load_model(folder)
