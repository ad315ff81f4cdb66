"""What `compare` and `select` choose, applied to their own table and to others."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from typer.testing import CliRunner

from fuseloc import FuselocError, apply, compare, save_comparison, save_selection, select
from fuseloc.cli import app
from fuseloc.ensemble.schemes import SCHEMES, Voting
from fuseloc.ensemble.schemes.fitted import FittedScheme
from tests.support import FIXTURES, SHARED, needs_shared
from tests.synthetic_calls import CLASSES, noisy_table, planted_table

FORMAT_1 = FIXTURES / "schemes-format-1"  # fitted on made-up calls


def scored_table(rows=90, seed=0):
    table = noisy_table(rows, (0.7, 0.5), missing=0.1, seed=seed).assign(fold=np.arange(rows) % 3)
    noise = np.random.default_rng(seed).random((rows, 4)) / 2
    scores = {f"p0:{name}": (table["p0"] == name) / 2 + noise[:, column] for column, name in enumerate(CLASSES)}
    return table.assign(id=[f"P{row}" for row in range(rows)], **scores)


def run(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def run_printed_command(printed):
    arguments = shlex.split(re.search(r"^  fuseloc (.*)", printed, re.MULTILINE)[1])
    run(*arguments)
    return pd.read_csv(arguments[-1], sep="\t")


@pytest.mark.parametrize("command", ["compare", "select"])
def test_the_printed_command_reproduces_the_printed_accuracy(command, tmp_path):
    table, others = (noisy_table(800, (0.6, 0.6, 0.5, 0.0), seed=seed) for seed in (0, 1))
    table.assign(fold=np.arange(800) % 3).to_csv(path := tmp_path / "my calls.csv", index=False)
    printed = run(command, path, "-o", tmp_path / "the result", "--jobs", 1)
    accuracy = float(re.search(r"(?:most accurate:|Accuracy is) (0\.\d+)", printed)[1])
    held_out = pd.read_csv(tmp_path / "the result" / "predictions.tsv", sep="\t")
    assert (held_out["location"] == table["truth"]).mean() == pytest.approx(accuracy, abs=6e-4)
    assert (run_printed_command(printed)["location"] == table["truth"]).mean() == pytest.approx(accuracy, abs=0.025)
    others.drop(columns="truth").to_csv(path, index=False)
    assert (run_printed_command(printed)["location"] == others["truth"]).mean() == pytest.approx(accuracy, abs=0.04)


@needs_shared
def test_the_choice_on_subcons_holds_when_applied():
    table = pd.read_csv(SHARED / "data/human/subcons.csv.gz", keep_default_na=False).query("GOLDEN != 'None'")
    selection = select(table, "GOLDEN", columns="loctree2,sherloc2,yloc", jobs=1)
    accuracy = (apply(selection.fit, table)["location"].to_numpy() == table["GOLDEN"]).mean()
    assert accuracy == pytest.approx(selection.answer.accuracy, abs=0.02)
    assert accuracy > 0.79


@pytest.mark.parametrize("name", SCHEMES)
def test_a_saved_scheme_calls_as_its_estimator_does(name, tmp_path):
    table, others = scored_table(), scored_table(seed=1)
    compare(table, schemes=name, jobs=1).fit.write(tmp_path / "scheme.json")
    first, second = (each.drop(columns=["id", "truth", "fold"]) for each in (table, others))
    estimator, called = clone(SCHEMES[name]).fit(first, table["truth"]), apply(tmp_path, others)
    assert called["location"].tolist() == estimator.predict(second).tolist()
    if estimator.gives_probabilities:
        np.testing.assert_allclose(called["probability"], estimator.predict_proba(second).max(axis=1), atol=1e-3)
    else:
        assert called["probability"].mean() == pytest.approx((called["location"] == others["truth"]).mean(), abs=0.15)


@pytest.mark.parametrize("path", sorted(FORMAT_1.glob("*.json")), ids=lambda path: path.stem)
def test_a_scheme_of_format_1_gives_what_it_gave(path):
    expected, called = pd.read_csv(FORMAT_1 / "expected.tsv", sep="\t"), apply(path, FORMAT_1 / "expected.tsv")
    assert called["location"].tolist() == expected[f"{path.stem} location"].tolist()
    np.testing.assert_allclose(called["probability"], expected[f"{path.stem} probability"], atol=2e-4)


def test_every_row_is_called_and_no_label_reaches_its_own_call():
    table = scored_table()
    table.loc[:4, "truth"] = ["", "unknown", "Nucleus;Cytosol", "", ""]
    result = compare(table, schemes="logistic-scores", jobs=1)
    assert result.predictions["id"].tolist() == table["id"].tolist()
    assert result.predictions["held_out"].tolist() == [False] * 5 + [True] * 85
    pd.testing.assert_frame_equal(result.predictions.iloc[:5, :3], apply(result.fit, table[:5]))
    fold = (table["fold"] == 0) & result.predictions["held_out"]
    changed = compare(table.assign(truth=table["truth"].mask(fold, "Nucleus")), schemes="logistic-scores", jobs=1)
    pd.testing.assert_frame_equal(changed.predictions[fold], result.predictions[fold])
    assert not changed.predictions[~fold].equals(result.predictions[~fold])


def test_another_table_may_have_other_names_and_another_order():
    table = planted_table().rename(columns={"left": "WoLF PSORT", "right": "CELLO2.5"})
    fit = select(table, columns="wolfpsort,cello2.5,fair", jobs=1).fit
    typed = {"Cytosol": "cyto", "Nucleus": "NUCLEAR", "Secretory": "Golgi"}
    other = pd.DataFrame({"cello": table["CELLO2.5"], "wolfpsort": table["WoLF PSORT"]}).replace(typed)
    called = apply(fit, other.set_axis(table["id"]))
    assert called[["id", "location"]].to_numpy().tolist() == table[["id", "truth"]].to_numpy().tolist()
    with pytest.raises(FuselocError, match=r"lacks CELLO2\.5"):
        apply(fit, other.drop(columns="cello"))


def test_result_files_take_the_place_of_a_table(tmp_path):
    truth = np.tile(["Nucleus", "Secretory", "Mitochondrion"], 20)
    # This tool's "Cytosol" always means the mitochondrion, which only the fit knows.
    table = pd.DataFrame({"truth": truth, "WoLF PSORT": np.where(truth == "Mitochondrion", "Cytosol", truth)})
    save_comparison(compare(table, schemes="logistic", jobs=1), tmp_path / "fit")
    (fasta := tmp_path / "new.fasta").write_text("".join(f">{name}\n{'MKTAYIAKQR' * 5}\n" for name in "abc"))
    (wolf := tmp_path / "wolf.txt").write_text("# k used for kNN is: 27\nc cyto 27\nb E.R. 20, nucl 7\na nucl 27\n")
    run("apply", tmp_path / "fit", fasta, "--predictions", wolf, "-o", out := tmp_path / "calls.csv")
    assert pd.read_csv(out)["location"].tolist() == ["Nucleus", "Secretory", "Mitochondrion"]
    fit = compare(table.assign(homology="Nucleus"), schemes="logistic", jobs=1).fit
    with pytest.raises(FuselocError, match="calls of homology; make a table with fuseloc collect"):
        apply(fit, fasta, predictions=wolf)
    with pytest.raises(FuselocError, match="beside sequences, the tools' results"):
        apply(fit, fasta)


def test_scores_that_the_scheme_reads_must_be_there():
    table = scored_table()
    bare = table.drop(columns=table.filter(like=":").columns)
    assert len(apply(compare(table, schemes="logistic", jobs=1).fit, bare)) == len(table)
    fit = compare(table, schemes="logistic-scores", jobs=1).fit
    with pytest.raises(FuselocError, match="lacks the scores 'p0:Cytosol'"):
        apply(fit, bare)
    with pytest.raises(FuselocError, match="has no rows"):
        apply(fit, table[:0])
    with pytest.raises(FuselocError, match="'p0:Nucleus' is not between 0 and 1"):
        apply(fit, table.assign(**{"p0:Nucleus": 27.0}))


def test_a_damaged_or_newer_file_is_refused(tmp_path):
    compare(scored_table(), schemes="lda", jobs=1).fit.write(path := tmp_path / "scheme.json")
    text = path.read_text()
    for content, message in [
        (text.replace("0.", "1.", 1), "checksum does not match"),
        (text[:200], "is damaged"),
        ("[]", "not a scheme"),
        (json.dumps(json.loads(text) | {"format": 2}), "has format 2"),
    ]:
        path.write_text(content)
        with pytest.raises(FuselocError, match=message):
            FittedScheme.read(path)


def test_a_users_own_scheme_predicts_but_is_not_saved(tmp_path):
    class Own(Voting):
        pass

    save_selection(select(noisy_table(60, (0.7, 0.5)), scheme=Own(), jobs=1), tmp_path)
    assert len(pd.read_csv(tmp_path / "predictions.tsv", sep="\t")) == 60
    assert not (tmp_path / "scheme.json").exists()
