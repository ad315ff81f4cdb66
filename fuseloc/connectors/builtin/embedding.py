"""A linear probe on the language model's vectors."""

from fuseloc.connectors.builtin import Material
from fuseloc.connectors.builtin.ridge import RidgePredictor
from fuseloc.errors import FuselocError

_PENALTY = 3.0


class EmbeddingProbe(RidgePredictor):
    def __init__(self, name: str, material: Material) -> None:
        if material.embeddings is None:
            raise FuselocError(f"the predictor {name} needs the language model's vectors")
        super().__init__(name, material, material.embeddings[material.distinct.rows].astype("float32"), _PENALTY)
