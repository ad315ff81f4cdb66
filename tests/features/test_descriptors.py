import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuseloc.features.signals.descriptors import SIGNAL_FEATURES, signal_features

SOLUBLE = "MSDEEGTNQSPDGETSNQDGESTPNQDEGSTNQDEGSPTNQDEGSTNQ"
sequences = st.text("ACDEFGHIKLMNPQRSTVWYXBZUO", max_size=150)


@pytest.mark.parametrize(
    ("sequence", "name"),
    [
        ("MKWVTFISLLFLFSSAYSRGVFRRDAHKSEVAHRF", "signal peptide"),  # albumin
        ("MLSLRQSIRFFKPATRTLCSSRYLLQQKPVVKTAQNLAEV", "presequence"),
        ("MLRAALSTARRGPRLSRLLSAAATSAVPAPNQQPEV", "Tom20 motif"),  # rat ALDH2
        (SOLUBLE + "ITLIIFGVMAGVIGTILLI" + SOLUBLE, "helices"),  # glycophorin
        (SOLUBLE + "PKKKRKV", "nuclear import motif"),  # SV40 large T
        (SOLUBLE + "KRPAATKKAGQAKKKKLD", "bipartite nuclear import motif"),  # nucleoplasmin
        (SOLUBLE + "ELALKLAGLDIN", "nuclear export motif"),  # PKI
        (SOLUBLE + "HDEL", "ER retention (KDEL)"),
        (SOLUBLE + "KKTN", "ER retention (dilysine)"),
        (SOLUBLE + "SKL", "peroxisomal signal 1"),
        ("MSQRLQSIKDHLV" + SOLUBLE, "peroxisomal signal 2"),  # yeast thiolase
    ],
)
def test_a_textbook_signal_raises_its_descriptor(sequence, name):
    having, lacking = signal_features([sequence, SOLUBLE + "KDELGSKLG" + SOLUBLE])[:, SIGNAL_FEATURES.index(name)]
    assert having > lacking == 0


@given(st.lists(sequences, min_size=1, max_size=3))
def test_any_sequence_is_described_alone(some):
    features = signal_features(some)
    assert features.shape == (len(some), len(SIGNAL_FEATURES))
    assert np.isfinite(features).all()
    np.testing.assert_array_equal(features[-1], signal_features(some[-1:])[0])


def test_features_stand_under_their_names():
    named = dict(zip(SIGNAL_FEATURES, signal_features(["MA" + "G" * 45 + "SKL"])[0], strict=True))
    assert named["length"] == pytest.approx(np.log(50))
    assert named["charge of last 10"] == 1
    assert named["peroxisomal signal 1"] == named["alanine at 2"] == pytest.approx(np.log(2))
    assert (named["G in first 40"], named["G overall"]) == pytest.approx((0.95, 0.9))
