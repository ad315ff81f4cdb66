"""The training and test data, read in place."""

import os
from pathlib import Path

SHARED = Path(os.environ.get("FUSELOC_SHARED") or Path(__file__).resolve().parents[2] / "shared")
DATA = SHARED / "data"
