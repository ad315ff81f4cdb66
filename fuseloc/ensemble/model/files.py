"""The model folder: `model.json` and `arrays.npz`. Neither can hold code, so a stranger's is safe to open."""

import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc import __version__
from fuseloc.connectors.builtin.sequence import FoldHeads, Perceptron
from fuseloc.connectors.registry import TRAINABLE
from fuseloc.data.known import Known
from fuseloc.data.limits import MAX_UNPACKED_BYTES
from fuseloc.data.proteins import Protein, Proteins
from fuseloc.data.storage.files import FilePath, checksum, json_checksum
from fuseloc.data.storage.outputs import output_folder
from fuseloc.ensemble.inputs import Inputs
from fuseloc.ensemble.model.fused import LibraryParts, Model, SecondReading, TrainingProteins
from fuseloc.ensemble.prediction import Prediction
from fuseloc.errors import FuselocError, InputError
from fuseloc.features.homology.relatives import Relatives
from fuseloc.features.language_model.backbone import POOLING, Backbone
from fuseloc.features.language_model.checkpoints import CHECKPOINTS
from fuseloc.features.language_model.embedding import Embedder
from fuseloc.fgga.fused.revision import Revision
from fuseloc.fgga.graph import TermGraph
from fuseloc.runtime import Runtime

if TYPE_CHECKING:
    from fuseloc.ensemble.model.published import PublishedModel

FORMAT_VERSION = 2
MODEL_FILES = DESCRIPTION, ARRAYS = ("model.json", "arrays.npz")
PRESETS = ("fast", "default", "accurate")
SHIPPED = Path(__file__).parent / "shipped"
_OWN_CHECKSUM = "description_sha256"
Arrays = dict[str, NDArray]


@dataclass(frozen=True)
class Published:
    """A model of a published method, with the embedder if its features are the language model's."""

    model: "PublishedModel"
    embedder: Embedder | None
    literal: bool = False  # as in `Model`

    def predict(self, inputs: Inputs, prosite: FilePath | None, runtime: Runtime) -> Prediction:
        proteins, graph = inputs.proteins, self.model.graph
        vectors = self.embedder.embed(proteins.sequences, runtime) if self.embedder else None
        beliefs = self.model.predict(proteins, inputs.external, inputs.ontology, vectors, prosite, runtime)
        absent = inputs.organism.absent_for(self.literal)
        beliefs.probabilities[:, graph.lineage[:, graph.columns_among(absent)].any(axis=1)] = 0
        usable = proteins.has_sequence
        return Prediction(inputs, graph, beliefs.probabilities, usable, ~beliefs.converged, embedder=self.embedder)


def _prefixed(prefix: str, arrays: Mapping[str, NDArray]) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def _under(prefix: str, arrays: Arrays) -> Arrays:
    return {name.removeprefix(f"{prefix}."): array for name, array in arrays.items() if name.startswith(f"{prefix}.")}


def _embedder_parts(embedder: Embedder) -> tuple[dict[str, Any], Arrays]:
    backbone = embedder.backbone
    described = asdict(backbone) | {"revision": CHECKPOINTS[backbone.name].revision, "pooling": POOLING}
    arrays = {field.name: getattr(embedder, field.name) for field in fields(embedder)[1:]}
    return {"backbone": described}, _prefixed("embedder", arrays)


def _embedder(described: dict[str, Any], arrays: Arrays) -> Embedder:
    backbone = Backbone(described["name"], tuple(described["layers"]), described["first"], described["last"])
    if (described["revision"], tuple(described["pooling"])) != (CHECKPOINTS[backbone.name].revision, POOLING):
        raise ValueError("its backbone's revision or pooling is unknown")
    return Embedder(backbone, **_under("embedder", arrays))


def _heads_arrays(heads: FoldHeads) -> Arrays:
    return dict(zip(Perceptron._fields, map(np.array, zip(*heads.heads, strict=True)), strict=True))


def _heads(arrays: Arrays) -> FoldHeads:
    return FoldHeads([Perceptron(*parts) for parts in zip(*(arrays[name] for name in Perceptron._fields), strict=True)])


def _library_parts(parts: LibraryParts) -> tuple[dict[str, Any], Arrays]:
    meta: dict[str, Any] = {"name": parts.name, "close_only": parts.close_only, "network_terms": parts.network_terms}
    arrays = _prefixed("revision", asdict(parts.revision)) | _prefixed("detector", _heads_arrays(parts.detector))
    arrays |= {"foreign_above": parts.foreign_above, "trust": parts.trust}
    if second := parts.second:
        described, projection = _embedder_parts(second.embedder)
        meta["second"] = described | {"doubt": second.doubt, "share": second.share}
        arrays |= _prefixed("second", projection | _prefixed("heads", _heads_arrays(second.heads)))
    return meta, arrays


def _library(meta: dict[str, Any], arrays: Arrays) -> LibraryParts:
    second = None
    if described := meta.get("second"):
        own = _under("second", arrays)
        embedder, heads = _embedder(described["backbone"], own), _heads(_under("heads", own))
        second = SecondReading(embedder, heads, float(described["doubt"]), float(described["share"]))
    return LibraryParts(
        str(meta["name"]), bool(meta["close_only"]), Revision(**_under("revision", arrays)),
        _heads(_under("detector", arrays)), arrays["foreign_above"], tuple(meta["network_terms"]),
        arrays["trust"], second,
    )  # fmt: skip


def _fused_parts(model: Model) -> tuple[dict[str, Any], Arrays]:
    arrays = _prefixed("heads", _heads_arrays(model.heads)) | {"base_odds": model.base_odds}
    arrays |= _prefixed("relatives", asdict(model.relatives)) if model.relatives else {}
    terms = list(dict.fromkeys([*model.graph.nodes, *model.added_terms]))
    weights: list[dict[str, Any]] = []
    for organism, sources in model.weights.items():
        for source, table in sources.items():
            rows = pd.Index(terms).get_indexer(table.index)
            values = table.to_numpy(np.float32, na_value=0)[rows >= 0]
            arrays |= _prefixed(f"weights{len(weights)}", {"terms": rows[rows >= 0], "values": values})
            weights.append({"organism": organism, "source": source, "features": list(table.columns)})
    meta = {
        "about": model.about,
        "thresholds": model.thresholds,
        "reads_sequence": model.reads_sequence,
        "terms": terms,
        "parents": model.graph.parents,
        "weights": weights,
        "predictors": model.predictors,
    }
    if model.library:
        meta["library"], own = _library_parts(model.library)
        arrays |= _prefixed("library", own)
    if training := model.training_proteins:
        known = training.known
        scopes = sorted({tuple(sorted(scope)) for scope in known.scopes})
        rows_of = zip(training.proteins, known.places, known.scopes, training.folds.tolist(), strict=True)
        meta["references"] = {
            "predictors": training.predictors,
            "scopes": scopes,
            "proteins": [
                [protein.id, protein.sequence, sorted(places), scopes.index(tuple(sorted(scope))), fold]
                for protein, places, scope, fold in rows_of
            ],
        }
        if training.vectors is not None:
            arrays["reference_vectors"] = training.vectors.astype(np.float16)
    return meta, arrays


def _training_proteins(meta: dict[str, Any], vectors: NDArray | None, width: int) -> TrainingProteins:
    ids, sequences, places, scopes, folds = zip(*meta["proteins"], strict=True)
    if not set(meta["predictors"]) <= set(TRAINABLE) or not "".join(sequences).encode().isalpha():
        raise ValueError("its known proteins or their predictors are not valid")
    if vectors is not None and vectors.shape != (len(ids), width):
        raise ValueError("its known proteins' vectors have the wrong shape")
    return TrainingProteins(
        Proteins([Protein(str(name), sequence) for name, sequence in zip(ids, sequences, strict=True)]),
        Known([frozenset(map(str, own)) for own in places], [frozenset(meta["scopes"][scope]) for scope in scopes]),
        np.array(folds, np.int64),
        None if vectors is None else vectors.astype(np.float32),
        tuple(meta["predictors"]),
    )


def _fused(meta: dict[str, Any], arrays: Arrays) -> Model:
    embedder, terms, count = _embedder(meta["backbone"], arrays), list(map(str, meta["terms"])), len(meta["parents"])
    if not all(0 <= parent < term for term, parents in enumerate(meta["parents"]) for parent in parents):
        raise ValueError("its terms are not in order")
    weights: dict[str, dict[str, pd.DataFrame]] = {}
    for number, entry in enumerate(meta["weights"]):
        stored = _under(f"weights{number}", arrays)
        table = pd.DataFrame(stored["values"].astype(float), pd.Index(terms)[stored["terms"]], entry["features"])
        weights.setdefault(entry["organism"], {})[entry["source"]] = table
    vectors = arrays.get("reference_vectors")
    model = Model(
        embedder,
        TermGraph(terms[:count], meta["parents"]),
        _heads(_under("heads", arrays)),
        None if "library" in meta else Relatives(**_under("relatives", arrays)),
        arrays["base_odds"].reshape(count),
        weights,
        {place: float(threshold) for place, threshold in meta["thresholds"].items()},
        tuple(terms[count:]),
        bool(meta["reads_sequence"]),
        _training_proteins(meta["references"], vectors, embedder.width) if "references" in meta else None,
        dict(meta["about"]),
        _library(meta["library"], _under("library", arrays)) if "library" in meta else None,
        tuple(map(str, meta["predictors"])),
        bool(meta["literal"]),
    )
    # One protein through it shows that the arrays fit together.
    model.odds(model.heads, np.zeros((1, embedder.width)), np.zeros(1), None).reshape(count)
    return model


def _own_checksum(description: dict[str, Any]) -> str:
    return json_checksum({key: value for key, value in description.items() if key != _OWN_CHECKSUM})


def save_model(model: Model | Published, folder: FilePath) -> None:
    """Writes a model folder for `annotate(model=...)`.

    Args:
        model: From `train`, or a `Localizer`'s `model_`.
        folder: Where to write `model.json` and `arrays.npz`.
    """
    if isinstance(model, Model):
        method, (meta, arrays) = "fused", _fused_parts(model)
    else:
        method, (meta, arrays) = "published", model.model.to_parts()
    described, embedder_arrays = _embedder_parts(model.embedder) if model.embedder else ({}, {})
    with output_folder(folder, command="train") as staging:
        np.savez_compressed(staging / ARRAYS, allow_pickle=False, **arrays, **embedder_arrays)
        head = {
            "format": FORMAT_VERSION,
            "fuseloc": __version__,
            "method": method,
            "literal": model.literal,
            "sha256": checksum(staging / ARRAYS),
        }
        content = json.loads(json.dumps(head | described | meta))
        content[_OWN_CHECKSUM] = _own_checksum(content)
        entries = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
        (staging / DESCRIPTION).write_text("{\n" + ",\n".join(entries) + "\n}\n", encoding="utf-8")


def _read(folder: Path) -> Model | Published:
    meta = json.loads((folder / DESCRIPTION).read_text(encoding="utf-8"))
    if meta["format"] > FORMAT_VERSION:
        problem = f"has format {meta['format']}, and this fuseloc reads up to {FORMAT_VERSION}; upgrade fuseloc"
        raise InputError(folder, problem)
    if meta["format"] == 1 and _OWN_CHECKSUM not in meta:
        meta |= {"literal": True, "predictors": []}
    elif meta[_OWN_CHECKSUM] != _own_checksum(meta):
        raise ValueError(f"{DESCRIPTION} does not match its checksum")
    if checksum(folder / ARRAYS) != meta["sha256"]:
        raise ValueError(f"{ARRAYS} does not match its checksum")
    with np.load(folder / ARRAYS, allow_pickle=False) as stored:
        if sum(member.file_size for member in stored.zip.infolist()) > MAX_UNPACKED_BYTES:
            raise ValueError(f"{ARRAYS} unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB")
        arrays = dict(stored)
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("it holds numbers that are not finite")
    if meta["method"] == "fused":
        return _fused(meta, arrays)
    from fuseloc.ensemble.model.published import PublishedModel

    published = PublishedModel.from_parts(meta, arrays)
    return Published(
        published, _embedder(meta["backbone"], arrays) if published.needs_embeddings else None, bool(meta["literal"])
    )


def model_files(model: object) -> list[Path]:
    """The files of a model that is given as a folder."""
    return [Path(model) / name for name in MODEL_FILES] if isinstance(model, str | PathLike) else []


def read_model(folder: FilePath) -> Model | Published:
    """A folder that `train` wrote."""
    folder = Path(folder)
    if not (folder / DESCRIPTION).is_file():
        raise InputError(folder, f"is not a model folder: it has no {DESCRIPTION}")
    try:
        return _read(folder)
    except (
        OSError,
        EOFError,
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        MemoryError,
        zipfile.BadZipFile,
    ) as error:
        raise InputError(folder, f"is a damaged model: {error}") from error


@lru_cache(maxsize=len(PRESETS))
def _shipped(preset: str) -> Model | Published:
    return read_model(SHIPPED / preset)


def load_model(model: FilePath | Model | Published | None = None, preset: str = "default") -> Model:
    """A model of the fused method: the one given, the one in a folder, or the preset's."""
    if preset.lower() not in PRESETS:
        raise FuselocError(f"there is no preset {preset!r}; choose from {', '.join(PRESETS)}")
    loaded = model if isinstance(model, Model | Published) else read_model(model) if model else _shipped(preset.lower())
    if not isinstance(loaded, Model):
        raise InputError(str(model), "is a model of a published method, which only annotate can use")
    return loaded
