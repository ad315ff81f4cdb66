"""`annotate` and `train` with known annotations and a network, on the example proteome."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.metrics import roc_auc_score

from fuseloc import FuselocError, Localizer, annotate, read_fasta, save_annotation, save_model, train
from fuseloc.data.locations import COMPARTMENTS
from fuseloc.data.proteins import Protein, Proteins, accession
from fuseloc.ensemble.inputs import load_inputs
from fuseloc.ensemble.sources import Sources
from tests.support import EXAMPLES, fuseloc

SAMPLE, KNOWN = EXAMPLES / "proteome-sample.fasta.gz", EXAMPLES / "known.tsv"
PROTEINS = read_fasta(SAMPLE)
_inputs = load_inputs(PROTEINS, Sources(known=KNOWN))
TRUTH = pd.Series([names[0] for names in _inputs.known.locations(COMPARTMENTS, _inputs.ontology)], PROTEINS.ids)
HALF = TRUTH[::2]


def made_up_network():
    """Most partners share a compartment. The last ten proteins have none."""
    random, inside = np.random.default_rng(0), TRUTH[:-10]
    pairs = [
        (name, other)
        for name, location in inside.items()
        for other in (*random.choice(inside.index[inside == location], 3), random.choice(inside.index))
    ]
    return pd.DataFrame(pairs)


NETWORK = made_up_network()


def run(proteins=PROTEINS, blind=True, **options):
    """Blind, since the library knows nearly all of these proteins."""
    return annotate(proteins, preset="fast", blind=blind, signals=False, **options)


def accuracy(annotation, ids=TRUTH.index):
    return (annotation.locations.set_index("id")["location"][ids] == TRUTH[ids]).mean()


def scores(annotation):
    return annotation.locations.set_index("id")[COMPARTMENTS.locations]


@pytest.fixture(scope="module")
def alone():
    return run()


@pytest.fixture(scope="module")
def combined():
    return run(known=TRUTH, network=NETWORK, jobs=2)


def test_the_network_helps_with_and_without_known_locations(alone, combined):
    seeded_by_predictions = run(network=NETWORK)
    assert accuracy(alone) < accuracy(seeded_by_predictions) < accuracy(combined)
    assert accuracy(combined) > accuracy(alone) + 0.15
    assert_frame_equal(scores(seeded_by_predictions)[-10:], scores(alone)[-10:])


def test_the_run_reports_its_accuracy_what_is_known_and_why(combined):
    assert combined.run["validation"]["accuracy"] == pytest.approx(accuracy(combined), abs=0.01)
    assert combined.run["validation"]["baseline"] == pytest.approx(TRUTH.value_counts(normalize=True).max(), abs=0.001)
    assert all(own in known.split(";") for own, known in zip(TRUTH, combined.locations["known"], strict=True))
    reasons = combined.reasons.set_index(["id", "target"])["netloc"]
    for_the_truth = reasons[list(TRUTH.items())]
    assert for_the_truth[:-10].mean() > 0
    assert for_the_truth[-10:].isna().all()
    partners = combined.support.query("source == 'netloc'")
    pairs = set(map(frozenset, NETWORK.to_numpy()))
    assert len(partners) > 300
    assert all(frozenset(pair) in pairs for pair in zip(partners["id"], partners["other"], strict=True))


def test_the_blind_columns_are_the_call_under_blind(combined):
    informed = run(known=TRUTH, network=NETWORK, blind=False).locations
    assert informed["blind_location"].tolist() == combined.locations["location"].tolist()
    assert informed["blind_probability"].tolist() == scores(combined).max(axis=1).tolist()
    assert all(own in called.split(";") for own, called in zip(TRUTH, informed["locations"], strict=True))


@pytest.mark.parametrize("others", [TRUTH, TRUTH[:0]], ids=["a fit", "no fit"])
def test_a_proteins_own_annotations_do_not_reach_its_blind_call(others):
    """Not even through a partner that is its near copy, and so takes after it."""
    name, sequence = PROTEINS.ids[40], PROTEINS.sequences[40]
    proteins = Proteins([*PROTEINS, Protein("copy", sequence[:-3] + "AAA")])
    network = pd.concat([NETWORK, pd.DataFrame([(name, "copy"), *(("copy", other) for other in PROTEINS.ids[:9])])])
    others = others.drop(name, errors="ignore")
    options = [{"known": pd.concat([others, pd.Series({name: own})])} for own in ("Nucleus", "Peroxisome")]
    options.append({"known": others if len(others) else None, "exclude": pd.Series([name])})
    first, *rest = (scores(run(proteins, network=network, organism="human", **own)) for own in options)
    for other in rest:
        assert other.loc[name].tolist() == first.loc[name].tolist()
        assert not other.equals(first)


def test_a_trained_models_labels_reach_a_near_copy_but_not_its_blind_call():
    name, copy = PROTEINS.ids[40], {"copy": PROTEINS.sequences[40][:-3] + "AAA"}
    results = []
    for location in ("Nucleus", "Peroxisome"):
        model = train(PROTEINS, known=TRUTH.mask(TRUTH.index == name, location), preset="fast")
        # The weights have seen every label, as the shipped ones have; what must not count is the stored label.
        model = replace(model, weights=results[0][0].weights) if results else model
        results.append((model, annotate(copy, model=model, signals=False).locations.iloc[0]))
    (_, first), (_, second) = results
    assert first["blind_probability"] == second["blind_probability"]
    assert first["Peroxisome"] < second["Peroxisome"]


def test_training_on_a_lopsided_list_does_not_spread_its_base_rates(alone):
    known = pd.concat(
        TRUTH[name == TRUTH][:count] for name, count in (("Nucleus", 35), ("Mitochondrion", 5), ("Peroxisome", 5))
    )
    model = train(PROTEINS.take(np.flatnonzero(TRUTH.index.isin(known.index))), known=known, preset="fast")
    assert scores(run(model=model))["Nucleus"].mean() == pytest.approx(scores(alone)["Nucleus"].mean(), abs=0.02)


def test_the_estimator_cross_validates_fits_and_predicts(alone):
    localizer = Localizer(preset="fast", blind=True, signals=False)
    folds = np.where(np.arange(len(TRUTH)) % 3, -1, np.arange(len(TRUTH)) % 2)
    held_out = localizer.cross_val_predict(PROTEINS, TRUTH, network=NETWORK, folds=folds)
    assert held_out.locations["id"].tolist() == PROTEINS.ids[::3]
    assert accuracy(held_out, PROTEINS.ids[::3]) > accuracy(alone, PROTEINS.ids[::3])
    assert localizer.fit(PROTEINS, HALF) is localizer
    assert not scores(localizer.predict(PROTEINS)).equals(scores(alone))


def test_a_model_remembers_the_predictors_that_it_was_trained_with(caplog):
    tool, other = (TRUTH.rename(name).to_frame() for name in ("mine", "theirs"))
    model = train(PROTEINS, known=HALF, predictions=[tool, other], predictors="sequence,mine", preset="fast")
    found = annotate(PROTEINS, model=model, predictions=[tool, other], signals=False)
    assert [source["name"] for source in found.run["sources"]] == ["sequence", "mine"]
    annotate(PROTEINS.take([0]), model=model)
    assert "trained with mine" in caplog.text


def test_shuffled_labels_give_chance():
    shuffled = pd.Series(np.random.default_rng(1).permutation(TRUTH), TRUTH.index)
    assert (
        run(known=shuffled, network=NETWORK).run["validation"]["accuracy"]
        < TRUTH.value_counts(normalize=True).max() + 0.06
    )


def test_order_and_jobs_change_nothing(combined):
    backwards = run(Proteins(PROTEINS.records[::-1]), known=TRUTH[::-1], network=NETWORK[::-1], jobs=1)
    assert_frame_equal(scores(backwards)[::-1], scores(combined), check_exact=True)


@pytest.mark.parametrize(
    "counts",
    [
        {"Nucleus": 1},
        dict.fromkeys(TRUTH.unique(), 5),
        {"Mitochondrion": 30},
        {"Nucleus": 30, "Mitochondrion": 1},
        {"Extracellular": 25, "Cell membrane": 25},
        {"Peroxisome": 30, "Golgi apparatus": 6, "Cytoplasm": 6},
        {"Nucleus": 30, "Cytoplasm": 30, "Mitochondrion": 5, "Extracellular": 5},
    ],
    ids=lambda counts: "+".join(map(str, counts.values())),
)
def test_few_or_lopsided_known_proteins_do_no_harm(alone, counts):
    known = pd.concat(TRUTH[location == TRUTH][:count] for location, count in counts.items())
    found, rest = run(known=known), TRUTH.index.difference(known.index)
    assert accuracy(found, rest) >= accuracy(alone, rest) - 0.02
    assert (scores(found).mean() - scores(alone).mean()).abs().max() < 0.04
    if len(counts) < 3 and len(known) < 40:
        assert found.run["validation"] is None


def test_a_list_for_one_new_term_does_not_copy_its_parent(tmp_path):
    (tmp_path / "scheme.csv").write_text("Gems,GO:0097504\nNucleus,GO:0005634\n")
    listed = pd.Series("GO:0097504", TRUTH.index[TRUTH == "Nucleus"][::3], name="go_id")
    table = run(known=listed, locations=tmp_path / "scheme.csv").locations
    assert 0 < table["Gems"].mean() < table["Nucleus"].mean() / 2


def test_excluded_labels_teach_nothing():
    hidden = TRUTH.index.difference(HALF.index)
    excluded, left_out = (run(known=own, network=NETWORK, exclude=pd.Series(hidden)) for own in (TRUTH, HALF))
    assert_frame_equal(scores(excluded), scores(left_out))


def test_a_predictor_that_is_left_out_is_not_computed(tmp_path, monkeypatch):
    monkeypatch.setenv("FUSELOC_RESULT_CACHE", str(tmp_path))
    only = run(known=TRUTH, network=NETWORK, predictors="netloc")
    assert [source["name"] for source in only.run["sources"]] == ["netloc"]
    assert accuracy(only) > 0.6
    assert not list(tmp_path.glob("sequence-*"))
    with pytest.raises(FuselocError, match="homology, which needs --known"):
        run(predictors="sequence,homology")


def test_a_model_trained_without_the_sequence_does_not_read_it():
    model = train(PROTEINS, known=HALF, network=NETWORK, predictors="netloc", preset="fast")
    found = annotate(PROTEINS, model=model, network=NETWORK)
    assert [source["name"] for source in found.run["sources"]] == ["netloc"]
    assert accuracy(found) > 0.5
    with pytest.raises(FuselocError, match="homology, which needs --known"):
        annotate(PROTEINS, model=model, predictors="homology")


def test_a_model_from_nothing_never_calls_a_location_that_it_has_not_seen():
    two = TRUTH[TRUTH.isin(["Nucleus", "Extracellular"])]
    found = annotate(PROTEINS, model=train(PROTEINS, known=two, from_scratch=True, preset="fast")).locations
    assert set(found["locations"].str.split(";").explode()) == {"Nucleus", "Extracellular"}


def test_a_second_run_leaves_no_figure_of_the_first(combined, alone, tmp_path):
    save_annotation(combined, tmp_path)
    assert (tmp_path / "calibration.svg").exists()
    save_annotation(alone, tmp_path)
    assert not (tmp_path / "calibration.svg").exists()


def test_terms_that_the_annotations_support_are_added(alone):
    gem, translation, mitochondrial = "GO:0097504", "GO:0032543", TRUTH.isin(["Mitochondrion", "Peroxisome"])
    rows = [(name, gem if inside else "GO:0005739") for name, inside in (~mitochondrial).items()]
    rows += [(name, translation if inside else "GO:0006412") for name, inside in mitochondrial.items()]
    added = run(known=pd.DataFrame(rows, columns=["id", "go_id"]))
    assert gem in set(added.go_terms["go_id"]) - set(alone.graph)
    assert set(added.boundary_terms["go_id"]) == {translation, "GO:0140053"}  # mitochondrial gene expression


def test_a_trained_model_carries_what_was_learned(alone, tmp_path):
    NETWORK.to_csv(tmp_path / "pairs.tsv", sep="\t", index=False, header=False)
    HALF.rename(accession).rename("location").to_csv(tmp_path / "known.csv", index_label="id")
    sources = ("--known", tmp_path / "known.csv", "--network", tmp_path / "pairs.tsv")
    done = fuseloc("train", SAMPLE, *sources, "--preset", "fast", "-o", tmp_path / "model")
    assert done.returncode == 0, done.stderr
    rest = TRUTH.index.difference(HALF.index)
    applied = annotate(PROTEINS, model=tmp_path / "model", network=NETWORK, blind=True)
    assert accuracy(applied, rest) > accuracy(alone, rest) + 0.1
    assert applied.locations["known"].tolist() == alone.locations["known"].tolist()  # the library's alone

    near_copy = PROTEINS.sequences[0][:-5]
    relative = annotate({"new": near_copy}, model=tmp_path / "model")
    assert f"{PROTEINS.ids[0]} (model)" in set(relative.support.query("source == 'homology'")["other"])


@pytest.mark.parametrize(
    "options", [{"from_scratch": True}, {"method": "fgga-cc", "min_count": 20}], ids=["fused", "published"]
)
def test_models_from_nothing_learn_and_survive_saving(options, tmp_path):
    model = train(PROTEINS, known=KNOWN, exclude=pd.Series(HALF.index[::2]), preset="fast", **options)
    save_model(model, tmp_path)
    unseen = PROTEINS.take(range(0, len(PROTEINS), 4))
    saved = annotate(unseen, model=tmp_path)
    truth = pd.get_dummies(TRUTH[unseen.ids])
    assert roc_auc_score(truth, scores(saved)[truth.columns]) > 0.65
    assert set(saved.locations["basis"]) == {"predicted"}
    assert scores(saved).to_numpy() == pytest.approx(scores(annotate(unseen, model=model)).to_numpy(), abs=2e-4)
    assert json.loads((tmp_path / "model.json").read_text())["format"] == 2
