"""The schemes and the selector, as scikit-learn estimators and under cross-validation."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import normalized_mutual_info_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import Pipeline

from fuseloc.ensemble.schemes import SCHEMES, CallClassifier, Cascade, LinearDiscriminant, Logistic, NaiveBayes, Voting
from fuseloc.ensemble.schemes.softmax import Softmax
from fuseloc.ensemble.schemes.wide_softmax import fit_masked
from fuseloc.evaluation.statistics import mcnemar, paired_difference
from fuseloc.selection import PredictorSelector
from fuseloc.selection.cfs import associations
from fuseloc.selection.search import STRATEGIES, all_subsets, eliminate
from tests.synthetic_calls import CLASSES, coded, noisy_table, planted_table

EVERY_SCHEME = pytest.mark.parametrize("scheme", [*SCHEMES.values(), Logistic(C=np.inf)], ids=repr)


def split(table):
    return table.drop(columns=["truth", "id"], errors="ignore"), table["truth"]


@EVERY_SCHEME
def test_a_scheme_fits_frames_and_arrays_with_missing_and_unseen_calls(scheme):
    calls, truth = split(noisy_table(missing=0.1).assign(silent=""))
    fitted = clone(scheme).fit(calls, truth)
    assert fitted.score(calls, truth) >= (calls["p0"] == truth).mean()  # the best single predictor
    array = calls.mask(calls == "").to_numpy()
    assert (clone(scheme).fit(array, truth).predict(array) == fitted.predict(calls)).all()
    strange = pd.DataFrame([["Moon"] * 5, [None] * 5], columns=calls.columns)
    unseen, missing = fitted.predict_proba(strange)
    np.testing.assert_allclose(unseen, missing, atol=1e-6)
    assert unseen.sum() == pytest.approx(1)


@EVERY_SCHEME
def test_a_folds_labels_never_reach_its_own_calls(scheme):
    # So few rows can be separated, which is where a start that had seen the test rows would show.
    calls, truth = coded(noisy_table(rows=36, accuracies=(0.3,) * 5))
    folds = np.arange(len(truth)) % 3
    changed = np.where(folds == 0, (truth + 1) % 4, truth)
    before, after = (next(scheme.cross_validate(calls, t, folds, [(0, 1, 2, 3, 4)]))[0] for t in (truth, changed))
    assert (before == after)[folds == 0].all()


@pytest.mark.parametrize("scheme", ["logistic-scores", "factor-graph"])
def test_scores_are_used(scheme):
    table = noisy_table(accuracies=(0.0,))
    for name in CLASSES:
        table[f"p0:{name}"] = np.where(table["truth"] == name, 0.6, 0.1)
    calls, truth = split(table)
    assert clone(SCHEMES[scheme]).fit(calls, truth).score(calls, truth) == 1
    assert Logistic().fit(calls, truth).score(calls, truth) < 0.5


def test_the_linear_schemes_agree_with_scikit_learn():
    table = noisy_table()
    calls, truth = coded(table)
    peers = [
        (Logistic(), LogisticRegression(tol=1e-10, max_iter=1000), calls.indicators()),
        (NaiveBayes(), CategoricalNB(), calls.codes),
        (LinearDiscriminant(ridge=1e-8), LinearDiscriminantAnalysis(solver="lsqr", shrinkage=1e-8), calls.indicators()),
    ]
    for scheme, peer, features in peers:
        found = scheme.fit(*split(table)).predict_proba(split(table)[0])
        np.testing.assert_allclose(found, peer.fit(features, truth).predict_proba(features), atol=1e-4)


@settings(max_examples=15)
@given(st.integers(12, 150), st.sampled_from([0.1, 1.0, 100.0, np.inf]), st.floats(0, 0.5), st.integers(0, 99))
def test_fitting_the_folds_together_equals_fitting_each_alone(rows, strength, missing, seed):
    table = noisy_table(rows, (0.7, 0.4, 0.2), missing, seed)
    table.loc[0, "truth"] = "Alone"  # one fold trains without this class
    calls, truth = coded(table)
    arguments = (calls, truth, np.arange(rows) % 4, all_subsets(3)[:4])
    scheme = Logistic(C=strength)
    pairs = zip(scheme.cross_validate(*arguments), CallClassifier.cross_validate(scheme, *arguments), strict=True)
    for (called, fitted), (called_alone, fitted_alone) in pairs:
        np.testing.assert_allclose(fitted, fitted_alone)
        assert np.isinf(strength) or (called == called_alone).all()  # unpenalised, an unseen call has no one answer


@settings(max_examples=10)
@given(st.integers(12, 150), st.sampled_from([0.01, 1.0, 100.0]), st.integers(0, 99))
def test_conjugate_gradients_find_newtons_optimum(rows, ridge, seed):
    rng = np.random.default_rng(seed)
    features = np.vstack([np.ones(rows), rng.normal(size=(6, rows))])
    members, masks = np.eye(3)[np.arange(rows) % 3].T, np.arange(7) < np.array([[2], [7]])
    for weights, mask in zip(fit_masked(features, members, ridge, masks), masks, strict=True):
        np.testing.assert_allclose(weights[:, mask], Softmax(features[mask], ridge).fit(members), atol=1e-3)
        assert not weights[:, ~mask].any()


def test_weights_let_one_good_predictor_outvote_two_poor_ones():
    calls, truth = split(noisy_table(accuracies=(1, 0, 0)))
    assert Voting(weighted=True).fit(calls, truth).score(calls, truth) == 1
    assert Voting().fit(calls, truth).score(calls, truth) < 0.8


def test_the_cascade_leaves_each_location_to_its_expert():
    calls, truth = split(planted_table())
    cascade = Cascade().fit(calls, truth)
    assert {calls.columns[predictor] for _, predictor in cascade.steps_} == {"left", "right"}
    assert cascade.score(calls, truth) == 1


def test_a_grid_search_over_a_pipeline_finds_the_pair():
    pipeline = Pipeline([("select", PredictorSelector()), ("combine", Logistic())])
    grid = {"select__k": [1, 2], "select__strategy": ["top-k", "contribution"], "combine__C": [1.0, 10.0]}
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(*split(planted_table().drop(columns="right2")))
    assert search.best_score_ == 1
    assert search.best_estimator_["select"].predictors_ == ["left", "right"]


def test_the_selector_keeps_scores_and_takes_a_scorer():
    calls, truth = split(planted_table().assign(**{"left:Cytosol": 0.5, "fair:Cytosol": 0.5}))
    selector = PredictorSelector(2, "exhaustive", ["left"], lambda *data: cross_val_score(Voting(), *data, cv=2).mean())
    assert list(selector.fit_transform(calls, truth)) == ["left", "right", "left:Cytosol"]
    assert selector.get_feature_names_out().tolist() == ["left", "right", "left:Cytosol"]
    for wrong in ({"k": 9}, {"strategy": "exhaustive"}, {"keep": ["nobody"]}):
        with pytest.raises(ValueError, match=next(iter(wrong))):
            PredictorSelector(**wrong).fit(calls, truth)


@given(st.integers(1, 6), st.floats(0, 1), st.sampled_from(list(STRATEGIES)), st.integers(0, 99))
def test_subsets_are_nested_and_hold_what_is_kept(count, missing, strategy, seed):
    calls, truth = coded(noisy_table(30, (0.5,) * count, missing, seed))
    subsets = eliminate(count, STRATEGIES[strategy](calls, truth), keep={seed % count})
    assert subsets[1] == (seed % count,)
    assert all(set(subsets[k]) < set(subsets[k + 1]) and len(subsets[k]) == k for k in range(1, count))


def test_symmetric_uncertainty_is_normalised_mutual_information():
    table = noisy_table()
    assert associations(*coded(table))[0, 1] == pytest.approx(normalized_mutual_info_score(table["p0"], table["p1"]))


def test_paired_statistics():
    rng = np.random.default_rng(0)
    covered = 0
    for _ in range(500):
        first = rng.random(300) < 0.8
        second = np.where(rng.random(300) < 0.25, rng.random(300) < 0.6, first)  # less accurate by 0.05
        _, low, high = paired_difference(first, second)
        covered += low < 0.05 < high
    assert 0.92 < covered / 500 < 0.98
    assert mcnemar(first, second) == pytest.approx(binomtest((first & ~second).sum(), (first != second).sum()).pvalue)
    assert mcnemar(first, first) == 1
