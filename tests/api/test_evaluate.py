import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fuseloc import FuselocError, evaluate
from fuseloc.data.readers.fasta import read_fasta
from fuseloc.evaluation.splits import read_clusters
from fuseloc.evaluation.statistics import paired_tests
from tests.published_world import ER, MITOCHONDRION, World
from tests.support import fuseloc

METHODS = ["flat", "flat-propagated", "fgga-cc", "fgga-cc+", "fused", "homology"]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return World(tmp_path_factory.mktemp("world"))


def run(world, **options):
    usual = {"known": world.gaf, "clusters": world.clusters, "methods": "fgga-cc", "min_count": 10, "jobs": 1}
    return evaluate(options.pop("proteins", world.fasta), preset="fast", **usual | options)


@pytest.fixture(scope="module")
def evaluation(world):
    return run(world, methods=METHODS, predictions=world.calls, columns="oracle", keep_apart=True)


def test_methods_learn_and_an_imported_predictor_is_scored_on_its_own_terms(evaluation):
    metrics = evaluation.metrics.set_index("method")
    assert list(metrics.index) == [*METHODS, "frequency", "oracle"]
    assert metrics["mean_aupr"]["fgga-cc"] > 0.9 > 0.5 > metrics["mean_aupr"]["frequency"]
    assert metrics["inconsistent"]["flat"] > 0 == metrics["inconsistent"].drop("flat").max()
    assert metrics["terms"]["oracle"] < metrics["terms"]["fgga-cc"]
    assert metrics["location_accuracy"]["oracle"] == metrics["mcc:Nucleus"]["oracle"] == 1
    assert set(evaluation.shared.query("scope == 'oracle'")["terms"]) == {metrics["terms"]["oracle"]}


def test_a_method_is_the_same_alone_and_in_any_order_of_input(world, evaluation):
    alone = run(world, methods="fgga-cc,fused", proteins=dict(reversed(world.sequences.items()))).probabilities
    for method in ("fgga-cc", "fused"):
        pd.testing.assert_frame_equal(alone[method][::-1], evaluation.probabilities[method], atol=1e-9)


def test_no_label_of_a_fold_reaches_its_predictions(world, evaluation):
    fold = evaluation.folds.query("fold == 0")["id"]
    swapped = {n: {ER: MITOCHONDRION, MITOCHONDRION: ER}.get(world.places[n], world.places[n]) for n in fold}
    changed = run(world, methods=METHODS, known=world.annotations("swapped.gaf", world.places | swapped))
    for method, after in changed.probabilities.items():
        pd.testing.assert_frame_equal(after.loc[fold], evaluation.probabilities[method].loc[fold])
    assert not changed.probabilities["flat"].equals(evaluation.probabilities["flat"])


def test_shuffled_labels_give_chance(world):
    shuffled = dict(zip(world.places, np.random.default_rng(1).permutation(list(world.places.values())), strict=True))
    metrics = run(world, methods="flat", known=world.annotations("shuffled.gaf", shuffled)).metrics
    assert metrics["mean_auc"][0] == pytest.approx(0.5, abs=0.12)


def test_computed_folds_keep_homologues_together_and_leave_out_the_excluded(world):
    sequences = world.sequences | {"p1": world.sequences["p0"][:-5] + "WWWWW"}
    found = run(world, proteins=sequences, methods="homology", clusters=None, exclude=world.write("out.txt", ["p7"]))
    folds = found.folds.set_index("id")
    assert folds["cluster"]["p0"] == folds["cluster"]["p1"]
    assert folds.groupby("cluster")["fold"].nunique().max() == 1
    assert (folds["fold"].nunique(), len(folds), "p7" in folds.index) == (5, 119, False)


def test_a_split_by_date_tests_the_newly_annotated_and_learns_nothing_from_them(world):
    later = [f"p{number}" for number in range(80, 120)]
    changed = world.annotations("later.gaf", world.places | dict.fromkeys(later, ER))
    first, second = (run(world, split_date="2017-12-31", known=known) for known in (world.gaf, changed))
    assert list(first.folds["id"]) == later
    pd.testing.assert_frame_equal(first.probabilities["fgga-cc"], second.probabilities["fgga-cc"])


@pytest.mark.parametrize(
    "lines",
    [
        ["id,cluster", "p0,p0", "p1,p0", "p2,p2"],
        ["My clusters", "", "Cluster;Protein", "p0; P0", "p0;p1", "p2;p2", "p9;stranger"],
        ["id,cluster,fold", "p0,p0,1", "p1,p0,1", "p2,p2,2", "p3,p3,NA", "p4,,2"],
        ["id,cluster,fold", "p0,p0,", "p1,p0,", "p2,p2,"],
        ["p0\tp0", "p0\tp1", "p2\tp2"],
        ["set\tid\tcluster", "other\tp1\tx", "ours\tp0\tp0", "ours\tp1\tp0", "ours\tp2\tp2"],
    ],
)
def test_cluster_files(world, lines):
    found = read_clusters(world.write("given.txt", lines), read_fasta(world.fasta))
    assert found["cluster"].to_dict() == {0: "p0", 1: "p0", 2: "p2"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"known": None}, "--known"),
        ({"methods": "svm"}, "no method 'svm'"),
        ({"folds": 1}, "2 or more"),
        ({"threshold": 50}, "--threshold"),
        ({"split_date": "01/02/2017"}, "such as 2017-12-31"),
        ({"split_date": "2001-01-01"}, "or earlier"),
        ({"split_date": "2030-01-01"}, "earlier date"),
        ({"clusters": ["id\tfold", "p0\t1", "p0\t2"]}, "line 3: p0 is in two"),
        ({"clusters": ["id\tfold", "x\t1"]}, "none of its ids"),
        ({"clusters": ["id\tfold", "p0\t1", "p1\t1"]}, "all in one"),
        ({"clusters": ["p0\t1", "p1\t2"]}, "needs a header"),
    ],
)
def test_what_cannot_be_evaluated_is_refused(world, options, message):
    if "clusters" in options:
        options = {"clusters": world.write("bad.tsv", options["clusters"])}
    with pytest.raises(FuselocError, match=message):
        run(world, **options)


def test_paired_tests_are_corrected_and_equal_methods_do_not_differ():
    values = pd.DataFrame(np.random.default_rng(0).random((60, 3)) + np.array([0, 0, 0.5]), columns=list("abc"))
    tests = paired_tests(values)
    assert tests["p"][0] == pytest.approx(stats.friedmanchisquare(*values.to_numpy().T).pvalue)
    assert tests["p_adjusted"][2] == pytest.approx(3 * stats.wilcoxon(values["a"], values["c"], method="approx").pvalue)
    assert list(tests["significant"]) == [True, False, True, True]
    assert list(paired_tests(values.assign(b=values["a"], c=values["a"]))["p"]) == [1] * 4


def test_the_command_writes_its_tables_and_report(world, tmp_path):
    patterns = world.write("patterns.tsv", ["PS90001\tK[ED]K", "PS90002\tRA", "PS90003\t[LF]{2}"])
    result = fuseloc(
        *("evaluate", world.fasta, "--known", world.gaf, "--clusters", world.clusters),
        *("--method", "FGGA-CC+", "--features", "signal++,prosite", "--prosite", patterns, "--min-count", 10),
        *("--predictions", world.calls, "--columns", "oracle", "--jobs", 1, "-o", tmp_path),
    )
    assert result.returncode == 0, result.stderr
    metrics = pd.read_csv(tmp_path / "metrics.tsv", sep="\t")
    assert list(metrics["method"]) == ["fgga-cc+ (signal++)", "fgga-cc+ (prosite)", "frequency", "oracle"]
    record = json.loads((tmp_path / "run.json").read_text())
    assert record["split"].startswith("2-fold")
    assert len(record["inputs"]) == 5
    page = (tmp_path / "report.html").read_text()
    for method, row in metrics[:2].set_index("method").iterrows():
        assert f"{method} (Fmax {row['fmax']:.3f}, mean AUPR" in page
        assert f"{method} beats it in" in page
    assert page.count("<figure") == len(list(tmp_path.glob("*.svg"))) == 6
