"""How each shipped model is made."""

from typing import NamedTuple

from fuseloc.features.language_model.backbone import Backbone


class Reader(NamedTuple):
    """A language model, with the principal components that are kept of it."""

    name: str
    backbone: Backbone
    components: int


class Design(NamedTuple):
    first: Reader
    second: Reader | None = None
    close_only: bool = False


FAST = Reader("fast", Backbone("facebook/esm2_t6_8M_UR50D", (2,), 48, 12), 256)
DEFAULT = Reader("default", Backbone("facebook/esm2_t12_35M_UR50D", (2, 4, 6), 192, 192), 512)
LARGE = Reader("accurate", Backbone("facebook/esm2_t30_150M_UR50D", (5, 10, 15), 192, 192), 640)
DESIGNS = {"fast": Design(FAST, close_only=True), "default": Design(DEFAULT), "accurate": Design(DEFAULT, LARGE)}
