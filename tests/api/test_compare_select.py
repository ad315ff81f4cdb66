"""`compare` and `select`, from the table to the files."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import matthews_corrcoef

from fuseloc import FuselocError, compare, select
from fuseloc.ensemble.schemes import SCHEMES, Voting
from fuseloc.evaluation import subsets
from fuseloc.report import comparison
from fuseloc.report import selection as pruning
from tests.support import fuseloc
from tests.synthetic_calls import CLASSES, noisy_table, planted_table


def test_compare_measures_predictors_and_schemes(caplog):
    table = noisy_table(accuracies=(0.7, 0.7, 0.1), missing=0.2).assign(fold=np.arange(200) % 3)
    table.loc[0, "truth"] = "Peroxisome"
    result = compare(table)
    schemes = result.schemes.set_index("method")
    assert "Peroxisome (1)" in caplog.text
    assert set(schemes.index) == {"p0", "p1", "p2", *SCHEMES} - {"logistic-scores"}
    assert schemes.at["p0", "accuracy"] == (table["p0"] == table["truth"]).mean()
    assert schemes.at["p0", "coverage"] == (table["p0"] != "").mean()
    expected = matthews_corrcoef(table["truth"] == "Nucleus", table["p0"] == "Nucleus")
    assert schemes.at["p0", "mcc:Nucleus"] == pytest.approx(expected)
    assert (result.confusion.groupby("method")["proteins"].sum() == 200).all()
    significant = result.tests.set_index(["first", "second"])["significant"]
    assert significant["logistic", "p2"]
    assert not significant.iloc[0]


def test_compare_runs_only_the_schemes_named():
    methods = compare(noisy_table(accuracies=(0.7,)), schemes=["LDA", "logistic-scores"]).schemes["method"]
    assert set(methods) == {"p0", "lda", "logistic-scores"}


def test_select_finds_the_complementary_pair_that_accuracy_misses():
    result = select(planted_table())
    assert result.answer.predictors == ["left", "right"]
    assert result.answer.option == "--predictors left,right"
    pairs = result.subsets.query("k == 2").set_index("strategy")
    assert pairs.at["top-k", "predictors"] == "fair,fair2"
    assert pairs.at["top-k", "loss_low"] > 0.2
    assert pairs.index[pairs["optimistic"]].tolist() == ["exhaustive"]
    assert result.redundancy.at["fair", "fair2"] == pytest.approx(1)
    assert (result.choices.groupby(["strategy", "k"])["folds_chosen"].sum() == 10).all()
    assert len(result.exhaustive) == 31


def test_on_noise_only_the_optimistic_figure_beats_chance():
    tables = (noisy_table(120, (0.0,) * 6, seed=seed).assign(truth=np.tile(CLASSES, 30)) for seed in range(6))
    rows = pd.concat(select(table).subsets.query("k < 6") for table in tables)
    assert rows.query("optimistic")["accuracy"].mean() > 0.29
    assert rows.groupby("strategy")["held_out_accuracy"].mean().max() < 0.275


def test_keep_tolerance_and_other_judges():
    kept = select(planted_table(), keep=["FAIR2"], scheme="Naive Bayes")
    assert kept.answer.predictors == ["fair2", "left", "right"]
    assert kept.subsets["predictors"].str.contains("fair2").all()
    assert len(select(planted_table(), tolerance=0.5, scheme=Voting()).answer.predictors) == 1


def test_cost_prefers_the_cheap_copy(tmp_path):
    table = planted_table()
    (tmp_path / "costs.csv").write_text(
        "Running times\npredictor;seconds\nright;600\nright2;1,5\nleft;1\nTotal;602,5\n"
    )
    for cost in ({"right": 600, "right2": 1}, "right=600, right2=1", tmp_path / "costs.csv"):
        assert select(table, cost=cost).answer.predictors == ["left", "right2"]
    table.attrs["seconds"] = {"fair": 10, "fair2": 10, "left": 5, "right": 70, "right2": 5}
    result = select(table, cost="measured")
    assert result.answer.predictors == ["left", "right2"]
    assert "costs 10 against 100 for all" in result.recommendation
    assert "saves 90.0 of 100.0 seconds" in result.recommendation
    pruning.save_selection(result, tmp_path / "cheap")
    rows = re.findall(r"<tr>(<td.*)</tr>", (tmp_path / "cheap" / "report.html").read_text())
    first = next(row for row in rows if "loses too much" not in row)
    assert re.findall(r">([^<]+)</td>", first)[:5] == ["10.000", "2", "left, right2", "the answer", "1.000"]


def test_one_predictors_two_accuracies_are_explained():
    table = planted_table()[["truth", "fair", "left"]]
    table["left"] = table["truth"].replace("Nucleus", "")
    result = select(table)
    assert (result.answer.predictors, result.answer.accuracy) == (["left"], 1)
    assert f"bare calls of left are right for {(table['left'] != '').mean():.3f}" in result.recommendation


def test_a_gain_is_claimed_only_if_it_is_significant():
    few, many = (compare(noisy_table(rows, (0.5,) * 4), schemes="naive-bayes").recommendation for rows in (60, 600))
    assert "cannot tell it from the best single predictor" in few
    assert "beats" not in few
    assert "beats the best single predictor" in many
    assert "cannot tell" not in many


def test_a_protein_that_is_listed_twice_counts_once():
    table = planted_table(60)
    once, twice = (compare(each, schemes="lda") for each in (table, pd.concat([table, table])))
    pd.testing.assert_frame_equal(once.schemes, twice.schemes)
    pd.testing.assert_frame_equal(twice.predictions, pd.concat([once.predictions] * 2, ignore_index=True))
    with pytest.raises(FuselocError, match=r"P0 is also on line \d+, with another truth or other calls"):
        compare(both := pd.concat([table, table.assign(fair="Others")]))
    for isoforms in (both.rename(columns={"id": "gene"}), both.drop(columns="id")):
        assert compare(isoforms, schemes="lda").run["proteins"] == 120


def test_two_spellings_of_one_location_are_one_class():
    table = noisy_table(80)
    typed = table["truth"][:20].replace({"Cytosol": "cytoplasm", "Mitochondrion": "Mitochondria", "Nucleus": "nucl"})
    result = compare(table.assign(truth=typed.combine_first(table["truth"])), schemes="lda")
    pd.testing.assert_frame_equal(result.schemes, compare(table, schemes="lda").schemes)
    assert "'Cytosol' and 'cytoplasm' in truth name one location" in " ".join(result.run["warnings"])
    golgi = table.replace({"Cytosol": "early Golgi", "Nucleus": "late Golgi"})
    assert len(compare(golgi, schemes="lda").run["classes"]) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keep": ["nobody"]}, "--keep names 'nobody'"),
        ({"scheme": "magic"}, "no scheme 'magic'"),
        ({"tolerance": 5}, "--tolerance"),
        ({"cost": "measured"}, "no running times"),
        ({"cost": {"left": "1,200"}}, "--cost needs a number"),
        ({"cost": "left=slow"}, "--cost needs a number"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(FuselocError, match=message):
        select(planted_table(), **options)


def test_a_large_pool_goes_without_exhaustive_search(caplog, tmp_path):
    table = noisy_table(80, (1.0, *[0.2] * 23)).assign(fold=np.arange(80) % 2)
    result = select(table, scheme="naive-bayes")
    assert "Exhaustive search is left out" in caplog.text
    assert set(result.subsets["strategy"]) == {"minimalist", "contribution", "top-k"}
    assert result.answer.predictors == ["p0"]
    pruning.save_selection(result, tmp_path)
    assert "p0 is always right" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("scheme", ["logistic", "lda"])
def test_the_stepwise_results_do_not_depend_on_exhaustive_search(scheme, monkeypatch):
    table = noisy_table(150, (0.6, 0.5, 0.5, 0.4, 0.2), missing=0.1).assign(fold=np.arange(150) % 4)
    searched = select(table, scheme=scheme).subsets.query("not optimistic")
    monkeypatch.setattr(subsets, "MAX_EXHAUSTIVE_SECONDS", 0)
    pd.testing.assert_frame_equal(select(table, scheme=scheme).subsets.iloc[:, :-1], searched.iloc[:, :-1])


def test_neither_the_order_of_rows_nor_the_jobs_matter(monkeypatch):
    table = noisy_table(150, (0.6, 0.5, 0.5, 0.4, 0.4, 0.3, 0.2), missing=0.1)
    first = select(table, jobs=1)
    monkeypatch.setattr(subsets, "_WORTH_PROCESSES", 0)
    second = select(table.sample(frac=1, random_state=0), jobs=2)
    pd.testing.assert_frame_equal(first.subsets, second.subsets)
    pd.testing.assert_frame_equal(first.exhaustive, second.exhaustive)
    assert not first.exhaustive.equals(select(table, seed=1, jobs=1).exhaustive)


def test_the_select_command(tmp_path):
    table = planted_table().rename(columns={"left": "WoLF PSORT", "right": "CELLO2.5", "fair": "=<script>$x$"})
    table.to_csv(path := tmp_path / "calls.csv", index=False)
    (tmp_path / "calls.csv.run.json").write_text(json.dumps({"seconds": {"=<script>$x$": 30, "CELLO2.5": 10}}))
    run = fuseloc("select", path, "--columns", "wolfpsort,cello2.5,=<script>$x$", "-o", out := tmp_path / "pruned")
    assert run.returncode == 0, run.stderr
    assert "Keep 2 of the 3 predictors: WoLF PSORT, CELLO2.5" in run.stdout
    assert "saves 30.0 of 40.0 seconds" in run.stdout
    assert {file.name for file in out.glob("[!.]*")} == set(pruning.FILES)
    assert "\n'=<script>" in (out / "contributions.tsv").read_text()
    assert "=<script>" not in (out / "report.html").read_text()
    assert json.loads((out / "run.json").read_text())["answer"]["predictors"] == ["WoLF PSORT", "CELLO2.5"]


def test_the_compare_command(tmp_path):
    noisy_table(60).assign(fold=np.arange(60) % 2).to_csv(path := tmp_path / "calls.tsv", sep="\t", index=False)
    run = fuseloc("compare", path, "--truth", "Truth", "-o", out := tmp_path / "schemes")
    assert run.returncode == 0, run.stderr
    assert {file.name for file in out.glob("[!.]*")} == set(comparison.FILES)
    best = pd.read_csv(out / "schemes.tsv", sep="\t").iloc[0]
    assert f"{best['method']} is the most accurate: {best['accuracy']:.3f}" in run.stdout
