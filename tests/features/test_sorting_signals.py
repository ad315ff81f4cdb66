"""The called signals: on proteins whose biology is known, and as the caches and the order change."""

from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuseloc import read_fasta
from fuseloc.data.proteins import Protein, Proteins
from fuseloc.ensemble.model.files import load_model
from fuseloc.features.language_model.backbone import Backbone
from fuseloc.features.signals.motifs import Context, found_motifs
from fuseloc.features.signals.scoring import BACKBONES, MEMBRANE_TYPES, PEPTIDES, shipped_model
from fuseloc.features.signals.segments import membrane_segments
from fuseloc.features.signals.sorting import SEGMENT, read_signals
from fuseloc.runtime import Runtime
from tests.support import EXAMPLES, FIXTURES

KNOWN = {p.id.split("|")[2].removesuffix("_HUMAN"): p.sequence for p in read_fasta(EXAMPLES / "proteins.fasta")} | {
    "EGFP": "MVSKGEELFTGVVPILVELDGDVNGHKFSVSGEGEGDATYGKLTLKFICTTGKLPVPWPTLVTTLTYGVQCFSRYPDHMKQHDFFKSAMPEGYVQERTIFFKDDG",
    "H3": "MARTKQTARKSTGGKAPRKQLATKAARKSAPATGGVKKPHRYRPGTVALREIRRYQKSTELLIRKLPFQRLVREIAQDFKTDLRFQSSAVMALQEACEAYLVGLFE",
    "CD59": "MGIQGGSVLFGLLLVLAVFCHSGHSLQCYNCPNPTADCKTAVNCSSDFDACLITKAGLQVYNKCWKFEHCNFNDVTTRLRENELTYYCCKKDLCNFNEQLENGG"
    "TSLSEKTVLLLVTPFLAAAWSLHP",
    "RbcS": "MASSMLSSATMVASPAQATMVAPFNGLKSSAAFPATRKANNDITSITSNGGRVNCMQVWPPIGKKKFETLSYLPDLTDSELAKEVDYLIRNKWIPCVEFELEHG",
}
SOLUBLE = "MSDEEGTNQSPDGETSNQDGESTPNQDEGSTNQDEGSPTNQDEGSTNQ"


def signals_of(sequences, embedder, runtime=None, partial=False, has_plastids=True, **flags):
    proteins = Proteins([Protein(*item) for item in sequences.items()])
    partial = np.full(len(proteins), partial)
    return read_signals(proteins, embedder, runtime or Runtime(), partial=partial, has_plastids=has_plastids, **flags)


def spans(found, name, signal):
    rows = found.table[(found.table["id"] == name) & (found.table["signal"] == signal)]
    return list(zip(rows["start"], rows["end"], strict=True))


@pytest.fixture(scope="module")
def fast():
    return load_model(preset="fast").embedder


@pytest.fixture
def passes(tmp_path, monkeypatch):
    """The sequences that the backbone is run on, from an empty cache."""
    monkeypatch.setenv("FUSELOC_RESULT_CACHE", str(tmp_path / "cache"))
    seen, states = [], Backbone.states
    monkeypatch.setattr(Backbone, "states", lambda self, s, folder=None: seen.append(s) or states(self, s, folder))
    return seen


@pytest.mark.parametrize("preset", ["fast", "default"])
def test_textbook_proteins_get_their_signals_and_no_others(preset):
    names = ["ALBU", "BIP", "LAMP1", "CD59", "SODM", "RbcS", "ADRB2", "B4GT1", "EGFP", "H3", "G3P"]
    found = signals_of({name: KNOWN[name] for name in names}, load_model(preset=preset).embedder)
    peptides = found.table[found.table["signal"].isin(PEPTIDES)]
    expected = dict.fromkeys(names[:4], PEPTIDES[0]) | {"SODM": PEPTIDES[1], "RbcS": PEPTIDES[2]}
    assert dict(zip(peptides["id"], peptides["signal"], strict=True)) == expected
    assert spans(found, "ALBU", "signal peptide") == [(1, 18)]
    assert spans(found, "BIP", "ER retention (KDEL)") == [(651, 654)]
    assert len(spans(found, "ADRB2", SEGMENT)) in ((7,) if preset == "default" else (6, 7))
    types = {"LAMP1": "transmembrane", "ADRB2": "transmembrane", "B4GT1": "transmembrane", "CD59": "gpi-anchored"}
    assert found.membrane == [types.get(name, "soluble") for name in names]


def test_a_segment_is_found_in_the_middle_that_the_backbone_skips(fast):
    [(start, end)] = spans(signals_of({"EGFR": KNOWN["EGFR"]}, fast), "EGFR", SEGMENT)
    assert (start, end) == pytest.approx((646, 668), abs=5)


def test_an_end_that_is_missing_has_no_signal_and_an_animal_no_plastid(fast):
    assert spans(signals_of({"p": KNOWN["RbcS"]}, fast, has_plastids=False), "p", PEPTIDES[2]) == []
    some = {name: KNOWN[name] for name in ("BIP", "SODM")}
    assert not signals_of(some, fast, partial=True).table["signal"].isin(PEPTIDES).any()
    assert set(signals_of(some, fast, lacks_end=True).table["signal"]) == set(PEPTIDES[:2])


@pytest.mark.parametrize(
    ("stretch", "name", "context"),
    [
        ("KRPAATKKAGQAKKKK", "bipartite nuclear import motif", Context(nuclear=True)),  # nucleoplasmin
        ("HDEL", "ER retention (KDEL)", Context(signal_peptide=True)),
        ("KKTN", "ER retention (dilysine)", Context(transmembrane=True)),
        ("RLQSIKDHL", "peroxisomal signal 2", Context(peroxisomal=True)),  # yeast thiolase
    ],
)
def test_a_motif_is_listed_only_where_it_can_work(stretch, name, context):
    assert found_motifs(SOLUBLE[:20] + stretch, context) == [(name, 21, 20 + len(stretch))]
    assert found_motifs(SOLUBLE[:20] + stretch, Context()) == []


def test_peroxisomal_signal_1_counts_at_the_end_of_a_protein_outside_the_secretory_pathway():
    assert found_motifs(SOLUBLE + "SKL", Context()) == [("peroxisomal signal 1", 49, 51)]
    assert found_motifs(SOLUBLE + "SKLG", Context()) == []
    assert found_motifs(SOLUBLE + "SKL", Context(signal_peptide=True)) == []


@pytest.mark.parametrize("signals_first", [False, True])
def test_one_pass_serves_vectors_and_signals_in_either_order(fast, passes, signals_first):
    steps = [lambda: fast.embed(list(KNOWN.values())), lambda: signals_of(KNOWN, fast)]
    for step in reversed(steps) if signals_first else steps:
        step()
    assert sorted(passes) == sorted(KNOWN.values())


def test_a_cached_vector_is_neither_computed_again_nor_replaced(fast, passes):
    sequence = KNOWN["INS"]
    ready_made = fast.project([sequence], np.zeros((1, fast.backbone.width)))
    assert np.array_equal(fast.embed([sequence]), ready_made)
    assert passes == []
    assert spans(signals_of({"p": sequence}, fast), "p", "signal peptide") == [(1, 24)]
    assert np.array_equal(fast.embed([sequence]), ready_made)


def test_results_depend_on_neither_cache_nor_order_nor_jobs(fast, passes, tmp_path, monkeypatch):
    first, vectors = signals_of(KNOWN, fast), fast.embed(list(KNOWN.values()))
    pd.testing.assert_frame_equal(signals_of(KNOWN, fast).table, first.table)
    monkeypatch.setenv("FUSELOC_RESULT_CACHE", str(tmp_path / "another"))
    assert np.array_equal(fast.embed(list(KNOWN.values())[::-1], Runtime(2))[::-1], vectors)
    other = signals_of(dict(reversed(KNOWN.items())), fast)
    assert other.membrane[::-1] == first.membrane
    assert other.table.sort_values(["id", "start"]).to_csv(index=False) == first.table.sort_values(
        ["id", "start"]
    ).to_csv(index=False)


def test_any_stored_model_gets_signals_and_deeper_layers_share_their_pass(fast):
    other_cut = load_model(FIXTURES / "model-format-1-fused").embedder
    pd.testing.assert_frame_equal(signals_of(KNOWN, other_cut).table, signals_of(KNOWN, fast).table)
    model, name = shipped_model("default"), BACKBONES["default"].name
    assert model.is_fed_by(Backbone(name, (2, 4, 6, 9, 12), 192, 192))
    assert not model.is_fed_by(Backbone(name, (3, 6), 192, 192))


def test_without_an_embedder_no_language_model_is_run(passes):
    found = signals_of({name: KNOWN[name] for name in ("ALBU", "AQP1")}, None)
    assert (found.membrane, passes) == (["soluble", "transmembrane"], [])
    assert len(spans(found, "ALBU", "signal peptide")) == 1


_PIECES = st.text("ACDEFGHIKLMNPQRSTVWYXBZUO", max_size=30) | st.sampled_from(
    [KNOWN["ALBU"][:22], KNOWN["SODM"][:30], KNOWN["EGFR"][640:675], KNOWN["CD59"][-30:], "KDEL", "SKL"]
)


@settings(max_examples=30)
@given(st.lists(st.lists(_PIECES, max_size=4).map("".join), max_size=2), st.booleans())
def test_signals_lie_inside_the_protein_and_agree_with_its_membrane_type(fast, sequences, partial):
    found = signals_of({f"p{row}": s for row, s in enumerate(sequences)}, fast, partial=partial)
    for row, (sequence, membrane) in enumerate(zip(sequences, found.membrane, strict=True)):
        own = found.table[found.table["id"] == f"p{row}"]
        learned = own[own["signal"].isin([*PEPTIDES, SEGMENT])]
        assert membrane in (MEMBRANE_TYPES if sequence else [""])
        assert (membrane == "transmembrane") == (own["signal"] == SEGMENT).any()
        assert ((own["start"] >= 1) & (own["start"] <= own["end"]) & (own["end"] <= len(sequence))).all()
        assert (learned["start"].to_numpy()[1:] > learned["end"].to_numpy()[:-1]).all()
        assert learned["probability"].between(0.5, 1).all()
        assert own["probability"].count() == len(learned)


@given(st.lists(st.floats(-2, 3, width=32), max_size=15))
def test_the_strands_found_have_the_greatest_sum_of_any_choice(odds):
    def worth(chosen):
        return sum(sum(odds[start:end]) - 4 for start, end in chosen)

    one = [(start, end) for start, end in product(range(len(odds) + 1), repeat=2) if 6 <= end - start <= 14]
    choices = [[], *([span] for span in one), *(pair for pair in product(one, repeat=2) if pair[0][1] < pair[1][0])]
    found = membrane_segments(np.column_stack([np.full(len(odds), -9), odds]).astype(np.float32))
    found = [(int(start) - 1, int(end)) for start, end, _ in found]
    assert all(before[1] < after[0] for before, after in pairwise(found))
    assert worth(found) == pytest.approx(max(map(worth, choices)), abs=1e-4)
