import subprocess
import sys

import fuseloc as package
from tests.support import fuseloc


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
