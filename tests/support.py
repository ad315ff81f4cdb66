"""What tests in several files need."""

import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[1]
EXAMPLES = REPOSITORY / "examples"
FIXTURES = REPOSITORY / "tests" / "fixtures"
SHARED = REPOSITORY.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the reference data in ../shared is not here")


def fuseloc(*arguments, **options):
    """Runs the real command line."""
    command = [sys.executable, "-m", "fuseloc", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)
