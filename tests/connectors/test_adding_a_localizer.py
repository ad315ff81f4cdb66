"""Follows docs/adding-a-localizer.md."""

import re
import sys

import pytest

from fuseloc import predictors
from fuseloc.connectors.external import read_predictions, run_tools, tool_named, tools
from fuseloc.connectors.external.tool import all_tools
from fuseloc.data.locations import LOWRES
from fuseloc.data.ontology.obo import load_ontology
from fuseloc.data.organisms import ORGANISMS
from fuseloc.data.proteins import Protein, Proteins
from tests.support import REPOSITORY

BLOCKS = dict(re.findall(r"```(\w+)\n(.*?)```", (REPOSITORY / "docs/adding-a-localizer.md").read_text(), re.DOTALL))
PROGRAM = """
import sys
assert sys.argv[1:3] == ["--kingdom", "fungi"]
for line in open(sys.argv[3]):
    if line.startswith(">"):
        print({!r}.replace("p1", line[1:].strip()))
"""


@pytest.fixture
def added(tmp_path, monkeypatch):
    (tmp_path / "toyloc.py").write_text(BLOCKS["python"])
    monkeypatch.setattr(tools, "__path__", [*tools.__path__, str(tmp_path)])
    all_tools.cache_clear()
    yield
    all_tools.cache_clear()


def test_one_new_file_is_enough(added, tmp_path):
    (saved := tmp_path / "saved.txt").write_text(BLOCKS["text"])
    (program := tmp_path / "toyloc").write_text(f"#!{sys.executable}{PROGRAM.format(BLOCKS['text'])}")
    program.chmod(0o755)
    ((_, imported),) = read_predictions([saved], load_ontology(), LOWRES)
    (ran,), _ = run_tools([f"toyloc={program}"], Proteins([Protein("p1", "MKVLAAGIVGLL")]), ORGANISMS["yeast"])
    for evidence in (imported, ran):
        scores = evidence.by_location(LOWRES, load_ontology()).to_dict("index")
        assert (evidence.predictor, scores) == ("toyloc", {"p1": {"Cytosol": 0.7, "Nucleus": 0.2, "Secretory": 0.1}})
    assert tool_named("ToyLoc 1.0") == "toyloc"
    assert predictors().query("predictor == 'toyloc'")["kind"].tolist() == ["local", "import"]
