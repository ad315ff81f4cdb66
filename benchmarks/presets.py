"""How each shipped model is made."""

import argparse
from typing import NamedTuple

from fuseloc.connectors.builtin.sequence import Recipe
from fuseloc.ensemble.thresholds import EXACTNESS
from fuseloc.features.language_model.backbone import Backbone


class Design(NamedTuple):
    backbone: Backbone
    components: int
    recipe: Recipe = Recipe()
    exactness: float = EXACTNESS


_SMALL, _MEDIUM = "facebook/esm2_t6_8M_UR50D", "facebook/esm2_t12_35M_UR50D"
DESIGNS = {
    "fast": Design(Backbone(_SMALL, (2,), 48, 12), 256),
    "default": Design(Backbone(_MEDIUM, (2, 4, 6), 192, 192), 512),
    "accurate": Design(Backbone(_MEDIUM, (2, 4, 6, 9, 12), 192, 192), 640, Recipe(epochs=20, mixup=0.4), 0.5),
}


def presets_and_jobs(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("presets", nargs="*", default=list(DESIGNS))
    parser.add_argument("--jobs", type=int)
    return parser.parse_args()
