"""How each shipped model is made."""

from typing import NamedTuple

from fuseloc.features.language_model.backbone import Backbone
from fuseloc.features.signals.scoring import BACKBONES


class Reader(NamedTuple):
    """A language model, with the principal components that are kept of it."""

    name: str
    backbone: Backbone
    components: int


class Design(NamedTuple):
    first: Reader
    second: Reader | None = None
    close_only: bool = False


FAST = Reader("fast", BACKBONES["fast"], 256)
DEFAULT = Reader("default", BACKBONES["default"], 512)
LARGE = Reader("accurate", Backbone("facebook/esm2_t30_150M_UR50D", (5, 10, 15), 192, 192), 640)
DESIGNS = {"fast": Design(FAST, close_only=True), "default": Design(DEFAULT), "accurate": Design(DEFAULT, LARGE)}
