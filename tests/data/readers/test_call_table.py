"""Writing tables of calls, and finding the predictors, truth and folds in anyone's."""

import contextlib
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuseloc import FuselocError
from fuseloc.data.readers.call_table import read_call_table, write_call_table
from fuseloc.evaluation.labelled_calls import load_labelled_calls
from tests.support import FIXTURES, SHARED, needs_shared
from tests.synthetic_calls import noisy_table

# Rows of examples/calls.tsv, whose credits are in examples/README.md.
FORMAT_1 = FIXTURES / "calls-format-1.tsv"
WEKA = Path("/usr/share/java/weka.jar")
AWKWARD = pd.DataFrame(
    {
        "id": ["sp|P1|A_HUMAN", "001", "NA", "it's,100%"],
        "truth": ["Cell membrane", "", "Lysosome/Vacuole", "Cell membrane"],
        "fold": [0, 1, 1, 2],
        "my tool": ["Cell membrane", "Others", None, "Others"],
        "silent": "",
        "my tool:Cell membrane": [0.5, 1e-7, np.nan, 0.25],
    }
)


def content(pool):
    scores = np.nan_to_num(np.hstack(pool.calls.scores), nan=-1)
    return pool.predictors, pool.calls.labels, [a.tolist() for a in (pool.calls.codes, scores, pool.truth, pool.folds)]


@pytest.mark.parametrize("extension", ["tsv", "csv", "arff"])
def test_round_trip(tmp_path, extension):
    write_call_table(AWKWARD, path := tmp_path / f"calls.{extension}")
    assert read_call_table(path, "truth").cells["id"].tolist() == AWKWARD["id"].tolist()
    assert content(load_labelled_calls(path, "truth")) == content(load_labelled_calls(AWKWARD, "truth"))


@pytest.mark.skipif(not (WEKA.is_file() and shutil.which("java")), reason="Debian's weka is not installed")
def test_weka_reads_the_arff(tmp_path):
    write_call_table(AWKWARD, path := tmp_path / "calls.arff")
    command = ["java", "-cp", WEKA, "weka.filters.AllFilter", "-i", path, "-o", tmp_path / "again.arff"]
    subprocess.run(command, check=True, capture_output=True)
    again = read_call_table(tmp_path / "again.arff", "truth")
    for column in ("id", "truth", "my tool", "silent"):
        assert again.cells[column].tolist() == AWKWARD[column].fillna("").tolist()
    np.testing.assert_allclose(again.numbers("my tool:Cell membrane"), AWKWARD["my tool:Cell membrane"], atol=1e-6)


def test_a_table_that_collect_wrote_in_format_1():
    table, pool = pd.read_csv(FORMAT_1, sep="\t"), load_labelled_calls(FORMAT_1, "truth")
    labelled = table.dropna(subset="truth")
    assert pool.predictors == [name for name in table.columns[3:] if ":" not in name]
    assert pool.facts["without_truth"] == len(table) - len(labelled)
    assert pool.fold_count == labelled["fold"].nunique()
    assert pool.calls.accuracies(pool.truth).tolist() == [
        (labelled[p] == labelled["truth"]).mean() for p in pool.predictors
    ]
    assert sum(scores.shape[1] for scores in pool.calls.scores) == table.columns.str.contains(":").sum() > 0


def test_a_spreadsheets_way_of_writing_changes_nothing(tmp_path):
    clean = noisy_table(40, missing=0.2).assign(**{"p0:Nucleus": np.arange(40) / 40})
    typed = clean.replace("", "N/A").rename(columns={"truth": "TRUTH"})
    typed["p1"] = typed["p1"].str.upper()
    typed["p2"] = typed["p2"].replace({"Nucleus": "nucl", "Cytosol": "cyto", "Secretory": "E.R."})
    typed.insert(0, "Protein ID", [f"P{row}" for row in range(40)])
    (tmp_path / "calls.csv").write_text("My calls\n\n" + typed.to_csv(sep=";", decimal=",", index=False))
    typed.to_excel(tmp_path / "calls.xlsx", index=False, startrow=2)
    for name in ("calls.csv", "calls.xlsx"):
        assert content(load_labelled_calls(tmp_path / name, "truth")) == content(load_labelled_calls(clean, "truth"))


def test_numbered_classes_and_ids_are_told_apart():
    table = pd.DataFrame({"id": [1, 2, 3, 4], "y": [1, 2, 1, 2], "Fold": [1, 1, 2, 2], "a": [1, 2, np.nan, 1]})
    pool = load_labelled_calls(table, "y")
    assert (pool.predictors, pool.calls.accuracies(pool.truth).tolist()) == (["a"], [0.5])


def test_folds_are_stratified_and_rows_without_one_truth_are_counted():
    table = noisy_table().assign(description="a protein")
    table.loc[:2, "truth"] = ["", "NA", "Nucleus;Cytosol"]
    pool = load_labelled_calls(table, "truth")
    assert (pool.facts["proteins"], pool.facts["without_truth"], pool.facts["several_locations"]) == (197, 2, 1)
    assert pool.predictors == ["p0", "p1", "p2", "p3"]
    assert np.ptp(pd.crosstab(pool.folds, pool.truth).to_numpy(), axis=0).max() == 1


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"truth": "answer"}, "no column 'answer'"),
        ({"truth": "Nucleus"}, {}, "'truth' has only one class, 'Nucleus'"),
        ({"truth": ""}, {}, "'truth' has no protein"),
        ({"truth": range(60)}, {}, "60 classes, over the limit"),
        ({"fold": 1}, {}, "'fold' must name 2 to 100 folds"),
        ({"fold": [""] + [1] * 59}, {}, "nothing in 'fold'"),
        ({"fold": 1}, {"columns": ["fold"]}, "'fold', which is not a column of a predictor"),
        ({}, {"columns": ["p9"]}, "no column 'p9'"),
        ({"YLoc": "Nucleus"}, {}, r"known predictors \(YLoc\) beside unknown columns \(p0, p1, p2, p3\)"),
        ({"p0:Nucleus": "high", "p1": "", "p2": "", "p3": ""}, {}, "'high' in column 'p0:Nucleus' is not a number"),
    ],
)
def test_what_cannot_be_used_is_named(change, options, message):
    with pytest.raises(FuselocError, match=message):
        load_labelled_calls(noisy_table(60).assign(**change), **{"truth": "truth", **options})


@needs_shared
def test_the_label_columns_of_subcons_are_never_predictors():
    with pytest.raises(FuselocError, match=r"beside unknown columns \(MASS, SLHPA, UNIPROT"):
        load_labelled_calls(SHARED / "data" / "human" / "subcons.csv.gz", "GOLDEN")


@given(st.data())
def test_a_mangled_table_gives_a_pool_or_our_own_error(tmp_path_factory, data):
    text = AWKWARD.to_csv(sep="\t", index=False)
    start = data.draw(st.integers(0, len(text)))
    mangled = (
        text[:start] + data.draw(st.text('\t\n,:;"1a ', max_size=5)) + text[start + data.draw(st.integers(0, 30)) :]
    )
    (path := tmp_path_factory.getbasetemp() / "mangled-calls.tsv").write_text(mangled)
    with contextlib.suppress(FuselocError):
        pool = load_labelled_calls(path, "truth")
        assert len(pool.calls) == len(pool.truth) == len(pool.folds) >= 2
