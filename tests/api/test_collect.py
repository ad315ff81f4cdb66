import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import fuseloc
from fuseloc.connectors import registry
from fuseloc.data.evidence import Evidence
from fuseloc.data.readers.call_table import read_call_table
from fuseloc.ensemble import collect as collecting
from fuseloc.ensemble.steps.homologues import library_targets
from fuseloc.errors import FuselocError
from fuseloc.features.homology.search import seconds_per_query
from fuseloc.features.homology.similarity import find_hits
from fuseloc.features.language_model.backbone import Backbone
from fuseloc.report.collection import save_calls
from tests import support
from tests.loopback import Reply, serving
from tests.made_up_proteome import LOCATIONS, made_up_proteome

WORLD = made_up_proteome()
IDS = np.array(WORLD.proteins.ids)
TRUTH = np.array(list(LOCATIONS))[WORLD.classes]
KNOWN = pd.DataFrame({"id": IDS, "location": TRUTH})
NETWORK = pd.DataFrame(IDS[np.array(WORLD.network.nonzero()).T])
TOOL = Evidence("mytool", pd.DataFrame(WORLD.labels * 0.7 + 0.1, IDS, list(LOCATIONS.values())).iloc[1:])
TRAINABLE = [name for name in registry.TRAINABLE if name != "embedding"]


def collect(proteins=WORLD.proteins, **options):
    return fuseloc.collect(proteins, jobs=1, **{"known": KNOWN, "predictors": "residue-svm"} | options)


@pytest.fixture(scope="module")
def table():
    return collect(network=NETWORK, predictions=TOOL, predictors=["mytool", *TRAINABLE])


def test_the_table(table):
    names = ["mytool", *TRAINABLE]
    assert list(table.columns[:10]) == ["id", "truth", "fold", *names]
    assert table["id"].tolist() == IDS.tolist() and table["truth"].tolist() == TRUTH.tolist()
    assert table.groupby(WORLD.families)["fold"].nunique().max() == 1 and table["fold"].nunique() == 10
    assert table.loc[0, ["mytool", "mytool:Nucleus"]].isna().all()
    assert table.loc[3, ["mytool", "mytool:Nucleus", "mytool:Cytoplasm"]].tolist() == ["Nucleus", 0.8, 0.1]
    assert (table["netloc"] == TRUTH).mean() > 0.9 and "netloc:Plastid" not in table
    assert table["homology"].isna().all()  # every homologue is in the protein's own fold
    assert set(table.attrs["seconds"]) == set(TRAINABLE)


def test_a_cost_is_that_of_computing_and_not_of_reading_the_cache(monkeypatch):
    options = {"predictors": ["embedding", "homology", "library"], "preset": "fast"}
    collect(**options)
    # A clock that moves only when the language model reads a protein.
    read, pooled = [], Backbone.pooled
    monkeypatch.setattr(Backbone, "pooled", lambda *given, **named: read.append(1) or pooled(*given, **named))
    monkeypatch.setattr(collecting, "time", SimpleNamespace(perf_counter=lambda: len(read)))
    seconds = collect(**options).attrs["seconds"]
    assert seconds["embedding"] == pytest.approx(len(IDS)) and len(read) < len(IDS) / 2
    assert seconds["homology"] == find_hits(WORLD.proteins).seconds > 0
    assert seconds["library"] == len(IDS) * seconds_per_query(library_targets(), close_only=True) > 0


def test_no_label_of_a_fold_reaches_it(table):
    fold = table["fold"] == 0
    known = KNOWN.assign(location=np.where(fold, np.roll(TRUTH, 3), TRUTH))
    changed = collect(known=known, network=NETWORK, predictors=TRAINABLE)
    assert changed["fold"].equals(table["fold"]) and (changed["truth"] != TRUTH)[fold].all()
    scores = changed.filter(like=":")
    change = (scores - table[scores.columns]).abs()
    assert change[fold].max(axis=None) <= 1e-4 and change[~fold].max(axis=None) > 0.05


def test_the_order_of_input_changes_only_the_order_of_rows(table):
    backwards = WORLD.proteins.take(range(len(IDS))[::-1])
    found = collect(
        backwards, known=KNOWN[::-1], network=NETWORK[::-1], predictions=TOOL, predictors=table.columns[3:10]
    )
    assert found[::-1].reset_index(drop=True).equals(table)


def test_several_locations_are_no_truth_and_are_counted():
    found = collect(known=pd.concat([KNOWN[2:], pd.DataFrame({"id": ["p002"], "location": ["Nucleus"]})]))
    assert found["truth"].isna().tolist()[:4] == [True, True, True, False]
    assert found.attrs["counts"]["several known locations"] == 1 and found.attrs["counts"]["no known location"] == 2


def test_excluded_proteins_neither_teach_nor_appear():
    wrong = KNOWN.assign(location=["Nucleus"] * 3 + list(TRUTH[3:]))
    first, second = (collect(known=known, exclude=pd.Series(IDS[:3])) for known in (KNOWN, wrong))
    assert first.equals(second) and first["id"].tolist() == IDS[3:].tolist()


def test_nonredundant_keeps_one_protein_a_cluster_and_no_others():
    known = KNOWN.assign(location=["Peroxisome"] * 3 + list(TRUTH[3:]))
    assert collect(known=known, locations="lowres")["truth"][0] == "Others"
    found = collect(known=known, locations="lowres", nonredundant=True, exclude=pd.Series(IDS[3:8]))
    assert (found["id"].str[1:].astype(int) // 3).tolist() == list(range(2, 45)) and found["id"][0] == "p008"
    assert set(found["truth"]) == {"Cytosol", "Nucleus", "Mitochondrion"} and not found.filter(like="Others").size
    assert found.attrs["counts"]["redundant"] == 84


def test_without_known_locations_there_is_no_truth():
    found = collect(known=None, predictions=TOOL.hardened(), predictors="mytool")
    assert list(found.columns) == ["id", "fold", "mytool"]


def test_the_language_model_runs_only_if_wanted(tmp_path, monkeypatch):
    monkeypatch.setenv("FUSELOC_RESULT_CACHE", str(tmp_path))
    collect()
    assert not list(tmp_path.glob("sequence-*"))
    found = collect(predictors=None, preset="fast")
    assert list(found.columns[3:9]) == ["sequence", "embedding", "homology", "residue-svm", "pair-svm", "gapped-svm"]


def test_sequence_is_the_predictor_that_annotate_has():
    options = {"organism": "yeast", "preset": "fast", "predictors": "sequence"}
    collected = fuseloc.collect(WORLD.proteins, **options)
    annotated = fuseloc.annotate(WORLD.proteins, **options).locations
    assert collected["sequence:Nucleus"].tolist() == annotated["Nucleus"].tolist()
    assert collected["sequence"].tolist() == annotated["location"].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"predictors": "netloc"}, "netloc, which needs --network"),
        ({"known": None}, "residue-svm, which needs --known"),
        ({"known": None, "predictions": TOOL, "predictors": "mytool", "nonredundant": True}, "--nonredundant"),
        ({"exclude": pd.Series(IDS)}, "exactly one known location"),
        ({"predictions": Evidence("Truth", TOOL.scores), "predictors": "truth"}, "cannot be called 'Truth'"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(FuselocError, match=message):
        collect(**options)


@pytest.mark.parametrize("extension", ["tsv", "csv", "arff"])
def test_select_can_read_the_saved_table_and_its_times(table, tmp_path, extension):
    path = tmp_path / f"calls.{extension}"
    save_calls(table, path)
    save_calls(table, path)
    read = read_call_table(path, "truth")
    assert read.labels("mytool").tolist() == ["", *TRUTH[1:]] and read.seconds == table.attrs["seconds"]
    assert np.allclose(read.numbers("netloc:Nucleus"), table["netloc:Nucleus"])


def test_other_files_and_formats_are_refused(table, tmp_path):
    (tmp_path / "mine.tsv").write_text("mine")
    with pytest.raises(FuselocError, match="did not write"):
        save_calls(table, tmp_path / "mine.tsv")
    with pytest.raises(FuselocError, match="format"):
        save_calls(table, tmp_path / "calls.xlsx")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_command_writes_what_it_has_when_a_tool_fails(tmp_path, monkeypatch):
    output = tmp_path / "calls.tsv"
    with serving(lambda request: Reply(status=404)) as server:
        monkeypatch.setenv("FUSELOC_CELLO_URL", server.url)
        done = support.fuseloc(
            *("collect", support.EXAMPLES / "proteins.fasta", "-o", output, "--known", support.EXAMPLES / "known.tsv"),
            *("--run", "cello", "--predictors", "cello,homology", "--jobs", 1),
        )
    assert done.returncode == 3 and server.requests, done.stderr
    assert list(json.loads((tmp_path / "calls.tsv.run.json").read_text())["failures"]) == ["cello"]
    assert len(pd.read_csv(output, sep="\t")["homology"]) == 23
