import pickle

import numpy as np
import pytest
from Bio.Align import PairwiseAligner, substitution_matrices
from hypothesis import given, settings
from hypothesis import strategies as st

from fuseloc.features.composition import RESIDUES
from fuseloc.features.homology import engine
from fuseloc.features.homology.alignment import ENDS, align
from fuseloc.features.homology.scoring import coded
from fuseloc.features.homology.search import HIT, MOST_HITS, Targets, search
from fuseloc.features.homology.shortlist import CANDIDATE
from fuseloc.runtime import Runtime
from tests.made_up_proteome import made_up_proteome, mutated, random_sequence

BLOSUM62 = substitution_matrices.load("BLOSUM62")
LOCAL, GLOBAL = (
    PairwiseAligner(mode=mode, substitution_matrix=BLOSUM62, open_gap_score=-12, extend_gap_score=-1)
    for mode in ("local", "global")
)
HISTONE_H1 = (
    "MSETAPAAPAAPAPAEKTPVKKKARKSAGAAKRKASG"
    + "KPKAKKAGAAKAKKPAGAAKKPKKATGAATPKKSAKKTPKKAKKPAAAAGAKKAKSPKKAKAAKPKKAPKSPAKAKAVKPKAAKPK"
)


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FUSELOC_RESULT_CACHE", str(tmp_path))


def families():
    return Targets.of(made_up_proteome().proteins.sequences, "families")


def with_gaps(random, sequence, count):
    for _ in range(count):
        at, size = random.integers(len(sequence) + 1), random.integers(1, 12)
        inserted = random.random() < 0.5
        sequence = sequence[:at] + (
            random_sequence(random, size) + sequence[at:] if inserted else sequence[at + size :]
        )
    return sequence


def aligned(query, target, low, high):
    targets, candidate = Targets.of([target], ""), np.array([[(0, 1, low, high)]], dtype=CANDIDATE)
    return align(coded([query]), targets.residues, targets.starts, candidate, 0, np.zeros(1, dtype=np.int64))[0, 0]


def pieces(query, target, found):
    query_start, query_end, target_start, target_end = (found[name] for name in ENDS)
    return query[query_start:query_end], target[target_start:target_end]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text(RESIDUES + "X", min_size=1, max_size=120), st.integers(0, 2**32))
def test_alignments_are_those_of_biopython(query, seed):
    random = np.random.default_rng(seed)
    target = with_gaps(random, mutated(random, query, 0.3), 3) + "W"
    found = aligned(query, target, -len(target), len(query))
    assert found["score"] == LOCAL.score(query, target)
    if found["score"]:
        best = GLOBAL.align(*pieces(query, target, found))
        assert best.score == found["score"]
        assert any((found["matches"], found["columns"]) == (one.counts().identities, one.length) for one in best)

    low = random.integers(-len(target), len(query))
    banded = aligned(query, target, low, low + random.integers(1, 40))
    assert banded["score"] <= found["score"]
    assert not banded["score"] or GLOBAL.score(*pieces(query, target, banded)) >= banded["score"]


@pytest.mark.parametrize(("close_only", "changed"), [(False, 0.5), (True, 0.4)])
def test_homologues_are_found_with_their_best_alignment(close_only, changed):
    random = np.random.default_rng(0)
    queries = [random_sequence(random, length) for length in random.integers(250, 600, 30)]
    targets = [random_sequence(random, 70) + with_gaps(random, mutated(random, q, changed), 3) for q in queries]
    hits = search(queries, Targets.of(targets, "made up"), close_only=close_only)
    assert hits["query"].tolist() == hits["target"].tolist() == list(range(30)) and hits["close"].all()
    for query, target, hit in zip(queries, targets, hits, strict=True):
        scale = np.sqrt(LOCAL.score(query, query) * LOCAL.score(target, target))
        assert hit["similarity"] == pytest.approx(LOCAL.score(query, target) / scale)


@pytest.mark.parametrize("close_only", [False, True])
def test_an_identical_sequence_is_always_the_first_hit(close_only):
    sequences = ["M", "", "MKV", "X" * 30, "Q" * 500, "GPP" * 400, "MUOBZ", HISTONE_H1, ""]
    hits = search(sequences, Targets.of(["Q" * 501, *sequences], "odd"), close_only=close_only)
    first = hits[np.unique(hits["query"], return_index=True)[1]]
    expected = [(row, row + 1, 1, 1, 0, len(s), 0, len(s), True) for row, s in enumerate(sequences) if s]
    assert first.tolist() == expected


@pytest.mark.parametrize("close_only", [False, True])
def test_near_copies_of_repetitive_proteins_and_giants_are_found(close_only):
    random = np.random.default_rng(1)
    collagens = ["".join("G" + random_sequence(random, 2, "P" * 30) for _ in range(350)) for _ in range(80)]
    domain = random_sequence(random, 95)
    titin = "".join(mutated(random, domain, 0.5) for _ in range(360))
    targets = [HISTONE_H1, "MARYRCCRSQSRSRYYRQRQRSRRRRRRSCQTRRRAMRCCRPRYRPRCRRH", titin, *collagens]
    queries = [mutated(random, targets[row], 0.05)[3:] for row in (0, 1, 2, 82)]
    queries[2] = queries[2][:20_000] + queries[2][20_300:]
    hits = search(queries, Targets.of(targets, "repeats"), close_only=close_only)
    first = hits[np.unique(hits["query"], return_index=True)[1]]
    assert first["target"].tolist() == [0, 1, 2, 82] and (first["similarity"] > 0.85).all()


def test_chance_and_a_shared_stretch_of_low_complexity_make_no_hit():
    random = np.random.default_rng(2)
    sequences = [random_sequence(random, 300) + "QQQSQQP" * 8 for _ in range(200)]
    assert not len(search(sequences[:100], Targets.of(sequences[100:], "unrelated")))


def test_a_large_family_gives_its_most_similar_members():
    random = np.random.default_rng(3)
    query = random_sequence(random, 300)
    targets = [mutated(random, query, 0.1 if row % 4 == 0 else 0.45) for row in range(200)]
    hits = search([query], Targets.of(targets, "family"))
    assert len(hits) == MOST_HITS and (hits["target"] % 4 == 0).all() and (np.diff(hits["similarity"]) <= 0).all()


def test_hits_do_not_depend_on_other_queries_jobs_or_cache(monkeypatch):
    random, targets = np.random.default_rng(4), families()
    queries = [mutated(random, s, 0.4) * 2 for s in made_up_proteome().proteins.sequences[:40]]
    together = search(queries + queries, targets)
    assert len(together) > 80 and together.dtype == HIT
    with monkeypatch.context() as patch:
        patch.setattr(engine, "_LEAST_SEEDS", 1)
        patch.setattr(engine, "_MOST_SEEDS", 1)
        targets.name = "one at a time"
        assert np.array_equal(search(queries + queries, targets, Runtime(2)), together)
    monkeypatch.setattr(engine, "shortlist", None)
    assert np.array_equal(search(queries[:9], targets), together[together["query"] < 9])


def test_nothing_to_search_or_to_search_in():
    assert search([], families()).dtype == HIT
    assert not len(search([""], families()))
    assert not len(search(["MKV" * 30], Targets.of([], "none")))


def test_starts_outside_the_residues_are_refused():
    with pytest.raises(ValueError, match="within the residues"):
        Targets(np.zeros(5, dtype=np.uint8), np.array([0, 9]), "wrong")


def test_dask_workers_load_the_targets_and_search():
    distributed = pytest.importorskip("distributed")
    local = families()
    remote = Targets(local.residues[:0], local.starts[:1], "only a loader has the sequences", loader=families)
    assert len(pickle.dumps(Targets(local.residues, local.starts, "", loader=families))) < 200
    queries = made_up_proteome().proteins.sequences[:5]
    options = {
        "processes": False,
        "n_workers": 1,
        "protocol": "tcp://",
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**options) as cluster:
        hits = search(queries, remote, Runtime(scheduler=cluster.scheduler_address))
    assert len(hits) == 15 and np.array_equal(hits, search(queries, local))
