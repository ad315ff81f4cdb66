"""Against what Weka and PyPruning computed."""

import json

import numpy as np
import pandas as pd
import pytest

from fuseloc.data.readers.tables import read_table
from fuseloc.ensemble.schemes import Logistic
from fuseloc.selection.cfs import Merit, associations
from fuseloc.selection.coding import Calls
from fuseloc.selection.contribution import contribution_scores, normalised
from fuseloc.selection.search import by_merit, eliminate
from tests.support import SHARED, needs_shared
from tests.synthetic_calls import coded

pytestmark = needs_shared
REFERENCE = SHARED / "reference"
TABLES = ["six_300", "eight_missing_400", "nine_1200", "eleven_edge_150"]


def reference(name):
    return json.loads((REFERENCE / name).read_text())


def labelled(name):
    table = read_table(REFERENCE / name)
    return table[table["class"] != ""]


def positions(names):
    return tuple(int(name[1:]) - 1 for name in names)


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize(("separate", "column"), [(False, "merit"), (True, "merit_missing_separate")])
def test_the_merit_of_every_subset(name, separate, column):
    merit = Merit(associations(*coded(labelled(f"weka/{name}.arff"), "class"), separate))
    expected = pd.read_csv(REFERENCE / f"weka/{name}.merits.tsv", sep="\t")
    found = [merit(positions(subset.split(","))) for subset in expected["subset"]]
    np.testing.assert_allclose(found, expected[column], rtol=0, atol=1e-7)


@pytest.mark.parametrize("name", TABLES)
def test_the_order_of_elimination(name):
    calls, truth = coded(labelled(f"weka/{name}.arff"), "class")
    for run in reference(f"weka/{name}.cfs.json")["runs"]:
        found = eliminate(calls.predictor_count, by_merit(calls, truth, run["missing_separate"]))
        assert found == {int(k): positions(step["subset"]) for k, step in run["subset_by_k"].items()}


def test_contribution_to_one_protein():
    labels = ["Cytosol", "Mitochondrion", "Nucleus", "Secretory"]
    for case in reference("contribution/contribution.json")["single_protein"]:
        codes = np.array([[labels.index(vote) if vote else -1 for vote in case["votes"]]])
        scores = contribution_scores(Calls(codes, labels, 4, [], []), np.array([labels.index(case["truth"])]))
        assert scores.tolist() == case["scores"], case["name"]


def test_contribution_to_whole_tables():
    for case in reference("contribution/contribution.json")["datasets"]:
        scores = contribution_scores(*coded(labelled(f"contribution/{case['arff']}"), "class"))
        assert scores.tolist() == case["raw"]
        np.testing.assert_allclose(normalised(scores), case["z_sample_sd"], atol=1e-12)


def test_unpenalised_logistic_regression_is_wekas():
    expected, table = reference("weka/nine_1200.logistic.json"), labelled("weka/nine_1200.arff")
    calls, truth = coded(table, "class")
    subsets = [positions(case["subset"]) for case in expected["subsets"]]
    verdicts = Logistic(C=np.inf).cross_validate(calls, truth, np.array(expected["fold_of_row"]), subsets)
    assert [(called == truth).sum() for called, _ in verdicts] == [c["weka_correct"] for c in expected["subsets"]]

    features = table.drop(columns="class")
    found = Logistic(C=np.inf).fit(features, table["class"]).predict_proba(features[:20])
    np.testing.assert_allclose(found, expected["weka_full_fit_probabilities_first_20_rows"], atol=1e-4)
