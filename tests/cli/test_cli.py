import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import fuseloc as package
from fuseloc.cli import app
from tests.support import EXAMPLES, fuseloc


def test_version():
    assert fuseloc("--version").stdout == f"fuseloc {package.__version__}\n"


def test_help_lists_the_commands_and_loads_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "fuseloc", "--help"], capture_output=True, text=True, check=True
    )
    assert all(command in done.stdout for command in ("annotate", "collect", "compare", "select", "serve"))
    assert not {line.split()[-1] for line in done.stderr.splitlines()} & {"numpy", "pandas", "numba", "requests"}


def test_a_wrong_option_exits_with_2():
    assert fuseloc("annotate", "--no-such-option").returncode == 2


def test_every_public_name_loads():
    assert all(callable(getattr(package, name)) for name in package.__all__)


COMMANDS = {
    "annotate": [EXAMPLES / "proteins.fasta", "--preset", "fast"],
    "compare": [EXAMPLES / "calls.tsv"],
    "select": [EXAMPLES / "calls.tsv"],
    "evaluate": [EXAMPLES / "proteins.fasta", "--known", EXAMPLES / "known.tsv"],
    "train": [EXAMPLES / "proteins.fasta", "--known", EXAMPLES / "known.tsv"],
    "collect": [EXAMPLES / "proteins.fasta"],
    "fetch": ["yeast"],
}


def failure(command, output):
    return CliRunner().invoke(app, [command, *map(str, COMMANDS[command]), "-o", str(output)]).exception


@pytest.mark.parametrize("command", COMMANDS)
def test_a_dash_is_not_an_output(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "standard output" in str(failure(command, "-"))
    assert not list(tmp_path.iterdir())


def test_closed_pipes_stop_nothing_and_other_commands_leave_the_results_alone(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "fuseloc", "annotate", *COMMANDS["annotate"], "--jobs", "1", "-o", tmp_path]
    assert subprocess.run(command, stdout=writer, stderr=writer, check=False).returncode == 0
    os.close(writer)
    for other in ("compare", "select", "evaluate"):
        assert "holds the results of fuseloc annotate" in str(failure(other, tmp_path))
    assert package.explain("P04637", tmp_path).id == "sp|P04637|P53_HUMAN"
