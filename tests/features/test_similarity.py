from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuseloc.data.proteins import Protein, Proteins
from fuseloc.data.readers.fasta import read_fasta
from fuseloc.ensemble.folds import cluster_folds, homology_clusters
from fuseloc.features.homology import similarity
from fuseloc.features.homology.distinct import Distinct
from fuseloc.features.homology.similarity import PAIR, Hits, find_hits
from fuseloc.runtime import Runtime
from tests.made_up_proteome import made_up_proteome, mutated, random_sequence


def named(sequences):
    return Proteins([Protein(f"p{row}", sequence) for row, sequence in enumerate(sequences)])


def linked(proteins):
    """Whether each pair of rows with a hit is close."""
    distinct = Distinct(proteins)
    pairs = find_hits(proteins).among(distinct.digests)
    return {tuple(sorted(distinct.rows[[a, b]].tolist())): close for a, b, *_, close in pairs.tolist()}


def test_the_clusters_are_the_families():
    world = made_up_proteome()
    clusters = homology_clusters(find_hits(world.proteins), world.proteins)
    assert np.array_equal(clusters[:, None] == clusters, world.families[:, None] == world.families)


def test_a_distant_homologue_is_close_and_a_shared_domain_is_only_a_hit():
    random = np.random.default_rng(1)
    first = random_sequence(random, 400)
    gapped = first[:150] + first[158:300] + "GSG" + first[300:]
    other = random_sequence(random, 300) + first[:90]
    found = linked(named([first, mutated(random, gapped, 0.6), other, random_sequence(random, 400)]))
    assert found[0, 1] and not found[0, 2]
    assert not any(3 in pair for pair in found)


def test_low_complexity_makes_no_hit():
    random = np.random.default_rng(2)
    assert not linked(named([random_sequence(random, 80) + "QQQSQQP" * 20 for _ in range(3)]))


def test_near_copies_of_low_complexity_are_linked():
    sequence = random_sequence(np.random.default_rng(4), 200, "KAP" * 50)
    assert linked(named([sequence, sequence[:90] + "W" + sequence[91:]])) == {(0, 1): True}


def test_a_giants_ends_count_in_its_whole_sequence():
    giant = random_sequence(np.random.default_rng(5), 4000)
    proteins = named([giant, giant[3600:3900]])
    (pair,) = find_hits(proteins).among(proteins.digests)
    ends = {pair[side]: (pair[f"{side}_start"], pair[f"{side}_end"]) for side in ("first", "second")}
    assert ends == {0: (3600, 3900), 1: (0, 300)} and pair["identity"] == 1


def test_giants_peptides_and_odd_letters():
    random = np.random.default_rng(3)
    titin = random_sequence(random, 35_000)
    proteins = named([titin, titin[:20_000] + titin[21_000:], "M", "MKUOBZJX", "X" * 50, "", "", "M"])
    assert linked(proteins) == {(0, 1): True}
    clusters = homology_clusters(find_hits(proteins), proteins)
    assert clusters[2] == clusters[7] and len(set(clusters)) == 6


def test_hits_do_not_depend_on_order_jobs_or_cache(tmp_path, monkeypatch):
    proteins = made_up_proteome().proteins
    first = find_hits(proteins).pairs
    monkeypatch.setenv("FUSELOC_RESULT_CACHE", str(tmp_path))
    assert np.array_equal(find_hits(proteins.take(range(len(proteins))[::-1]), Runtime(2)).pairs, first)
    monkeypatch.setattr(similarity, "_search", None)
    assert np.array_equal(find_hits(proteins).pairs, first) and find_hits(proteins).seconds > 0


def test_a_model_of_format_1_gets_the_pairs_that_release_0_1_0_found():
    sample = read_fasta(Path(__file__).parents[2] / "examples/proteome-sample.fasta.gz")
    pairs = find_hits(sample, format_1=True).pairs
    assert (len(pairs), pairs["close"].sum(), (pairs["first"] + pairs["second"]).sum()) == (51, 14, 14_466)
    assert pairs["similarity"].sum() == pytest.approx(6.8808, abs=2e-4)


def test_hits_serve_a_subset():
    proteins = made_up_proteome().proteins
    subset = proteins.take([0, 1, 3, 7, 8])
    clusters = homology_clusters(find_hits(proteins), subset)
    assert clusters[0] == clusters[1] and clusters[3] == clusters[4] and len(set(clusters)) == 3


def test_a_chain_of_homologues_is_one_cluster_however_long():
    proteins = named([format(row, "b").replace("0", "A").replace("1", "C") for row in range(1000)])
    chain = np.array([(row, row + 1, 0.5, 0.5, 0, 9, 0, 9, True) for row in range(999)], dtype=PAIR)
    assert np.bincount(homology_clusters(Hits(Distinct(proteins).digests, chain), proteins)).tolist() == [1000]


@given(st.lists(st.tuples(st.integers(0, 15), st.booleans()), min_size=1, max_size=60), st.integers(2, 6), st.randoms())
def test_folds_keep_clusters_whole_and_even_in_any_order(rows, count, random):
    clusters, labelled = (np.array(column) for column in zip(*rows, strict=True))
    proteins = named(["A" * (row + 1) for row in range(len(rows))])
    folds = cluster_folds(clusters, proteins, count, labelled)
    assert len(set(zip(clusters, folds, strict=True))) == len(set(clusters))
    assert np.ptp(np.bincount(folds[labelled], minlength=count)) <= np.bincount(clusters, labelled).max()
    order = random.sample(range(len(rows)), len(rows))
    assert np.array_equal(cluster_folds(-clusters[order], proteins.take(order), count, labelled[order]), folds[order])
