import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuseloc.features.signals.descriptors import SIGNAL_FEATURES, Signal, found_signals, signal_features

SOLUBLE = "MSDEEGTNQSPDGETSNQDGESTPNQDEGSTNQDEGSPTNQDEGSTNQ"
sequences = st.text("ACDEFGHIKLMNPQRSTVWYXBZUO", max_size=150)


@pytest.mark.parametrize(
    ("sequence", "name", "stretch"),
    [
        ("MKWVTFISLLFLFSSAYSRGVFRRDAHKSEVAHRF", "signal peptide", "MKWVTFISLLFLFSSAYS"),  # albumin
        ("MLSLRQSIRFFKPATRTLCSSRYLLQQKPVVKTAQNLAEV", "transit peptide", "MLSLRQSIRFFKPATRTLCSSRYLLQQKPVVKTAQNLA"),
        ("MLRAALSTARRGPRLSRLLSAAATSAVPAPNQQPEV", "Tom20 motif", "LSRLL"),  # rat ALDH2
        (SOLUBLE + "ITLIIFGVMAGVIGTILLI" + SOLUBLE, "transmembrane segment", "ITLIIFGVMAGVIGTILLI"),  # glycophorin
        (SOLUBLE + "PKKKRKV", "nuclear import motif", "PKKKRK"),  # SV40 large T
        (SOLUBLE + "KRPAATKKAGQAKKKKLD", "bipartite nuclear import motif", "KRPAATKKAGQAKKKK"),  # nucleoplasmin
        (SOLUBLE + "ELALKLAGLDIN", "nuclear export motif", "LALKLAGLDI"),  # PKI
        (SOLUBLE + "HDEL", "ER retention (KDEL)", "HDEL"),
        (SOLUBLE + "KKTN", "ER retention (dilysine)", "KKTN"),
        (SOLUBLE + "SKL", "peroxisomal signal 1", "SKL"),
        ("MSQRLQSIKDHLV" + SOLUBLE, "peroxisomal signal 2", "RLQSIKDHL"),  # yeast thiolase
    ],
)
def test_textbook_signals_are_found_where_they_are(sequence, name, stretch):
    start = sequence.index(stretch)
    assert Signal(name, start + 1, start + len(stretch)) in found_signals(sequence)


def test_a_terminal_motif_counts_only_at_its_end():
    assert found_signals(SOLUBLE + "KDELGSKLG" + SOLUBLE) == []


@given(st.lists(sequences, min_size=1, max_size=3))
def test_any_sequence_is_described_alone_and_its_signals_lie_inside_it(some):
    features = signal_features(some)
    assert features.shape == (len(some), len(SIGNAL_FEATURES))
    assert np.isfinite(features).all()
    np.testing.assert_array_equal(features[-1], signal_features(some[-1:])[0])
    assert all(1 <= signal.start <= signal.end <= len(some[0]) for signal in found_signals(some[0]))


def test_features_stand_under_their_names():
    named = dict(zip(SIGNAL_FEATURES, signal_features(["MA" + "G" * 45 + "SKL"])[0], strict=True))
    assert named["length"] == pytest.approx(np.log(50))
    assert named["charge of last 10"] == 1
    assert named["peroxisomal signal 1"] == named["alanine at 2"] == pytest.approx(np.log(2))
    assert (named["G in first 40"], named["G overall"]) == pytest.approx((0.95, 0.9))
